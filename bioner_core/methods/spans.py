"""Choosing mentions from scored spans of words. Every method that scores spans ends here."""

from collections.abc import Sequence

from bioner_core.documents import EntityType, Mention
from bioner_core.text.segments import Segments

WordSpan = tuple[int, int, int]
"""The first word, the word after the last, and the index of the type."""
Candidates = dict[WordSpan, float]


def likeliest(candidates: Candidates, *, threshold: float, types_overlap: bool) -> Candidates:
    """Choose spans greedily by score, skipping any that overlaps one already chosen.

    With `types_overlap`, only an overlap with a span of the same type counts.
    """
    taken: set[tuple[int, int]] = set()
    chosen = {}
    for span, score in sorted(candidates.items(), key=lambda item: (-item[1], item[0])):
        if score < threshold:
            break
        start, end, type_index = span
        cells = [(word, type_index if types_overlap else 0) for word in range(start, end)]
        if taken.isdisjoint(cells):
            taken.update(cells)
            chosen[span] = score
    return chosen


def spans_to_mentions(
    spans: Candidates, segments: Segments, types: Sequence[EntityType]
) -> list[Mention]:
    return [
        Mention(*segments.words_to_chars(start, end), types[index].name, score=round(score, 4))
        for (start, end, index), score in spans.items()
    ]
