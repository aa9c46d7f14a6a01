"""Keeping a document's `unlabelled_ranges` from being read as text that has no mention."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from bioner_core.documents import Document
from bioner_core.text.ranges import Range, complement, overlaps, union


def blanked(text: str, ranges: Sequence[Range]) -> str:
    """With white space in place of these ranges, so that no offset moves."""
    pieces, position = [], 0
    for start, end in ranges:
        # It starts with a blank line, so that no sentence or mention spans the gap.
        pieces += [text[position:start], "\n\n".ljust(end - start)[: end - start]]
        position = end
    return "".join([*pieces, text[position:]])


def labelled_part(document: Document, *, also_without: Sequence[Range] = ()) -> Document:
    """What can be learnt from or scored. The rest is blank, with no mention or relation in it."""
    ranges = union([*document.unlabelled_ranges, *also_without])
    if not ranges:
        return document
    mentions = document.mentions or []
    dropped = {mention.id for mention in mentions if overlaps(ranges, mention.start, mention.end)}
    return replace(
        document,
        text=blanked(document.text, ranges),
        mentions=document.mentions
        and [mention for mention in mentions if mention.id not in dropped],
        relations=[
            relation
            for relation in document.relations
            if dropped.isdisjoint((relation.head, relation.tail))
        ],
        unlabelled_ranges=ranges,
    )


def labelled_in_both(first: Document, second: Document) -> tuple[Document, Document]:
    """Two annotations of one text, each without what either has passed over."""
    return (
        labelled_part(first, also_without=second.unlabelled_ranges),
        labelled_part(second, also_without=first.unlabelled_ranges),
    )


def without_unlabelled_text(document: Document) -> Document:
    """The labelled ranges, joined into a shorter text. Offsets are into that text."""
    if not document.unlabelled_ranges:
        return document
    document = labelled_part(document)
    kept = complement(document.unlabelled_ranges, len(document.text))
    pieces = [document.text[start:end] for start, end in kept]
    # The words on the two sides of a gap must not join.
    pieces[:-1] = [piece if piece[-1].isspace() else f"{piece}\n\n" for piece in pieces[:-1]]
    new_starts = [0, *accumulate(map(len, pieces))]

    def shift_at(start: int) -> int:
        index = bisect_right(kept, start, key=lambda piece: piece[0]) - 1
        return new_starts[index] - kept[index][0]

    mentions = [
        replace(
            mention,
            start=mention.start + (shift := shift_at(mention.start)),
            end=mention.end + shift,
            fragments=[(start + shift, end + shift) for start, end in mention.fragments],
        )
        for mention in document.mentions or []
    ]
    passages = [
        replace(
            passage,
            start=passage.start + (shift := shift_at(passage.start)),
            end=passage.end + shift,
        )
        for passage in document.passages
        if passage.start < passage.end
        and not overlaps(document.unlabelled_ranges, passage.start, passage.end)
    ]
    return replace(
        document,
        text="".join(pieces),
        mentions=document.mentions and mentions,
        passages=passages,
        unlabelled_ranges=[],
    )
