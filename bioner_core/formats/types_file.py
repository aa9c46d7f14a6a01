"""A types file: a list of `name` and `description`, in JSON or CSV."""

from collections.abc import Iterator
from pathlib import Path

from bioner_core.documents import EntityType
from bioner_core.errors import warn
from bioner_core.formats.csv_table import csv_rows
from bioner_core.formats.json_records import Record, read_records
from bioner_core.formats.source import Source
from bioner_core.limits import Limits


def read_types(path: Path) -> list[EntityType]:
    with path.open("rb") as binary:
        is_json = binary.peek().lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"[", b"{")
        source = Source(str(path), binary, Limits.from_environment(), warn)
        types = list(read_records(source, _from_record) if is_json else _from_rows(source))
    if not types:
        raise source.error("No types were found. Give a list with “name” and “description”.")
    return types


def _from_record(record: Record, source: Source, line: int) -> list[EntityType]:
    return [EntityType(record.name("name").strip(), record.name("description", default="").strip())]


def _find_columns(cells: list[str]) -> dict[str, int] | None:
    names = [cell.strip().lower() for cell in cells]
    found = {name: names.index(name) for name in names if name in ("name", "description")}
    return found if "name" in found else None


def _from_rows(source: Source) -> Iterator[EntityType]:
    columns = None
    for line, cells in csv_rows(source, _find_columns):
        if columns is None:
            columns = _find_columns(cells)
        elif any(map(str.strip, cells)):
            row = {key: "".join(cells[index : index + 1]).strip() for key, index in columns.items()}
            if not row["name"]:
                raise source.error("The type has no name.", line)
            yield EntityType(**row)
