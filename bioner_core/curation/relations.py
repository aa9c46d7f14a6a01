"""A project's relation types, and a curator's decisions about relations.

In stored data a relation is called a link: in the table `links`, and in an edit's JSON.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from pydantic import BaseModel, Field, NonNegativeInt

from bioner_core.curation.project import Project, now
from bioner_core.curation.settings import MAX_RELATION_TYPE_CHARS, RelationType
from bioner_core.documents import Document, Mention, Relation
from bioner_core.entity_types.relation_words import plain_words
from bioner_core.errors import InputError
from bioner_core.models.manifest import Manifest

Span = tuple[NonNegativeInt, NonNegativeInt]
Status = Literal["accepted", "rejected"]


class RelationKey(BaseModel, frozen=True):
    """A relation is identified by its type and the spans of its two ends."""

    head: Span
    tail: Span
    type: str = Field(min_length=1, max_length=MAX_RELATION_TYPE_CHARS)


class RelationChange(BaseModel):
    """None stands for no decision."""

    link: RelationKey
    before: Status | None
    after: Status | None


def save_relation_types(project: Project, types: Sequence[RelationType]) -> None:
    """Relations of a type that is removed stay. They are shown and exported by its name."""
    stripped = tuple(
        relation_type.model_copy(
            update={"name": relation_type.name.strip(), "words": relation_type.words.strip()}
        )
        for relation_type in types
    )
    names = [relation_type.name for relation_type in stripped]
    if "" in names or len(set(names)) < len(names):
        raise InputError("Each relation type needs a name of its own.")
    project.settings.relation_types = stripped
    if types and not project.settings.relations_since:
        project.settings.relations_since = now()


def add_types_of(project: Project, model: Manifest) -> None:
    """Adds a relation model's types to the project's relation types."""
    if model.role != "relates":
        raise InputError(f"{model.name} does not find relations. Use associations or chemprot.")
    checked = [RelationType(**vars(known)) for known in relation_types_of(model)]
    _add_relation_types(project, checked)


def relation_types_of(model: Manifest) -> list[RelationType]:
    # Unchecked, so that one model's overlong description does not stop the tab from opening.
    return [
        RelationType.model_construct(
            name=known.name,
            words=known.description or _usual_words(known.name),
            joins_concepts=model.relates_concepts,
        )
        for known in model.types
    ]


def add_imported_types(project: Project, document: Document) -> None:
    """A file's relation types join the project, as its entity types do."""
    mention_ids = {mention.id for mention in document.mentions or []}
    joins_concepts = {
        relation.type.strip(): not {relation.head, relation.tail} <= mention_ids
        for relation in document.relations
    }
    types = [
        RelationType(name=name, words=_usual_words(name), joins_concepts=joins)
        for name, joins in joins_concepts.items()
        if 0 < len(name) <= MAX_RELATION_TYPE_CHARS
    ]
    _add_relation_types(project, types)


def concept_types(project: Project) -> set[str]:
    """The names of the relation types that join concepts."""
    return {known.name for known in project.settings.relation_types if known.joins_concepts}


def _usual_words(name: str) -> str:
    """Such as “inhibits” for `CPR:4`. Empty for a type that would only read as its name."""
    words = plain_words(name).words
    return "" if words == name.replace("_", " ") else words


def _add_relation_types(project: Project, types: Sequence[RelationType]) -> None:
    present = project.settings.relation_types
    names = {relation_type.name for relation_type in present}
    if new := [relation_type for relation_type in types if relation_type.name not in names]:
        save_relation_types(project, [*present, *new])


def read_relation_decisions(project: Project, document: int) -> dict[RelationKey, Status]:
    query = """SELECT head_start, head_end, tail_start, tail_end, type, status FROM links
        WHERE document = ? AND layer = ? ORDER BY 1, 3, 5"""
    rows = map(tuple, project.rows(query, document, project.layer))
    return {RelationKey(head=row[:2], tail=row[2:4], type=row[4]): row[5] for row in rows}


def write_relation_decision(
    project: Project, document: int, relation: RelationKey, status: Status | None
) -> None:
    """A status of None removes the decision."""
    columns: dict[str, Any] = {
        "document": document,
        "layer": project.layer,
        "head_start": relation.head[0],
        "head_end": relation.head[1],
        "tail_start": relation.tail[0],
        "tail_end": relation.tail[1],
        "type": relation.type,
    }
    if status:
        project.insert(
            "links", replace=True, status=status, author=project.curator, at=now(), **columns
        )
    else:
        condition = " AND ".join(f"{name} = :{name}" for name in columns)
        project.db.execute(f"DELETE FROM main.links WHERE {condition}", columns)


def with_decided_relations(
    imported: Sequence[Relation], mentions: Sequence[Mention], decided: dict[RelationKey, Status]
) -> list[Relation]:
    """The imported relations that were not rejected, and then those that the curator added.

    A decision counts only while there are mentions at both of its ends.
    """
    if not decided:
        return list(imported)
    spans = {mention.id: (mention.start, mention.end) for mention in mentions}
    # Reversed, so that the first of several mentions with one span wins.
    mention_ids = {span: mention_id for mention_id, span in reversed(spans.items())}
    statuses = {(key.head, key.tail, key.type): status for key, status in decided.items()}
    relations, added = [], dict(statuses)
    for relation in imported:
        key = (spans.get(relation.head, (0, 0)), spans.get(relation.tail, (0, 0)), relation.type)
        added.pop(key, None)
        if statuses.get(key) != "rejected":
            relations.append(replace(relation, score=None) if key in statuses else relation)
    return relations + [
        Relation(type_name, mention_ids[head], mention_ids[tail])
        for (head, tail, type_name), status in added.items()
        if status == "accepted" and head in mention_ids and tail in mention_ids
    ]
