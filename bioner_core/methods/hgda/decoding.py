"""From tag scores to spans of words, by Viterbi, each with its probability. Needs no torch.

Each type is a chain of O, B and I. A fourth state, EDGE, stands before and after a sentence, so
start and end transitions, and padding, need no code of their own.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from bioner_core.models.quantisation import Array

OUTSIDE, BEGIN, INSIDE, EDGE = range(4)
TAGS, STATES = 3, 4
IMPOSSIBLE = -1e4
FORBIDDEN = np.zeros((STATES, STATES), np.float32)
"""Added to the transitions, by state before and state after."""
FORBIDDEN[[OUTSIDE, EDGE], INSIDE] = IMPOSSIBLE
_WORDS_AT_ONCE = 50_000

Spans = dict[tuple[int, int], float]


def spans_to_tags(spans: Sequence[tuple[int, int]], length: int) -> Array:
    tags = np.full(length, OUTSIDE, np.int64)
    for start, end in spans:
        tags[start], tags[start + 1 : end] = BEGIN, INSIDE
    return tags


def decode(emissions: Sequence[Array], transitions: Sequence[Array]) -> list[Spans]:
    """For each chain of [words, 3] scores, with its own [4, 4] transitions."""
    found: dict[int, Spans] = {}
    for group in _similar_lengths(emissions):
        scores = np.full((len(emissions[group[0]]) + 1, len(group), STATES), IMPOSSIBLE)
        for row, index in enumerate(group):
            length = len(emissions[index])
            scores[:length, row, :TAGS], scores[length:, row, EDGE] = emissions[index], 0
        moves = np.stack([transitions[index] for index in group]) + FORBIDDEN
        found.update(zip(group, _scored_spans(scores, moves), strict=True))
    return [found[index] for index in range(len(emissions))]


def _similar_lengths(chains: Sequence[Array]) -> Iterator[list[int]]:
    order = sorted(range(len(chains)), key=lambda index: len(chains[index]))
    while order:
        count = 1 + _WORDS_AT_ONCE // len(chains[order[-1]])
        yield order[: -count - 1 : -1]
        del order[-count:]


def _viterbi(scores: Array, moves: Array) -> Array:
    best, pointers = moves[:, EDGE] + scores[0], []
    for own in scores[1:]:
        paths = best[:, :, None] + moves
        pointers.append(paths.argmax(axis=1))
        best = paths.max(axis=1) + own
    rows, path = np.arange(len(best)), [best.argmax(axis=1)]
    for pointer in reversed(pointers):
        path.append(pointer[rows, path[-1]])
    return np.stack(path[::-1])


def _scored_spans(scores: Array, moves: Array) -> list[Spans]:
    before, after = np.zeros((2, *scores.shape))
    before[0] = moves[:, EDGE] + scores[0]
    for word in range(1, len(scores)):
        before[word] = np.logaddexp.reduce(before[word - 1, ..., None] + moves, 1) + scores[word]
        after[-word - 1] = np.logaddexp.reduce(moves + (scores[-word] + after[-word])[:, None], 2)
    path, total = _viterbi(scores, moves), before[-1, :, EDGE]
    found: list[Spans] = [{} for _ in moves]
    for start, row in np.argwhere(path == BEGIN).tolist():
        end, score, last = start + 1, before[start, row, BEGIN], BEGIN
        while path[end, row] == INSIDE:
            score += moves[row, last, INSIDE] + scores[end, row, INSIDE]
            end, last = end + 1, INSIDE
        onward = moves[row, last] + scores[end, row] + after[end, row]
        onward[INSIDE] = -np.inf
        found[row][start, end] = min(
            1.0, float(np.exp(score + np.logaddexp.reduce(onward) - total[row]))
        )
    return found
