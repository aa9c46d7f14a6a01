"""The files of a compact vocabulary.

Concepts are lines of text, in the order of their bare ids, and compressed in blocks. A trie gives
each name's key a number, and an array turns that number into a pointer: the concept's line, and
the name's place in it. A vocabulary of phrases also lists, for each word, the names that hold it.
"""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from bioner_core.linking.concepts import Concept

LAYOUT_FILE, BLOCKS_FILE = "layout.json", "concepts.zlib"
KEYS_FILE, POINTERS_FILE = "keys.marisa", "pointers.npy"
WORDS_FILE, WORD_STARTS_FILE, WORD_NAMES_FILE = "words.marisa", "word-starts.npy", "word-names.npy"
WORD_POINTERS_FILE, NAME_WEIGHTS_FILE = "name-pointers.npy", "name-weights.npy"

MAX_NAMES = 256
"""Of one concept. A pointer is the concept's number times this, plus the name's place."""
REPEAT = "\t"
"""A key that several names share is in the trie once alone, and then with this and a number."""
OTHER_ID = "#"
"""In the trie, before a bare id that another source gives to a concept."""


class Layout(BaseModel):
    format_version: Literal[1] = 1
    concepts: int
    names: int
    concepts_per_block: int
    block_starts: list[int]
    """In bytes, with the file's end. Before the first lies the text that primes compression."""
    first_ids: list[str]
    """The bare id of each block's first concept."""
    species: list[str]
    """The taxa whose genes it holds."""
    has_words: bool

    @classmethod
    def read(cls, folder: Path) -> "Layout":
        return cls.model_validate_json((folder / LAYOUT_FILE).read_bytes())


def concept_to_line(concept: Concept) -> str:
    """Definitions and parents are not kept. No name may hold a tab, a line break or `|`."""
    lists = (concept.synonyms, concept.related, concept.other_ids)
    return "\t".join([concept.id, concept.name, *map("|".join, lists), concept.species]).rstrip()


def line_to_concept(line: str) -> Concept:
    concept_id, name, *lists, species = (line + "\t" * 4).split("\t")[:6]
    synonyms, related, other_ids = (listed.split("|") if listed else [] for listed in lists)
    return Concept(concept_id, name, synonyms, related, other_ids=other_ids, species=species)
