"""JATS, the XML in which PMC and most publishers give full texts."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

from bioner_core import passages
from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats.papers.builder import Cell, PaperBuilder, span_count
from bioner_core.formats.papers.inline_text import Run, Style, runs_to_text
from bioner_core.formats.papers.jats_text import element_runs, reference_text, text_of
from bioner_core.formats.papers.section_names import likely_section, usual_section
from bioner_core.formats.source import Source
from bioner_core.formats.xml_elements import elements
from bioner_core.limits import Limits
from bioner_core.text.plurals import counted

_SECTIONS = ("sec", "app", "ack", "notes", "glossary", "bio", "fn-group", "ref-list")
_FIGURES = ("fig", "fig-group", "supplementary-material", "media", "graphic", "chem-struct-wrap")
_TABLES = ("table-wrap", "table-wrap-group", "array")
_FLOATS = (*_FIGURES, *_TABLES, "boxed-text")
_BLOCKS_IN_PARAGRAPHS = ("list", "def-list", "disp-quote", "statement")
_PARAGRAPHS = ("p", "preformat", "code", "disp-formula", "def-item", "fn", "attrib", "verse-group")
_PEER_REVIEW = re.compile(r"decision|reply|report|review-doc|peer-review|comment")
_HAS_NO_BODY = "has no full text in this file. Its title and abstract are its text."


def read(source: Source) -> Iterator[Document]:
    articles = elements(source, ("article",), ignore_namespaces=True)
    for number, article in enumerate(articles, start=1):
        fallback_id = source.stem if number == 1 else source.numbered_id(number)
        with source.one_document(None, f"Article {number}" if number > 1 else ""):
            document = article_to_document(article, fallback_id, source.limits)
            if article.find("body") is None:
                source.notice(f"{document.id} {_HAS_NO_BODY}")
            yield document
            yield from _sub_articles(article, document.id, source)


def _sub_articles(article: Element, article_id: str, source: Source) -> Iterator[Document]:
    """Translations and a meeting's abstracts are documents. Peer reviews are not the paper."""
    reviews = 0
    for number, part in enumerate([*article.findall("sub-article"), *article.findall("response")]):
        if part.tag == "response" or _PEER_REVIEW.search(part.get("article-type", "")):
            reviews += 1
        else:
            yield article_to_document(part, f"{article_id}-{number + 1}", source.limits)
            yield from _sub_articles(part, f"{article_id}-{number + 1}", source)
    if reviews:
        letters = counted(reviews, "letter")
        source.notice(f"The peer review of {article_id} ({letters}) is left out.")


def article_to_document(article: Element, fallback_id: str, limits: Limits) -> Document:
    """Its id is its PMID, or else its PMC id, its DOI or `fallback_id`."""
    fronts = (article.find(path) for path in ("front/article-meta", "front-stub", "front"))
    front = next((element for element in fronts if element is not None), Element("front"))
    try:
        meta = _meta(article, front)
        paper = _Article(article, limits).read(front)
    except RecursionError:
        raise InputError("The XML is nested too deep.") from None
    document = paper.document(meta["pmid"] or meta["pmcid"] or meta["doi"] or fallback_id, meta)
    if not document.text and article.find("sub-article") is None:
        raise InputError("The article has no title, abstract or body.")
    return document


def _meta(article: Element, front: Element) -> dict[str, Any]:
    ids: dict[str | None, str] = {}
    for element in front.findall("article-id"):
        ids.setdefault(element.get("pub-id-type"), text_of(element))
    pmc_number = (ids.get("pmcid") or ids.get("pmc", "")).upper().removeprefix("PMC")
    dates = sorted(front.findall("pub-date"), key=lambda date: "pmc" in date.get("pub-type", ""))
    contributors = front.findall("contrib-group/contrib")
    authors = (_name(c) for c in contributors if c.get("contrib-type", "author") == "author")
    return {
        "pmid": ids.get("pmid", ""),
        "pmcid": f"PMC{pmc_number}" if pmc_number else "",
        "doi": ids.get("doi", ""),
        "year": next(filter(None, (text_of(date.find("year")) for date in dates)), ""),
        "journal": text_of(article.find("front/journal-meta//journal-title"))
        or text_of(article.find("front/journal-meta/journal-id")),
        "authors": list(filter(None, authors)),
    }


def _name(contributor: Element) -> str:
    if (group := contributor.find("collab")) is not None:
        return " ".join((group.text or "").split())
    parts = (text_of(contributor.find(f".//{tag}")) for tag in ("surname", "given-names"))
    return ", ".join(filter(None, parts)) or text_of(contributor.find("string-name"))


def _joined(element: Element, *tags: str) -> str:
    return " ".join(filter(None, (text_of(element.find(tag)) for tag in tags)))


class _Article:
    def __init__(self, article: Element, limits: Limits) -> None:
        self._article = article
        self._paper = PaperBuilder(limits)
        groups = (*article.findall("floats-group"), *article.findall("floats-wrap"))
        floats = [element for group in groups for element in group]
        self._unplaced = {element.get("id", str(n)): element for n, element in enumerate(floats)}
        """Figures and tables that stand apart. Each goes after the paragraph that cites it."""

    def read(self, front: Element) -> PaperBuilder:
        titles = (front.find(f"title-group/{tag}") for tag in ("article-title", "subtitle"))
        self._paper.title(": ".join(filter(None, map(text_of, titles))))
        # The main abstract has no type. Others are summaries for lay readers, or highlights.
        abstracts = sorted(front.findall("abstract"), key=lambda a: "abstract-type" in a.attrib)
        for abstract in (*abstracts, *front.findall("trans-abstract")):
            self._abstract(abstract, "")
        for group in front.findall("kwd-group"):
            if keywords := "; ".join(filter(None, map(text_of, group.iter("kwd")))):
                title = text_of(group.find("title")).rstrip(":") or "Keywords"
                self._paper.paragraph(f"{title}: {keywords}")
        for body in self._article.findall("body"):
            if _opens_without_heading(body):
                self._paper.heading("", 1, passages.INTRODUCTION)
            self._blocks(body, 1)
        self._paper.close_sections()
        while self._unplaced:
            self._float(self._unplaced.pop(next(iter(self._unplaced))), 1)
        for back in self._article.findall("back"):
            self._blocks(back, 1)
        return self._paper

    def _abstract(self, holder: Element, label: str) -> None:
        title = text_of(holder.find("title")).rstrip(":. ")
        label = label if usual_section(title) == passages.ABSTRACT else title or label
        if (holder.text or "").strip():
            self._paper.abstract(text_of(holder))
            return
        for child in holder:
            if child.tag == "sec":
                self._abstract(child, label)
            elif child.tag not in ("title", "label", "object-id") and (text := text_of(child)):
                self._paper.abstract(text, label)
            else:
                continue
            label = ""

    def _blocks(self, holder: Element, level: int) -> None:
        for child in holder:
            self._block(child, level)

    def _block(self, element: Element, level: int) -> None:
        if element.tag in _SECTIONS:
            self._section(element, level)
        elif element.tag in _FLOATS:
            self._float(element, level)
        elif element.tag == "ref":
            self._paper.paragraph(reference_text(element), passages.REFERENCES)
        elif element.tag in _PARAGRAPHS:
            self._paragraph(element, level)
        elif element.tag != "sec-meta":
            if element.find("title") is not None:
                self._paper.paragraph(_joined(element, "label", "title"))
            self._blocks(element, level)

    def _section(self, element: Element, level: int) -> None:
        title = _joined(element, "label", "title")
        section = None
        if element.tag == "ref-list":
            section = passages.REFERENCES
        elif level == 1 and likely_section(title) is None:
            section = likely_section(element.get("sec-type", ""))
        # PMC wraps some parts in a section that has no title.
        is_wrapper = not title and not section
        if not is_wrapper:
            self._paper.heading(title, level, section)
        self._blocks(element, level if is_wrapper else level + 1)
        if not is_wrapper:
            self._paper.close_sections(level)

    def _paragraph(self, paragraph: Element, level: int) -> None:
        links = (link.get("rid", "").split() for link in paragraph.iter("xref"))
        cited = [self._unplaced.pop(i) for ids in links for i in ids if i in self._unplaced]
        is_formula = paragraph.tag == "disp-formula"
        runs: list[Run] = [(paragraph.text or "", Style.PLAIN)]
        floats = []
        for child in [] if is_formula else paragraph:
            if child.tag in _FLOATS:
                floats.append(child)
                runs.append((" ", Style.PLAIN))
            elif child.tag in _BLOCKS_IN_PARAGRAPHS:
                self._paper.paragraph(runs_to_text(runs))
                self._block(child, level)
                runs = []
            else:
                runs += element_runs(child)
            runs.append((child.tail or "", Style.PLAIN))
        self._paper.paragraph(runs_to_text(element_runs(paragraph) if is_formula else runs))
        for element in (*floats, *cited):
            self._float(element, level)

    def _float(self, element: Element, level: int) -> None:
        if element.find("caption") is not None or element.tag != "boxed-text":
            self._paper.caption(_joined(element, "label", "caption"))
        if element.tag == "array":
            self._paper.table(_rows(element))
        for child in element:
            if child.tag in ("table", "alternatives"):
                for table in child.iter("table") if child.tag == "alternatives" else [child]:
                    self._paper.table(_rows(table))
            elif child.tag == "table-wrap-foot":
                for note in (n for c in child for n in (c if c.tag == "fn-group" else [c])):
                    self._paper.table_note(text_of(note))
            elif child.tag not in ("caption", "permissions", "tbody"):
                # A box's headings lie within the section that it is printed in.
                self._block(child, max(level, 2))


def _opens_without_heading(body: Element) -> bool:
    """Some journals print no heading over the introduction."""
    first = next((child for child in body if child.tag in ("p", "sec")), None)
    titles = (text_of(section.find("title")) for section in body.findall("sec"))
    sections = set(map(likely_section, titles)) - {None, passages.OTHER}
    is_untitled = first is not None and not text_of(first.find("title"))
    return is_untitled and bool(sections) and passages.INTRODUCTION not in sections


def _rows(holder: Element, *, is_head: bool = False) -> Iterator[list[Cell]]:
    """Of a table in HTML's model, or in that of OASIS."""
    for child in sorted(holder, key=lambda child: child.tag == "tfoot"):
        if child.tag in ("tr", "row"):
            yield [_cell(cell, is_head) for cell in child]
        elif child.tag in ("tgroup", "thead", "tbody", "tfoot"):
            yield from _rows(child, is_head=child.tag == "thead")


def _cell(cell: Element, is_head: bool) -> Cell:
    more_rows = cell.get("morerows", "0")
    return Cell(
        text_of(cell),
        header=is_head or cell.tag == "th",
        row_span=span_count(cell.get("rowspan")) if more_rows == "0" else span_count(more_rows) + 1,
        column_span=span_count(cell.get("colspan")),
    )
