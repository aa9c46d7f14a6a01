"""Words as their author meant them, for text that came out of a PDF or a web page.

The text is never changed. A mended word keeps its place in it, and has a spelling of its own.
"""

import html
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import NamedTuple

from bioner_core.text.segments import Segments
from bioner_core.text.spelling import plain_spelling

IsKnown = Callable[[str], bool]
"""Whether a spelling is an ordinary word or a listed name."""

_TAG_NAMES = "i|b|u|em|strong|sub|sup|inf|span|italic|bold|sc|xref|a|p|br|h[1-6]|div|jats:[a-z]+"
_TAG = re.compile(rf"""</?(?:{_TAG_NAMES})(?: [\w:-]+=["'][^<>]{{0,200}})? ?/?>""", re.IGNORECASE)
_SUBSCRIPTED = re.compile(r"\b[^\W_]++(?:<sub>[^\W_]{1,8}</sub>[^\W_]*+)++")
_CHARACTER_REFERENCE = re.compile(r"&(?:[A-Za-z]{2,8}|#\d{2,5}|#x[0-9A-Fa-f]{2,4});")
_HYPHEN_AND_GAP = re.compile(r"[-\u2010\u00ad](?: ?\r?\n[ \t]*| )(?=[^\W\d_])")
# Words that follow a hanging hyphen, as in “pre- and postoperative”.
_AFTER_HANGING_HYPHEN = frozenset(("and", "or", "to", "nor", "but", "as", "versus", "vs"))
_LEAST_WHOLE_WORD = 3
_CITATION_NUMBER = re.compile(r"(?<=[a-z]{4})[0-9⁰¹²³⁴-⁹]{1,3}(?![^\W_])")
_AMINO_ACID = "(?:Ala|Arg|As[np]|Cys|Gl[nuy]|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val)"
_PROTEIN_CHANGE = re.compile(
    rf"(?<=[^\W_]{{2}})(?:[AC-IK-NP-TVWY]\d{{2,4}}[AC-IK-NP-TV-Y]|{_AMINO_ACID}\d+{_AMINO_ACID})\b"
)
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_CLOSING_TAG = re.compile(r"</(\w+)>")


class _Word(NamedTuple):
    start: int
    end: int
    spelling: str


class _Repair(NamedTuple):
    """The words that touch the characters from `start` to `end` give way to `words`."""

    start: int
    end: int
    words: list[_Word]


def mended(segments: Segments, is_known: IsKnown) -> Segments:
    """Markup is passed over, broken words are joined, and words that ran together are parted."""
    repairs = [
        *_markup_repairs(segments.text),
        *_broken_words(segments, is_known),
        *_fused_words(segments, is_known),
    ]
    if repairs:
        segments = _repaired(segments, repairs)
    spellings = dict(segments.spellings)
    for match in () if segments.text.isascii() else _NOT_ASCII.finditer(segments.text):
        for index in range(*segments.chars_to_words(*match.span())):
            spellings[index] = plain_spelling(segments.word_text(index))
    return Segments(
        segments.text,
        segments.words,
        segments.sentence_starts,
        segments.paragraph_starts,
        spellings,
    )


def with_closing_tag(text: str, start: int, end: int) -> int:
    """The end of a mention such as `Ca<sup>2+`, moved past the tag that closes it."""
    closing = _CLOSING_TAG.match(text, end)
    if closing and text.count(f"<{closing[1]}>", start, end) > text.count(closing[0], start, end):
        return closing.end()
    return end


def _markup_repairs(text: str) -> Iterator[_Repair]:
    for match in _SUBSCRIPTED.finditer(text) if "<sub>" in text else ():
        yield _Repair(*match.span(), [_Word(*match.span(), _TAG.sub("", match[0]))])
    for match in _TAG.finditer(text):
        yield _Repair(*match.span(), [])
    for match in _CHARACTER_REFERENCE.finditer(text):
        if (character := html.unescape(match[0])) != match[0]:
            word = _Word(*match.span(), plain_spelling(character))
            yield _Repair(*match.span(), [] if character.isspace() else [word])


def _broken_words(segments: Segments, is_known: IsKnown) -> Iterator[_Repair]:
    """`aceta-` and `minophen` are one word, but `cisplatin-` and `induced` stay two."""
    for gap in _HYPHEN_AND_GAP.finditer(segments.text):
        first, last = segments.chars_to_words(gap.start() - 1, gap.end() + 1)
        if last - first < 2 or segments.words[first][1] != gap.start():
            continue
        left, right = segments.word_text(first), segments.word_text(last - 1)
        if not left.isalpha() or right in _AFTER_HANGING_HYPHEN:
            continue
        has_word_case = (right.islower() and not left.isupper()) or (left + right).isupper()
        are_both_words = len(right) >= _LEAST_WHOLE_WORD and is_known(left) and is_known(right)
        is_line_end = "\n" in gap[0] and not (left.isupper() or are_both_words)
        if has_word_case and (is_known(left + right) or is_line_end):
            start, end = segments.words_to_chars(first, last)
            yield _Repair(start, end, [_Word(start, end, left + right)])


def _fused_words(segments: Segments, is_known: IsKnown) -> Iterator[_Repair]:
    """A known word with a citation's number or a variant stuck to it: `aspirin12`, `KRASG12D`."""
    text = segments.text
    for pattern in (_CITATION_NUMBER, _PROTEIN_CHANGE):
        for match in pattern.finditer(text):
            start, end = segments.words_to_chars(*segments.chars_to_words(*match.span()))
            stem, cut = text[start : match.start()], match.start()
            if end == match.end() and stem and is_known(stem) and not is_known(text[start:end]):
                yield _Repair(start, end, [_Word(start, cut, stem), _Word(cut, end, match[0])])


def _repaired(segments: Segments, repairs: list[_Repair]) -> Segments:
    """A repair is passed over if it overlaps an earlier one, or crosses a paragraph's start."""
    words: list[tuple[int, int]] = []
    spellings: dict[int, str] = {}
    paragraph_starts, copied = set(segments.paragraph_starts), 0
    for repair in sorted(repairs, key=lambda repair: (repair.start, -repair.end)):
        first, last = segments.chars_to_words(repair.start, repair.end)
        if first < copied or not paragraph_starts.isdisjoint(range(first + 1, last)):
            continue
        words += segments.words[copied:first]
        for word in repair.words:
            spellings[len(words)] = word.spelling
            words.append((word.start, word.end))
        copied = last
    words += segments.words[copied:]

    def moved(starts: list[int]) -> list[int]:
        chars = (segments.words[index][0] for index in starts)
        return sorted(
            {bisect_left(words, char, key=itemgetter(0)) for char in chars} - {len(words)}
        )

    sentences, paragraphs = moved(segments.sentence_starts), moved(segments.paragraph_starts)
    return Segments(segments.text, words, sentences, paragraphs, spellings)
