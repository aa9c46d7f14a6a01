"""Web of Science's plain text (`savedrecs.txt`, `.ciw`): `PT J`, a field a line, and `ER`."""

import re
from collections.abc import Iterator

from bioner_core.documents import Document
from bioner_core.formats.citations import Citation, find_doi, find_pmid, find_year, to_pmid
from bioner_core.formats.references.records import Fields, Reference
from bioner_core.formats.references.tagged import Dialect, read_tagged
from bioner_core.formats.source import Source


def read(source: Source) -> Iterator[Document]:
    return read_tagged(source, _DIALECT)


def _to_reference(fields: Fields) -> Reference:
    citation = Citation(
        pmid=to_pmid(fields.take_first("PM")) or find_pmid(fields.peek("UT")),
        doi=find_doi(fields.peek("DI")),
        year=find_year(fields.peek("PY", "EA", "PD")),
        journal=fields.take_first("SO"),
        authors=fields.take_lines("AU", "AF", "CA"),
    )
    key = "".join(fields.peek("UT")[:1])
    return Reference(fields.take_text("TI"), fields.take_text("AB"), citation, fields, key)


_DIALECT = Dialect(
    field_line=re.compile(r"(?P<tag>[A-Z][A-Z0-9])(?: (?P<value>.*))?", re.DOTALL),
    first_tag="PT",
    last_tag="ER",
    boilerplate=re.compile(r"(?:null)?(?:FN|VR|EF)\b|EF\ufeff?FN"),
    to_reference=_to_reference,
)
