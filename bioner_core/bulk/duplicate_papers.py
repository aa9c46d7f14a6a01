"""Listing the papers that a large run's input holds more than once."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from bioner_core.documents import Document
from bioner_core.duplicates import Duplicate, DuplicateFinder, Paper


def note_paper(document: Document, file_name: str, papers: IO[bytes]) -> None:
    """A worker notes each paper that it reads. They are compared once all have been read."""
    if paper := Paper.of(document, file_name):
        papers.write(json.dumps(paper).encode() + b"\n")


def noted_duplicates(files: Sequence[Path]) -> Iterator[Duplicate]:
    """`files` hold what `note_paper` wrote, in the input's order."""
    finder = DuplicateFinder()
    for file in files:
        with file.open("rb") as lines:
            yield from filter(None, (finder.see(Paper(*json.loads(line))) for line in lines))
