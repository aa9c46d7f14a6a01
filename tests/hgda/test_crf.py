from itertools import pairwise, product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from bioner_core.methods.hgda.crf import crf_losses
from bioner_core.methods.hgda.decoding import BEGIN, EDGE, FORBIDDEN, INSIDE, decode, spans_to_tags


@pytest.mark.parametrize(("forbidden", "loss"), [(0 * FORBIDDEN, 1.790989), (FORBIDDEN, 0.696357)])
def test_the_worked_example(forbidden, loss):
    emissions, tags = torch.tensor([[[1.0, 0, 0], [0, 0, 2]]]), torch.tensor([[BEGIN, INSIDE]])
    actual = crf_losses(emissions, tags, tags > 0, torch.tensor(forbidden)[None])
    assert actual.item() == pytest.approx(loss, abs=1e-5)
    (spans,) = decode([emissions[0].numpy()], [np.zeros((4, 4))])
    assert spans == {(0, 2): pytest.approx(np.exp(-0.696357), abs=1e-5)}


def spans_of(path):
    starts = [word for word, tag in enumerate(path) if tag == BEGIN]
    ends = (
        next(end for end in range(start + 1, 99) if (*path, 0)[end] != INSIDE) for start in starts
    )
    return list(zip(starts, ends, strict=True))


@given(st.lists(st.integers(1, 5), min_size=1, max_size=3), st.integers(0, 10**6))
def test_loss_viterbi_and_scores_match_enumeration(lengths, seed):
    random = np.random.default_rng(seed)
    emissions = 2 * random.normal(size=(len(lengths), max(lengths), 3))
    transitions = random.normal(size=(len(lengths), 4, 4))
    transitions[:, EDGE, EDGE] = 0
    decoded = decode(
        [scores[:length] for scores, length in zip(emissions, lengths, strict=True)], transitions
    )
    mask = torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]
    best = torch.tensor(np.stack([spans_to_tags(list(spans), max(lengths)) for spans in decoded]))
    losses = crf_losses(torch.tensor(emissions), best, mask, torch.tensor(transitions + FORBIDDEN))
    for row, length in enumerate(lengths):
        moves = transitions[row] + FORBIDDEN
        odds = {
            path: np.exp(
                emissions[row, range(length), path].sum()
                + sum(moves[pair] for pair in pairwise((EDGE, *path, EDGE)))
            )
            for path in product(range(3), repeat=length)
        }
        total, likeliest = sum(odds.values()), max(odds, key=odds.get)
        assert losses[row].item() == pytest.approx(np.log(total / odds[likeliest]), abs=1e-6)
        assert decoded[row] == {
            span: pytest.approx(
                sum(probability for path, probability in odds.items() if span in spans_of(path))
                / total
            )
            for span in spans_of(likeliest)
        }
