"""Documents from the tables that a program holds: a DataFrame, or a mapping of ids to texts."""

import io
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from bioner_core.documents import Document
from bioner_core.errors import InputError, warn
from bioner_core.formats.document_rows import document_rows_to_documents
from bioner_core.formats.source import Source
from bioner_core.formats.text_columns import TextColumns
from bioner_core.formats.text_records import fields_to_document
from bioner_core.limits import Limits

if TYPE_CHECKING:
    import pandas as pd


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
        document.id = document.id or str(index)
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
            if not isinstance(text, str):
                raise InputError(f"The value for {key!r} is {type(text).__name__}, not text.")
            yield Document(text, id=str(key))


def _source(name: str) -> Source:
    return Source(name, io.BytesIO(), Limits.from_environment(), warn)
