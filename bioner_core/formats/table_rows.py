"""What every table shares, whether it comes as CSV or as a sheet: rows, headers and cells."""

import json
import re
from collections.abc import Callable, Sequence, Sized

ROWS_ABOVE_HEADER = 30
Row = tuple[int, list[str]]
"""A row's number and its cells."""
HeaderFinder = Callable[[list[str]], Sized | None]
"""Gives the columns that it knows, if the cells are a header."""

_JSON_TEXT = r'"(?:[^"\\]|\\["\\bfnrt]|\\u00[01][0-9a-f])*"'
_JSON_LIST = re.compile(rf"\[(?:{_JSON_TEXT}(?:, {_JSON_TEXT})*)?\]")


def is_filled(row: Row) -> bool:
    return any(map(str.strip, row[1]))


def heading(cell: str) -> str:
    """A column's name, the same for `Abstract Text`, `abstract_text` and `abstractText`."""
    return re.sub(r"[\W_]+", "", cell.lower())


def column_names(header: Sequence[str]) -> list[str]:
    """What the columns are called in `meta`. A number stands for a missing or repeated name."""
    names: dict[str, None] = {}
    for number, name in enumerate(map(str.strip, header), start=1):
        while not name or name in names:
            name = f"{name or 'column'} {number}"
        names[name] = None
    return list(names)


def named_cells(cells: list[str], columns: dict[str, int]) -> dict[str, str]:
    return {name: cells[index] if index < len(cells) else "" for name, index in columns.items()}


def typed_id(cell: str) -> str:
    """A spreadsheet that holds ids as numbers may save 17 as `17.0`."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell.strip())


def cell_to_list(cell: str) -> list[str]:
    if _JSON_LIST.fullmatch(cell):
        return list(json.loads(cell, strict=False))
    return [typed_id(part) for part in cell.split(";") if part.strip()]


def list_to_cell(items: list[str]) -> str:
    """Separated by semicolons, or as JSON where that would not read back the same."""
    plain = "; ".join(items)
    return plain if cell_to_list(plain) == items else json.dumps(items, ensure_ascii=False)
