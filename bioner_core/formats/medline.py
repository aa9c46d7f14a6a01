"""MEDLINE text, which PubMed saves as `.nbib` or `.txt`."""

import re
from collections.abc import Iterator
from typing import Any

from bioner_core.documents import Document
from bioner_core.formats.pubmed_xml import NO_TITLE
from bioner_core.formats.sections import abstract_to_document
from bioner_core.formats.source import Source

_FIELD = re.compile(r"([A-Z][A-Z0-9]{0,3}) *-(?: (.*))?")


def read(source: Source) -> Iterator[Document]:
    fields: dict[str, list[str]] = {}
    current_values: list[str] = []
    first_line = 1
    for number, line in source.lines():
        if match := _FIELD.fullmatch(line):
            if match[1] == "PMID" and fields:
                yield _document(fields, source, first_line)
                fields, first_line = {}, number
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
        source.notice(f"{pmid} has no abstract. Its title is its text.", line)
    meta: dict[str, Any] = {
        tag: values[0] if len(values) == 1 else values for tag, values in fields.items()
    }
    return abstract_to_document(pmid, title, abstract, meta)
