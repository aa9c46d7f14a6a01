"""BioC JSON: a collection, PubTator3's wrapper, or bare documents."""

import json
from collections.abc import Iterable, Iterator
from datetime import date
from typing import BinaryIO

from bioner_core.documents import Document
from bioner_core.formats.bioc_reading import records_to_documents
from bioner_core.formats.bioc_writing import COLLECTION_SOURCE, document_to_bioc
from bioner_core.formats.json_records import Record, read_records
from bioner_core.formats.losses import Losses
from bioner_core.formats.source import Source

_COLLECTION_KEYS = ("documents", "pubtator3")


def read(source: Source) -> Iterator[Document]:
    return read_records(source, parse)


def recognises(record: Record) -> bool:
    return record.has(*_COLLECTION_KEYS, "passages") and not record.has("text")


def parse(record: Record, source: Source, line: int) -> Iterator[Document]:
    if record.has(*_COLLECTION_KEYS):
        return records_to_documents(record.records("A document", *_COLLECTION_KEYS), source, None)
    if not record.has("passages"):
        raise source.error("This is not BioC JSON: it has no “documents” or “passages”.", line)
    return records_to_documents([record], source, line)


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    head = {"source": COLLECTION_SOURCE, "date": f"{date.today():%Y%m%d}", "key": "", "infons": {}}
    output.write(json.dumps(head)[:-1].encode() + b', "documents": [')
    for index, document in enumerate(documents):
        record = json.dumps(document_to_bioc(document, losses), ensure_ascii=False)
        output.write((",\n" if index else "\n").encode() + record.encode())
    output.write(b"\n]}\n")
