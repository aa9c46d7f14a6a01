"""A paper as a list of pieces in reading order, each with the role that it is found to have."""

from dataclasses import dataclass, field

from bioner_core import passages
from bioner_core.formats.papers.outline import TABLE
from bioner_core.formats.papers.pdf.blocks import Typography, lines_to_blocks
from bioner_core.formats.papers.pdf.geometry import Line, Page
from bioner_core.formats.papers.pdf.paragraphs import Paragraph, block_to_paragraphs
from bioner_core.formats.papers.pdf.reading_order import in_reading_order
from bioner_core.formats.papers.pdf.tables import Table, find_tables
from bioner_core.formats.papers.pdf.wording import is_caption

FIGURE_LABEL = "figure_label"


@dataclass(eq=False)
class Piece:
    start: Paragraph
    role: str
    """A kind of passage, `TABLE` or `FIGURE_LABEL`."""
    level: int = 1
    is_aside: bool = False
    rest: list[Paragraph] = field(default_factory=list)
    """What carries it on, in later columns or after a figure."""

    @property
    def end(self) -> Paragraph:
        return self.rest[-1] if self.rest else self.start

    @property
    def lines(self) -> list[Line]:
        return [line for paragraph in (self.start, *self.rest) for line in paragraph.lines]


def pages_to_pieces(pages: list[Page], typography: Typography) -> list[Piece]:
    pieces: list[Piece] = []
    ends_in_table = False
    for page in pages:
        blocks = lines_to_blocks(page.lines, typography)
        tables = find_tables(blocks, typography, may_continue=ends_in_table)
        if tables:
            in_tables = {line for table in tables for line in table.lines}
            rest = [line for line in page.lines if line not in in_tables]
            blocks = [*lines_to_blocks(rest, typography), *tables]
        if not page.is_sideways:
            bottom = max(block.bottom for block in blocks)
            ends_in_table = any(bottom - table.bottom < 3 * table.font.size for table in tables)
        on_page = []
        for block in in_reading_order(blocks, typography):
            if isinstance(block, Table):
                on_page.append(Piece(Paragraph(block.lines, block, page.number, True), TABLE))
                continue
            for paragraph in block_to_paragraphs(block, page.number, typography):
                is_float = is_caption(paragraph.lines[0])
                on_page.append(
                    Piece(paragraph, passages.CAPTION if is_float else passages.PARAGRAPH)
                )
        if page.is_sideways and not tables:
            # Labels of axes, and stamps in the margin.
            for piece in on_page:
                piece.is_aside = True
                piece.role = FIGURE_LABEL if len(piece.start.lines) < 3 else piece.role
        pieces += on_page
    return pieces
