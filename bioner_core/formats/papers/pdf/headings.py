"""Recognising the title and the headings, by their wording and by how their fonts stand out."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from bioner_core import passages
from bioner_core.formats.papers.builder import BODY_SECTIONS
from bioner_core.formats.papers.pdf.blocks import Typography
from bioner_core.formats.papers.pdf.geometry import Font, Line, overlap, same_size
from bioner_core.formats.papers.pdf.paragraphs import Paragraph
from bioner_core.formats.papers.pdf.pieces import FIGURE_LABEL, Piece
from bioner_core.formats.papers.pdf.wording import (
    ARTICLE_TYPE,
    SECTION_NUMBER,
    ends_sentence,
    is_byline,
    starts_mid_sentence,
)
from bioner_core.formats.papers.section_names import usual_section

_MOST_HEADING_WORDS = 28
_PROSE_WORDS = 12
_DEEPEST_LEVEL = 4
_OPENING_SECTIONS = (passages.ABSTRACT, passages.INTRODUCTION)
_NO_HEADING = re.compile(r"[=@\ufffd]|\Akey ?words|\Areceived\b", re.IGNORECASE)
_Look = tuple[str, float, bool]
"""A font's name and size, and whether the text is in capitals."""


def mark_title(pieces: list[Piece], stated_title: str, typography: Typography) -> None:
    """`stated_title` is from the file's properties, where it is as often a file's name."""
    candidates = [
        piece
        for piece in pieces
        if piece.start.page == pieces[0].start.page and piece.role == passages.PARAGRAPH
        if piece.start.words < 60 and not usual_section(piece.start.text)
        if not ARTICLE_TYPE.fullmatch(piece.start.text) and len(_letters(piece.start.text)) > 3
    ]
    # Text in a figure beside the abstract may be larger than the title.
    opening_tops = [
        piece.start.block.top
        for piece in pieces
        if piece.start.page == pieces[0].start.page
        if usual_section(piece.start.text) in _OPENING_SECTIONS
    ]
    above = [piece for piece in candidates if all(piece.start.block.top < y for y in opening_tops)]
    candidates = above or candidates
    stated = _letters(stated_title)
    named = [
        piece
        for piece in candidates
        if len(opening := _letters(piece.start.text)[:40]) > 15 and stated.startswith(opening)
    ]
    phrases = [piece for piece in candidates if piece.start.words > 1] or candidates
    phrases = [piece for piece in phrases if not _is_list_of_names(piece.start)] or phrases
    # A logo, or a word or two in a figure, may be far larger than the title.
    prominent = [piece for piece in phrases if piece.start.font.size > 1.3 * typography.body.size]
    phrases = [piece for piece in prominent if piece.start.words > 4] or phrases
    largest = max((piece.start.font.size for piece in named or phrases), default=0)
    large = [piece for piece in named or phrases if piece.start.font.size >= 0.9 * largest]
    if largest < 1.1 * typography.body.size and not named:
        # A manuscript's title is as small as its text, and comes first.
        large = [piece for piece in large[:1] if not typography.is_body(piece.start.font)]
    if large:
        # A journal's name can be a little larger than the title, but it is shorter.
        title = max(large, key=lambda piece: (min(piece.start.words, 7), piece.start.font.size))
        title.role = passages.TITLE
        _join_title_lines(pieces, title)


def _is_list_of_names(paragraph: Paragraph) -> bool:
    return is_byline(paragraph.text) and paragraph.text.count(",") > paragraph.words / 5


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def _join_title_lines(pieces: list[Piece], title: Piece) -> None:
    def are_one(above: Paragraph, below: Paragraph) -> bool:
        distance = below.lines[0].baseline - above.lines[-1].baseline
        is_alike = above.font.size == below.font.size and not usual_section(below.text)
        is_alike &= not ARTICLE_TYPE.fullmatch(above.text)
        is_alike &= above.font.name == below.font.name or above.font.italic != below.font.italic
        return is_alike and above.page == below.page and 0 < distance < 1.8 * above.font.size

    index = pieces.index(title)
    while index + 1 < len(pieces) and are_one(title.end, pieces[index + 1].start):
        title.rest.append(pieces.pop(index + 1).start)
    while index and are_one(pieces[index - 1].start, title.start):
        index -= 1
        title.start, title.rest = pieces.pop(index).start, [title.start, *title.rest]


def with_headings(pieces: list[Piece], typography: Typography) -> list[Piece]:
    """The same pieces with their headings marked, and those that run into a paragraph cut off."""
    long_texts = Counter(p.start.font for p in pieces if p.start.words > 2 * _MOST_HEADING_WORDS)
    prose_fonts = {font for font, count in long_texts.items() if count > 2} | {typography.body}
    following = None
    for piece in reversed(pieces):
        # A heading next to a figure looks like one of its labels, until the text under it is seen.
        is_candidate = piece.role in (passages.PARAGRAPH, FIGURE_LABEL) and not piece.is_aside
        if is_candidate and _is_heading(piece.start, following, prose_fonts, typography):
            piece.role = passages.HEADING
        if piece.role != FIGURE_LABEL and not piece.is_aside:
            following = piece
    _unmark_front_matter(pieces)
    _set_levels([piece for piece in pieces if piece.role == passages.HEADING])
    return list(_with_run_in_headings(pieces, typography))


def _is_heading(
    paragraph: Paragraph, following: Piece | None, prose_fonts: set[Font], typography: Typography
) -> bool:
    text, font = paragraph.text, paragraph.font
    if paragraph.words > _MOST_HEADING_WORDS or len(paragraph.lines) > 4:
        return False
    is_plain = font in prose_fonts and not text.isupper()
    if usual_section(text) and not (is_plain and (text[0].islower() or text.endswith("."))):
        return font.size > 0.75 * typography.body.size
    if following is None or following.role not in (passages.PARAGRAPH, passages.HEADING):
        return False
    number = SECTION_NUMBER.match(text)
    letters = sum(map(str.isalpha, text))
    if letters < max(3, 0.55 * len(text)) or starts_mid_sentence(text) or text.endswith((",", ";")):
        return False
    if _NO_HEADING.search(text):
        return False
    after = following.start
    is_subsection = bool(number and "." in (number["digits"] or "")) and not ends_sentence(text)
    if (is_plain and not is_subsection) or starts_mid_sentence(after.text):
        return False
    distance = after.lines[0].baseline - paragraph.lines[-1].baseline
    is_under = after.page == paragraph.page and overlap(after.block, paragraph.block) > 0
    is_near = (
        0 < distance < 5 * font.size if is_under else bool(number) or font.size > after.font.size
    )
    if following.role == passages.HEADING:
        return is_near and font.size >= 0.9 * typography.body.size
    opens_text = after.words >= _PROSE_WORDS or typography.is_body(after.font)
    is_large_enough = font.size >= 0.8 * max(after.font.size, typography.body.size)
    is_sentence = text.endswith(".") and not number and paragraph.words > 6
    stands_out = font != after.font or text.isupper() or is_subsection
    return is_near and opens_text and is_large_enough and stands_out and not is_sentence


def _unmark_front_matter(pieces: list[Piece]) -> None:
    """Authors and addresses are short and in fonts of their own too, but no later heading is."""
    headings = [piece for piece in pieces if piece.role == passages.HEADING]
    usual = [piece for piece in headings if usual_section(piece.start.text)]
    # Keywords may be printed in a side column, before the authors.
    main = (piece for piece in usual if usual_section(piece.start.text) != passages.OTHER)
    first_usual = next(main, usual[0] if usual else None)
    first_page = pieces[0].start.page
    later_looks = {
        _look(piece) for piece in headings if piece.start.page > first_page or piece is first_usual
    }
    has_title = any(piece.role == passages.TITLE for piece in pieces)
    for piece in headings:
        if piece is first_usual or piece.start.page > first_page:
            break
        text = piece.start.text
        is_list = text.count(",") > 1 or piece.start.words > _PROSE_WORDS
        opens_paper = first_usual and usual_section(first_usual.start.text) in _OPENING_SECTIONS
        is_name = opens_paper and is_byline(text)
        is_known = _look(piece) in later_looks and not is_list and not is_name
        is_sure = piece in usual or SECTION_NUMBER.match(text)
        if has_title and later_looks and not is_known and not is_sure:
            piece.role = passages.PARAGRAPH


def _look(heading: Piece) -> _Look:
    return heading.start.font.name, heading.start.font.size, heading.start.text.isupper()


def _prominence(look: _Look) -> tuple[float, bool]:
    return round(look[1]), look[2]


def _set_levels(headings: list[Piece]) -> None:
    usual = Counter(
        _look(heading) for heading in headings if usual_section(heading.start.text) in BODY_SECTIONS
    )
    looks = usual or Counter(map(_look, headings))
    if not looks:
        return
    main = max(looks, key=lambda look: (*_prominence(look), looks[look]))
    # The others rank by size, and then by which is used first.
    others = [look for look in dict.fromkeys(map(_look, headings)) if look != main]
    others.sort(key=lambda look: -look[1])
    open_looks: list[_Look] = []
    for heading in headings:
        look, number = _look(heading), SECTION_NUMBER.match(heading.start.text)
        section = usual_section(heading.start.text)
        is_back_matter = section in (passages.OTHER, passages.REFERENCES, passages.ABSTRACT)
        if number and number["digits"] and (look == main or "." in number["digits"]):
            heading.level = number["digits"].count(".") + 1
        elif look == main or look[1] > main[1] + 0.5 or is_back_matter:
            heading.level = 1
        else:
            open_looks = [o for o in open_looks if others.index(o) < others.index(look)] + [look]
            heading.level = min(len(open_looks) + 1, _DEEPEST_LEVEL)
        open_looks = [] if heading.level == 1 else open_looks
    _lower_subheadings([heading for heading in headings if heading.level == 1])


def _lower_subheadings(main_headings: list[Piece]) -> None:
    """In a manuscript, “Participants” may look just like the “Methods” that it comes under."""
    section, between = None, []
    for heading in main_headings:
        named = usual_section(heading.start.text)
        if named is None:
            between += [] if SECTION_NUMBER.match(heading.start.text) else [heading]
            continue
        if section in (passages.METHODS, passages.RESULTS) and named in BODY_SECTIONS:
            for subheading in between:
                subheading.level = 2
        section, between = named, []


def _with_run_in_headings(pieces: list[Piece], typography: Typography) -> Iterator[Piece]:
    is_in_body = False
    for piece in pieces:
        if piece.role == passages.HEADING and piece.level == 1:
            is_in_body = is_in_body or usual_section(piece.start.text) in BODY_SECTIONS
        cut = _run_in_heading(piece.start) if piece.role == passages.PARAGRAPH else None
        if cut and is_in_body:
            heading, rest = (replace(piece.start, lines=lines) for lines in cut)
            number = SECTION_NUMBER.match(heading.text)
            depth = (number["digits"] or "").count(".") if number else 0
            is_back_matter = usual_section(heading.text) in (passages.OTHER, passages.REFERENCES)
            is_bold = not heading.font.italic and typography.is_body(rest.font) and not number
            if depth or is_back_matter or (is_bold and heading.text.endswith(".")):
                level = 1 if is_back_matter else depth + 1 if depth else 3
                yield Piece(heading, passages.HEADING, level)
                piece.start = replace(rest, is_marked_start=True)
        yield piece


def _run_in_heading(paragraph: Paragraph) -> tuple[list[Line], list[Line]] | None:
    """The lines of an opening phrase that has a font of its own and a stop, and the other lines."""
    font = paragraph.lines[0].spans[0].font
    for row, line in enumerate(paragraph.lines[:4]):
        for column, span in enumerate(line.spans):
            is_text_font = span.font != font and same_size(span.font, paragraph.lines[-1].font)
            if not (is_text_font and span.font.name == paragraph.lines[-1].font.name):
                continue
            column += span.text in (".", ":")
            heading = [*paragraph.lines[:row], *_line_of(line, slice(column))]
            rest = [*_line_of(line, slice(column, None)), *paragraph.lines[row + 1 :]]
            if heading and rest and heading[-1].text.endswith((".", ":")):
                is_phrase = sum(len(line.text) for line in heading) > 6
                return (
                    (heading, rest) if is_phrase and not starts_mid_sentence(rest[0].text) else None
                )
            if len(span.text) > 8:
                return None
    return None


def _line_of(line: Line, spans: slice) -> list[Line]:
    return [Line(line.spans[spans], line.drawn)] if line.spans[spans] else []
