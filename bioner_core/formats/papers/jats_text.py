"""The text of JATS's inline markup, and of its references."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from bioner_core.formats.inline_markup import formula_to_text
from bioner_core.formats.papers.inline_text import Run, Style, runs_to_text

_FORMULAS = ("inline-formula", "disp-formula", "math", "tex-math")
_MARK_LINKS = ("bibr", "fn", "table-fn", "aff", "author-notes")
_CITATIONS = ("element-citation", "mixed-citation", "citation", "nlm-citation")
_NOT_SHOWN = ("object-id", "alt-text", "long-desc", "permissions", "institution-id", "index-term")
_ON_OWN_LINE = (
    *("p", "break", "hr", "title", "label", "list-item", "def-item", "term", "def", "td", "th"),
    *("attrib", "verse-line", "disp-quote"),
)
_STYLE_TAGS = ("italic", "bold", "sup", "sub", "sc", "underline", "monospace", "roman")
_TEX_BODY = re.compile(r"\\begin\{document\}(.*)", re.DOTALL)


def text_of(element: Element | None) -> str:
    return "" if element is None else runs_to_text(content_runs(element))


def content_runs(element: Element, style: Style = Style.PLAIN) -> Iterator[Run]:
    yield element.text or "", style
    for child in element:
        yield from element_runs(child, style)
        yield child.tail or "", style


def element_runs(element: Element, style: Style = Style.PLAIN) -> Iterator[Run]:
    tag = element.tag
    if tag in _NOT_SHOWN:
        return
    if tag in _FORMULAS:
        yield _formula(element) or " ", Style.APART
    elif tag == "xref" or (tag == "sup" and any(map(_is_mark_link, element.iter("xref")))):
        yield _link(element)
    elif tag == "fn":
        yield f" [{text_of(element)}]", Style.APART
    elif tag in _CITATIONS:
        yield citation_text(element), Style.APART
    elif tag == "alternatives":
        yield next(filter(None, map(text_of, element)), ""), Style.APART
    elif tag in ("sup", "sub") and style is Style.PLAIN:
        yield from content_runs(element, Style.RAISED if tag == "sup" else Style.LOWERED)
    elif tag == "sc" and not len(element) and len(element.text or "") <= 2:
        # The small capitals of “L-arginine” and “5 mM” are often stored in lower case.
        yield (element.text or "").upper(), style
    elif tag in _ON_OWN_LINE:
        yield from [(" ", style), *content_runs(element, style), (" ", style)]
    else:
        yield from content_runs(element, style)


def _is_mark_link(link: Element) -> bool:
    return link.get("ref-type", "bibr") in _MARK_LINKS


def _link(element: Element) -> Run:
    text = "".join(element.itertext())
    is_raised = any(True for _ in element.iter("sup")) and not (element.text or "").strip()
    if element.tag == "sup" or is_raised or element.get("ref-type") in ("fn", "table-fn"):
        return text, Style.RAISED_MARK
    return text, Style.APART


def _formula(element: Element) -> str:
    """MathML is preferred, as TeX has markup."""
    if (math := next(element.iter("math"), None)) is not None:
        return formula_to_text(math)
    if (tex := next(element.iter("tex-math"), None)) is not None:
        body = _TEX_BODY.search(source := tex.text or "")
        return (body[1] if body else source).replace(r"\end{document}", "").strip("$ \t\r\n")
    return text_of(element)


def citation_text(citation: Element) -> str:
    """Many citations are bare fields, with nothing between them."""
    pieces = [citation.text or ""]
    for field in citation:
        is_style = field.tag in _STYLE_TAGS
        text = "et al." if field.tag == "etal" else citation_text(field)
        previous = pieces[-1].rstrip() or "".join(pieces[-2:]).rstrip()
        if text and previous and not is_style and not pieces[-1].strip():
            pieces.append(_separator(citation, field, previous))
        pieces += [text, field.tail or ""]
    return runs_to_text([("".join(pieces), Style.PLAIN)])


def _separator(citation: Element, field: Element, previous: str) -> str:
    if field.tag == "lpage":
        return "–"
    if citation.tag in ("name", "string-name") or previous[-1] in ".,;:?":
        return " "
    return ", " if field.tag in ("name", "string-name", "etal") else ". "


def reference_text(reference: Element) -> str:
    """A reference may be given in several forms, of which the first is read."""
    citations = [part for part in reference.iter() if part.tag in _CITATIONS]
    if reference.find("citation-alternatives") is not None:
        citations = citations[:1]
    parts = [*map(citation_text, citations), *map(text_of, reference.findall("note"))]
    return " ".join(filter(None, [text_of(reference.find("label")), *parts]))
