"""Reading a compact vocabulary. Its files are memory-mapped, so processes share one copy."""

import mmap
import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path

import marisa_trie
from rapidfuzz import process
from rapidfuzz.distance import OSA

from bioner_core.linking.compact import layout
from bioner_core.linking.compact.word_search import WordSearch, mapped_array
from bioner_core.linking.concepts import Concept, bare_id
from bioner_core.linking.index import PREFERRED, RELATED, SYNONYM, Entry, Index, Tallies
from bioner_core.linking.names import Words, run_together, words_of
from bioner_core.linking.spelling import respellings

_MIN_MISSPELT_LETTERS, _MIN_PREFIX_LETTERS = 6, 3
_MAX_NEIGHBOURS, _MAX_EDITS, _MAX_MISSPELT = 80, 2, 3
_MAX_SCANNED_NAMES = 5000


class CompactIndex(Index):
    def __init__(self, folder: Path, kind: str = "") -> None:
        super().__init__(kind)
        self._folder = folder
        self._layout = layout.Layout.read(folder)
        self.has_species = bool(self._layout.species)
        self.keys = marisa_trie.Trie().mmap(str(folder / layout.KEYS_FILE))
        self._pointers = mapped_array(folder / layout.POINTERS_FILE)
        with (folder / layout.BLOCKS_FILE).open("rb") as file:
            self._blocks = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._primer = self._blocks[: self._layout.block_starts[0]]
        self._lines = lru_cache(500)(self._read_block)
        self._entry = lru_cache(10_000)(self._read_entry)

    @cached_property
    def tallies(self) -> Tallies:
        return Tallies.read(self._folder)

    def __iter__(self) -> Iterator[Concept]:
        for block in range(len(self._layout.first_ids)):
            yield from map(layout.line_to_concept, self._read_block(block))

    def has_genes_of(self, taxon: str) -> bool:
        return taxon in self._layout.species

    def exact(
        self, keys: Collection[str], limit: int, species: Collection[str] = ()
    ) -> list[Entry]:
        return self._entries(sorted(keys), limit)

    def similar(self, words: Words, limit: int) -> list[Entry]:
        if self._layout.has_words:
            return list(map(self._entry, self._word_search.pointers(words, limit)))
        if len(key := run_together(words)) < _MIN_MISSPELT_LETTERS:
            return []
        return self._entries([*respellings(key), *_misspelt(key, self._neighbours(key))], limit)

    def containing(self, words: Words, limit: int) -> list[Entry]:
        """The shortest first. It reads every key, which takes some tens of milliseconds."""
        key, longest = run_together(words), max(words, key=len)
        lines, matching_keys = self._all_keys, []
        for match in islice(re.finditer(f"{re.escape(longest)}.*", lines), _MAX_SCANNED_NAMES):
            line = lines[lines.rfind("\n", 0, match.start()) + 1 : match.end()]
            if all(word in line for word in words):
                matching_keys.append(line)
        matching_keys += islice(filter(_is_name_key, self.keys.iterkeys(key)), _MAX_SCANNED_NAMES)
        matching_keys.sort(key=lambda line: (not line.startswith(key), len(line)))
        if not matching_keys and len(key) >= _MIN_MISSPELT_LETTERS:
            matching_keys = _misspelt(key, lines.split("\n"))
        return self._entries(dict.fromkeys(matching_keys), limit)

    def with_id(self, concept_id: str) -> list[Concept]:
        bare = bare_id(concept_id)
        if (block := bisect_right(self._layout.first_ids, bare) - 1) >= 0:
            lines = self._lines(block)
            position = bisect_left(lines, bare, key=_bare_id_of_line)
            if position < len(lines) and _bare_id_of_line(lines[position]) == bare:
                return [layout.line_to_concept(lines[position])]
        return [self._concept(pointer) for pointer in self._pointers_of(layout.OTHER_ID + bare)]

    @cached_property
    def _word_search(self) -> WordSearch:
        return WordSearch(self._folder, self.word_synonyms)

    @cached_property
    def _all_keys(self) -> str:
        return "\n".join(filter(_is_name_key, self.keys.iterkeys()))

    def _neighbours(self, key: str) -> list[str]:
        """Keys that begin as this one does, for nearly as far as any key does."""
        lengths = range(_MIN_PREFIX_LETTERS, len(key) + 1)
        shared = bisect_left(lengths, True, key=lambda length: not self._has_prefix(key[:length]))
        prefixes = [key[:length] for length in lengths[max(0, shared - 2) : shared]]
        by_prefix = (islice(self.keys.iterkeys(prefix), _MAX_NEIGHBOURS) for prefix in prefixes)
        return [other for others in by_prefix for other in others if layout.REPEAT not in other]

    def _has_prefix(self, prefix: str) -> bool:
        return next(self.keys.iterkeys(prefix), None) is not None

    def _entries(self, keys: Iterable[str], limit: int) -> list[Entry]:
        pointers = (pointer for key in keys for pointer in self._pointers_of(key))
        return list(map(self._entry, dict.fromkeys(islice(pointers, limit))))

    def _pointers_of(self, key: str) -> list[int]:
        # The trie takes only what UTF-8 can hold, which a lone surrogate is not.
        if not key.isprintable() or (first := self.keys.get(key)) is None:
            return []
        numbers = [first, *(number for _, number in self.keys.items(key + layout.REPEAT))]
        return [self._pointers.item(number) for number in numbers]

    def _read_entry(self, pointer: int) -> Entry:
        concept, place = self._concept(pointer), pointer % layout.MAX_NAMES
        names = [concept.name, *concept.synonyms, *concept.related]
        standing = RELATED if place > len(concept.synonyms) else SYNONYM if place else PREFERRED
        name = names[place]
        return Entry(
            name, words_of(name), standing, concept.id, concept.name, len(names), concept.species
        )

    def _concept(self, pointer: int) -> Concept:
        block, line = divmod(pointer // layout.MAX_NAMES, self._layout.concepts_per_block)
        return layout.line_to_concept(self._lines(block)[line])

    def _read_block(self, block: int) -> list[str]:
        packed = self._blocks[slice(*self._layout.block_starts[block : block + 2])]
        return zlib.decompressobj(zdict=self._primer).decompress(packed).decode().split("\n")


def _is_name_key(key: str) -> bool:
    return layout.REPEAT not in key and not key.startswith(layout.OTHER_ID)


def _bare_id_of_line(line: str) -> str:
    return bare_id(line.partition("\t")[0])


def _misspelt(key: str, others: list[str]) -> list[str]:
    matches = process.extract(
        key, others, scorer=OSA.distance, score_cutoff=_MAX_EDITS, limit=_MAX_MISSPELT
    )
    return [other for other, _, _ in matches]
