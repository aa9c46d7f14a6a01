"""Blocks: the pieces that a page lays a text out in, so that an edit redraws only one."""

from bisect import bisect_right
from itertools import pairwise

from bioner_core.text.segments import Segments

# Longer than nearly every abstract, so that an ordinary paragraph is never cut.
_LONGEST_CHARS = 3000


def block_starts(segments: Segments) -> list[int]:
    """Where each paragraph starts. A very long one is cut between sentences, or else words."""
    words = [start for start, _ in segments.words]
    sentences = [words[index] for index in segments.sentence_starts]
    paragraphs = [0, *(words[index] for index in segments.paragraph_starts[1:])]
    starts = []
    for start, end in pairwise([*paragraphs, len(segments.text)]):
        starts.append(start)
        while end - start > _LONGEST_CHARS:
            reach = start + _LONGEST_CHARS // 2
            near = (
                places[index - 1]
                for places in (sentences, words)
                if (index := bisect_right(places, reach))
            )
            start = next((place for place in near if place > start), reach)
            starts.append(start)
    return starts
