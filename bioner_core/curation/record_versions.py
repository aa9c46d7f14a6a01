"""PubMed revises its records, and a project holds one version of each."""

import json
from typing import Any

from bioner_core.curation.project import Project
from bioner_core.documents import Document
from bioner_core.formats.jsonl import json_to_document

PUBMED_FORMATS = ("pubmed-xml", "medline")
# A shorter id may be a row's number in some table, so there the titles must agree too.
_SURE_PMID_DIGITS = 6
_HAS_WORK = """SELECT EXISTS (SELECT 1 FROM decisions WHERE document = ?1)
    OR EXISTS (SELECT 1 FROM origins WHERE document = ?1)
    OR EXISTS (SELECT 1 FROM progress WHERE document = ?1 AND status != 'new')"""


def has_work(project: Project, document: int) -> bool:
    """Whether a curator has worked on it, or it came annotated. If so, its text must stay."""
    details = project.value("SELECT details FROM texts WHERE document = ?", document)
    return bool(project.value(_HAS_WORK, document)) or "relations" in json.loads(details)


def row_to_document(name: str, text: str, details: str) -> Document:
    """The document with its passages and `meta`, and without annotations."""
    parts = {key: part for key, part in json.loads(details).items() if key in ("passages", "meta")}
    return json_to_document({"id": name, "text": text} | parts)


def stored_version(project: Project, record: Document) -> int | None:
    """The project's document that is this PubMed record with another text."""
    query = "SELECT id, text, details FROM documents JOIN texts ON id = document WHERE name = ?"
    for document, text, stored_details in project.rows(query, record.id):
        if _is_same_record(record, text, json.loads(stored_details).get("passages", [])):
            return int(document)
    return None


def _is_same_record(record: Document, text: str, passages: list[dict[str, Any]]) -> bool:
    """Given a stored text with the same id, which may also be a sentence or a full article."""
    is_sure_pmid = len(record.id) >= _SURE_PMID_DIGITS
    if not passages:
        # An abstract from a table without titles shares most of its words with its revision.
        words, stored_words = set(record.text.split()), set(text.split())
        return is_sure_pmid and 2 * len(words & stored_words) > len(words | stored_words)
    if any(passage.get("type") not in ("title", "abstract") for passage in passages):
        return False
    return is_sure_pmid or record.text.startswith(text[: passages[0]["end"]])
