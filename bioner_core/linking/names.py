"""Names as they are compared: without case, accents, plurals, punctuation or British spelling.

Stored vocabularies and projects hold these keys, so what they are for a name must not change.
"""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from typing import Any

import regex

from bioner_core import paths

Words = tuple[str, ...]
MAX_NAME_CHARS = 300
"""In characters. A longer one, such as a chemical's full formula, is not matched."""

_WORD = regex.compile(r"\p{Han}|\p{Greek}|[\p{L}--\p{Han}--\p{Greek}]+|\p{N}+|\+", regex.V1)
_ASCII_WORD = re.compile(r"[A-Za-z]+|[0-9]+|\+")
_UNWRITTEN = regex.compile(r"\p{M}|['’]s\b")
_FILLERS = frozenset(("of", "the"))
_NUMERALS = {"ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8", "ix": "9"}
_FOLDS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<=..)ies$", "y"),
        (r"(?<=..[oy])ses$", "sis"),
        (r"(?:(?<=..s[sh])|(?<=..x))es$", ""),
        (r"(?<=..[^sui])s$", ""),
        (r"[ao]e(?=..)", "e"),
        (r"(?<=...)our", "or"),
        ("sulph", "sulf"),
    )
]


@cache
def lexicon() -> dict[str, Any]:
    return tomllib.loads(paths.bundled("assets/linking/lexicon.toml").read_text(encoding="utf-8"))


def words_of(name: str) -> Words:
    """A name's words in their forms for matching, without fillers such as “of”."""
    if name.isascii() and "'" not in name:
        # Nearly every name is, and this is several times as fast.
        words = tuple(map(_folded, _ASCII_WORD.findall(name)))
    else:
        plain = _UNWRITTEN.sub("", unicodedata.normalize("NFKD", name))
        words = tuple(map(_folded, _WORD.findall(plain)))
    return tuple(word for word in words if word not in _FILLERS) or words


cached_words = lru_cache(20_000)(words_of)
"""For names that come up again and again."""


@lru_cache(maxsize=200_000)
def _folded(written: str) -> str:
    """A word's form for matching: lower case, singular, American, with numerals as digits."""
    word = written.casefold()
    if letter_name := greek_letter_name(word):
        return letter_name
    # AIDS is not the plural of AID.
    if len(word) > 4 or (len(word) == 4 and not written.isupper()):
        for pattern, replacement in _FOLDS:
            word = pattern.sub(replacement, word)
    return _NUMERALS.get(word, word)


def greek_letter_name(word: str) -> str:
    """`alpha` for α, and nothing for any other word."""
    unicode_name = unicodedata.name(word, "") if len(word) == 1 else ""
    return unicode_name.rpartition(" ")[2].lower() if unicode_name.startswith("GREEK") else ""


def any_order(words: Words) -> str:
    """A key that `Failure, Renal` shares with `renal failure`."""
    return " ".join(sorted(words))


def run_together(words: Words) -> str:
    """A key that `NF-kB` shares with `NFKB`. Numbers stay apart, since 1,2 is not 12."""
    return "".join([f"{word}." if word.isdigit() else word for word in words])


def trigrams(words: Words) -> set[str]:
    padded = [f"_{word}_" for word in words]
    return {word[start : start + 3] for word in padded for start in range(len(word) - 2)}
