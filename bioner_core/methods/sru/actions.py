"""Spans of words as rows of actions, and back.

`END` stops, `SHIFT` consumes a word, and each label has one action that opens a mention and one
that closes its newest open mention. A row may hold several opening and closing actions.
"""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from bioner_core.methods.spans import Candidates, WordSpan
from bioner_core.models.quantisation import Array

END, SHIFT = 0, 1


def action_count(label_count: int) -> int:
    return 2 * label_count + 2


def opening(label: int) -> int:
    return 2 + 2 * label


def closing(label: int) -> int:
    return 3 + 2 * label


def spans_to_rows(spans: Iterable[WordSpan], word_count: int, label_count: int) -> Array:
    """A 0/1 matrix with a row for each step. Two spans of one label must not cross."""
    opened, closed = defaultdict(list), defaultdict(list)
    for start, end, label in sorted(spans, key=lambda span: (span[0], -span[1], span[2])):
        opened[start].append(opening(label))
        closed[end].append(closing(label))
    rows: list[list[int]] = []
    for edge in range(word_count + 1):
        first_here = len(rows)
        for action in [*reversed(closed[edge]), *opened[edge]]:
            if len(rows) == first_here or action in rows[-1]:
                rows.append([])
            rows[-1].append(action)
        rows.append([SHIFT if edge < word_count else END])
    matrix = np.zeros((len(rows), action_count(label_count)), np.float32)
    for index, actions in enumerate(rows):
        matrix[index, actions] = 1
    return matrix


def rows_to_spans(rows: Array, word_count: int) -> Candidates:
    """`rows` are probabilities. A span's score is the mean of those that opened and closed it."""
    stacks: defaultdict[int, list[tuple[int, float]]] = defaultdict(list)
    spans: Candidates = {}
    position = 0
    for row, top in zip(rows, rows.argmax(axis=1).tolist(), strict=True):
        if top == END:
            break
        if top == SHIFT:
            position = min(position + 1, word_count)
            continue
        for label in np.flatnonzero(row[closing(0) :: 2] > 0.5).tolist():
            start, probability = stacks[label].pop() if stacks[label] else (position, 0.0)
            if start < position:
                score = (probability + float(row[closing(label)])) / 2
                spans[start, position, label] = max(score, spans.get((start, position, label), 0))
        for label in np.flatnonzero(row[opening(0) :: 2] > 0.5).tolist():
            stacks[label].append((position, float(row[opening(label)])))
    return spans
