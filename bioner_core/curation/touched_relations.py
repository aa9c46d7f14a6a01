"""The relations whose ends a project-wide edit would change, for its preview."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from bioner_core.curation.decisions import Key
from bioner_core.curation.edits import Change
from bioner_core.curation.exporting import curated_document
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import type_names

_HAS_RELATIONS = """SELECT EXISTS (SELECT 1 FROM links WHERE document = ?1)
    OR EXISTS (SELECT 1 FROM texts WHERE document = ?1 AND instr(details, '"relations"'))"""


@dataclass(frozen=True, slots=True)
class TouchedRelation:
    document: str
    head: str
    type: str
    tail: str
    loses_end: bool
    """If False the relation stays, and one of its ends gets another type or other ids."""


def touched_relations(
    project: Project, changes: Mapping[int, Sequence[Change]]
) -> list[TouchedRelation]:
    """Those that lose an end come first."""
    touched = [
        relation
        for document, in_document in changes.items()
        if project.value(_HAS_RELATIONS, document)
        for relation in _touched_in(project, document, in_document)
    ]
    return sorted(touched, key=lambda relation: not relation.loses_end)


def _touched_in(
    project: Project, document_id: int, changes: Sequence[Change]
) -> Iterator[TouchedRelation]:
    document = curated_document(project, document_id, lambda notice: None)
    type_ids = {name: type_id for type_id, name in type_names(project).items()}
    mentions = {
        Key(mention.start, mention.end, type_ids[mention.type], tuple(mention.fragments)): mention
        for mention in document.mentions or []
    }
    ids_after = {key: list(mention.concept_ids) for key, mention in mentions.items()}
    for change in changes:
        if change.after and change.after.status != "rejected":
            ids_after[change.key] = list(change.after.concept_ids)
        else:
            ids_after.pop(change.key, None)
    spans_after = {(key.start, key.end) for key in ids_after}
    concepts_after = {concept for ids in ids_after.values() for concept in ids}
    # By a relation's end, which is a mention's id or a concept id: whether it will be gone.
    is_gone: dict[str, bool] = {}
    for key, mention in mentions.items():
        if ids_after.get(key) != mention.concept_ids:
            is_gone[mention.id] = (key.start, key.end) not in spans_after
            is_gone |= dict.fromkeys(set(mention.concept_ids) - concepts_after, True)
    words = {mention.id: mention.text for mention in mentions.values()}
    for relation in document.relations:
        ends = (relation.head, relation.tail)
        if any(end in is_gone for end in ends):
            head, tail = (words.get(end, end) for end in ends)
            loses_end = any(map(is_gone.get, ends))
            yield TouchedRelation(document.id, head, relation.type, tail, loses_end)
