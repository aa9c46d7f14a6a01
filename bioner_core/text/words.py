"""Words: the smallest stretch of text that a model can mark."""

from collections.abc import Iterator

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
# Soft hyphens and joiners, which PDFs leave inside words.
_JOINER = r"[\u00ad\u200c\u200d\u2060]"
_WORD = regex.compile(
    rf"{_LETTER}++(?:\p{{M}}++{_LETTER}*+|{_JOINER}++{_LETTER}++)*+"
    r"|[^\s\p{Z}\p{C}\p{M}]\p{M}*+",
    regex.VERSION1,
)
_PLAIN_WORD = regex.compile(r"[A-Za-z][a-z]{3,}(?![\p{L}\p{N}])")


def word_ranges(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """The words of `text[start:end]`, as offsets into `text`.

    A word is a run of letters and digits, or one other visible character, so `anti-TNF` is three
    words. Chinese and Japanese characters are a word each. Spaces, control characters and
    zero-width characters never start or end a word.
    """
    return [match.span() for match in _WORD.finditer(text, start, end)]


def spellings(string: str) -> list[str]:
    """`gout` and `Gout`, since a capital may only begin a sentence; but `AR` or `Ar` alone."""
    if not _PLAIN_WORD.match(string):
        return [string]
    return [string[0].lower() + string[1:], string[0].upper() + string[1:]]


def find_whole_words(text: str, string: str) -> Iterator[tuple[int, int]]:
    """Where a spelling of `string` stands without cutting a word: `AR`, but not in `ARDS`."""
    forms = "|".join(map(regex.escape, spellings(string)))
    letter = regex.compile(rf"{_LETTER}|\p{{M}}", regex.VERSION1)
    before = rf"(?<!(?:{letter.pattern}){_JOINER}*)" if letter.match(string[0]) else ""
    after = rf"(?!{_JOINER}*(?:{letter.pattern}))" if letter.match(string[-1]) else ""
    return (match.span() for match in regex.finditer(f"(?V1){before}(?:{forms}){after}", text))


def one_line(text: str) -> str:
    return " ".join(text.split())
