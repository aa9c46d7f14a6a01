"""Relations in the shape that scripts draw."""

from collections.abc import Mapping
from typing import Any

from bioner_core.documents import Document
from bioner_core.models.relation_model import RelationModel


def relation_words(model: RelationModel) -> dict[str, str]:
    return {own.name: own.description or own.name for own in model.manifest.types}


def drawable_relations(document: Document, words: Mapping[str, str]) -> list[dict[str, Any]]:
    """Those of these types. `head` and `tail` are places in the document's list of mentions."""
    places = {mention.id: index for index, mention in enumerate(document.mentions or [])}
    return [
        {
            "head": places[own.head],
            "tail": places[own.tail],
            "type": own.type,
            "words": words[own.type],
            "score": own.score,
        }
        for own in document.relations
        if own.type in words and own.head in places and own.tail in places
    ]
