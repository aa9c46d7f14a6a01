"""What a document says about its mentions: their long and short forms, and its topic."""

import re
from functools import cached_property
from itertools import pairwise

from bioner_core.documents import Mention
from bioner_core.linking.names import MAX_NAME_CHARS, lexicon
from bioner_core.text.abbreviations import find_abbreviations

_TOKEN = re.compile(r"\w+(?:-\w+)*")
_STEM = re.compile(r"\b[^\W\d]{3,6}")
_BINOMIAL = re.compile(r"\b([A-Z][a-z]{2,}) ([a-z]{2,})")
_ABBREVIATED_GENUS = re.compile(r"([A-Z][a-z]{0,4})\. ?([a-z]{2,})(.*)", re.DOTALL)
_SENTENCE_END = re.compile(r"[.?!]\s+(?=[A-Z])|\n")
_OPENING, _CLOSING = re.compile(r" ?[(\[]"), re.compile(r"[)\];,]")
_MAX_GENERA, _LONGEST_SHORT_FORM = 8, 10


def sentence_ends(text: str) -> list[int]:
    """Approximate offsets, which are enough to tell what is named near what."""
    return [end.end() for end in _SENTENCE_END.finditer(text)]


def stems_of(text: str) -> frozenset[str]:
    """The first letters of each word: a fast, rough substitute for stemming."""
    return frozenset(_STEM.findall(text.casefold()))


class Context:
    def __init__(self, text: str, mentions: list[Mention]) -> None:
        self.text, self._mentions = text, mentions
        self._long_forms: dict[str, str] = {}
        self._short_forms: dict[str, str] = {}
        starts: dict[int, int] = {}
        in_order = sorted(mentions, key=lambda mention: mention.start)
        for mention in in_order:
            starts.setdefault(mention.end, mention.start)
        # If a mention ends where a long form does, its start is the better guess.
        pairs = [
            (text[slice(*short)], text[starts.get(end, start) : end])
            for short, (start, end) in find_abbreviations(text)
        ]
        pairs += [
            (second.text, first.text)
            for first, second in pairwise(in_order)
            if _is_defined_as(text, first, second)
        ]
        for short, long in pairs:
            self._short_forms.setdefault(long.casefold(), short)
            for form in (short, short.removesuffix("s")):
                self._long_forms.setdefault(form, long)

    def in_full(self, text: str) -> str:
        """The text, with each abbreviation that the document defines written out."""
        if not self._long_forms or len(text) > MAX_NAME_CHARS:
            return text
        return self._long_form(text) or _TOKEN.sub(
            lambda token: self._written_out(token[0], text), text
        )

    def short_form(self, text: str) -> str:
        """The abbreviation that the document gives this name, or nothing."""
        return self._short_forms.get(text.casefold(), "")

    def _long_form(self, short: str) -> str:
        return self._long_forms.get(short) or self._long_forms.get(short.removesuffix("s"), "")

    def _written_out(self, token: str, mention_text: str) -> str:
        """The token, with each abbreviation that the document defines replaced by its long form."""
        parts = [token] if self._long_form(token) else token.split("-")
        longs = [self._long_form(part) or part for part in parts]
        if longs == parts:
            return token
        # The mention may hold the definition itself: `Wilms tumor (WT) cells`.
        return " ".join(
            "" if long != part and long in mention_text else long
            for part, long in zip(parts, longs, strict=True)
        )

    def with_genus(self, text: str) -> list[str]:
        """What `E. coli` may stand for, by the genera that the document names. Likeliest first."""
        if not (short := _ABBREVIATED_GENUS.fullmatch(text)):
            return []
        initials, epithet, rest = short.groups()
        genera = [*self._genera_by_epithet.get(epithet, ()), *self._genera_of_mentions]
        fitting = [genus for genus in dict.fromkeys(genera) if genus.startswith(initials)]
        return [f"{genus} {epithet}{rest}" for genus in fitting[:_MAX_GENERA]]

    @cached_property
    def _genera_by_epithet(self) -> dict[str, dict[str, None]]:
        genera: dict[str, dict[str, None]] = {}
        for genus, epithet in _BINOMIAL.findall(self.text):
            genera.setdefault(epithet, {})[genus] = None
        return genera

    @cached_property
    def _genera_of_mentions(self) -> list[str]:
        first_words = (mention.text.partition(" ")[0] for mention in self._mentions)
        return list(
            dict.fromkeys(word for word in first_words if word.isalpha() and word.istitle())
        )

    @cached_property
    def stems(self) -> frozenset[str]:
        return stems_of(self.text)

    @cached_property
    def implied(self) -> tuple[str, ...]:
        """Words that the document's topic adds to a name, such as `drug-induced`."""
        cues, lowered = lexicon()["implied"].items(), self.text.lower()
        return tuple(words for words, cue in cues if re.search(cue, lowered))


def _is_defined_as(text: str, long: Mention, short: Mention) -> bool:
    """As in `valproate (DVP)`, where the letters do not fit, but the mentions are of one type."""
    return (
        long.type == short.type
        and 0 < len(short.text) <= _LONGEST_SHORT_FORM < 2 * len(long.text)
        and 2 * len(short.text) <= len(long.text)
        and short.text.isupper()
        and short.text.isalpha()
        and long.text[1:].islower()
        and bool(
            _OPENING.fullmatch(text, long.end, short.start) and _CLOSING.match(text, short.end)
        )
    )
