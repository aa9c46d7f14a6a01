"""A document as the lines that a language model reads: sentences, or parts of a long one."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from bioner_core.documents import Document, Mention
from bioner_core.methods.llm.answers.reading import Span
from bioner_core.text.segments import segment
from bioner_core.text.windows import plan_windows

_LONGEST_CHARACTER_BYTES = 4


@dataclass(frozen=True, slots=True)
class Piece:
    """Its `text` has one space for each run of spaces, line breaks and invisible characters."""

    text: str
    places: list[int]
    """Each character's offset in the document."""
    decides: range
    """The offsets at which it decides where mentions start. Any other text is context."""

    def to_mention(self, span: Span, score: float | None = None) -> Mention:
        end = self.places[span.end - 1] + 1
        return Mention(self.places[span.start], end, span.type, score=score)

    def to_span(self, mention: Mention) -> Span | None:
        """None unless the mention lies whole within it."""
        start, end = (bisect_left(self.places, offset) for offset in (mention.start, mention.end))
        inside = self.places[0] <= mention.start and mention.end <= self.places[-1] + 1
        return Span(start, end, mention.type) if inside and start < end else None


def document_pieces(document: Document, *, max_bytes: int) -> Iterator[Piece]:
    """Sizes are in bytes of UTF-8, which no tokenizer exceeds, whatever the script."""
    segments, text = segment(document), document.text
    # A word that could fill a piece by itself, such as a DNA sequence, is split too.
    step = max_bytes // (2 * _LONGEST_CHARACTER_BYTES)
    parts = [
        (start, min(word_end, start + step))
        for word_start, word_end in segments.words
        for start in range(word_start, word_end, step)
    ]
    starts = [bisect_left(parts, (segments.words[word][0], 0)) for word in segments.sentence_starts]
    sizes = [len(text[start:end].encode()) + 1 for start, end in parts]
    for window in plan_windows(sizes, starts, max_subwords=max_bytes, pack=False):
        shown: list[str] = []
        places: list[int] = []
        for start, end in parts[window.start : window.end]:
            if places and places[-1] + 1 < start:
                shown.append(" ")
                places.append(places[-1] + 1)
            shown.append(text[start:end])
            places += range(start, end)
        decides = range(parts[window.own_start][0], parts[window.own_end - 1][1])
        yield Piece("".join(shown), places, decides)
