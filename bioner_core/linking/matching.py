"""From a string to the concepts that it may name, each with its best-matching name."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations

from bioner_core.linking.index import PREFERRED, Entry, Index, concept_to_entries
from bioner_core.linking.match_features import Match, best_cover, compare
from bioner_core.linking.names import MAX_NAME_CHARS, Words, any_order, run_together, words_of
from bioner_core.linking.rewordings import rewordings, without_gene_prefix
from bioner_core.linking.species import everyday_taxon
from bioner_core.linking.word_synonyms import in_plain_words

MAX_EXACT = 100
_MAX_SIMILAR, _MAX_VARIED, _MAX_INEXACT = 10, 12, 8
_MAX_VARIED_WORDS, _MAX_COMPARED_WORDS = 6, 20
# Their names are phrases, which authors word as they like. The empty kind is any other type.
_PHRASED_KINDS = ("Disease", "")


@lru_cache(10_000)
def exact_matches(
    index: Index, kind: str, text: str, species: frozenset[str] = frozenset()
) -> dict[str, Match]:
    """By concept id: the concepts that have this very name, in one of its spellings."""
    if len(text) > MAX_NAME_CHARS or not (words := words_of(text)):
        return {}
    entries = index.exact(_keys([words]), MAX_EXACT, species)
    if not entries or kind == "Gene":
        others = _keys(rewordings(kind, words)) - _keys([words])
        entries += index.exact(others, MAX_EXACT, species)
    compared = (compare(index, kind, text, words, entry) for entry in entries)
    matches = _best_of_each(match for match in compared if match.is_exact)
    if kind == "Species":
        return matches | _everyday_species(index, text, words, words)
    if kind == "Gene" and not matches and (rest := without_gene_prefix(text)):
        matches = exact_matches(index, kind, rest, species)
        return {key: _flagged(match, prefix_dropped=1) for key, match in matches.items()}
    return matches


@lru_cache(3000)
def near_matches(index: Index, kind: str, text: str) -> dict[str, Match]:
    """By concept id: those whose names are much like the text, or are a part of it."""
    if len(text) > MAX_NAME_CHARS or not 0 < len(words := words_of(text)) <= _MAX_COMPARED_WORDS:
        return {}
    entries = index.similar(words, _MAX_SIMILAR)
    if kind in _PHRASED_KINDS:
        varied = list[Entry]()
        for size in range(min(len(words) + 1, _MAX_VARIED_WORDS), 0, -1):
            forms = {words, in_plain_words(words)}
            keys = {
                any_order(variation)
                for form in forms
                for variation in _variations(index, form, size)
            }
            if len(varied) < _MAX_VARIED:
                varied += index.exact(keys, _MAX_VARIED - len(varied))
        entries += varied
    else:
        entries += _names_within(index, kind, words)
    closest: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda entry: -best_cover(index, words, entry.words).both):
        if len(closest) < _MAX_INEXACT:
            closest.setdefault(entry.id, entry)
    matches = {key: compare(index, kind, text, words, entry) for key, entry in closest.items()}
    if kind == "Species":
        return matches | _everyday_species(index, text, words, words[-1:])
    return matches


@lru_cache(5000)
def match_with(index: Index, kind: str, text: str, concept_id: str) -> Match | None:
    """With the closest name of a concept that other evidence has put forward."""
    words, entries = words_of(text), _entries_of(index, concept_id)
    if not (words and entries):
        return None
    stems = {word[:5] for word in words}

    def overlap(entry: Entry) -> float:
        return sum(word[:5] in stems for word in entry.words) ** 2 / len(entry.words)

    return compare(index, kind, text, words, max(entries, key=overlap))


@lru_cache(2000)
def _entries_of(index: Index, concept_id: str) -> list[Entry]:
    concepts = [concept for concept in index.concepts(concept_id) if concept.id == concept_id]
    return concept_to_entries(concepts[0]) if concepts else []


def _keys(forms: Iterable[Words]) -> set[str]:
    return {key for words in forms for key in (any_order(words), run_together(words))}


def match_order(match: Match) -> tuple[float, ...]:
    """A sort key that puts the best match first."""
    features = match.features
    return -features.both_covered, match.entry.standing, -features.same_letters, -features.same_case


def _best_of_each(matches: Iterable[Match]) -> dict[str, Match]:
    best: dict[str, Match] = {}
    for match in sorted(matches, key=match_order):
        best.setdefault(match.entry.id, match)
    return best


def _flagged(match: Match, **flags: float) -> Match:
    return match._replace(features=match.features._replace(**flags))


def _variations(index: Index, words: Words, size: int) -> Iterator[Words]:
    """The words cut down to each subset of `size`, also with one or two replaced by synonyms."""
    words = words[-_MAX_VARIED_WORDS:]
    for kept in combinations(words, size):
        yield kept
        if size <= 2 or size == len(words):
            for once in _replaced(index, kept):
                yield once
                if size == 2 and kept == words[-2:]:
                    yield from _replaced(index, once)


def _replaced(index: Index, words: Words) -> Iterator[Words]:
    for position, word in enumerate(words):
        for other in index.word_synonyms(word):
            yield (*words[:position], other, *words[position + 1 :])


def _names_within(index: Index, kind: str, words: Words) -> list[Entry]:
    """The longest names that the words hold in a row: `E. coli` in `E. coli K-12`."""
    for size in range(len(words) - 1, max(0, len(words) - _MAX_VARIED_WORDS), -1):
        runs = [words[start : start + size] for start in range(len(words) - size + 1)]
        runs = [run for run in runs if len("".join(run)) > 2]
        forms = (form for run in runs for form in (run, *rewordings(kind, run)))
        if entries := index.exact(_keys(forms), _MAX_VARIED):
            return entries
    return []


def _everyday_species(index: Index, text: str, words: Words, name: Words) -> dict[str, Match]:
    """The species that an everyday word such as `patients` or `murine` stands for."""
    concept_id = f"NCBITaxon:{everyday_taxon(name)}"
    matches = {}
    for concept in index.concepts(concept_id) if everyday_taxon(name) else ():
        if concept.id == concept_id:
            count = 1 + len(concept.synonyms)
            entry = Entry(text, name, PREFERRED, concept.id, concept.name, count, "")
            matches[entry.id] = _flagged(
                compare(index, "Species", text, words, entry), everyday_word=1
            )
    return matches
