"""CSL JSON, which Zotero and other reference managers export."""

import json
from collections.abc import Iterator
from typing import Any

from bioner_core.documents import Document
from bioner_core.formats.citations import (
    Citation,
    find_doi,
    find_pmcid,
    find_pmid,
    find_year,
    to_pmid,
)
from bioner_core.formats.json_records import Record, read_records
from bioner_core.formats.references.records import Fields, Reference
from bioner_core.formats.source import Source


def read(source: Source) -> Iterator[Document]:
    return read_records(source, parse)


def recognises(record: Record) -> bool:
    has_csl_keys = isinstance(record.peek("issued"), dict) or record.has("container-title")
    return has_csl_keys and not record.has("text")


def parse(record: Record, source: Source, line: int | None) -> Iterator[Document]:
    authors = [_name(author) for author in record.records("An author", "author")]
    year = find_year([str(record.take(object, "issued", default=""))])
    fields = Fields()
    for name, value in record.rest.items():
        # Crossref gives a title as a list of one.
        for item in value if isinstance(value, list) else [value]:
            fields.add(name, _text(item))
    notes = fields.peek("note", "URL")
    citation = Citation(
        pmid=to_pmid(fields.take_first("PMID")) or find_pmid(notes),
        pmcid=find_pmcid([*fields.peek("PMCID"), *notes]),
        doi=find_doi(fields.peek("DOI")),
        year=year,
        journal=fields.take_first("container-title"),
        authors=list(filter(None, authors)),
    )
    title, abstract = fields.take_text("title"), fields.take_text("abstract")
    key = "".join(fields.peek("citation-key", "id")[:1])
    yield Reference(title, abstract, citation, fields, key).to_document(source, line or 1, line)


def _name(author: Record) -> str:
    parts = [author.name("family", "literal", "name", default=""), author.name("given", default="")]
    return ", ".join(filter(None, parts))


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(value)
