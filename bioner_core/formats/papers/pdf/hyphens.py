"""Joining lines, and telling a word's own hyphen from one that divides it at a line's end.

The paper is its own dictionary: the best evidence is how it spells the word elsewhere.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from bioner_core.formats.papers.inline_text import Run, Style, runs_to_text
from bioner_core.formats.papers.pdf.characters import with_accents, with_primes
from bioner_core.formats.papers.pdf.geometry import Line

_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_LAST_PIECE = re.compile(r"([^\W_]{1,40})-\Z")
_FIRST_PIECE = re.compile(r"[^\W_]+")
_BASES = re.compile(r"[ACGTU]+")
_OPEN_ADDRESS = re.compile(r"(?:https?:|www\.|doi[.:]|\b10\.\d{4})\S*[./_=-]\Z")
_STEM_CHARS = 3
# These start or end compounds, and are seldom a mere syllable.
_FIRST_ELEMENTS = {
    *("self", "well", "half", "cross", "long", "short", "high", "low", "wild", "follow", "double"),
    *("single", "small", "large", "first", "second", "third", "dose", "two", "three", "five"),
}
_LAST_ELEMENTS = {
    *("based", "induced", "dependent", "independent", "associated", "related", "specific", "free"),
    *("mediated", "derived", "treated", "positive", "negative", "resistant", "binding", "linked"),
    *("deficient", "containing", "producing", "expressing", "infected", "sensitive", "activated"),
    *("stimulated", "controlled", "adjusted", "matched", "labeled", "labelled", "rich", "driven"),
}
_ENDINGS = {"able", "ally", "less", "ness", "ment", "ments", "ing", "ings", "ence", "ance", "ical"}
_PREFIXES = {
    *("anti", "non", "pre", "post", "sub", "over", "under", "inter", "intra", "trans", "multi"),
    *("micro", "macro", "super", "extra", "auto", "mono", "poly", "with", "there", "where", "out"),
    *("for", "the", "per", "pro", "con", "can", "down", "further", "more", "some", "through"),
}


class LineJoiner:
    def __init__(self, paragraphs: Iterable[Sequence[Line]]) -> None:
        self._words: Counter[str] = Counter()
        self._compounds: Counter[tuple[str, str]] = Counter()
        breaks: list[tuple[str, str]] = []
        for lines in paragraphs:
            is_divided = False
            for line in lines:
                words = _WORD.findall(line.text.lower())
                ends_divided = _LAST_PIECE.search(line.text[-41:]) is not None
                for word in words[is_divided : len(words) - ends_divided]:
                    self._words.update(pieces := word.split("-"))
                    self._compounds.update(pairwise(pieces))
                is_divided = ends_divided
            breaks += filter(None, (_pieces(a.text, b.text) for a, b in pairwise(lines)))
        self._stems = {
            word[:end] for word in self._words for end in range(5, min(len(word), 30) + 1)
        }
        self._first_elements = {first for first, _ in self._compounds}
        self._last_elements = {last for _, last in self._compounds}
        divided = sum((head + tail).lower() in self._words for head, tail in breaks)
        self._divides_words = divided > 0 or len(breaks) < 4
        """Word processors divide no words unless asked to. A few breaks are too little to tell."""

    def text(self, lines: Sequence[Line]) -> str:
        runs: list[Run] = lines[0].runs()
        for above, line in pairwise(lines):
            pieces = _pieces(above.text, line.text)
            if pieces and pieces[1] in ("and", "or", "to") and not self._is_word(*pieces):
                # As in “pre- and postnatal”, unless it is “door-to-needle”.
                runs += [] if line.text.startswith(f"{pieces[1]}-") else [(" ", Style.PLAIN)]
            elif pieces and not self._keeps_hyphen(*pieces):
                runs[-1] = (runs[-1][0][:-1], runs[-1][1])
            elif not _runs_on(above.text, line.text):
                runs.append((" ", Style.PLAIN))
            runs += line.runs()
        return with_primes(with_accents(runs_to_text(runs)))

    def _is_word(self, head: str, tail: str) -> bool:
        return (head + tail).lower() in self._words

    def _keeps_hyphen(self, head: str, tail: str) -> bool:
        first, last = head.lower(), tail.lower()
        hyphenated, solid = self._compounds[first, last], self._words[first + last]
        if hyphenated or solid:
            return hyphenated >= solid
        if _BASES.fullmatch(head + tail) and len(head + tail) > 8:
            return False
        is_in_capitals = head.isupper() and tail.isupper() and len(head + tail) > 8
        is_plain = head[1:].islower() and head.isalpha() and tail.islower() and tail[:2].isalpha()
        if not (is_plain or (is_in_capitals and (head + tail).isalpha())) or len(tail) < 2:
            return True
        if first + last[:_STEM_CHARS] in self._stems:
            return False
        if last in _ENDINGS or last == f"{first[-1]}ing":
            return False
        if not self._divides_words or (last in _LAST_ELEMENTS and first not in ("un", "in")):
            return True
        if first in _PREFIXES:
            # “anti-inflammatory” and “non-negative” would double a letter.
            return first[-1] == last[0] and first in ("anti", "non", "intra", "pre", "multi")
        is_head_a_word = first in _FIRST_ELEMENTS or (len(first) > 2 and first in self._words)
        is_tail_a_word = len(last) > 3 and last in self._words
        is_known_element = first in self._first_elements or last in self._last_elements
        return is_head_a_word and (is_tail_a_word or (is_known_element and len(last) > 4))


def _pieces(above: str, below: str) -> tuple[str, str] | None:
    """The letters on each side of a hyphen that ends a line."""
    head, tail = _LAST_PIECE.search(above[-41:]), _FIRST_PIECE.match(below)
    return (head[1], tail[0]) if head and tail and not _OPEN_ADDRESS.search(above) else None


def _runs_on(above: str, below: str) -> bool:
    """Whether the line was broken where there is no space."""
    if above.endswith(("-", "–", "—", "/")) and above[-2:-1].strip():
        return True
    return _OPEN_ADDRESS.search(above) is not None and not below[0].isupper()
