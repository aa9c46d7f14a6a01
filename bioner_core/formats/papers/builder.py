"""Building a `Document` from a paper's parts, given in reading order."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from bioner_core import passages
from bioner_core.documents import Document, Passage
from bioner_core.formats.papers.section_names import likely_section, usual_section
from bioner_core.limits import Limits

_PASSAGE_GAP, _ROW_GAP, _CELL_GAP = "\n\n", "\n", "\t"
_MOST_SPANNED_COLUMNS = 100
BODY_SECTIONS = (passages.INTRODUCTION, passages.METHODS, passages.RESULTS, passages.DISCUSSION)


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    header: bool = False
    row_span: int = 1
    column_span: int = 1


def span_count(attribute: str | None) -> int:
    """The value of a `colspan` or a `rowspan`, which is 1 unless it is a plain number."""
    digits = (attribute or "").strip()
    return max(1, int(digits)) if digits.isdecimal() and len(digits) < 6 else 1


@dataclass
class PaperBuilder:
    """Follows the headings, so that each passage gets its section. Empty parts are passed over."""

    limits: Limits
    page: int | None = None
    """The page on which the next passage starts."""
    _texts: list[str] = field(default_factory=list)
    _passages: list[Passage] = field(default_factory=list)
    _open_sections: list[tuple[int, str]] = field(default_factory=list)
    """The level and the section of each heading that the next passage lies under."""
    _tables: int = 0
    _has_body: bool = False

    @property
    def section(self) -> str:
        return self._open_sections[-1][1] if self._open_sections else passages.OTHER

    def title(self, text: str) -> None:
        self._add(passages.TITLE, text, {"section": passages.TITLE})

    def abstract(self, text: str, label: str = "") -> None:
        meta = {"section": passages.ABSTRACT} | ({"label": label} if label else {})
        self._add(passages.ABSTRACT, text, meta)

    def heading(self, text: str, level: int, section: str | None = None) -> None:
        """Open a section. Unless `section` is given, its wording or the heading above names it."""
        self.close_sections(level)
        section = section or self._section_under_open_ones(text)
        self._open_sections.append((level, section))
        self._has_body = self._has_body or section in BODY_SECTIONS
        self._add(passages.HEADING, text, {"section": section, "level": level})

    def close_sections(self, level: int = 1) -> None:
        """End the open sections of this level and deeper."""
        while self._open_sections and self._open_sections[-1][0] >= level:
            self._open_sections.pop()

    def paragraph(self, text: str, section: str | None = None) -> None:
        """Adds a paragraph. In the abstract or the references, its passage is of that kind."""
        section = section or self.section
        kinds = {passages.ABSTRACT: passages.ABSTRACT, passages.REFERENCES: passages.REFERENCE}
        self._add(kinds.get(section, passages.PARAGRAPH), text, {"section": section})

    def caption(self, text: str) -> None:
        self._add(passages.CAPTION, text, {"section": self._float_section()})

    def table_note(self, text: str) -> None:
        self.paragraph(text, self._float_section())

    def table(self, rows: Iterable[Iterable[Cell]]) -> None:
        """Rows as HTML gives them: a cell that spans several places is listed once."""
        meta = {"section": self._float_section(), "table": self._tables + 1}
        taken_until_row: dict[int, int] = {}
        gap = _PASSAGE_GAP
        for row, cells in enumerate(rows):
            column = 0
            for cell in cells:
                while taken_until_row.get(column, 0) > row:
                    column += 1
                columns = min(cell.column_span, _MOST_SPANNED_COLUMNS)
                if cell.row_span > 1 and column < _MOST_SPANNED_COLUMNS:
                    spanned = range(column, column + columns)
                    taken_until_row |= dict.fromkeys(spanned, row + cell.row_span)
                if cell.text:
                    spans = {"row_span": cell.row_span, "column_span": columns}
                    place: dict[str, Any] = {"row": row, "column": column}
                    place |= {"header": True} if cell.header else {}
                    place |= {name: count for name, count in spans.items() if count > 1}
                    self._add(passages.TABLE_CELL, cell.text, meta | place, gap)
                    gap = _CELL_GAP
                column += columns
            gap = _ROW_GAP if gap == _CELL_GAP else gap
        if gap != _PASSAGE_GAP:
            self._tables += 1

    def document(self, document_id: str, meta: dict[str, Any] | None = None) -> Document:
        known = {key: value for key, value in (meta or {}).items() if value}
        return Document("".join(self._texts), id=document_id, passages=self._passages, meta=known)

    def _section_under_open_ones(self, heading: str) -> str:
        usual = usual_section(heading)
        if usual == passages.ABSTRACT and self._has_body:
            # A summary that comes after the body concludes it.
            usual = passages.DISCUSSION if "summary" in heading.lower() else passages.OTHER
            return usual if self.section == passages.OTHER else self.section
        if usual == passages.REFERENCES or self.section == passages.OTHER:
            return likely_section(heading) or passages.OTHER
        return self.section

    def _float_section(self) -> str:
        """Figures and tables often follow the references, and must not be passed over with them."""
        return self.section if self.section in BODY_SECTIONS else passages.OTHER

    def _add(self, kind: str, text: str, meta: dict[str, Any], gap: str = _PASSAGE_GAP) -> None:
        if not text:
            return
        start = self._passages[-1].end + len(gap) if self._passages else 0
        self.limits.check("document_chars", start + len(text), "The paper")
        self._texts += [gap, text] if self._passages else [text]
        page = {"page": self.page} if self.page else {}
        self._passages.append(Passage(start, start + len(text), kind, meta=meta | page))
