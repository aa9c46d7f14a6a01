"""What the answer formats share: spans, and finding a model's marks in the real sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from bioner_core.text.words import one_line

UNMATCHED = "unmatched marks"
MISPLACED = "mentions that are not in the sentence"
UNKNOWN = "parts that name no known type"


class Span(NamedTuple):
    start: int
    end: int
    type: str


@dataclass
class Reading:
    """What was parsed from an answer. A bad answer gives fewer spans, and counts its problems."""

    spans: set[Span] = field(default_factory=set)
    problems: Counter[str] = field(default_factory=Counter)

    def add_aligned(self, marked: Iterable[Span], copy: str, sentence: str) -> None:
        """`marked` are spans of the model's `copy`, which may differ from the sentence."""
        blocks = Levenshtein.opcodes(copy, sentence).as_matching_blocks()
        places = {block.a + step: block.b + step for block in blocks for step in range(block.size)}
        for start, end, name in marked:
            text = copy[start:end].strip()
            place = places.get(end - len(copy[start:end].lstrip()))
            if not text:
                self.problems[UNMATCHED] += 1
            elif place is None or not sentence.startswith(text, place):
                self.problems[MISPLACED] += 1
            else:
                self.spans.add(Span(place, place + len(text), name))


class TypeNames:
    """The types, as a model may spell them."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = {one_line(name).casefold(): name for name in names}
        self._names |= {one_line(name): name for name in names}
        longest_first = sorted(self._names, key=len, reverse=True)
        self.pattern = f"(?i:{'|'.join(map(re.escape, longest_first))})"

    def named(self, written: str) -> str | None:
        return self._names.get(written) or self._names.get(written.casefold())


def outer_first(spans: Iterable[Span]) -> list[Span]:
    return sorted(set(spans), key=lambda span: (span.start, -span.end, span.type))
