"""From a string to the concepts that it may name, each with its best-matching name."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import combinations

from bioner_core.linking.index import PREFERRED, Entry, Index, concept_to_entries
from bioner_core.linking.match_features import Match, best_cover, compare
from bioner_core.linking.names import LONGEST_NAME, Words, any_order, run_together, words_of
from bioner_core.linking.rewordings import readings, without_gene_prefix
from bioner_core.linking.species import everyday_taxon
from bioner_core.linking.word_synonyms import in_plain_words

MOST_EXACT = 100
_MOST_SIMILAR, _MOST_VARIED, _MOST_INEXACT = 10, 12, 8
_MOST_VARIED_WORDS, _MOST_COMPARED_WORDS = 6, 20
# Their names are phrases, which authors word as they like. The empty kind is any other type.
_PHRASED_KINDS = ("Disease", "")


@lru_cache(10_000)
def exact_matches(
    index: Index, kind: str, text: str, species: frozenset[str] = frozenset()
) -> dict[str, Match]:
    """By concept id: the concepts that have this very name, in one of its spellings."""
    if len(text) > LONGEST_NAME or not (words := words_of(text)):
        return {}
    entries = index.exact(_keys([words]), MOST_EXACT, species)
    if not entries or kind == "Gene":
        others = _keys(readings(kind, words)) - _keys([words])
        entries += index.exact(others, MOST_EXACT, species)
    compared = (compare(index, kind, text, words, entry) for entry in entries)
    found = _best_of_each(match for match in compared if match.is_exact)
    if kind == "Species":
        return found | _everyday_species(index, text, words, words)
    if kind == "Gene" and not found and (rest := without_gene_prefix(text)):
        found = exact_matches(index, kind, rest, species)
        return {key: _flagged(match, prefix_dropped=1) for key, match in found.items()}
    return found


@lru_cache(3000)
def near_matches(index: Index, kind: str, text: str) -> dict[str, Match]:
    """By concept id: those whose names are much like the text, or are a part of it."""
    if len(text) > LONGEST_NAME or not 0 < len(words := words_of(text)) <= _MOST_COMPARED_WORDS:
        return {}
    entries = index.similar(words, _MOST_SIMILAR)
    if kind in _PHRASED_KINDS:
        varied = list[Entry]()
        for size in range(min(len(words) + 1, _MOST_VARIED_WORDS), 0, -1):
            forms = {words, in_plain_words(words)}
            keys = {any_order(each) for form in forms for each in _variations(index, form, size)}
            if len(varied) < _MOST_VARIED:
                varied += index.exact(keys, _MOST_VARIED - len(varied))
        entries += varied
    else:
        entries += _within(index, kind, words)
    closest: dict[str, Entry] = {}
    for entry in sorted(entries, key=lambda entry: -best_cover(index, words, entry.words).both):
        if len(closest) < _MOST_INEXACT:
            closest.setdefault(entry.id, entry)
    found = {key: compare(index, kind, text, words, entry) for key, entry in closest.items()}
    if kind == "Species":
        return found | _everyday_species(index, text, words, words[-1:])
    return found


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
    """The best is the least."""
    signs = match.signs
    return -signs.both_covered, match.entry.standing, -signs.same_letters, -signs.same_case


def _best_of_each(matches: Iterable[Match]) -> dict[str, Match]:
    best: dict[str, Match] = {}
    for match in sorted(matches, key=match_order):
        best.setdefault(match.entry.id, match)
    return best


def _flagged(match: Match, **flags: float) -> Match:
    return match._replace(signs=match.signs._replace(**flags))


def _variations(index: Index, words: Words, size: int) -> Iterator[Words]:
    """With all but so many words left out, and with one or two replaced."""
    words = words[-_MOST_VARIED_WORDS:]
    for kept in combinations(words, size):
        yield kept
        if size <= 2 or size == len(words):
            for once in _replaced(index, kept):
                yield once
                if size == 2 and kept == words[-2:]:
                    yield from _replaced(index, once)


def _replaced(index: Index, words: Words) -> Iterator[Words]:
    for at, word in enumerate(words):
        for other in index.stand_ins(word):
            yield (*words[:at], other, *words[at + 1 :])


def _within(index: Index, kind: str, words: Words) -> list[Entry]:
    """The longest names that the words hold in a row: `E. coli` in `E. coli K-12`."""
    for size in range(len(words) - 1, max(0, len(words) - _MOST_VARIED_WORDS), -1):
        runs = [words[at : at + size] for at in range(len(words) - size + 1)]
        runs = [run for run in runs if len("".join(run)) > 2]
        forms = (form for run in runs for form in (run, *readings(kind, run)))
        if entries := index.exact(_keys(forms), _MOST_VARIED):
            return entries
    return []


def _everyday_species(index: Index, text: str, words: Words, name: Words) -> dict[str, Match]:
    concept_id = f"NCBITaxon:{everyday_taxon(name)}"
    found = {}
    for concept in index.concepts(concept_id) if everyday_taxon(name) else ():
        if concept.id == concept_id:
            count = 1 + len(concept.synonyms)
            entry = Entry(text, name, PREFERRED, concept.id, concept.name, count, "")
            found[entry.id] = _flagged(
                compare(index, "Species", text, words, entry), everyday_word=1
            )
    return found
