"""From the head's outputs to spans of words, each with the probability of exactly that span.

For each type the head gives a word's tag twice: once supposing that the word before is outside a
mention (O or B), and once supposing that it is inside (O, B or I). That is a Markov chain, in which
an invalid sequence cannot occur, and a span's probability is a short product.
"""

from collections.abc import Sequence

import numpy as np

from bioner_core.methods.spans import Candidates
from bioner_core.models.quantisation import Array

OUTPUTS_PER_TYPE = 3
"""The logits of B after O, and of B and I after a mention's word. O's logit is always 0."""
MIN_PROBABILITY = 0.02
_LONGEST_MENTION_WORDS = 100


def logits_to_candidates(logits: Array, paragraph_starts: Sequence[int]) -> Candidates:
    """`logits` is [words, types, 3]. No span crosses the start of a paragraph."""
    odds = np.exp(np.clip(logits, -30, 30), dtype=np.float64)
    begins_outside = odds[..., 0] / (1 + odds[..., 0])
    total = 1 + odds[..., 1] + odds[..., 2]
    begins_inside, continues = odds[..., 1] / total, odds[..., 2] / total
    begins_inside[paragraph_starts] = begins_outside[paragraph_starts]
    continues[paragraph_starts] = 0
    inside = _recurrence(begins_inside + continues - begins_outside, begins_outside)
    before = np.roll(inside, 1, axis=0)
    begins = (1 - before) * begins_outside + before * begins_inside
    continues = np.concatenate([continues, np.zeros_like(continues[:1])])

    candidates: Candidates = {}
    starts, types = np.nonzero(begins >= MIN_PROBABILITY)
    lasts_so_far = begins[starts, types]
    for length in range(1, _LONGEST_MENTION_WORDS + 1):
        if not len(starts):
            break
        lasts_longer = lasts_so_far * continues[starts + length, types]
        exact = lasts_so_far - lasts_longer
        kept, alive = exact >= MIN_PROBABILITY, lasts_longer >= MIN_PROBABILITY
        spans = zip(
            *(column[kept].tolist() for column in (starts, starts + length, types)), strict=True
        )
        candidates.update(zip(spans, exact[kept].tolist(), strict=True))
        starts, types, lasts_so_far = starts[alive], types[alive], lasts_longer[alive]
    return candidates


def _recurrence(factor: Array, term: Array) -> Array:
    """x[t] = factor[t] * x[t - 1] + term[t] for every t, by doubling instead of a loop over t."""
    factor, result = factor.copy(), term.copy()
    step = 1
    while step < len(result) and np.abs(factor[step:]).max() > 1e-9:
        result[step:] += factor[step:] * result[:-step]
        factor[step:] = factor[step:] * factor[:-step]
        step *= 2
    return result
