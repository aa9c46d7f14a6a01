"""The sentences behind a count."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any
from urllib.parse import quote

from pydantic import BaseModel, Field

from bioner_core.findings.concept_keys import KEY_SEPARATOR
from bioner_core.findings.counts import NamedConcept, RelationCount, count_relations, named_concept
from bioner_core.findings.document_rows import NO_GUESS, Basis
from bioner_core.findings.filters import Filters, Year
from bioner_core.findings.index import FindingsIndex
from bioner_core.text.places import excerpt_range

SHARED_SENTENCE = 0
"""The `relation` of two concepts that share a sentence."""
ANY_RELATION = -1
_PAGE_PAPERS = 10
_FIRST_SENTENCES = 3
_MAX_SENTENCES = 200


class Subject(BaseModel, frozen=True):
    """The count whose evidence is wanted: a concept's, or with `other` a pair's."""

    concept: str
    other: str = ""
    relation: int | None = Field(None, ge=ANY_RELATION, lt=2**31)
    """One of the pair's relations, `ANY_RELATION` or `SHARED_SENTENCE`. None stands for all."""
    negated: bool = False
    """The sentences that were not counted, in place of those that were."""
    years: tuple[Year, Year] | None = None


@dataclass(frozen=True, slots=True)
class QuotedMention:
    start: int
    end: int
    type: str
    score: float | None
    """None unless it, or its id, is a model's guess."""
    is_negated: bool
    is_uncertain: bool


@dataclass(frozen=True, slots=True)
class QuotedRelation:
    words: str
    basis: Basis
    score: float | None


@dataclass(frozen=True, slots=True)
class Quotation:
    text: str
    mentions: list[QuotedMention]
    relations: list[QuotedRelation]
    section: str
    page: int | None
    part: str
    """The file or the project's document that it is from."""
    offset: int
    """Of its first mention, in that document's text."""


@dataclass(frozen=True, slots=True)
class CitedPaper:
    number: int
    name: str
    title: str
    year: int | None
    journal: str
    authors: str
    pmid: str
    pmcid: str
    doi: str

    @property
    def addresses(self) -> dict[str, str]:
        """Its pages on the web, by the name of the id."""
        pages = {
            "PMID": (self.pmid, "https://pubmed.ncbi.nlm.nih.gov/"),
            "PMC": (self.pmcid, "https://pmc.ncbi.nlm.nih.gov/articles/"),
            "DOI": (self.doi, "https://doi.org/"),
        }
        return {name: site + quote(value) for name, (value, site) in pages.items() if value}


@dataclass(frozen=True, slots=True)
class PaperEvidence:
    paper: CitedPaper
    addresses: dict[str, str]
    sentences: int
    quotations: list[Quotation]
    """The first of its `sentences`."""


@dataclass(frozen=True, slots=True)
class EvidencePage:
    concepts: list[NamedConcept]
    """The subject's, in its order. Empty if one of them is no longer in the documents."""
    documents: int
    sentences: int
    papers: list[PaperEvidence]
    years: list[tuple[int, int]]
    """The documents in each year that has any, whatever the subject's `years`."""
    relations: list[RelationCount]
    shared: int
    negated: int
    """Like `relations` and `shared`, the documents that another subject would show."""


PAPER_COLUMNS = "paper, papers.name, title, papers.year, journal, authors, pmid, pmcid, doi"


def find_evidence(
    index: FindingsIndex,
    filters: Filters,
    subject: Subject,
    *,
    offset: int = 0,
    paper: int | None = None,
) -> EvidencePage:
    """A page of papers, those with a decision and the newest first. Or more of one `paper`."""
    keys = [subject.concept, *filter(None, [subject.other])]
    query = "SELECT key, concept, name, type, id FROM concepts WHERE list_contains($keys, key)"
    known = {key: fields for key, *fields in index.rows(query, keys=keys)}
    if not known.keys() >= set(keys):
        return EvidencePage([], 0, 0, [], [], [], 0, 0)
    numbers = [known[key][0] for key in keys]
    values = filters.values | {
        "first": min(numbers),
        "second": max(numbers),
        "relation": subject.relation,
        "negated": subject.negated,
        "paper": paper,
        "offset": offset,
    }
    rows = _subject_rows(filters, subject)
    chosen = f"SELECT * FROM ({rows}) WHERE is_negated = $negated"
    if subject.other and subject.relation is not None:
        is_any = subject.relation == ANY_RELATION
        chosen += " AND relation > 0" if is_any else " AND relation = $relation"
    years = index.rows(
        f"""SELECT year, count(DISTINCT paper) FROM ({chosen})
        WHERE year NOT NULL GROUP BY year ORDER BY year""",
        **values,
    )
    if subject.years:
        chosen += " AND year BETWEEN {:d} AND {:d}".format(*subject.years)
    documents, sentences = index.rows(
        f"SELECT count(DISTINCT paper), count(DISTINCT sentence) FROM ({chosen})", **values
    )[0]
    shared, negated = index.rows(
        f"""SELECT count(DISTINCT paper) FILTER (relation = 0 AND NOT is_negated),
            count(DISTINCT paper) FILTER (is_negated) FROM ({rows})""",
        **values,
    )[0]
    pair = (min(numbers), max(numbers))
    relations = count_relations(index, filters, [pair]).get(pair, []) if subject.other else []
    if numbers[0] > numbers[-1]:
        relations = [relation.turned() for relation in relations]
    return EvidencePage(
        concepts=[named_concept(key, *known[key][1:]) for key in keys],
        documents=documents,
        sentences=sentences,
        papers=_papers(index, chosen, values, keys),
        years=[(year, count) for year, count in years],
        relations=relations,
        shared=shared,
        negated=negated,
    )


def _subject_rows(filters: Filters, subject: Subject) -> str:
    if not subject.other:
        return f"""SELECT *, 0 AS relation, NULL::basis AS basis FROM mentions
            WHERE concept = $first AND {filters.row_condition}"""
    return f"""SELECT * FROM links WHERE first = $first AND second = $second
        AND {filters.row_condition} AND (relation = 0 OR {filters.relation_condition})"""


def _papers(
    index: FindingsIndex, chosen: str, values: dict[str, Any], keys: Sequence[str]
) -> list[PaperEvidence]:
    is_one_paper = values["paper"] is not None
    rows = index.rows(
        f"""WITH chosen AS MATERIALIZED ({chosen} {"AND paper = $paper" if is_one_paper else ""}),
        listed AS (
            SELECT paper, min(basis) AS best_basis, count(DISTINCT sentence) AS sentences
            FROM chosen GROUP BY paper
            ORDER BY best_basis NULLS LAST, any_value(year) DESC NULLS LAST, paper
            LIMIT {_PAGE_PAPERS} OFFSET $offset
        ), quoted AS (
            SELECT paper, sentence, min(basis) AS basis,
                list(DISTINCT (words, basis::TEXT, score)) FILTER (relation > 0) AS relations
            FROM chosen SEMI JOIN listed USING (paper) LEFT JOIN relations USING (relation)
            GROUP BY paper, sentence
        )
        SELECT {PAPER_COLUMNS}, sentences, sentence, relations
        FROM quoted JOIN listed USING (paper) JOIN papers USING (paper)
        QUALIFY row_number() OVER (PARTITION BY paper ORDER BY basis NULLS LAST, sentence)
            <= {_MAX_SENTENCES if is_one_paper else _FIRST_SENTENCES}
        ORDER BY best_basis NULLS LAST, papers.year DESC NULLS LAST, paper, sentence""",
        **values,
    )
    sentences = read_sentences(index, (row[-2] for row in rows))
    papers = []
    for (*fields, total), paper_rows in groupby(rows, key=lambda row: row[:-2]):
        quotations = [
            sentences[sentence].quoted(keys, _strongest(relations or []))
            for *_, sentence, relations in paper_rows
        ]
        cited = CitedPaper(*fields)
        papers.append(PaperEvidence(cited, cited.addresses, total, quotations))
    return papers


def _strongest(relations: Iterable[Sequence[Any]]) -> list[QuotedRelation]:
    """One for each wording. A sentence may state a relation between several of its mentions."""
    best: dict[str, QuotedRelation] = {}
    for words, basis, score in sorted(relations, key=lambda stated: (stated[1], -stated[2])):
        best.setdefault(words, QuotedRelation(words, basis, shown_score(score)))
    return list(best.values())


def shown_score(score: float) -> float | None:
    return None if score == NO_GUESS else score


@dataclass(frozen=True, slots=True)
class StoredSentence:
    text: str
    start: int
    section: str
    page: int | None
    part: str
    mentions: list[tuple[str, int, int, float, bool, bool]]
    """Each one's concept key, start, end, score, and whether it is negated and uncertain."""

    def quoted(self, keys: Sequence[str], relations: list[QuotedRelation]) -> Quotation:
        """With the mentions of these concepts. A very long sentence is cut around them."""
        marked = sorted(
            {mention[1:] + mention[:1] for mention in self.mentions if mention[0] in keys}
        )
        firsts = list({mention[-1]: mention for mention in reversed(marked)}.values())
        start = min((mention[0] for mention in firsts), default=0)
        end = max((mention[1] for mention in firsts), default=0)
        start, end = excerpt_range((0, len(self.text)), start, end)
        opening = "… " if start else ""
        shift = len(opening) - start
        mentions = [
            QuotedMention(
                first + shift,
                last + shift,
                key.partition(KEY_SEPARATOR)[0],
                shown_score(score),
                *attributes,
            )
            for first, last, score, *attributes, key in marked
            if start <= first and last <= end
        ]
        text = f"{opening}{self.text[start:end]}{' …' if end < len(self.text) else ''}"
        offset = self.start + (marked[0][0] if marked else 0)
        return Quotation(text, mentions, relations, self.section, self.page, self.part, offset)


def read_sentences(index: FindingsIndex, numbers: Iterable[int]) -> dict[int, StoredSentence]:
    rows = index.stream(
        """WITH wanted AS (SELECT unnest($numbers::BIGINT[]) AS sentence),
        marks AS (
            SELECT sentence, list((key, start, stop, score, is_negated, is_uncertain)) AS mentions
            FROM given_mentions SEMI JOIN wanted USING (sentence) GROUP BY sentence
        )
        SELECT sentence, text, start, section, page, part, mentions
        FROM given_sentences SEMI JOIN wanted USING (sentence)
        JOIN documents USING (document) LEFT JOIN marks USING (sentence)""",
        numbers=list(set(numbers)),
    )
    return {
        number: StoredSentence(text, start, section, page, part, list(map(tuple, mentions or [])))
        for number, text, start, section, page, part, mentions in rows
    }
