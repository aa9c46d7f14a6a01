"""Putting a page's blocks in reading order, by cutting it along its white space."""

from collections.abc import Callable

from bioner_core.formats.papers.pdf.blocks import Typography
from bioner_core.formats.papers.pdf.geometry import Block, overlap
from bioner_core.formats.papers.section_names import usual_section
from bioner_core.passages import REFERENCES

_MOST_CUTS = 40


def in_reading_order(blocks: list[Block], typography: Typography) -> list[Block]:
    return [block for band in _cut_at_references(blocks, typography) for block in _ordered(band, 0)]


def _ordered(blocks: list[Block], depth: int) -> list[Block]:
    if len(blocks) > 1 and depth < _MOST_CUTS:
        columns = _columns(blocks)
        if len(columns) > 1 and _are_side_headings(columns[0], columns[1]):
            beside = _ordered([block for column in columns[1:] for block in column], depth + 1)
            return _with_side_headings(columns[0], beside)
        groups = columns if len(columns) > 1 else _bands(blocks)
        if len(groups) > 1:
            return [block for group in groups for block in _ordered(group, depth + 1)]
    # Where blocks interlock, the order of drawing is the best guess.
    return sorted(blocks, key=lambda block: block.lines[0].drawn)


def _split(
    blocks: list[Block], extent: Callable[[Block], tuple[float, float]]
) -> list[list[Block]]:
    groups: list[list[Block]] = []
    reach = 0.0
    for block in sorted(blocks, key=extent):
        start, end = extent(block)
        if not groups or start >= reach:
            groups.append([])
            reach = end
        groups[-1].append(block)
        reach = max(reach, end)
    return groups


def _columns(blocks: list[Block]) -> list[list[Block]]:
    """Groups that stand side by side. A centred heading above a short line is not beside it."""
    columns = _split(blocks, lambda block: (block.left, block.right))
    heights = [(min(b.top for b in column), max(b.bottom for b in column)) for column in columns]
    are_stacked = len(columns) == 2 and heights[1][1] < heights[0][0] and len(columns[1]) == 1
    return [blocks] if are_stacked and len(columns[1][0].lines) == 1 else columns


def _bands(blocks: list[Block]) -> list[list[Block]]:
    """Columns often have a gap at the same height by chance. A cut there would interleave them.

    So the strips with most text take in their neighbours, for as long as they keep their columns.
    """
    strips = dict(enumerate(_split(blocks, lambda block: (block.top, block.bottom))))
    line_counts = {n: sum(len(block.lines) for block in strip) for n, strip in strips.items()}
    bands = {}
    for seed in sorted(strips, key=lambda number: -line_counts[number]):
        if seed not in strips:
            continue
        band = bands[seed] = strips.pop(seed)
        for step in (1, -1):
            number = seed + step
            while number in strips and len(_columns(band + strips[number])) > 1:
                band += strips.pop(number)
                number += step
    return [bands[seed] for seed in sorted(bands)]


def _are_side_headings(margin: list[Block], text: list[Block]) -> bool:
    is_narrow = 2 * max(block.width for block in margin) < max(block.width for block in text)
    are_short = all(len(block.lines) <= 3 for block in margin)
    return is_narrow and are_short and any(usual_section(block.lines[0].text) for block in margin)


def _with_side_headings(headings: list[Block], text: list[Block]) -> list[Block]:
    waiting = sorted(headings, key=lambda block: block.top)
    ordered = []
    for block in text:
        while waiting and waiting[0].top < block.bottom:
            ordered.append(waiting.pop(0))
        ordered.append(block)
    return ordered + waiting


def _cut_at_references(blocks: list[Block], typography: Typography) -> list[list[Block]]:
    """Some journals end the body in level columns, and start the references under all of them."""
    for heading in blocks:
        if usual_section(heading.lines[0].text) != REFERENCES:
            continue
        above = [block for block in blocks if block.bottom <= heading.top]
        below = [block for block in blocks if block.top >= heading.top - heading.font.size]
        beside = [b for b in above if overlap(b, heading) < 0 and b.left > heading.left]
        ends_body = any(typography.is_body(block.font) for block in beside)
        are_set_apart = not any(typography.is_body(b.font) for b in below if b is not heading)
        if ends_body and are_set_apart and len(above) + len(below) == len(blocks):
            return [above, below]
    return [blocks]
