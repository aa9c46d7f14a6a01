from random import Random

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from bioner_core import Document
from bioner_core.errors import BionerError
from bioner_core.methods.autorc.controller import (
    Controller,
    Learner,
    batch_reward,
    moved_baseline,
    reinforce_loss,
)
from bioner_core.methods.autorc.inputs import Instance, Rewriter
from bioner_core.methods.autorc.network import _table_rows
from bioner_core.methods.autorc.poolers import Poolers, interaction, routed
from bioner_core.methods.autorc.settings import MAX_OFFSET, AutoRcSettings
from bioner_core.methods.autorc.space import BASELINES, DECISIONS, SPACES, to_architecture
from bioner_core.models.subwords import Subwords
from bioner_core.text.segments import segment


def test_the_sizes_of_the_spaces():
    assert len(DECISIONS) == 19
    assert {name: space.size for name, space in SPACES.items()} == {
        "full": 1_968_300_000,
        "as-listed": 72_900_000,
        "as-counted": 164_025_000,
        "m1": 900_000,
        "m2": 288,
        "m3": 36,
    }
    controller = Controller(SPACES["full"])
    for architecture in (*BASELINES.values(), controller.sample(Random(0))[0]):
        assert controller.log_probability(architecture).item() == pytest.approx(-21.400436)
    tied = Controller(SPACES["as-listed"]).sample(Random(1))[0]
    assert [tied[f"e1_c{number}"] for number in range(3)] == [
        tied[f"e2_c{number}"] for number in range(3)
    ]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"pool_e1": "sum"}, "must be among: avg, max"),
        ({"pool": "avg"}, "no decision “pool”"),
        ({"pool_e1": "max"}, "gives the classifier nothing"),
        ({"format_version": 2}, "newer"),
        ("missing.json", "not an exported architecture"),
    ],
)
def test_a_bad_architecture_is_named(given, message):
    with pytest.raises(BionerError, match=message):
        to_architecture(given)


@pytest.fixture(scope="module")
def rewrite(tiny_base):
    subwords = Subwords(Tokenizer.from_file(str(tiny_base / "tokenizer.json")))

    def rewritten(text, first, second, identification="entity_markers", **settings):
        rewriter = Rewriter(subwords, AutoRcSettings(markers=list("()<>@&"), **settings))
        rewritten = rewriter(
            Instance(subwords.cut(segment(Document(text))), first, second), identification
        )
        return " ".join(map(subwords.tokenizer.id_to_token, rewritten.input.ids)), rewritten.pieces

    return rewritten


def test_markers_pieces_and_offsets(rewrite):
    tokens, pieces = rewrite("a B c D e", (1, 2), (3, 4))
    assert tokens == "[CLS] a ( b ) c < d > e [SEP]"
    assert pieces == ((0, 2), (2, 5), (5, 6), (6, 9), (9, 11))
    offsets = _table_rows(torch.arange(11)[:, None] - torch.tensor([pieces[1][0], pieces[3][0]]))
    assert (offsets[:, 0] - MAX_OFFSET).tolist() == list(range(-2, 9))
    tokens, swapped = rewrite("a B c D e", (3, 4), (1, 2))
    assert tokens == "[CLS] a < b > c ( d ) e [SEP]"
    assert swapped == tuple(pieces[index] for index in (0, 3, 2, 1, 4))
    assert rewrite("a B b c D", (1, 3), (4, 5), "entity_tokens")[0] == "[CLS] a @ c & [SEP]"
    assert rewrite("a B c", (1, 2), None, "standard")[1] == ((0, 2), (2, 3), (3, 3), (0, 0), (3, 5))


def test_overlapping_entities_have_no_middle_and_no_placeholders(rewrite):
    tokens, (_, first, middle, second, _) = rewrite("a b c d", (1, 2), (1, 3))
    assert (tokens.split()[first[0]], tokens.split()[second[1] - 1]) == ("(", ">")
    assert middle[0] == middle[1]
    with pytest.raises(BionerError, match="overlap"):
        rewrite("a b c d", (1, 2), (1, 3), "entity_tokens")


@given(st.lists(st.integers(0, 70), min_size=5, max_size=5))
def test_trimming_keeps_both_entities_and_gives_up_the_outer_contexts_first(rewrite, sizes):
    sizes[1], sizes[3] = sizes[1] + 1, sizes[3] + 1
    text = " ".join(
        letter for letter, size in zip("abcde", sizes, strict=True) for _ in range(size)
    )
    edges = [sum(sizes[:count]) for count in range(5)]
    tokens, pieces = rewrite(text, (edges[1], edges[2]), (edges[3], edges[4]), max_subwords=48)
    tokens = tokens.split()
    assert len(tokens) == min(48, sum(sizes) + 6)
    assert [tokens[i] for start, end in pieces[1::2] for i in (start, end - 1)] == list("()<>")
    assert {"b", "d"} <= set(tokens)
    if {"a", "e"} & set(tokens):
        assert [tokens.count(letter) for letter in "bcd"] == sizes[1:4]


@pytest.fixture
def poolers():
    poolers = Poolers(2, 2)
    poolers.dense.load_state_dict({"weight": torch.eye(2), "bias": torch.zeros(2)})
    poolers.attention.load_state_dict({"weight": torch.tensor([[1.0, 0]]), "bias": torch.zeros(1)})
    return poolers


TOKENS, BOTH = torch.tensor([[[1.0, 4], [3, 0]]]), torch.ones(1, 2, dtype=torch.bool)


@pytest.mark.parametrize(
    ("kind", "pooled"),
    [
        ("avg", [2, 2]),
        ("max", [3, 4]),
        ("start", [0.761594, 0.999329]),
        ("self_attn", [2.761594, 0.476812]),
    ],
)
def test_the_poolers(poolers, kind, pooled):
    assert poolers(kind, TOKENS, BOTH)[0].tolist() == pytest.approx(pooled, abs=1e-6)


def test_routing():
    capsules = torch.tensor([[[0.8, 0.2], [0.6, -0.4]]])[..., None]
    rounds = [routed(capsules, BOTH, count).flatten().tolist() for count in (1, 2, 3)]
    expected = [(0.328859, -0.009901), (0.379240, -0.008740), (0.432373, -0.007447)]
    assert rounds == [pytest.approx(values, abs=2e-6) for values in expected]
    assert routed(torch.rand(3, 40, 4, 8), torch.ones(3, 40)).norm(dim=-1).max() < 1


def test_interactions():
    assert interaction("dot", *TOKENS[0]).tolist() == [3, 0]
    assert interaction("minus", *TOKENS[0]).tolist() == [2, 4]


@pytest.mark.parametrize("kind", DECISIONS["pool_e1"])
def test_padding_changes_nothing_and_an_empty_piece_is_zeros(poolers, kind):
    negative = -1 - TOKENS
    padded = torch.cat([negative, torch.full((1, 3, 2), 9.0)], 1).repeat(2, 1, 1).requires_grad_()
    pooled = poolers(kind, padded, torch.arange(5) < torch.tensor([[2], [0]]))
    assert torch.allclose(pooled[0], poolers(kind, negative, BOTH)[0])
    assert not pooled[1].any()
    pooled.sum().backward()
    assert padded.grad.isfinite().all()


def test_one_step_of_reinforce():
    logits = torch.zeros(3, requires_grad=True)
    (gradient,) = torch.autograd.grad(reinforce_loss(logits.log_softmax(0)[0], 0.8, 0.5), logits)
    assert (-gradient).tolist() == pytest.approx([0.2, -0.1, -0.1])
    assert (-gradient).softmax(0).tolist() == pytest.approx([0.40296, 0.29852, 0.29852], abs=1e-5)
    assert moved_baseline(0.5, 0.8) == pytest.approx(0.515)
    assert not torch.autograd.grad(reinforce_loss(logits.log_softmax(0)[0], 0.5, 0.5), logits)[
        0
    ].any()


def test_the_controller_rests_in_warm_up_and_then_prefers_what_is_rewarded():
    torch.manual_seed(0)
    learner, random = Learner(SPACES["m3"], 0.01), Random(0)

    def learn(steps, warming_up):
        for _ in range(steps):
            architecture, probabilities = learner.controller.sample(random)
            reward = 0.9 if architecture["positions"] == "concat_to_output" else 0.3
            learner.observe(architecture, reward, warming_up=warming_up)
        return probabilities["positions"]

    before = [parameter.clone() for parameter in learner.controller.parameters()]
    learn(20, True)
    assert all(map(torch.equal, before, learner.controller.parameters()))
    assert learn(80, False)[2] > 0.9


def test_the_reward_leaves_out_no_relation():
    assert batch_reward([1, 2, 0, 0], [1, 0, 0, 0]) == pytest.approx(2 / 3)
    assert batch_reward([0, 0, 0, 0], [1, 0, 0, 0]) == 0.75
