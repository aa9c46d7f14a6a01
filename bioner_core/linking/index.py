"""What the linker asks of a vocabulary, whichever way that is stored."""

import json
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from bioner_core.linking.concepts import Concept, bare_id
from bioner_core.linking.names import MAX_NAME_CHARS, Words, any_order, words_of
from bioner_core.linking.word_synonyms import WordSynonymCounter, WordSynonyms, common_word_synonyms

PREFERRED, SYNONYM, RELATED = range(3)
_TALLIES_FILE = "tallies.json"


class Entry(NamedTuple):
    """One of a concept's names. Stored vocabularies hold these fields, in this order."""

    name: str
    words: Words
    standing: int
    """`PREFERRED`, `SYNONYM` or `RELATED`."""
    id: str
    preferred_name: str
    names: int
    """How many names the concept has."""
    species: str


def concept_to_entries(concept: Concept) -> list[Entry]:
    distinct: dict[str, tuple[str, Words, int]] = {}
    for standing, names in enumerate(([concept.name], concept.synonyms, concept.related)):
        for name in names:
            if len(name) <= MAX_NAME_CHARS and (words := words_of(name)):
                # Inverted and plural forms would only crowd out other concepts' names.
                distinct.setdefault(any_order(words), (name, words, standing))
    return [
        Entry(name, words, standing, concept.id, concept.name, len(distinct), concept.species)
        for name, words, standing in distinct.values()
    ]


class TallyCounter:
    """Counts word synonyms and each concept's children while a vocabulary is built."""

    def __init__(self) -> None:
        self._word_synonyms, self._children = WordSynonymCounter(), Counter[str]()

    def add(self, concept: Concept, entries: Iterable[Entry]) -> None:
        self._word_synonyms.add(entry.words for entry in entries if entry.standing != RELATED)
        self._children.update(concept.parents)

    def save(self, folder: Path) -> None:
        tallies = {"stand_ins": self._word_synonyms.result(), "children": self._children}
        (folder / _TALLIES_FILE).write_text(json.dumps(tallies), encoding="utf-8")


class Tallies(NamedTuple):
    word_synonyms: WordSynonyms
    children: Counter[str]
    """How many each concept has, by its id."""

    @classmethod
    def read(cls, folder: Path) -> "Tallies":
        stored = json.loads((folder / _TALLIES_FILE).read_bytes())
        word_synonyms: WordSynonyms = stored["stand_ins"]
        for word, others in common_word_synonyms().items():
            word_synonyms[word] = word_synonyms.get(word, {}) | others
        return cls(word_synonyms, Counter(stored["children"]))


class Index(ABC):
    """Safe to use from several threads."""

    has_species = False
    """Its concepts are genes, each of one species."""
    is_small = False
    """It has a few thousand names at most."""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        """The common type that it is made for, if there is just one."""
        self.concepts = lru_cache(5000)(self._concepts)

    @cached_property
    def tallies(self) -> Tallies:
        return Tallies(common_word_synonyms(), Counter())

    def has_genes_of(self, taxon: str) -> bool:
        return False

    def word_synonyms(self, word: str) -> dict[str, float]:
        return self.tallies.word_synonyms.get(word, {})

    @abstractmethod
    def exact(
        self, keys: Collection[str], limit: int, species: Collection[str] = ()
    ) -> list[Entry]:
        """The names that have one of these keys, from `any_order` or `run_together`.

        Where there are more than `limit`, the genes of `species` are not left out.
        """

    @abstractmethod
    def similar(self, words: Words, limit: int) -> list[Entry]:
        """Names that share rare words with these, or are spelt much like them."""

    def containing(self, words: Words, limit: int) -> list[Entry]:
        """For a person's search: names that `similar` passes over, and that hold these words."""
        return []

    @abstractmethod
    def with_id(self, concept_id: str) -> list[Concept]:
        """The concepts that have this id, as their own or among their other ids."""

    def _concepts(self, concept_id: str) -> list[Concept]:
        """The one with this id, or else those that have it among their other ids."""
        concepts, bare = self.with_id(concept_id), bare_id(concept_id)
        return [concept for concept in concepts if bare_id(concept.id) == bare] or concepts

    def name_of(self, concept_id: str) -> str:
        """The concept's name, which is empty for an unknown id."""
        _, name = self.named(concept_id)
        return name

    def named(self, concept_id: str) -> tuple[str, str]:
        """The id as this vocabulary writes it, and its name. An unknown id stays, with no name."""
        concepts = self.concepts(concept_id)
        if not concepts:
            return concept_id, ""
        is_primary = bare_id(concepts[0].id) == bare_id(concept_id)
        return concepts[0].id if is_primary else concept_id, concepts[0].name
