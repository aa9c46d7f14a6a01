"""From a BioC document, in the shape of its JSON, to a `Document`.

Files disagree on whether offsets count characters or UTF-8 bytes. The annotations' texts decide.
"""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from bioner_core.documents import Document, Mention, Passage, Relation
from bioner_core.errors import InputError
from bioner_core.formats.attributes import (
    ATTRIBUTE_SCORES,
    ATTRIBUTES,
    lift_attributes,
    lift_qualifier_fields,
    text_to_value,
    value_to_text,
)
from bioner_core.formats.concept_ids import set_ids, take_candidates
from bioner_core.formats.json_records import Record
from bioner_core.formats.source import Source, unlabelled_if_bare
from bioner_core.formats.tags import UNNAMED_TYPE
from bioner_core.text.plurals import counted

EXTRAS_INFON = "bioner"
"""An infon with, as JSON, whatever BioC has no place for. It makes our own exports lossless."""

_ID_INFONS = ("identifier", "mesh", "concept_id", "ncbi gene", "normalized_id")
_RELATION_ENDS = [("entity1", "entity2"), ("role1", "role2"), ("chemical", "disease")]


@dataclass
class _Parts:
    """A document's texts with their declared offsets, and the annotations found at any level."""

    pieces: list[tuple[int, str]] = field(default_factory=list)
    """Each stretch of text, with the offset that the file declares for it."""
    passages: list[tuple[int, int, Record]] = field(default_factory=list)
    """Each passage, with the indices of its first and last piece."""
    annotations: list[tuple[Mention, range | None]] = field(default_factory=list)
    """Each annotation, with the pieces of its passage, or None at the document's level."""
    relations: list[Record] = field(default_factory=list)

    def collect(self, parent: Record, pieces: range | None, source: Source) -> None:
        for annotation in parent.records("An annotation", "annotations"):
            if mention := _mention(annotation, source):
                self.annotations.append((mention, pieces))
        self.relations += parent.records("A relation", "relations")


class _Layout:
    """The pieces joined into one text, and a map from declared offsets to offsets in it."""

    def __init__(self, pieces: list[tuple[int, str]], gaps: list[str], *, in_bytes: bool) -> None:
        self._pieces, self._in_bytes = pieces, in_bytes
        self._offsets = [offset for offset, _ in pieces]
        self._encoded = [text.encode() for _, text in pieces] if in_bytes else []
        self.ranges: list[tuple[int, int]] = []
        parts, length, declared_end = [], 0, 0
        for index, (offset, text) in enumerate(pieces):
            # Passages that overlap, as when each claims offset 0, follow one another.
            spaces = offset - declared_end if offset >= declared_end else 1
            gap = gaps[index] if gaps else " " * spaces
            parts += [gap, text]
            start = length + len(gap)
            length = start + len(text)
            self.ranges.append((start, length))
            declared_end = offset + len(self._encoded[index] if in_bytes else text)
        self.text = "".join(parts + gaps[len(pieces) :])

    def place(self, mention: Mention, pieces: range | None) -> Mention:
        """The mention, with its declared offsets turned into offsets in the joined text."""
        ranges = [
            (self._text_offset(start, pieces), self._text_offset(end, pieces))
            for start, end in mention.ranges
        ]
        fragments = ranges if len(ranges) > 1 else []
        return replace(mention, start=ranges[0][0], end=ranges[-1][1], fragments=fragments)

    def quotes(self, mention: Mention) -> bool:
        """Whether the mention's offsets point at its own text."""
        return " ".join(self.text[start:end] for start, end in mention.ranges) == mention.text

    def _text_offset(self, offset: int, pieces: range | None) -> int:
        """`pieces` limits the search to one passage, since passages' offsets may overlap."""
        if not self._pieces:
            return offset
        near = pieces or range(len(self._pieces))
        index = max(near.start, bisect_right(self._offsets, offset, near.start, near.stop) - 1)
        within = offset - self._offsets[index]
        if self._in_bytes and within > 0:
            encoded = self._encoded[index]
            within = len(encoded[:within].decode(errors="ignore")) + max(0, within - len(encoded))
        return self.ranges[index][0] + within


def records_to_documents(
    records: Iterable[Record], source: Source, line: int | None
) -> Iterator[Document]:
    def documents() -> Iterator[Document]:
        for record in records:
            with source.one_document(line):
                yield _bioc_to_document(record, source, line)

    return unlabelled_if_bare(documents())


def _bioc_to_document(record: Record, source: Source, line: int | None) -> Document:
    """Offsets are read as characters or as UTF-8 bytes, whichever fits more of the mentions."""
    document_id = record.name("id", default="")
    with source.at(line, f"Document {document_id}"):
        infons, extras = _infons_and_extras(record)
        parts = _collect_parts(record, source)
        gaps = [str(gap) for gap in extras.take(list, "gaps", default=[])]
        gaps = gaps if len(gaps) > len(parts.pieces) else []
        choices = [_Layout(parts.pieces, gaps, in_bytes=False)]
        if not choices[0].text.isascii():
            choices.append(_Layout(parts.pieces, gaps, in_bytes=True))
        layout = max(choices, key=lambda choice: _count_matching(choice, parts))
        mentions = [layout.place(*annotation) for annotation in parts.annotations]
        for mention in mentions:
            source.check_quotation(layout.text, mention, line)
        record.take(object, "bioctype", default=None)
        unread = {
            key: value for key, value in record.rest.items() if value not in (None, [], {}, "")
        }
        return Document(
            layout.text,
            id=document_id,
            mentions=None if extras.peek("unlabelled") and not mentions else mentions,
            relations=[
                relation for item in parts.relations if (relation := _relation(item, source))
            ],
            passages=_passages(parts, layout),
            labelled_types=extras.take(list, "labelled_types", default=None),
            unlabelled_ranges=extras.ranges("unlabelled_ranges"),
            meta=unread | _meta(infons, extras),
        )


def _count_matching(layout: _Layout, parts: _Parts) -> int:
    """How many annotations quote the text correctly, if it is laid out in this way."""
    return sum(layout.quotes(layout.place(*annotation)) for annotation in parts.annotations)


def _collect_parts(record: Record, source: Source) -> _Parts:
    """Gathers the texts, and the annotations of the document, its passages and its sentences."""
    parts = _Parts()
    for passage in record.records("A passage", "passages"):
        first = len(parts.pieces)
        sentences = passage.records("A sentence", "sentences")
        for piece in sentences if sentences and not passage.peek("text") else [passage]:
            parts.pieces.append((piece.offset("offset"), piece.name("text", default="")))
            end = parts.pieces[-1][0]
            source.limits.check("document_chars", end // 4, "A passage's offset")
        for parent in [passage, *sentences]:
            parts.collect(parent, range(first, len(parts.pieces)), source)
        parts.passages.append((first, len(parts.pieces) - 1, passage))
    parts.collect(record, None, source)
    ends = [0, *(offset + len(text) for offset, text in parts.pieces)]
    padding = sum(max(0, start - end) for (start, _), end in zip(parts.pieces, ends, strict=False))
    source.limits.check("document_chars", padding, "The space between its passages")
    return parts


def _passages(parts: _Parts, layout: _Layout) -> list[Passage]:
    passages = []
    for first, last, record in parts.passages:
        infons, extras = _infons_and_extras(record)
        if not extras.peek("filler"):
            start, end = layout.ranges[first][0], layout.ranges[last][1]
            type_name = infons.name("type", default="")
            passages.append(Passage(start, end, type_name, meta=_meta(infons, extras)))
    return passages


def _mention(record: Record, source: Source) -> Mention | None:
    infons, extras = _infons_and_extras(record)
    mention_id = record.name("id", default="")
    ranges = sorted(
        (start := location.offset("offset"), start + location.offset("length"))
        for location in record.records("A location", "locations")
    )
    if all(start == end for start, end in ranges):
        source.notice(f"The annotation {mention_id} covers no text, and is left out.")
        return None
    mention = Mention(
        ranges[0][0],
        ranges[-1][1],
        infons.name("type", default="") or UNNAMED_TYPE,
        text=record.name("text", default=""),
        id=mention_id,
        score=extras.score(),
        candidates=take_candidates(extras),
        fragments=ranges,
    )
    ids = infons.take(object, *_ID_INFONS, default="")
    set_ids(mention, ";".join(map(str, ids)) if isinstance(ids, list) else str(ids))
    if extras.has("concept_ids"):
        mention.concept_ids, mention.meta = list(map(str, extras.take(list, "concept_ids"))), {}
    _take_attributes(mention, infons, extras)
    mention.meta |= extras.take(dict, "meta", default={})
    return lift_attributes(mention)


def _take_attributes(mention: Mention, infons: Record, extras: Record) -> None:
    """An attribute's own infon wins, as another tool may have edited it. The rest are `meta`."""
    mention.meta |= {
        key: extras.rest[key] for key in (ATTRIBUTES, ATTRIBUTE_SCORES) if key in extras.rest
    }
    lift_attributes(mention)
    for name, value in mention.attributes.items():
        text = str(infons.rest.pop(name, value_to_text(value)))
        if text != value_to_text(value):
            mention.attributes[name] = text_to_value(name, text)
            mention.attribute_scores.pop(name, None)
    mention.meta |= infons.rest
    lift_qualifier_fields(mention)


def _relation(record: Record, source: Source) -> Relation | None:
    """Its ends are concept ids in its infons, as PubTator writes them, or else its two nodes."""
    infons, extras = _infons_and_extras(record)
    type_name = infons.name("type", "relation", default="related")
    nodes = record.records("A node", "nodes")
    keys = next((keys for keys in _RELATION_ENDS if all(map(infons.has, keys))), None)
    if keys:
        head, tail = (_concept(infons.take(object, key), key) for key in keys)
    elif len(nodes) == 2:
        head, tail = (node.name("refid") for node in nodes)
    else:
        source.notice(
            f"A {type_name} relation joins {counted(len(nodes), 'thing')}, not 2, and is left out."
        )
        return None
    return Relation(type_name, head, tail, score=extras.score(), meta=_meta(infons, extras))


def _concept(value: Any, key: str) -> str:
    """PubTator3 gives a role as an object in JSON, and as `Type|id` in XML."""
    if isinstance(value, dict):
        return Record(value, "A role").name("identifier", "accession", "name")
    return str(value).split("|", 1)[-1] if key.startswith("role") else str(value)


def _infons_and_extras(record: Record) -> tuple[Record, Record]:
    """A record's ordinary infons, and the extra fields that our exports keep in `EXTRAS_INFON`."""
    infons = Record(record.take(dict, "infons", default={}), "The infons")
    try:
        extras = json.loads(infons.take(str, EXTRAS_INFON, default="{}"))
    except (ValueError, RecursionError):
        raise InputError(f"The infon “{EXTRAS_INFON}” is not valid JSON.") from None
    return infons, Record(extras, f"The infon “{EXTRAS_INFON}”")


def _meta(infons: Record, extras: Record) -> dict[str, Any]:
    meta: dict[str, Any] = infons.rest | extras.take(dict, "meta", default={})
    return meta
