"""Excel's old workbooks (`.xls`), which Web of Science still exports."""

import io
import struct
from collections.abc import Iterator
from itertools import count
from typing import Any

import xlrd
from xlrd.compdoc import CompDocError

from bioner_core.documents import Document
from bioner_core.formats.document_rows import find_columns, rows_to_documents
from bioner_core.formats.source import Source
from bioner_core.formats.table_rows import ROWS_ABOVE_HEADER, Row

# xlrd does not check a damaged file, so it fails in whichever way the damage leads to.
_DAMAGE = (
    *(CompDocError, struct.error, AssertionError, ArithmeticError),
    *(LookupError, ValueError, TypeError),
)


def read(source: Source) -> Iterator[Document]:
    sheets = {name: rows for name, rows in _sheets(source).items() if rows}
    readable = [
        name
        for name, rows in sheets.items()
        if any(find_columns(cells) for _, cells in rows[:ROWS_ABOVE_HEADER])
    ]
    numbers = count(1)
    for name, rows in sheets.items():
        # With no header anywhere, reading the first sheet says what is missing.
        if name in readable or not readable:
            yield from rows_to_documents(rows, source, numbers)
        else:
            source.notice(f"The sheet “{name}” has no column of text, and is left out.")


def _sheets(source: Source) -> dict[str, list[Row]]:
    try:
        book = xlrd.open_workbook(
            file_contents=source.binary.read(), logfile=io.StringIO(), ragged_rows=True
        )
        return {
            sheet.name: [
                (number, [_cell_text(cell, book.datemode) for cell in row])
                for number, row in enumerate(sheet.get_rows(), start=1)
            ]
            for sheet in book.sheets()
        }
    except (xlrd.XLRDError, *_DAMAGE):
        raise source.error(
            "This old Office file is not a workbook that can be read: it may be a Word file, "
            "locked or damaged. Save it as .docx, .xlsx or .csv."
        ) from None


def _cell_text(cell: Any, date_mode: int) -> str:
    if cell.ctype == xlrd.XL_CELL_DATE:
        return str(xlrd.xldate_as_datetime(cell.value, date_mode)).removesuffix(" 00:00:00")
    if cell.ctype == xlrd.XL_CELL_NUMBER:
        return str(cell.value).removesuffix(".0")
    return "" if cell.ctype == xlrd.XL_CELL_ERROR else str(cell.value)
