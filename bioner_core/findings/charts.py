"""The counts behind the heat map, the network and the years."""

from dataclasses import dataclass
from typing import Any

from bioner_core.entity_types import common_name
from bioner_core.findings.counts import (
    NamedConcept,
    concepts_by_number,
    count_concepts,
    count_relations,
    pair_counts_query,
)
from bioner_core.findings.filters import Filters
from bioner_core.findings.index import FindingsIndex

_GRID_ROWS, _GRID_COLUMNS = 24, 16
_NEIGHBOURS = 16
_YEAR_ROWS = 20


@dataclass(frozen=True, slots=True)
class Tie:
    """A pair in a chart. `first` and `second` are positions in the chart's lists of concepts."""

    first: int
    second: int
    documents: int
    related: int
    words: list[str]
    """Its relations, with the commonest first."""
    is_guess: bool
    """It has relations, and all of them are a model's."""


@dataclass(frozen=True, slots=True)
class HeatMap:
    rows: list[NamedConcept]
    columns: list[NamedConcept]
    cells: list[Tie]
    pairs: int
    """How many there are in all, inside the map or not."""


@dataclass(frozen=True, slots=True)
class Network:
    concepts: list[NamedConcept]
    """The centre, and then its strongest partners."""
    ties: list[Tie]
    partners: int
    """How many the centre has in all."""


@dataclass(frozen=True, slots=True)
class ConceptYears:
    concept: NamedConcept
    documents: list[tuple[int, int]]
    """Each year that has any, with its count."""


@dataclass(frozen=True, slots=True)
class YearCounts:
    documents: list[tuple[int, int]]
    """All of them, whatever they mention."""
    undated: int
    concepts: list[ConceptYears]


def heat_map(index: FindingsIndex, filters: Filters) -> HeatMap:
    """The first of the two types against the second, for the concepts with the most pairs."""
    rows = index.rows(
        f"""WITH counted AS MATERIALIZED ({pair_counts_query(filters)}),
        cells AS MATERIALIZED (
            SELECT * FROM (
                SELECT *, first AS across, second AS down FROM counted
                UNION ALL SELECT *, second, first FROM counted WHERE first != second
            ) WHERE down IN (SELECT concept FROM concepts WHERE type = $row_type)
            AND across IN (SELECT concept FROM concepts WHERE type = $column_type)
        ), best_rows AS MATERIALIZED (
            SELECT down, sum(documents) AS row_weight FROM cells
            GROUP BY down ORDER BY row_weight DESC, down LIMIT {_GRID_ROWS}
        ), best_columns AS (
            SELECT across, sum(documents) AS weight FROM cells SEMI JOIN best_rows USING (down)
            GROUP BY across ORDER BY weight DESC, across LIMIT {_GRID_COLUMNS}
        )
        SELECT down, across, documents, related, (SELECT count(*) FROM counted), weight
        FROM cells JOIN best_rows USING (down) JOIN best_columns USING (across)
        ORDER BY row_weight DESC, down""",
        **filters.values,
        row_type=common_name(filters.types[0]),
        column_type=common_name(filters.types[-1]),
    )
    down = list(dict.fromkeys(row[0] for row in rows))
    across = list(dict.fromkeys(row[1] for row in sorted(rows, key=lambda row: (-row[5], row[1]))))
    concepts = concepts_by_number(index, down + across)
    return HeatMap(
        rows=[concepts[number] for number in down],
        columns=[concepts[number] for number in across],
        cells=_ties(index, filters, rows, down, across),
        pairs=rows[0][4] if rows else 0,
    )


def network(index: FindingsIndex, filters: Filters, centre: str) -> Network:
    """Around the concept with this key, or else the one that best suits the search.

    The filters' type is that of the partners. Ties among the partners are included.
    """
    number = index.value("SELECT concept FROM concepts WHERE key = $key", key=centre)
    if number is None and (number := _best_centre(index, filters)) is None:
        return Network([], [], 0)
    any_pair = filters.model_copy(update={"search": "", "types": ()})
    of_type = filters.model_copy(update={"search": ""}).concept_condition
    partners = index.rows(
        f"""SELECT first + second - $centre AS partner, count(*) OVER ()
        FROM ({pair_counts_query(any_pair, "(first = $centre) != (second = $centre)")})
        WHERE partner IN (SELECT concept FROM concepts WHERE {of_type})
        ORDER BY related DESC, documents DESC, partner LIMIT {_NEIGHBOURS}""",
        **filters.values,
        centre=number,
    )
    numbers = [number, *(partner for partner, _ in partners)]
    listed = ", ".join(map(str, numbers))
    among = f"first IN ({listed}) AND second IN ({listed}) AND first != second"
    rows = index.rows(
        f"""SELECT first, second, documents, related FROM ({pair_counts_query(any_pair, among)})
        ORDER BY first, second""",
        **filters.values,
    )
    concepts = concepts_by_number(index, numbers)
    return Network(
        concepts=[concepts[number] for number in numbers],
        ties=_ties(index, filters, rows, numbers, numbers),
        partners=partners[0][1] if partners else 0,
    )


def _best_centre(index: FindingsIndex, filters: Filters) -> int | None:
    """A species comes last, since the commonest concept of all is usually “patients”."""
    searched = filters.model_copy(update={"types": ()})
    number: int | None = index.value(
        f"""SELECT concept FROM concepts JOIN mentions USING (concept)
        WHERE {searched.concept_condition} AND {filters.row_condition} AND NOT is_negated
        GROUP BY concept, name, type ORDER BY lower(name) = lower($search) DESC, type = 'Species',
            count(DISTINCT paper) DESC, count(*) DESC, concept LIMIT 1""",
        **searched.values,
        search=filters.search.strip(),
    )
    return number


def _ties(
    index: FindingsIndex,
    filters: Filters,
    rows: list[tuple[Any, ...]],
    firsts: list[int],
    seconds: list[int],
) -> list[Tie]:
    """Each row starts with two concept numbers, its documents, and those with a relation."""
    pairs = [(min(row[:2]), max(row[:2])) for row in rows]
    relations = count_relations(index, filters, pairs)
    ties = []
    for pair, (first, second, documents, related, *_) in zip(pairs, rows, strict=True):
        found = relations.get(pair, [])
        words = list(dict.fromkeys(relation.words for relation in found))
        is_guess = bool(found) and all(relation.model == relation.documents for relation in found)
        ends = firsts.index(first), seconds.index(second)
        ties.append(Tie(*ends, documents, related, words, is_guess))
    return ties


def count_years(index: FindingsIndex, filters: Filters) -> YearCounts:
    """For the concepts that are in the most documents."""
    counts = count_concepts(index, filters, limit=_YEAR_ROWS).concepts
    years: dict[str, list[tuple[int, int]]] = {count.concept.key: [] for count in counts}
    for key, year, documents in index.rows(
        f"""SELECT key, year, count(DISTINCT paper) FROM mentions JOIN concepts USING (concept)
        WHERE list_contains($keys::TEXT[], key) AND {filters.row_condition}
        AND NOT is_negated AND year NOT NULL GROUP BY key, year ORDER BY year""",
        **filters.values,
        keys=list(years),
    ):
        years[key].append((year, documents))
    totals = index.rows(
        f"SELECT year, count(*) FROM papers WHERE {filters.paper_condition} GROUP BY year",
        **filters.values,
    )
    return YearCounts(
        documents=sorted((year, count) for year, count in totals if year is not None),
        undated=sum(count for year, count in totals if year is None),
        concepts=[
            ConceptYears(count.concept, years[count.concept.key])
            for count in counts
            if years[count.concept.key]
        ],
    )
