"""A curator's decisions about relations. One is known by its type and the spans of its ends."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field, NonNegativeInt

from bioner_core.curation.project import Project, now
from bioner_core.documents import Mention, Relation
from bioner_core.errors import InputError
from bioner_core.models.manifest import Manifest

Span = tuple[NonNegativeInt, NonNegativeInt]
Status = Literal["accepted", "rejected"]
RELATION_MODEL, _TYPES, RELATIONS_SINCE = "relation_model", "relation_types", "relations_since"
_LONGEST_NAME = 200


class RelationKey(BaseModel, frozen=True):
    head: Span
    tail: Span
    type: str = Field(min_length=1, max_length=_LONGEST_NAME)


class RelationChange(BaseModel):
    """None stands for no decision."""

    link: RelationKey
    before: Status | None
    after: Status | None


class RelationType(BaseModel):
    name: str = Field(max_length=_LONGEST_NAME)
    words: str = Field(default="", max_length=200)
    """How it reads between its two ends, such as “inhibits”."""


def relation_types(project: Project) -> list[RelationType]:
    return [RelationType(**own) for own in json.loads(project.setting(_TYPES) or "[]")]


def save_relation_types(project: Project, types: Sequence[RelationType]) -> None:
    """Relations of a type that is removed stay. They are shown and exported by its name."""
    stripped = [{"name": own.name.strip(), "words": own.words.strip()} for own in types]
    names = [own["name"] for own in stripped]
    if "" in names or len(set(names)) < len(names):
        raise InputError("Each relation type needs a name of its own.")
    project.change_setting(_TYPES, json.dumps(stripped))
    if types and not project.setting(RELATIONS_SINCE):
        project.change_setting(RELATIONS_SINCE, now())


def add_types_of(project: Project, model: Manifest) -> None:
    if model.role != "relates":
        raise InputError(f"{model.name} does not find relations. Use the model chemprot.")
    found = [RelationType(name=known.name, words=known.description) for known in model.types]
    _add_relation_types(project, found)


def add_imported_types(project: Project, relations: Iterable[Relation]) -> None:
    """A file's relation types join the project, as its entity types do."""
    names = dict.fromkeys(relation.type.strip() for relation in relations)
    fitting = (name for name in names if 0 < len(name) <= _LONGEST_NAME)
    _add_relation_types(project, [RelationType(name=name) for name in fitting])


def _add_relation_types(project: Project, types: Sequence[RelationType]) -> None:
    present = relation_types(project)
    names = {relation_type.name for relation_type in present}
    if new := [relation_type for relation_type in types if relation_type.name not in names]:
        save_relation_types(project, present + new)


def read_relation_decisions(project: Project, document: int) -> dict[RelationKey, Status]:
    query = """SELECT head_start, head_end, tail_start, tail_end, type, status FROM links
        WHERE document = ? AND layer = ? ORDER BY 1, 3, 5"""
    rows = map(tuple, project.rows(query, document, project.layer))
    return {RelationKey(head=row[:2], tail=row[2:4], type=row[4]): row[5] for row in rows}


def write_relation_decision(
    project: Project, document: int, link: RelationKey, status: Status | None
) -> None:
    names = ("document", "layer", "head_start", "head_end", "tail_start", "tail_end", "type")
    key = dict(
        zip(names, (document, project.layer, *link.head, *link.tail, link.type), strict=True)
    )
    if status:
        project.insert(
            "links", replace=True, status=status, author=project.curator, at=now(), **key
        )
    else:
        project.db.execute(
            f"DELETE FROM links WHERE {' AND '.join(f'{n} = :{n}' for n in names)}", key
        )


def with_decided_relations(
    imported: Sequence[Relation], mentions: Sequence[Mention], decided: dict[RelationKey, Status]
) -> list[Relation]:
    """A decision counts only while there are mentions at both of its ends."""
    if not decided:
        return list(imported)
    spans = {mention.id: (mention.start, mention.end) for mention in mentions}
    ids = {span: name for name, span in reversed(spans.items())}
    statuses = {(link.head, link.tail, link.type): status for link, status in decided.items()}
    relations, added = [], dict(statuses)
    for relation in imported:
        key = (spans.get(relation.head, (0, 0)), spans.get(relation.tail, (0, 0)), relation.type)
        added.pop(key, None)
        if statuses.get(key) != "rejected":
            relations.append(replace(relation, score=None) if key in statuses else relation)
    return relations + [
        Relation(name, ids[head], ids[tail])
        for (head, tail, name), status in added.items()
        if status == "accepted" and head in ids and tail in ids
    ]
