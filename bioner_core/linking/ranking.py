"""From candidates' features to the probability that each is the right concept."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from bioner_core import paths
from bioner_core.linking.candidates import INPUTS, CandidateGenerator, Candidates
from bioner_core.linking.concepts import Concept, bare_id
from bioner_core.linking.context import Context
from bioner_core.linking.evidence import Query
from bioner_core.linking.index import Entry, Index
from bioner_core.linking.memory import Memory
from bioner_core.linking.names import MAX_NAME_CHARS, words_of
from bioner_core.linking.rules import HUMAN_BY_DEFAULT, USED_BY_CURATOR
from bioner_core.linking.species import HUMAN
from bioner_core.linking.species_evidence import SpeciesChoice, SpeciesEvidence
from bioner_core.linking.usage import bundled_usage

WEIGHTS_FILE = "assets/linking/ranking.json"
_MAX_RESULTS, _PLAUSIBLE = 20, 0.02
# For a gene that is too improbable for its species to be worth working out.
_ANY_SPECIES = 0.3
NETWORK_INPUTS = {"concepts": INPUTS, "species": SpeciesEvidence._fields}


class RankedConcept(NamedTuple):
    id: str
    name: str
    probability: float
    is_exact: bool


@dataclass(frozen=True)
class Network:
    """One hidden layer. It gives a candidate's log odds against there being no right concept."""

    hidden_weights: np.ndarray
    hidden_biases: np.ndarray
    output_weights: np.ndarray
    output_bias: float

    def probabilities(self, rows: Sequence[Sequence[float]], added: Sequence[float]) -> list[float]:
        """A softmax over the rows and "none of them", so the sum is below 1. `added` are logits."""
        inputs = np.fromiter(chain.from_iterable(rows), float).reshape(len(rows), -1)
        hidden = np.maximum(0, inputs @ self.hidden_weights + self.hidden_biases)
        odds = np.exp(hidden @ self.output_weights + self.output_bias + added)
        return list((odds / (1 + odds.sum())).tolist())


@cache
def _network(name: str) -> Network:
    stored = json.loads(paths.bundled(WEIGHTS_FILE).read_bytes())[name]
    return Network(
        np.array([stored["hidden_weights"][feature] for feature in NETWORK_INPUTS[name]]),
        np.array(stored["hidden_biases"]),
        np.array(stored["output_weights"]),
        stored["output_bias"],
    )


def rank(candidates: Candidates, memory: Memory) -> list[RankedConcept]:
    """The likeliest first. A gene's probability is that of the gene, times that of the species."""
    if not candidates.matches:
        return []

    pairs = zip(candidates.matches, candidates.added, strict=True)
    added = [rule_bonus + _curator_bonus(match.entry, memory) for match, rule_bonus in pairs]
    probabilities = _network("concepts").probabilities(candidates.rows, added)
    ranked, species_threshold = [], min(_PLAUSIBLE, max(probabilities))
    for match, probability in zip(candidates.matches, probabilities, strict=True):
        shares: list[tuple[Entry | None, float]] = [(match.entry, 1)]
        if candidates.species and probability >= species_threshold:
            choice = candidates.species(match.entry)
            shares = list(zip(choice.genes, species_probabilities(choice, memory), strict=True))
        elif candidates.species:
            shares = [(match.entry, _ANY_SPECIES)]
        ranked += [
            RankedConcept(entry.id, entry.preferred_name, probability * share, match.is_exact)
            for entry, share in shares
            if entry
        ]
    return sorted(ranked, key=lambda concept: (-concept.probability, concept.id))


def species_probabilities(choice: SpeciesChoice, memory: Memory) -> list[float]:
    added = [
        _curator_bonus(gene, memory) + HUMAN_BY_DEFAULT * row.human * row.no_organism_named
        for gene, row in zip(choice.genes, choice.rows, strict=True)
    ]
    return _network("species").probabilities(choice.rows, added)


def _curator_bonus(entry: Entry | None, memory: Memory) -> float:
    """The log odds that a concept gains because a curator has used it in this project."""
    is_used = memory.used and entry and bare_id(entry.id) in memory.used
    return USED_BY_CURATOR if is_used else 0


def search(
    index: Index, text: str, memory: Memory | None = None, *, first: Sequence[str] = ()
) -> list[Concept]:
    """For a person to choose from: by id, then as chosen before, then by rank."""
    memory, words = memory or Memory(), words_of(text)
    remembered = [concept_id for ids in memory.choices(words) for concept_id in ids]
    ranked_ids = _best_fitting(index, text, memory) if words and len(text) <= MAX_NAME_CHARS else []
    ids = (*first, text, *remembered, *ranked_ids)
    concepts = {concept.id: concept for concept_id in ids for concept in index.concepts(concept_id)}
    return list(concepts.values())


def _best_fitting(index: Index, text: str, memory: Memory) -> list[str]:
    """Concept ids for a typed search: likely ones, then those whose names contain its words."""
    generator, kind = CandidateGenerator(Context(text, []), bundled_usage()), index.kind
    query = Query(kind, text, text)
    ranked = rank(generator.candidates(index, kind, query, memory, thorough=True), memory)
    good = [
        concept.id for concept in ranked if concept.is_exact or concept.probability >= _PLAUSIBLE
    ]
    # What is typed is often the start of a name, or a part of it.
    containing = index.containing(words_of(text), _MAX_RESULTS)
    longer = [entry.id for entry in sorted(containing, key=lambda entry: entry.species != HUMAN)]
    return list(dict.fromkeys([*good, *longer, *(concept.id for concept in ranked)]))[:_MAX_RESULTS]
