"""A document's relations, as the editor lists them: imported, suggested, and in plain words."""

from dataclasses import dataclass, replace
from itertools import product

from bioner_core.curation import tagging
from bioner_core.curation.project import Project
from bioner_core.curation.relation_suggestions import SuggestedRelation, suggest_relations
from bioner_core.curation.settings_form import SettingsForm
from bioner_core.curation.stored_documents import stored_document
from bioner_core.curation.team.assignments import is_unaided
from bioner_core.documents import Document, Mention
from bioner_core.entity_types import common_name
from bioner_core.entity_types.relation_words import WORDED_ENTITY_TYPES, plain_words
from bioner_core.evaluation.concept_relations import stated_evidence
from bioner_core.models.relation_model import as_relation_model
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Number


@dataclass(frozen=True)
class ImportedRelation:
    """An end is a concept's id or name, or else a mention's origin, which outlasts resizing."""

    head: int | str
    tail: int | str
    type: str
    score: float | None
    evidence: list[tuple[int, int]]


@dataclass(frozen=True)
class RelationPhrase:
    """How a relation type reads between two entity types, where it has other words in general."""

    type: str
    head_type: int | None
    tail_type: int | None
    words: str
    starts_at_tail: bool


def imported_relations(
    project: Project, document_id: int, document: Document
) -> list[ImportedRelation]:
    if not document.relations:
        return []
    rows = project.rows("SELECT mention_id, id FROM origins WHERE document = ?", document_id)
    origins = {row["mention_id"]: row["id"] for row in rows}
    relations = []
    for relation in document.relations:
        ends = relation.head, relation.tail
        head, tail = (origins[end] for end in ends) if set(ends) <= origins.keys() else ends
        evidence = stated_evidence(relation)
        relations.append(ImportedRelation(head, tail, relation.type, relation.score, evidence))
    return relations


def relation_phrases(settings: SettingsForm) -> list[RelationPhrase]:
    worded = [known for known in settings.types if common_name(known.name) in WORDED_ENTITY_TYPES]
    phrases = []
    for relation, head, tail in product(settings.relation_types, worded, worded):
        phrase = plain_words(relation.name, head.name, tail.name, described=relation.words)
        if phrase.words != (relation.words or relation.name):
            phrases.append(
                RelationPhrase(relation.name, head.id, tail.id, phrase.words, phrase.starts_at_tail)
            )
    return phrases


def suggest_links(
    caller: Caller,
    project_id: str,
    document: Number,
    mentions: list[tuple[Number, Number, str]],
    concept_ids: list[list[str]] | None = None,
) -> tuple[list[SuggestedRelation], list[str]]:
    """The relations between the mentions as the page now has them, and the model's notices."""
    with caller.services.desk(project_id) as project:
        stored, name = stored_document(project, document), project.settings.relation_model
        is_echo = project.seat.desk == "own" and tagging.may_echo(project, document, name)
        if is_echo or is_unaided(project, document):
            return [], []
    model = as_relation_model(caller.services.projects_model(name))
    seconds = caller.quota.charge_work(len(stored.text), model)
    marked = [Mention(*mention) for mention in mentions]
    for mention, ids in zip(marked, concept_ids or [], strict=False):
        mention.concept_ids = ids
    as_shown = replace(stored, mentions=marked)
    return caller.quota.run_in_turn(seconds, lambda: suggest_relations(model, as_shown))
