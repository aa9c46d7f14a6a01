"""Features of how well a mention's text matches one of a vocabulary's names."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA, Indel

from bioner_core.linking.background import rarity
from bioner_core.linking.index import PREFERRED, RELATED, Entry, Index
from bioner_core.linking.names import Words, any_order, cached_words, run_together
from bioner_core.linking.rewordings import core_of
from bioner_core.linking.spelling import likeness, sound_of
from bioner_core.linking.word_synonyms import in_plain_words

_PLAIN_LIKENESS = 0.85
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_PLURAL = re.compile(r"[^\W\dsui]s$")


class MatchFeatures(NamedTuple):
    """Each is from 0 to about 1. The ranker's stored weights go by these names."""

    same_words: float
    same_letters: float
    """In the same order, whatever lies between them."""
    same_case: float
    same_text: float
    same_core: float
    """Apart from a salt, a Greek letter written out, or the like."""
    same_sound: float
    same_in_plain_words: float
    """`Nephropathy` is `kidney disease`."""
    one_edit: float
    spelling: float
    mention_covered: float
    name_covered: float
    both_covered: float
    mention_worst_gap: float
    name_worst_gap: float
    first_word_covered: float
    last_word_covered: float
    look_alike: float
    """A word is covered only by one that resembles it: prednisolone and prednisone."""
    other_prefix: float
    """Or by one that it ends with, or that ends with it: escitalopram and citalopram."""
    name_within_mention: float
    mention_within_name: float
    other_numbers: float
    shortness: float
    rarest_word: float
    """A name of common words alone, such as `tyrosine kinase`, is that of a class."""
    short_and_unlike: float
    """An abbreviation that differs at all is another one."""
    short_in_other_case: float
    plural_for_singular: float
    singular_for_plural: float
    preferred: float
    related: float
    many_names: float
    many_children: float
    general_and_wider: float
    """`Bone fractures` for `fracture`: a longer name is safer for a concept that has children."""
    preferred_name_covers: float
    everyday_word: float = 0
    """Such as `patients` or `murine`, for a species."""
    prefix_dropped: float = 0


class Match(NamedTuple):
    entry: Entry
    features: MatchFeatures
    leftover: Words
    """The mention's words that the name does not account for."""

    @property
    def is_exact(self) -> bool:
        return bool(self.features.same_core)


def compare(index: Index, kind: str, text: str, words: Words, entry: Entry) -> Match:
    """The ways in which a mention's text is like one vocabulary name, for the ranker."""
    joined, other = run_together(words), run_together(entry.words)
    same_letters = joined == other
    same_words = any_order(words) == any_order(entry.words) and _in_same_order(words, entry.words)
    is_same = same_words or same_letters
    same_core = is_same or core_of(kind, words) == core_of(kind, entry.words)
    if kind in ("Chemical", "") and same_core and not is_same:
        # A salt or a spelling names the same substance. Corpora have too few to teach that.
        same_words = same_letters = is_same = True
    same_sound = same_core or run_together(_sounds(words)) == run_together(_sounds(entry.words))
    cover = _WHOLE if same_core else best_cover(index, words, entry.words)
    is_short = len(joined) <= 5 or len(other) <= 4
    generality = math.log(min(1 + index.tallies.children[entry.id], 30), 30)
    if entry.standing == PREFERRED:
        by_preferred_name = cover.both
    else:
        by_preferred_name = best_cover(
            index, words, cached_words(entry.preferred_name) or words
        ).both
    features = MatchFeatures(
        same_words=same_words,
        same_letters=same_letters,
        same_case=_NOT_ALPHANUMERIC.sub("", text) == _NOT_ALPHANUMERIC.sub("", entry.name),
        same_text=text.casefold() == entry.name.partition(" [")[0].casefold(),
        same_core=same_core,
        same_sound=same_sound,
        same_in_plain_words=same_core or sorted(in_plain_words(words)) == sorted(entry.words),
        one_edit=not same_sound and OSA.distance(joined, other, score_cutoff=1) == 1,
        spelling=is_same or Indel.normalized_similarity(any_order(words), any_order(entry.words)),
        mention_covered=cover.mention,
        name_covered=cover.name,
        both_covered=cover.both,
        mention_worst_gap=cover.mention_worst_gap,
        name_worst_gap=cover.name_worst_gap,
        first_word_covered=cover.first_word,
        last_word_covered=cover.last_word,
        look_alike=not same_sound and cover.look_alike,
        other_prefix=not same_core and _has_other_prefix(words, entry.words),
        name_within_mention=same_core or set(entry.words) <= set(words),
        mention_within_name=same_core or set(words) <= set(entry.words),
        other_numbers=not same_core and _subtype_marks(words) != _subtype_marks(entry.words),
        shortness=min(1, 3 / len(joined.replace(".", ""))),
        rarest_word=max(map(rarity, words)),
        short_and_unlike=is_short and not same_core,
        short_in_other_case=is_short and text[1:].islower() != entry.name[1:].islower(),
        plural_for_singular=bool(_PLURAL.search(text)) and not entry.name.endswith(("s", "S")),
        singular_for_plural=bool(_PLURAL.search(entry.name)) and not text.endswith(("s", "S")),
        preferred=entry.standing == PREFERRED,
        related=entry.standing == RELATED,
        many_names=math.log(min(entry.names, 20), 20),
        many_children=generality,
        general_and_wider=generality * cover.name_worst_gap,
        preferred_name_covers=by_preferred_name,
    )
    return Match(entry, features, cover.leftover)


def _sounds(words: Words) -> Words:
    return tuple(map(sound_of, words))


def _in_same_order(words: Words, others: Words) -> bool:
    """Whether their numbers are in the same order: 2,3-dichloro-4- is not 2,4-dichloro-3-."""
    return list(filter(str.isdigit, words)) == list(filter(str.isdigit, others))


def _subtype_marks(words: Words) -> list[str]:
    """The numbers and letters that tell one subtype from another."""
    return [word for word in words if len(word) == 1 or word.isdigit()]


def _has_other_prefix(words: Words, others: Words) -> bool:
    return any(
        min(len(word), len(other)) > 3 and (word.endswith(other) or other.endswith(word))
        for word in words
        if word not in others
        for other in others
        if other not in words
    )


class Cover(NamedTuple):
    """How much of a mention's words and a name's words the other side accounts for."""

    mention: float
    name: float
    both: float
    mention_worst_gap: float
    name_worst_gap: float
    first_word: float
    last_word: float
    look_alike: bool
    leftover: Words


_WHOLE = Cover(1, 1, 1, 0, 0, 1, 1, False, ())


@lru_cache(2000)
def best_cover(index: Index, words: Words, name: Words) -> Cover:
    cover = _cover(index, words, name, 1)
    if (plain := in_plain_words(words)) != words:
        return max(
            cover, _cover(index, plain, name, _PLAIN_LIKENESS), key=lambda option: option.both
        )
    return cover


def _cover(index: Index, words: Words, name: Words, max_share: float) -> Cover:
    """How much of each side the other accounts for. A rare word counts for more."""
    mention_shares, name_shares, look_alike = [], [0.0] * len(name), False
    for word in words:
        word_synonyms, best = index.word_synonyms(word), 0.0
        for position, other in enumerate(name):
            if other == word:
                share = max_share
            elif not (share := max_share * max(word_synonyms.get(other, 0), likeness(word, other))):
                continue
            best, name_shares[position] = max(best, share), max(name_shares[position], share)
        mention_shares.append(best)
        look_alike |= best > 0 and word not in name and word_synonyms.keys().isdisjoint(name)
    (mention, mention_gap), (covered, name_gap) = (
        _covered_weight(words, mention_shares),
        _covered_weight(name, name_shares),
    )
    leftover = tuple(word for word, share in zip(words, mention_shares, strict=True) if not share)
    ends = mention_shares[0], mention_shares[-1]
    return Cover(
        mention, covered, mention * covered, mention_gap, name_gap, *ends, look_alike, leftover
    )


def _covered_weight(words: Words, shares: list[float]) -> tuple[float, float]:
    """The share of the words' weight that is covered, and the largest weight left uncovered."""
    weights = list(map(rarity, words))
    lacks = [weight * (1 - share) for weight, share in zip(weights, shares, strict=True)]
    return 1 - sum(lacks) / sum(weights), max(lacks)
