"""A project's document as it was imported, before any suggestion or decision."""

import json

from bioner_core.curation.project import Project
from bioner_core.documents import Document
from bioner_core.formats.jsonl import json_to_document


def stored_document(project: Project, document_id: int) -> Document:
    """Its text, passages, relations, meta and its file's unlabelled ranges, with no mentions."""
    text = project.text(document_id)
    query = "SELECT name, details FROM documents JOIN texts ON id = document WHERE id = ?"
    name, details = project.rows(query, document_id)[0]
    return json_to_document({"id": name, "text": text, **json.loads(details)})
