"""From the characters that typesetters use to those that people type."""

import re
import unicodedata

from bioner_core.formats.papers.symbol_font import PRIVATE_SIGNS, symbol_to_text

# PDFium gives 2 for a hyphen at the end of a line.
_HYPHENS = dict.fromkeys([0x02, 0xAD, 0x2010, 0x2011, 0xFFFE], "-")
_MINION_MATH_PRIME = 0xF8020
_REPLACEMENTS = _HYPHENS | PRIVATE_SIGNS | {_MINION_MATH_PRIME: "′"}
# The maths fonts of several large publishers name their signs after these letters: “P ¼ 0.05”.
_MATH_FONT = re.compile(r"Adv|TeX_CM_Maths")
_MISNAMED_SIGNS = str.maketrans("¼þðÞ", "=+()")
_MISNAMED = re.compile("[¼þðÞ]+")
_GREEK_FONT = re.compile(r"Greek|\ASymbol")
_LIGATURE_OR_MATH_LETTER = re.compile("[\ufb00-\ufb06\U0001d400-\U0001d7ff\u210e]")
# TeX draws an accent as a glyph of its own, before the letter.
_ACCENTS = dict(zip("´¨ˆ˜ˇ˚˘˝", "\u0301\u0308\u0302\u0303\u030c\u030a\u0306\u030b", strict=True))
_ACCENTED = re.compile(f"([{''.join(_ACCENTS)}])([A-Za-zı])")
_UNREADABLE = re.compile("[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\uffff\U000f0000-\U0010ffff]")
UNKNOWN = "\ufffd"
"""Stands for a glyph whose font does not say which character it is."""
_UNKNOWN_PRIME = re.compile(rf"(?<=(?<![\w.])[1-6]){UNKNOWN}(?=[-,]| ?(?:UTR|end))")


def typed_form(word: str, font_name: str) -> str:
    """`word` is all in one font."""
    if word.isascii() and word.isprintable():
        is_greek = len(word) == 1 and word.isalpha() and _GREEK_FONT.search(font_name)
        return symbol_to_text(word) if is_greek else word
    if _MISNAMED.fullmatch(word) and _MATH_FONT.search(font_name):
        return word.translate(_MISNAMED_SIGNS)
    word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    word = _UNREADABLE.sub(UNKNOWN, word.translate(_REPLACEMENTS))
    return _LIGATURE_OR_MATH_LETTER.sub(lambda match: unicodedata.normalize("NFKC", match[0]), word)


def with_primes(text: str) -> str:
    """The sign in “5′-UTR” often comes from a font that does not name it."""
    return _UNKNOWN_PRIME.sub("′", text)


def with_accents(text: str) -> str:
    def accented(match: re.Match[str]) -> str:
        letter = unicodedata.normalize("NFC", match[2].replace("ı", "i") + _ACCENTS[match[1]])
        return letter if len(letter) == 1 else match[0]

    return _ACCENTED.sub(accented, text)
