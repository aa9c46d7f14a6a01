"""Lists of known names, which an encoder reads beside the text.

Each word is marked with the lists in which it begins a name, and those in which it continues one.
The marks are hints that the model learns to weigh: `CAT` is a listed gene, and so is `cat`.
An encoder stores its own copy of the lists, so its results never change with the vocabularies.
"""

from collections.abc import Mapping, Sequence
from enum import IntFlag, auto
from itertools import accumulate
from typing import Self

import marisa_trie
import numpy as np

from bioner_core.models.quantisation import Tensors

KEYS_TENSOR, LISTS_TENSOR = "name_lists.keys", "name_lists.lists"
LONGEST_KEY = 48
NEVER_LISTED = "?"
"""A key that no name holds."""


class NameList(IntFlag):
    CHEMICAL = auto()
    CHEMICAL_SYMBOL = auto()
    DISEASE = auto()
    DISEASE_SYMBOL = auto()
    GENE_SYMBOL = auto()
    GENE_OTHER_NAME = auto()
    SPECIES = auto()
    SPECIES_EPITHET = auto()
    CELL_LINE = auto()


_LIST_COUNT = len(NameList)
MARK_COUNT = 2 * _LIST_COUNT

# Keys run words together, so without this `in a` would be the gene INA.
_FUNCTION_WORDS = frozenset(
    "an and are as at be been but by for from had has have in into is it not of on or than that "  # noqa: SIM905
    "the their these this to was we were which with".split()
)


class NameLists:
    """A name's key is its words' keys run together, so `MCF-7` and `MCF7` are one name."""

    def __init__(self, tensors: Tensors) -> None:
        self.tensors = tensors
        self._trie = marisa_trie.Trie().frombytes(tensors[KEYS_TENSOR].tobytes())
        # Indexing a memoryview gives plain integers, several times as fast as an array does.
        self._lists = tensors[LISTS_TENSOR].data

    @classmethod
    def of_keys(cls, lists_by_key: Mapping[str, int]) -> Self:
        trie = marisa_trie.Trie(lists_by_key)
        lists = np.zeros(len(trie), np.uint16)
        for key, number in trie.iteritems():
            lists[number] = lists_by_key[key]
        return cls({KEYS_TENSOR: np.frombuffer(trie.tobytes(), np.uint8), LISTS_TENSOR: lists})

    def __contains__(self, key: str) -> bool:
        return key in self._trie

    def marks(self, keys: Sequence[str]) -> list[int]:
        """For each word, a bit for each list in which it begins a name, then for continuing one."""
        joined, starts = "".join(keys), [0, *accumulate(map(len, keys))]
        content = [i for i, key in enumerate(keys) if key and key not in _FUNCTION_WORDS]
        # A name may also end before a plural's s.
        ending_at = {
            starts[i + 1] - 1: i for i in content if len(keys[i]) > 3 and keys[i][-1] == "s"
        }
        ending_at |= {starts[i + 1]: i for i in content}
        marks, prefixes = [0] * len(keys), self._trie.iter_prefixes_with_ids
        for first in content:
            start = starts[first]
            for name, number in prefixes(joined[start : start + LONGEST_KEY]):
                if (last := ending_at.get(start + len(name))) is not None:
                    lists = self._lists[number]
                    marks[first] |= lists
                    for later in range(first + 1, last + 1):
                        marks[later] |= lists << _LIST_COUNT
        return marks
