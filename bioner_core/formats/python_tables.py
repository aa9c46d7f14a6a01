"""Documents from the tables that a program holds: a DataFrame, a Series, records or a mapping."""

import io
import math
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Self

from bioner_core.documents import Document
from bioner_core.errors import InputError, warn
from bioner_core.formats.document_rows import document_rows_to_documents
from bioner_core.formats.source import Source
from bioner_core.formats.text_columns import TextColumns
from bioner_core.formats.text_records import fields_to_document
from bioner_core.limits import Limits

if TYPE_CHECKING:
    import pandas as pd


class IndexLabel(str):
    """An id that keeps the label that it was made from, so that results join on a table's index."""

    label: Any

    def __new__(cls, label: Any) -> Self:
        document_id = super().__new__(cls, label)
        document_id.label = label
        return document_id


def is_missing(value: object) -> bool:
    """None, or one of the ways in which NumPy and pandas mark an empty cell."""
    is_nan = isinstance(value, float) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ in ("NAType", "NaTType")


def series_to_documents(texts: "pd.Series[Any]") -> Iterator[Document]:
    for label, text in texts.items():
        yield text if isinstance(text, Document) else _document(text, label, IndexLabel(label))


def with_records_as_documents(items: Iterable[Any]) -> Iterator[Any]:
    """Any other item is left as it is."""
    source = _source("The records")
    for number, item in enumerate(items, start=1):
        if isinstance(item, Mapping):
            fields = {str(key): None if is_missing(cell) else cell for key, cell in item.items()}
            if not (document := fields_to_document(fields, source)):
                raise InputError(f"Item {number} has no “text”, “abstract” or “title”.")
            document.id = document.id or str(number)
            yield document
        else:
            yield "" if is_missing(item) else item


def _document(text: object, key: object, document_id: str) -> Document:
    if not (isinstance(text, str) or is_missing(text)):
        raise InputError(f"The value for {key!r} is {type(text).__name__}, not text.")
    return Document(text if isinstance(text, str) else "", id=document_id)


def dataframe_to_documents(table: "pd.DataFrame") -> Iterator[Document]:
    """A row is a document, as in a CSV file. One without an id gets its index."""
    header = list(map(str, table.columns))
    if not TextColumns.of(header).sections:
        raise InputError(
            "The DataFrame has no column named “text”, “abstract” or “title”. "
            f"Give one column of it, as in table[{(header or ['text'])[-1]!r}]."
        )
    values = table.astype(object).where(table.notna(), "").itertuples(index=False, name=None)
    rows = ((0, list(map(str, row))) for row in values)
    documents = document_rows_to_documents(rows, header, _source("The DataFrame"))
    for document, index in zip(documents, table.index, strict=True):
        document.id = document.id or IndexLabel(index)
        yield document


def mapping_to_documents(texts: Mapping[Any, Any]) -> Iterator[Document]:
    """Texts by their ids; or, with a key such as "text" or "abstract", one document's fields."""
    fields = {str(key): value for key, value in texts.items()}
    if all(isinstance(value, Document) for value in fields.values()):
        yield from fields.values()
    elif len(fields) == len(texts) and (
        document := fields_to_document(fields, _source("The mapping"))
    ):
        document.id = document.id or "1"
        yield document
    else:
        for key, text in texts.items():
            yield _document(text, key, str(key))


def _source(name: str) -> Source:
    return Source(name, io.BytesIO(), Limits.from_environment(), warn)
