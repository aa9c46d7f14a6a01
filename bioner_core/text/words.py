"""Words: the smallest stretch of text that a model can mark."""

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


def word_ranges(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """The words of `text[start:end]`, as offsets into `text`.

    A word is a run of letters and digits, or one other visible character, so `anti-TNF` is three
    words. Chinese and Japanese characters are a word each. Spaces, control characters and
    zero-width characters never start or end a word.
    """
    return [match.span() for match in _WORD.finditer(text, start, end)]
