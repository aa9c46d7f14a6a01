"""The first page's small print, which is about the paper and no part of its argument."""

import re

from bioner_core import passages
from bioner_core.formats.papers.inline_text import Style
from bioner_core.formats.papers.pdf.blocks import Typography
from bioner_core.formats.papers.pdf.geometry import overlap
from bioner_core.formats.papers.pdf.pieces import Piece
from bioner_core.formats.papers.pdf.wording import ARTICLE_TYPE, ends_sentence, is_byline
from bioner_core.formats.papers.section_names import usual_section

_ADDRESS = re.compile(
    r"@|\b(?:Department|Universi|Institut|Hospital|Faculty|School of|Laborator|College"
    r"|Correspond|E-?mail)"
)
_NOTE = re.compile(
    r"\W*(?:(?:received|revised|accepted|published)(?: online| date)?:? (?:\w+ )?\d"
    r"|(?:\w+ )?editor:|edited by|reviewed by|citation:|(?:please |how to )?cite this"
    r"|correspond(?:ence|ing author)|authors? (?:for|to whom) correspondence|e-?mail|issn"
    r"|(?:https?://|doi:? ?)\S+\Z)",
    re.IGNORECASE,
)
_LICENCE = re.compile(r"\A\W*(?:©|Copyright\b)|Creative Commons|All rights reserved")
_OPENING_CHARS = 120
_NAME_WORDS, _MASTHEAD_WORDS, _ABSTRACT_WORDS, _LICENCE_WORDS = 5, 12, 50, 130


def mark_footnotes(pieces: list[Piece], typography: Typography) -> None:
    """Small print on the first page that lies under the body, at the foot of its column."""
    first_page = [piece for piece in pieces if piece.start.page == pieces[0].start.page]
    body = [piece.start.block for piece in first_page if typography.is_body(piece.start.font)]
    has_references = any(usual_section(p.start.text) == passages.REFERENCES for p in first_page)
    for piece in first_page:
        block = piece.start.block
        in_column = [other for other in body if overlap(other, block) > 0]
        is_under_body = bool(in_column) and all(other.top < block.top for other in in_column)
        is_small = piece.start.font.size < 0.92 * typography.body.size
        has_body_above = any(len(other.lines) > 3 for other in in_column)
        if piece.role == passages.PARAGRAPH and is_small and is_under_body and has_body_above:
            piece.is_aside = not has_references


def find_front_matter(pieces: list[Piece]) -> list[Piece]:
    """On the title's page: the masthead, the authors, their addresses, dates and licence.

    Models take initials for species, and a Department of Infectious Diseases for a disease.
    """
    title = next((piece for piece in pieces if piece.role == passages.TITLE), None)
    if not title or not any(usual_section(piece.start.text) for piece in pieces):
        return []
    on_page = [piece for piece in pieces if piece.start.page == title.start.page]
    texts = [" ".join(line.text for line in piece.lines) for piece in on_page]
    found = []
    is_under_title = False
    for piece, text, next_text in zip(on_page, texts, [*texts[1:], ""], strict=True):
        words = len(text.split())
        is_above_title = piece.start.block.bottom < title.start.block.top
        is_masthead = is_above_title and words <= _MASTHEAD_WORDS and not ends_sentence(text)
        is_lone_author = words <= _NAME_WORDS and _ADDRESS.search(next_text)
        are_authors = is_under_title and (re.search(",| and ", text) or is_lone_author)
        raised = [style is Style.RAISED for line in piece.lines for _, style in line.runs()]
        is_numbered = raised[0] and _ADDRESS.search(text[:_OPENING_CHARS])
        is_address = is_numbered or (is_byline(text) and _ADDRESS.search(text))
        is_names = is_address or (is_byline(text) and (are_authors or sum(raised) > 2))
        if piece.role == passages.PARAGRAPH and (is_masthead or is_names or _is_small_print(text)):
            found.append(piece)
        elif piece.role == passages.HEADING or words > _ABSTRACT_WORDS:
            is_under_title = False
        is_under_title = is_under_title or piece is title
    return found


def _is_small_print(text: str) -> bool:
    """An abstract may end in a copyright notice, so only the opening counts."""
    if ARTICLE_TYPE.fullmatch(text.replace(" ", "")):
        return True
    words = len(text.split())
    is_licence = words <= _LICENCE_WORDS and _LICENCE.search(text[:_OPENING_CHARS])
    return bool(is_licence or (words <= _ABSTRACT_WORDS and _NOTE.match(text)))
