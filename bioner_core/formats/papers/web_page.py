"""A saved web page: its article, without the site's menus. Nothing that it links to is fetched."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import lxml.html
from lxml.etree import ParserError
from lxml.html import HtmlElement

from bioner_core import passages
from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats.html_report import is_report
from bioner_core.formats.inline_markup import formula_to_text
from bioner_core.formats.papers.builder import Cell, span_count
from bioner_core.formats.papers.captions import CAPTION
from bioner_core.formats.papers.inline_text import Run, Style, runs_to_text
from bioner_core.formats.papers.outline import TABLE, Part, parts_to_paper
from bioner_core.formats.papers.section_names import usual_section
from bioner_core.formats.source import Source

_NOT_CONTENT = {
    *("script", "style", "noscript", "template", "svg", "iframe", "object", "canvas", "nav"),
    *("button", "select", "textarea", "dialog", "menu", "video", "audio", "head", "title", "rt"),
}
_SITE_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "menu", "tooltip"}
_SITE_PARTS = ("header", "footer", "aside")
_UNSEEN_CLASS = re.compile(
    r"(?:^|\s)(?:[\w-]+-)?(?:sr-only|visually-?hidden|screen-reader[\w-]*)\b"
)
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CAPTIONS = ("figcaption", "caption")
_BLOCKS = {
    *("p", "div", "section", "article", "main", "ul", "ol", "li", "dl", "dt", "dd", "blockquote"),
    *("pre", "figure", "table", "thead", "tbody", "tfoot", "tr", "td", "th", "hr", "form", "body"),
    *("details", "summary", "address", "center", "fieldset", "hgroup"),
    *(*_HEADINGS, *_CAPTIONS, *_SITE_PARTS),
}
_MARK = re.compile(r"[\d,–\s-]+")
_BYTES_FOR_A_CHARACTER = 20
"""A page is parsed whole, so this bounds the memory that it takes."""


def read(source: Source) -> Iterator[Document]:
    page = _parsed(source)
    stated: defaultdict[str, list[str]] = defaultdict(list)
    for tag in page.iter("meta"):
        if content := " ".join(tag.get("content", "").split()):
            stated[tag.get("name", "").lower()].append(content)
    page_title = " ".join((page.findtext(".//title") or "").split())
    _remove_site_parts(page)
    try:
        parts = [part for part in _parts(_article(page)) if part.text or part.rows]
    except RecursionError:
        raise InputError("The page is nested too deep.") from None
    if not parts:
        raise InputError(
            "The page has no text. If a script draws it, save it from the browser as a "
            "complete web page, or print it as a PDF."
        )
    parts = _with_title(parts, [*stated["citation_title"], page_title][0])
    yield parts_to_paper(parts, source.limits).document(source.stem, _meta(stated))


def _parsed(source: Source) -> HtmlElement:
    most_bytes = source.limits.document_chars * _BYTES_FOR_A_CHARACTER
    content = source.utf8().read(most_bytes + _BYTES_FOR_A_CHARACTER)
    source.limits.check("document_chars", len(content) // _BYTES_FOR_A_CHARACTER, "The page")
    if is_report(content):
        raise InputError("This is a report, which does not read back. Export JSON Lines instead.")
    for number, line in enumerate(content.decode(errors="surrogateescape").split("\n"), start=1):
        source.check_line(line, number)
    # Without `huge_tree`, the parser stops in silence at a large embedded picture.
    parser = lxml.html.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True
    )
    try:
        page = lxml.html.document_fromstring(content, parser)
    except ParserError:
        raise InputError("The page has no text.") from None
    if any("depth" in error.message for error in parser.error_log):
        raise InputError("The page is nested too deep.")
    return page


def _meta(stated: defaultdict[str, list[str]]) -> dict[str, Any]:
    """From the tags that publishers write for Google Scholar."""

    def first(pattern: str, *names: str) -> str:
        found = (re.search(pattern, value) for name in names for value in stated[name])
        return next((match[0] for match in found if match), "")

    return {
        "pmid": first(r"\d+", "citation_pmid"),
        "doi": first(r"10\.\d+/\S+", "citation_doi", "dc.identifier"),
        "year": first(r"\d{4}", "citation_publication_date", "citation_date"),
        "journal": first(".+", "citation_journal_title"),
        "authors": stated["citation_author"],
    }


def _remove_site_parts(page: HtmlElement) -> None:
    for element in list(page.iterdescendants()):
        is_hidden = "hidden" in element.attrib or _UNSEEN_STYLE.search(element.get("style", ""))
        # A folded section is hidden too, but it has paragraphs.
        is_unseen = (is_hidden and element.find(".//p") is None) or _UNSEEN_CLASS.search(
            element.get("class", "")
        )
        is_frame = element.tag in _SITE_PARTS and not _belongs_to_article(element)
        if (
            element.tag in _NOT_CONTENT
            or element.get("role") in _SITE_ROLES
            or is_unseen
            or is_frame
        ):
            element.drop_tree()


def _belongs_to_article(element: HtmlElement) -> bool:
    if element.tag == "aside":
        return element.find(".//figcaption") is not None or element.find(".//table") is not None
    return any(True for _ in element.iterancestors("article", "main", "section", "figure"))


def _article(page: HtmlElement) -> HtmlElement:
    """The narrowest element that is marked as the content and holds most of the text."""
    holder = page
    for path in (".//main|.//*[@role='main']", ".//article[not(ancestor::article)]"):
        length = len(holder.text_content().split())
        share = 0.7 if "article" in path else 0.3
        marked = (e for e in holder.xpath(path) if len(e.text_content().split()) > share * length)
        holder = next(marked, holder)
    if holder is not page and holder.find(".//h1") is None:
        # The title may stand above the content.
        for title in holder.xpath("preceding::h1[1]"):
            title.tail, holder.text = holder.text, None
            holder.insert(0, title)
    return holder


def _parts(block: HtmlElement) -> Iterator[Part]:
    if block.tag in _HEADINGS:
        text = _text(block)
        kind = passages.CAPTION if CAPTION.match(text) else passages.HEADING
        yield Part(kind, text, int(block.tag[1]))
    elif block.tag in _CAPTIONS:
        yield Part(passages.CAPTION, _text(block))
    elif block.tag == "table" and not _is_for_layout(block):
        yield from (Part(passages.CAPTION, _text(caption)) for caption in block.findall("caption"))
        yield Part(TABLE, rows=[_cells(row) for row in block.xpath("tr|*/tr")])
    else:
        yield from _flowing_parts(block)


def _flowing_parts(block: HtmlElement) -> Iterator[Part]:
    """Text between blocks is a paragraph, and so is text between blank lines."""
    runs: list[Run] = [(block.text or "", Style.PLAIN)]
    follows_break = False
    for child in block:
        is_blank_line = child.tag == "br" and follows_break
        if is_blank_line or any(element.tag in _BLOCKS for element in child.iter()):
            yield _paragraph(runs)
            yield from _parts(child)
            runs = []
        else:
            runs += _runs(child, Style.PLAIN)
        runs.append((child.tail or "", Style.PLAIN))
        follows_break = child.tag == "br" and not (child.tail or "").strip()
    yield _paragraph(runs)


def _paragraph(runs: list[Run]) -> Part:
    text = runs_to_text(runs)
    label = CAPTION.match(text)
    return Part(
        passages.CAPTION if label and label["stop"] is not None else passages.PARAGRAPH, text
    )


def _is_for_layout(table: HtmlElement) -> bool:
    holds_structure = any(True for _ in table.iterdescendants("table", *_HEADINGS))
    return holds_structure or table.get("role") == "presentation"


def _cells(row: HtmlElement) -> list[Cell]:
    is_in_head = row.getparent().tag == "thead"
    return [
        Cell(
            _text(cell),
            header=is_in_head or cell.tag == "th",
            row_span=span_count(cell.get("rowspan")),
            column_span=span_count(cell.get("colspan")),
        )
        for cell in row.xpath("td|th")
    ]


def _text(element: HtmlElement) -> str:
    return runs_to_text(_runs(element, Style.PLAIN))


def _runs(element: HtmlElement, style: Style) -> Iterator[Run]:
    if element.tag == "math":
        yield formula_to_text(element), Style.APART
        return
    if element.tag == "sup" and element.find(".//a") is not None:
        yield element.text_content(), Style.RAISED_MARK
        return
    if element.tag == "a" and _MARK.fullmatch(text := element.text_content()):
        yield text, Style.APART if element.find(".//sup") is None else Style.RAISED_MARK
        return
    if element.tag in ("sup", "sub") and style is Style.PLAIN:
        style = Style.RAISED if element.tag == "sup" else Style.LOWERED
    gap = " " if element.tag == "br" or element.tag in _BLOCKS else ""
    yield gap + (element.text or ""), style
    for child in element:
        yield from _runs(child, style)
        yield child.tail or "", style
    yield gap, style


def _with_title(parts: list[Part], stated_title: str) -> list[Part]:
    """The heading that the page's own title repeats, or else its first `h1`, or else that title."""
    headings = [p for p in parts if p.kind == passages.HEADING and not usual_section(p.text)]
    tops = [part for part in headings if part.level == 1]
    repeated = [part for part in tops or headings[:3] if part.text.lower() in stated_title.lower()]
    title = max(repeated, key=lambda part: len(part.text)) if repeated else next(iter(tops), None)
    rest = [part for part in parts if part is not title]
    return [Part(passages.TITLE, title.text if title else stated_title), *rest]
