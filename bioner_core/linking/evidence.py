"""A mention's candidate concepts, each with all that speaks for it, as a row of numbers."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from bioner_core.linking.background import background
from bioner_core.linking.context import Context, stems_of
from bioner_core.linking.genes import (
    MOST_NAMESAKES,
    has_numbered_members,
    identity,
    is_family_name,
    orthologues,
)
from bioner_core.linking.index import RELATED, SYNONYM, Entry, Index
from bioner_core.linking.matching import (
    MOST_EXACT,
    exact_matches,
    match_order,
    match_with,
    near_matches,
)
from bioner_core.linking.memory import Memory
from bioner_core.linking.names import LONGEST_NAME, Words, any_order, words_of
from bioner_core.linking.signs import Match, Signs, compare
from bioner_core.linking.species import NamedSpecies
from bioner_core.linking.species_evidence import GeneContext, SpeciesChoice
from bioner_core.linking.usage import Usage

KINDS = ("Chemical", "Disease", "Gene", "Species", "CellLine")
"""The types that have conventions of their own. Any other has the empty kind."""
# A vocabulary that has the concept uses the ids that the ranker has seen in its training.
_PROBES = {
    "Chemical": "MESH:D001241",
    "Disease": "MESH:D006973",
    "Gene": "NCBIGene:7157",
    "Species": "NCBITaxon:9606",
    "CellLine": "CVCL_0030",
}
_USUAL_IDS = ("MESH:", "NCBIGene:", "NCBITaxon:", "CVCL_")
# Cellosaurus began with the lines in common use, and MeSH gives a descriptor to what is common.
_PROMINENT_ID = re.compile(r"CVCL_0\d{3}|MESH:D\d{6}")
_EARLY_ID = re.compile(r"CVCL_\d{4}|MESH:D\d+")
_ABBREVIATION = re.compile(r"[A-Z]|(?=.+[A-Z\d])\S{2,8}|[A-Z][a-z]{1,2}")
_MOST_COMPARED_NAMES = 12
_NO_USAGE = Usage()
_words = lru_cache(20_000)(words_of)


class Query(NamedTuple):
    """All that the choice of a mention's concept depends on, besides its document."""

    type: str
    text: str
    name: str
    """The text, with its abbreviations written out."""
    short: str = ""
    """The name's abbreviation in this document."""
    species_before: str = ""


class Evidence(NamedTuple):
    """From the document and from the other candidates. Each is from 0 to about 1."""

    has_short_form: float
    short_form_fits: float
    only_short_form_fits: float
    long_form_covered: float
    """By one of the concept's names, where only the abbreviation matches."""
    undefined_abbreviation: float
    document_covers: float
    """The document has the words of one of the concept's full names."""
    named_elsewhere: float
    implied: float
    exact_rival: float
    exact_concepts: float
    preferred_rival: float
    behind_best_cover: float
    leftover_droppable: float
    many_words: float
    abbreviates: float
    """The mention's letters are those of another mention, which names the concept."""
    family_name: float
    numbered_members: float


class Priors(NamedTuple):
    """What is known by a concept's id. All are 0 in a vocabulary with other ids."""

    has_priors: float = 0
    unusual_id: float = 0
    prominence: float = 0
    behind_best_prominence: float = 0
    times_used: float = 0
    least_word_share: float = 0
    mean_word_share: float = 0
    most_word_share: float = 0
    words_with_share: float = 0
    words_seen: float = 0


INPUTS = (*KINDS, *Signs._fields, *Evidence._fields, *Priors._fields)
_NO_PRIORS = Priors()


class Candidates(NamedTuple):
    matches: list[Match]
    """One for each concept, or for each gene with all of its orthologues."""
    rows: list[tuple[float, ...]]
    """For each match, the values of `INPUTS`."""
    species: Callable[[Match], SpeciesChoice] | None = None
    """For a gene."""


class _Found(NamedTuple):
    """Matches by their `identity`, and by how they were found."""

    all: dict[str, Match]
    by_name: dict[str, Match]
    by_short_form: dict[str, Match]
    implied: str
    abbreviated: dict[str, Match]


class Gatherer:
    """For the mentions of one document."""

    def __init__(self, context: Context, usage: Mapping[str, Usage]) -> None:
        self._context, self._usage = context, usage
        self._names_of: defaultdict[str, set[str]] = defaultdict(set)
        self._long_names: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        """By type and first letter."""
        self.genes: GeneContext | None = None

    def note(self, index: Index, kind: str, query: Query) -> None:
        """Each mention is noted first, since one name for a concept speaks for another."""
        matches = exact_matches(index, kind, query.name)
        for match in matches.values():
            self._names_of[identity(index, match.entry)].add(any_order(_words(query.name)))
        long_names = self._long_names[query.type, query.name[:1].lower()]
        is_long = not (query.short or _ABBREVIATION.fullmatch(query.name))
        if matches and is_long and kind != "Gene" and len(long_names) < _MOST_COMPARED_NAMES:
            long_names.append(query.name)

    def candidates(
        self, index: Index, kind: str, query: Query, memory: Memory, *, thorough: bool = False
    ) -> Candidates:
        """Near matches are sought only where no name is exact, unless `thorough`."""
        words, usage = _words(query.name), self._usage.get(kind, _NO_USAGE)
        if not words or len(query.name) > LONGEST_NAME:
            return Candidates([], [])
        by_name, by_short = (self._exact(index, kind, text) for text in (query.name, query.short))
        by_id = by_short | by_name
        if thorough or not (by_name or (by_short and kind == "Gene")):
            near = self._of_likely_species(near_matches(index, kind, query.name))
            # Another spelling, or the name of a salt, can only be found this way.
            by_name = by_name or {key: match for key, match in near.items() if match.is_exact}
            by_id = near | _in_memory(index, kind, query.name, memory, near) | by_id
        implied = _implied(index, query.name, self._context.implied) if kind == "Disease" else ""
        has_priors, abbreviated = _has_usual_ids(index, kind), self._abbreviated(index, kind, query)
        # What corpora make of a word never overrules a name that the vocabulary has in full.
        is_named = not _is_undefined(query) and any(map(_is_full_name, by_name.values()))
        suggested = (
            usage.suggested(words) if has_priors and not (is_named or kind == "Gene") else []
        )
        for concept_id in filter(None, [*suggested, *abbreviated, implied]):
            if concept_id not in by_id and (
                match := match_with(index, kind, query.name, concept_id)
            ):
                by_id[concept_id] = match
        found = _Found(
            all=_by_identity(index, by_id),
            by_name=_by_identity(index, by_name),
            by_short_form=_by_identity(index, by_short),
            implied=implied,
            abbreviated=abbreviated,
        )
        if not found.all:
            return Candidates([], [])
        columns = (
            [tuple(kind == each for each in KINDS)] * len(found.all),
            [match.signs for match in found.all.values()],
            self._evidence(index, kind, query, found, usage),
            _priors(words, found.all, usage) if has_priors else [_NO_PRIORS] * len(found.all),
        )
        rows = [sum(parts, ()) for parts in zip(*columns, strict=True)]
        species = partial(self._species, index, query, by_id) if index.has_species else None
        return Candidates(list(found.all.values()), rows, species)

    def _species(
        self, index: Index, query: Query, matches: dict[str, Match], match: Match
    ) -> SpeciesChoice:
        context = self.genes = self.genes or GeneContext(NamedSpecies(self._context.text, {}))
        genes = orthologues(index, match.entry)
        if len(genes) > MOST_NAMESAKES // 2:
            genes = orthologues(index, match.entry, frozenset(context.likely_taxa))
        symbol = query.short or query.text
        return context.choice(index, query.name, symbol, query.species_before, genes, matches)

    def _abbreviated(self, index: Index, kind: str, query: Query) -> dict[str, Match]:
        """The concepts of the document's names that an abbreviation without a definition fits."""
        found: dict[str, Match] = {}
        letters = re.sub(r"[\W_]", "", query.name.removesuffix("s").lower())
        for name in (
            self._long_names.get((query.type, letters[:1]), ()) if _is_undefined(query) else ()
        ):
            if LCSseq.similarity(letters, name.lower()) == len(letters):
                found |= exact_matches(index, kind, name)
        return found

    def _exact(self, index: Index, kind: str, text: str) -> dict[str, Match]:
        found = exact_matches(index, kind, text) if text else {}
        if self.genes and len(found) >= MOST_EXACT // 2:
            species = frozenset(self.genes.likely_taxa)
            found = exact_matches(index, kind, text, species)
        return self._of_likely_species(found)

    def _of_likely_species(self, matches: dict[str, Match]) -> dict[str, Match]:
        """A fly's gene is no rival to a human one in a text that names no fly."""
        taxa = ("", *self.genes.likely_taxa) if self.genes else ()
        return {key: m for key, m in matches.items() if m.entry.species in taxa} or matches

    def _evidence(
        self, index: Index, kind: str, query: Query, found: _Found, usage: Usage
    ) -> Iterable[Evidence]:
        words, is_undefined = _words(query.name), _is_undefined(query)
        own_name, exact = {any_order(words)}, found.by_name or found.by_short_form
        preferred = {key for key, match in exact.items() if match.signs.preferred}
        best_cover = max(match.signs.both_covered for match in found.all.values())
        forms = list(filter(None, (query.name, query.short))) if kind == "Gene" else []
        is_family = any(map(is_family_name, forms))
        has_members = any(has_numbered_members(index, form) for form in forms)
        for key, match in found.all.items():
            only_short = key in found.by_short_form and key not in found.by_name
            is_doubtful = is_undefined and key in exact and (len(exact) > 1 or key not in preferred)
            yield Evidence(
                has_short_form=bool(query.short),
                short_form_fits=key in found.by_short_form,
                only_short_form_fits=only_short,
                long_form_covered=only_short and _holds_long_form(index, key, query.name),
                undefined_abbreviation=is_undefined,
                document_covers=is_doubtful and _spelt_out_in(index, key, self._context.stems),
                named_elsewhere=bool(self._names_of.get(key, own_name) - own_name),
                implied=key == found.implied,
                exact_rival=bool(found.by_name) and key not in found.by_name,
                exact_concepts=math.log(1 + len(exact), 8),
                preferred_rival=bool(preferred) and key not in preferred,
                behind_best_cover=best_cover - match.signs.both_covered,
                leftover_droppable=min(map(usage.droppability, match.leftover), default=1),
                many_words=math.log(len(words), 8),
                abbreviates=key in found.abbreviated,
                family_name=is_family,
                numbered_members=has_members,
            )


def _is_undefined(query: Query) -> bool:
    """It is an abbreviation that the document does not define."""
    return not query.short and bool(_ABBREVIATION.fullmatch(query.name))


def _is_full_name(match: Match) -> bool:
    return match.entry.standing != RELATED and match.entry.id.startswith(_USUAL_IDS)


def _by_identity(index: Index, matches: dict[str, Match]) -> dict[str, Match]:
    """Of a gene's matches in several species, the best stands for all."""
    if not index.has_species:
        return matches
    best: dict[str, Match] = {}
    for match in sorted(matches.values(), key=match_order):
        best.setdefault(identity(index, match.entry), match)
    return best


def _priors(words: Words, matches: dict[str, Match], usage: Usage) -> Iterable[Priors]:
    best = max((_prominence(key) for key, match in matches.items() if match.is_exact), default=0)
    seen = math.log(1 + min(usage.words.get(word, 0) for word in words), 100)
    for key in matches:
        shares = usage.shares(words, key)
        yield Priors(
            has_priors=1,
            unusual_id=not key.startswith(_USUAL_IDS),
            prominence=_prominence(key),
            behind_best_prominence=max(0, best - _prominence(key)),
            times_used=math.log(1 + usage.concepts.get(key, 0), 100),
            least_word_share=min(shares) ** 0.5,
            mean_word_share=sum(shares) / len(shares),
            most_word_share=max(shares),
            words_with_share=sum(map(bool, shares)) / len(shares),
            words_seen=seen,
        )


@lru_cache(20_000)
def _prominence(concept_id: str) -> float:
    if _EARLY_ID.fullmatch(concept_id):
        return 1 if _PROMINENT_ID.fullmatch(concept_id) else 0.5
    return background().prominence.get(concept_id, 0)


@lru_cache(100)
def _has_usual_ids(index: Index, kind: str) -> bool:
    probe = _PROBES.get(kind, "")
    return any(concept.id == probe for concept in index.concepts(probe))


@lru_cache(10_000)
def _implied(index: Index, name: str, implied: tuple[str, ...]) -> str:
    """The id of a concept whose name is exactly this one with some implied words."""
    keys = [any_order(words_of(f"{words} {name}")) for words in implied]
    return next((entry.id for entry in index.exact(keys, 1)), "") if keys else ""


@lru_cache(10_000)
def _full_names(index: Index, concept_id: str) -> list[frozenset[str]]:
    """The stems of each of its names that is no symbol."""
    names = (n for c in index.concepts(concept_id) for n in (c.name, *c.synonyms, *c.related))
    spelt_out = [name for name in names if len(name) > 8][:_MOST_COMPARED_NAMES]
    return list(filter(None, map(stems_of, spelt_out)))


def _holds_long_form(index: Index, concept_id: str, long_form: str) -> float:
    stems = stems_of(long_form)
    held = (len(stems & name) for name in _full_names(index, concept_id))
    return max(held, default=0) / max(1, len(stems))


def _spelt_out_in(index: Index, concept_id: str, stems: frozenset[str]) -> float:
    shares = (len(name & stems) / (len(name) + 0.5) for name in _full_names(index, concept_id))
    return max(shares, default=0)


def _in_memory(
    index: Index, kind: str, text: str, memory: Memory, near: dict[str, Match]
) -> dict[str, Match]:
    """A name for which a curator has chosen a concept counts as its synonym, where it is closer."""
    found: dict[str, Match] = {}
    words = _words(text)
    for other, remembered_id in memory.similar(words) if memory.used else ():
        concept_id, name = index.named(remembered_id)
        species = "".join(concept.species for concept in index.concepts(concept_id)[:1])
        entry = Entry(" ".join(other), other, SYNONYM, concept_id, name or concept_id, 1, species)
        match, rival = (
            compare(index, kind, text, words, entry),
            found.get(concept_id) or near.get(concept_id),
        )
        if not rival or match.signs.both_covered > rival.signs.both_covered:
            found[concept_id] = match
    return found
