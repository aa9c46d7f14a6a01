"""The pairs of concepts in a stretch that could be related, and where their mentions meet."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import combinations, groupby, product
from typing import NamedTuple

from bioner_core.methods.associations.stretches import Concept, Place, Stretch

_MAX_MEETINGS = 6
# A pair is read from what acts to what is acted on. Other types come between these.
_TYPE_RANKS = {"Chemical": 0, "Gene": 1, "Variant": 2, "Disease": 4}
_OTHER_RANK = 3


class Meeting(NamedTuple):
    """A mention of each concept: the closest two in a sentence, or else in the stretch."""

    head: Place
    tail: Place

    @property
    def gap(self) -> int:
        return max(self.head.start - self.tail.end, self.tail.start - self.head.end)


@dataclass
class Pair:
    head: int
    tail: int
    """Both are indexes of the stretch's concepts."""
    meetings: list[Meeting]
    shared_sentences: int


def in_reading_order(first_type: str, second_type: str) -> tuple[str, str]:
    head, tail = sorted(
        (first_type, second_type), key=lambda name: (_TYPE_RANKS.get(name, _OTHER_RANK), name)
    )
    return head, tail


def candidate_pairs(stretch: Stretch, type_pairs: Collection[tuple[str, str]]) -> Iterator[Pair]:
    """`type_pairs` are in reading order. Negated mentions are evidence of nothing."""
    concepts = stretch.concepts
    for head, tail in combinations(range(len(concepts)), 2):
        if (concepts[head].type, concepts[tail].type) not in type_pairs:
            head, tail = tail, head
            if (concepts[head].type, concepts[tail].type) not in type_pairs:
                continue
        meetings, shared_sentences = _meetings(concepts[head], concepts[tail])
        if meetings and (shared_sentences or not stretch.is_body):
            yield Pair(head, tail, meetings, shared_sentences)


def _meetings(head: Concept, tail: Concept) -> tuple[list[Meeting], int]:
    """With the number of sentences in which both are affirmed."""
    apart = [
        meeting
        for meeting in map(Meeting._make, product(head.places, tail.places))
        if meeting.head.mention is not meeting.tail.mention
    ]
    together = [meeting for meeting in apart if meeting.head.sentence == meeting.tail.sentence]
    affirmed = [
        meeting
        for meeting in together or apart
        if not (meeting.head.mention.is_negated or meeting.tail.mention.is_negated)
    ]
    if not together:
        return sorted(affirmed, key=lambda meeting: meeting.gap)[:1], 0
    closest = [
        min(in_sentence, key=lambda meeting: meeting.gap)
        for _, in_sentence in groupby(affirmed, key=lambda meeting: meeting.head.sentence)
    ]
    # An abstract states its findings first and last.
    half = _MAX_MEETINGS // 2
    kept = closest if len(closest) <= _MAX_MEETINGS else closest[:half] + closest[-half:]
    return kept, len(closest)
