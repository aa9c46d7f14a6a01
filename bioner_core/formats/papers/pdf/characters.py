"""From the characters that typesetters use to those that people type."""

import re
import unicodedata

from bioner_core.formats.papers.symbol_font import PRIVATE_SIGNS

# PDFium gives 2 for a hyphen at the end of a line.
_HYPHENS = dict.fromkeys([0x02, 0xAD, 0x2010, 0x2011, 0xFFFE], "-")
_REPLACEMENTS = _HYPHENS | PRIVATE_SIGNS
_LIGATURE_OR_MATH_LETTER = re.compile("[\ufb00-\ufb06\U0001d400-\U0001d7ff\u210e]")
# TeX draws an accent as a glyph of its own, before the letter.
_ACCENTS = dict(zip("´¨ˆ˜ˇ˚˘˝", "\u0301\u0308\u0302\u0303\u030c\u030a\u0306\u030b", strict=True))
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")
_UNREADABLE = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\uffff]")
UNKNOWN = "\ufffd"
"""Stands for a glyph whose font does not say which character it is."""


def typed_form(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    word = _UNREADABLE.sub(UNKNOWN, word.translate(_REPLACEMENTS))
    return _LIGATURE_OR_MATH_LETTER.sub(lambda match: unicodedata.normalize("NFKC", match[0]), word)


def with_accents(text: str) -> str:
    def accented(match: re.Match[str]) -> str:
        letter = unicodedata.normalize("NFC", match[2].replace("ı", "i") + _ACCENTS[match[1]])
        return letter if len(letter) == 1 else match[0]

    return _ACCENTED.sub(accented, text)
