"""From a table's rows to documents: a row a document, unless the table has offsets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice

from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats.mention_rows import find_mention_columns, mention_rows_to_documents
from bioner_core.formats.source import Source
from bioner_core.formats.table_rows import (
    ROWS_ABOVE_HEADER,
    Row,
    column_names,
    is_filled,
)
from bioner_core.formats.text_columns import TextColumns, UnreadText, is_prose
from bioner_core.text.plurals import counted

# Further down, a fuller match than an earlier one is a row of data that resembles a header.
_ROWS_OF_TITLE = 5
_LONGEST_TITLE_CHARS = 200
_ROUNDED_ID = re.compile(r"\d[.,]\d+E\+\d+", re.IGNORECASE)


def find_columns(cells: list[str]) -> set[int] | None:
    """The columns that are known, if `cells` is a header."""
    columns = TextColumns.of(cells)
    if not columns.sections:
        return None
    mention_columns = find_mention_columns(cells) or {}
    return {*columns.sections.values(), *columns.ids[:1], *mention_columns.values()}


def rows_to_documents(
    rows: Iterable[Row], source: Source, numbers: Iterator[int] | None = None
) -> Iterator[Document]:
    """`numbers` gives the ids of rows that have none, so that numbering spans sheets."""
    filled = filter(is_filled, rows)
    top = list(islice(filled, ROWS_ABOVE_HEADER))
    index = _header_index(top, source)
    for line, cells in top[:index]:
        if any(is_prose(cell) and len(cell) > _LONGEST_TITLE_CHARS for cell in cells):
            source.notice("The row comes before the header, so its text is left out.", line)
    line, header = top[index]
    names = [cell.strip().lower() for cell in header]
    for column in find_columns(header) or ():
        if names.count(names[column]) > 1:
            raise source.error(f"Two columns are named “{header[column]}”. Rename one.", line)
    body = (row for row in chain(top[index + 1 :], filled) if row[1] != header)
    if find_mention_columns(header):
        return mention_rows_to_documents(body, header, source)
    return _with_ids(document_rows_to_documents(body, header, source), source, numbers or count(1))


def _header_index(top: list[Row], source: Source) -> int:
    """A title above the header may be “Abstracts”, too. The header is the fullest match."""
    matches = [
        (index, known) for index, (_, cells) in enumerate(top) if (known := find_columns(cells))
    ]
    if not matches:
        first = ", ".join(top[0][1])[:100] if top else ""
        raise source.error(
            "No column is named “text”, “abstract” or “title”. "
            f"Add a header row with one of them. The first row is: {first}"
        )

    def fullness(match: tuple[int, set[int]]) -> tuple[int, bool]:
        index, known = match
        return len(known), sum(bool(cell.strip()) for cell in top[index][1]) > 1

    early = [match for match in matches if match[0] < _ROWS_OF_TITLE]
    return max(early or matches[:1], key=fullness)[0]


def _with_ids(
    documents: Iterable[Document], source: Source, numbers: Iterator[int]
) -> Iterator[Document]:
    for document, number in zip(documents, numbers, strict=False):
        document.id = document.id or source.numbered_id(number)
        yield document


def document_rows_to_documents(
    rows: Iterable[Row], header: Sequence[str], source: Source
) -> Iterator[Document]:
    columns, names, unread = TextColumns.of(header), column_names(header), UnreadText()
    for line, cells in rows:
        if any(map(str.strip, cells[len(header) :])):
            with source.one_document(line):
                raise InputError(
                    f"The row has {counted(len(cells), 'cell')}, and the header {len(header)}. "
                    "Put quotes round a text that holds the separator."
                )
            continue
        cells = cells + [""] * (len(header) - len(cells))
        document, other_columns = columns.document(cells)
        for column in other_columns:
            if cells[column].strip():
                document.meta[names[column]] = cells[column]
                unread.see(names[column], cells[column])
        columns.add_citation(document, cells)
        if _ROUNDED_ID.fullmatch(document.id):
            source.notice(f"A spreadsheet may have rounded the id {document.id}.", line)
        if not document.text.strip():
            source.notice("The row has no text. It is kept, as an empty document.", line)
        if columns.is_pubmed_record(cells):
            source.on_pubmed_row(document)
        yield document
    if notice := columns.notice(unread):
        source.tell_once(notice)
