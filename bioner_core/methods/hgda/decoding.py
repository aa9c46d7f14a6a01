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
    """The spans in each chain of [words, 3] scores, given that chain's [4, 4] transitions."""
    spans: dict[int, Spans] = {}
    for group in _similar_lengths(emissions):
        scores = np.full((len(emissions[group[0]]) + 1, len(group), STATES), IMPOSSIBLE)
        for row, index in enumerate(group):
            length = len(emissions[index])
            scores[:length, row, :TAGS], scores[length:, row, EDGE] = emissions[index], 0
        group_transitions = np.stack([transitions[index] for index in group]) + FORBIDDEN
        spans.update(zip(group, _scored_spans(scores, group_transitions), strict=True))
    return [spans[index] for index in range(len(emissions))]


def _similar_lengths(chains: Sequence[Array]) -> Iterator[list[int]]:
    """The chains' indexes, in batches of similar length, each with its longest first."""
    order = sorted(range(len(chains)), key=lambda index: len(chains[index]))
    while order:
        count = 1 + _WORDS_AT_ONCE // len(chains[order[-1]])
        yield order[: -count - 1 : -1]
        del order[-count:]


def _viterbi(scores: Array, transitions: Array) -> Array:
    best, pointers = transitions[:, EDGE] + scores[0], []
    for word_scores in scores[1:]:
        paths = best[:, :, None] + transitions
        pointers.append(paths.argmax(axis=1))
        best = paths.max(axis=1) + word_scores
    rows, path = np.arange(len(best)), [best.argmax(axis=1)]
    for pointer in reversed(pointers):
        path.append(pointer[rows, path[-1]])
    return np.stack(path[::-1])


def _scored_spans(scores: Array, transitions: Array) -> list[Spans]:
    """The spans on each best path, with their marginal probabilities by forward-backward."""
    forward, backward = np.zeros((2, *scores.shape))
    forward[0] = transitions[:, EDGE] + scores[0]
    for word in range(1, len(scores)):
        forward[word] = (
            np.logaddexp.reduce(forward[word - 1, ..., None] + transitions, 1) + scores[word]
        )
        backward[-word - 1] = np.logaddexp.reduce(
            transitions + (scores[-word] + backward[-word])[:, None], 2
        )
    path, log_partition = _viterbi(scores, transitions), forward[-1, :, EDGE]
    spans: list[Spans] = [{} for _ in transitions]
    for start, row in np.argwhere(path == BEGIN).tolist():
        end, score, last = start + 1, forward[start, row, BEGIN], BEGIN
        while path[end, row] == INSIDE:
            score += transitions[row, last, INSIDE] + scores[end, row, INSIDE]
            end, last = end + 1, INSIDE
        onward = transitions[row, last] + scores[end, row] + backward[end, row]
        onward[INSIDE] = -np.inf
        spans[row][start, end] = min(
            1.0, float(np.exp(score + np.logaddexp.reduce(onward) - log_partition[row]))
        )
    return spans
