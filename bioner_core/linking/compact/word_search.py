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

_STEM_LETTERS, _MOST_WITH_STEM, _MOST_ALIKE = 4, 400, 4
_COMMON_WORD_NAMES = 2500


def word_weight(holders: int, names: int) -> float:
    """A word that few names hold tells more."""
    return math.log(1 + names / (1 + holders))


def mapped_array(path: Path) -> np.ndarray:
    # A plain view of the same memory, since numpy's subclass makes every index slow.
    return np.asarray(np.load(path, mmap_mode="r"))


class WordSearch:
    def __init__(self, folder: Path, stand_ins: Callable[[str], Mapping[str, float]]) -> None:
        self._words = marisa_trie.Trie().mmap(str(folder / layout.WORDS_FILE))
        self._starts = mapped_array(folder / layout.WORD_STARTS_FILE)
        self._names = mapped_array(folder / layout.WORD_NAMES_FILE)
        self._pointers = mapped_array(folder / layout.WORD_POINTERS_FILE)
        self._name_weights = mapped_array(folder / layout.NAME_WEIGHTS_FILE)
        self._stand_ins = stand_ins
        self._alternatives = lru_cache(10_000)(self._find_alternatives)

    def pointers(self, words: Words, most: int) -> list[int]:
        """To the best names first."""
        shared, reached = np.zeros(len(self._pointers), np.float32), []
        for word in dict.fromkeys(words):
            alternatives = self._alternatives(word)
            before = [shared[holders] for holders, _ in alternatives]
            # The best comes last and overwrites the others, so a word counts once in a name.
            for (holders, weight), earlier in zip(alternatives, before, strict=True):
                shared[holders] = earlier + weight
                reached.append(holders)
        if not reached:
            return []
        rare = [holders for holders in reached if len(holders) <= _COMMON_WORD_NAMES]
        numbers = np.concatenate(rare or [min(reached, key=len)])
        scores = shared[numbers] ** 2 / self._name_weights[numbers]
        # A name is listed once for each word that reached it.
        if len(numbers) > (kept := 4 * most):
            is_high = scores >= np.partition(scores, -kept)[-kept]
            numbers, scores = numbers[is_high], scores[is_high]
        best = dict.fromkeys(numbers[np.lexsort((numbers, -scores))].tolist())
        return self._pointers[list(islice(best, most))].tolist()  # type: ignore[no-any-return]

    def _find_alternatives(self, word: str) -> list[tuple[np.ndarray, float]]:
        """The names that hold the word or one like it, with its weight. The best comes last."""
        alike: list[tuple[float, str]] = []
        if len(word) >= _STEM_LETTERS:
            for length in (max(_STEM_LETTERS, len(word) - 4), _STEM_LETTERS):
                others = islice(self._words.iterkeys(word[:length]), _MOST_WITH_STEM)
                alike = sorted((likeness(word, other), other) for other in others)[-_MOST_ALIKE:]
                if alike and alike[-1][0]:
                    break
        shares = {other: share for share, other in alike} | dict(self._stand_ins(word)) | {word: 1}
        found = []
        for other, share in shares.items():
            if share and (number := self._words.get(other)) is not None:
                holders = self._names[self._starts[number] : self._starts[number + 1]]
                found.append((holders, share * word_weight(len(holders), len(self._pointers))))
        return sorted(found, key=lambda alternative: alternative[1])
