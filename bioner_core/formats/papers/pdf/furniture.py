"""Removing what belongs to the page and not to the paper: running heads and numbering."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from bioner_core.formats.papers.captions import CAPTION
from bioner_core.formats.papers.pdf.geometry import Line, Page, overlap, rows_of, same_size

_MARGIN_SHARE = 0.2
_MOST_MARGIN_ROWS = 5
# Left and right pages may have different heads, and a figure's page may have none.
_NEAR_PAGES = 4
_PAGE_NUMBER = re.compile(
    r"\W*(page\s*)?(\d{1,5}|[ivx]{1,5})(\s*(of|/)\s*\d{1,5})?\W*", re.IGNORECASE
)
_FEWEST_LINE_NUMBERS = 3
_PROSE_CHARS = 25


def remove_furniture(pages: list[Page]) -> list[str]:
    """Gives the text of the running heads and feet that went."""
    for page in pages:
        numbers = set(_line_numbers(page.lines))
        page.lines = [line for line in page.lines if line not in numbers]
    margins = [list(_margins(page)) for page in pages]
    places: defaultdict[tuple[str, int], list[Line]] = defaultdict(list)
    for page, edges in zip(pages, margins, strict=True):
        rows = [page.lines] if page.is_sideways else [row for rows in edges for row in rows[:-1]]
        for line in (line for row in rows for line in row):
            places[_pattern(line), page.number].append(line)

    def is_repeated(line: Line, page: Page) -> bool:
        pattern = _pattern(line)
        near = range(page.number - _NEAR_PAGES, page.number + _NEAR_PAGES + 1)
        others = (other for n in near if n != page.number for other in places.get((pattern, n), ()))
        # A first page, or one that is turned, may have the same head in another place.
        is_distinctive = len(pattern) > 20 and (page.number == 1 or page.is_sideways)
        is_found = any(
            is_distinctive or abs(other.baseline - line.baseline) < line.size
            for other in others
            # The title itself may be the running head of the other pages.
            if same_size(other.font, line.font) and other.font.name == line.font.name
        )
        return is_found and not CAPTION.match(line.text)

    removed = []
    for page, edges in zip(pages, margins, strict=True):
        repeated = {line for line in page.lines if is_repeated(line, page)}
        furniture = {line for rows in edges for line in _edge_furniture(rows, repeated)}
        if page.is_sideways:
            furniture |= repeated
        elif len(furniture) == len(page.lines):
            # Pages of a line each, all alike, are content.
            furniture = {line for line in furniture if not line.text.endswith(".")}
        removed += [line.text for line in page.lines if line in furniture]
        page.lines = [line for line in page.lines if line not in furniture]
    return removed


def _pattern(line: Line) -> str:
    letters = re.sub(r"[\W\d]+", "", line.text.lower())
    return letters or re.sub(r"\d+", "0", line.text)


def _margins(page: Page) -> Iterator[list[list[Line]]]:
    """For the top and the bottom: the rows near it, from the edge inwards, and then one more."""
    rows = rows_of(page.lines)
    for inwards, edge in ((rows, 0.0), (rows[::-1], page.height)):
        near = [
            row
            for row in inwards[:_MOST_MARGIN_ROWS]
            if abs(row[0].baseline - edge) < _MARGIN_SHARE * page.height
        ]
        yield [*near, inwards[len(near)] if len(near) < len(inwards) else []]


def _edge_furniture(rows: list[list[Line]], repeated: set[Line]) -> list[Line]:
    """The outer rows that recur, as far as a gap or a change of size sets them off."""
    furniture: list[Line] = []
    candidates: list[Line] = []
    for depth, (row, inner) in enumerate(pairwise(rows)):
        size = max(line.size for line in row)
        distance = abs(inner[0].baseline - row[0].baseline) / size if inner else math.inf
        ends = dict.fromkeys([row[0], row[-1]] if depth == 0 else [])
        numbers = [line for line in ends if _PAGE_NUMBER.fullmatch(line.text)]
        # A head that changes from page to page still has the page's number at one end.
        is_numbered = len(row) <= 3 and distance > 2 and not repeated.isdisjoint(numbers)
        known_chars = sum(len(line.text) for line in row if line in repeated or line in numbers)
        if not is_numbered and 2 * known_chars <= sum(len(line.text) for line in row):
            return furniture + (numbers if distance > 1.6 and len(row) <= 3 else [])
        candidates += row
        is_set_off = distance > 1.6 or abs(max(line.size for line in inner) - size) > 0.4
        if is_set_off or row == numbers:
            furniture, candidates = furniture + candidates, []
    return furniture


def _line_numbers(lines: list[Line]) -> Iterator[Line]:
    numbers = [line for line in lines if line.text.isdecimal() and len(line.text) < 6]
    stacks: list[list[Line]] = []
    for number in sorted(numbers, key=lambda line: line.left):
        if stacks and overlap(stacks[-1][-1], number) > 0:
            stacks[-1].append(number)
        else:
            stacks.append([number])
    for stack in stacks:
        stack.sort(key=lambda line: line.baseline)
        if len(stack) >= _FEWEST_LINE_NUMBERS and _counts_lines(stack, lines):
            yield from stack


def _counts_lines(stack: list[Line], lines: list[Line]) -> bool:
    """Unlike a table's first column or the numbers of references, it counts each line of prose."""
    steps = [int(below.text) - int(above.text) for above, below in pairwise(stack)]
    step = median(steps)
    if step not in (1, 2, 5, 10) or steps.count(round(step)) < 0.6 * len(steps):
        return False
    top, bottom, members = stack[0].top, stack[-1].bottom, set(stack)
    beside = [line for line in lines if top < line.baseline < bottom and line not in members]
    if sum(overlap(line, stack[-1]) > 0 for line in beside) > 0.1 * len(stack):
        return False
    nearest = [max(row, key=lambda line: overlap(line, stack[-1])) for row in rows_of(beside)]
    prose = sum(len(line.text) > _PROSE_CHARS for line in nearest)
    cells = sum(len(line.text) <= _PROSE_CHARS for line in beside)
    # Some submission systems print a ruler of 60 numbers down every page, whatever is on it.
    is_ruler = len(stack) >= 50 and len(nearest) != len(stack)
    return is_ruler or (prose >= 0.25 * len(nearest) and cells < 2 * len(nearest) + 5)
