"""spaCy's JSON, as `Doc.to_json` gives it and `Doc.from_json` takes it, a document a line."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any, BinaryIO

from bioner_core.documents import Document, Mention
from bioner_core.formats.concept_ids import ids_field, set_ids, split_ids
from bioner_core.formats.json_records import Record, read_records
from bioner_core.formats.losses import Losses
from bioner_core.formats.source import Source
from bioner_core.text.segments import segment

SPANS_KEY = "sc"
"""Where spaCy's span categoriser and displaCy look in `doc.spans`."""
_SPACES = re.compile(r"\s+")


def read(source: Source) -> Iterator[Document]:
    return read_records(source, parse)


def recognises(record: Record) -> bool:
    """Prodigy's `spans` are a list, and spaCy's are lists by key."""
    return record.has("text") and (record.has("ents") or isinstance(record.peek("spans"), dict))


def parse(record: Record, source: Source, line: int | None) -> Iterator[Document]:
    """The entities, and the spans of every group. One that is in several counts once."""
    is_labelled = record.has("ents", "spans")
    groups = Record(record.take(dict, "spans", default={}), "The spans")
    spans = [span for key in list(groups.rest) for span in groups.records("A span", key)]
    mentions: dict[tuple[int, int, str], Mention] = {}
    for span in [*spans, *record.records("An entity", "ents")]:
        mention = Mention(span.offset("start"), span.offset("end"), span.name("label"))
        kept = mentions.setdefault((mention.start, mention.end, mention.type), mention)
        if not kept.concept_ids:
            set_ids(kept, span.name("kb_id", default=""))
    # These follow from the text, at many times its size.
    for key in ("tokens", "sents"):
        record.take(object, key, default=None)
    in_order = sorted(mentions.values(), key=lambda mention: (mention.start, -mention.end))
    yield Document(
        record.take(str, "text"),
        id=record.name("id", default=""),
        mentions=in_order if is_labelled else None,
        unlabelled_ranges=record.ranges("unlabelled_ranges"),
        meta=record.meta(),
    )


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    for document in documents:
        output.write(json.dumps(document_to_spacy(document, losses)).encode() + b"\n")


def document_to_spacy(document: Document, losses: Losses) -> dict[str, Any]:
    """`spans` has every mention. `ents` cannot overlap, so it has the longest."""
    text, spans, seen = document.text, [], set()
    for mention in document.mentions or []:
        if (mention.start, mention.end, mention.type) in seen:
            losses.add_mention("mentions that overlap one just like them", document, mention)
            losses.add("concept ids", count=len(mention.concept_ids))
        elif mention.fragments:
            losses.add_mention("discontinuous mentions", document, mention)
        elif text[mention.start].isspace() or text[mention.end - 1].isspace():
            losses.add_mention("mentions of white space, or with it at an edge", document, mention)
        else:
            if split_ids(ids_field(mention)) != mention.concept_ids:
                losses.add_mention("concept ids that do not fit in one kb_id", document, mention)
            seen.add((mention.start, mention.end, mention.type))
            place = {"start": mention.start, "end": mention.end}
            spans.append(place | {"label": mention.type, "kb_id": ids_field(mention)})
    record: dict[str, Any] = {"id": document.id, "text": text, "tokens": _tokens(document)}
    if document.mentions is not None:
        record |= {"ents": _without_overlaps(spans), "spans": {SPANS_KEY: spans}}
    return record


def _tokens(document: Document) -> list[dict[str, int]]:
    """Our words, cut at the mentions' edges. White space is a token, but for a space after one."""
    text = document.text
    edges = {0, len(text), *(edge for word in segment(document).words for edge in word)}
    edges.update(edge for mention in document.mentions or [] for edge in mention.ranges[0])
    for spaces in _SPACES.finditer(text):
        edges.difference_update(range(*spaces.span()))
        edges.update(spaces.span())
    pieces = (
        (start + (start > 0 and text[start] == " "), end) for start, end in pairwise(sorted(edges))
    )
    tokens = enumerate((start, end) for start, end in pieces if start < end)
    return [{"id": number, "start": start, "end": end} for number, (start, end) in tokens]


def _without_overlaps(spans: list[dict[str, Any]]) -> list[dict[str, Any]]:
    kept, taken = [], set[int]()
    for span in sorted(spans, key=lambda span: span["start"] - span["end"]):
        if taken.isdisjoint(points := range(span["start"], span["end"])):
            kept.append(span)
            taken.update(points)
    return sorted(kept, key=lambda span: span["start"])
