"""Parquet: a row a document, with the fields of JSON Lines. Every file has the same schema."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, BinaryIO

import pyarrow as pa
from pyarrow import parquet

from bioner_core.documents import Document
from bioner_core.formats import jsonl
from bioner_core.formats.json_records import Record
from bioner_core.formats.losses import Losses
from bioner_core.formats.source import Source
from bioner_core.formats.token_tags import TAG_KEYS
from bioner_core.limits import NARROWED

# Version 2 added `unlabelled_ranges`, `attributes` and `attribute_scores`.
FORMAT_VERSION = 2
_VERSION_KEY = b"bioner.format_version"
_GROUP_ROWS = 1000
_TEXT, _OFFSET, _SCORE = pa.string(), pa.int64(), pa.float64()
# These have no fixed shape, so they are JSON text.
_JSON_FIELDS = ("meta", "attributes", "attribute_scores")
_MENTION = {
    "id": _TEXT,
    "start": _OFFSET,
    "end": _OFFSET,
    "text": _TEXT,
    "type": _TEXT,
    "score": _SCORE,
    "concept_ids": pa.list_(_TEXT),
    "candidates": pa.list_(pa.struct({"id": _TEXT, "name": _TEXT, "score": _SCORE})),
    "fragments": pa.list_(pa.list_(_OFFSET)),
    **dict.fromkeys(_JSON_FIELDS, _TEXT),
}
_RELATION = {"type": _TEXT, "head": _TEXT, "tail": _TEXT, "score": _SCORE, "meta": _TEXT}
_PASSAGE = {"start": _OFFSET, "end": _OFFSET, "type": _TEXT, "meta": _TEXT}
_PARTS = {"mentions": _MENTION, "relations": _RELATION, "passages": _PASSAGE}
_SCHEMA = pa.schema(
    {"id": _TEXT, "text": _TEXT}
    | {name: pa.list_(pa.struct(fields)) for name, fields in _PARTS.items()}
    | {"labelled_types": pa.list_(_TEXT), "meta": _TEXT, "notices": pa.list_(_TEXT)}
    | {"unlabelled_ranges": pa.list_(pa.list_(_OFFSET))},
    metadata={_VERSION_KEY: str(FORMAT_VERSION)},
)


def read(source: Source) -> Iterator[Document]:
    if NARROWED.get():
        # A few bytes of Parquet can expand to any number of values before a limit could be checked.
        raise source.error("A public demo does not read Parquet. Give JSON Lines.")
    for number, row in enumerate(_rows(source), start=1):
        with source.one_document(None, f"Row {number}"):
            yield from jsonl.parse(Record(row, "A row"), source, None)


def _rows(source: Source) -> Iterator[dict[str, Any]]:
    try:
        file = parquet.ParquetFile(source.binary, pre_buffer=False)
        # Another tool's file has no version.
        version = int((file.schema_arrow.metadata or {}).get(_VERSION_KEY, 0))
        if version > FORMAT_VERSION:
            raise source.error("A newer BioNER Workbench wrote this file. Upgrade to read it.")
        tag_names = _tag_names(file.schema_arrow.metadata or {})
        for batch in file.iter_batches(64, use_threads=False):
            # Through JSON, so that another tool's dates and decimals become text.
            for row in json.loads(jsonl.json_line(batch.to_pylist()), object_hook=_without_nulls):
                for key in tag_names.keys() & row.keys():
                    row[key] = [tag_names[key].get(tag, tag) for tag in row[key]]
                yield _with_converted_json(row, json.loads) if version else row
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise source.error(f"The Parquet file is cut off or damaged ({error}).") from None


def _tag_names(metadata: dict[bytes, bytes]) -> dict[str, dict[int, str]]:
    """Hugging Face stores tags as numbers, and their names in the file's description of itself."""
    names = {}
    for key in TAG_KEYS:
        with suppress(KeyError, TypeError, ValueError):
            column = json.loads(metadata[b"huggingface"])["info"]["features"][key]
            item = column[0] if isinstance(column, list) else column["feature"]
            names[key] = dict(enumerate(item["names"]))
    return names


def _without_nulls(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if value is not None}


def _with_converted_json(row: dict[str, Any], convert: Any) -> dict[str, Any]:
    for record in [row, *(item for name in _PARTS for item in row.get(name, []))]:
        for key in record.keys() & _JSON_FIELDS:
            record[key] = convert(record[key])
    return row


def write(documents: Iterable[Document], output: BinaryIO, losses: Losses) -> None:
    rows = (
        _with_converted_json(jsonl.document_to_json(document), jsonl.json_line)
        for document in documents
    )
    with parquet.ParquetWriter(output, _SCHEMA, compression="zstd") as writer:
        while group := list(islice(rows, _GROUP_ROWS)):
            writer.write_table(pa.Table.from_pylist(group, _SCHEMA))
