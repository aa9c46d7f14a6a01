"""Telling another spelling of a word from another word."""

import re
from collections.abc import Iterator
from functools import lru_cache

from rapidfuzz.distance import Indel, Prefix

# Letters that sound the same, as in cefalexin and cephalexin, or indometacin and indomethacin.
_SAME_SOUND = (("ph", "f"), ("th", "t"), ("y", "i"), ("k", "c"), ("oe", "e"), ("z", "s"))
_DOUBLED = re.compile(r"([a-z])\1")
_MIN_SOUNDED_LETTERS, _MIN_STEM_LETTERS, _MIN_SIMILARITY = 7, 4, 0.85


@lru_cache(100_000)
def sound_of(word: str) -> str:
    """A key that all spellings of one word share. A short word is its own key."""
    if len(word) < _MIN_SOUNDED_LETTERS or not word.isalpha():
        return word
    for written, plain in _SAME_SOUND:
        word = word.replace(written, plain)
    # A final e comes and goes in these endings: thiamin and thiamine.
    return re.sub(r"(?<=in|id|am)e$", "", _DOUBLED.sub(r"\1", word))


def respellings(key: str) -> Iterator[str]:
    """With one sound written the other way."""
    for pair in _SAME_SOUND:
        for written, other in (pair, pair[::-1]):
            for match in re.finditer(written, key):
                yield key[: match.start()] + other + key[match.end() :]


@lru_cache(200_000)
def likeness(word: str, other: str) -> float:
    """From 0 to 1: high for an inflection or a misspelling, but 0 for hyper- against hypo-."""
    if word == other:
        return 1
    shared, shorter = Prefix.similarity(word, other), min(len(word), len(other))
    if shorter < _MIN_STEM_LETTERS or word.isdigit() or {word[:4], other[:4]} == {"hype", "hypo"}:
        return 0
    has_stem = shared >= max(_MIN_STEM_LETTERS, shorter - 3)
    by_stem = 2 * shared / (len(word) + len(other)) if has_stem else 0
    return max(by_stem, Indel.normalized_similarity(word, other, score_cutoff=_MIN_SIMILARITY))
