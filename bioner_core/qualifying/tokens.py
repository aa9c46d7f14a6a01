"""A sentence as the rules read it: words in lower case, with brackets and mentions set apart."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bioner_core.documents import Mention

BREAK = ";"
NAME = "§"
"""Stands for a word that is no cue, whatever it spells: one inside a mention, or nitric oxide."""

_TOKEN = re.compile(r"\d+(?:[.,]\d+)+|\w+(?:[-‐‑'’/+]\w+)*|--+|\S")
_CONTRACTION = re.compile(r"(ca|wo|\w+)n['’]t|(can)not")
# In a note, each line may be a statement of its own, with no full stop.
_NEW_LINE_OF_A_LIST = re.compile(r"(?<![,\s])[^\S\n]*\n\s*(?=[-*•]\s|[A-Z][a-z]+\b|[A-Z ]+:)")
_AWAITS_MORE = frozenset(["no", "not", "without", "of", "for", "or", "and", "any", ":"])
_AFTER_NITRIC_OXIDE = re.compile(
    r"\s*(?:synth|produc|donor|level|releas|signal|pathway|concentr|scaveng|generat|bioavail"
    r"|metabol|inhibit|format|is\b|was\b|and\b|in\b|has\b|plays\b)"
)
_DEEPEST_BRACKETS = 8


@dataclass(slots=True)
class Token:
    word: str
    start: int
    end: int
    mentions: list[Mention] = field(default_factory=list)
    """Those that start in it."""
    in_mention: bool = False


def token_runs(text: str, start: int, end: int, mentions: Sequence[Mention]) -> list[list[Token]]:
    """The sentence without its brackets, and then what each pair of brackets holds."""
    tokens = list(_tokens(text, start, end))
    starts, ends = [token.start for token in tokens], [token.end for token in tokens]
    for mention in mentions:
        covered = tokens[bisect_right(ends, mention.start) : bisect_left(starts, mention.end)]
        if covered:
            covered[0].mentions.append(mention)
        for token in covered:
            token.in_mention = True
    runs: list[list[Token]] = [[]]
    open_runs = [runs[0]]
    for token in tokens:
        if token.word in "([" and not token.in_mention and len(open_runs) < _DEEPEST_BRACKETS:
            runs.append([])
            open_runs.append(runs[-1])
        elif token.word in ")]" and not token.in_mention and len(open_runs) > 1:
            open_runs.pop()
        else:
            open_runs[-1].append(token)
    return runs


def _tokens(text: str, start: int, end: int) -> Iterator[Token]:
    line_starts = {match.end() for match in _NEW_LINE_OF_A_LIST.finditer(text, start, end)}
    previous = ":"
    for match in _TOKEN.finditer(text, start, end):
        word = match[0].lower()
        if match.start() in line_starts and previous not in _AWAITS_MORE:
            yield Token(BREAK, match.start(), match.start())
        if match[0] == "NO" and _is_nitric_oxide(text, match, previous):
            word = NAME
        elif contraction := _CONTRACTION.fullmatch(word):
            verb = contraction[1] or contraction[2]
            yield Token({"ca": "can", "wo": "will"}.get(verb, verb), *match.span())
            word = "not"
        yield Token(word, *match.span())
        previous = word


def _is_nitric_oxide(text: str, match: re.Match[str], previous: str) -> bool:
    """Notes are also typed in capitals, or stress a “NO”."""
    if _AFTER_NITRIC_OXIDE.match(text, match.end()):
        return True
    nearby = text[max(0, match.start() - 12) : match.start()]
    return previous not in (":", "-", "has", "is", "are") and nearby != nearby.upper()
