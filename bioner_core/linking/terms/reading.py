"""A terms file: CSV or Excel, with the columns `term`, `type` and perhaps `id` and `synonyms`."""

import io
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from bioner_core.errors import InputError, Notify, warn
from bioner_core.formats.csv_table import csv_rows
from bioner_core.formats.detect import HEAD_BYTES, check_is_text
from bioner_core.formats.source import Source
from bioner_core.formats.table_rows import Row, heading, is_filled, named_cells, typed_id
from bioner_core.limits import Limits
from bioner_core.linking.terms.marking import Terms

_HEADINGS = {
    "term": r"terms?|names?|text|mentions?",
    "type": r"(entity)?types?|label|category",
    "id": r"(concept)?(ids?|identifiers?)",
    "synonyms": r"synonyms?|alias(es)?",
}


def read_terms(
    file: str | os.PathLike[str] | bytes, notify: Notify = warn, *, name: str = ""
) -> Terms:
    """From a path, or from a file's bytes. `name` is what errors call it."""
    limits = Limits.from_environment()
    if not isinstance(file, bytes):
        path = Path(file).expanduser()
        name = name or str(path)
        if not path.is_file():
            raise InputError("There is no such file.", source=name)
        limits.check("upload_bytes", path.stat().st_size, "The file", source=name)
        file = path.read_bytes()
    source, terms = Source(name or "The terms", io.BytesIO(file), limits, notify), Terms()
    with source.at(None):
        for line, cells in _rows(source, file[:HEAD_BYTES]):
            with source.at(line):
                synonyms = filter(str.strip, re.split(r"[|;\n]", cells.get("synonyms", "")))
                for text in (cells["term"], *synonyms):
                    terms.add(text, cells["type"], typed_id(cells.get("id", "")))
    if not terms:
        raise source.error("It holds no term.")
    source.finish_notices()
    return terms


def _rows(source: Source, head: bytes) -> Iterator[tuple[int, dict[str, str]]]:
    if head.startswith(b"PK\x03\x04"):
        from bioner_core.formats.xlsx_table import read_sheets

        return read_sheets(source, _columns, lambda rows: _below_header(rows, source), "terms")
    check_is_text(head)
    return _below_header(csv_rows(source, _columns), source)


def _columns(cells: list[str]) -> dict[str, int] | None:
    """The index of each column that is read. None unless this row is the header."""
    headings, columns = list(map(heading, cells)), {}
    for column, pattern in _HEADINGS.items():
        fitting = [
            index for index, written in enumerate(headings) if re.fullmatch(pattern, written)
        ]
        if fitting:
            columns[column] = headings.index(column) if column in headings else fitting[0]
    return columns if columns.keys() >= {"term", "type"} else None


def _below_header(rows: Iterable[Row], source: Source) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number, and its cells by column name."""
    filled = filter(is_filled, rows)
    line, header = next((row for row in filled if _columns(row[1])), (1, []))
    if not (columns := _columns(header)):
        raise source.error(
            "No row names the columns “term” and “type”. Add that header, and “id” for any ids.",
            line,
        )
    unread = [
        cell for index, cell in enumerate(header) if cell.strip() and index not in columns.values()
    ]
    if unread:
        listed = ", ".join(f"“{cell.strip()}”" for cell in unread)
        source.notice(f"Only “term”, “type”, “id” and “synonyms” are read, and not {listed}.", line)
    for line, cells in filled:
        if any(map(str.strip, cells[len(header) :])):
            raise source.error(
                "The row has more cells than the header. Put quotes round a term that holds the "
                "separator.",
                line,
            )
        if cells != header:
            yield line, named_cells(cells, columns)
