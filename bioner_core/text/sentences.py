"""Paragraphs and sentences, as ranges of the unchanged text."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

import sentencex

from bioner_core.documents import Passage

_BLANK_LINE = re.compile(r"(?>\r\n|\n|\r)[^\S\r\n]*+(?>\r\n|\n|\r)|\u2029")
# Also keeps sentencex away from long Chinese paragraphs, on which it is quadratic.
_FULL_WIDTH_STOP = re.compile(r"[。！？]+[”’」』）]*")
# sentencex ends a sentence at a line break, and its Rust side cannot take a lone surrogate.
_READ_AS_SPACE = re.compile(r"[\n\r\ud800-\udfff]")
_ABBREVIATION = re.compile(
    r"\b(?:al|approx|ca|cf|cv|[Ee]qs?|[Ff]igs?|gen|pv|[Rr]efs?|resp|s?spp?|str|subsp|var|vs)\.\Z"
)
_LONGEST_ABBREVIATION = len("approx.")


def paragraph_ranges(text: str, passages: Iterable[Passage] = ()) -> list[tuple[int, int]]:
    """The stretches between blank lines and passage edges, trimmed. No mention crosses one."""
    cuts = {match.end() for match in _BLANK_LINE.finditer(text)}
    cuts.update(edge for passage in passages for edge in (passage.start, passage.end))
    return list(_trimmed(text, pairwise(sorted({0, len(text), *cuts}))))


def sentence_ranges(text: str, passages: Iterable[Passage] = ()) -> list[tuple[int, int]]:
    """The sentences, trimmed. A single line break does not end one; a paragraph's end does."""
    return [
        sentence
        for start, end in paragraph_ranges(text, passages)
        for sentence in paragraph_sentences(text, start, end)
    ]


def paragraph_sentences(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """The sentences of the one paragraph at `text[start:end]`."""
    stops = [match.end() for match in _FULL_WIDTH_STOP.finditer(text, start, end)]
    cuts = {start, end, *stops}
    for piece_start, piece_end in pairwise([start, *stops, end]):
        piece = _READ_AS_SPACE.sub(" ", text[piece_start:piece_end])
        for boundary in sentencex.get_sentence_boundaries("en", piece):
            sentence = piece[boundary["start_index"] : boundary["end_index"]].rstrip()
            if not _ABBREVIATION.search(sentence, max(0, len(sentence) - _LONGEST_ABBREVIATION)):
                cuts.add(piece_start + boundary["end_index"])
    return list(_trimmed(text, pairwise(sorted(cuts))))


def _trimmed(text: str, ranges: Iterable[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    for start, end in ranges:
        piece = text[start:end].lstrip()
        if piece:
            yield end - len(piece), end - len(piece) + len(piece.rstrip())
