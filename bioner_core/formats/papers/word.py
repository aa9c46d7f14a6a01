"""Word's `.docx`, read as it is shown with its tracked changes accepted."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import BinaryIO, cast
from xml.etree.ElementTree import Element

from bioner_core import passages
from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats.papers.builder import Cell, span_count
from bioner_core.formats.papers.captions import CAPTION
from bioner_core.formats.papers.inline_text import Style, runs_to_text
from bioner_core.formats.papers.outline import TABLE, Part, parts_to_paper
from bioner_core.formats.papers.section_names import usual_section
from bioner_core.formats.papers.symbol_font import symbol_to_text
from bioner_core.formats.source import Source
from bioner_core.formats.xml_elements import elements

_MAIN_PART = re.compile(r"word/document\d*\.xml")
# Deleted text, field codes, and the second copy of a text box that old programs are given.
_NOT_SHOWN = {"del", "moveFrom", "instrText", "Fallback", "pPr", "rPr", "txbxContent", "rt"}
_SIGNS = {"tab": " ", "ptab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_STYLE_KINDS = {
    "title": passages.TITLE,
    "caption": passages.CAPTION,
    "bibliography": passages.REFERENCE,
    "endnote bibliography": passages.REFERENCE,
}
_BYTES_FOR_A_CHARACTER = 40
"""Generous for Word's markup. A part is parsed whole, so this bounds the memory that it takes."""
_MOST_HEADING_WORDS = 20
_MOST_TITLE_WORDS = 45
_DEEPEST_STYLE = 20


def is_word_file(member_names: set[str]) -> bool:
    return any(map(_MAIN_PART.fullmatch, member_names))


def read(source: Source) -> Iterator[Document]:
    if not source.binary.seekable():
        raise InputError("This is not a Word file. It may be damaged, or have a password.")
    with zipfile.ZipFile(source.binary) as archive:
        main = min(filter(_MAIN_PART.fullmatch, archive.namelist()))
        reader = _Reader(_root(archive, "word/styles.xml", "styles", source))
        try:
            parts = _with_title(list(reader.parts(_root(archive, main, "document", source))))
            for notes in ("footnotes", "endnotes"):
                root = _root(archive, f"word/{notes}.xml", notes, source)
                parts += (replace(part, is_aside=True) for part in reader.parts(root))
        except RecursionError:
            raise InputError("The Word file is nested too deep.") from None
    document = parts_to_paper(parts, source.limits).document(source.stem)
    if not document.text:
        raise InputError("The Word file has no text.")
    yield document


def _root(archive: zipfile.ZipFile, name: str, tag: str, source: Source) -> Element:
    root = Element(tag)
    if name in archive.namelist():
        size = archive.getinfo(name).file_size // _BYTES_FOR_A_CHARACTER
        source.limits.check("document_chars", size, "The Word file")
        with archive.open(name) as binary:
            part = replace(source, binary=cast(BinaryIO, binary))
            for element in elements(part, (tag,), ignore_namespaces=True):
                root[:] = element
    return root


def _attribute(element: Element | None, name: str = "val") -> str | None:
    """Word's two flavours, strict and transitional, differ in their namespace."""
    attributes = {} if element is None else element.attrib
    return next((value for key, value in attributes.items() if key.endswith(f"}}{name}")), None)


def _is_on(setting: Element | None) -> bool:
    return setting is not None and _attribute(setting) not in ("0", "false", "off")


@dataclass(frozen=True)
class _Text:
    text: str
    style: Style
    is_bold: bool = False


class _Reader:
    def __init__(self, styles: Element) -> None:
        self._styles = {_attribute(style, "styleId"): style for style in styles.iter("style")}

    def parts(self, holder: Element) -> Iterator[Part]:
        for child in holder:
            if child.tag == "p":
                yield self._paragraph(child)
                for box in _text_boxes(child):
                    yield from self.parts(box)
            elif child.tag == "tbl":
                yield Part(TABLE, rows=self._rows(child))
            elif child.tag not in _NOT_SHOWN:
                yield from self.parts(child)

    def _lineage(self, style_id: str | None) -> list[Element]:
        """A style, and those that it is based on."""
        lineage: list[Element] = []
        while style_id and style_id in self._styles and len(lineage) < _DEEPEST_STYLE:
            lineage.append(self._styles[style_id])
            style_id = _attribute(lineage[-1].find("basedOn"))
        return lineage

    def _paragraph(self, paragraph: Element) -> Part:
        style_id = _attribute(paragraph.find("pPr/pStyle"))
        styles = self._lineage(style_id)
        texts = list(self._texts(paragraph, styles))
        text = runs_to_text((piece.text, piece.style) for piece in texts)
        # A paragraph that was typed after a heading may have kept its style.
        is_short = len(text.split()) <= _MOST_TITLE_WORDS
        # A style's name is English in any language of Word, though its id is not.
        names = [(_attribute(style.find("name")) or "").lower() for style in styles]
        for name in names or [(style_id or "").lower()]:
            if name in _STYLE_KINDS:
                return Part(_STYLE_KINDS[name], text)
            if is_short and (level := re.fullmatch(r"heading ?([1-9])", name)):
                return Part(passages.HEADING, text, int(level[1]))
        outline_level = _attribute(_setting("pPr/outlineLvl", paragraph, *styles)) or ""
        if re.fullmatch("[0-8]", outline_level) and is_short:
            return Part(passages.HEADING, text, int(outline_level) + 1)
        if any(name.startswith("toc ") for name in names):
            return Part(passages.PARAGRAPH, text, is_aside=True)
        is_bold = all(piece.is_bold for piece in texts if piece.text.strip())
        return _unstyled_part(text, is_bold)

    def _texts(self, holder: Element, styles: list[Element]) -> Iterator[_Text]:
        for child in holder:
            if child.tag == "oMath":
                yield _Text("".join(text.text or "" for text in child.iter("t")), Style.APART)
            elif child.tag == "r":
                yield from self._run(child, styles)
            elif child.tag not in _NOT_SHOWN:
                yield from self._texts(child, styles)

    def _run(self, run: Element, paragraph_styles: list[Element]) -> Iterator[_Text]:
        holders = [run, *self._lineage(_attribute(run.find("rPr/rStyle"))), *paragraph_styles]
        if _is_on(_setting("rPr/vanish", *holders)):
            return
        position = _attribute(_setting("rPr/vertAlign", *holders)) or ""
        style = {"superscript": Style.RAISED, "subscript": Style.LOWERED}.get(position, Style.PLAIN)
        is_symbol = _attribute(_setting("rPr/rFonts", *holders), "ascii") == "Symbol"
        for text, is_in_symbol_font in _characters(run):
            shown = symbol_to_text(text) if is_symbol or is_in_symbol_font else text
            yield _Text(shown, style, _is_on(_setting("rPr/b", *holders)))

    def _rows(self, table: Element) -> list[list[Cell]]:
        rows: list[list[Cell]] = []
        merge_starts: dict[int, tuple[list[Cell], int]] = {}
        for row in _children(table, "tr"):
            if row.find("trPr/del") is not None:
                continue
            skipped = _attribute(row.find("trPr/gridBefore"))
            column = span_count(skipped) if skipped not in (None, "0") else 0
            cells = [Cell("", column_span=column)] if column else []
            is_header = not rows or _is_on(row.find("trPr/tblHeader"))
            for cell in _children(row, "tc"):
                columns = span_count(_attribute(cell.find("tcPr/gridSpan")))
                merge = cell.find("tcPr/vMerge")
                if merge is not None and _attribute(merge) != "restart" and column in merge_starts:
                    above, index = merge_starts[column]
                    above[index] = replace(above[index], row_span=above[index].row_span + 1)
                else:
                    merge_starts[column] = (cells, len(cells))
                    cells.append(Cell(self._cell_text(cell), is_header, column_span=columns))
                column += columns
            rows.append(cells)
        return rows

    def _cell_text(self, cell: Element) -> str:
        parts = list(self.parts(cell))
        texts = (
            text for part in parts for text in (part.text, *(c.text for r in part.rows for c in r))
        )
        return " ".join(filter(None, texts))


def _setting(path: str, *holders: Element) -> Element | None:
    found = (holder.find(path) for holder in holders)
    return next((setting for setting in found if setting is not None), None)


def _characters(run: Element) -> Iterator[tuple[str, bool]]:
    """Each with whether it is a sign from the Symbol font."""
    for child in run:
        if child.tag == "t":
            yield child.text or "", False
        elif child.tag == "sym" and re.fullmatch(
            "[0-9A-F]{2,4}", code := _attribute(child, "char") or ""
        ):
            is_symbol = _attribute(child, "font") == "Symbol"
            yield (chr(int(code, 16) & 0xFF), True) if is_symbol else (" ", False)
        else:
            yield _SIGNS.get(child.tag, ""), False


def _children(holder: Element, tag: str) -> Iterator[Element]:
    """Also those inside a content control."""
    for child in holder:
        if child.tag == tag:
            yield child
        elif child.tag in ("sdt", "sdtContent", "customXml"):
            yield from _children(child, tag)


def _text_boxes(holder: Element) -> Iterator[Element]:
    for child in holder:
        if child.tag == "txbxContent":
            yield child
        elif child.tag not in _NOT_SHOWN:
            yield from _text_boxes(child)


def _unstyled_part(text: str, is_bold: bool) -> Part:
    """Most authors make a heading by typing it in bold, and use no style."""
    label = CAPTION.match(text)
    if label and (label["stop"] is not None or is_bold):
        return Part(passages.CAPTION, text)
    is_sentence = text.endswith(".")
    if usual_section(text) and (is_bold or not is_sentence):
        return Part(passages.HEADING, text)
    if is_bold and not is_sentence and len(text.split()) <= _MOST_HEADING_WORDS:
        return Part(passages.HEADING, text, 2)
    return Part(passages.PARAGRAPH, text)


def _with_title(parts: list[Part]) -> list[Part]:
    """Without the Title style, it is a short first paragraph that comes before usual headings."""
    parts = [part for part in parts if part.text or part.rows]
    if len(parts) < 2 or any(part.kind == passages.TITLE for part in parts):
        return parts
    first = parts[0]
    is_paper = any(p.kind == passages.HEADING and usual_section(p.text) for p in parts[1:])
    is_short = 0 < len(first.text.split()) <= _MOST_TITLE_WORDS and not first.text.endswith(".")
    if is_paper and is_short and not usual_section(first.text):
        return [Part(passages.TITLE, first.text), *parts[1:]]
    return parts
