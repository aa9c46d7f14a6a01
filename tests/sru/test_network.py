from random import Random

import numpy as np
import pytest
import torch
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.utils.rnn import pad_sequence

from bioner_core.methods.sru.actions import SHIFT, rows_to_spans, spans_to_rows
from bioner_core.methods.sru.generation import Generator, step_limit
from bioner_core.methods.sru.memory import DirectMemory, FastMemory, SlotUnit
from bioner_core.methods.sru.network import SruHead, action_mixture, step_targets
from bioner_core.methods.sru.repeated_product import RepeatedProduct
from bioner_core.methods.sru.task import draw_equally

WINDOWS = [(7, [(0, 2, 0), (1, 2, 0), (6, 7, 0)]), (3, [(1, 3, 0)])]


def make_unit(width, actions):
    return SlotUnit(
        width, actions, latent_multiplier=1, half_window=2, alpha=1, train_alpha=True, dropout=0
    )


def random_head(seed):
    torch.manual_seed(seed)
    head = SruHead(make_unit(6, 6), dropout=0).double()
    for parameter in head.parameters():
        torch.nn.init.normal_(parameter, std=0.7)
    return head


def gold_batch(windows, *, foreign):
    rows = [torch.from_numpy(spans_to_rows(spans, words, 2)) for words, spans in windows]
    return {
        "rows": pad_sequence(rows, batch_first=True),
        "row_counts": torch.tensor([len(matrix) for matrix in rows]),
        "word_counts": torch.tensor([words for words, _ in windows]),
        "foreign": torch.tensor([[False] * 4 + [foreign] * 2] * len(windows)),
    }


def test_the_memory_hears_only_actions_at_or_above_a_shift():
    mixture = action_mixture(torch.tensor([-2.0, 0, 1, -1]))
    assert mixture.tolist() == pytest.approx([0, 0.236883, 0.643914, 0], abs=1e-6)


@pytest.mark.parametrize("form", [DirectMemory, FastMemory])
def test_one_call_of_the_unit(form):
    unit = make_unit(2, 2)
    with torch.no_grad():
        unit.latents.copy_(torch.eye(2)), unit.actions.copy_(torch.eye(2)), unit.positions.zero_()
    memory = form(
        unit, torch.tensor([[[1.0, 0], [0, 1], [1, 1]]]), torch.ones(1, 3, dtype=torch.bool)
    )
    memory.write(torch.ones(1, 2), torch.tensor([1]))
    assert memory.read(torch.tensor([1]))[0].tolist() == pytest.approx([1, 1.364175], abs=1e-6)


@pytest.mark.parametrize(
    ("delayed", "shift_target", "loss", "shift_gradient"),
    [(False, 0.268941, 0.318421, 0), (True, 1, 0.440264, -0.121843)],
)
def test_a_shift_waits_once_for_another_corpus(delayed, shift_target, loss, shift_gradient):
    logits = torch.tensor([[-2.0, -1, -2, -2, 1, -2]], requires_grad=True)
    gold, foreign = torch.eye(6)[[SHIFT]], torch.tensor([[False] * 4 + [True] * 2])
    targets, delays = step_targets(logits, gold, foreign, torch.tensor([delayed]))
    (actual := cross_entropy(logits, targets)).backward()
    assert delays.item() is not delayed
    assert targets[0].tolist() == pytest.approx(
        [0, shift_target, 0, 0, 0.731059, 0.119203], abs=1e-6
    )
    assert actual.item() == pytest.approx(loss, abs=1e-6)
    assert logits.grad[0].tolist() == pytest.approx(
        [0.019867, shift_gradient, 0.019867, 0.019867, 0, 0], abs=1e-6
    )


def test_with_one_corpus_the_loss_is_plain_cross_entropy_against_the_gold_rows():
    head, batch, slots = (
        random_head(0),
        gold_batch(WINDOWS[:1], foreign=False),
        torch.randn(1, 9, 6).double(),
    )
    logits = torch.stack([step.logits for step in head.steps(slots, batch)], dim=1)
    assert head(slots, batch).item() == pytest.approx(
        cross_entropy(logits, batch["rows"].double()).item()
    )


@pytest.mark.parametrize("seed", range(3))
def test_the_fast_and_direct_forms_agree_in_loss_and_gradients(seed):
    head, batch = random_head(seed), gold_batch(WINDOWS, foreign=True)
    slots = torch.randn(2, 9, 6, dtype=torch.double, requires_grad=True)
    fast, direct = (head(slots, batch, form) for form in (FastMemory, DirectMemory))
    assert fast.item() == pytest.approx(direct.item(), abs=1e-12)
    gradients = (torch.autograd.grad(loss, [slots, *head.parameters()]) for loss in (fast, direct))
    for ours, reference in zip(*gradients, strict=True):
        assert reference.abs().max() > 0
        torch.testing.assert_close(ours, reference)


def test_a_window_trains_the_same_alone_and_padded_in_a_batch():
    head, slots = random_head(1), torch.randn(2, 9, 6).double()
    together = [
        step.logits[1]
        for step in head.steps(slots, gold_batch(WINDOWS, foreign=True))
        if step.active[1]
    ]
    alone = [
        step.logits[0]
        for step in head.steps(slots[1:, :5], gold_batch(WINDOWS[1:], foreign=True))
        if step.active[0]
    ]
    torch.testing.assert_close(together, alone)


@pytest.mark.parametrize("seed", range(8))
def test_generation_matches_the_direct_form_ignores_its_batch_and_always_ends(seed):
    head = random_head(seed).float()
    with torch.no_grad():
        head.output.bias[SHIFT] += seed / 2
    generator = Generator({name: tensor.numpy() for name, tensor in head.state_dict().items()})
    short, long = (torch.randn(size, 6).numpy() for size in (7, 12))
    (alone,), (_, padded) = generator.generate([short]), generator.generate([long, short])
    np.testing.assert_allclose(alone.rows, padded.rows, atol=1e-4)
    assert alone.finished or len(alone.rows) == step_limit(5)
    assert all(0 <= start < end <= 5 for start, end, _ in rows_to_spans(alone.rows, 5))

    own_choices = torch.eye(6)[alone.rows.argmax(-1)][None]
    batch = gold_batch([(5, [])], foreign=False) | {
        "rows": own_choices,
        "row_counts": torch.tensor([len(alone.rows)]),
    }
    direct = torch.cat(
        [step.logits for step in head.steps(torch.tensor(short)[None], batch, DirectMemory)]
    )
    np.testing.assert_allclose(alone.rows[:, 1:], direct.sigmoid().detach()[:, 1:], atol=1e-4)


def test_corpora_are_drawn_equally():
    draws = draw_equally([["small"] * 100, ["large"] * 300], Random(0))
    assert len(draws) == 200
    assert 80 < draws.count("small") < 120
    assert draw_equally([[1, 2, 3]], Random(0)) == [1, 2, 3]


@pytest.mark.parametrize("leading", [(), (3,)])
def test_a_repeated_product_has_the_gradients_of_a_plain_one(leading):
    torch.manual_seed(0)
    matrix = torch.randn(*leading, 4, 4, dtype=torch.double, requires_grad=True)
    start = torch.randn(*leading, 2, 4, dtype=torch.double, requires_grad=True)

    def gradients(times_matrix):
        first = times_matrix(start).tanh()
        second = times_matrix(first) + times_matrix(torch.ones_like(start))
        # As in the loop, the last product reaches no loss.
        times_matrix(second)
        return torch.autograd.grad((first * second).sum(), [matrix, start])

    torch.testing.assert_close(
        gradients(RepeatedProduct(matrix)), gradients(lambda inputs: inputs @ matrix)
    )
