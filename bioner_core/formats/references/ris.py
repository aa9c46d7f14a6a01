"""RIS: `TY  - JOUR`, a field a line, and `ER  -`. Each database has its own place for the PMID."""

import re
from collections.abc import Iterator

from bioner_core.documents import Document
from bioner_core.formats.citations import (
    Citation,
    doi_addresses,
    find_doi,
    find_pmcid,
    find_pmid,
    find_year,
    to_pmid,
)
from bioner_core.formats.references.records import Fields, Reference, accession_to_pmid
from bioner_core.formats.references.tagged import Dialect, read_tagged
from bioner_core.formats.source import Source

_CUSTOM = (*(f"C{number}" for number in range(1, 9)), *(f"U{number}" for number in range(1, 6)))
_ADDRESSES = ("UR", "L1", "L2", "L3", "LK")
_OVID_MEDLINE = re.compile(r"Ovid MEDLINE|ovid\S*&D=(?:med|prem|mes)", re.IGNORECASE)


def read(source: Source) -> Iterator[Document]:
    return read_tagged(source, _DIALECT)


def _to_reference(fields: Fields) -> Reference:
    addresses = fields.peek(*_ADDRESSES)
    # Older exports have no DO, and put the DOI in a spare field.
    spare_dois = [
        value
        for value in fields.peek("M3", "L3", "M1", "N1", *_CUSTOM)
        if value.lower().startswith(("10.", "doi"))
    ]
    citation = Citation(
        pmid=_pmid(fields),
        pmcid=find_pmcid(fields.peek("PMCID", "PM", "AN", *_CUSTOM, *_ADDRESSES)),
        doi=find_doi([*fields.peek("DO", "DOI", "DI"), *doi_addresses(addresses), *spare_dois]),
        year=find_year(fields.peek("PY", "Y1", "DA")),
        journal=fields.take_first("JF", "T2", "JO", "JA", "J2", "J1"),
        authors=fields.take_lines("AU") + fields.take_lines("A1"),
    )
    key = next((value for value in fields.peek("AN") if value.startswith("WOS:")), "")
    title = fields.take_text("TI", "T1", "CT", "BT", "TT", "ST")
    return Reference(title, fields.take_text("AB", "N2"), citation, fields, key)


def _pmid(fields: Fields) -> str:
    """A bare number is the PMID only in the field where the record's database keeps it."""
    databases = " ".join(fields.peek("DB", "DP"))
    origin = " ".join([databases, *fields.peek("AN", *_ADDRESSES)]).lower()
    tags = ["PMID", "PM"]
    if "scopus" in origin:
        tags.append("C2")
    if "embase" in origin:
        tags.append("C5")
    # A reference manager that has held the record writes TI for T1, and its own number in ID.
    if _OVID_MEDLINE.search(origin) and fields.peek("T1"):
        tags.append("ID")
    return (
        next(filter(None, map(to_pmid, fields.peek(*tags))), "")
        or accession_to_pmid(fields.peek("AN"), databases)
        or find_pmid(fields.peek("AN", "ID", *_CUSTOM, *_ADDRESSES, "M1", "M2", "N1"))
    )


_DIALECT = Dialect(
    field_line=re.compile(
        r" ?(?P<tag>[A-Z][A-Z0-9]|PMC?ID|DOI)(?P<gap>[ \t\xa0]+|(?<=PMID))-(?P<value>.*)",
        re.IGNORECASE | re.DOTALL,
    ),
    first_tag="TY",
    last_tag="ER",
    boilerplate=re.compile(
        r"\s*(?:<?\d+[.>]?\s*$|Record #?\d|Link to "
        r"|(?:Provider|Database|Content|Tagformat)\s*[:=])",
        re.IGNORECASE,
    ),
    to_reference=_to_reference,
)
