"""Strings that a curator has treated in more than one way."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

from bioner_core.curation import gold
from bioner_core.curation.decisions import Key
from bioner_core.curation.project import Project
from bioner_core.curation.suggestions import KeyIndex
from bioner_core.linking.concepts import bare_id
from bioner_core.text.words import spellings, word_ranges


@dataclass(frozen=True, slots=True)
class Treatment:
    """One way in which a string was marked, and how often."""

    type: int | None
    """None where the string was rejected, or left unmarked in a finished document."""
    places: int
    documents: int
    example: int
    """One of those documents."""


@dataclass(frozen=True, slots=True)
class Inconsistency:
    text: str
    treatments: list[Treatment]


def find_inconsistencies(project: Project) -> list[Inconsistency]:
    """Sorted by how many places disagree with the majority, most first."""
    # For each string and type id, the number of places in each document.
    counts: defaultdict[str, defaultdict[int | None, Counter[int]]]
    counts = defaultdict(lambda: defaultdict(Counter))
    shown_as: dict[str, str] = {}
    with project.transaction(writing=False):
        accepted, rejected = _decided(project, "accepted"), _decided(project, "rejected")
        for document, keys in accepted.items():
            text = project.text(document)
            for key in keys:
                if not key.fragments:
                    written = text[key.start : key.end]
                    string = spellings(written)[0]
                    shown_as.setdefault(string, written)
                    counts[string][key.type][document] += 1
        finder = _StringFinder(counts)
        finished = set(gold.gold_document_ids(project))
        for document in sorted(finished | rejected.keys()):
            text, marked = project.text(document), KeyIndex(accepted.get(document, ()))
            places = {(key.start, key.end) for key in rejected.get(document, ())}
            if document in finished:
                sign_off = gold.read_gold(project, document)
                places.update(
                    place for place in finder.places(text) if gold.is_gold_at(sign_off, *place)
                )
            for start, end in places:
                string = spellings(text[start:end])[0]
                is_covered = any(
                    key.start < start or key.end > end or (key.start, key.end) == (start, end)
                    for key in marked.overlapping(start, end)
                )
                if string in counts and not is_covered:
                    counts[string][None][document] += 1
    found = []
    for string, counts_by_type in counts.items():
        if len(counts_by_type) > 1:
            treatments = [
                Treatment(type_id, *_tally(by_document))
                for type_id, by_document in counts_by_type.items()
            ]
            treatments.sort(key=lambda treatment: -treatment.places)
            found.append(Inconsistency(shown_as[string], treatments))
    return sorted(found, key=lambda item: (-_minority_places(item.treatments), item.text))


@dataclass(frozen=True, slots=True)
class Linking:
    """One choice of concept ids for a string, and how often it was made."""

    concept_ids: list[str]
    places: int
    documents: int
    example: int


@dataclass(frozen=True, slots=True)
class IdConflict:
    text: str
    type: int
    linkings: list[Linking]


def find_id_conflicts(project: Project) -> list[IdConflict]:
    """Confirmed strings that have been given different ids, sorted as inconsistencies are."""
    # For each string and type id, and each set of ids: how it is written, and its places.
    choices: defaultdict[tuple[str, int], dict[frozenset[str], tuple[list[str], Counter[int]]]]
    choices = defaultdict(dict)
    query = """SELECT * FROM decisions WHERE layer = ? AND status = 'accepted'
        AND concept_ids != '[]' AND fragments = '[]' ORDER BY document"""
    with project.transaction(writing=False):
        for document, rows in groupby(project.rows(query, project.layer), itemgetter("document")):
            text = project.text(document)
            for row in rows:
                string = spellings(text[row["start"] : row["end"]])[0]
                ids = json.loads(row["concept_ids"])
                by_ids = choices[string, row["type"]]
                _, by_document = by_ids.setdefault(frozenset(map(bare_id, ids)), (ids, Counter()))
                by_document[document] += 1
    found = []
    for (string, type_id), by_ids in choices.items():
        if len(by_ids) > 1:
            linkings = [Linking(ids, *_tally(by_document)) for ids, by_document in by_ids.values()]
            linkings.sort(key=lambda linking: -linking.places)
            found.append(IdConflict(string, type_id, linkings))
    return sorted(found, key=lambda item: (-_minority_places(item.linkings), item.text))


def _tally(places_by_document: Counter[int]) -> tuple[int, int, int]:
    """The number of places, the number of documents, and the first of those documents."""
    return places_by_document.total(), len(places_by_document), min(places_by_document)


def _minority_places(commonest_first: Sequence[Treatment | Linking]) -> int:
    return sum(choice.places for choice in commonest_first[1:])


def _decided(project: Project, status: str) -> dict[int, list[Key]]:
    keys = defaultdict(list)
    query = (
        "SELECT document, start, end, type, fragments FROM decisions WHERE layer = ? AND status = ?"
    )
    for row in project.db.execute(query, (project.layer, status)):
        keys[row["document"]].append(Key.of_row(row))
    return dict(keys)


class _StringFinder:
    """Finds many strings in one pass over a text's words."""

    def __init__(self, strings: Iterable[str]) -> None:
        self._forms = {form for string in strings for form in spellings(string)}
        self._lengths_by_first_word = defaultdict(set)
        for form in self._forms:
            for start, end in word_ranges(form)[:1]:
                self._lengths_by_first_word[form[start:end]].add(len(form))

    def places(self, text: str) -> list[tuple[int, int]]:
        words = word_ranges(text)
        ends = {end for _, end in words}
        return [
            (start, start + length)
            for start, end in words
            for length in self._lengths_by_first_word.get(text[start:end], ())
            if start + length in ends and text[start : start + length] in self._forms
        ]
