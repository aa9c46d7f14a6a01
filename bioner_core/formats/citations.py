"""What identifies a paper: its ids, year, journal and authors, as databases spell them."""

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any
from urllib.parse import unquote

_DOI = re.compile(r"(?<![\w.])10\.\d+(?:\.\d+)*/\S+")
_PMID = re.compile(r"0*([1-9]\d{0,8})(?:[.,]0+)?")
_WITH_THOUSANDS = re.compile(r"\d{1,3}(?:[,.\s]\d{3})+")
_LABELLED_PMID = re.compile(
    r"^\s*(?:PMID|PubMed(?: ID)?|MEDLINE|NLM)\s*[:=]?\s*([1-9]\d{0,8})\b"
    # EBSCO ends a note with this form. A plain “PMID” further into a note may be another paper's.
    r"|\bPMID: NLM([1-9]\d{0,8})\b",
    re.IGNORECASE | re.MULTILINE,
)
_PUBMED_ADDRESS = re.compile(
    r"^\s*(?:https?://)?[\w.]*(?:pubmed\.ncbi\.nlm\.nih\.gov|ncbi\.nlm\.nih\.gov/pubmed|pubmed\.gov)"
    r"/([1-9]\d{0,8})\b",
    re.IGNORECASE | re.MULTILINE,
)
_PMCID = re.compile(
    r"^\s*(?:PMCID:?\s*|\S*/articles/)?(PMC\d{1,9})\b", re.IGNORECASE | re.MULTILINE
)
_YEAR = re.compile(r"(?<!\d)(1[5-9]\d\d|20\d\d)(?:[01]\d[0-3]\d)?(?!\d)")
_INITIALS = re.compile(r"(?:[^\W\d_]\.?[ -]?){1,4}")


@dataclass
class Citation:
    """Each part that is known goes into a document's `meta`, under its name here."""

    pmid: str = ""
    pmcid: str = ""
    doi: str = ""
    year: str = ""
    journal: str = ""
    authors: list[str] = field(default_factory=list)

    def to_meta(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value}


def to_pmid(cell: str) -> str:
    """From a field that is meant for the PMID, where a bare number is one."""
    cell = cell.strip()
    match = _PMID.fullmatch(re.sub(r"\D", "", cell) if _WITH_THOUSANDS.fullmatch(cell) else cell)
    return match[1] if match else find_pmid([cell])


def find_pmid(fields: Iterable[str]) -> str:
    """From fields that hold other numbers too, so it must have a label or be PubMed's address."""
    for text in fields:
        if match := _LABELLED_PMID.search(text) or _PUBMED_ADDRESS.search(text):
            return match[match.lastindex or 0]
    return ""


def find_pmcid(fields: Iterable[str]) -> str:
    return next((match[1].upper() for text in fields if (match := _PMCID.search(text))), "")


def find_doi(fields: Iterable[str]) -> str:
    """The bare DOI, without `doi:` or a resolver's address."""
    for text in fields:
        if match := _DOI.search(unquote(text) if "://" in text else text):
            return match[0].rstrip(".,;")
    return ""


def doi_addresses(addresses: Iterable[str]) -> list[str]:
    """A publisher's address may hold the DOI too, but nothing says where it ends there."""
    return [address for address in addresses if "doi.org/" in address.lower()]


def find_year(fields: Iterable[str]) -> str:
    return next((match[1] for text in fields if (match := _YEAR.search(text))), "")


def split_authors(cell: str) -> list[str]:
    """From one cell, such as `Doe, J.; Roe, K.` or `Doe J, Roe K.`"""
    if re.search(r"[;|\n]", cell):
        names = re.split(r"[;|\n]", cell)
    elif " and " in cell:
        names = cell.split(" and ")
    else:
        names = _split_at_commas(cell)
    return [name.strip() for name in names if name.strip()]


def _split_at_commas(cell: str) -> list[str]:
    """A comma parts two authors, or a surname from its given names."""
    parts = [part.strip() for part in cell.split(",")]
    if len(parts) == 2 and " " not in parts[0]:
        return [cell]
    names: list[str] = []
    for part in parts:
        if names and part.isupper() and _INITIALS.fullmatch(part):
            names[-1] += f", {part}"
        else:
            names.append(part)
    return names
