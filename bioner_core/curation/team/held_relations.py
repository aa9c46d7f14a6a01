"""The relations that one curator has in a document: their decisions, over those of its file.

Agreement asks this of every curator in every document, so it builds no `Document` or `Decision`.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from bioner_core.curation.concept_links import (
    ConceptPair,
    ConceptPlaces,
    concept_statuses,
    of_types,
)
from bioner_core.curation.project import Project
from bioner_core.curation.relations import RelationKey, Status, read_relation_decisions
from bioner_core.documents import Relation


class HeldMention(NamedTuple):
    """One that the curator has confirmed. `id` is the one that it was imported with, if any."""

    start: int
    end: int
    concept_ids: Sequence[str]
    id: str


@dataclass(frozen=True, slots=True)
class GivenRelations:
    """What is the same for all of a document's curators."""

    document: int
    text: str
    confirmed: list[Relation]
    """Those that its file had, and that are no model's suggestions."""
    mention_ids: dict[int, str]
    """By origin. It is empty unless a relation names a mention."""

    @classmethod
    def read(cls, project: Project, document: int) -> Self:
        query = "SELECT text, json_extract(details, '$.relations') FROM texts WHERE document = ?"
        text, listed = project.rows(query, document)[0]
        confirmed = [
            Relation(record["type"], record["head"], record["tail"])
            for record in json.loads(listed or "[]")
            if record.get("score") is None
        ]
        ends = json.dumps([end for relation in confirmed for end in (relation.head, relation.tail)])
        query = """SELECT id, mention_id FROM origins
            WHERE document = ? AND mention_id IN (SELECT value FROM json_each(?))"""
        origins = project.rows(query, document, ends) if confirmed else []
        return cls(document, text, confirmed, dict(map(tuple, origins)))


@dataclass(slots=True)
class HeldRelations:
    accepted: set[RelationKey] = field(default_factory=set)
    rejected: set[RelationKey] = field(default_factory=set)
    concept_pairs: dict[RelationKey, frozenset[ConceptPair]] = field(default_factory=dict)
    """What each of those whose type joins concepts is about."""


def held_relations(
    project: Project,
    given: GivenRelations,
    mentions: Sequence[HeldMention],
    concept_types: Collection[str],
) -> HeldRelations:
    """Those of the project's layer. One whose mention the curator has not kept is left out."""
    held, decided = HeldRelations(), read_relation_decisions(project, given.document)
    if not (decided or given.confirmed):
        return held
    on_concepts, on_mentions = of_types(decided, concept_types)
    spans = {mention.id: (mention.start, mention.end) for mention in mentions}
    statuses: dict[RelationKey, Status] = {}
    for relation in given.confirmed:
        if relation.type not in concept_types and {relation.head, relation.tail} <= spans.keys():
            head, tail = spans[relation.head], spans[relation.tail]
            imported_link = RelationKey.model_construct(head=head, tail=tail, type=relation.type)
            statuses[imported_link] = "accepted"
    marked = {(mention.start, mention.end) for mention in mentions} if on_mentions else set()
    for link, status in (statuses | on_mentions).items():
        if status == "rejected":
            held.rejected.add(link)
        elif link in statuses or {link.head, link.tail} <= marked:
            held.accepted.add(link)
    imported = [relation for relation in given.confirmed if relation.type in concept_types]
    if imported or on_concepts:
        places = ConceptPlaces(given.text, mentions)
        for link, pairs, is_kept in _concept_links(places, imported, on_concepts):
            held.concept_pairs[link] = pairs
            (held.accepted if is_kept else held.rejected).add(link)
    return held


def _concept_links(
    places: ConceptPlaces, imported: Sequence[Relation], decided: Mapping[RelationKey, Status]
) -> Iterator[tuple[RelationKey, frozenset[ConceptPair], bool]]:
    """One link for each pair of concepts, with what it is about, and whether it is kept."""
    statuses, seen = concept_statuses(places, decided), set()
    accepted_first = sorted(decided, key=lambda link: decided[link] != "accepted")
    for link in [*accepted_first, *filter(None, map(places.anchored, imported))]:
        if (pairs := frozenset(places.pairs_at(link))) and pairs not in seen:
            seen.add(pairs)
            yield link, pairs, any(statuses.get(pair) != "rejected" for pair in pairs)
