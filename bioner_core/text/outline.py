"""A full text's outline: the sections that a reader goes to, and that a curator finishes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from bioner_core.documents import Document, Passage
from bioner_core.passages import (
    ABSTRACT,
    CAPTION,
    HEADING,
    OTHER,
    TITLE,
    heading_level,
    kind_of,
    section_of,
)
from bioner_core.text.ranges import Range
from bioner_core.text.section_choice import has_sections, section_starts

_FRONT = (TITLE, ABSTRACT)
_LONGEST_FRONT_NOTE = 600
_LONGEST_TITLE = 80
_NOT_SPACE = re.compile(r"\S")


@dataclass(frozen=True, slots=True)
class Subheading:
    start: int
    title: str


@dataclass(frozen=True, slots=True)
class OutlineSection:
    start: int
    end: int
    title: str
    subheadings: list[Subheading] = field(default_factory=list)


def outline(document: Document, ranges: Sequence[Range] = ()) -> list[OutlineSection]:
    """Sections that cover the text, or none if it is only a title and an abstract, or plain.

    One starts at each top-level heading, and wherever `meta.section` changes. Each lies wholly
    inside or outside every one of `ranges`, so its first character speaks for all of it.
    """
    text = document.text
    passages = sorted(document.passages, key=lambda passage: passage.start)
    headings = [passage for passage in passages if kind_of(passage) == HEADING]
    top_level = min(map(heading_level, headings), default=1)
    cuts = {edge for edges in ranges for edge in edges}
    cuts.update(
        heading.start
        for heading in headings
        if heading_level(heading) == top_level and section_of(heading) not in _FRONT
    )
    if has_sections(document):
        cuts.update(_section_changes(document))
    word_starts = _next_words(text, {0, *cuts})
    if len(word_starts) < 2 and not ranges:
        return []
    edges = [0, *word_starts[1:], len(text)]
    waiting, sections = passages[::-1], []
    for start, end in pairwise(edges):
        inside = []
        while waiting and waiting[-1].start < end:
            inside.append(waiting.pop())
        subheadings = [
            Subheading(passage.start, _shortened(text, passage.start, passage.end))
            for passage in inside[1:]
            if kind_of(passage) == HEADING and section_of(passage) not in _FRONT
        ]
        sections.append(OutlineSection(start, end, _title(text, start, end, inside), subheadings))
    return sections


def _section_changes(document: Document) -> Iterator[int]:
    """The title, the abstract and a few lines after it, such as keywords, stay together."""
    runs = [*section_starts(document), (len(document.text), "")]
    for (_, previous), (start, name), (end, _) in zip(runs, runs[1:], runs[2:], strict=False):
        is_front = name in _FRONT or (name == OTHER and end - start < _LONGEST_FRONT_NOTE)
        if not (previous in _FRONT and is_front):
            yield start


def _next_words(text: str, cuts: set[int]) -> list[int]:
    """Each cut moves on to a word, so that no section is only white space."""
    starts: list[int] = []
    for cut in sorted(cuts):
        if not starts or cut > starts[-1]:
            if not (match := _NOT_SPACE.search(text, cut)):
                break
            starts.append(match.start())
    return starts


def _title(text: str, start: int, end: int, passages: list[Passage]) -> str:
    """What the outline calls the section that has these passages."""
    if not passages:
        return _shortened(text, start, end)
    first = passages[0]
    name = section_of(first) or OTHER
    if name == TITLE and ABSTRACT in map(section_of, passages):
        return "Title and abstract"
    if kind_of(first) == HEADING:
        return _shortened(text, first.start, first.end)
    if name != OTHER:
        return name.capitalize()
    return "Figures and tables" if kind_of(first) == CAPTION else _shortened(text, start, end)


def _shortened(text: str, start: int, end: int) -> str:
    words = " ".join(text[start : min(end, start + 2 * _LONGEST_TITLE)].split())
    return words if len(words) <= _LONGEST_TITLE else f"{words[:_LONGEST_TITLE]}…"
