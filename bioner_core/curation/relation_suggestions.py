"""Suggesting relations between a document's mentions as they stand. They are not stored."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from threading import Lock

from cachetools import LRUCache, cached

from bioner_core.curation.concept_links import ConceptPlaces
from bioner_core.documents import EVIDENCE, Document, Mention
from bioner_core.models.relation_model import RelationModel
from bioner_core.text.segments import segment

TypedSpan = tuple[int, int, str]
"""A mention's start, end and type."""


@dataclass(frozen=True, slots=True)
class SuggestedRelation:
    head: tuple[int, int]
    tail: tuple[int, int]
    type: str
    score: float | None
    evidence: Sequence[tuple[int, int]] = ()


def suggest_relations(
    model: RelationModel, document: Document
) -> tuple[list[SuggestedRelation], list[str]]:
    """Returns the relations and the model's notices."""
    suggest = _between_concepts if model.manifest.relates_concepts else _between_mentions
    return suggest(model, document)


def _between_concepts(
    model: RelationModel, document: Document
) -> tuple[list[SuggestedRelation], list[str]]:
    (related,) = model.relate(replace(document, relations=[], notices=[]))
    places = ConceptPlaces(related.text, related.mentions or [])
    relations = [
        SuggestedRelation(link.head, link.tail, link.type, relation.score, relation.meta[EVIDENCE])
        for relation in related.relations
        if (link := places.anchored(relation))
    ]
    return relations, related.notices


def _between_mentions(
    model: RelationModel, document: Document
) -> tuple[list[SuggestedRelation], list[str]]:
    """Cached by sentence, so after an edit the model reads only the one that changed."""
    sentences = segment(document).sentence_ranges()
    if model.manifest.settings.get("pairs") == "coreference" or not sentences:
        sentences = [(0, len(document.text))]
    sentence_starts = [start for start, _ in sentences]
    spans_by_sentence = defaultdict(list)
    for mention in document.mentions or []:
        index = max(0, bisect_right(sentence_starts, mention.start) - 1)
        spans_by_sentence[index].append((mention.start, mention.end, mention.type))
    relations, notices = [], []
    for index, spans in sorted(spans_by_sentence.items()):
        # Widened to hold any mention that crosses the sentence's edge.
        offset = min(sentences[index][0], *(start for start, _, _ in spans))
        text_end = max(sentences[index][1], *(end for _, end, _ in spans))
        shifted = sorted((start - offset, end - offset, name) for start, end, name in spans)
        related = _related(model, document.text[offset:text_end], tuple(shifted))
        span_of = {
            mention.id: (mention.start + offset, mention.end + offset)
            for mention in related.mentions or []
        }
        for relation in related.relations:
            head, tail = span_of[relation.head], span_of[relation.tail]
            relations.append(SuggestedRelation(head, tail, relation.type, relation.score))
        notices += related.notices
    return relations, list(dict.fromkeys(notices))


@cached(LRUCache(5000), key=lambda model, *rest: (model.manifest.sha256, *rest), lock=Lock())
def _related(model: RelationModel, text: str, spans: tuple[TypedSpan, ...]) -> Document:
    return model.relate(Document(text, mentions=[Mention(*span) for span in spans]))[0]
