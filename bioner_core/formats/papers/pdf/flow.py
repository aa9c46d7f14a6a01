"""Following the text through the columns and pages, past whatever interrupts it."""

import re
from collections import Counter
from itertools import groupby

from bioner_core import passages
from bioner_core.formats.papers.builder import BODY_SECTIONS
from bioner_core.formats.papers.captions import CAPTION
from bioner_core.formats.papers.pdf.geometry import same_size
from bioner_core.formats.papers.pdf.paragraphs import Paragraph
from bioner_core.formats.papers.pdf.pieces import Piece
from bioner_core.formats.papers.pdf.wording import (
    ends_sentence,
    starts_list_item,
    starts_mid_sentence,
)
from bioner_core.formats.papers.section_names import usual_section

_MOST_INTERRUPTIONS = 60
_PROSE_WORDS = 7
_WORD = re.compile(r"[^\W\d]{4}")
_YEAR = re.compile(r"\b(?:19|20)\d\d[a-z]?\b")
_REFERENCE_START = re.compile(r"\[?\d{1,3}[.\])]?\s*[A-Z]|[^\W\d][\w’' -]{1,30},? [A-Z]{1,3}\b")
_SOURCE_DETAILS = re.compile(r"\d\)?\s?[:,]\s?[A-Za-z]?\d|\d[–-]\d|\bdoi\b|\bet al\b")
_FEWEST_UNHEADED_REFERENCES = 4
_SAMPLED_REFERENCES = 9


def joined(pieces: list[Piece]) -> list[Piece]:
    """With each paragraph whole. A figure that interrupted it comes after it."""
    prose = [piece.start for piece in pieces if len(piece.start.lines) > 2]
    uses_indents = sum(paragraph.is_marked_start for paragraph in prose) > 0.25 * len(prose)
    whole: list[Piece] = []
    for piece in pieces:
        is_text = piece.role == passages.PARAGRAPH and not piece.is_aside
        begun = _begun_in(whole, piece.start, uses_indents) if is_text else None
        if begun:
            begun.rest.append(piece.start)
        else:
            whole.append(piece)
    return whole


def _begun_in(earlier: list[Piece], paragraph: Paragraph, uses_indents: bool) -> Piece | None:
    is_mid_sentence = starts_mid_sentence(paragraph.text)
    if earlier and earlier[-1].role == passages.CAPTION and _is_legend(earlier[-1], paragraph):
        return earlier[-1]
    if (
        earlier
        and earlier[-1].role == passages.PARAGRAPH
        and _are_formula(earlier[-1].end, paragraph)
    ):
        return earlier[-1]
    if paragraph.is_marked_start and not is_mid_sentence:
        return None
    for piece in reversed(earlier[-_MOST_INTERRUPTIONS:]):
        if piece.role in (passages.HEADING, passages.TITLE) and not is_mid_sentence:
            return None
        end = piece.end
        is_alike = same_size(end.font, paragraph.font) and (
            end.font.name == paragraph.font.name or end.font.italic or paragraph.font.italic
        )
        if piece.role == passages.PARAGRAPH and is_alike and not piece.is_aside:
            if _carries_on(end, paragraph, uses_indents):
                return piece
            # A note under a table can be in the body's font.
            if not is_mid_sentence or end.words > 60:
                return None
    return None


def _are_formula(end: Paragraph, paragraph: Paragraph) -> bool:
    """A displayed formula falls into many blocks, none of which has a word."""
    return end.page == paragraph.page and not _WORD.search(f"{end.text} {paragraph.text}")


def _is_legend(caption: Piece, paragraph: Paragraph) -> bool:
    """The rest of a caption: the text after a bare label or a bold title, or its second column."""
    end = caption.end
    distance = (paragraph.lines[0].baseline - end.lines[-1].baseline) / end.font.size
    if end.page != paragraph.page:
        return False
    if not caption.rest and CAPTION.fullmatch(end.text):
        return 0 < distance < 3
    is_level = abs(paragraph.block.top - caption.start.block.top) < end.font.size
    is_open = not ends_sentence(end.text) and (is_level or paragraph.block is end.block)
    return is_open and same_size(end.font, paragraph.font) and len(caption.rest) < 3


def _carries_on(end: Paragraph, paragraph: Paragraph, uses_indents: bool) -> bool:
    if paragraph.page > end.page + 4 or starts_list_item(paragraph.text):
        return False
    is_next_column = paragraph.page > end.page or paragraph.block.top < end.block.top
    if paragraph.is_hanging_rest:
        return is_next_column or starts_mid_sentence(paragraph.text)
    is_full = end.fills_last_line and len(end.lines[-1].text) > 25
    if ends_sentence(end.text):
        is_last = end.lines[-1] is end.block.lines[-1] and len(end.block.lines) > 1
        return uses_indents and is_next_column and is_last and is_full and paragraph.words > 20
    if starts_mid_sentence(paragraph.text):
        return is_full or end.words > _PROSE_WORDS
    return is_full and (is_next_column or len(end.lines) > 1) and end.block is not paragraph.block


def mark_references(pieces: list[Piece]) -> None:
    """Under their heading, or as a run of paragraphs that read like references."""
    headings = [
        index
        for index, piece in enumerate(pieces)
        if piece.role == passages.HEADING and usual_section(piece.start.text) == passages.REFERENCES
    ]
    starts = []
    for index in headings:
        if _opens_list(pieces, index):
            starts.append(index + 1)
        else:
            pieces[index].role = passages.PARAGRAPH
    if not starts:
        paragraphs = [
            (i, piece) for i, piece in enumerate(pieces) if piece.role == passages.PARAGRAPH
        ]
        runs = (
            list(run)
            for like, run in groupby(paragraphs, lambda p: _is_like_reference(p[1]))
            if like
        )
        starts = [run[0][0] for run in runs if len(run) >= _FEWEST_UNHEADED_REFERENCES][:1]
    for start in starts:
        _mark_list(pieces, start)


def _opens_list(pieces: list[Piece], heading: int) -> bool:
    """A cover sheet or a table's header has the word too, with the paper's body still to come."""
    later = pieces[heading + 1 :]
    sections = {usual_section(p.start.text) for p in later if p.role == passages.HEADING}
    if sections.isdisjoint((*BODY_SECTIONS, passages.REFERENCES)):
        return True
    first = [piece for piece in later if piece.role == passages.PARAGRAPH][:_SAMPLED_REFERENCES]
    return 3 * sum(map(_is_like_reference, first)) >= len(first)


def _is_like_reference(piece: Piece) -> bool:
    text = " ".join(line.text for line in piece.lines)
    has_parts = _REFERENCE_START.match(text) and _YEAR.search(text) and _SOURCE_DETAILS.search(text)
    return bool(has_parts) and len(text) < 600


def _mark_list(pieces: list[Piece], start: int) -> None:
    heading_fonts = {piece.start.font for piece in pieces[:start] if piece.role == passages.HEADING}
    listed: list[Piece] = []
    for piece in pieces[start:]:
        if piece.role == passages.HEADING:
            is_larger = bool(listed) and piece.start.font.size > 1.05 * listed[0].start.font.size
            if usual_section(piece.start.text) or piece.start.font in heading_fonts or is_larger:
                piece.level = 1
                break
            piece.role = passages.PARAGRAPH
        if piece.role == passages.PARAGRAPH:
            listed.append(piece)
    if not listed:
        return
    font = Counter(piece.start.font for piece in listed[:20]).most_common(1)[0][0]
    last_dated = max(
        (index for index, piece in enumerate(listed) if _is_like_reference(piece)),
        default=len(listed),
    )
    is_past_list = False
    for index, piece in enumerate(listed):
        is_past_list = index > last_dated and (is_past_list or len(piece.lines) > 6)
        if same_size(piece.start.font, font) and not is_past_list:
            piece.role = passages.REFERENCE
        else:
            piece.is_aside = True
