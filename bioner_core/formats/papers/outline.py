"""Finding the abstract and the sections of a paper that has headings, but no markup for either."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bioner_core import passages
from bioner_core.formats.papers.builder import BODY_SECTIONS, Cell, PaperBuilder
from bioner_core.formats.papers.section_names import likely_section, usual_section
from bioner_core.limits import Limits

TABLE = "table"
_RUN_IN_ABSTRACT = re.compile(r"(?i:a ?b ?s ?t ?r ?a ?c ?t|summary)(?:\s*[.:—–|-]\s*|\s+(?=[A-Z]))")
_KEYWORDS = re.compile(r"(?:k ?e ?y[ -]?w ?o ?r ?d ?s?|index terms)\b", re.IGNORECASE)
_ABSTRACT_LABEL = re.compile(
    r"(?:objectives?|aims?|purpose|context|importance|rationale|design|setting|participants"
    r"|patients|interventions?|main outcome|outcome|interpretation|trial registration|case)\b",
    re.IGNORECASE,
)
_SMALL_PRINT = re.compile(
    r"©|\bcopyright\b|creative ?commons|\blicen[sc]e\b|@|\b(?:received|accepted):? (?:\w+ )?\d",
    re.IGNORECASE,
)
_FEWEST_PROSE_WORDS = 40
_MOST_LABELLED_WORDS = 250


@dataclass
class Part:
    kind: str
    """A kind of passage, or `TABLE`."""
    text: str = ""
    level: int = 1
    rows: Sequence[Sequence[Cell]] = field(default=(), kw_only=True)
    page: int | None = field(default=None, kw_only=True)
    size: float | None = field(default=None, kw_only=True)
    """Of its font, relative to the body's, where the format has only looks to go by."""
    is_aside: bool = field(default=False, kw_only=True)
    """A footnote or the like, which belongs to no section."""


def parts_to_paper(parts: Sequence[Part], limits: Limits) -> PaperBuilder:
    parts = _with_main_headings_at_level_one([part for part in parts if part.text or part.rows])
    body_start = _body_start(parts)
    paper = PaperBuilder(limits)
    _add_front_matter(paper, parts[:body_start], parts[body_start:])
    for part in parts[body_start:]:
        _add(paper, part)
    return paper


def _add(paper: PaperBuilder, part: Part) -> None:
    paper.page = part.page
    if part.kind == passages.TITLE:
        paper.title(part.text)
    elif part.kind == passages.HEADING:
        paper.heading(part.text, part.level)
    elif part.kind == passages.CAPTION:
        paper.caption(part.text)
    elif part.kind == TABLE:
        paper.table(part.rows)
    elif part.kind == passages.REFERENCE:
        paper.paragraph(part.text, passages.REFERENCES)
    else:
        paper.paragraph(part.text, passages.OTHER if part.is_aside else None)


def _with_main_headings_at_level_one(parts: list[Part]) -> list[Part]:
    """On a web page they are often `h2`, and in Word they may be anything."""
    headings = [part for part in parts if part.kind == passages.HEADING]
    usual = [part.level for part in headings if usual_section(part.text) in BODY_SECTIONS]
    main_level = min(usual or [part.level for part in headings], default=1)
    return [replace(part, level=max(1, part.level - main_level + 1)) for part in parts]


def _body_start(parts: list[Part]) -> int:
    """The first heading of the body. Those of a structured abstract look much the same."""
    headings = [(i, part) for i, part in enumerate(parts) if part.kind == passages.HEADING]
    sections = [likely_section(part.text) if part.level == 1 else None for _, part in headings]
    last_use = {section: number for number, section in enumerate(sections)}
    abstract_start = next((i for i, part in enumerate(parts) if _opens_abstract(part)), None)
    ends = [*(index for index, _ in headings[1:]), len(parts)]
    for number, ((index, heading), end) in enumerate(zip(headings, ends, strict=False)):
        section = likely_section(heading.text)
        if _opens_abstract(heading) or _KEYWORDS.match(heading.text):
            continue
        is_short = sum(_words(part) for part in parts[index + 1 : end]) < _MOST_LABELLED_WORDS
        comes_again = section in BODY_SECTIONS and last_use.get(section, -1) > number
        is_label = comes_again or heading.level > 1 or _ABSTRACT_LABEL.match(heading.text)
        follows_abstract = abstract_start is not None and abstract_start < index
        if follows_abstract and is_label and is_short:
            continue
        if follows_abstract and (heading.level == 1 or section in BODY_SECTIONS):
            return index
        if section in (*BODY_SECTIONS, passages.REFERENCES) and not (comes_again and is_short):
            return index
    return len(parts) if abstract_start is not None else 0


def _opens_abstract(part: Part) -> bool:
    if part.kind == passages.HEADING:
        return usual_section(part.text) == passages.ABSTRACT
    return part.kind == passages.PARAGRAPH and _RUN_IN_ABSTRACT.match(part.text) is not None


def _add_front_matter(paper: PaperBuilder, front: list[Part], body: list[Part]) -> None:
    named = {likely_section(p.text) for p in body if p.kind == passages.HEADING and p.level == 1}
    lacks_introduction = passages.INTRODUCTION not in named and bool(named & {*BODY_SECTIONS})
    abstract = _abstract_indexes(front, lacks_introduction)
    for index, part in enumerate(front):
        paper.page = part.page
        if index in abstract and part.kind == passages.HEADING:
            paper.heading(part.text, 1 if _opens_abstract(part) else 2, passages.ABSTRACT)
        elif index in abstract:
            label = _RUN_IN_ABSTRACT.match(part.text)
            paper.abstract(part.text[label.end() :] if label else part.text)
        else:
            if paper.section == passages.ABSTRACT:
                paper.close_sections()
            is_past_abstract = index > max(abstract, default=-1) and part.size in (None, 1)
            if lacks_introduction and is_past_abstract and _is_prose(part):
                paper.heading("", 1, passages.INTRODUCTION)
            _add(paper, part)
    paper.close_sections()


def _abstract_indexes(front: list[Part], lacks_introduction: bool) -> set[int]:
    start = next((index for index, part in enumerate(front) if _opens_abstract(part)), None)
    is_labelled = start is not None
    if start is None:
        start = next((index for index, part in enumerate(front) if _is_prose(part)), len(front))
        if front[start:] and front[start].size == 1 and lacks_introduction:
            return set()
        if start and front[start - 1].kind == passages.HEADING:
            start -= likely_section(front[start - 1].text) in BODY_SECTIONS
    texts = (
        p for p in front[start:] if p.kind == passages.PARAGRAPH and not _KEYWORDS.match(p.text)
    )
    first = next(texts, None)
    indexes: set[int] = set()
    for index, part in enumerate(front[start:], start):
        is_heading = part.kind == passages.HEADING
        has_text = any(front[earlier].kind == passages.PARAGRAPH for earlier in indexes)
        if _KEYWORDS.match(part.text) and has_text:
            break
        if is_heading and (index == start or _is_abstract_label(part)):
            indexes.add(index)
        elif is_heading and has_text:
            break
        elif part.kind == passages.PARAGRAPH and first and part.size == first.size:
            if has_text and not is_labelled and lacks_introduction and part.size is None:
                break
            if not part.is_aside and not (has_text and _SMALL_PRINT.match(part.text)):
                indexes.add(index)
    return indexes


def _is_abstract_label(heading: Part) -> bool:
    return likely_section(heading.text) in BODY_SECTIONS or bool(
        _ABSTRACT_LABEL.match(heading.text)
    )


def _is_prose(part: Part) -> bool:
    """Unlike authors, addresses and licences, which are as long."""
    words = part.text.split()
    in_lower_case = sum(word[0].islower() for word in words)
    is_long = part.kind == passages.PARAGRAPH and len(words) >= _FEWEST_PROSE_WORDS
    is_small_print = _SMALL_PRINT.search(part.text[:250]) is not None
    return is_long and in_lower_case > 0.6 * len(words) and not is_small_print


def _words(part: Part) -> int:
    return part.text.count(" ") + 1
