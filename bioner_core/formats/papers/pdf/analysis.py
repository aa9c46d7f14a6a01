"""From an open PDF to a document."""

import re
from contextlib import closing

import pypdfium2 as pdfium

from bioner_core import passages
from bioner_core.documents import Document
from bioner_core.errors import InputError, Notify
from bioner_core.formats.papers.builder import Cell
from bioner_core.formats.papers.outline import TABLE, Part, parts_to_paper
from bioner_core.formats.papers.pdf import flow
from bioner_core.formats.papers.pdf.blocks import Typography, find_typography, fragments_to_lines
from bioner_core.formats.papers.pdf.characters import UNKNOWN
from bioner_core.formats.papers.pdf.extraction import is_mostly_image, page_text
from bioner_core.formats.papers.pdf.figures import mark_figure_labels
from bioner_core.formats.papers.pdf.front_matter import find_front_matter, mark_footnotes
from bioner_core.formats.papers.pdf.furniture import remove_furniture
from bioner_core.formats.papers.pdf.geometry import Page, same_size
from bioner_core.formats.papers.pdf.headings import mark_title, with_headings
from bioner_core.formats.papers.pdf.hyphens import LineJoiner
from bioner_core.formats.papers.pdf.pieces import FIGURE_LABEL, Piece, pages_to_pieces
from bioner_core.formats.papers.pdf.tables import Table, TableCell
from bioner_core.limits import Limits
from bioner_core.text.plurals import counted

_STAMP_CHARS = 200
"""A scanned page may still have a line of real text, such as the date of its download."""
_DOI = re.compile(r"\b10\.\d{4,9}/[^\s\"<>]*[^\W_]")
_MOST_LISTED_PAGES = 10
_OCR_ADVICE = "Run it through text recognition (OCR), or get the article's XML."


def pdf_to_document(pdf: pdfium.PdfDocument, limits: Limits, notify: Notify) -> Document:
    limits.check("pdf_pages", len(pdf), f"The PDF, with {counted(len(pdf), 'page')},")
    pages = _pages_with_text(pdf, limits, notify)
    first_lines = [line.text for page in pages if page.number == 1 for line in page.lines]
    running_heads = remove_furniture(pages)
    pages = [page for page in pages if page.lines]
    if not pages:
        raise InputError(f"The PDF has no text but for its running heads. {_OCR_ADVICE}")
    for page in pages:
        page.lines = fragments_to_lines(page.lines)
    typography = find_typography(pages)
    pieces = pages_to_pieces(pages, typography)
    mark_title(pieces, pdf.get_metadata_value("Title"), typography)
    mark_figure_labels(pieces, typography)
    pieces = with_headings(pieces, typography)
    mark_footnotes(pieces, typography)
    if labelled := [piece.start.page for piece in pieces if piece.role == FIGURE_LABEL]:
        notify(f"Text inside figures or up the margin is left out, on {_listed(labelled)}.")
    pieces = flow.joined([piece for piece in pieces if piece.role != FIGURE_LABEL])
    flow.mark_references(pieces)
    # The title comes first, even where the journal's name or a side column is printed before it.
    pieces.sort(key=lambda piece: piece.role != passages.TITLE)
    joiner = LineJoiner(piece.lines for piece in pieces)
    front_matter = find_front_matter(pieces)
    parts = [_part(piece, joiner, typography) for piece in pieces if piece not in front_matter]
    listed = "".join(joiner.text(p.lines) for p in pieces if p.role == passages.REFERENCE)
    meta = {
        "doi": _stated_doi(pdf) or _own_doi(first_lines, running_heads, listed),
        "front_matter": "\n".join(joiner.text(piece.lines) for piece in front_matter),
    }
    return parts_to_paper(parts, limits).document("", meta)


def _pages_with_text(pdf: pdfium.PdfDocument, limits: Limits, notify: Notify) -> list[Page]:
    pages: list[Page] = []
    scanned, damaged, undecodable = [], [], []
    total_chars = 0
    for number in range(1, len(pdf) + 1):
        try:
            with closing(pdf[number - 1]) as pdf_page:
                directions = page_text(pdf_page, number)
                text = "".join(line.text for page in directions for line in page.lines)
                is_scan = len(text) < _STAMP_CHARS and is_mostly_image(pdf_page)
        except pdfium.PdfiumError:
            damaged.append(number)
            continue
        total_chars += len(text)
        limits.check("document_chars", total_chars, "The PDF's text")
        if is_scan:
            scanned.append(number)
        if text.count(UNKNOWN) > 0.15 * len(text):
            undecodable.append(number)
        else:
            pages += directions
    if all(page.number in scanned for page in pages):
        if undecodable:
            raise InputError(f"The PDF's fonts do not say which letters they show. {_OCR_ADVICE}")
        if damaged:
            raise InputError("The PDF is damaged: its pages cannot be opened.")
        raise InputError(f"The PDF has no text. It may be a scan. {_OCR_ADVICE}")
    for numbers, problem in (
        (scanned, "There is only an image, whose text is not read,"),
        (damaged, "The PDF is damaged, and nothing is read,"),
        (undecodable, "The fonts do not say which letters they show, so nothing is read,"),
    ):
        if numbers:
            notify(f"{problem} on {_listed(numbers)}.")
    return pages


def _listed(page_numbers: list[int]) -> str:
    numbers = sorted(set(page_numbers))
    shown = ", ".join(map(str, numbers[:_MOST_LISTED_PAGES]))
    more = " and more" if len(numbers) > _MOST_LISTED_PAGES else ""
    return f"pages {shown}{more}" if len(numbers) > 1 else f"page {shown}"


def _part(piece: Piece, joiner: LineJoiner, typography: Typography) -> Part:
    start = piece.start
    if isinstance(start.block, Table):
        rows = [_row(cells, index == 0, joiner) for index, cells in enumerate(start.block.rows)]
        return Part(TABLE, rows=rows, page=start.page)
    is_body_size = same_size(start.font, typography.body)
    return Part(
        piece.role,
        joiner.text(piece.lines),
        piece.level,
        page=start.page,
        size=1 if is_body_size else start.font.size / typography.body.size,
        is_aside=piece.is_aside,
    )


def _row(cells: dict[int, TableCell], is_header: bool, joiner: LineJoiner) -> list[Cell]:
    row: list[Cell] = []
    next_column = 0
    for column, cell in sorted(cells.items()):
        row += [Cell("")] * (column - next_column)
        row.append(Cell(joiner.text(cell.lines), is_header, column_span=cell.column_span))
        next_column = max(column, next_column) + cell.column_span
    return row


def _stated_doi(pdf: pdfium.PdfDocument) -> str:
    """Publishers put it in the file's properties."""
    found = _DOI.search(pdf.get_metadata_value("doi"))
    return found[0] if found else ""


def _own_doi(first_lines: list[str], running_heads: list[str], references: str) -> str:
    """The one in the running heads, or the only one on the first page that is not cited."""
    in_heads = {doi for line in running_heads for doi in _DOI.findall(line)}
    on_first_page = {doi for line in first_lines for doi in _DOI.findall(line)}
    found = in_heads or {doi for doi in on_first_page if doi not in references}
    return found.pop() if len(found) == 1 else ""
