"""Why a prediction is wrong."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

ERROR_CLASSES = {
    "type": "the right span, with another type",
    "span": "overlaps a gold mention of its type",
    "type_and_span": "overlaps only gold mentions of other types",
    "spurious": "overlaps no gold mention",
    "missed": "gold mentions that were not predicted exactly",
}


class Key(NamedTuple):
    ranges: tuple[tuple[int, int], ...]
    type: str


class _Coverage:
    """Tells, in logarithmic time, whether a mention overlaps any of these ranges."""

    def __init__(self, ranges: Iterable[tuple[int, int]]) -> None:
        ordered = sorted(ranges)
        self._starts = [start for start, _ in ordered]
        self._reach = [0, *accumulate((end for _, end in ordered), max)]

    def overlaps(self, key: Key) -> bool:
        return any(self._reach[bisect_left(self._starts, end)] > start for start, end in key.ranges)


def classify_errors(gold: set[Key], predicted: set[Key]) -> Counter[str]:
    """Each wrong prediction falls into the first class that fits it."""
    ranges_by_type: defaultdict[str, list[tuple[int, int]]] = defaultdict(list)
    for key in gold:
        ranges_by_type[key.type] += key.ranges
    by_type = {name: _Coverage(ranges) for name, ranges in ranges_by_type.items()}
    anywhere = _Coverage(piece for key in gold for piece in key.ranges)
    spans = {key.ranges for key in gold}
    errors = Counter(missed=len(gold - predicted))
    for key in predicted - gold:
        if key.ranges in spans:
            errors["type"] += 1
        elif key.type in by_type and by_type[key.type].overlaps(key):
            errors["span"] += 1
        else:
            errors["type_and_span" if anywhere.overlaps(key) else "spurious"] += 1
    return errors
