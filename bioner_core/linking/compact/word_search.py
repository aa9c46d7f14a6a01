"""Finding the names of a compact vocabulary that share the most with a phrase."""

import math
from collections.abc import Callable, Mapping
from functools import lru_cache
from itertools import islice
from pathlib import Path

import marisa_trie
import numpy as np

from bioner_core.linking.compact import layout
from bioner_core.linking.names import Words
from bioner_core.linking.spelling import likeness

_STEM_LETTERS, _MAX_WITH_STEM, _MAX_ALIKE = 4, 400, 4
_COMMON_WORD_NAMES = 2500


def word_weight(names_with_word: int, all_names: int) -> float:
    """An IDF: a word that few names hold weighs more."""
    return math.log(1 + all_names / (1 + names_with_word))


def mapped_array(path: Path) -> np.ndarray:
    # A plain view of the same memory, since numpy's subclass makes every index slow.
    return np.asarray(np.load(path, mmap_mode="r"))


class WordSearch:
    def __init__(self, folder: Path, word_synonyms: Callable[[str], Mapping[str, float]]) -> None:
        self._words = marisa_trie.Trie().mmap(str(folder / layout.WORDS_FILE))
        self._starts = mapped_array(folder / layout.WORD_STARTS_FILE)
        self._names = mapped_array(folder / layout.WORD_NAMES_FILE)
        self._pointers = mapped_array(folder / layout.WORD_POINTERS_FILE)
        self._name_weights = mapped_array(folder / layout.NAME_WEIGHTS_FILE)
        self._word_synonyms = word_synonyms
        self._alternatives = lru_cache(10_000)(self._find_alternatives)

    def pointers(self, words: Words, limit: int) -> list[int]:
        """Pointers to the names that share the most weight with `words`, best first."""
        overlap, reached = np.zeros(len(self._pointers), np.float32), []
        for word in dict.fromkeys(words):
            alternatives = self._alternatives(word)
            before = [overlap[name_numbers] for name_numbers, _ in alternatives]
            # The best comes last and overwrites the others, so a word counts once in a name.
            for (name_numbers, weight), earlier in zip(alternatives, before, strict=True):
                overlap[name_numbers] = earlier + weight
                reached.append(name_numbers)
        if not reached:
            return []
        rare = [name_numbers for name_numbers in reached if len(name_numbers) <= _COMMON_WORD_NAMES]
        numbers = np.concatenate(rare or [min(reached, key=len)])
        scores = overlap[numbers] ** 2 / self._name_weights[numbers]
        # A name is listed once for each word that reached it.
        if len(numbers) > (kept := 4 * limit):
            is_high = scores >= np.partition(scores, -kept)[-kept]
            numbers, scores = numbers[is_high], scores[is_high]
        best = dict.fromkeys(numbers[np.lexsort((numbers, -scores))].tolist())
        return self._pointers[list(islice(best, limit))].tolist()  # type: ignore[no-any-return]

    def _find_alternatives(self, word: str) -> list[tuple[np.ndarray, float]]:
        """The names that hold the word or one like it, with its weight. The best comes last."""
        alike: list[tuple[float, str]] = []
        if len(word) >= _STEM_LETTERS:
            for length in (max(_STEM_LETTERS, len(word) - 4), _STEM_LETTERS):
                others = islice(self._words.iterkeys(word[:length]), _MAX_WITH_STEM)
                alike = sorted((likeness(word, other), other) for other in others)[-_MAX_ALIKE:]
                if alike and alike[-1][0]:
                    break
        shares = (
            {other: share for share, other in alike} | dict(self._word_synonyms(word)) | {word: 1}
        )
        alternatives = []
        for other, share in shares.items():
            if share and (number := self._words.get(other)) is not None:
                name_numbers = self._names[self._starts[number] : self._starts[number + 1]]
                alternatives.append(
                    (name_numbers, share * word_weight(len(name_numbers), len(self._pointers)))
                )
        return sorted(alternatives, key=lambda alternative: alternative[1])
