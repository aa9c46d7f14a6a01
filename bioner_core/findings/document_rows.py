"""What one document adds to the index: its citation, sentences, mentions and relations."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Literal, NamedTuple

from bioner_core.documents import (
    CURATION,
    NEGATED,
    SUGGESTED,
    Document,
    Mention,
    Relation,
)
from bioner_core.duplicates import Paper
from bioner_core.entity_types.relation_words import plain_words
from bioner_core.evaluation.concept_relations import stated_evidence
from bioner_core.findings.concept_keys import (
    ConceptKeys,
    concept_ids_of,
    searchable,
    variant_fields,
)
from bioner_core.formats.citations import find_doi, find_pmcid, find_year, to_pmid
from bioner_core.formats.concept_ids import ids_field
from bioner_core.linking.concepts import bare_id
from bioner_core.linking.context import Context
from bioner_core.linking.names import MAX_NAME_CHARS
from bioner_core.passages import TITLE, is_full_text, section_of
from bioner_core.text.places import Places
from bioner_core.text.words import one_line

Basis = Literal["curated", "imported", "model"]
"""Who says that a relation holds: a curator, a file that gives no score, or a model."""
NO_GUESS = 2.0
"""In place of the score of what no model guessed. It is above every score, so it passes filters."""
_TITLE_CHARS = 300
_NOT_A_WORD = re.compile(r"[\W_]+")


class DocumentRow(NamedTuple):
    document: int
    part: str
    name: str
    title: str
    year: int | None
    journal: str
    authors: str
    pmid: str
    pmcid: str
    doi: str
    preference: int
    """Of several copies of a paper, the sentences of the one with the highest are counted."""
    identity: int
    """The same for documents with the same id and text."""
    paper_keys: list[str]
    paper: str
    """A `Paper`, as JSON."""
    unplaced_relations: int
    """How many of its relations name a concept that it does not mention."""


class SentenceRow(NamedTuple):
    sentence: int
    document: int
    start: int
    section: str
    page: int | None
    fingerprint: int
    text: str


class MentionRow(NamedTuple):
    """A mention of several concepts has a row for each. Offsets are into its sentence."""

    sentence: int
    document: int
    key: str
    start: int
    stop: int
    written: str
    searchable: str
    score: float
    """The lower of the mention's and its id's."""
    is_negated: bool
    is_uncertain: bool


class RelationRow(NamedTuple):
    """A relation has a row for each sentence of its evidence."""

    sentence: int
    document: int
    head: str
    tail: str
    words: str
    is_directed: bool
    type: str
    basis: Basis
    score: float
    is_negated: bool


@dataclass
class Rows:
    documents: list[DocumentRow] = field(default_factory=list)
    sentences: list[SentenceRow] = field(default_factory=list)
    mentions: list[MentionRow] = field(default_factory=list)
    relations: list[RelationRow] = field(default_factory=list)


class _Placed(NamedTuple):
    """A mention, as one of its concepts."""

    mention: Mention
    key: str
    concept_id: str
    sentence: int
    """Its position among the document's sentences."""
    score: float


class RowMaker:
    """Gathers the rows of the documents that it is given, and numbers them."""

    def __init__(
        self,
        keys: ConceptKeys,
        relation_words: Mapping[str, str],
        *,
        first_document: int = 0,
        first_sentence: int = 0,
    ) -> None:
        self._keys, self._relation_words = keys, relation_words
        self._document_numbers, self._sentence_numbers = (
            count(first_document),
            count(first_sentence),
        )
        self.rows = Rows()

    def add(self, document: Document, part: str) -> None:
        number, places = next(self._document_numbers), Places(document)
        sentence_numbers: dict[int, int] = {}

        def stored(position: int) -> int:
            """The sentence's number. Only those that are evidence of something are stored."""
            if position not in sentence_numbers:
                sentence_numbers[position] = next(self._sentence_numbers)
                start, end = places.sentences[position]
                text = document.text[start:end]
                where = (start, places.section_at(start), places.page_at(start))
                fingerprint = _hash(_NOT_A_WORD.sub("", text.casefold()))
                self.rows.sentences.append(
                    SentenceRow(sentence_numbers[position], number, *where, fingerprint, text)
                )
            return sentence_numbers[position]

        placed = list(self._placed(document, places))
        for mention, key, _, position, score in placed:
            offset = places.sentences[position][0]
            written = one_line(mention.text[:MAX_NAME_CHARS])
            self.rows.mentions.append(
                MentionRow(
                    *(stored(position), number, key, mention.start - offset, mention.end - offset),
                    *(written, searchable(written), score),
                    *(mention.is_negated, mention.is_uncertain),
                )
            )
        ends, unplaced = _Ends(placed if document.relations else []), 0
        for relation in document.relations:
            head_groups, tail_groups = ends.named(relation.head), ends.named(relation.tail)
            unplaced += not (head_groups and tail_groups)
            for heads in head_groups:
                for tails in tail_groups:
                    for row in self._relation_rows(relation, heads, tails, places):
                        self.rows.relations.append(
                            row._replace(sentence=stored(row.sentence), document=number)
                        )
        self.rows.documents.append(_document_row(document, number, part, unplaced))

    def take_rows(self) -> Rows:
        rows, self.rows = self.rows, Rows()
        return rows

    def _placed(self, document: Document, places: Places) -> Iterator[_Placed]:
        mentions = document.mentions or []
        needs_names = not all(mention.concept_ids for mention in mentions)
        context = Context(document.text, mentions) if needs_names else None
        for mention in mentions:
            position, score = places.sentence_at(mention.start), _score(mention)
            if context and not mention.concept_ids:
                key = self._keys.of_name(mention, context.in_full(mention.text))
                yield _Placed(mention, key, "", position, score)
            concepts = {
                self._keys.of_id(mention.type, concept.id, concept.name): concept
                for concept in concept_ids_of(mention)
            }
            for key, concept in concepts.items():
                lower = score if concept.score is None else min(score, concept.score)
                yield _Placed(mention, key, concept.id, position, lower)

    def _relation_rows(
        self,
        relation: Relation,
        heads: list[_Placed],
        tails: list[_Placed],
        places: Places,
    ) -> Iterator[RelationRow]:
        """With the sentence's position in place of its number, and no document."""
        head, tail = heads[0], tails[0]
        described = self._relation_words.get(relation.type, "")
        phrase = plain_words(
            relation.type, head.mention.type, tail.mention.type, described=described
        )
        ends = (tail.key, head.key) if phrase.starts_at_tail else (head.key, tail.key)
        basis, score = _basis(relation, head.mention, tail.mention), _score(relation)
        for position, is_negated in _evidence(relation, heads, tails, places).items():
            yield RelationRow(
                *(position, 0, *ends, phrase.words, phrase.is_directed, relation.type),
                *(basis, score, is_negated),
            )


class _Ends:
    """Finds the mentions that a relation's end names: by a mention's id, concept id or text."""

    def __init__(self, placed: list[_Placed]) -> None:
        self._by_name: dict[tuple[str, str], dict[str, list[_Placed]]] = defaultdict(dict)
        by_key = defaultdict(list)
        for end in placed:
            by_key[end.key].append(end)
            self._by_name["mention", end.mention.id][end.key] = [end]
            self._by_name["text", end.mention.text.casefold()][end.key] = by_key[end.key]
            # A relation may also name all of a mention's ids together, as its file wrote them.
            together = ids_field(end.mention)
            for concept_id in filter(None, (end.concept_id, together, *variant_fields(together))):
                self._by_name["concept", bare_id(concept_id)][end.key] = by_key[end.key]

    def named(self, name: str) -> list[list[_Placed]]:
        """A list of mentions for each concept. A composite mention has several."""
        # BioC files number their mentions, and a gene's id is a number too.
        kinds = [("mention", name), ("concept", bare_id(name)), ("text", name.casefold())]
        if name.isdecimal():
            kinds[:2] = kinds[1::-1]
        kinds += [("concept", bare_id(field)) for field in variant_fields(name)]
        return next(
            (list(self._by_name[kind].values()) for kind in kinds if kind in self._by_name), []
        )


def _basis(relation: Relation, head: Mention, tail: Mention) -> Basis:
    """A missing score proves no decision, since some formats drop a model's scores."""
    if _score(relation) != NO_GUESS:
        return "model"
    marks = [relation.meta.get(CURATION)]
    if marks == [None] and (relation.head, relation.tail) == (head.id, tail.id):
        # A project's export marks the mentions that a curator has decided on, and not relations.
        marks = [head.meta.get(CURATION), tail.meta.get(CURATION)]
    return "imported" if any(mark in (None, SUGGESTED, "imported") for mark in marks) else "curated"


def _evidence(
    relation: Relation, heads: list[_Placed], tails: list[_Placed], places: Places
) -> dict[int, bool]:
    """The positions of the sentences that show a relation, and whether each negates it."""
    is_guess = _score(relation) != NO_GUESS
    affirming, naming = [], []
    for side in (heads, tails):
        naming.append({end.sentence for end in side})
        affirming.append({end.sentence for end in side if not _negates(end.mention, is_guess)})
    shared = naming[0] & naming[1]
    # Ends that share no sentence are each shown where they are first stated.
    first_stated = {min(yes or named) for yes, named in zip(affirming, naming, strict=True)}
    positions = _stated_evidence(relation, places) or shared or first_stated
    denying = (naming[0] - affirming[0]) | (naming[1] - affirming[1])
    if shared & positions:
        is_denied = shared & positions <= denying
    else:
        is_denied = any(
            named & positions and not yes & positions
            for yes, named in zip(affirming, naming, strict=True)
        )
    return {position: is_denied or position in denying for position in sorted(positions)}


def _negates(mention: Mention, relation_is_guess: bool) -> bool:
    """A negation that the rules only guessed does not overrule a person's relation."""
    return mention.is_negated and (relation_is_guess or NEGATED in mention.decided_attributes)


def _stated_evidence(relation: Relation, places: Places) -> set[int]:
    ranges = stated_evidence(relation)
    return {position for start, end in ranges for position in places.sentences_within(start, end)}


def _score(found: Mention | Relation) -> float:
    if found.score is not None:
        return min(found.score, 1.0)
    return 1.0 if found.meta.get(CURATION) == SUGGESTED else NO_GUESS


def _document_row(document: Document, number: int, part: str, unplaced: int) -> DocumentRow:
    pmid, pmcid, doi, year, journal = (
        str(document.meta.get(key) or "") for key in ("pmid", "pmcid", "doi", "year", "journal")
    )
    is_whole = is_full_text(document)
    # For counting, unlike for importing, a full text and its abstract are the same paper.
    paper = Paper.of(document, "full text" if is_whole else "abstract")
    paper = paper and paper._replace(is_full_text=False)
    has_decisions = any(_score(mention) == NO_GUESS for mention in document.mentions or [])
    return DocumentRow(
        document=number,
        part=part,
        name=document.id,
        title=_title(document),
        year=int(found) if (found := find_year([year])) else None,
        journal=journal[:_TITLE_CHARS],
        authors=_short_authors(document.meta.get("authors")),
        pmid=to_pmid(pmid),
        pmcid=find_pmcid([pmcid]),
        doi=find_doi([doi]),
        preference=2 * has_decisions + is_whole,
        identity=_hash(f"{document.id}\n{document.text}"),
        paper_keys=list(paper.keys().values()) if paper else [],
        paper=json.dumps(paper),
        unplaced_relations=unplaced,
    )


def _title(document: Document) -> str:
    titles = (passage for passage in document.passages if section_of(passage) == TITLE)
    title = next((document.text[passage.start : passage.end] for passage in titles), "")
    return one_line(title[:_TITLE_CHARS])


def _short_authors(authors: object) -> str:
    if not isinstance(authors, list) or not authors:
        return ""
    return f"{str(authors[0])[:_TITLE_CHARS]}{' et al.' if len(authors) > 1 else ''}"


def _hash(text: str) -> int:
    digest = hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)
