"""Relations in the shape that scripts draw."""

from collections.abc import Mapping
from dataclasses import dataclass

from bioner_core.documents import Document
from bioner_core.models.relation_model import RelationModel


@dataclass(frozen=True)
class DrawableRelation:
    """`head` and `tail` are indexes into the document's list of mentions."""

    head: int
    tail: int
    type: str
    words: str
    score: float | None


def relation_words(model: RelationModel) -> dict[str, str]:
    """How each of the model's types reads between its two ends, such as “inhibits”."""
    return {known.name: known.description or known.name for known in model.manifest.types}


def drawable_relations(document: Document, words: Mapping[str, str]) -> list[DrawableRelation]:
    """The relations between mentions whose types are among those of `words`."""
    indexes = {mention.id: index for index, mention in enumerate(document.mentions or [])}
    return [
        DrawableRelation(
            head=indexes[relation.head],
            tail=indexes[relation.tail],
            type=relation.type,
            words=words[relation.type],
            score=relation.score,
        )
        for relation in document.relations
        if relation.type in words and relation.head in indexes and relation.tail in indexes
    ]
