"""How a document is laid out on a page: its blocks, with their kinds and their places in tables."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from bioner_core.documents import Document, Passage
from bioner_core.passages import (
    CAPTION,
    HEADING,
    PARAGRAPH,
    REFERENCE,
    TABLE_CELL,
    TITLE,
    heading_level,
    kind_of,
)
from bioner_core.text.blocks import block_starts
from bioner_core.text.segments import Segments

DRAWN_DETAILS = (
    "section",
    "label",
    "level",
    "table",
    "row",
    "column",
    "header",
    "row_span",
    "column_span",
)
"""The keys of a passage's `meta` that a page shows."""
_DRAWN_KINDS = (TITLE, HEADING, PARAGRAPH, CAPTION, TABLE_CELL, REFERENCE)
# A file could otherwise ask for any number of empty cells.
_MAX_COLUMNS = 200


@dataclass(frozen=True, slots=True)
class Cell:
    opens_table: bool
    opens_row: bool
    empty_before: int
    """The number of empty columns between it and the cell to its left."""
    header: bool
    row_span: int
    column_span: int


@dataclass(frozen=True, slots=True)
class Block:
    """It reaches to the start of the next one."""

    start: int
    kind: str = ""
    """Empty for text that is drawn as it was typed."""
    level: int = 0
    """Of a heading."""
    label: str = ""
    """Of a part of an abstract, such as METHODS."""
    cell: Cell | None = None


def layout(document: Document, segments: Segments, cuts: Iterable[int] = ()) -> list[Block]:
    """Blocks that cover the text. One starts at each of `cuts`, unless that is inside a cell."""
    passages = [
        passage
        for passage in sorted(document.passages, key=lambda passage: passage.start)
        if range(*segments.chars_to_words(passage.start, passage.end))
    ]
    cells = dict(_cells(passages))
    blocks, index = [], -1
    for start in sorted({*block_starts(segments), *cuts}):
        previous_index = index
        while index + 1 < len(passages) and passages[index + 1].start <= start:
            index += 1
        if index < 0 or start >= passages[index].end:
            blocks.append(Block(start))
            continue
        passage, opens_passage = passages[index], index != previous_index
        if index in cells:
            if opens_passage:
                blocks.append(Block(start, TABLE_CELL, cell=cells[index]))
            continue
        kind = PARAGRAPH if kind_of(passage) == TABLE_CELL else kind_of(passage)
        blocks.append(
            Block(
                start,
                kind if kind in _DRAWN_KINDS else "",
                level=heading_level(passage) if kind == HEADING else 0,
                label=str(passage.meta.get("label", "")) if opens_passage else "",
            )
        )
    return blocks


def is_paper(blocks: Iterable[Block]) -> bool:
    """Whether its spacing comes from its blocks' kinds, and not from the text's line breaks."""
    return any(block.kind not in ("", TITLE) for block in blocks)


def _cells(passages: list[Passage]) -> Iterator[tuple[int, Cell]]:
    """Each table cell, with its passage's index. A cell that steps back starts a new table."""
    table: list[tuple[int, Passage]] = []
    for index, passage in enumerate(passages):
        is_cell = kind_of(passage) == TABLE_CELL and min(_row_and_column(passage)) >= 0
        if table and not (is_cell and _follows(passage, table[-1][1])):
            yield from _table_cells(table)
            table = []
        if is_cell:
            table.append((index, passage))
    yield from _table_cells(table)


def _follows(cell: Passage, previous: Passage) -> bool:
    """Whether the cell is later in the same table."""
    return cell.meta.get("table") == previous.meta.get("table") and _row_and_column(
        cell
    ) > _row_and_column(previous)


def _table_cells(table: list[tuple[int, Passage]]) -> Iterator[tuple[int, Cell]]:
    """Rows with no text are left out, so a row span counts only the others."""
    rows = sorted({_row_and_column(passage)[0] for _, passage in table})
    # For each column, the first row that no cell above reaches into.
    free_from = [0] * _MAX_COLUMNS
    for row_index, (row, cells) in enumerate(
        groupby(table, lambda item: _row_and_column(item[1])[0])
    ):
        next_column = 0
        for position, (index, passage) in enumerate(cells):
            column = min(_row_and_column(passage)[1], _MAX_COLUMNS)
            end_row = row + max(1, _number(passage, "row_span"))
            width = min(max(1, _number(passage, "column_span")), _MAX_COLUMNS)
            cell = Cell(
                opens_table=row_index == position == 0,
                opens_row=position == 0,
                empty_before=sum(free <= row for free in free_from[next_column:column]),
                header=passage.meta.get("header") is True,
                row_span=bisect_left(rows, end_row) - row_index,
                column_span=width,
            )
            yield index, cell
            next_column = min(column + width, _MAX_COLUMNS)
            free_from[column:next_column] = [end_row] * (next_column - column)


def _row_and_column(cell: Passage) -> tuple[int, int]:
    return _number(cell, "row"), _number(cell, "column")


def _number(cell: Passage, key: str) -> int:
    """-1 where a file gives none, or something else."""
    value = cell.meta.get(key)
    return value if isinstance(value, int) else -1
