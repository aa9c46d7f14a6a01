"""From cues and their scopes to the mentions that they negate or hedge."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from bioner_core.documents import NEGATED, Document, Mention
from bioner_core.entity_types import common_name
from bioner_core.qualifying import scopes
from bioner_core.qualifying.cues import CUES, Cue, Kind
from bioner_core.qualifying.tokens import Token, token_runs
from bioner_core.qualifying.word_classes import EVIDENCE, PRESUPPOSING, SUBJECTS
from bioner_core.text.sentences import sentence_ranges

# Any other type, a user's own too, is taken for a finding: something that happens, or is seen.
_THINGS = frozenset(["chemical", "drug", "gene", "protein", "species", "variant", "cellline"])
_OWN_CUE = re.compile(r"(?:no|not|without|denies)\s+\w|NO\s+[A-Z]{2}|No\s+\w|Denies\s")
_ABSENT_SUFFIX = re.compile(
    r"[-‐‑–](?:negative|free(?!\s+(?:\w+\s+)?(?:surviv|interval|period|time|rate|day)))\b"
    r"|\s+(?:negative|free)(?=\s*(?:[.,;)]|$|patients|tumou?rs|and\b|at\b|for\s+\d))|\s?\([-−]\)(?!-)",
    re.IGNORECASE,
)
_ABSENT_PREFIX = re.compile(r"\bnon[-‐‑]\Z", re.IGNORECASE)
# In “no cisplatin-induced deafness”, there was cisplatin.
_MODIFIES = re.compile(
    r"[-‐‑]\w{4}|[–\s](?:induced|related|associated|mediated|treated|dependent|specific|evoked|based"
    r"|resistant|sensitive|free|like|exposed|stimulated|containing|binding)\b",
    re.IGNORECASE,
)
_NEXT_WORD = re.compile(r"\s+(\w+)")
_NOUN_OF = re.compile(r"(\w+)\s+of\s+(?:the\s+)?\Z")
_OPENING_BRACKET = re.compile(r"\s*[(\[]")
_BEFORE_THE_NEXT = frozenset(["a", "an", "any", "the"])


class Verdict(NamedTuple):
    """What a rule says of a mention."""

    mention: Mention
    attribute: str
    kind: Kind


def apply_rules(document: Document) -> Iterator[Verdict]:
    """A mention may come more than once. The first to name an attribute is the surest."""
    text = document.text
    mentions = sorted(document.mentions or [], key=lambda mention: (mention.start, -mention.end))
    starts = [mention.start for mention in mentions]
    for start, end in sentence_ranges(text, document.passages) if mentions else []:
        if within := mentions[bisect_left(starts, start) : bisect_left(starts, end)]:
            found = list(_by_affix(text, within))
            for tokens in token_runs(text, start, end, within):
                found += _by_cues(text, tokens)
            yield from found
            yield from _of_short_forms(text, within, found)


def _by_affix(text: str, mentions: Iterable[Mention]) -> Iterator[Verdict]:
    for mention in mentions:
        has_prefix = _ABSENT_PREFIX.search(text, max(0, mention.start - 4), mention.start)
        if _OWN_CUE.match(mention.text) and _is_finding(mention):
            yield Verdict(mention, NEGATED, "absence")
        elif mention.text.lower() in ("gram", *SUBJECTS):
            continue
        elif _ABSENT_SUFFIX.match(text, mention.end) or (
            has_prefix and mention.text.isalpha() and not _MODIFIES.match(text, mention.end)
        ):
            yield Verdict(mention, NEGATED, "affix")


def _by_cues(text: str, tokens: Sequence[Token]) -> Iterator[Verdict]:
    if not any(token.mentions for token in tokens):
        return
    words = [_cue_word(token) for token in tokens]
    sentence = "".join(f"{word} " for word in words)
    offsets = [0, *accumulate(len(word) + 1 for word in words)]
    used: set[int] = set()
    for cue in CUES:
        for match in cue.pattern.finditer(sentence):
            span = range(bisect_left(offsets, match.start()), bisect_left(offsets, match.end()))
            if not used.isdisjoint(span):
                continue
            used.update(span)
            for token in _scope(cue, tokens, span) if cue.attribute else []:
                for mention in token.mentions:
                    if cue.attribute and _is_governed(text, mention, cue):
                        yield Verdict(mention, cue.attribute, cue.kind)


def _cue_word(token: Token) -> str:
    """A mention's words are no cues, but “no patient” is one though the patient is a mention."""
    return token.word if token.word in SUBJECTS else scopes.word_of(token)


def _scope(cue: Cue, tokens: Sequence[Token], span: range) -> Iterable[Token]:
    if cue.scope == "subject":
        return scopes.subject(tokens, span.start)
    if cue.scope == "following":
        return scopes.following(tokens, span.start, span.stop)
    for index, token in enumerate(tokens[span.stop : span.stop + 2], start=span.stop):
        is_first_of_two = index + 2 < len(tokens) and tokens[index + 1].word == "or"
        if (token.in_mention or is_first_of_two) and token.word not in SUBJECTS:
            return scopes.alternatives(tokens, index)
        if token.word not in _BEFORE_THE_NEXT and not token.word.endswith("ly"):
            break
    return []


def _is_governed(text: str, mention: Mention, cue: Cue) -> bool:
    """Whether a cue that reaches the mention is about it, and not about something of it."""
    if not _is_finding(mention):
        # “Without withdrawal of lithium” denies the withdrawal.
        owned = _NOUN_OF.search(text, max(0, mention.start - 30), mention.start)
        if cue.findings_only or (owned and owned[1].lower() not in (*EVIDENCE, "free", "devoid")):
            return False
    next_word = _NEXT_WORD.match(text, mention.end)
    if next_word and next_word[1].lower() in PRESUPPOSING:
        return False
    return not _MODIFIES.match(text, mention.end)


def _is_finding(mention: Mention) -> bool:
    return common_name(mention.type).lower() not in _THINGS


def _of_short_forms(
    text: str, mentions: Sequence[Mention], found: Sequence[Verdict]
) -> Iterator[Verdict]:
    """In “no deep vein thrombosis (DVT)”, the second mention is the first one again."""
    short_forms = {
        id(first): second
        for first, second in pairwise(mentions)
        if _OPENING_BRACKET.fullmatch(text, first.end, second.start)
        and text.startswith((")", "]"), second.end)
    }
    for verdict in found:
        if short_form := short_forms.get(id(verdict.mention)):
            yield verdict._replace(mention=short_form)
