"""From a table's rows to documents."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats.mention_rows import MENTION_COLUMNS, mention_rows_to_documents
from bioner_core.formats.sections import abstract_to_document
from bioner_core.formats.source import Source
from bioner_core.formats.table_rows import ROWS_ABOVE_HEADER, Row, named_cells, typed_id

_NAMES = {
    "document_id": ("document_id", "doc_id", "pmid", "pubmed_id", "id"),
    "text": ("text", "abstract", "abstract_text", "abstract_note", "sentence", "body", "content"),
    "title": ("title", "article_title"),
    "type": ("type", "entity_type", "label"),
}


def find_columns(cells: list[str]) -> dict[str, int] | None:
    """Where each known column is, if `cells` is a header."""
    names = [re.sub(r"[\s_-]+", "_", cell.strip().lower()) for cell in cells]
    columns = {}
    for column in [*MENTION_COLUMNS, "title"]:
        if found := [name for name in _NAMES.get(column, (column,)) if name in names]:
            columns[column] = names.index(found[0])
    return columns if columns.keys() & {"text", "title", "document_text"} else None


def rows_to_documents(rows: Iterable[Row], source: Source) -> Iterator[Document]:
    filled = (row for row in rows if any(map(str.strip, row[1])))
    top = list(islice(filled, ROWS_ABOVE_HEADER))
    found = [find_columns(cells) or {} for _, cells in top]
    if not any(found):
        first = ", ".join(top[0][1])[:100] if top else ""
        raise source.error(
            "No column is named “text”, “abstract” or “title”. "
            f"Add a header row with one of them. The first row is: {first}"
        )
    # A line above the header may begin with “Title”, too; the header is the fullest match.
    index = max(range(len(top)), key=lambda i: len(found[i]) if i < 5 or not any(found[:i]) else 0)
    (line, header), columns = top[index], found[index]
    for column in columns.values():
        if [cell.strip().lower() for cell in header].count(header[column].strip().lower()) > 1:
            raise source.error(f"Two columns are named “{header[column]}”. Rename one.", line)
    body = (row for row in chain(top[index + 1 :], filled) if row[1] != header)
    if columns.keys() >= {"start", "end", "type"}:
        return mention_rows_to_documents(body, columns, source)
    return _from_document_rows(body, header, columns, source)


def _from_document_rows(
    rows: Iterable[Row], header: list[str], columns: dict[str, int], source: Source
) -> Iterator[Document]:
    columns = {k: v for k, v in columns.items() if k in ("document_id", "title", "text")} | (
        {"text": columns["document_text"]} if "document_text" in columns else {}
    )
    for line, cells in rows:
        if any(map(str.strip, cells[len(header) :])):
            with source.one_document(line):
                raise InputError(
                    f"The row has {len(cells)} cells, and the header {len(header)}. "
                    "Put quotes round a text that holds the separator."
                )
            continue
        row = named_cells(cells, columns)
        meta = {
            name.strip() or f"column {index + 1}": cell
            for index, (name, cell) in enumerate(zip(header, cells, strict=False))
            if cell.strip() and index not in columns.values()
        }
        title, text = row.get("title", ""), row.get("text", "")
        document = abstract_to_document(typed_id(row.get("document_id", "")), title, text, meta)
        if not document.text.strip():
            source.notice("The row has no text. It is kept, as an empty document.", line)
        yield document if "title" in columns else replace(document, passages=[])
