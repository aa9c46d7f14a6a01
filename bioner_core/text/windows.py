"""Windows: runs of words that fit a model's input, sized in the model's own sub-words."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple


class Window(NamedTuple):
    """The model reads words `start` to `end`, and decides those from `own_start` to `own_end`.

    Every word is decided by exactly one window. The words around those are context.
    """

    start: int
    end: int
    own_start: int
    own_end: int


def plan_windows(
    subword_counts: Sequence[int],
    sentence_starts: Sequence[int],
    *,
    max_subwords: int,
    pack: bool = True,
) -> list[Window]:
    """Pack whole sentences into windows of similar size; cut a longer one into overlapping ones.

    `subword_counts` has an entry for each word, none above `max_subwords`. `sentence_starts` are
    word indexes in order, beginning with 0. Without `pack`, a window has one sentence at most.
    """
    subwords_before = [0, *accumulate(subword_counts)]
    edges = [*sentence_starts, len(subword_counts)]
    windows: list[Window] = []
    run_first = 0
    for index, (start, end) in enumerate(pairwise(edges)):
        if subwords_before[end] - subwords_before[start] > max_subwords:
            windows += _packed(edges[run_first : index + 1], subwords_before, max_subwords)
            windows += _overlapping(start, end, subwords_before, max_subwords)
            run_first = index + 1
        elif not pack:
            windows.append(Window(start, end, start, end))
            run_first = index + 1
    return windows + _packed(edges[run_first:], subwords_before, max_subwords)


def _packed(
    edges: Sequence[int], subwords_before: Sequence[int], max_subwords: int
) -> list[Window]:
    """The fewest windows, with the largest as small as it can be, so that none is a scrap."""
    positions = [subwords_before[edge] for edge in edges]

    def cuts(size: int) -> list[int]:
        chosen = [0]
        while chosen[-1] < len(edges) - 1:
            furthest = bisect_right(positions, positions[chosen[-1]] + size) - 1
            chosen.append(max(furthest, chosen[-1] + 1))
        return chosen

    fewest = len(cuts(max_subwords))
    size = bisect_left(range(max_subwords), True, key=lambda size: len(cuts(size)) <= fewest)
    return [
        Window(edges[first], edges[last], edges[first], edges[last])
        for first, last in pairwise(cuts(size))
    ]


def _overlapping(
    first: int, last: int, subwords_before: Sequence[int], max_subwords: int
) -> Iterator[Window]:
    margin = max_subwords // 8
    own_start = first
    while own_start < last:
        earliest = max(
            subwords_before[own_start] - margin, subwords_before[own_start + 1] - max_subwords
        )
        start = bisect_left(subwords_before, earliest, first, own_start)
        end = min(last, bisect_right(subwords_before, subwords_before[start] + max_subwords) - 1)
        own_end = (
            last
            if end == last
            else bisect_right(subwords_before, subwords_before[end] - margin) - 1
        )
        own_end = max(own_end, own_start + 1)
        yield Window(start, end, own_start, own_end)
        own_start = own_end
