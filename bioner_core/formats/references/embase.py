"""Embase's plain text, and its CSV with “fields by row”. In both, a field's name begins a line.

Its other exports are RIS and an ordinary table.
"""

import csv
import re
from collections.abc import Iterator

from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats.citations import Citation, find_doi, find_year, split_authors, to_pmid
from bioner_core.formats.references.records import Fields, Reference
from bioner_core.formats.references.tagged import Dialect, read_tagged
from bioner_core.formats.source import Source


def read(source: Source) -> Iterator[Document]:
    return read_tagged(source, _DIALECT)


def _to_reference(as_written: Fields) -> Reference:
    fields = Fields()
    for name in as_written.to_meta():
        for value in as_written.peek(name):
            for cell in _cells(value):
                fields.add(name, cell)
    citation = Citation(
        pmid=to_pmid(fields.take_first("MEDLINE PMID")),
        doi=find_doi(fields.peek("DOI", "FULL TEXT LINK")),
        year=find_year(fields.peek("PUBLICATION YEAR", "DATE OF PUBLICATION", "SOURCE")),
        journal=fields.take_first("SOURCE TITLE")
        or "".join(fields.peek("SOURCE")[:1]).split(" (")[0],
        authors=[name for cell in fields.take("AUTHOR NAMES") for name in split_authors(cell)],
    )
    return Reference(fields.take_text("TITLE"), fields.take_text("ABSTRACT"), citation, fields)


def _cells(value: str) -> list[str]:
    """In the CSV, the value starts with the separator that follows the field's name."""
    if value[0] not in ",;":
        return [value]
    try:
        return next(csv.reader([value.replace("\n", " ")], delimiter=value[0]))
    except csv.Error as error:
        raise InputError(f"The row cannot be read as CSV ({error}).") from None


_DIALECT = Dialect(
    field_line=re.compile(r'"?(?P<tag>[A-Z][A-Zi/() ]{2,60})"?(?P<value>[,;].*)?', re.DOTALL),
    first_tag="TITLE",
    boilerplate=re.compile(r'RECORD \d+\s*$|"?SEARCH QUERY|[-,;" ]+$'),
    to_reference=_to_reference,
)
