"""The counts that the figures of agreement are made from. Adding two tallies pools them."""

from collections import Counter
from dataclasses import dataclass, field, fields
from itertools import chain, groupby
from operator import itemgetter

from bioner_core.evaluation.agreement.annotations import (
    Annotation,
    Mark,
    overlapping_groups,
    same_ids,
)

Label = frozenset[str]
"""The types of the mentions that cover a character."""
_BARE: Label = frozenset()


@dataclass(slots=True)
class Tally:
    """Both curators' mentions and relations are counted, so one that they share counts twice."""

    documents: int = 0
    mentions: Counter[str] = field(default_factory=Counter)
    """By type, like the next two."""
    exact: Counter[str] = field(default_factory=Counter)
    overlapping: Counter[str] = field(default_factory=Counter)
    linked: int = 0
    """Shared mentions to which both gave concept ids."""
    linked_alike: int = 0
    relations: int = 0
    shared_relations: int = 0
    characters: Counter[tuple[Label, Label]] = field(default_factory=Counter)
    """How many characters have each pair of labels."""

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))

    def count(self, first: Annotation, second: Annotation, labelled_chars: int) -> None:
        """Adds one document. The two annotations must cover the same types and text."""
        self.documents += 1
        self.relations += len(first.relations) + len(second.relations)
        self.shared_relations += 2 * len(first.relations & second.relations)
        bare_chars = labelled_chars
        shared = first.marks.keys() & second.marks.keys()
        for mark in shared:
            self.exact[mark.type] += 2
            if (ids := first.marks[mark]) and (other_ids := second.marks[mark]):
                self.linked += 1
                self.linked_alike += same_ids(ids, other_ids)
        for group in overlapping_groups(sorted(first.marks.keys() | second.marks.keys())):
            # By far the commonest case, which needs no sweep.
            if len(group) == 1 and (mark := group[0]) in shared and not mark.fragments:
                self.mentions[mark.type] += 2
                self.overlapping[mark.type] += 2
                label = frozenset([mark.type])
                self.characters[label, label] += mark.end - mark.start
                bare_chars -= mark.end - mark.start
                continue
            ours = [mark for mark in group if mark in first.marks]
            theirs = [mark for mark in group if mark in second.marks]
            self._count_overlaps(ours, theirs)
            self._count_overlaps(theirs, ours)
            bare_chars -= self._count_characters(ours, theirs)
        self.characters[_BARE, _BARE] += bare_chars

    def _count_overlaps(self, marks: list[Mark], others: list[Mark]) -> None:
        for mark in marks:
            self.mentions[mark.type] += 1
            for other in others:
                if other.type == mark.type and other.start < mark.end and mark.start < other.end:
                    self.overlapping[mark.type] += 1
                    break

    def _count_characters(self, ours: list[Mark], theirs: list[Mark]) -> int:
        """Returns how many characters these mentions cover."""
        edges = sorted(chain(_edges(ours, side=0), _edges(theirs, side=1)))
        open_types: tuple[list[str], list[str]] = ([], [])
        covered = previous = 0
        for offset, here in groupby(edges, itemgetter(0)):
            if any(open_types):
                labels = frozenset(open_types[0]), frozenset(open_types[1])
                self.characters[labels] += offset - previous
                covered += offset - previous
            for _, opens, side, type_name in here:
                if opens:
                    open_types[side].append(type_name)
                else:
                    open_types[side].remove(type_name)
            previous = offset
        return covered

    def kappa(self) -> float | None:
        """Cohen's κ over characters. None if all have one label, as chance would then agree too."""
        counts = +self.characters
        if len(set(chain(*counts))) < 2:
            return None
        ours, theirs = Counter[frozenset[str]](), Counter[frozenset[str]]()
        for (our_label, their_label), count in counts.items():
            ours[our_label] += count
            theirs[their_label] += count
        agreed = sum(counts[label, label] for label in ours) / counts.total()
        by_chance = sum(ours[label] * theirs[label] for label in ours) / counts.total() ** 2
        return (agreed - by_chance) / (1 - by_chance)

    def either_way_round(self) -> "Tally":
        """For pooling pairs: which curator of a pair came first must not change κ."""
        swapped = Counter({(second, first): n for (first, second), n in self.characters.items()})
        return self + Tally(characters=swapped)


def _edges(marks: list[Mark], *, side: int) -> list[tuple[int, bool, int, str]]:
    """Where each stretch of these mentions opens and closes."""
    return [
        (offset, opens, side, mark.type)
        for mark in marks
        for start, end in mark.fragments or [(mark.start, mark.end)]
        for offset, opens in ((start, True), (end, False))
    ]
