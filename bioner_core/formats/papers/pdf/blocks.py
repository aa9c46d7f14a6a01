"""From fragments to lines, and from lines to blocks."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from bioner_core.formats.papers.captions import CAPTION
from bioner_core.formats.papers.pdf.geometry import (
    SPACE_EMS,
    Block,
    Font,
    Line,
    LineIndex,
    Page,
    overlap,
    same_size,
)
from bioner_core.formats.papers.pdf.wording import LIST_MARK, SECTION_NUMBER

_WIDEST_PITCH_EMS = 3.0
"""From one baseline to the next, in double-spaced text."""
_PROSE_CHARS = 30


@dataclass(frozen=True)
class Typography:
    """What is usual in one paper."""

    body: Font
    column_width: float
    pitches: dict[float, float]
    """The usual distance between baselines, for each font size."""

    def is_body(self, font: Font) -> bool:
        return font.name == self.body.name and same_size(font, self.body)


def find_typography(pages: list[Page]) -> Typography:
    # References and tables can outweigh the body, but they come late.
    early = [line for page in pages[: len(pages) * 3 // 5 + 1] for line in page.lines]
    lines = early or [line for page in pages for line in page.lines]
    prose = [line for line in lines if len(line.text) > _PROSE_CHARS] or lines
    fonts: Counter[Font] = Counter()
    for line in prose:
        fonts[line.font] += len(line.text)
    body = fonts.most_common(1)[0][0]
    widths = sorted(line.width for line in prose if line.font == body)
    distances: defaultdict[float, Counter[int]] = defaultdict(Counter)
    for page in pages:
        for line, below in _lines_below(page.lines).items():
            if below and below[0].size == line.size:
                distances[line.size][round(below[0].baseline - line.baseline)] += len(line.text)
    pitches = {size: float(counts.most_common(1)[0][0]) for size, counts in distances.items()}
    return Typography(body, widths[len(widths) // 2], pitches)


def fragments_to_lines(fragments: list[Line]) -> list[Line]:
    """Join the fragments of a row, but not across the space between columns."""
    index = LineIndex(_with_initials_joined(fragments))
    lines, taken = [], set()
    for first in sorted(index.lines, key=lambda line: line.left):
        if first in taken:
            continue
        parts = [first]
        taken.add(first)
        reach = 0.5 * first.size
        row = index.between(first.baseline - reach, first.baseline + reach)
        for fragment in sorted(set(row) - taken, key=lambda line: (line.left, line.drawn)):
            if not _reads_on(parts, fragment, index):
                break
            parts.append(fragment)
            taken.add(fragment)
        lines.append(joined_line(parts) if len(parts) > 1 else first)
    return lines


def joined_line(parts: list[Line]) -> Line:
    spans = [span for part in parts for span in part.spans]
    starts = {id(part.spans[0]) for part in parts}
    if any(later.left < part.right - part.size for part, later in pairwise(parts)):
        # Italics or superscripts were drawn after the rest of the line.
        spans.sort(key=lambda span: span.left)
        starts = set(map(id, spans))
    for before, span in pairwise(spans):
        if id(span) in starts:
            span.follows_space = span.left - before.right > SPACE_EMS * span.font.size
    return Line(spans, parts[0].drawn, parts)


def _with_initials_joined(fragments: list[Line]) -> list[Line]:
    """A dropped capital belongs to the first of the lines that it stands beside."""
    index = LineIndex(fragments)
    replaced: dict[Line, Line | None] = {}
    for initial in fragments:
        if len(initial.text) != 1 or not initial.text.isupper():
            continue
        beside = [
            line
            for line in index.between(initial.top, initial.bottom)
            if 2 * line.size < initial.size and -line.size < line.left - initial.right < line.size
        ]
        if len(beside) > 1 and len(beside[0].text) > _PROSE_CHARS / 2:
            first = beside[0].spans[0]
            first.text = initial.text + first.text
            for line in beside:
                line.spans[0].left = initial.left
                replaced[line] = Line(line.spans, line.drawn)
            replaced[initial] = None
    return [kept for line in fragments if (kept := replaced.get(line, line))]


def _reads_on(parts: list[Line], fragment: Line, index: LineIndex) -> bool:
    last = parts[-1]
    size = max(last.size, fragment.size)
    start, end = max(part.right for part in parts), fragment.left
    gap = (end - start) / size
    if gap < 0.5:
        return True
    if len(parts) == 1 and gap < 4 and _is_label(last, fragment):
        # Unless it is the last cell of a table's row, with the next column's text beyond it.
        near = index.between(last.baseline - 20 * size, last.baseline + 20 * size)
        return not any(
            line.left < last.left - 4 * size < last.left < line.right < end for line in near
        )
    if gap > 8 or not 0.6 < last.size / fragment.size < 1.6:
        return False
    around = [
        line
        for line in index.between(last.baseline - 5 * size, last.baseline + 5 * size)
        if abs(line.baseline - last.baseline) > 0.6 * size
    ]
    # Columns leave a channel of white, with text that starts along its edge.
    if sum(abs(line.left - end) < 0.1 * size for line in around) >= 2:
        return False
    adjacent = [line for line in around if abs(line.baseline - last.baseline) < 2.5 * size]
    crossing = [line for line in adjacent if line.left < start and line.right > end]
    if any(same_size(line.font, last.font) for line in crossing):
        column = max(crossing, key=lambda line: line.width)
        return gap < 1.5 or fragment.right < column.right + size
    ends_column = sum(abs(line.right - start) < 0.1 * size for line in around) >= 2
    return gap < 1.5 and not ends_column


def _is_label(label: Line, rest: Line) -> bool:
    """The number of a heading, an item or a caption, which a tab parts from its text."""
    caption = CAPTION.fullmatch(label.text)
    numbers = LIST_MARK.fullmatch(label.text) or SECTION_NUMBER.fullmatch(f"{label.text} ")
    is_number = label.text.replace(".", "").isdecimal() and len(label.text) < 9
    return bool(caption or numbers or is_number) and any(map(str.isalpha, rest.text[:6]))


def lines_to_blocks(lines: list[Line], typography: Typography) -> list[Block]:
    below = _lines_below(lines)
    claims = Counter(line for under in below.values() for line in under)
    following = {
        line: under[0]
        for line, under in below.items()
        if len(under) == 1 and claims[under[0]] == 1 and _follows(line, under[0], typography)
    }
    followers = set(following.values())
    return [Block(list(_chain(line, following))) for line in lines if line not in followers]


def _chain(line: Line | None, following: dict[Line, Line]) -> Iterator[Line]:
    while line:
        yield line
        line = following.get(line)


def _lines_below(lines: Iterable[Line]) -> dict[Line, list[Line]]:
    """For each line, those directly under it. There are several where columns begin."""
    index = LineIndex(lines)
    below = {}
    for line in index.lines:
        reach = (line.baseline + 0.6 * line.size, line.baseline + _WIDEST_PITCH_EMS * line.size)
        under = [other for other in index.between(*reach) if overlap(line, other) > 0]
        below[line] = [
            other for other in under if other.baseline - under[0].baseline < 0.5 * line.size
        ]
    return below


def _follows(line: Line, below: Line, typography: Typography) -> bool:
    usual_pitch = max(1.25 * typography.pitches.get(line.size, 0), 1.45 * line.size)
    return same_size(line.font, below.font) and below.baseline - line.baseline <= usual_pitch
