"""The first page's small print, which is about the paper and no part of its argument."""

import re

from bioner_core import passages
from bioner_core.formats.papers.pdf.blocks import Typography
from bioner_core.formats.papers.pdf.geometry import overlap
from bioner_core.formats.papers.pdf.pieces import Piece
from bioner_core.formats.papers.pdf.wording import is_byline
from bioner_core.formats.papers.section_names import usual_section

_ADDRESS = re.compile(
    r"@|\b(?:Department|Universi|Institut|Hospital|Faculty|School of|College|Correspond|E-?mail)"
)
_ABSTRACT_WORDS = 50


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


def find_byline(pieces: list[Piece]) -> list[Piece]:
    """The authors under the title, and their addresses anywhere on its page.

    Models take initials for species, and a Department of Infectious Diseases for a disease.
    """
    title = next((piece for piece in pieces if piece.role == passages.TITLE), None)
    if not title or not any(usual_section(piece.start.text) for piece in pieces):
        return []
    byline = []
    is_under_title = False
    for piece in pieces:
        if piece.start.page != title.start.page:
            continue
        text = " ".join(line.text for line in piece.lines)
        is_names = piece.role == passages.PARAGRAPH and is_byline(text)
        if is_names and (_ADDRESS.search(text) or (is_under_title and re.search(",| and ", text))):
            byline.append(piece)
        elif piece.role == passages.HEADING or len(text.split()) > _ABSTRACT_WORDS:
            is_under_title = False
        is_under_title = is_under_title or piece is title
    return byline
