"""Generating a mention's candidate concepts, each with its features for the ranker."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from bioner_core.linking.context import Context
from bioner_core.linking.evidence import Evidence, MatchGroups, Query, evidence_of
from bioner_core.linking.genes import (
    MAX_NAMESAKES,
    identity,
    orthologues,
)
from bioner_core.linking.index import RELATED, SYNONYM, Entry, Index
from bioner_core.linking.match_features import Match, MatchFeatures, compare
from bioner_core.linking.matching import (
    MAX_EXACT,
    exact_matches,
    match_order,
    match_with,
    near_matches,
)
from bioner_core.linking.memory import Memory
from bioner_core.linking.names import MAX_NAME_CHARS, any_order, cached_words, words_of
from bioner_core.linking.priors import USUAL_IDS, Priors, has_usual_ids, priors_of
from bioner_core.linking.rules import rule_log_odds
from bioner_core.linking.species import NamedSpecies
from bioner_core.linking.species_evidence import GeneContext, SpeciesChoice
from bioner_core.linking.usage import Usage, counted_words

KINDS = ("Chemical", "Disease", "Gene", "Species", "CellLine")
"""The types that have linking rules of their own. Any other type has the kind ""."""
INPUTS = (*KINDS, *MatchFeatures._fields, *Evidence._fields, *Priors._fields)
_NO_PRIORS = Priors()
_NO_USAGE = Usage()
_MAX_LONG_NAMES = 12


class Candidates(NamedTuple):
    matches: list[Match]
    """One for each concept, or for each gene with all of its orthologues."""
    rows: list[tuple[float, ...]]
    """For each match, the values of `INPUTS`."""
    added: Sequence[float] = ()
    """For each match, the log odds that are added by rule."""
    species: Callable[[Entry], SpeciesChoice] | None = None


"""For genes: gives the species that a gene could belong to, with their features."""


class CandidateGenerator:
    """Generates candidates for the mentions of one document."""

    def __init__(self, context: Context, usage: Mapping[str, Usage]) -> None:
        self._context, self._usage = context, usage
        self._names_of: defaultdict[str, set[str]] = defaultdict(set)
        self._long_names: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        """By type and first letter."""
        self.genes: GeneContext | None = None

    def note(self, index: Index, kind: str, query: Query) -> None:
        """Call for every mention before `candidates`: one mention can be evidence for another."""
        matches = exact_matches(index, kind, query.name)
        for match in matches.values():
            self._names_of[identity(index, match.entry)].add(any_order(cached_words(query.name)))
        long_names = self._long_names[query.type, query.name[:1].lower()]
        is_long = not (query.short or query.is_undefined)
        if matches and is_long and kind != "Gene" and len(long_names) < _MAX_LONG_NAMES:
            long_names.append(query.name)

    def candidates(
        self, index: Index, kind: str, query: Query, memory: Memory, *, thorough: bool = False
    ) -> Candidates:
        """Near matches are sought only where no name is exact, unless `thorough`."""
        words, usage = cached_words(query.name), self._usage.get(kind, _NO_USAGE)
        if not words or len(query.name) > MAX_NAME_CHARS:
            return Candidates([], [])
        by_name, by_short = (self._exact(index, kind, text) for text in (query.name, query.short))
        by_id = by_short | by_name
        if thorough or not (by_name or (by_short and kind == "Gene")):
            near = self._of_likely_species(near_matches(index, kind, query.name))
            # Another spelling, or the name of a salt, can only be found this way.
            by_name = by_name or {
                concept_id: match for concept_id, match in near.items() if match.is_exact
            }
            by_id = near | _in_memory(index, kind, query.name, memory, near) | by_id
        implied = _implied(index, query.name, self._context.implied) if kind == "Disease" else ""
        has_priors, abbreviated = has_usual_ids(index, kind), self._abbreviated(index, kind, query)
        # What corpora take a word to mean never overrules a name that the vocabulary has in full.
        is_named = not query.is_undefined and any(map(_is_full_name, by_name.values()))
        counted = counted_words(kind, query.name)
        suggested = usage.suggested(counted) if has_priors and not is_named else []
        for concept_id in filter(None, [*suggested, *abbreviated, implied]):
            match = by_id.get(concept_id) or match_with(index, kind, query.name, concept_id)
            if match:
                by_id[concept_id] = match
        groups = MatchGroups(
            all=_by_identity(index, by_id),
            by_name=_by_identity(index, by_name),
            by_short_form=_by_identity(index, by_short),
            implied=implied,
            abbreviated=abbreviated,
        )
        if not groups.all:
            return Candidates([], [])
        columns = (
            [tuple(kind == known_kind for known_kind in KINDS)] * len(groups.all),
            [match.features for match in groups.all.values()],
            evidence_of(index, kind, query, groups, usage, self._context, self._names_of),
            priors_of(counted, groups.all, usage) if has_priors else [_NO_PRIORS] * len(groups.all),
        )
        rows = [sum(parts, ()) for parts in zip(*columns, strict=True)]
        species = partial(self._species, index, query, by_id) if index.has_species else None
        added = [
            rule_log_odds(index, kind, words, match, is_own_name=key in groups.by_name)
            for key, match in groups.all.items()
        ]
        return Candidates(list(groups.all.values()), rows, added, species)

    def species_of(self, index: Index, query: Query, gene: Entry) -> SpeciesChoice:
        """The species to choose among, for a gene that is already known to be the right one."""
        return self._species(index, query, self._exact(index, "Gene", query.name), gene)

    def _species(
        self, index: Index, query: Query, matches: dict[str, Match], gene: Entry
    ) -> SpeciesChoice:
        context = self.genes = self.genes or GeneContext(NamedSpecies(self._context.text, {}))
        genes = orthologues(index, gene)
        if len(genes) > MAX_NAMESAKES // 2:
            genes = orthologues(index, gene, frozenset(context.likely_taxa))
        symbol = query.short or query.text
        return context.choice(index, query.name, symbol, query.species_before, genes, matches)

    def _abbreviated(self, index: Index, kind: str, query: Query) -> dict[str, Match]:
        """The concepts of the document's names that an abbreviation without a definition fits."""
        if not query.is_undefined:
            return {}
        matches: dict[str, Match] = {}
        letters = re.sub(r"[\W_]", "", query.name.removesuffix("s").lower())
        for name in self._long_names.get((query.type, letters[:1]), ()):
            if LCSseq.similarity(letters, name.lower()) == len(letters):
                matches |= exact_matches(index, kind, name)
        return matches

    def _exact(self, index: Index, kind: str, text: str) -> dict[str, Match]:
        matches = exact_matches(index, kind, text) if text else {}
        if self.genes and len(matches) >= MAX_EXACT // 2:
            species = frozenset(self.genes.likely_taxa)
            matches = exact_matches(index, kind, text, species)
        return self._of_likely_species(matches)

    def _of_likely_species(self, matches: dict[str, Match]) -> dict[str, Match]:
        """A fly's gene is no rival to a human one in a text that names no fly."""
        taxa = ("", *self.genes.likely_taxa) if self.genes else ()
        return {
            key: match for key, match in matches.items() if match.entry.species in taxa
        } or matches


def _is_full_name(match: Match) -> bool:
    """An exact name of a concept with a usual id. `Alcohols` is no full name for alcohol."""
    is_loose = match.entry.standing == RELATED or match.features.singular_for_plural
    return not is_loose and match.entry.id.startswith(USUAL_IDS)


def _by_identity(index: Index, matches: dict[str, Match]) -> dict[str, Match]:
    """Of a gene's matches in several species, the best stands for all."""
    if not index.has_species:
        return matches
    best: dict[str, Match] = {}
    for match in sorted(matches.values(), key=match_order):
        best.setdefault(identity(index, match.entry), match)
    return best


@lru_cache(10_000)
def _implied(index: Index, name: str, implied: tuple[str, ...]) -> str:
    """The id of a concept whose name is this one plus words that the topic implies, or ""."""
    keys = [any_order(words_of(f"{words} {name}")) for words in implied]
    return next((entry.id for entry in index.exact(keys, 1)), "") if keys else ""


def _in_memory(
    index: Index, kind: str, text: str, memory: Memory, near: dict[str, Match]
) -> dict[str, Match]:
    """Matches through names that a curator has linked, where those are closer than `near`'s."""
    matches: dict[str, Match] = {}
    words = cached_words(text)
    for other, remembered_id in memory.similar(words) if memory.used else ():
        concept_id, name = index.named(remembered_id)
        species = "".join(concept.species for concept in index.concepts(concept_id)[:1])
        entry = Entry(" ".join(other), other, SYNONYM, concept_id, name or concept_id, 1, species)
        match = compare(index, kind, text, words, entry)
        rival = matches.get(concept_id) or near.get(concept_id)
        if not rival or match.features.both_covered > rival.features.both_covered:
            matches[concept_id] = match
    return matches
