"""Taking apart a mention of several things, such as `breast and ovarian cancer` or `ERK1/2`."""

import re

_CONJUNCTION = re.compile(r"\s*(?:,?\s\b(?:and/or|and|or)\b\s|,\s|(?<=[a-z]{3})/(?=[a-z]{3}))\s*")
_SYMBOL_CONJUNCTION = re.compile(r"\s*(?:,?\s(?:and/or|and|or)\s|[,/])\s*")
_MARK = r"\d{1,3}[A-Za-z]?|[IVX]{1,4}|[A-Za-zα-ω]\d?|alpha|beta|gamma|delta"
_MARK_ALONE = re.compile(rf"-?({_MARK})")
_STEM = re.compile(rf"(.*?(?:[^\W\d]|[- ]))(\d+[A-Za-z]?|(?<=[- ])(?:{_MARK}))")
_STEM_BEFORE_LETTER = re.compile(r"(.{2,}?)([A-Za-zα-ω]|alpha|beta|gamma|delta)")
_MAX_PARTS, _MAX_SHARED = 6, 3


def readings_of_parts(text: str, *, are_symbols: bool = False) -> list[list[str]]:
    """For each part, the ways to complete it with words that the parts share.

    The `breast` of `breast and ovarian cancer` may be `breast cancer`. Empty for a simple mention.
    """
    if are_symbols and (symbols := _symbols(text)):
        return [[symbol] for symbol in symbols]
    parts = [part.split() for part in _CONJUNCTION.split(text)]
    if not (1 < len(parts) <= _MAX_PARTS and all(parts)):
        return []
    first, last = parts[0], parts[-1]
    endings = [last[start:] for start in range(max(1, len(last) - _MAX_SHARED), len(last))]
    openings = [first[:end] for end in range(1, min(len(first), _MAX_SHARED + 1))]
    readings = []
    for words in parts:
        fuller = [[*words, *ending] for ending in endings if words is not last]
        fuller += [[*opening, *words] for opening in openings if words is not first]
        readings.append([" ".join(reading) for reading in (*fuller, words)])
    return readings


def _symbols(text: str) -> list[str]:
    """`Smad2` and `Smad3` for `Smad2/3`; `JAK2` and `STAT3` for `JAK2/STAT3`."""
    first, *rest = _SYMBOL_CONJUNCTION.split(text)
    if not (0 < len(rest) < _MAX_PARTS and first and all(rest)):
        return []
    if all(marks := list(map(_MARK_ALONE.fullmatch, rest))):
        is_numbered = rest[0].lstrip("-")[0].isdigit()
        stem = (_STEM if is_numbered else _STEM_BEFORE_LETTER).fullmatch(first)
        return [first, *(stem[1] + mark[1] for mark in marks if mark)] if stem else []
    # A comma without a space is a chemical's own, as in N,N-dimethylamine.
    return (
        [first, *rest] if " " not in first + "".join(rest) and not re.search(r",\S", text) else []
    )
