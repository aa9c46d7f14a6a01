"""CSV, with commas, semicolons, tabs or pipes."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any, BinaryIO

from bioner_core.documents import Document
from bioner_core.formats.csv_records import RowCutter
from bioner_core.formats.document_rows import find_columns, rows_to_documents
from bioner_core.formats.losses import Losses
from bioner_core.formats.mention_rows import MENTION_COLUMNS, document_to_mention_rows
from bioner_core.formats.relation_rows import RELATION_COLUMNS, document_to_relation_rows
from bioner_core.formats.source import Source, is_fence
from bioner_core.formats.table_rows import ROWS_ABOVE_HEADER, HeaderFinder, Row

# A spreadsheet runs a cell that starts like this. An apostrophe in front keeps it text.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")
_ROWS_AT_ONCE = 200


def read(source: Source) -> Iterator[Document]:
    return rows_to_documents(csv_rows(source, find_columns), source)


def csv_rows(
    source: Source, find_header: HeaderFinder, *, rows_above_header: int = ROWS_ABOVE_HEADER
) -> Iterator[Row]:
    lines = source.raw_lines(checked=False)
    top = list(islice(lines, rows_above_header))
    separator, header = find_separator(top, find_header)
    is_ours = "document_text" in header
    for line, cells in RowCutter(source, separator, header).rows(chain(top, lines)):
        if len(cells) == 1 and is_fence(cells[0]):
            continue
        # With one column there is no separator, so an unquoted comma is part of the text.
        cells = [separator.join(cells)] if len(header) == 1 else cells
        yield line, list(map(unguarded, cells)) if is_ours else cells


def find_separator(top: list[str], find_header: HeaderFinder) -> tuple[str, list[str]]:
    """The separator that gives the best header among these lines, and that header."""
    best_rank, best_separator = None, ","
    best_header: list[str] = []
    for separator in ",;\t|":
        for line in top:
            if len(line) >= 10_000:
                continue
            cells = next(csv.reader([line], delimiter=separator), [])
            if not (known_columns := find_header(cells)):
                continue
            rank = (len(known_columns), len(cells))
            if best_rank is None or rank > best_rank:
                best_rank, best_separator, best_header = rank, separator, cells
    return best_separator, best_header


def unguarded(cell: str) -> str:
    """The reverse of `guarded`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def guarded(cell: Any) -> Any:
    """The cell, with an apostrophe in front if a spreadsheet would run it as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write(
    documents: Iterable[Document], output: BinaryIO, losses: Losses, separator: str = ","
) -> None:
    rows = (row for document in documents for row in document_to_mention_rows(document, losses))
    write_rows(MENTION_COLUMNS, rows, output, separator)


def write_tabs(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    write(documents, output, losses, "\t")


def write_relations(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    rows = (row for document in documents for row in document_to_relation_rows(document, losses))
    write_rows(RELATION_COLUMNS, rows, output, ",")


def write_rows(
    header: list[str], rows: Iterator[list[Any]], output: BinaryIO, separator: str
) -> None:
    import pandas as pd

    # Without the byte-order mark, Excel shows TNF-α as TNF-Î±.
    output.write(f"{separator.join(header)}\r\n".encode("utf-8-sig"))
    while batch := [list(map(guarded, row)) for row in islice(rows, _ROWS_AT_ONCE)]:
        table = pd.DataFrame(batch, dtype=object)
        lines = table.to_csv(sep=separator, header=False, index=False, lineterminator="\r\n")
        output.write(lines.encode())
