"""A full text's blocks, tables and outline in the HTML report. paper_layout.js is the app's."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from html import escape

from bioner_core.documents import Document
from bioner_core.passages import HEADING
from bioner_core.text.layout import Block
from bioner_core.text.outline import OutlineSection
from bioner_core.text.ranges import overlaps

# The report's own headings take the levels above.
_TOP_HEADING_LEVEL = 3
_TABLE_START, _TABLE_END = '<div class="passage passage-table"><table><tr>', "</tr></table></div>"
_REMARK = "Not annotated"


def outline_markup(document: Document, sections: Sequence[OutlineSection], anchor: str) -> str:
    """Links to the sections, each with its number of mentions. `anchor` starts their ids."""
    starts = sorted(mention.start for mention in document.mentions or [])
    links = []
    for section in sections:
        count = bisect_left(starts, section.end) - bisect_left(starts, section.start)
        state = _REMARK.lower() if _is_unlabelled(document, section.start) else f"{count:,}"
        links.append(f'<li><a href="#{anchor}-{section.start}">{escape(section.title)}</a> {state}')
    return f'<nav aria-label="Outline"><ol>{"".join(links)}</ol></nav>' if links else ""


def blocks_markup(
    document: Document,
    blocks: Sequence[Block],
    contents: Sequence[str],
    sections: Sequence[OutlineSection],
    anchor: str,
) -> Iterator[str]:
    """`contents` has each block's text as HTML."""
    section_starts, in_table = {section.start for section in sections}, False
    for block, content in zip(blocks, contents, strict=True):
        cell, is_unlabelled = block.cell, _is_unlabelled(document, block.start)
        if in_table and (not cell or cell.opens_table):
            yield _TABLE_END
        in_table = cell is not None
        classes = ["passed-over"] if is_unlabelled else []
        attributes = {}
        if block.start in section_starts:
            attributes["id"] = f"{anchor}-{block.start}"
            if is_unlabelled:
                attributes["data-remark"] = _REMARK
        if cell:
            if cell.opens_row:
                yield _TABLE_START if cell.opens_table else "</tr><tr>"
            if cell.empty_before:
                yield f'<td colspan="{cell.empty_before}"></td>'
            tag = "th" if cell.header else "td"
            attributes |= {"rowspan": str(cell.row_span), "colspan": str(cell.column_span)}
        else:
            tag = "div"
            classes += ["passage", f"passage-{block.kind}"] if block.kind else ["passage"]
            attributes["data-section"] = block.label
        if block.kind == HEADING:
            level = str(_TOP_HEADING_LEVEL + block.level - 1)
            attributes |= {"role": "heading", "aria-level": level, "data-level": str(block.level)}
        attributes["class"] = " ".join(classes)
        listed = "".join(
            f' {name}="{escape(value)}"' for name, value in attributes.items() if value
        )
        yield f"<{tag}{listed}>{content}</{tag}>"
    if in_table:
        yield _TABLE_END


def _is_unlabelled(document: Document, offset: int) -> bool:
    return overlaps(document.unlabelled_ranges, offset, offset + 1)
