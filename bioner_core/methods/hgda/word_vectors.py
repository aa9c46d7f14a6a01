"""Reading word vectors in word2vec's formats: text, or binary for a name that ends in `.bin`."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import BinaryIO

import numpy as np

from bioner_core.errors import InputError, Notify
from bioner_core.models.quantisation import Array

MAX_WORDS = 500_000
"""Such files list the commonest words first. BioWordVec has 16 million, in 13 GB."""


def read_word_vectors(path: Path, notify: Notify) -> dict[str, Array]:
    if not path.is_file():
        raise InputError("There is no such file of word vectors.", source=str(path))
    with path.open("rb") as file:
        rows = _binary(file, path) if path.suffix.lower() == ".bin" else _text(path)
        vectors: dict[str, Array] = {}
        for word, vector in islice(rows, MAX_WORDS):
            vectors.setdefault(word.lower(), vector)
        if next(rows, None):
            notify(f"{path.name}: only its first {MAX_WORDS:,} words are used.")
    if not vectors:
        raise InputError("It holds no word vectors.", source=path.name)
    return vectors


def _text(path: Path) -> Iterator[tuple[str, Array]]:
    """Each word and its vector, from the text format of word2vec or GloVe."""
    width = 0
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, start=1):
            # Not any white space: a word may hold a no-break space.
            word, *values = re.split(r"[ \t]+", line.strip(" \t\n"))
            if not word or (not width and len(values) == 1 and word.isdecimal()):
                continue
            width = width or len(values)
            try:
                vector = np.array(values, np.float32)
            except ValueError:
                vector = np.zeros(0, np.float32)
            if not width or len(vector) != width or not np.isfinite(vector).all():
                problem = f"Expected a word and {width or 'its'} numbers, with spaces between."
                raise InputError(problem, source=path.name, line=number)
            yield word, vector


def _binary(file: BinaryIO, path: Path) -> Iterator[tuple[str, Array]]:
    """Each word and its vector, from word2vec's binary format."""
    sizes = file.readline(100).split()
    if len(sizes) != 2 or not all(size.isdigit() for size in sizes):
        raise InputError(
            "It should begin with the number of words and their width.", source=path.name
        )
    count, width = map(int, sizes)
    for number in range(count):
        word = b"".join(iter(lambda: file.read(1).replace(b" ", b""), b""))
        if len(values := file.read(4 * width)) < 4 * width:
            raise InputError(f"It ends after {number:,} of its {count:,} words.", source=path.name)
        yield word.decode(errors="replace").strip(), np.frombuffer(values, "<f4")
