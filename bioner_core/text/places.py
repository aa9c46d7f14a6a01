"""Where a mention stands: its sentence, its section and its page."""

from bisect import bisect_right
from collections.abc import Iterator

from bioner_core.documents import Document
from bioner_core.text.ranges import Range
from bioner_core.text.section_choice import has_sections, section_starts
from bioner_core.text.sentences import sentence_ranges

_CONTEXT_CHARS = 300
_WHOLE_SENTENCE_CHARS = 1000


class Places:
    def __init__(self, document: Document) -> None:
        self.sentences = _whole_sentences(document)
        """Two sentences are one here if a mention runs from the first into the second."""
        self._sections = section_starts(document) if has_sections(document) else [(0, "")]
        self._pages = sorted(
            (passage.start, page)
            for passage in document.passages
            if isinstance(page := passage.meta.get("page"), int) and 0 < page < 100_000
        )

    def sentence_at(self, offset: int) -> int:
        """The position in `sentences` of the last one that starts at or before the offset."""
        return max(0, bisect_right(self.sentences, offset, key=lambda sentence: sentence[0]) - 1)

    def sentences_within(self, start: int, end: int) -> Iterator[int]:
        for position in range(self.sentence_at(start), self.sentence_at(end - 1) + 1):
            if position < len(self.sentences) and self.sentences[position][1] > start:
                yield position

    def section_at(self, offset: int) -> str:
        """Empty if the document names no sections."""
        return self._sections[bisect_right(self._sections, offset, key=lambda run: run[0]) - 1][1]

    def page_at(self, offset: int) -> int | None:
        """In a PDF, the page on which the offset's passage starts."""
        position = bisect_right(self._pages, offset, key=lambda passage: passage[0])
        return self._pages[position - 1][1] if position else None


def _whole_sentences(document: Document) -> list[Range]:
    spans = [(mention.start, mention.end) for mention in document.mentions or []]
    joined: list[Range] = []
    for start, end in sorted([*sentence_ranges(document.text, document.passages), *spans]):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return joined


def excerpt_range(sentence: Range, start: int, end: int) -> Range:
    """The sentence, or only the part around `start` to `end` if it is too long to quote."""
    if sentence[1] - sentence[0] <= _WHOLE_SENTENCE_CHARS:
        return sentence
    return max(sentence[0], start - _CONTEXT_CHARS), min(sentence[1], end + _CONTEXT_CHARS)
