"""Finding the labels, scales and keys inside figures, which are no part of the running text."""

import re
from itertools import groupby

from bioner_core import passages
from bioner_core.formats.papers.captions import CAPTION
from bioner_core.formats.papers.pdf.blocks import Typography
from bioner_core.formats.papers.pdf.geometry import Block, overlap
from bioner_core.formats.papers.pdf.paragraphs import Paragraph
from bioner_core.formats.papers.pdf.pieces import FIGURE_LABEL, Piece

_PROSE_WORDS = 7


def mark_figure_labels(pieces: list[Piece], typography: Typography) -> None:
    """Scraps of text, with none of the paper's own between them and a figure's caption."""
    for _, group in groupby(pieces, key=lambda piece: piece.start.page):
        on_page = list(group)
        captions = [piece.start.block for piece in on_page if _is_figure_caption(piece)]
        if not captions:
            continue
        scraps = {
            p for p in on_page if p.role == passages.PARAGRAPH and _is_scrap(p.start, typography)
        }
        walls = [
            piece.start.block
            for piece in on_page
            if piece.role != passages.PARAGRAPH or typography.is_body(piece.start.font)
            if piece not in scraps and piece.start.words > _PROSE_WORDS
        ]
        for piece in scraps:
            if any(_is_in_figure(piece.start.block, caption, walls) for caption in captions):
                piece.role = FIGURE_LABEL


def _is_figure_caption(piece: Piece) -> bool:
    label = CAPTION.match(piece.start.text) if piece.role == passages.CAPTION else None
    return label is not None and not label["table"]


def _is_scrap(paragraph: Paragraph, typography: Typography) -> bool:
    words = max(len(re.findall(r"[^\W\d]{2,}", line.text)) for line in paragraph.block.lines)
    is_wide = paragraph.block.width > 0.85 * typography.column_width and words > 2
    is_in_body_font = typography.is_body(paragraph.font) and words > 0
    return words < _PROSE_WORDS and not is_wide and not is_in_body_font


def _is_in_figure(scrap: Block, caption: Block, walls: list[Block]) -> bool:
    top, bottom = sorted((scrap.top, caption.top))
    is_walled_off = any(top < wall.top < bottom and overlap(wall, scrap) > 0 for wall in walls)
    is_close_under = 0 < scrap.top - caption.bottom < caption.font.size and len(caption.lines) == 1
    return scrap is not caption and not is_walled_off and not is_close_under
