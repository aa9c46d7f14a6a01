"""Text on a page. Units are points, and y grows downwards."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from bioner_core.formats.papers.inline_text import Run, Style

SPACE_EMS = 0.12
"""The narrowest gap that is a space."""


class Font(NamedTuple):
    name: str
    size: float
    italic: bool


@dataclass(slots=True)
class Span:
    """Words in one font on one baseline."""

    text: str
    left: float
    right: float
    baseline: float
    font: Font
    follows_space: bool = False


class Box(Protocol):
    left: float
    right: float
    top: float
    bottom: float


class Line:
    """Spans that read on from one another. Its font and baseline are those of most of its text."""

    def __init__(self, spans: list[Span], drawn: int, fragments: Sequence["Line"] = ()) -> None:
        self.spans = spans
        self.drawn = drawn
        """Its place in the order in which the page is drawn."""
        self.fragments = list(fragments) or [self]
        """Its parts between wide gaps, which in a table are cells."""
        self.text = "".join(" " * span.follows_space + span.text for span in spans).strip()
        self.font = main_font(spans)
        self.size = self.font.size
        self.baseline = next(span.baseline for span in spans if span.font == self.font)
        self.left = min(span.left for span in spans)
        self.right = max(span.right for span in spans)
        self.top = self.baseline - 0.7 * self.size
        self.bottom = self.baseline + 0.15 * self.size

    @property
    def width(self) -> float:
        return self.right - self.left

    def runs(self) -> list[Run]:
        runs: list[Run] = []
        for index, span in enumerate(self.spans):
            rise = (self.baseline - span.baseline) / self.size
            is_small = span.font.size < 0.9 * self.size
            style = Style.PLAIN
            if is_small and rise > 0.2:
                style = Style.RAISED
            elif is_small and rise < -0.08:
                style = Style.LOWERED
            if index and span.follows_space:
                runs.append((" ", style if runs[-1][1] is style else Style.PLAIN))
            # TeX draws a degree sign as a raised ring.
            is_degree = style is Style.RAISED and span.text in ("∘", "◦")
            runs.append(("°", Style.PLAIN) if is_degree else (span.text, style))
        return runs


class Block:
    """Lines that lie one under another."""

    def __init__(self, lines: list[Line]) -> None:
        self.lines = lines
        self.font = main_font([span for line in lines for span in line.spans])
        self.left = min(line.left for line in lines)
        self.right = max(line.right for line in lines)
        self.top = min(line.top for line in lines)
        self.bottom = max(line.bottom for line in lines)

    @property
    def width(self) -> float:
        return self.right - self.left


@dataclass
class Page:
    """The text of a page that runs in one direction, turned upright."""

    number: int
    height: float
    lines: list[Line] = field(default_factory=list)
    is_sideways: bool = False
    """Whether it runs across the direction of most of the page's text."""


class LineIndex:
    """Finds the lines near a height, without looking at the others."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self.lines = sorted(lines, key=lambda line: line.baseline)
        self._baselines = [line.baseline for line in self.lines]

    def between(self, top: float, bottom: float) -> list[Line]:
        return self.lines[bisect_left(self._baselines, top) : bisect_right(self._baselines, bottom)]


def main_font(spans: Sequence[Span]) -> Font:
    """The commonest. Superscripts can outnumber the letters that they follow, so size counts."""
    if len(spans) == 1:
        return spans[0].font
    weights: Counter[Font] = Counter()
    for span in spans:
        weights[span.font] += round(len(span.text) * min(span.font.size, 16) ** 3)
    return weights.most_common(1)[0][0]


def overlap(one: Box, other: Box) -> float:
    """The width that they share. It is negative where there is a gap between them."""
    return min(one.right, other.right) - max(one.left, other.left)


def same_size(one: Font, other: Font) -> bool:
    return abs(one.size - other.size) <= 0.045 * max(one.size, other.size)


def rows_of(lines: Iterable[Line]) -> list[list[Line]]:
    """Lines that share a baseline, from the top down, and each row from the left."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        first = rows[-1][0] if rows else None
        if first and line.baseline - first.baseline < 0.45 * min(line.size, first.size):
            rows[-1].append(line)
        else:
            rows.append([line])
    return [sorted(row, key=lambda line: line.left) for row in rows]
