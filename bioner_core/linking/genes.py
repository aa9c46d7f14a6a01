"""A gene's orthologues in other species, and telling a gene's name from a family's."""

import re
from functools import lru_cache

from bioner_core.linking.background import family_keys
from bioner_core.linking.index import PREFERRED, Entry, Index
from bioner_core.linking.names import run_together, words_of
from bioner_core.linking.species import HUMAN

MAX_NAMESAKES = 50
_FAMILY_WORD = re.compile(r"(?i:\b(?:super|sub)?famil(?:y|ies)|\b(?:isoforms|members))$")


@lru_cache(20_000)
def orthologues(
    index: Index, entry: Entry, species: frozenset[str] = frozenset()
) -> dict[str, Entry]:
    """By taxon: this gene, and the genes of other species that go by its symbol.

    One species' aliases then serve for all. Where symbols differ, as TP53 and Trp53 do, each gene
    must list the other's.
    """
    genes = {entry.species: entry}
    keys = [run_together(words_of(entry.preferred_name))]
    namesakes = index.exact(keys, MAX_NAMESAKES, species)
    for other in sorted(namesakes, key=lambda namesake: namesake.standing):
        if other.species not in genes and (
            other.standing == PREFERRED or _has_name(index, entry.id, other.preferred_name)
        ):
            genes[other.species] = other
    return genes


def identity(index: Index, entry: Entry) -> str:
    """The concept's id; or, for a gene, one id that its orthologues share: the human one's."""
    if not entry.species:
        return entry.id
    genes = orthologues(index, entry)
    return (genes.get(HUMAN) or genes[min(genes)]).id


def _has_name(index: Index, concept_id: str, name: str) -> bool:
    names = (alias for gene in index.concepts(concept_id) for alias in gene.synonyms + gene.related)
    return name.casefold() in map(str.casefold, names)


@lru_cache(10_000)
def is_family_name(text: str) -> bool:
    """Whether it may name a family. Some such names, like VEGF, also stand for one member."""
    return says_family(text) or run_together(words_of(text)) in family_keys()


def says_family(text: str) -> bool:
    return bool(_FAMILY_WORD.search(text))


@lru_cache(10_000)
def has_numbered_members(index: Index, text: str) -> bool:
    """Whether the vocabulary has this name followed by a 1, and followed by a 2."""
    words = words_of(text)
    return all(index.exact([run_together((*words, number))], 1) for number in "12")
