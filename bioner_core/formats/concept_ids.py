"""Concept ids as PubTator and BioC hold them: several in one field."""

import re

from bioner_core.documents import ConceptCandidate, Mention
from bioner_core.formats.json_records import Record

WRITTEN_AS = "concept_ids_as_written"
"""The key of `Mention.meta` that keeps the field's text, where joining the ids would differ."""

_PLAIN_ID = re.compile(r"-1?|(?:[A-Za-z][\w.]*:)?[A-Za-z_]*\d[\w+]*|CVCL_\w+")
_NO_ID = ("", "-", "-1", "None")


def split_ids(field: str) -> list[str]:
    """Commas and pipes separate plain ids only, since a variant is written like `c|SUB|A|12|G`."""
    parts = [part.strip() for part in re.split(r"[,;|]", field)]
    if not all(map(_PLAIN_ID.fullmatch, parts)):
        parts = [part.strip() for part in field.split(";")]
    return [part for part in parts if part not in _NO_ID]


def set_ids(mention: Mention, field: str) -> None:
    mention.concept_ids = split_ids(field)
    if ids_field(mention) != field:
        mention.meta[WRITTEN_AS] = field


def ids_field(mention: Mention) -> str:
    """The mention's ids as one field: as they were written if they are unchanged, or joined."""
    for field in (mention.meta.get(WRITTEN_AS), ",".join(mention.concept_ids)):
        if isinstance(field, str) and split_ids(field) == mention.concept_ids:
            return field
    return ";".join(mention.concept_ids)


def take_candidates(record: Record) -> list[ConceptCandidate]:
    """A mention's candidates. Another tool's, in another shape, stay among its extra fields."""
    listed, keys = record.peek("candidates"), {"id", "name", "score"}
    if not isinstance(listed, list):
        return []
    if not all(isinstance(item, dict) and set(item) == keys for item in listed):
        return []
    return [
        ConceptCandidate(item.name("id"), item.name("name", default=""), item.score() or 0)
        for item in record.records("A candidate", "candidates")
    ]
