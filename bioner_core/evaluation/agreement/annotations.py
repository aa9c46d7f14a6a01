"""What one curator made of one text, in a form that is quick to compare with another's."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol, Self, TypeVar

from bioner_core.documents import Document
from bioner_core.linking.concepts import NO_CONCEPT, bare_id
from bioner_core.text.ranges import Range, overlaps

NO_ID = "-"
"""In place of concept ids: the curator has decided that there is none."""


class Mark(NamedTuple):
    """What two curators' mentions must share to be the same mention."""

    start: int
    end: int
    type: str
    fragments: tuple[Range, ...] = ()


class RelationMark(NamedTuple):
    """Each end is a mention's span, or a concept id."""

    head: Range | str
    tail: Range | str
    type: str

    @property
    def spans(self) -> list[Range]:
        return [end for end in (self.head, self.tail) if not isinstance(end, str)]


@dataclass(slots=True)
class Annotation:
    marks: dict[Mark, tuple[str, ...]] = field(default_factory=dict)
    """Each mention, with its concept ids."""
    relations: set[RelationMark] = field(default_factory=set)
    types: frozenset[str] | None = None
    """The types that the curator looked for. None stands for all."""
    unlabelled: Sequence[Range] = ()

    @classmethod
    def of_document(cls, document: Document, type_names: Mapping[str, str]) -> Self:
        """`type_names` renames types, so that two files' spellings of one type can meet."""
        marks, spans = {}, dict[str, Range]()
        for mention in document.mentions or []:
            type_name = type_names.get(mention.type, mention.type)
            mark = Mark(mention.start, mention.end, type_name, tuple(mention.fragments))
            has_none = mention.meta.get(NO_CONCEPT) in (True, "true", "True")
            marks[mark] = tuple(mention.concept_ids) or ((NO_ID,) if has_none else ())
            spans[mention.id] = (mention.start, mention.end)
        relations = {
            RelationMark(
                spans.get(relation.head) or bare_id(relation.head),
                spans.get(relation.tail) or bare_id(relation.tail),
                relation.type,
            )
            for relation in document.relations
        }
        labelled = document.labelled_types
        types = frozenset(type_names.get(name, name) for name in labelled) if labelled else None
        return cls(marks, relations, types, document.unlabelled_ranges)

    def within(self, types: frozenset[str] | None, unlabelled: Sequence[Range]) -> "Annotation":
        """Without the mentions of other types, and without all that lies in `unlabelled`."""
        marks = {
            mark: ids
            for mark, ids in self.marks.items()
            if (types is None or mark.type in types)
            and not (unlabelled and overlaps(unlabelled, mark.start, mark.end))
        }
        relations = {
            relation
            for relation in self.relations
            if not any(overlaps(unlabelled, *span) for span in relation.spans)
        }
        return Annotation(marks, relations, types, unlabelled)


@dataclass(frozen=True, slots=True)
class AnnotatedText:
    """A text, with the annotation of each curator who has finished it."""

    document: int
    """The number by which a disagreement names it."""
    text: str
    by_curator: dict[str, Annotation]


def same_ids(first: Sequence[str], second: Sequence[str]) -> bool:
    """In any order, and with or without a prefix such as `MESH:`."""
    return first == second or set(map(bare_id, first)) == set(map(bare_id, second))


class _Span(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


Span = TypeVar("Span", bound=_Span)


def overlapping_groups(spans: Iterable[Span]) -> Iterator[list[Span]]:
    """Given spans in order of their starts, the runs of them that overlap one another."""
    group: list[Span] = []
    group_end = 0
    for span in spans:
        if group and span.start >= group_end:
            yield group
            group = []
        group.append(span)
        group_end = max(group_end, span.end)
    if group:
        yield group
