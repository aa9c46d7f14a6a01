"""The stretches of a document within which concepts are paired: an abstract, or a paragraph."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from bioner_core.documents import Document, Mention
from bioner_core.entity_types import common_name
from bioner_core.evaluation.concept_relations import concept_keys
from bioner_core.passages import ABSTRACT, TABLE_CELL, TITLE, is_full_text, kind_of, section_of
from bioner_core.qualifying import qualified
from bioner_core.text.segments import Segments, segment

# Longer than nearly every abstract, which is what the bundled model learnt from.
_MAX_WORDS = 800


class Place(NamedTuple):
    """Where a concept is mentioned. Words and sentences count from the start of its stretch."""

    start: int
    end: int
    sentence: int
    mention: Mention


@dataclass
class Concept:
    key: str
    type: str
    places: list[Place] = field(default_factory=list)


@dataclass
class Stretch:
    segments: Segments
    """Its own words and sentences, with offsets into the whole text."""
    concepts: list[Concept]
    """In the order of their first mentions."""
    has_title: bool
    is_body: bool
    """A paragraph of a full text. It lists much in passing, so a pair must share a sentence."""


def stretches_of(document: Document) -> Iterator[Stretch]:
    """Those that mention two concepts or more."""
    whole = segment(document)
    mentions = sorted(qualified(document).mentions or [], key=lambda mention: mention.start)
    mention_starts = [mention.start for mention in mentions]
    title_starts = [passage.start for passage in document.passages if kind_of(passage) == TITLE]
    for first, last, is_body in _word_ranges(document, whole):
        start, end = whole.words_to_chars(first, last)
        within = mentions[bisect_left(mention_starts, start) : bisect_left(mention_starts, end)]
        if len(within) < 2:
            continue
        starts = whole.sentence_starts
        later = starts[bisect_right(starts, first) : bisect_left(starts, last)]
        sentence_starts = [0, *(word - first for word in later)]
        segments = Segments(whole.text, whole.words[first:last], sentence_starts, [0])
        concepts = _concepts(within, segments)
        if len(concepts) > 1:
            has_title = first == 0 and any(title <= start for title in title_starts)
            yield Stretch(segments, concepts, has_title, is_body)


def _word_ranges(document: Document, whole: Segments) -> Iterator[tuple[int, int, bool]]:
    """Each stretch's first word, the word after its last, and whether it is body text."""
    if not whole.words:
        return
    if not is_full_text(document) and len(whole.words) <= _MAX_WORDS:
        yield 0, len(whole.words), False
        return
    passages = sorted(document.passages, key=lambda passage: passage.start)
    passage_starts = [passage.start for passage in passages]

    def group_of(paragraph: tuple[int, int]) -> str | int:
        """A title goes with its abstract. Any other paragraph is a group of its own."""
        index = bisect_right(passage_starts, whole.words[paragraph[0]][0]) - 1
        if index >= 0 and kind_of(passages[index]) == TABLE_CELL:
            return TABLE_CELL
        is_front = index >= 0 and section_of(passages[index]) in (TITLE, ABSTRACT)
        return ABSTRACT if is_front else paragraph[0]

    for group, members in groupby(pairwise([*whole.paragraph_starts, len(whole.words)]), group_of):
        paragraphs = list(members)
        first, last = paragraphs[0][0], paragraphs[-1][1]
        while group != TABLE_CELL and first < last:
            end = last
            if last - first > _MAX_WORDS:
                reach = first + _MAX_WORDS // 2
                sentence = whole.sentence_starts[bisect_right(whole.sentence_starts, reach) - 1]
                end = sentence if sentence > first else reach
            yield first, end, group != ABSTRACT
            first = end


def _concepts(mentions: list[Mention], segments: Segments) -> list[Concept]:
    concepts: dict[str, Concept] = {}
    for mention in mentions:
        start, end = segments.chars_to_words(mention.start, mention.end)
        sentence = bisect_right(segments.sentence_starts, start) - 1
        for key in concept_keys(mention) if start < end else []:
            concept = concepts.setdefault(key, Concept(key, common_name(mention.type)))
            concept.places.append(Place(start, end, sentence, mention))
    return list(concepts.values())
