"""Other databases' text exports, which also give each field a label at the start of a line."""

import re
from collections.abc import Iterator

from bioner_core.documents import Document
from bioner_core.formats.citations import (
    Citation,
    find_doi,
    find_pmcid,
    find_pmid,
    find_year,
    split_authors,
    to_pmid,
)
from bioner_core.formats.references.records import Fields, Reference, accession_to_pmid
from bioner_core.formats.references.tagged import Dialect, read_tagged
from bioner_core.formats.source import Source


def read_refworks(source: Source) -> Iterator[Document]:
    """`RT Journal Article`, `T1 The title`."""
    return read_tagged(source, _REFWORKS)


def read_cochrane(source: Source) -> Iterator[Document]:
    """The Cochrane Library's plain text: `Record #1 of 9`, `ID: CN-1`, `TI: The title`."""
    return read_tagged(source, _COCHRANE)


def read_ovid(source: Source) -> Iterator[Document]:
    """Ovid's Reprint/Medlars: `<1>`, `UI  - 1`, `TI  - The title`."""
    return read_tagged(source, _OVID)


def _to_reference(fields: Fields) -> Reference:
    """The three use the same tags, or tags that the others do not have."""
    pmids = [
        *map(to_pmid, fields.peek("PMID", "PM")),
        accession_to_pmid(fields.peek("UI", "AN"), " ".join(fields.peek("DB"))),
        find_pmid(fields.peek("NO", "UL", "LK")),
    ]
    citation = Citation(
        pmid=next(filter(None, pmids), ""),
        pmcid=find_pmcid(fields.peek("PMCID", "PM")),
        doi=find_doi(fields.peek("DO", "DOI")),
        year=find_year(fields.peek("YR", "DP", "FD", "SO")),
        journal=fields.take_first("JF", "JN", "JO", "SO").partition(". ")[0],
        authors=[name for line in fields.take_lines("A1", "AU") for name in split_authors(line)],
    )
    return Reference(fields.take_text("T1", "TI"), fields.take_text("AB"), citation, fields)


# Only its own tags, since an abstract's next line is not indented, and may begin “CT scans”.
_REFWORKS_TAGS = (
    "RT|SR|ID|A[1-6]|T[1-3]|JF|JO|YR|FD|VO|IS|SP|OP|K1|AB|NO|ED|PB|PP|U[1-9]|U1[0-5]|SN|AV|AD|AN|LA"
    "|CL|SF|OT|LK|DO|CN|DB|DS|IP|RD|ST|UL|SL|LL|CR|WT|WV|WP|OL|PMID|PMCID"
)
_REFWORKS = Dialect(
    field_line=re.compile(rf"(?P<tag>{_REFWORKS_TAGS})(?: (?P<value>.*))?", re.DOTALL),
    first_tag="RT",
    boilerplate=re.compile(r"Link to the "),
    to_reference=_to_reference,
)
_COCHRANE = Dialect(
    field_line=re.compile(r"(?P<tag>[A-Z]{2}|DOI):(?: (?P<value>.*))?", re.DOTALL),
    first_tag="ID",
    boilerplate=re.compile(r"Record #\d+ of \d+"),
    to_reference=_to_reference,
)
_OVID = Dialect(
    field_line=re.compile(r"(?P<tag>[A-Z][A-Z0-9]) {1,2}-(?P<value>.*)", re.DOTALL),
    first_tag=None,
    boilerplate=re.compile(r"<\d+(?:\. ?)?>|Link to the "),
    to_reference=_to_reference,
)
