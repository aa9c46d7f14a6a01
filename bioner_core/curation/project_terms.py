"""A project's own terms. They change its suggestions, beside any model's, and never a decision."""

import hashlib
import json
from functools import lru_cache

from pydantic import BaseModel

from bioner_core.curation.decisions import Key
from bioner_core.curation.edits import ConflictError
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import (
    active_types,
    ids_for_import,
    ids_for_model,
    type_names,
)
from bioner_core.curation.suggestions import (
    KeyIndex,
    Suggestion,
    Tagging,
    current_taggings,
    store_tagging,
)
from bioner_core.documents import Document, Mention
from bioner_core.linking.terms import Terms

TERMS = "your terms"
"""Stands where a model's name does: in the tagging queue, and on a suggestion."""
ROWS_SETTING, _ABOUT_SETTING = "terms", "about_terms"
_DROP_SUGGESTION = """DELETE FROM suggestions
    WHERE tagging IN (SELECT max(id) FROM taggings WHERE document = :document AND model = :model)
    AND (start, end, type, fragments) = (:start, :end, :type, :fragments)"""


class AboutTerms(BaseModel):
    count: int = 0
    revision: str = ""


def about_terms(project: Project) -> AboutTerms:
    return AboutTerms.model_validate_json(project.setting(_ABOUT_SETTING) or "{}")


def stored_terms(project: Project) -> Terms:
    return _parsed(project.setting(ROWS_SETTING) or "[]")


@lru_cache(4)
def _parsed(rows: str) -> Terms:
    return Terms(json.loads(rows))


def store_terms(project: Project, terms: Terms, *, seen: str | None = None) -> None:
    """In place of any earlier ones, unless those are no longer the revision that was `seen`."""
    rows = json.dumps(terms.rows)
    revision = hashlib.sha256(rows.encode()).hexdigest()[:16] if terms else ""
    about = AboutTerms(count=len(terms), revision=revision)
    with project.transaction():
        if seen is not None and about_terms(project).revision not in (seen, revision):
            raise ConflictError("The project's terms were changed in another tab or window.")
        project.change_setting(ROWS_SETTING, rows)
        project.change_setting(_ABOUT_SETTING, about.model_dump_json())
        for table in ("taggings", "tagging_queue"):
            project.db.execute(f"DELETE FROM {table} WHERE model = ?", [TERMS])
        active = {entity_type.id for entity_type in active_types(project)}
        meant = ids_for_model(project, terms.types)
        ids_for_import(project, [name for name in terms.types if meant[name] not in active])


def apply_terms(project: Project, document_id: int, terms: Terms) -> None:
    """Suggest the terms, and drop the models' suggestions that they overrule.

    Suggestions that came in a file stay, since no tagging could bring them back.
    """
    taggings = [t for t in current_taggings(project, document_id) if t.model != TERMS]
    suggestions = [suggestion for tagging in taggings for suggestion in tagging.suggestions]
    from_file = KeyIndex(s.key for s in suggestions if s.origin is not None)
    by_id = {f"S{n}": s for n, s in enumerate(suggestions) if s.origin is None}
    names = type_names(project)
    # With no score, so that the terms' own mentions can be told from them.
    mentions = [Mention(*s.key[:2], names[s.key.type], id=name) for name, s in by_id.items()]
    marked = terms.applied(Document(project.text(document_id), mentions=mentions)).mentions or []
    standing = {mention.id for mention in marked if mention.score is None}
    for overruled in (by_id[name] for name in by_id.keys() - standing):
        place = {"document": document_id, "model": overruled.model} | overruled.key.columns()
        project.db.execute(_DROP_SUGGESTION, place)
    type_ids = ids_for_model(project, terms.types)
    found = [
        Suggestion(Key(m.start, m.end, type_ids[m.type]), m.score, m.concept_ids)
        for m in marked
        if m.score is not None and not from_file.overlapping(m.start, m.end)
    ]
    project.db.execute(
        "DELETE FROM taggings WHERE document = ? AND model = ?", (document_id, TERMS)
    )
    # For no type: a list of terms does not claim that other names are no mentions.
    store_tagging(project, document_id, Tagging(TERMS, [], found))
