"""MeSH in XML: its descriptors, or its supplementary records."""

import re
from collections.abc import Iterator

from bioner_core.formats.source import Source
from bioner_core.formats.xml_elements import elements
from bioner_core.linking.concepts import About, Concept

_RECORDS = {"DescriptorRecord": "Descriptor", "SupplementalRecord": "SupplementalRecord"}


def read(source: Source, about: About) -> Iterator[Concept]:
    about.types = ["Chemical", "Disease"]
    # The file does not say its year, but its name does.
    about.version = "".join(re.findall(r"(?:desc|supp)(\d{4})", source.stem))
    for number, record in enumerate(elements(source, _RECORDS), start=1):
        kind = _RECORDS[record.tag]
        code, name = (
            record.findtext(kind + suffix, "").strip() for suffix in ("UI", "Name/String")
        )
        if not (code and name):
            raise source.error(f"Record {number:,} lacks its {kind}UI or its {kind}Name.")
        terms = record.iterfind("ConceptList/Concept/TermList/Term/String")
        synonyms = [
            synonym for term in terms if (synonym := (term.text or "").strip()) not in ("", name)
        ]
        note = record.findtext("ConceptList/Concept/ScopeNote") or record.findtext("Note", "")
        yield Concept(f"MESH:{code}", name, synonyms, definition=note.strip())
