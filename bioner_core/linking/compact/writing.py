"""Writing a compact vocabulary. The same concepts always give the same bytes."""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, chain
from pathlib import Path
from typing import Literal

import marisa_trie
import numpy as np

from bioner_core.linking.compact import layout
from bioner_core.linking.compact.word_search import word_weight
from bioner_core.linking.concepts import Concept, bare_id
from bioner_core.linking.index import RELATED, SYNONYM, Entry, TallyCounter, concept_to_entries
from bioner_core.linking.names import Words, any_order, run_together

Matching = Literal["letters", "any order", "words"]
"""A name is found by its letters in order; also by its words in any order; or also by any word."""
_BLOCK_BYTES, _PRIMER_BYTES = 3000, 32_000
_MAX_WORDS_RUN_TOGETHER = 3


def write_compact(folder: Path, concepts: Iterable[Concept], matching: Matching) -> None:
    lines, keys = list[str](), list[tuple[str, int]]()
    names, tallies = dict[int, Words](), TallyCounter()
    for concept in sorted(concepts, key=lambda concept: bare_id(concept.id)):
        if not (entries := concept_to_entries(_cleaned(concept))[: layout.MAX_NAMES]):
            continue
        first = len(lines) * layout.MAX_NAMES
        lines.append(layout.concept_to_line(_with_only(concept, entries)))
        keys += [(layout.OTHER_ID + bare_id(other), first) for other in concept.other_ids]
        for pointer, entry in enumerate(entries, start=first):
            keys += [(key, pointer) for key in _keys(entry, matching)]
            names[pointer] = entry.words
        if matching == "words":
            tallies.add(concept, entries)
    folder.mkdir(parents=True, exist_ok=True)
    tallies.save(folder)
    _write_keys(folder, keys)
    if matching == "words":
        _write_words(folder, names)
    _write_blocks(folder, lines, len(names), has_words=matching == "words")


def _cleaned(concept: Concept) -> Concept:
    def clean(name: str) -> str:
        return " ".join(name.replace("|", " ").split())

    synonyms, related = list(map(clean, concept.synonyms)), list(map(clean, concept.related))
    return replace(concept, name=clean(concept.name), synonyms=synonyms, related=related)


def _with_only(concept: Concept, entries: list[Entry]) -> Concept:
    """The concept with only the entries' names, in their order."""
    first, *others = entries
    synonyms = [entry.name for entry in others if entry.standing == SYNONYM]
    related = [entry.name for entry in others if entry.standing == RELATED]
    return replace(concept, name=first.name, synonyms=synonyms, related=related)


def _keys(entry: Entry, matching: Matching) -> list[str]:
    """As few keys as will find the entry, since keys take most of the space."""
    joined, unordered = run_together(entry.words), any_order(entry.words)
    if matching == "letters" and ", " not in entry.name:
        return [joined]
    if matching != "letters" and len(entry.name.split()) > _MAX_WORDS_RUN_TOGETHER:
        return [unordered]
    is_symbol = matching == "any order" and " " not in entry.name and not entry.name.islower()
    return [joined] if is_symbol else sorted({joined, unordered})


def _write_keys(folder: Path, keys: list[tuple[str, int]]) -> None:
    seen, pointers = Counter[str](), {}
    for key, pointer in keys:
        pointers[f"{key}{layout.REPEAT}{seen[key]}" if seen[key] else key] = pointer
        seen[key] += 1
    trie = _saved_trie(folder / layout.KEYS_FILE, pointers)
    by_number = np.zeros(len(trie), "<u4")
    for key, number in trie.iteritems():
        by_number[number] = pointers[key]
    np.save(folder / layout.POINTERS_FILE, by_number)


def _saved_trie(path: Path, keys: Iterable[str]) -> marisa_trie.Trie:
    trie = marisa_trie.Trie(sorted(keys), num_tries=5, order=marisa_trie.LABEL_ORDER)
    trie.save(str(path))
    return trie


def _write_words(folder: Path, names: dict[int, Words]) -> None:
    """Writes the inverted index: each word's names, and each name's total weight."""
    names_by_word = defaultdict(list)
    for number, words in enumerate(names.values()):
        for word in set(words):
            names_by_word[word].append(number)
    trie = _saved_trie(folder / layout.WORDS_FILE, names_by_word)
    in_order = [names_by_word[trie.restore_key(number)] for number in range(len(trie))]
    weights = {
        word: word_weight(len(numbers), len(names)) for word, numbers in names_by_word.items()
    }
    name_weights = [sum(weights[word] for word in sorted(set(words))) for words in names.values()]
    for name, values, kind in (
        (layout.WORD_STARTS_FILE, list(accumulate(map(len, in_order), initial=0)), "<u4"),
        (layout.WORD_NAMES_FILE, list(chain.from_iterable(in_order)), "<u4"),
        (layout.WORD_POINTERS_FILE, list(names), "<u4"),
        (layout.NAME_WEIGHTS_FILE, name_weights, "<f2"),
    ):
        np.save(folder / name, np.array(values, kind))


def _write_blocks(folder: Path, lines: list[str], names: int, *, has_words: bool) -> None:
    size = sum(map(len, lines))
    per_block = max(1, _BLOCK_BYTES * len(lines) // max(1, size))
    # Small blocks are quick to read, and compress well if they can refer to a sample of the whole.
    primer = "\n".join(lines[:: size // _PRIMER_BYTES + 1]).encode()[-_PRIMER_BYTES:]
    parts = [primer]
    for start in range(0, len(lines), per_block):
        compressor = zlib.compressobj(9, zdict=primer)
        text = "\n".join(lines[start : start + per_block])
        parts.append(compressor.compress(text.encode()) + compressor.flush())
    (folder / layout.BLOCKS_FILE).write_bytes(b"".join(parts))
    concepts = list(map(layout.line_to_concept, lines))
    described = layout.Layout(
        concepts=len(lines),
        names=names,
        concepts_per_block=per_block,
        block_starts=list(accumulate(map(len, parts))),
        first_ids=[bare_id(concept.id) for concept in concepts[::per_block]],
        species=sorted({concept.species for concept in concepts} - {""}),
        has_words=has_words,
    )
    (folder / layout.LAYOUT_FILE).write_text(described.model_dump_json(), encoding="utf-8")
