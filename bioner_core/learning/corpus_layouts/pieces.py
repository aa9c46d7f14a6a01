"""What several layouts share."""

import gzip
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from bioner_core.documents import Document, Mention, Passage
from bioner_core.formats.conll import SENTENCE


def filled_lines(path: Path) -> Iterator[str]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        yield from (line.rstrip("\n") for line in file if line.strip())


def join_sentences(name: str, sentences: list[tuple[str, list[Mention]]]) -> Document:
    starts = [0, *accumulate(len(text) + 1 for text, _ in sentences)]
    placed = list(zip(starts, sentences, strict=False))
    return Document(
        " ".join(text for text, _ in sentences),
        id=name,
        mentions=[
            replace(mention, start=start + mention.start, end=start + mention.end)
            for start, (_, mentions) in placed
            for mention in mentions
        ],
        passages=[Passage(start, start + len(text), SENTENCE) for start, (text, _) in placed],
    )
