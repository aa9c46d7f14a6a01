"""Suggesting which mentions are negated or uncertain, by rules with cues and scopes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from bioner_core.documents import NEGATED, UNCERTAIN, Document, Mention
from bioner_core.errors import InputError

RULES_VERSION = 1
"""Raise it when the rules change, so that a large run is not resumed under other rules."""

# For each kind of cue, how often it was right in the development sample of `benchmarks.negation`.
SCORES = {
    "absence": 0.94,
    "denied verb": 0.98,
    "denied link": 0.96,
    "predicate": 0.86,
    "contrast": 0.9,
    "affix": 0.96,
    "hedge": 0.98,
}


def qualify(documents: Document | Iterable[Document]) -> list[Document]:
    """The documents, with `negated` and `uncertain` on the mentions that the text denies or hedges.

    Each has a score in `attribute_scores`. What somebody has decided stays. The rules are English.
    """
    listed = [documents] if isinstance(documents, Document | str) else list(documents)
    if not all(isinstance(document, Document) for document in listed):
        raise InputError("Qualifying needs Documents with mentions. Tag the texts first.")
    return list(map(qualified, listed))


def qualified(document: Document) -> Document:
    """One document, as `qualify` gives it."""
    # Imported here, so that tagging does not pay for compiling the cues.
    from bioner_core.qualifying.rules import apply_rules

    if not document.mentions:
        return document
    guesses: defaultdict[int, dict[str, float]] = defaultdict(dict)
    for mention, attribute, kind in apply_rules(document):
        guesses[id(mention)].setdefault(attribute, SCORES[kind])
    mentions = [_with_guesses(mention, guesses[id(mention)]) for mention in document.mentions]
    return replace(document, mentions=mentions)


def _with_guesses(mention: Mention, guesses: dict[str, float]) -> Mention:
    """They replace earlier guesses. “No sign of possible sepsis” is negated, and no more."""
    outdated = mention.attribute_scores.keys() & {NEGATED, UNCERTAIN}
    if not guesses and not outdated:
        return mention
    kept = {name: value for name, value in mention.attributes.items() if name not in outdated}
    if kept.get(NEGATED, NEGATED in guesses):
        guesses.pop(UNCERTAIN, None)
    new = {name: score for name, score in guesses.items() if name not in kept}
    scores = {name: score for name, score in mention.attribute_scores.items() if name in kept}
    return replace(
        mention, attributes=kept | dict.fromkeys(new, True), attribute_scores=scores | new
    )
