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
    sentences = [sentence for document in documents for sentence in _sentences(document, problems)]
    for problem, count in problems.items():
        notify(f"{problem.capitalize()}: {count:,}.")
    return sentences


def _sentences(document: Document, problems: Counter[str]) -> Iterator[Sentence]:
    """Where a mention crosses the end of a sentence, the two sentences are one."""
    labelled = labelled_part(document)
    types, document_segments = document.labelled_types or [], segment(labelled)
    labels = {name: index for index, name in enumerate(types)}
    spans = gold_spans(labelled, document_segments, labels, problems, nested=False)[::-1]
    inside = {word for span in spans for word in range(span.start + 1, span.end)}
    starts = [word for word in document_segments.sentence_starts if word not in inside]
    for first, last in pairwise([*starts, len(document_segments.words)]):
        start_char, end_char = document_segments.words_to_chars(first, last)
        words = [
            (start - start_char, end - start_char)
            for start, end in document_segments.words[first:last]
        ]
        by_type: dict[str, list[WordRange]] = {name: [] for name in types}
        while spans and spans[-1].start < last:
            span = spans.pop()
            by_type[types[span.label]].append((span.start - first, span.end - first))
        segments = Segments(document.text[start_char:end_char], words, [0], [0])
        yield Sentence(segments, by_type, document, start_char)
