"""Blocks: the pieces that a page lays a text out in, so that an edit redraws only one."""

from bisect import bisect_right
from itertools import pairwise

from bioner_core.text.segments import Segments

# Longer than nearly every abstract, so that an ordinary paragraph is never cut.
_MAX_BLOCK_CHARS = 3000


def block_starts(segments: Segments) -> list[int]:
    """Where each paragraph starts. A very long one is cut between sentences, or else words."""
    word_starts = [start for start, _ in segments.words]
    sentence_starts = [word_starts[index] for index in segments.sentence_starts]
    paragraph_starts = [0, *(word_starts[index] for index in segments.paragraph_starts[1:])]
    starts = []
    for start, end in pairwise([*paragraph_starts, len(segments.text)]):
        starts.append(start)
        while end - start > _MAX_BLOCK_CHARS:
            reach = start + _MAX_BLOCK_CHARS // 2
            near = (
                places[index - 1]
                for places in (sentence_starts, word_starts)
                if (index := bisect_right(places, reach))
            )
            start = next((place for place in near if place > start), reach)
            starts.append(start)
    return starts
