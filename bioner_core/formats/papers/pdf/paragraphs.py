"""Cutting a block into paragraphs, at indents, gaps, short lines and changes of font."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from bioner_core.formats.papers.captions import CAPTION
from bioner_core.formats.papers.pdf.blocks import Typography
from bioner_core.formats.papers.pdf.geometry import Block, Font, Line, main_font
from bioner_core.formats.papers.pdf.wording import (
    ARTICLE_TYPE,
    SECTION_NUMBER,
    ends_sentence,
    starts_list_item,
    starts_mid_sentence,
)
from bioner_core.formats.papers.section_names import usual_section

_INDENT_EMS = 0.5


@dataclass(eq=False)
class Paragraph:
    """As far as it goes in one block. The rest may be in the next column, or on the next page."""

    lines: list[Line]
    block: Block
    page: int
    is_marked_start: bool
    """Whether an indent, or the outdent of a hanging paragraph, shows that it begins here."""
    is_hanging_rest: bool = False
    """Whether it is indented as the later lines of a hanging paragraph are."""

    @cached_property
    def text(self) -> str:
        """Good enough to judge it by. Its hyphens and superscripts are not yet resolved."""
        return " ".join(line.text for line in self.lines)

    @cached_property
    def font(self) -> Font:
        return main_font([span for line in self.lines for span in line.spans])

    @cached_property
    def words(self) -> int:
        return self.text.count(" ") + 1

    @property
    def fills_last_line(self) -> bool:
        return self.block.right - self.lines[-1].right < 0.12 * self.block.width


def block_to_paragraphs(block: Block, page: int, typography: Typography) -> Iterator[Paragraph]:
    lines = block.lines
    pitches = sorted(below.baseline - line.baseline for line, below in pairwise(lines))
    widest_pitch = 1.15 * pitches[len(pitches) // 3] + 0.5 if pitches else 0
    hanging_edge = _hanging_edge(block)
    starts = [0]
    for index, (above, line) in enumerate(pairwise(lines), start=1):
        is_set_off = line.baseline - above.baseline > widest_pitch
        so_far = lines[starts[-1] : index]
        if is_set_off or _is_new_part(so_far, line, typography):
            starts.append(index)
        elif hanging_edge is not None:
            starts += [index] if line.left < hanging_edge else []
        elif _is_new_paragraph(so_far, line, block, typography):
            starts.append(index)
    for start, end in pairwise([*starts, len(lines)]):
        first = lines[start]
        if hanging_edge is None:
            edge = lines[start + 1].left if end > start + 1 else block.left
            is_indented = _INDENT_EMS < (first.left - edge) / first.size < 5
            yield Paragraph(lines[start:end], block, page, is_indented)
        else:
            is_outdented = first.left < hanging_edge
            yield Paragraph(lines[start:end], block, page, is_outdented, not is_outdented)


def _hanging_edge(block: Block) -> float | None:
    """In a list of hanging paragraphs, the x to the left of which only first lines start."""
    carried_on = [
        line
        for above, line in pairwise(block.lines)
        if not ends_sentence(above.text) and not _leaves_room(above, line, block)
    ]
    edges = Counter(round(line.left) for line in carried_on)
    if not edges:
        return None
    edge, size = edges.most_common(1)[0][0], block.font.size
    at_edge = sum(abs(line.left - edge) < 1.5 for line in carried_on)
    outdented = [line for line in block.lines if line.left < edge - _INDENT_EMS * size]
    are_first_lines = sum(starts_mid_sentence(line.text) for line in outdented) < len(outdented) / 4
    is_list = at_edge >= 0.6 * len(carried_on) and edge - block.left < 5 * size
    return edge - _INDENT_EMS * size if is_list and are_first_lines else None


def _leaves_room(above: Line, line: Line, block: Block) -> bool:
    """Whether the first word of `line` would easily have fitted on the line above."""
    word_width = line.width * len(line.text.partition(" ")[0]) / len(line.text)
    return block.right - above.right > 1.2 * word_width + 1.5 * line.size


def _is_new_part(so_far: list[Line], line: Line, typography: Typography) -> bool:
    """Whether a heading or a caption starts or ends here."""
    above = so_far[-1]
    if starts_mid_sentence(line.text) or above.text.endswith(("-", ",")):
        return False
    if len(so_far) == 1 and (_is_usual_heading(above) or ARTICLE_TYPE.fullmatch(above.text)):
        return True
    is_finished = ends_sentence(above.text)
    if is_finished and _is_usual_heading(line):
        return True
    if CAPTION.match(line.text) and line.spans[0].font != above.spans[-1].font:
        return is_finished or not typography.is_body(line.font)
    if above.font.name == line.font.name:
        return False
    is_heading_above = len(so_far) <= 3 and all(_is_in_one_font(earlier) for earlier in so_far)
    if is_heading_above and so_far[0].font == above.font and not typography.is_body(above.font):
        return line.spans[0].font != above.font and not CAPTION.match(so_far[0].text)
    return is_finished and _is_in_one_font(line) and not line.font.italic and len(line.text) < 60


def _is_usual_heading(line: Line) -> bool:
    return usual_section(line.text) is not None and not starts_mid_sentence(line.text)


def _is_in_one_font(line: Line) -> bool:
    in_main_font = sum(len(span.text) for span in line.spans if span.font == line.font)
    return in_main_font >= 0.7 * len(line.text)


def _is_new_paragraph(so_far: list[Line], line: Line, block: Block, typography: Typography) -> bool:
    above = so_far[-1]
    if starts_mid_sentence(line.text) and not ends_sentence(above.text):
        return False
    is_numbered = starts_list_item(line.text) or SECTION_NUMBER.match(line.text) is not None
    if _leaves_room(above, line, block):
        # A title or a heading may be broken early, for the look of it.
        is_text = typography.is_body(above.font) or above.size < typography.body.size
        is_very_short = above.right < block.left + 0.7 * block.width
        is_raised = line.spans[0].baseline < line.baseline - 1
        if ends_sentence(above.text) or is_numbered or is_raised or (is_text and is_very_short):
            return True
    shift = (line.left - above.left) / line.size
    if not ends_sentence(above.text):
        return line.text[0] in "•▪■●"
    if len(so_far) == 1:
        return starts_list_item(line.text)
    return abs(shift) > _INDENT_EMS or (
        starts_list_item(line.text) and starts_list_item(so_far[0].text)
    )
