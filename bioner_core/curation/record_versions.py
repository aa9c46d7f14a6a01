"""PubMed revises its records, and a project holds one version of each."""

import json
from typing import NamedTuple

from bioner_core.curation.project import Project
from bioner_core.documents import Document

PUBMED_FORMATS = ("pubmed-xml", "medline")
# A shorter id may be a row's number in some table, so there the titles must agree too.
_SURE_PMID_DIGITS = 6
_HAS_WORK = """SELECT EXISTS (SELECT 1 FROM decisions WHERE document = ?1)
    OR EXISTS (SELECT 1 FROM origins WHERE document = ?1)
    OR EXISTS (SELECT 1 FROM progress WHERE document = ?1 AND status != 'new')"""


class StoredVersion(NamedTuple):
    document: int
    has_work: bool
    """Any curator's, or annotations that it was imported with. Those fit only its present text."""


def stored_version(project: Project, record: Document) -> StoredVersion | None:
    """The project's document that is this PubMed record with another text."""
    query = "SELECT id, text, details FROM documents JOIN texts ON id = document WHERE name = ?"
    for document, text, stored_details in project.rows(query, record.id):
        details = json.loads(stored_details)
        passages = details.get("passages", [])
        if not passages or any(p.get("type") not in ("title", "abstract") for p in passages):
            continue
        title = text[: passages[0]["end"]]
        if len(record.id) >= _SURE_PMID_DIGITS or record.text.startswith(title):
            has_work = bool(project.value(_HAS_WORK, document)) or "relations" in details
            return StoredVersion(document, has_work)
    return None
