"""Concepts and pairs, with the numbers of documents that have them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from bioner_core.entity_types import common_name
from bioner_core.findings.document_rows import NO_GUESS
from bioner_core.findings.filters import Filters
from bioner_core.findings.index import FindingsIndex
from bioner_core.linking.concepts import page_address

ConceptOrder = Literal["documents", "mentions", "negated", "name"]
PairOrder = Literal["related", "shared", "chance"]

_CONCEPT_ORDERS = {
    "documents": "documents DESC, mentions DESC",
    "mentions": "mentions DESC, documents DESC",
    "negated": "negated DESC, documents DESC",
    "name": "lower(name)",
}
_PAIR_ORDERS = {
    "related": "related DESC, shared DESC, least_ratio DESC",
    "shared": "shared DESC, related DESC, least_ratio DESC",
    "chance": "least_ratio DESC, documents DESC",
}
# The lower end of a 95% interval for a Poisson count, by Byar's approximation.
_LEAST_DOCUMENTS = "documents * pow(1 - 1 / (9 * documents) - 1.96 / (3 * sqrt(documents)), 3)"


@dataclass(frozen=True, slots=True)
class NamedConcept:
    key: str
    """It stays the same when the index is built again."""
    name: str
    type: str
    id: str
    address: str
    """Of its page on the web, or empty."""


@dataclass(frozen=True, slots=True)
class ConceptCount:
    """Negated mentions count only in `negated`."""

    concept: NamedConcept
    spellings: list[str]
    """The commonest first."""
    documents: int
    mentions: int
    negated: int


@dataclass(frozen=True, slots=True)
class RelationCount:
    """Each document counts under the first of `curated`, `imported` and `model` that it has."""

    relation: int
    words: str
    types: str
    """What the files or the model call it."""
    is_directed: bool
    is_reversed: bool
    """It reads from the pair's second concept to its first."""
    documents: int
    curated: int
    imported: int
    model: int
    best_score: float | None

    def turned(self) -> Self:
        """For the same pair, with its concepts the other way round."""
        return replace(self, is_reversed=self.is_directed and not self.is_reversed)


@dataclass(frozen=True, slots=True)
class PairCount:
    first: NamedConcept
    second: NamedConcept
    relations: list[RelationCount]
    related: int
    """Documents with a relation between the two."""
    shared: int
    """Documents in which they share a sentence."""
    documents: int
    """Those with either."""
    expected: float
    """How many documents would mention both, if the two had nothing to do with each other."""
    is_beyond_chance: bool
    """Even the lower end of a 95% interval for `documents` is above `expected`."""


@dataclass(frozen=True, slots=True)
class ConceptPage:
    total: int
    concepts: list[ConceptCount]


@dataclass(frozen=True, slots=True)
class PairPage:
    total: int
    pairs: list[PairCount]


def concepts_by_number(index: FindingsIndex, numbers: Iterable[int]) -> dict[int, NamedConcept]:
    query = """SELECT concept, key, name, type, id FROM concepts
        WHERE concept IN (SELECT unnest($numbers::INTEGER[]))"""
    rows = index.stream(query, numbers=list(set(numbers)))
    return {number: named_concept(*fields) for number, *fields in rows}


def named_concept(key: str, name: str, type_name: str, concept_id: str) -> NamedConcept:
    return NamedConcept(key, name, type_name, concept_id, page_address(concept_id))


def count_concepts(
    index: FindingsIndex,
    filters: Filters,
    *,
    order: ConceptOrder = "documents",
    limit: int,
    offset: int = 0,
) -> ConceptPage:
    rows = index.rows(
        f"""WITH counted AS (
            SELECT concept, count(*) FILTER (NOT is_negated AND {filters.is_best()}) AS documents,
                count(*) FILTER (NOT is_negated) AS mentions,
                count(*) FILTER (is_negated) AS negated
            FROM mentions WHERE {filters.row_condition}
            AND concept IN (SELECT concept FROM concepts WHERE {filters.concept_condition})
            GROUP BY concept
        )
        SELECT count(*) OVER (), key, name, type, id, spellings, documents, mentions, negated
        FROM counted JOIN concepts USING (concept)
        ORDER BY {_CONCEPT_ORDERS[order]}, lower(name), concept LIMIT $limit OFFSET $offset""",
        **filters.values,
        limit=limit,
        offset=offset,
    )
    concepts = [ConceptCount(named_concept(*row[1:5]), *row[5:]) for row in rows]
    return ConceptPage(rows[0][0] if rows else 0, concepts)


def pair_counts_query(filters: Filters, condition: str = "true") -> str:
    """For `first`, `second`, and their `related`, `shared` and `documents`."""
    links, is_related = f"FROM ({filters.links}) WHERE {condition}", filters.relation_condition
    if filters.relation:
        return f"""SELECT first, second, count(DISTINCT paper) FILTER (relation > 0) AS related,
                count(DISTINCT paper) FILTER (relation = 0) AS shared,
                count(DISTINCT paper) AS documents
            FROM (SELECT * {links} AND (relation = 0 OR {is_related}))
            SEMI JOIN (SELECT first, second {links} AND {is_related}) USING (first, second)
            GROUP BY first, second"""
    return f"""SELECT first, second, count(*) FILTER (relation > 0) AS related,
            count(*) FILTER (relation = 0) AS shared,
            count(*) FILTER {filters.is_best()} AS documents
        {links} AND {filters.is_best("better_sections_of_kind")}
        GROUP BY first, second HAVING {"related > 0" if filters.only_related else "true"}"""


def ranked_pairs_query(filters: Filters, order: PairOrder) -> str:
    """For the first `$limit` pairs after `$offset`, with their `rank` and the `total` of all."""
    return f"""WITH counted AS MATERIALIZED ({pair_counts_query(filters)}),
        totals AS MATERIALIZED (
            SELECT concept, count(*) AS documents FROM mentions
            WHERE {filters.row_condition} AND NOT is_negated AND {filters.is_best()}
            GROUP BY concept
        ), compared AS (
            SELECT counted.*,
                greatest(a.documents, counted.documents) * greatest(b.documents, counted.documents)
                / (SELECT count(*) FROM papers WHERE {filters.paper_condition}) AS expected
            FROM counted
            LEFT JOIN totals a ON a.concept = first LEFT JOIN totals b ON b.concept = second
        ), best AS (
            SELECT *, {_LEAST_DOCUMENTS} / expected AS least_ratio FROM compared
            ORDER BY {_PAIR_ORDERS[order]}, first, second LIMIT $limit OFFSET $offset
        )
        SELECT *, row_number() OVER (ORDER BY {_PAIR_ORDERS[order]}, first, second) AS rank,
            (SELECT count(*) FROM counted) AS total
        FROM best"""


def count_pairs(
    index: FindingsIndex,
    filters: Filters,
    *,
    order: PairOrder = "related",
    limit: int,
    offset: int = 0,
) -> PairPage:
    rows = index.rows(
        f"""SELECT first, second, related, shared, documents, expected, least_ratio > 1, total
        FROM ({ranked_pairs_query(filters, order)}) ORDER BY rank""",
        **filters.values,
        limit=limit,
        offset=offset,
    )
    ends = [row[:2] for row in rows]
    concepts = concepts_by_number(index, (number for pair in ends for number in pair))
    relations = count_relations(index, filters, ends)
    pairs = [
        PairCount(concepts[first], concepts[second], relations.get((first, second), []), *counts)
        for first, second, *counts, _ in rows
    ]
    return PairPage(
        rows[0][-1] if rows else 0, [_in_reading_order(pair, filters) for pair in pairs]
    )


def pair_values(pairs: Sequence[tuple[int, ...]]) -> dict[str, Any]:
    """For `LISTED_PAIRS`."""
    return {"firsts": [pair[0] for pair in pairs], "seconds": [pair[1] for pair in pairs]}


LISTED_PAIRS = (
    """(SELECT unnest($firsts::INTEGER[]) AS first, unnest($seconds::INTEGER[]) AS second)"""
)


def count_relations(
    index: FindingsIndex, filters: Filters, pairs: Sequence[tuple[int, ...]]
) -> dict[tuple[int, int], list[RelationCount]]:
    """Of these pairs of concept numbers, with the commonest relation first."""
    rows = index.stream(
        f"""SELECT first, second, relation, words, types, is_directed, is_reversed,
            count(*) AS documents, count(*) FILTER (basis = 'curated'),
            count(*) FILTER (basis = 'imported'), count(*) FILTER (basis = 'model'), max(score)
        FROM (
            SELECT first, second, relation, min(basis) AS basis,
                max(score) FILTER (score < {NO_GUESS}) AS score
            FROM links SEMI JOIN {LISTED_PAIRS} USING (first, second)
            WHERE {filters.row_condition} AND NOT is_negated AND {filters.relation_condition}
            GROUP BY first, second, relation, paper
        ) JOIN relations USING (relation) GROUP BY ALL ORDER BY documents DESC, relation""",
        **filters.values,
        **pair_values(pairs),
    )
    by_pair: dict[tuple[int, int], list[RelationCount]] = {}
    for first, second, *fields in rows:
        by_pair.setdefault((first, second), []).append(RelationCount(*fields))
    return by_pair


def _in_reading_order(pair: PairCount, filters: Filters) -> PairCount:
    """As the two types were chosen, or else so that its relations read from left to right."""
    types = list(map(common_name, filters.types))
    directed = [relation for relation in pair.relations if relation.is_directed]
    if len(set(types)) == 2:
        is_backwards = pair.first.type != types[0]
    else:
        is_backwards = bool(directed) and all(relation.is_reversed for relation in directed)
    if not is_backwards:
        return pair
    relations = [relation.turned() for relation in pair.relations]
    return replace(pair, first=pair.second, second=pair.first, relations=relations)
