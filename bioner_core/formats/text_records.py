"""JSON objects and Parquet rows that are a table's rows: a title, an abstract and other fields."""

from collections.abc import Mapping
from typing import Any

from bioner_core.documents import Document
from bioner_core.formats.json_records import Record, to_name
from bioner_core.formats.source import Source
from bioner_core.formats.text_columns import TextColumns, UnreadText, quoted


def fields_to_document(fields: Mapping[str, Any], source: Source) -> Document | None:
    """None if no field holds a text."""
    cells = _cells(fields)
    columns, unread = TextColumns.of(list(cells)), UnreadText()
    if not columns.sections:
        return None
    document, other_columns = columns.document(list(cells.values()))
    others = {columns.header[column] for column in other_columns}
    other_fields = {
        name: value for name, value in fields.items() if name in others or name not in cells
    }
    document.meta = Record(other_fields, "An entry").meta()
    for name, value in document.meta.items():
        unread.see(name, str(value))
    columns.add_citation(document, list(cells.values()))
    if notice := columns.notice(unread):
        source.tell_once(notice)
    if columns.is_pubmed_record(list(cells.values())):
        source.on_pubmed_row(document)
    return document


def use_other_fields(document: Document, fields: Mapping[str, Any], source: Source) -> None:
    """For a record with a `text`: fill in a missing id, and warn of text in its other fields."""
    cells = _cells(fields)
    columns = TextColumns.of(list(cells))
    document.id = document.id or columns.row_id(list(cells.values()))[0]
    names = [columns.header[column] for column in columns.sections.values()]
    unread = [name for name in names if cells[name].strip() not in document.text]
    if unread and document.mentions is None:
        source.tell_once(
            f"The text is read from “text”. Kept as extra fields, and not tagged: {quoted(unread)}."
        )


def _cells(fields: Mapping[str, Any]) -> dict[str, str]:
    return {
        name: "" if value is None else to_name(value, name)
        for name, value in fields.items()
        if not isinstance(value, list | dict)
    }
