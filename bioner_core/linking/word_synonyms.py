"""Words that can take one another's place, such as `renal` and `kidney`.

A vocabulary teaches its own, by the synonyms that differ in one word. The lexicon adds a few.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import permutations

from bioner_core.linking.names import Words, lexicon, words_of

StandIns = dict[str, dict[str, float]]
"""For each word, the others with a likeness from 0 to 1."""
_MOST_NAMES, _MOST_WORDS, _MOST_IN_A_GAP = 60, 5, 6
_LEAST_CONCEPTS, _KEPT, _MOST_PAIRS = 2, 5, 2_000_000
_LEXICON_LIKENESS = 0.7


class StandInCounter:
    def __init__(self) -> None:
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._concepts: Counter[str] = Counter()

    def add(self, names: Iterable[Words]) -> None:
        """All of one concept's names."""
        gaps: defaultdict[Words, set[str]] = defaultdict(set)
        distinct = sorted({tuple(sorted(own)) for own in names if 1 < len(own) <= _MOST_WORDS})
        for words in distinct[:_MOST_NAMES]:
            for at, word in enumerate(words):
                if len(word) > 2 and word.isalpha():
                    gaps[words[:at] + words[at + 1 :]].add(word)
        fitting = [own for own in gaps.values() if 1 < len(own) <= _MOST_IN_A_GAP]
        self._pairs.update({pair for own in fitting for pair in permutations(own, 2)})
        self._concepts.update(set[str]().union(*fitting))
        if len(self._pairs) > _MOST_PAIRS:
            self._pairs = Counter(dict(self._pairs.most_common(_MOST_PAIRS // 4)))

    def result(self) -> StandIns:
        found: StandIns = defaultdict(dict)
        for (word, other), count in sorted(self._pairs.items(), key=lambda own: (-own[1], own[0])):
            if count >= _LEAST_CONCEPTS and len(found[word]) < _KEPT:
                found[word][other] = round((count / (self._concepts[word] + 2)) ** 0.5, 2)
        return dict(found)


@cache
def common_stand_ins() -> StandIns:
    found: StandIns = defaultdict(dict)
    for target, words in lexicon()["stand_ins"].items():
        for word in words_of(words):
            found[word][words_of(target)[0]] = _LEXICON_LIKENESS
    return dict(found)


def in_plain_words(words: Words) -> Words:
    """`nephrotoxicity` as `kidney toxicity`."""
    return tuple(part for word in words for part in _compounds().get(word, (word,)))


@cache
def _compounds() -> dict[str, Words]:
    return {
        words_of(opening + ending)[0]: words_of(f"{organ} {trouble}")
        for opening, organ in lexicon()["openings"].items()
        for ending, trouble in lexicon()["endings"].items()
    }
