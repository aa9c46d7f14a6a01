"""Relations in the shape that scripts draw."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from bioner_core.documents import Document, Mention
from bioner_core.entity_types.relation_words import plain_words
from bioner_core.models.relation_model import RelationModel


@dataclass(frozen=True)
class DrawableRelation:
    """`head` and `tail` are indexes into the document's list of mentions."""

    head: int
    tail: int
    type: str
    words: str
    score: float | None


class RelationEnds:
    """Finds the mentions that a relation's end names: by their id, concept id or else text."""

    def __init__(self, mentions: Sequence[Mention]) -> None:
        self._mentions = mentions

    @cached_property
    def _indexes(self) -> list[dict[str, list[int]]]:
        by_id, by_concept, by_text = (defaultdict[str, list[int]](list) for _ in range(3))
        for index, mention in enumerate(self._mentions):
            by_id[mention.id].append(index)
            for concept_id in mention.concept_ids:
                by_concept[concept_id].append(index)
            if not mention.concept_ids:
                by_text[mention.text.casefold()].append(index)
        return [by_id, by_concept, by_text]

    def named(self, end: str) -> list[int]:
        """Their indexes in the list of mentions."""
        by_id, by_concept, by_text = self._indexes
        return by_id.get(end) or by_concept.get(end) or by_text.get(end.casefold(), [])


def relation_words(model: RelationModel) -> dict[str, str]:
    """The model's own wording for each of its types, which may be empty."""
    return {known.name: known.description for known in model.manifest.types}


def drawable_relations(document: Document, words: Mapping[str, str]) -> list[DrawableRelation]:
    """Those whose types are among those of `words`, in plain words.

    A relation between concepts is drawn between the two of their mentions that are closest.
    """
    mentions, drawable = document.mentions or [], []
    ends = RelationEnds(mentions)
    for relation in document.relations:
        heads, tails = ends.named(relation.head), ends.named(relation.tail)
        if relation.type not in words or not (heads and tails):
            continue
        head, tail = min(
            product(heads, tails),
            key=lambda pair: abs(mentions[pair[0]].start - mentions[pair[1]].start),
        )
        phrase = plain_words(
            relation.type, mentions[head].type, mentions[tail].type, described=words[relation.type]
        )
        if phrase.starts_at_tail:
            head, tail = tail, head
        drawable.append(DrawableRelation(head, tail, relation.type, phrase.words, relation.score))
    return drawable
