"""A text as words, with the places where its sentences and paragraphs begin."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from itertools import pairwise

from bioner_core.documents import Document
from bioner_core.text.sentences import paragraph_ranges, paragraph_sentences
from bioner_core.text.words import word_ranges


@dataclass(slots=True)
class Segments:
    text: str
    words: list[tuple[int, int]]
    sentence_starts: list[int]
    paragraph_starts: list[int]
    spellings: dict[int, str] = field(default_factory=dict)
    """By index, the words that are read otherwise than the text has them."""

    def word_text(self, index: int) -> str:
        return self.spellings.get(index) or self.text[slice(*self.words[index])]

    def word_texts(self) -> list[str]:
        texts = [self.text[start:end] for start, end in self.words]
        for index, spelling in self.spellings.items():
            texts[index] = spelling
        return texts

    def chars_to_words(self, start_char: int, end_char: int) -> tuple[int, int]:
        """The words that a range of characters touches."""
        first = bisect_right(self.words, start_char, key=lambda word: word[1])
        return first, max(first, bisect_left(self.words, end_char, key=lambda word: word[0]))

    def words_to_chars(self, start_word: int, end_word: int) -> tuple[int, int]:
        return self.words[start_word][0], self.words[end_word - 1][1]

    def sentence_ranges(self) -> list[tuple[int, int]]:
        edges = pairwise([*self.sentence_starts, len(self.words)])
        return [self.words_to_chars(start, end) for start, end in edges]


def segment(document: Document) -> Segments:
    text = document.text
    segments = Segments(text, [], [], [])
    for paragraph in paragraph_ranges(text, document.passages):
        words = word_ranges(text, *paragraph)
        if not words:
            continue
        first, word_starts = len(segments.words), [start for start, _ in words]
        starts = {bisect_left(word_starts, s) for s, _ in paragraph_sentences(text, *paragraph)}
        segments.sentence_starts += [first + i for i in sorted({0, *starts} - {len(words)})]
        segments.paragraph_starts.append(first)
        segments.words += words
    return segments
