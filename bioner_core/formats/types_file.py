"""A types file: a list of `name` and `description`, in JSON, CSV or Excel."""

import csv
import io
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

from bioner_core.documents import EntityType
from bioner_core.errors import InputError, Notify, warn
from bioner_core.formats.csv_table import csv_rows, guarded, unguarded
from bioner_core.formats.decoding import head_to_text
from bioner_core.formats.detect import check_is_text
from bioner_core.formats.json_records import Record, read_records
from bioner_core.formats.source import Source
from bioner_core.formats.table_rows import (
    ROWS_ABOVE_HEADER,
    Row,
    column_names,
    heading,
    is_filled,
    named_cells,
)
from bioner_core.limits import Limits

Types = str | os.PathLike[str] | Mapping[str, str] | Iterable[EntityType | Mapping[str, str]]
_COLUMNS = ("name", "description")
_JSON = re.compile(r"\s*(?:```\w*\s*)?[\[{]")
# In order of preference, and spelt as `heading` gives them.
_NAMES = ("name", "names", "typename", "type", "entitytype", "entity", "label")
_DESCRIPTIONS = ("description", "descriptions", "definition", "definitions", "desc", "meaning")


def to_types(types: Types) -> list[EntityType]:
    """Types in any form that a caller may give them, each with a name of its own."""
    if isinstance(types, str | os.PathLike):
        listed = read_types(Path(types).expanduser())
    elif isinstance(types, Mapping):
        listed = [
            _checked({"name": name, "description": description}, number)
            for number, (name, description) in enumerate(types.items(), 1)
        ]
    else:
        listed = [_checked(item, number) for number, item in enumerate(types, start=1)]
    if not listed:
        raise InputError("Give at least one type, with a name and a description.")
    names = set()
    for entity_type in listed:
        if entity_type.name.casefold() in names:
            raise InputError(f"Two types are named “{entity_type.name}”. Rename or remove one.")
        names.add(entity_type.name.casefold())
    return listed


def _checked(item: object, number: int) -> EntityType:
    fields = asdict(item) if isinstance(item, EntityType) else item
    if isinstance(fields, Mapping):
        name, description = fields.get("name") or "", fields.get("description") or ""
        if isinstance(name, str) and isinstance(description, str):
            if not name.strip():
                raise InputError(f"Type {number} has no name.")
            return EntityType(name.strip(), description.strip())
    raise InputError(f"Type {number} needs a “name” and a “description”, both as text.")


def read_types(path: Path, *, name: str | None = None, notify: Notify = warn) -> list[EntityType]:
    if not path.is_file():
        raise InputError("There is no such file.", source=name or str(path))
    with path.open("rb") as binary:
        source = Source(name or str(path), binary, Limits.from_environment(), notify)
        with source.at(None):
            types = list(_read(source, binary.peek()))
    if not types:
        raise source.error("No types were found. Give a list with “name” and “description”.")
    return types


def _read(source: Source, head: bytes) -> Iterator[EntityType]:
    if head.startswith(b"PK\x03\x04"):
        # Imported here, because openpyxl is slow to load.
        from bioner_core.formats.xlsx_table import read_sheets

        return read_sheets(source, _find_columns, _from_rows, "names")
    check_is_text(head)
    if _JSON.match(head_to_text(head)):
        return read_records(source, _from_record)
    return _from_rows(csv_rows(source, _find_columns))


def write_types(types: Iterable[EntityType], format: str) -> bytes:
    """`format` is csv or json."""
    records = [asdict(entity_type) for entity_type in types]
    if format == "json":
        return f"{json.dumps(records, indent=2, ensure_ascii=False)}\n".encode()
    rows = io.StringIO()
    csv.writer(rows).writerows([_COLUMNS, *(map(guarded, record.values()) for record in records)])
    return rows.getvalue().encode("utf-8-sig")


def _from_record(record: Record, source: Source, line: int) -> list[EntityType]:
    """A JSON object is one type's fields, or else a mapping from names to descriptions."""
    keys = list(record.rest)
    columns = _find_columns(keys)
    if columns is None and keys and all(isinstance(text, str) for text in record.rest.values()):
        if any(heading(key) in _DESCRIPTIONS for key in keys):
            raise InputError("The type has no name.")
        return [EntityType(name.strip(), text.strip()) for name, text in record.rest.items()]
    if columns is None:
        raise InputError(f"A type needs “name”. Its keys: {', '.join(keys[:8]) or 'none'}.")
    values = [
        record.name(key, default="") if column in columns.values() else str(record.rest[key])
        for column, key in enumerate(keys)
    ]
    return [_entity_type(keys, values, columns)]


def _find_columns(cells: list[str]) -> dict[str, int] | None:
    headings = list(map(heading, cells))
    columns = {}
    for column, spellings in (("name", _NAMES), ("description", _DESCRIPTIONS)):
        if present := [spelling for spelling in spellings if spelling in headings]:
            columns[column] = headings.index(present[0])
    return columns if "name" in columns else None


def _from_rows(rows: Iterable[Row]) -> Iterator[EntityType]:
    filled = list(filter(is_filled, rows))
    # A title above the header may be “Names”, too. The header is the fullest match.
    matches = [_find_columns(cells) or {} for _, cells in filled[:ROWS_ABOVE_HEADER]]
    if not any(matches):
        return
    index = matches.index(columns := max(matches, key=len))
    header = filled[index][1]
    for line, cells in filled[index + 1 :]:
        if any(map(str.strip, cells[len(header) :])):
            raise InputError(
                "The row has more cells than the header. Put the description in quotes.", line=line
            )
        if cells != header:
            yield _entity_type(header, list(map(unguarded, cells)), columns, line)


def _entity_type(
    header: list[str], cells: list[str], columns: dict[str, int], line: int | None = None
) -> EntityType:
    fields = {key: cell.strip() for key, cell in named_cells(cells, columns).items()}
    if not fields["name"]:
        raise InputError("The type has no name.", line=line)
    if "description" not in columns:
        for column, cell in enumerate(cells[: len(header)]):
            if column != columns["name"] and len(cell.split()) > 1:
                raise InputError(
                    f"Nothing is named “description”. If “{column_names(header)[column]}” holds "
                    "the descriptions, rename it. Otherwise remove it.",
                    line=line,
                )
    return EntityType(**fields)
