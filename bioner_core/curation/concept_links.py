"""Relations between concepts, as a project holds them.

A decision about one is stored between a mention of each concept, like any relation's. It counts for
all of their mentions, and so follows an id that is corrected. `concept_links.js` has the same rule.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import Protocol

from bioner_core.curation.relations import RelationKey, Span, Status
from bioner_core.curation.settings import MAX_RELATION_TYPE_CHARS
from bioner_core.documents import Relation
from bioner_core.evaluation.concept_relations import concept_end, name_key
from bioner_core.linking.concepts import bare_id

ConceptPair = tuple[frozenset[str], str]
"""Two concepts, in no order, and a relation type."""


class _Mention(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...
    @property
    def concept_ids(self) -> Sequence[str]: ...
    @property
    def id(self) -> str: ...


class ConceptPlaces:
    """Finds a document's concepts from its mentions, and its mentions from a relation's end."""

    def __init__(self, text: str, mentions: Sequence[_Mention]) -> None:
        self._text, self._mentions = text, mentions
        self._by_id = {mention.id: mention for mention in mentions if mention.id}
        self._by_span = {(mention.start, mention.end): mention for mention in reversed(mentions)}
        self._by_concept: defaultdict[str, list[_Mention]] = defaultdict(list)
        for mention in mentions:
            for concept_id in mention.concept_ids:
                self._by_concept[bare_id(concept_id)].append(mention)

    @cached_property
    def _by_name(self) -> defaultdict[str, list[_Mention]]:
        by_name = defaultdict(list)
        for mention in self._mentions:
            by_name[self._name_at((mention.start, mention.end))].append(mention)
        return by_name

    def _name_at(self, span: Span) -> str:
        return name_key(self._text[slice(*span)])

    def mention_at(self, span: Span) -> _Mention | None:
        """If that one has been rejected, another with its words stands in."""
        return self._by_span.get(span) or next(iter(self._by_name[self._name_at(span)]), None)

    def ends_at(self, span: Span) -> list[str]:
        """What a relation calls the concepts that are mentioned there."""
        if (mention := self.mention_at(span)) is None:
            return []
        name = self._text[mention.start : mention.end]
        return list(mention.concept_ids) or [concept_end(name, self._by_id)]

    def _keys_at(self, span: Span) -> list[str]:
        if (mention := self.mention_at(span)) is None:
            return []
        return list(map(bare_id, mention.concept_ids)) or [self._name_at(span)]

    def _keys_named(self, end: str) -> list[str]:
        if end not in self._by_id and self._by_concept[bare_id(end)]:
            return [bare_id(end)]
        return [key for span in self._spans_named(end)[:1] for key in self._keys_at(span)]

    def _spans_named(self, end: str) -> list[Span]:
        """A mention of several concepts is a last resort, as a decision there is about them all."""
        named = [self._by_id[end]] if end in self._by_id else self._by_concept[bare_id(end)]
        named = named or self._by_name[name_key(end)]
        single = [mention for mention in named if len(mention.concept_ids) < 2]
        return [(mention.start, mention.end) for mention in single or named]

    def pairs_at(self, link: RelationKey) -> set[ConceptPair]:
        """Empty if either concept has no mention left."""
        ends = product(self._keys_at(link.head), self._keys_at(link.tail))
        return {(frozenset(pair), link.type) for pair in ends}

    def pairs_named(self, relation: Relation) -> set[ConceptPair]:
        ends = product(self._keys_named(relation.head), self._keys_named(relation.tail))
        return {(frozenset(pair), relation.type) for pair in ends}

    def have_same_head(self, relation: Relation, link: RelationKey) -> bool:
        return not set(self._keys_named(relation.head)).isdisjoint(self._keys_at(link.head))

    def anchored(self, relation: Relation) -> RelationKey | None:
        """Between the closest mentions of its ends. None if one of them has no mention."""
        spans = product(self._spans_named(relation.head), self._spans_named(relation.tail))
        apart = [(head, tail) for head, tail in spans if head != tail]
        if not (apart and 0 < len(relation.type) <= MAX_RELATION_TYPE_CHARS):
            return None
        head, tail = min(apart, key=lambda ends: abs(ends[0][0] - ends[1][0]))
        return RelationKey(head=head, tail=tail, type=relation.type)


def concept_statuses(
    places: ConceptPlaces, decided: Mapping[RelationKey, Status]
) -> dict[ConceptPair, Status]:
    """A pair that was rejected at one place, and added again at another, is accepted."""
    accepted_last = sorted(decided.items(), key=lambda item: item[1] == "accepted")
    return {pair: status for link, status in accepted_last for pair in places.pairs_at(link)}


def with_decided_concept_relations(
    imported: Sequence[Relation], places: ConceptPlaces, decided: Mapping[RelationKey, Status]
) -> Iterator[Relation]:
    """The imported ones that were not rejected or reversed, and then those that were added."""
    statuses = concept_statuses(places, decided)
    accepted = [link for link, status in decided.items() if status == "accepted"]
    accepted_by_pair = {pair: link for link in accepted for pair in places.pairs_at(link)}
    written: set[ConceptPair] = set()
    for relation in imported:
        pairs = places.pairs_named(relation)
        links = [accepted_by_pair[pair] for pair in pairs & accepted_by_pair.keys()]
        if any(places.have_same_head(relation, link) for link in links):
            written.update(*map(places.pairs_at, links))
            yield replace(relation, score=None)
        elif pairs.isdisjoint(statuses):
            yield relation
    for link in accepted:
        if not places.pairs_at(link) <= written:
            written |= places.pairs_at(link)
            ends = product(places.ends_at(link.head), places.ends_at(link.tail))
            yield from (Relation(link.type, head, tail) for head, tail in ends)


def of_types(
    decided: Mapping[RelationKey, Status], types: Collection[str]
) -> tuple[dict[RelationKey, Status], dict[RelationKey, Status]]:
    """The decisions whose type is among these, and then the others."""
    among = {link: status for link, status in decided.items() if link.type in types}
    return among, {link: status for link, status in decided.items() if link not in among}
