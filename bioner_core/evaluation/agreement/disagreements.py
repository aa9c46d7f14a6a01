"""The places at which two curators differ. Every figure of agreement leads back to these."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from bioner_core.evaluation.agreement.annotations import (
    Annotation,
    Mark,
    RelationMark,
    overlapping_groups,
    same_ids,
)
from bioner_core.text.words import spellings

Kind = Literal["unmarked", "span", "type", "ids", "relation"]
"""Only one marked it; or the spans differ; or the types, and perhaps the spans too; and so on."""
UNMARKED = ""
"""Stands for a type in a confusion, on the side of the curator who marked nothing there."""


@dataclass(frozen=True, slots=True)
class Disagreement:
    document: int
    curators: tuple[str, str]
    kind: Kind
    start: int
    end: int
    text: str
    """The words in dispute. A plain word has no capital, wherever in a sentence it stands."""
    readings: tuple[list[str], list[str]]
    """What each of the two curators has there, in words."""
    types: tuple[frozenset[str], frozenset[str]]
    """The entity types that each gave it."""

    @property
    def confusions(self) -> set[tuple[str, str]]:
        """The pairs of types that were taken for one another here, each in alphabetical order."""
        first, second = self.types
        if self.kind == "unmarked":
            return {(UNMARKED, name) for name in first | second}
        if self.kind != "type":
            return set()
        rivals = (
            (one, other) for one in first - second or first for other in second - first or second
        )
        return {(min(pair), max(pair)) for pair in rivals if pair[0] != pair[1]}


class DisagreementFilter(BaseModel, frozen=True):
    """The disagreements behind one figure. A field that is left out does not narrow them."""

    figure: Literal["exact", "overlap", "ids", "relations"] = "exact"
    curators: tuple[str, str] | None = None
    type: str | None = None
    confusion: tuple[str, str] | None = None
    text: str | None = None

    def admits(self, disagreement: Disagreement) -> bool:
        kinds = {
            "exact": ("unmarked", "span", "type"),
            "overlap": ("unmarked", "type"),
            "ids": ("ids",),
            "relations": ("relation",),
        }
        return (
            disagreement.kind in kinds[self.figure]
            and self.curators in (None, disagreement.curators)
            and (self.type is None or any(self.type in types for types in disagreement.types))
            and (self.confusion is None or self.confusion in disagreement.confusions)
            and self.text in (None, disagreement.text)
        )


def find_disagreements(
    document: int, text: str, curators: tuple[str, str], first: Annotation, second: Annotation
) -> Iterator[Disagreement]:
    """Mentions that overlap make one disagreement, however many they are."""
    for group in overlapping_groups(sorted(first.marks.keys() ^ second.marks.keys())):
        ours = [mark for mark in group if mark in first.marks]
        theirs = [mark for mark in group if mark in second.marks]
        types = frozenset(mark.type for mark in ours), frozenset(mark.type for mark in theirs)
        kind: Kind = "unmarked"
        if ours and theirs:
            same_spans = [mark[:2] for mark in ours] == [mark[:2] for mark in theirs]
            is_swap = same_spans and len(types[0]) > 1
            kind = "span" if types[0] == types[1] and not is_swap else "type"
        start, end = group[0].start, max(mark.end for mark in group)
        readings = (
            [_in_words(text, mark) for mark in ours],
            [_in_words(text, mark) for mark in theirs],
        )
        disputed = spellings(text[start:end])[0]
        yield Disagreement(document, curators, kind, start, end, disputed, readings, types)
    for mark, ids in first.marks.items():
        if ids and (other_ids := second.marks.get(mark)) and not same_ids(ids, other_ids):
            yield Disagreement(
                *(document, curators, "ids", mark.start, mark.end),
                text=spellings(text[mark.start : mark.end])[0],
                readings=(list(ids), list(other_ids)),
                types=(frozenset([mark.type]), frozenset([mark.type])),
            )
    for relation in sorted(first.relations ^ second.relations, key=str):
        start, end = min(relation.spans, default=(0, 0))
        words = [_relation_in_words(text, relation)]
        yield Disagreement(
            *(document, curators, "relation", start, end),
            text=text[start:end],
            readings=(words, []) if relation in first.relations else ([], words),
            types=(frozenset(), frozenset()),
        )


def _in_words(text: str, mark: Mark) -> str:
    pieces = (text[start:end] for start, end in mark.fragments or [(mark.start, mark.end)])
    return f"{mark.type} “{' … '.join(pieces)}”"


def _relation_in_words(text: str, relation: RelationMark) -> str:
    head, tail = (end if isinstance(end, str) else text[slice(*end)] for end in relation[:2])
    return f"“{head}” {relation.type} “{tail}”"
