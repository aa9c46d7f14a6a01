"""A project's own terms. They change its suggestions, beside any model's, and never a decision."""

import hashlib
import json
from functools import lru_cache

from bioner_core.curation.edits import ConflictError
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import (
    active_types,
    ids_for_import,
    ids_for_model,
    type_names,
)
from bioner_core.curation.sections import passed_over
from bioner_core.curation.settings import TermsSummary
from bioner_core.curation.stored_documents import stored_document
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
"""Used in place of a model's name: in the tagging queue, and on a suggestion."""
_DROP_SUGGESTION = """DELETE FROM suggestions
    WHERE tagging IN (SELECT max(id) FROM taggings WHERE document = :document AND model = :model)
    AND (start, end, type, fragments) = (:start, :end, :type, :fragments)"""


def stored_terms(project: Project) -> Terms:
    return _parsed(project.settings.terms_json or "[]")


@lru_cache(4)
def _parsed(rows: str) -> Terms:
    return Terms(json.loads(rows))


def store_terms(project: Project, terms: Terms, *, seen: str | None = None) -> None:
    """Replaces the project's terms, unless they have changed since the revision `seen`."""
    rows = json.dumps(terms.rows)
    revision = hashlib.sha256(rows.encode()).hexdigest()[:16] if terms else ""
    with project.transaction():
        if seen is not None and project.settings.terms_summary.revision not in (seen, revision):
            raise ConflictError("The project's terms were changed in another tab or window.")
        project.settings.terms_json = rows
        project.settings.terms_summary = TermsSummary(count=len(terms), revision=revision)
        for table in ("taggings", "tagging_queue"):
            project.db.execute(f"DELETE FROM {table} WHERE model = ?", [TERMS])
        active = {entity_type.id for entity_type in active_types(project)}
        type_ids = ids_for_model(project, terms.types)
        ids_for_import(project, [name for name in terms.types if type_ids[name] not in active])


def apply_terms(project: Project, document_id: int, terms: Terms) -> None:
    """Suggest the terms, and drop the models' suggestions that they overrule.

    Suggestions that came in a file stay, since no tagging could bring them back.
    """
    taggings = [
        tagging for tagging in current_taggings(project, document_id) if tagging.model != TERMS
    ]
    suggestions = [suggestion for tagging in taggings for suggestion in tagging.suggestions]
    from_file = KeyIndex(
        suggestion.key for suggestion in suggestions if suggestion.origin is not None
    )
    from_models = {
        f"S{number}": suggestion
        for number, suggestion in enumerate(suggestions)
        if suggestion.origin is None
    }
    names = type_names(project)
    # These get no score, which tells them from the mentions that the terms add.
    mentions = [
        Mention(suggestion.key.start, suggestion.key.end, names[suggestion.key.type], id=mention_id)
        for mention_id, suggestion in from_models.items()
    ]
    stored = stored_document(project, document_id)
    unlabelled = passed_over(project, stored, taggings)
    suggested = Document(stored.text, mentions=mentions, unlabelled_ranges=unlabelled)
    marked = terms.applied(suggested).mentions or []
    kept_ids = {mention.id for mention in marked if mention.score is None}
    for mention_id in from_models.keys() - kept_ids:
        overruled = from_models[mention_id]
        place = {"document": document_id, "model": overruled.model} | overruled.key.columns()
        project.db.execute(_DROP_SUGGESTION, place)
    type_ids = ids_for_model(project, terms.types)
    found = [
        Suggestion.of_mention(mention, type_ids[mention.type])
        for mention in marked
        if mention.score is not None and not from_file.overlapping(mention.start, mention.end)
    ]
    project.db.execute(
        "DELETE FROM taggings WHERE document = ? AND model = ?", (document_id, TERMS)
    )
    # The tagging covers no type: a list of terms does not say that other names are not mentions.
    store_tagging(project, document_id, Tagging(TERMS, [], found))
