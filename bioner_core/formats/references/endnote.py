"""EndNote's two exports: tagged text (`.enw`), with `%T` before a title, and XML."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from bioner_core.documents import Document
from bioner_core.formats.citations import (
    Citation,
    doi_addresses,
    find_doi,
    find_pmcid,
    find_pmid,
    find_year,
)
from bioner_core.formats.references.records import Fields, Reference, accession_to_pmid
from bioner_core.formats.references.tagged import Dialect, read_tagged
from bioner_core.formats.source import Source
from bioner_core.formats.xml_elements import elements

# The XML's names for the fields that the tagged form also has.
_TAGS = {
    "%T": "title",
    "%X": "abstract",
    "%A": "authors",
    "%D": "year",
    "%8": "date",
    "%J": "full-title",
    "%B": "secondary-title",
    "%R": "electronic-resource-num",
    "%M": "accession-num",
    "%U": "url",
    "%Z": "notes",
    "%2": "custom2",
    "%W": "remote-database-provider",
    "%~": "remote-database-name",
}
# These say where the library is on its owner's disk, and nothing about the paper.
_PRIVATE = ("database", "source-app", "foreign-keys", "pdf-urls", "image-urls")


def read_text(source: Source) -> Iterator[Document]:
    return read_tagged(source, _DIALECT)


def read_xml(source: Source) -> Iterator[Document]:
    for number, record in enumerate(elements(source, ("record",)), start=1):
        fields = _record_to_fields(record)
        # `elements` frees the root's children, and the records are one level further down.
        record.clear()
        yield _to_reference(fields).to_document(source, number)


def _record_to_fields(record: Element) -> Fields:
    fields = Fields()
    waiting = [(record, child) for child in reversed(record)]
    while waiting:
        parent, element = waiting.pop()
        if element.tag in _PRIVATE:
            continue
        if any(child.tag != "style" for child in element) and element.tag not in _TAGS.values():
            waiting += [(element, child) for child in reversed(element)]
        elif element.tag == "authors":
            for author in element:
                fields.add("authors", " ".join(_styled_text(author).split()))
        else:
            # Editors and translators are each an <author> too, inside another element.
            name = parent.tag if element.tag == "author" else element.tag
            fields.add(name, element.get("name") or _styled_text(element))
    return fields


def _styled_text(element: Element) -> str:
    """A word may be cut into runs of <style>. The space between two runs is only indentation."""
    if not len(element) or any(child.tag != "style" for child in element):
        return "".join(element.itertext())
    parts = [(element.text or "").strip()]
    for run in element:
        text = "".join(run.itertext())
        parts.append(f"<sup>{text}</sup>" if "superscript" in run.get("face", "") else text)
        parts.append(run.tail if run.tail and run.tail.strip() else "")
    return "".join(parts)


def _to_reference(fields: Fields) -> Reference:
    accessions, addresses = fields.peek("accession-num"), fields.peek("url")
    database = " ".join(fields.peek("remote-database-provider", "remote-database-name"))
    spare = [*accessions, *fields.peek("custom2"), *addresses, *fields.peek("notes")]
    citation = Citation(
        pmid=accession_to_pmid(accessions, database) or find_pmid(spare),
        pmcid=find_pmcid(spare),
        doi=find_doi([*fields.peek("electronic-resource-num"), *doi_addresses(addresses)]),
        year=find_year(fields.peek("year", "date")),
        journal=fields.take_first("full-title", "secondary-title"),
        authors=fields.take_lines("authors"),
    )
    return Reference(fields.take_text("title"), fields.take_text("abstract"), citation, fields)


def _tagged_to_reference(fields: Fields) -> Reference:
    for tag, name in _TAGS.items():
        for value in fields.take(tag):
            fields.add(name, value)
    return _to_reference(fields)


_DIALECT = Dialect(
    field_line=re.compile(r"(?P<tag>%\S)(?:[ \t](?P<value>.*))?", re.DOTALL),
    first_tag="%0",
    boilerplate=re.compile(r"Link to the "),
    to_reference=_tagged_to_reference,
)
