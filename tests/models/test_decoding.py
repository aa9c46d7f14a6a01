from collections import Counter
from itertools import product

import numpy as np
import pytest
import torch

from bioner_core import Document
from bioner_core.formats.tags import tags_to_spans
from bioner_core.methods.consistency import fill_repeats, follow_long_forms, vote
from bioner_core.methods.spans import likeliest
from bioner_core.methods.token.decoding import MIN_PROBABILITY, logits_to_candidates
from bioner_core.methods.token.network import chain_losses
from bioner_core.text.segments import segment


def sequence_probability(logits, tags):
    probability = 1.0
    for (after_outside, begin, proceed), before, tag in zip(logits, "O" + tags, tags, strict=False):
        odds = {"O": 1, "B": np.exp(begin), "I": np.exp(proceed)}
        if before == "O":
            odds = {"O": 1, "B": np.exp(after_outside), "I": 0}
        probability *= odds[tag] / sum(odds.values())
    return probability


@pytest.mark.parametrize("seed", range(5))
def test_a_spans_score_is_the_sum_over_all_sequences_that_hold_it(seed):
    logits = np.random.default_rng(seed).normal(scale=2, size=(6, 1, 3))
    expected = Counter()
    for tags in map("".join, product("OBI", repeat=6)):
        for start, end, _ in tags_to_spans(tags):
            expected[start, end, 0] += sequence_probability(logits[:, 0], tags)
    likely = {
        span: probability
        for span, probability in expected.items()
        if probability >= MIN_PROBABILITY
    }
    assert logits_to_candidates(logits, [0]) == pytest.approx(likely)


@pytest.mark.parametrize("tags", ["OBIO", "BBIB", "OOOO", "BIII"])
def test_the_loss_is_the_negative_log_probability_of_the_gold_sequence(tags):
    logits = np.random.default_rng(0).normal(size=(4, 3))
    begins, continues = (torch.tensor([[[float(tag == kind)] for tag in tags]]) for kind in "BI")
    loss = chain_losses(torch.tensor(logits)[None, :, None], begins, continues).sum()
    assert loss.item() == pytest.approx(-np.log(sequence_probability(logits, tags)))


def test_the_likelier_of_two_overlapping_spans_wins_unless_types_may_overlap():
    candidates = {(0, 1, 0): 0.6, (0, 3, 1): 0.9, (1, 3, 1): 0.5, (4, 5, 0): 0.1}
    assert set(likeliest(candidates, threshold=0.4, types_overlap=False)) == {(0, 3, 1)}
    assert set(likeliest(candidates, threshold=0.4, types_overlap=True)) == {(0, 3, 1), (0, 1, 0)}


def test_repeats_vote_but_not_from_inside_a_longer_mention():
    text = segment(Document("Cancer or cancer or cancer or lung cancer"))
    candidates = {(0, 1, 0): 0.9, (2, 3, 0): 0.9, (6, 8, 0): 1.0}
    voted = vote(candidates, text, weight=1, types={0})
    assert [voted[word, word + 1, 0] for word in (0, 2, 4, 7)] == pytest.approx([0.6, 0.6, 0.6, 0])
    assert vote(candidates, text, weight=1, types=set()) == candidates


def test_an_abbreviation_is_retyped_and_added_but_not_inside_a_longer_mention():
    text = segment(Document("multiple myeloma (MM). MM and MM cells"))
    chosen = {(0, 2, 0): 0.9, (3, 4, 1): 0.8, (8, 10, 2): 0.7}
    assert set(follow_long_forms(chosen, text)) == {(0, 2, 0), (3, 4, 0), (6, 7, 0), (8, 10, 2)}


@pytest.mark.parametrize(
    ("share", "added"), [(0.5, {(3, 4, 0): 0.4, (6, 7, 0): 0.4}), (0.6, {}), (1, {})]
)
def test_a_string_found_often_enough_is_marked_at_its_repeats_inside_others_too(share, added):
    text = segment(Document("TNF and the TNF gene , TNF or TNF"))
    found = {(0, 1, 0): 0.9, (3, 5, 1): 0.8, (8, 9, 0): 0.7}
    assert fill_repeats(found, text, share=share) == pytest.approx(found | added)


@pytest.mark.parametrize("other", [(3, 5, 1), (5, 7, 1), (4, 6, 1)])
def test_a_repeat_is_not_filled_across_another_mention_or_on_its_very_words(other):
    text = segment(Document("T cells ; human T cells grow"))
    assert (4, 6, 0) in fill_repeats({(0, 2, 0): 0.9}, text, share=0.5)
    assert (4, 6, 0) not in fill_repeats({(0, 2, 0): 0.9, other: 0.8}, text, share=0.5)
