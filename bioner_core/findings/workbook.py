"""An Excel workbook of findings, to be read by somebody who has never seen the app."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from datetime import date
from typing import Any, BinaryIO

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Alignment, Font, NamedStyle, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink as SheetLink

from bioner_core.entity_types.colours import type_colour
from bioner_core.findings import tables
from bioner_core.findings.counts import count_concepts, count_pairs
from bioner_core.findings.evidence import Quotation
from bioner_core.findings.filters import Filters
from bioner_core.findings.index import FindingsIndex
from bioner_core.findings.tables import Hyperlink
from bioner_core.formats.xlsx_table import escape_cell_text, new_workbook
from bioner_core.release import RELEASE
from bioner_core.text.plurals import counted
from bioner_core.text.section_choice import DEFAULT_SECTIONS

MAX_CONCEPTS = MAX_PAIRS = 20_000
MAX_SENTENCES = 100_000
# Excel will not open a sheet with more than 65,530.
_MAX_LINKS = 65_000
_CELL_CHARS = 4000
_ROWS_IN_A_STEP = 500
_WIDTHS = {"Sentence": 90, "Title": 50, "Written as": 60, "Relation type": 22, "DOI": 28}
_WIDTHS |= dict.fromkeys(("Concept", "From", "To", "Relation", "Journal"), 28)
_WIDTHS |= dict.fromkeys(("Id", "From id", "To id", "Document", "Authors"), 19)
_TOP = Alignment(vertical="top")
_MEANINGS = (
    ("Pairs", "A row for each relation between two concepts. Click its count for the sentences."),
    (
        f"“{tables.ONLY_SHARES}”",
        "No relation was found or given. The two are named together, for any reason at all.",
    ),
    ("Documents", "How many documents have it. Copies of one paper count once."),
    (
        "Curated, Imported, Model",
        "Of those, how many were decided by a curator, came in a file without a score, "
        "or are only a model's guess.",
    ),
    ("Best score", "The model's highest score for the relation, from 0 to 1."),
    ("Same sentence", "The documents in which the two share a sentence."),
    (
        "Times chance",
        "The pair's documents, divided by the number that would mention both by chance.",
    ),
    ("Beyond chance", "“yes” if even the lower end of a 95% interval is above chance."),
    ("Negated", "Mentions such as “no evidence of pneumonia”. They are in no other count."),
    ("Uncertain", "The sentence hedges, as in “may cause”. It is counted."),
    ("Id", "A concept without one stands for its own name, so its synonyms are not merged."),
)


def write_workbook(
    index: FindingsIndex, filters: Filters, output: BinaryIO, source: str
) -> Generator[float, None, list[str]]:
    """Yields the share that is done, and returns notices of what did not fit."""
    concepts = count_concepts(index, filters, limit=MAX_CONCEPTS)
    pairs = count_pairs(index, filters, limit=MAX_PAIRS)
    yield 0
    lines, kept = tables.evidence_lines(index, filters, pairs.pairs, MAX_SENTENCES)
    notices = [
        f"The workbook has the {most:,} commonest {noun} of {total:,}. Filters reach the others."
        for noun, most, total in (
            ("concepts", MAX_CONCEPTS, concepts.total),
            ("pairs", MAX_PAIRS, pairs.total),
        )
        if total > most
    ]
    if kept:
        notices.append(
            f"The workbook has at most {counted(kept, 'sentence')} for each relation of a pair. "
            "With fewer pairs, there is room for more."
        )
    first_rows: dict[tuple[int, int], int] = {}
    for row, line in enumerate(lines, start=2):
        first_rows.setdefault((line.pair, line.relation), row)

    def pair_rows() -> Iterator[list[Any]]:
        documents = tables.PAIR_COLUMNS.index("Documents")
        for position, pair in enumerate(pairs.pairs):
            for relation, row in tables.pair_rows(pair):
                row[documents] = _Jump(row[documents], first_rows[position, relation])
                yield row

    sheets = {
        "Pairs": (tables.PAIR_COLUMNS, pair_rows()),
        "Evidence": (tables.EVIDENCE_COLUMNS, tables.evidence_rows(index, pairs.pairs, lines)),
        "Concepts": (tables.CONCEPT_COLUMNS, map(tables.concept_row, concepts.concepts)),
    }
    written, total = 0, len(pairs.pairs) + len(lines) + len(concepts.concepts)
    with new_workbook(output) as workbook:
        _add_styles(workbook)
        for title, (columns, rows) in sheets.items():
            sheet = _Sheet(workbook, title, columns)
            for cells in rows:
                sheet.append(cells)
                if (written := written + 1) % _ROWS_IN_A_STEP == 0:
                    yield min(1, written / total)
            sheet.finish()
            if sheet.links > _MAX_LINKS:
                notices.append(f"In {title}, only the first {_MAX_LINKS:,} links can be clicked.")
        _write_about(workbook, index, filters, source, notices)
    return notices


class _Jump:
    """A count that leads to its first row of evidence."""

    def __init__(self, count: int, row: int) -> None:
        self.count, self.location = count, f"Evidence!A{row}"


def _add_styles(workbook: Workbook) -> None:
    for style in (
        NamedStyle("plain", font=Font(name="Calibri", size=11), alignment=_TOP),
        NamedStyle(
            "wrapped",
            font=Font(name="Calibri", size=11),
            alignment=Alignment(vertical="top", wrap_text=True),
        ),
        NamedStyle(
            "link",
            font=Font(name="Calibri", size=11, color="FF3730A3", underline="single"),
            alignment=_TOP,
        ),
        NamedStyle(
            "heading",
            font=Font(name="Calibri", size=11, bold=True),
            fill=PatternFill("solid", start_color="FFE0E7FF"),
            alignment=_TOP,
        ),
    ):
        workbook.add_named_style(style)


class _Sheet:
    def __init__(self, workbook: Workbook, title: str, columns: Sequence[str]) -> None:
        self._sheet, self._columns = workbook.create_sheet(title), columns
        self._rows = self.links = 0
        self._sheet.freeze_panes = "A2"
        for number, name in enumerate(columns, start=1):
            width = _WIDTHS.get(name, max(11, len(name) + 4))
            self._sheet.column_dimensions[get_column_letter(number)].width = width
        self._sheet.append([_text_cell(self._sheet, name, "heading") for name in columns])

    def append(self, values: Iterable[Any]) -> None:
        self._sheet.append(list(map(self._cell, values)))
        self._rows += 1

    def finish(self) -> None:
        self._sheet.auto_filter.ref = f"A1:{get_column_letter(len(self._columns))}{self._rows + 1}"

    def _cell(self, value: Any) -> Any:
        if value is None or value == "":
            return None
        if isinstance(value, Quotation):
            cell = WriteOnlyCell(self._sheet, _marked(value))
            cell.style = "wrapped"
            return cell
        if not isinstance(value, Hyperlink | _Jump):
            return _text_cell(self._sheet, value, "plain")
        self.links += 1
        shown = value.count if isinstance(value, _Jump) else value.text
        if self.links > _MAX_LINKS:
            return _text_cell(self._sheet, shown, "plain")
        cell = _text_cell(self._sheet, shown, "link")
        cell.hyperlink = (
            SheetLink("", location=value.location) if isinstance(value, _Jump) else value.address
        )
        return cell


def _text_cell(sheet: Any, value: Any, style: str) -> Any:
    is_text = isinstance(value, str)
    cell = WriteOnlyCell(sheet, escape_cell_text(_shortened(value)) if is_text else value)
    cell.style = style
    if is_text:
        # openpyxl would store a text that starts with = as a formula.
        cell.data_type = "s"
        if value.startswith(("=", "+", "-", "@")):
            cell.quotePrefix = True
    return cell


def _shortened(text: str) -> str:
    return text if len(text) <= _CELL_CHARS else f"{text[:_CELL_CHARS]} …"


def _marked(quotation: Quotation) -> CellRichText:
    """With the mentions in bold, in their types' colours."""
    text, runs, position = _shortened(quotation.text), list[str | TextBlock](), 0
    for mention in quotation.mentions:
        if position <= mention.start and mention.end <= _CELL_CHARS:
            colour = f"FF{type_colour(mention.type).removeprefix('#')}"
            font = InlineFont(rFont="Calibri", sz=11, b=True, color=colour)
            before, inside = text[position : mention.start], text[mention.start : mention.end]
            runs += [escape_cell_text(before), TextBlock(font, escape_cell_text(inside))]
            position = mention.end
    return CellRichText([run for run in [*runs, escape_cell_text(text[position:])] if str(run)])


def _write_about(
    workbook: Workbook, index: FindingsIndex, filters: Filters, source: str, notices: list[str]
) -> None:
    sheet, contents = workbook.create_sheet("About"), index.contents()
    sheet.column_dimensions["A"].width, sheet.column_dimensions["B"].width = 30, 100
    facts = [
        ("Source", f"{source}: {counted(contents.documents, 'document')}"),
        ("Made", f"{date.today().isoformat()}, with BioNER Workbench {RELEASE}"),
        ("Filters", "; ".join(_filters_in_words(filters)) or "None"),
        (
            "Caution",
            "Models miss things and make mistakes. Read the evidence before you rely on it.",
        ),
        *(("Note", notice) for notice in [*contents.notices, *notices]),
    ]
    for heading, rows in (("This workbook", facts), ("What the words mean", _MEANINGS)):
        sheet.append([_text_cell(sheet, text, "heading") for text in (heading, "")])
        for row in rows:
            sheet.append([_text_cell(sheet, text, "wrapped") for text in row])
        sheet.append([])


def _filters_in_words(filters: Filters) -> Iterator[str]:
    if filters.search.strip():
        yield f"names with “{filters.search.strip()}”"
    if filters.types:
        yield " with ".join(filters.types)
    if filters.needs_relation:
        yield f"only “{filters.relation}”" if filters.relation else "only pairs with a relation"
    if set(filters.sections) != set(DEFAULT_SECTIONS):
        yield f"sections: {', '.join(filters.sections)}"
    if filters.first_year is not None:
        yield f"from {filters.first_year}"
    if filters.last_year is not None:
        yield f"up to {filters.last_year}"
    if filters.no_guesses:
        yield "only what was curated or imported"
    elif filters.lowest_score:
        yield f"scores of {filters.lowest_score:g} or more"
