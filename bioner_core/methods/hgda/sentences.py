"""Labelled sentences, which are HGDA's examples."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from bioner_core.documents import Document
from bioner_core.errors import Notify
from bioner_core.learning.examples import gold_spans
from bioner_core.text.segments import Segments, segment
from bioner_core.text.unlabelled import labelled_part

WordRange = tuple[int, int]


@dataclass(eq=False, slots=True)
class Sentence:
    segments: Segments
    spans: dict[str, list[WordRange]]
    """For each type that it is labelled for."""
    document: Document
    start_char: int

    def __len__(self) -> int:
        return len(self.segments.words)

    def to_chars(self, spans: Iterable[WordRange]) -> list[tuple[int, int]]:
        return [self.segments.words_to_chars(*span) for span in spans]


def text_hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:12]


def labelled_sentences(documents: Iterable[Document], notify: Notify) -> list[Sentence]:
    problems = Counter[str]()
    sentences = [own for document in documents for own in _sentences(document, problems)]
    for problem, count in problems.items():
        notify(f"{problem.capitalize()}: {count:,}.")
    return sentences


def _sentences(document: Document, problems: Counter[str]) -> Iterator[Sentence]:
    """Where a mention crosses the end of a sentence, the two sentences are one."""
    labelled = labelled_part(document)
    types, whole = document.labelled_types or [], segment(labelled)
    labels = {name: index for index, name in enumerate(types)}
    spans = gold_spans(labelled, whole, labels, problems, nested=False)[::-1]
    inside = {word for span in spans for word in range(span.start + 1, span.end)}
    starts = [word for word in whole.sentence_starts if word not in inside]
    for first, last in pairwise([*starts, len(whole.words)]):
        start_char, end_char = whole.words_to_chars(first, last)
        words = [(a - start_char, b - start_char) for a, b in whole.words[first:last]]
        own: dict[str, list[WordRange]] = {name: [] for name in types}
        while spans and spans[-1].start < last:
            span = spans.pop()
            own[types[span.label]].append((span.start - first, span.end - first))
        segments = Segments(document.text[start_char:end_char], words, [0], [0])
        yield Sentence(segments, own, document, start_char)
