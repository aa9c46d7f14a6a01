"""Abbreviations that a text defines: `multiple myeloma (MM)` or `CKD (chronic kidney disease)`.

The letters are matched by the rule of Schwartz and Hearst (2003).
"""

import re
from typing import NamedTuple

_BRACKETED = re.compile(r"[(\[]\s*+([^()\[\];]{2,120}?)\s*+(?:;|,\s|[)\]])")
_CLAUSE_END = re.compile(r"[.;:!?]\s|[(\[](?=[^)\]]*\Z)|\n\s*\n")
_TOKEN = re.compile(r"\S+")
_INITIAL = re.compile(r"(?<![\w'’])\w")
_LONGEST_SHORT_FORM = 10
_LOOK_BACK_CHARS = 200


class Abbreviation(NamedTuple):
    short: tuple[int, int]
    long: tuple[int, int]


def find_abbreviations(text: str) -> list[Abbreviation]:
    pairs = []
    for match in _BRACKETED.finditer(text):
        inside = match.span(1)
        before = _tokens_before(text, match.start())
        if not before:
            continue
        if _is_short_form(match[1]) and (long := _long_form(text, match[1], before)):
            pairs.append(Abbreviation(inside, long))
        elif _is_short_form(short := text[slice(*before[-1])]):
            tokens = [token.span() for token in _TOKEN.finditer(text, *inside)]
            if _long_form(text, short, tokens) == inside:
                pairs.append(Abbreviation(before[-1], inside))
    return pairs


def _tokens_before(text: str, bracket: int) -> list[tuple[int, int]]:
    start = max(0, bracket - _LOOK_BACK_CHARS)
    for clause_end in _CLAUSE_END.finditer(text, start, bracket):
        start = clause_end.end()
    return [token.span() for token in _TOKEN.finditer(text, start, bracket)]


def _is_short_form(candidate: str) -> bool:
    return (
        2 <= len(candidate) <= _LONGEST_SHORT_FORM
        and len(candidate.split()) <= 2
        and candidate[0].isalnum()
        and any(character.isupper() for character in candidate)
        and not any(sign in candidate for sign in "=<>%")
    )


def _long_form(text: str, short: str, tokens: list[tuple[int, int]]) -> tuple[int, int] | None:
    """The shortest ending of `tokens` that spells out `short`, whose first letter starts a word."""
    letters = [character.lower() for character in short if character.isalnum()]
    tokens = tokens[-min(len(letters) + 5, 2 * len(letters)) :]
    if not tokens:
        return None
    first, end = tokens[0][0], tokens[-1][1]
    # Initials come first: the rule alone would find both letters of MM in “myeloma”.
    initials = [word.start() for word in _INITIAL.finditer(text, first, end)][-len(letters) :]
    if [text[position].lower() for position in initials] == letters:
        return initials[0], end
    position = end
    for index in reversed(range(len(letters))):
        position -= 1
        while position >= first and (
            text[position].lower() != letters[index]
            or (index == 0 and position > first and text[position - 1].isalnum())
        ):
            position -= 1
        if position < first:
            return None
    long = text[position:end]
    return (position, end) if len(long) > len(short) and short not in long.split() else None
