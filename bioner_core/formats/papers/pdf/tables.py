"""Finding the tables beside their captions, and their rows and columns from the white space."""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, takewhile
from statistics import median

from bioner_core.formats.papers.captions import CAPTION
from bioner_core.formats.papers.pdf.blocks import Typography, joined_line
from bioner_core.formats.papers.pdf.geometry import Block, Line, overlap, rows_of, same_size
from bioner_core.formats.papers.pdf.wording import is_caption

_WIDEST_ROW_GAP_EMS = 4.0
_Row = list[Line]


@dataclass
class TableCell:
    lines: list[Line]
    column_span: int = 1


class Table(Block):
    def __init__(self, rows: list[_Row]) -> None:
        super().__init__([line for row in rows for line in row])
        fragments = [[part for line in row for part in line.fragments] for row in rows]
        self.rows = _cells(fragments, _column_edges(fragments))
        """Each row's cells, by the column that they start in."""


def find_tables(blocks: list[Block], typography: Typography, *, may_continue: bool) -> list[Table]:
    """`may_continue` says that the page before ended in a table, which may run on uncaptioned."""
    captions = [block for block in blocks if is_caption(block.lines[0])]
    prose = [block for block in blocks if _is_prose(block, typography)]
    free = {line for block in blocks if block not in prose for line in block.lines}
    left, right = min(block.left for block in blocks), max(block.right for block in blocks)
    middle = (left + right) / 2 if typography.column_width < 0.55 * (right - left) else None
    tables = []
    for caption in sorted(captions, key=lambda block: block.top):
        match = CAPTION.match(caption.lines[0].text)
        if not match or not match["table"]:
            continue
        heading = Block(_caption_lines(caption))
        free -= set(heading.lines)
        walls = [block for block in (*prose, *captions) if block is not caption]
        walls += (b for b in blocks if _is_text_beside(b, heading, typography))
        for direction in (1, -1):
            candidates = _without_other_column(free, heading, direction, middle)
            if rows := _rows_from(heading, direction, candidates, walls):
                tables.append(Table(rows))
                free -= set(tables[-1].lines)
                break
    if may_continue and free:
        top = min(block.top for block in blocks)
        walls = [*prose, *captions, *tables]
        bottom = min((wall.top for wall in walls), default=math.inf)
        first_rows = rows_of(line for line in free if line.baseline < bottom)
        rows = _table_rows(first_rows)
        if rows and rows[0][0].top < top + 10 and median(map(len, rows)) >= 3:
            tables.append(Table(rows))
    return tables


def _is_prose(block: Block, typography: Typography) -> bool:
    is_wide = block.width > 0.85 * typography.column_width
    has_cells = sum(len(line.fragments) > 2 for line in block.lines) > len(block.lines) / 2
    return typography.is_body(block.font) and is_wide and not has_cells


def _is_text_beside(block: Block, caption: Block, typography: Typography) -> bool:
    is_column = len(block.lines) > 2 and block.width > 0.85 * typography.column_width
    return is_column and block.top < caption.bottom and overlap(block, caption) < 0


def _caption_lines(block: Block) -> list[Line]:
    """The table's first cell may follow as closely as a further line of the caption."""
    lines = block.lines[:1]
    for above, line in pairwise(block.lines):
        is_label = CAPTION.fullmatch(above.text) is not None
        if len(line.fragments) > 2 or (not is_label and above.width < 0.7 * block.width):
            break
        lines.append(line)
    return lines


def _without_other_column(
    lines: set[Line], caption: Block, direction: int, middle: float | None
) -> set[Line]:
    """A short caption may head a table as wide as the page, whose rows then run right across."""
    if middle is None or caption.left < middle < caption.right:
        return lines
    in_column = {line for line in lines if (line.left < middle) == (caption.left < middle)}
    ahead = (line for line in in_column if direction * (line.baseline - caption.top) > 0)
    first_rows = rows_of(ahead)[::direction][:5]
    across = sum(
        any(abs(line.baseline - row[0].baseline) < 1 for line in lines - in_column)
        for row in first_rows
    )
    return lines if 2 * across > len(first_rows) else in_column


def _rows_from(caption: Block, direction: int, free: set[Line], walls: list[Block]) -> list[_Row]:
    """The table under a caption, or with a `direction` of -1, above it."""
    edge = caption.bottom if direction > 0 else caption.top
    near = sorted((edge, edge + direction * 4 * caption.font.size))
    beside = [wall for wall in walls if wall.top < near[1] and wall.bottom > near[0]]
    left = max((wall.right for wall in beside if wall.right < caption.left), default=-math.inf)
    right = min((wall.left for wall in beside if wall.left > caption.right), default=math.inf)
    ahead = (
        direction * ((wall.top if direction > 0 else wall.bottom) - edge)
        for wall in walls
        if wall.right > left + 5 and wall.left < right - 5
        if overlap(wall, caption) > 0 or not (wall.top < near[1] and wall.bottom > near[0])
    )
    reach = min((distance for distance in ahead if distance > 0), default=math.inf)
    lines = [
        line
        for line in free
        if 0 < direction * (line.baseline - edge) < reach and left < line.left < line.right < right
    ]
    rows = rows_of(lines)[::direction]
    if not rows or abs(rows[0][0].baseline - edge) > 6 * caption.font.size:
        return []
    return _table_rows(rows)[::direction]


def _table_rows(rows: list[_Row]) -> list[_Row]:
    """As far as the last row with several cells, and the lines that its cells wrap onto."""
    close = takewhile(lambda pair: _distance(*pair) < _WIDEST_ROW_GAP_EMS, pairwise(rows))
    rows = rows[: 1 + len(list(close))]
    with_cells = [index for index, row in enumerate(rows) if _has_cells(row)]
    if len(with_cells) < 2:
        return []
    end = with_cells[-1] + 1
    while end < len(rows) and _wraps(rows[end - 1], rows[end]):
        end += 1
    return rows[:end]


def _distance(one: _Row, other: _Row) -> float:
    return abs(one[0].baseline - other[0].baseline) / max(one[0].size, other[0].size)


def _has_cells(row: _Row) -> bool:
    return len(row) > 1 or len(row[0].fragments) > 2


def _wraps(above: _Row, row: _Row) -> bool:
    line = row[0]
    cells = [cell for cell in above if overlap(cell, line) > 0]
    is_within_cell = len(cells) == 1 and line.width < 1.3 * cells[0].width
    return is_within_cell and _distance(above, row) < 1.4 and same_size(line.font, cells[0].font)


def _column_edges(rows: list[_Row]) -> list[float]:
    """The fewest upright lines that part the cells of every row, but for those that cut more."""
    cells = [cell for row in rows for cell in row]
    gaps = [(a.right, b.left) for row in rows for a, b in pairwise(row) if b.left - a.right > 3]
    gaps.sort(key=lambda gap: gap[1])

    def crossings(x: float) -> int:
        return sum(cell.left < x < cell.right for cell in cells)

    edges = []
    while gaps:
        start, end = gaps[0]
        places = {end - 1, *(cell.left - 1 for cell in cells if start < cell.left - 1 < end)}
        edge = min(places, key=lambda x: (crossings(x), -x))
        parted = [gap for gap in gaps if gap[0] < edge < gap[1]]
        if len(parted) > crossings(edge):
            edges.append(edge)
            gaps = [gap for gap in gaps if not gap[0] < edge < gap[1]]
        else:
            gaps = gaps[1:]
    return sorted(edges)


def _cells(text_rows: list[_Row], edges: list[float]) -> list[dict[int, TableCell]]:
    placed = [dict(_placed(row, edges)) for row in text_rows]
    pitches = [below[0].baseline - row[0].baseline for row, below in pairwise(text_rows)]
    # A row that fills most columns is most likely a new one, so these show how rows are spaced.
    full = [
        p for p, row in zip(pitches, placed[1:], strict=True) if len(row) > 0.7 * (len(edges) + 1)
    ]
    row_pitch = median(full or pitches)
    rows = placed[:1]
    for row, pitch in zip(placed[1:], pitches, strict=True):
        if pitch < 0.85 * row_pitch or (pitch < 1.1 * row_pitch and _carries_on(rows[-1], row)):
            for column, cell in row.items():
                _cell_at(rows[-1], column).lines += cell.lines
        else:
            rows.append(row)
    return rows


def _cell_at(row: dict[int, TableCell], column: int) -> TableCell:
    for start, cell in row.items():
        if start <= column < start + cell.column_span:
            return cell
    return row.setdefault(column, TableCell([]))


def _placed(row: _Row, edges: list[float]) -> Iterator[tuple[int, TableCell]]:
    groups: list[tuple[int, int, _Row]] = []
    for fragment in row:
        first, last = bisect_left(edges, fragment.left), bisect_left(edges, fragment.right - 1)
        if groups and first <= groups[-1][1]:
            start, _, parts = groups.pop()
            groups.append((start, last, [*parts, fragment]))
        else:
            groups.append((first, max(first, last), [fragment]))
    for first, last, parts in groups:
        yield first, TableCell([joined_line(parts)], max(1, last - first + 1))


def _carries_on(above: dict[int, TableCell], row: dict[int, TableCell]) -> bool:
    """Whether a line of text is the rest of some cells of the row above."""
    if len(row) >= len(above) or not row.keys() <= above.keys():
        return False
    return any(
        (cell.lines[0].text[0].islower() and cell.lines[0].text[:3].replace(" ", "").isalpha())
        or cell.lines[0].text[0] == "("
        or above[column].lines[-1].text.endswith(("-", ",", ";", "/", " and", " of"))
        for column, cell in row.items()
    )
