"""A types file: a list of `name` and `description`, in JSON or CSV."""

import csv
import io
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

from bioner_core.documents import EntityType
from bioner_core.errors import InputError, warn
from bioner_core.formats.csv_table import csv_rows, guarded, unguarded
from bioner_core.formats.decoding import head_to_text
from bioner_core.formats.json_records import Record, read_records
from bioner_core.formats.source import Source
from bioner_core.limits import Limits

Types = str | os.PathLike[str] | Mapping[str, str] | Iterable[EntityType | Mapping[str, str]]
_COLUMNS = ("name", "description")


def to_types(types: Types) -> list[EntityType]:
    """Types in any form that a caller may give them, each with a name of its own."""
    if isinstance(types, str | os.PathLike):
        listed = read_types(Path(types).expanduser())
    elif isinstance(types, Mapping):
        listed = [
            _checked({"name": k, "description": v}, n) for n, (k, v) in enumerate(types.items(), 1)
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


def read_types(path: Path, *, name: str | None = None) -> list[EntityType]:
    if not path.is_file():
        raise InputError("There is no such file.", source=str(path))
    with path.open("rb") as binary:
        is_json = head_to_text(binary.peek()).lstrip().startswith(("[", "{"))
        source = Source(name or str(path), binary, Limits.from_environment(), warn)
        types = list(read_records(source, _from_record) if is_json else _from_rows(source))
    if not types:
        raise source.error("No types were found. Give a list with “name” and “description”.")
    return types


def write_types(types: Iterable[EntityType], format: str) -> bytes:
    """`format` is csv or json."""
    records = [asdict(entity_type) for entity_type in types]
    if format == "json":
        return f"{json.dumps(records, indent=2, ensure_ascii=False)}\n".encode()
    rows = io.StringIO()
    csv.writer(rows).writerows([_COLUMNS, *(map(guarded, record.values()) for record in records)])
    return rows.getvalue().encode("utf-8-sig")


def _from_record(record: Record, source: Source, line: int) -> list[EntityType]:
    description = record.name("description", "definition", default="")
    return [EntityType(record.name("name").strip(), description.strip())]


def _find_columns(cells: list[str]) -> dict[str, int] | None:
    names = [cell.strip().lower().replace("definition", "description") for cell in cells]
    found = {name: names.index(name) for name in names if name in _COLUMNS}
    return found if "name" in found else None


def _from_rows(source: Source) -> Iterator[EntityType]:
    columns, width = None, 0
    for line, cells in csv_rows(source, _find_columns):
        if columns is None:
            columns, width = _find_columns(cells), len(cells)
        elif "".join(cells).strip() not in ("", "```"):
            if any(map(str.strip, cells[width:])):
                raise source.error(
                    "The row has more cells than the header. Put the description in quotes.",
                    line,
                )
            row = {
                key: unguarded("".join(cells[index : index + 1])).strip()
                for key, index in columns.items()
            }
            if not row["name"]:
                raise source.error("The type has no name.", line)
            yield EntityType(**row)
