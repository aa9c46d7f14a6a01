"""From words to an encoder's input. Each word is cut by itself, so its pieces are always known."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from tokenizers import Tokenizer

from bioner_core.models.name_lists import NameLists
from bioner_core.text.segments import Segments
from bioner_core.text.spelling import word_key

SHAPE_COUNT = 12
NO_SHAPE = 0
SHAPE_BITS = 4
"""An input's `shapes` hold a word's shape in so many bits, and above them its name lists' marks."""
# A longer word, such as a DNA sequence, is judged by its beginning. It is still marked whole.
MOST_PIECES = 16
_MOST_WORD_CHARS = 100


class CutWord(NamedTuple):
    pieces: tuple[int, ...]
    shape: int
    key: str = ""
    """What name lists know it by."""


class EncoderInput(NamedTuple):
    """One window. `word_edges` has each word's first position, then the last word's end."""

    ids: list[int]
    shapes: list[int]
    word_edges: list[int]
    second_text_start: int | None = None

    @property
    def texts(self) -> list[int]:
        """Which text each position belongs to: BERT's token types."""
        first = self.second_text_start or len(self.ids)
        return [0] * first + [1] * (len(self.ids) - first)


def word_shape(word: str) -> int:
    """Case and digits, which an uncased encoder cannot see, and which tell `AR` from `ar`."""
    letters = "".join(filter(str.isalpha, word))
    if not letters:
        return 1 if word.isalnum() else 2
    if len(word) == 1 and word.isupper():
        return 3
    cases = (letters.islower(), letters.isupper(), letters.istitle(), True)
    return 4 + cases.index(True) + 4 * any(map(str.isdigit, word))


class Subwords:
    def __init__(self, tokenizer: Tokenizer, name_lists: NameLists | None = None) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer, self.name_lists = tokenizer, name_lists
        sample = tokenizer.encode("a")
        content = [i for i, special in enumerate(sample.special_tokens_mask) if not special]
        self.opening, self.closing = sample.ids[: content[0]], sample.ids[content[-1] + 1 :]
        self._unreadable = tuple(tokenizer.encode("?", add_special_tokens=False).ids)
        self.cut_word = lru_cache(maxsize=200_000)(self._cut_uncached)

    def cut(self, segments: Segments) -> list[CutWord]:
        # Byte-level tokenizers cut a word differently after a space.
        cut, previous_end = [], -1
        for word, (start, end) in zip(segments.word_texts(), segments.words, strict=True):
            cut.append(self.cut_word(word[:_MOST_WORD_CHARS], start != previous_end))
            previous_end = end
        return cut

    def knows(self, word: str) -> bool:
        """Whether it is a word of the tokenizer's vocabulary, or a listed name."""
        pieces, _, key = self.cut_word(word[:_MOST_WORD_CHARS], True)
        if len(pieces) == 1:
            return True
        listed = self.name_lists or ()
        return key in listed or key.removesuffix("s") in listed

    def window_input(self, words: Sequence[CutWord]) -> EncoderInput:
        ids, shapes = list(self.opening), [NO_SHAPE] * len(self.opening)
        keys = [word.key for word in words]
        marks = self.name_lists.marks(keys) if self.name_lists else [0] * len(words)
        for (pieces, shape, _), word_marks in zip(words, marks, strict=True):
            ids += pieces
            shapes += [shape | word_marks << SHAPE_BITS] * len(pieces)
        edges = accumulate((len(word.pieces) for word in words), initial=len(self.opening))
        return EncoderInput(ids + self.closing, shapes + [NO_SHAPE] * len(self.closing), [*edges])

    def _cut_uncached(self, word: str, after_space: bool) -> CutWord:
        ids = self.tokenizer.encode(" " * after_space + word, add_special_tokens=False).ids
        pieces = tuple(ids[:MOST_PIECES]) or self._unreadable
        return CutWord(pieces, word_shape(word), word_key(word))
