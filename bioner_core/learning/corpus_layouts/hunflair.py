"""HunFlair's conversions: a line holds a token, its tag, and `+` if a space follows.

A file, named `TYPE.SPLIT.conll`, is labelled for one type, and has no document ids.
"""

import gzip
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate, groupby
from pathlib import Path

from bioner_core.documents import Document, Mention
from bioner_core.formats.tags import tags_to_spans
from bioner_core.learning.corpus_layouts.pieces import join_sentences


def read_hunflair(*files: Path) -> list[Document]:
    """A document for each sentence, numbered from 1, with the mentions from every type's files."""
    # Sentences are paired by their text, because CellFinder is split another way for each type.
    mentions: dict[tuple[str, int], list[Mention]] = defaultdict(list)
    occurrences: Counter[tuple[str, str]] = Counter()
    for file in files:
        file_type = file.name.partition(".")[0]
        for text, found in _sentences(file):
            occurrences[file_type, text] += 1
            mentions[text, occurrences[file_type, text]] += found
    return [
        join_sentences(str(number), [(text, sorted(found, key=lambda mention: mention.start))])
        for number, ((text, _), found) in enumerate(mentions.items(), start=1)
    ]


def _sentences(path: Path) -> Iterator[tuple[str, list[Mention]]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        for is_blank, lines in groupby(file, key=str.isspace):
            if not is_blank:
                yield _sentence([line.rstrip("\n").rsplit(" ", 2) for line in lines])


def _sentence(rows: list[list[str]]) -> tuple[str, list[Mention]]:
    """A sentence's text and mentions, from its rows of token, tag and space mark."""
    spaced = [token + (" " if space == "+" else "") for token, _, space in rows]
    starts = [0, *accumulate(map(len, spaced))]
    ends = [start + len(token) for start, (token, _, _) in zip(starts, rows, strict=False)]
    spans = tags_to_spans([tag for _, tag, _ in rows])
    mentions = [Mention(starts[first], ends[last - 1], name) for first, last, name in spans]
    return "".join(spaced)[: ends[-1]], mentions
