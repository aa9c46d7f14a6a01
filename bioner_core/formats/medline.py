"""MEDLINE text, which PubMed saves as `.nbib` or `.txt`."""

import re
from collections.abc import Iterator
from typing import Any

from bioner_core.documents import Document
from bioner_core.formats.citations import Citation, find_doi, find_pmcid, find_year
from bioner_core.formats.pubmed_xml import NO_TITLE
from bioner_core.formats.sections import abstract_to_document
from bioner_core.formats.source import Source

_FIELD = re.compile(r"([A-Z][A-Z0-9]{0,3}) *-(?: (.*))?")


def read(source: Source) -> Iterator[Document]:
    fields: dict[str, list[str]] = {}
    current_values: list[str] = []
    first_line, first_tag, last_filled_line = 1, "", 0
    for number, line in source.lines():
        if match := _FIELD.fullmatch(line):
            # ERIC's records, which have no PMID, are parted only by a blank line.
            follows_blank = number > last_filled_line + 1
            is_first_tag = match[1] == first_tag and (follows_blank or first_tag == "PMID")
            if fields and (is_first_tag or (match[1] == "PMID" and "PMID" in fields)):
                yield _document(fields, source, first_line)
                fields, first_line = {}, number
            first_tag = first_tag if fields else match[1]
            current_values = fields.setdefault(match[1], [])
            current_values.append((match[2] or "").strip())
        elif not line.strip():
            continue
        elif not fields:
            source.notice(f"“{line[:60]}” comes before the first record, and is passed.", number)
        elif line[0].isspace():
            current_values[-1] = f"{current_values[-1]} {line.strip()}".lstrip()
        else:
            source.stray_line(f"“{line[:60]}” is not a MEDLINE field, like “TI  - …”.", number)
        last_filled_line = number
    if fields:
        yield _document(fields, source, first_line)


def _document(fields: dict[str, list[str]], source: Source, line: int) -> Document:
    pmid = "".join(fields.pop("PMID", []))
    title = " ".join(fields.pop("TI", []) or fields.pop("BTI", []))
    if title in ("", NO_TITLE) and "TT" in fields:
        title = " ".join(fields.pop("TT"))
    abstract = " ".join(fields.pop("AB", []))
    if not abstract and fields.get("OABL", ["eng"])[0] == "eng":
        abstract = fields.get("OAB", [""])[0]
    if not abstract:
        source.notice(f"{pmid or 'The record'} has no abstract. Its title is its text.", line)
    meta: dict[str, Any] = {
        tag: values[0] if len(values) == 1 else values for tag, values in fields.items()
    }
    article_ids = [*fields.get("AID", []), *fields.get("LID", [])]
    citation = Citation(
        pmid=pmid,
        pmcid=find_pmcid(fields.get("PMC", [])),
        doi=find_doi(value for value in article_ids if not value.endswith("[pii]")),
        year=find_year(fields.get("DP", [])),
        journal=(fields.get("JT") or fields.get("TA") or [""])[0],
        authors=(fields.get("FAU") or fields.get("AU", [])) + fields.get("CN", []),
    )
    return abstract_to_document(pmid or citation.doi, title, abstract, citation.to_meta() | meta)
