"""JSON Lines, the native format. It holds everything that a document can."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any, BinaryIO

from bioner_core.documents import Document, Mention, Passage, Relation
from bioner_core.formats import bioc_json, doccano, label_studio, prodigy, spacy_json, token_tags
from bioner_core.formats.attributes import lift_attributes
from bioner_core.formats.concept_ids import take_candidates
from bioner_core.formats.json_records import Record, read_records, to_name
from bioner_core.formats.losses import Losses
from bioner_core.formats.references import csl_json
from bioner_core.formats.source import Source
from bioner_core.formats.text_records import fields_to_document, use_other_fields

# Other tools also write JSON with a `text` key. Read as ours, their labels would vanish.
_OTHER_TOOLS = {
    "bioc-json": bioc_json,
    "label-studio": label_studio,
    "spacy-json": spacy_json,
    "tokens": token_tags,
    "prodigy": prodigy,
    "doccano": doccano,
    "csl-json": csl_json,
}


def read(source: Source) -> Iterator[Document]:
    return read_records(source, parse)


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    for document in documents:
        output.write(json_line(document_to_json(document)).encode() + b"\n")


def json_line(value: Any) -> str:
    line = json.dumps(value, ensure_ascii=False, default=str)
    if line.isascii():
        return line
    # Some readers, Python's `splitlines` among them, end a line at these too.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line


def document_to_json(document: Document) -> dict[str, Any]:
    record: dict[str, Any] = {"id": document.id, "text": document.text}
    if document.mentions is not None:
        record["mentions"] = [mention_to_json(mention) for mention in document.mentions]
    if document.labelled_types is not None:
        record["labelled_types"] = document.labelled_types
    relations = [
        {"type": relation.type, "head": relation.head, "tail": relation.tail}
        | _non_empty(score=relation.score, meta=relation.meta)
        for relation in document.relations
    ]
    passages = [
        {"start": passage.start, "end": passage.end}
        | _non_empty(type=passage.type, meta=passage.meta)
        for passage in document.passages
    ]
    return record | _non_empty(
        unlabelled_ranges=list(map(list, document.unlabelled_ranges)),
        relations=relations,
        passages=passages,
        meta=document.meta,
        notices=document.notices,
    )


def mention_to_json(mention: Mention) -> dict[str, Any]:
    return {
        "id": mention.id,
        "start": mention.start,
        "end": mention.end,
        "text": mention.text,
        "type": mention.type,
    } | _non_empty(
        score=mention.score,
        concept_ids=mention.concept_ids,
        candidates=list(map(asdict, mention.candidates)),
        fragments=[list(fragment) for fragment in mention.fragments],
        attributes=mention.attributes,
        attribute_scores=mention.attribute_scores,
        meta=mention.meta,
    )


def json_to_document(value: Any) -> Document:
    return Document(**_fields(Record(value, "A document")))


def _non_empty(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value or value == 0}


def parse(record: Record, source: Source, line: int | None) -> Iterable[Document]:
    """The documents in one JSON object, whether it is ours, another tool's or a table's row."""
    if not record.has("mentions"):
        for format, tool in _OTHER_TOOLS.items():
            if tool.recognises(record):
                source.on_format(format)
                parsed: Iterable[Document] = tool.parse(record, source, line)
                return parsed
        if not record.has("text") and (row := fields_to_document(record.rest, source)):
            return [row]
    fields = _fields(record)
    document = Document(**fields)
    if record.rest:
        use_other_fields(document, record.rest, source)
    for mention in fields["mentions"] or []:
        source.check_quotation(document.text, mention, line)
    return [document]


def _fields(record: Record) -> dict[str, Any]:
    labelled = record.peek("mentions") is not None
    types = record.take(list, "labelled_types", default=None)
    return {
        "text": record.take(str, "text"),
        "id": record.name("id", default=""),
        "mentions": [_mention(item) for item in record.records("A mention", "mentions")]
        or ([] if labelled else None),
        "relations": [_relation(item) for item in record.records("A relation", "relations")],
        "passages": [_passage(item) for item in record.records("A passage", "passages")],
        "labelled_types": types and [to_name(name, "labelled_types") for name in types],
        "unlabelled_ranges": record.ranges("unlabelled_ranges"),
        "notices": [str(notice) for notice in record.take(list, "notices", default=[])],
        "meta": record.meta(),
    }


def _mention(record: Record) -> Mention:
    ids = record.take(object, "concept_ids", default=[])
    mention = Mention(
        record.offset("start"),
        record.offset("end"),
        record.name("type", "label").strip(),
        text=record.name("text", default=""),
        id=record.name("id", default=""),
        score=record.score(),
        concept_ids=[
            to_name(item, "concept_ids") for item in (ids if isinstance(ids, list) else [ids])
        ],
        candidates=take_candidates(record),
        fragments=record.ranges("fragments"),
        meta=record.meta(),
    )
    return lift_attributes(mention)


def _relation(record: Record) -> Relation:
    type_name, head, tail = (record.name(key) for key in ("type", "head", "tail"))
    return Relation(type_name, head, tail, score=record.score(), meta=record.meta())


def _passage(record: Record) -> Passage:
    start, end = record.offset("start"), record.offset("end")
    return Passage(start, end, record.name("type", default=""), meta=record.meta())
