"""Words that can take one another's place, such as `renal` and `kidney`.

A vocabulary teaches its own, by the synonyms that differ in one word. The lexicon adds a few.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import permutations

from bioner_core.linking.names import Words, lexicon, words_of

WordSynonyms = dict[str, dict[str, float]]
"""For each word, the others with a likeness from 0 to 1."""
_MAX_NAMES, _MAX_WORDS, _MAX_IN_A_GAP = 60, 5, 6
_MIN_CONCEPTS, _KEPT, _MAX_PAIRS = 2, 5, 2_000_000
_LEXICON_LIKENESS = 0.7


class WordSynonymCounter:
    def __init__(self) -> None:
        self._pairs: Counter[tuple[str, str]] = Counter()
        self._concepts: Counter[str] = Counter()

    def add(self, names: Iterable[Words]) -> None:
        """Count the words that differ between otherwise equal names of one concept."""
        gaps: defaultdict[Words, set[str]] = defaultdict(set)
        distinct = sorted({tuple(sorted(words)) for words in names if 1 < len(words) <= _MAX_WORDS})
        for words in distinct[:_MAX_NAMES]:
            for at, word in enumerate(words):
                if len(word) > 2 and word.isalpha():
                    gaps[words[:at] + words[at + 1 :]].add(word)
        fitting = [fillers for fillers in gaps.values() if 1 < len(fillers) <= _MAX_IN_A_GAP]
        self._pairs.update({pair for fillers in fitting for pair in permutations(fillers, 2)})
        self._concepts.update(set[str]().union(*fitting))
        if len(self._pairs) > _MAX_PAIRS:
            self._pairs = Counter(dict(self._pairs.most_common(_MAX_PAIRS // 4)))

    def result(self) -> WordSynonyms:
        """Each word's commonest substitutes, with a weight for how often it has each."""
        synonyms: WordSynonyms = defaultdict(dict)
        for (word, other), count in sorted(
            self._pairs.items(), key=lambda item: (-item[1], item[0])
        ):
            if count >= _MIN_CONCEPTS and len(synonyms[word]) < _KEPT:
                synonyms[word][other] = round((count / (self._concepts[word] + 2)) ** 0.5, 2)
        return dict(synonyms)


@cache
def common_word_synonyms() -> WordSynonyms:
    synonyms: WordSynonyms = defaultdict(dict)
    for target, words in lexicon()["stand_ins"].items():
        for word in words_of(words):
            synonyms[word][words_of(target)[0]] = _LEXICON_LIKENESS
    return dict(synonyms)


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
