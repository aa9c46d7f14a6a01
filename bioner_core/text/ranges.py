"""Sets of character positions, each held as sorted (start, end) ranges that do not touch."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

Range = tuple[int, int]


def union(ranges: Iterable[Range]) -> list[Range]:
    """The same positions as any ranges, in the form that the other functions take."""
    joined: list[Range] = []
    for start, end in sorted(ranges):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        elif start < end:
            joined.append((start, end))
    return joined


def complement(ranges: Sequence[Range], length: int) -> list[Range]:
    """The parts of a text of this length that the ranges leave uncovered."""
    gap_starts = [0, *(end for _, end in ranges)]
    gap_ends = [*(start for start, _ in ranges), length]
    return [(start, end) for start, end in zip(gap_starts, gap_ends, strict=True) if start < end]


def difference(ranges: Sequence[Range], removed: Sequence[Range]) -> list[Range]:
    length = max((end for _, end in [*ranges, *removed]), default=0)
    return complement(union([*complement(ranges, length), *removed]), length)


def overlaps(ranges: Sequence[Range], start: int, end: int) -> bool:
    index = bisect_right(ranges, start, key=lambda candidate: candidate[1])
    return index < len(ranges) and ranges[index][0] < end
