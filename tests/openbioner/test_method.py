"""The method's parts, against worked examples."""

from collections import Counter
from random import Random

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from bioner_core import Document
from bioner_core.methods.openbioner import decoding, network
from bioner_core.methods.openbioner.exposure import companions, exposed, type_groups
from bioner_core.methods.openbioner.passes import Pieces, negative_pass, positive_pass
from bioner_core.methods.openbioner.settings import OpenBioNerSettings
from bioner_core.methods.openbioner.wordings import DescribedType
from bioner_core.methods.probabilities import softmax
from bioner_core.models.subwords import Subwords
from bioner_core.text.segments import segment


@pytest.fixture(scope="module")
def subwords(tiny_base):
    from tokenizers import Tokenizer

    return Subwords(Tokenizer.from_file(str(tiny_base / "tokenizer.json")))


def spelt(subwords, encoded):
    return " ".join(map(subwords.tokenizer.id_to_token, encoded.ids)), encoded.texts


def test_the_first_separator_belongs_to_the_description(subwords):
    window, description = (Pieces.of_text(text, subwords) for text in ("a b", "x"))
    assert spelt(subwords, positive_pass(subwords, window, description)) == (
        "[CLS] a b [SEP] x [SEP]",
        [0, 0, 0, 1, 1, 1],
    )
    assert spelt(subwords, negative_pass(subwords, window, Pieces())) == ("[CLS] a b", [0, 0, 0])


def test_the_authors_batching_cuts_the_negative_description(subwords):
    window, negative = (Pieces.of_text(text, subwords) for text in ("a b", "n o p q"))
    assert spelt(subwords, negative_pass(subwords, window, negative, length=5)) == (
        "[CLS] a b [SEP] n o",
        [0, 0, 0, 1, 1, 1],
    )
    assert spelt(subwords, negative_pass(subwords, window, negative, length=2))[0] == "[CLS] a b"
    assert (
        spelt(subwords, negative_pass(subwords, window, negative))[0]
        == "[CLS] a b [SEP] n o p q [SEP]"
    )


def outputs(plain, rejects, matches):
    """Of one word. The heads that a pass does not use are high, so that using one would show."""
    scores = np.full((1, 1 + len(matches), decoding.HEADS), 9.0)
    scores[0, 0, decoding.PLAIN] = plain
    scores[0, 1:, decoding.REJECT], scores[0, 1:, decoding.MATCH] = rejects, matches
    return scores


@pytest.mark.parametrize(
    ("rejects", "matches", "expected"),
    [
        ((-1, 1.5), (2, 0), (0.348207, 0.574097, 0.077696)),
        ((-1,), (1,), (0.377541, 0.622459)),
        ((-1, 1.5), (1, 0), (0.546549, 0.331499, 0.121952)),
    ],
)
def test_no_entity_scores_as_the_best_of_plain_and_every_reject(rejects, matches, expected):
    head_outputs = outputs(0.5, rejects, matches)
    assert softmax(decoding.class_scores(head_outputs))[0] == pytest.approx(expected, abs=1e-6)
    # Training agrees, beside a pass that only pads the batch.
    padded = torch.tensor(np.pad(head_outputs, ((0, 0), (0, 1), (0, 0)), constant_values=9))[
        :, :, None
    ]
    is_pass = torch.tensor([[True] * head_outputs.shape[1] + [False]])
    assert network.class_scores(padded, is_pass).softmax(-1)[0, 0].tolist() == pytest.approx(
        [*expected, 0], abs=1e-6
    )
    spans = decoding.outputs_to_spans(head_outputs, segment(Document("word")), OpenBioNerSettings())
    assert spans == (
        {(0, 1, 0): pytest.approx(expected[1], abs=1e-6)} if expected[1] > expected[0] else {}
    )


@pytest.mark.parametrize(("weight", "loss"), [(None, 0.345520), (1, 0.361650), (0.25, 0.340912)])
def test_the_dynamic_weight_is_entities_over_others_and_ignores_padding(weight, loss):
    scores = torch.tensor([[2.0, 0], [0, 0], [1, 0], [0, 1], [-5, 5]])
    labels = torch.tensor([0, 0, 0, 1, network.IGNORED])
    assert network.weighted_loss(scores, labels, weight).item() == pytest.approx(loss, abs=1e-6)


@pytest.mark.parametrize("label", [0, 1, network.IGNORED])
def test_a_batch_of_one_class_has_a_finite_loss(label):
    loss = network.weighted_loss(torch.zeros(3, 2), torch.full((3,), label), None).item()
    assert loss == pytest.approx(0 if label < 0 else np.log(2))


def char_spans(text, labels, joins=None, **settings):
    head_outputs = np.concatenate(
        [
            outputs(0, (-9, -9), [2 if label == number else -2 for number in (1, 2)])
            for label in labels
        ]
    )
    head_outputs[..., decoding.JOIN] = np.array(joins or 0).reshape(-1, 1)
    segments = segment(Document(text))
    spans = decoding.outputs_to_spans(head_outputs, segments, OpenBioNerSettings(**settings))
    return sorted(segments.words_to_chars(start, end) for start, end, _ in spans)


def test_a_full_stop_joins_its_word_only_under_the_space_rule():
    text, labels = "Aspirin eased chest pain.", [1, 0, 2, 2, 0]
    assert char_spans(text, labels, split_punctuation=False) == [(0, 7), (14, 25)]
    assert char_spans(text, labels) == [(0, 7), (14, 24)]


def test_a_mention_is_never_punctuation_alone_and_has_no_loose_edge():
    assert char_spans("a ( b", [0, 1, 0]) == char_spans("a - b", [0, 1, 0]) == []
    assert char_spans("(gout, x", [1, 1, 1, 0]) == [(1, 5)]
    assert char_spans("Ca(2+) (x", [1] * 6 + [0]) == [(0, 6)]


def test_the_joining_head_parts_touching_mentions_and_mends_a_broken_one():
    assert char_spans("gout fever", [2, 2], [-9, -9]) == [(0, 10)]
    assert char_spans("gout fever", [2, 2], [-9, -9], joining=1) == [(0, 4), (5, 10)]
    assert char_spans("bad chest pain now", [0, 0, 2, 0], [-9, -9, 9, -9], joining=1) in (
        [(4, 14)],
        [],
    )
    assert char_spans("so lung and skin", [0, 2, 0, 2], [-9, -9, 9, 9], joining=1) == [(3, 16)]


@given(st.lists(st.integers(0, 2), min_size=1, max_size=12))
def test_with_next_to_no_weight_the_search_gives_the_papers_runs(labels):
    text = " ".join("w" * len(labels))
    assert char_spans(text, labels, [9] * len(labels), joining=1e-6) == char_spans(text, labels)


@pytest.mark.parametrize("seed", range(5))
def test_an_epoch_draws_every_type_once(seed):
    groups = type_groups(range(3896), (15, 25), Random(seed))
    assert sorted(index for group in groups for index in group) == list(range(3896))
    assert 156 <= len(groups) <= 260
    assert all(15 <= len(group) <= 25 for group in groups[:-1])


def test_exposure_keeps_only_windows_with_a_drawn_type_and_thins_common_ones():
    holding = {0: range(400), 1: range(400, 403), 2: range(500, 600)}
    assert set(exposed([0, 1], holding, 0, Random(0))) == set(range(403))
    assert Counter(exposed([0, 1], holding, 4, Random(0)).values()) == {0: 40, 1: 3}
    assert sorted(companions([3, 4, 5], {4}, Random(0))) == [3, 4, 5]


def test_pretraining_varies_wordings_and_examples():
    described = DescribedType(frozenset(), ["Drug.", "A medicine {sic}."])
    described.learn_examples(Counter({"aspirin": 3, "metformin": 1, "x" * 99: 50}))
    texts = [described.varied(Random(seed)) for seed in range(200)]
    assert len(set(texts)) > 50
    assert 100 < sum("aspirin" in text or "metformin" in text for text in texts) < 160
    assert not any("xxx" in text for text in texts)
