"""Excel workbooks. Every sheet that has a column of text is read, and a sheet of relations."""

import errno
import io
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, time
from functools import partial
from itertools import chain, count, islice
from tempfile import gettempdir
from typing import Any, BinaryIO, NamedTuple, TypeVar
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile, is_zipfile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter
from openpyxl.utils.escape import unescape

from bioner_core.documents import Document
from bioner_core.errors import InputError, LimitError
from bioner_core.formats.archive import checked_members
from bioner_core.formats.document_rows import find_columns, rows_to_documents
from bioner_core.formats.losses import Losses
from bioner_core.formats.mention_rows import MENTION_COLUMNS, document_to_mention_rows
from bioner_core.formats.paper_columns import CITATION_COLUMNS
from bioner_core.formats.relation_rows import (
    RELATION_COLUMNS,
    document_to_relation_rows,
    find_relation_columns,
    with_relation_rows,
)
from bioner_core.formats.source import Source
from bioner_core.formats.table_rows import ROWS_ABOVE_HEADER, HeaderFinder, Row, typed_id
from bioner_core.formats.xml_elements import NOT_IN_XML

Item = TypeVar("Item")
_MAX_ROWS = 1_048_576
# Excel's limit, which it counts in UTF-16 units. A longer text goes on in the cells to its right.
_CELL_CHARS = 32_767
_ESCAPED = re.compile(rf"{NOT_IN_XML.pattern}|\r|_(?=x[0-9A-Fa-f]{{4}})")
_HEADERS = {"Mentions": MENTION_COLUMNS, "Relations": RELATION_COLUMNS}
_WIDTHS = {
    "text": 32,
    "head_text": 32,
    "tail_text": 32,
    "concept_ids": 20,
    "concept_names": 32,
    "attributes": 20,
    "attribute_scores": 18,
    "sentence": 80,
    "document_text": 80,
}
_WIDTHS |= dict.fromkeys(("labelled_types", "unlabelled_ranges", "document_curation"), 20)
_WIDTHS |= dict.fromkeys(CITATION_COLUMNS, 18)
_WIDTHS |= dict.fromkeys(("start", "end", "score"), 8)
_USUAL_WIDTH = 14


class _Sheet(NamedTuple):
    title: str
    top: list[Row]
    rest: Iterator[Row]

    def has_header(self, find_header: HeaderFinder) -> bool:
        return any(find_header(cells) for _, cells in self.top)

    def rows(self) -> Iterator[Row]:
        return chain(self.top, self.rest)


def read(source: Source) -> Iterator[Document]:
    with _opened(source) as sheets:
        relation_sheets = [sheet for sheet in sheets if _holds_relations(sheet)]
        others = [sheet for sheet in sheets if sheet not in relation_sheets]
        parse = partial(rows_to_documents, source=source, numbers=count(1))
        documents = _parsed(others or sheets, source, find_columns, parse, "text")
        relation_rows = chain.from_iterable(sheet.rows() for sheet in relation_sheets)
        yield from with_relation_rows(documents, relation_rows, source)


def _holds_relations(sheet: _Sheet) -> bool:
    return any(find_relation_columns(cells) and not find_columns(cells) for _, cells in sheet.top)


def read_sheets(
    source: Source,
    find_header: HeaderFinder,
    parse: Callable[[Iterable[Row]], Iterator[Item]],
    column: str,
) -> Iterator[Item]:
    """What `parse` makes of each sheet that has a header. `column` is what the others lack."""
    with _opened(source) as sheets:
        yield from _parsed(sheets, source, find_header, parse, column)


@contextmanager
def _opened(source: Source) -> Iterator[list[_Sheet]]:
    if not source.binary.seekable() or not is_zipfile(source.binary):
        raise source.error("This is not an Excel workbook (.xlsx).")
    try:
        with ZipFile(source.binary) as archive:
            checked_members(archive, source.limits)
        sheets = []
        for sheet in load_workbook(source.binary, read_only=True, data_only=True).worksheets:
            rows = _rows(sheet)
            sheets.append(_Sheet(sheet.title, list(islice(rows, ROWS_ABOVE_HEADER)), rows))
        yield sheets
    except InputError:
        raise
    except (BadZipFile, EOFError, zlib.error, NotImplementedError) as error:
        raise source.error(f"The workbook is cut off or damaged ({error}).") from None
    except (KeyError, ValueError, TypeError, SyntaxError, ParseError, OSError) as error:
        cause = error.__cause__ or error
        raise source.error(f"The workbook is damaged or declares XML entities ({cause}).") from None


def _parsed(
    sheets: list[_Sheet],
    source: Source,
    find_header: HeaderFinder,
    parse: Callable[[Iterable[Row]], Iterator[Item]],
    column: str,
) -> Iterator[Item]:
    """Parses each sheet that has the header. `column` says what the others lack, in a notice."""
    filled = [sheet for sheet in sheets if sheet.top]
    # With no header anywhere, `parse` says what is missing from the first sheet.
    readable = [sheet for sheet in filled if sheet.has_header(find_header)] or filled[:1]
    if not readable:
        raise source.error("The workbook is empty.")
    for sheet in filled:
        if sheet in readable:
            yield from parse(sheet.rows())
        else:
            left_out = f"The sheet “{sheet.title}” has no column of {column}, and is left out."
            source.notice(left_out)


def _rows(sheet: Any) -> Iterator[Row]:
    # Some programs declare a wrong size, and openpyxl would stop there.
    sheet.reset_dimensions()
    # In our exports, a long `document_text` continues in the cells to its right.
    text_column = None
    for number, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        cells = [_cell_text(value) for value in values]
        if text_column:
            cells[text_column:] = ["".join(cells[text_column:])]
        elif "labelled" in cells and list(filter(None, cells))[-1] == "document_text":
            text_column = cells.index("document_text")
        if any(cells):
            yield number, cells


def _cell_text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    return "" if value is None else str(unescape(str(value)))


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    with new_workbook(output) as workbook:
        sheets = {"Mentions": _new_sheet(workbook, "Mentions")}
        for title, values in _sheet_rows(documents, losses):
            if title not in sheets:
                sheets[title] = _new_sheet(workbook, title)
            sheets[title].append([_cell(sheets[title], value) for value in values])


@contextmanager
def new_workbook(output: BinaryIO) -> Iterator[Workbook]:
    """One whose sheets are written a row at a time. It is saved if the block succeeds."""
    workbook = Workbook(write_only=True)
    # If openpyxl met a full disk here, its archive would print a traceback as it is collected.
    packed = io.BytesIO()
    try:
        yield workbook
        for sheet in workbook.worksheets:
            sheet.close()
        workbook.save(packed)
    except BaseException as error:
        for sheet in workbook.worksheets:
            with suppress(Exception):
                sheet.close()
        # openpyxl keeps each sheet in a temporary file, through lxml where that is installed.
        if type(error).__name__ == "SerialisationError":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), gettempdir()) from None
        raise
    output.write(packed.getbuffer())


def find_losses(documents: Iterable[Document], losses: Losses) -> None:
    for _ in _sheet_rows(documents, losses):
        pass


def _new_sheet(workbook: Workbook, title: str) -> Any:
    sheet = workbook.create_sheet(title)
    sheet.freeze_panes = "A2"
    header = []
    for number, name in enumerate(_HEADERS[title], start=1):
        sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(name, _USUAL_WIDTH)
        header.append(cell := WriteOnlyCell(sheet, name))
        cell.font = Font(bold=True)
    sheet.append(header)
    return sheet


def _sheet_rows(documents: Iterable[Document], losses: Losses) -> Iterator[tuple[str, list[Any]]]:
    """Each row with its sheet's title, in pieces that fit their cells."""
    last_rows = dict.fromkeys(_HEADERS, 1)
    for title, row in _titled_rows(documents, losses):
        last_rows[title] += 1
        if last_rows[title] > _MAX_ROWS:
            raise LimitError(f"A sheet holds at most {_MAX_ROWS:,} rows. Write CSV instead.")
        values: list[Any] = []
        for column, value in zip(_HEADERS[title], row, strict=True):
            parts = _cell_pieces(value) if isinstance(value, str) else [value]
            if len(parts) > 1 and column != "document_text":
                losses.add("the end of a cell that is too long", f"row {last_rows[title]}")
                del parts[1:]
            values += parts
        yield title, values


def _titled_rows(documents: Iterable[Document], losses: Losses) -> Iterator[tuple[str, list[Any]]]:
    seen: set[str] = set()
    for document in documents:
        yield from (("Mentions", row) for row in document_to_mention_rows(document, losses))
        if typed_id(document.id) in seen:
            # They would read back as relations of the first document with this id.
            what = "the relations of a document whose id is repeated"
            losses.add(what, document.id, count=len(document.relations))
        else:
            yield from (("Relations", row) for row in document_to_relation_rows(document, losses))
        seen.add(typed_id(document.id))


def escape_cell_text(text: str) -> str:
    """With the characters that XML cannot hold written as Excel writes them."""
    return _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def _cell_pieces(text: str) -> list[str]:
    """Escaped pieces that each fit a cell. An escape makes seven characters of one."""
    escaped = escape_cell_text(text)
    if len(escaped.encode("utf-16-le")) <= 2 * _CELL_CHARS:
        return [escaped]
    return _cell_pieces(text[: len(text) // 2]) + _cell_pieces(text[len(text) // 2 :])


def _cell(sheet: Any, value: Any) -> Any:
    """A value for openpyxl to write, such that a text stays text."""
    if not isinstance(value, str) or not value:
        return None if value == "" else value
    cell = WriteOnlyCell(sheet, value)
    # openpyxl would store a text that starts with = as a formula.
    cell.data_type = "s"
    cell.quotePrefix = value[0] in "=+-@"
    return cell
