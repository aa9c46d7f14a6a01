"""Findings as tables for people: a row for each concept, relation of a pair, and sentence."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from bioner_core.findings.counts import ConceptCount, NamedConcept, PairCount, RelationCount
from bioner_core.findings.evidence import (
    PAPER_COLUMNS,
    CitedPaper,
    Quotation,
    read_sentences,
    shown_score,
)
from bioner_core.findings.filters import Filters
from bioner_core.findings.index import FindingsIndex

ONLY_SHARES = "only shares a sentence with"
_SENTENCES_AT_ONCE = 5000

CONCEPT_COLUMNS = ("Concept", "Type", "Id", "Documents", "Mentions", "Negated", "Written as")
PAIR_COLUMNS = (
    *("From", "Relation", "To", "Documents", "Curated", "Imported", "Model", "Best score"),
    *("Same sentence", "Times chance", "Beyond chance"),
    *("From type", "From id", "To type", "To id", "Relation type"),
)
EVIDENCE_COLUMNS = (
    *("From", "Relation", "To", "Sentence", "Uncertain", "Stated by", "Score"),
    *("Document", "Year", "Section", "Page", "Title", "Authors", "Journal", "PMID", "PMC", "DOI"),
)


class Hyperlink(NamedTuple):
    text: str
    address: str


class EvidenceLine(NamedTuple):
    pair: int
    """Its position in the list of pairs."""
    relation: int
    sentence: int
    basis: str | None
    score: float
    paper: int


def plain_cell(cell: Any) -> Any:
    return cell.text if isinstance(cell, Hyperlink | Quotation) else cell


def concept_row(count: ConceptCount) -> list[Any]:
    concept = count.concept
    return [
        *(concept.name, concept.type, _id_cell(concept)),
        *(count.documents, count.mentions, count.negated, "; ".join(count.spellings)),
    ]


def pair_rows(pair: PairCount) -> Iterator[tuple[int, list[Any]]]:
    """A row for each relation, with its number. A pair that has none gets one row."""
    chance = [round(pair.documents / pair.expected, 1), "yes" if pair.is_beyond_chance else "no"]
    relations: Sequence[RelationCount | None] = pair.relations or [None]
    for relation in relations:
        head, words, tail = _statement(pair, relation)
        counts: list[Any] = [pair.shared, None, None, None, None]
        if relation:
            counts = [relation.documents, relation.curated, relation.imported, relation.model]
            counts.append(_rounded(relation.best_score))
        row = [
            *(head.name, words, tail.name, *counts, pair.shared, *chance),
            *(head.type, _id_cell(head), tail.type, _id_cell(tail), relation and relation.types),
        ]
        yield relation.relation if relation else 0, row


def _statement(
    pair: PairCount, relation: RelationCount | None
) -> tuple[NamedConcept, str, NamedConcept]:
    if relation and relation.is_reversed:
        return pair.second, relation.words, pair.first
    return pair.first, relation.words if relation else ONLY_SHARES, pair.second


def _id_cell(concept: NamedConcept) -> Hyperlink | str:
    return Hyperlink(concept.id, concept.address) if concept.address else concept.id


def _rounded(score: float | None) -> float | None:
    return None if score is None else round(score, 2)


def evidence_lines(
    index: FindingsIndex, filters: Filters, pairs: Sequence[PairCount], most: int | None = None
) -> tuple[list[EvidenceLine], int | None]:
    """The pairs' sentences, in order. A sentence is listed as only shared if it has no relation.

    If there are more than `most`, each relation of a pair keeps the same number, which is returned.
    """
    lines = f"""WITH listed AS (
            SELECT pair, least(a.concept, b.concept) AS first,
                greatest(a.concept, b.concept) AS second
            FROM (SELECT unnest($heads::TEXT[]) AS head, unnest($tails::TEXT[]) AS tail,
                unnest(range(len($heads::TEXT[]))) AS pair)
            JOIN concepts a ON a.key = head JOIN concepts b ON b.key = tail
        )
        SELECT pair, relation, sentence, min(basis) AS basis, max(score) AS score, paper, year
        FROM links JOIN listed USING (first, second)
        WHERE {filters.row_condition} AND NOT is_negated
        AND ({filters.relation_condition} OR relation = 0 AND {not filters.needs_relation})
        GROUP BY pair, relation, sentence, paper, year
        QUALIFY relation > 0 OR max(relation) OVER (PARTITION BY pair, sentence) = 0"""
    values = filters.values | {
        "heads": [pair.first.key for pair in pairs],
        "tails": [pair.second.key for pair in pairs],
    }
    sizes = index.column(f"SELECT count(*) FROM ({lines}) GROUP BY pair, relation", **values)
    kept = None
    if most is not None and sum(sizes) > most:
        fitting = bisect_right(
            range(1, max(sizes)), most, key=lambda cap: sum(min(size, cap) for size in sizes)
        )
        kept = max(1, fitting)
    order = "basis NULLS LAST, year DESC NULLS LAST, paper, sentence"
    rows = index.stream(
        f"""SELECT pair, relation, sentence, basis::TEXT, score, paper FROM ({lines})
        QUALIFY row_number() OVER (PARTITION BY pair, relation ORDER BY {order}) <= $kept
        ORDER BY pair, relation = 0, relation, {order}""",
        **values,
        kept=kept or max(sizes, default=0),
    )
    return [EvidenceLine(*row) for row in rows], kept


def evidence_rows(
    index: FindingsIndex, pairs: Sequence[PairCount], lines: Sequence[EvidenceLine]
) -> Iterator[list[Any]]:
    for start in range(0, len(lines), _SENTENCES_AT_ONCE):
        batch = lines[start : start + _SENTENCES_AT_ONCE]
        sentences = read_sentences(index, (line.sentence for line in batch))
        cited = index.stream(
            f"""SELECT {PAPER_COLUMNS} FROM papers
            WHERE paper IN (SELECT unnest($papers::INTEGER[]))""",
            papers=[line.paper for line in batch],
        )
        papers = {fields[0]: CitedPaper(*fields) for fields in cited}
        for line in batch:
            pair, paper = pairs[line.pair], papers[line.paper]
            relation = next((r for r in pair.relations if r.relation == line.relation), None)
            head, words, tail = _statement(pair, relation)
            quotation = sentences[line.sentence].quoted([head.key, tail.key], [])
            is_uncertain = any(mention.is_uncertain for mention in quotation.mentions)
            ids, addresses = (
                {"PMID": paper.pmid, "PMC": paper.pmcid, "DOI": paper.doi},
                paper.addresses,
            )
            yield [
                *(head.name, words, tail.name, quotation, "yes" if is_uncertain else None),
                *(line.basis, _rounded(shown_score(line.score)) if relation else None),
                *(paper.name, paper.year, quotation.section, quotation.page),
                *(paper.title, paper.authors, paper.journal),
                *(Hyperlink(text, addresses[name]) if text else None for name, text in ids.items()),
            ]
