"""What the wording of a line says about its part in a paper."""

import re

from bioner_core.formats.papers.captions import CAPTION
from bioner_core.formats.papers.pdf.geometry import Line

SECTION_NUMBER = re.compile(r"(?:(?P<digits>\d{1,2}(?:\.\d{1,2})*)\.?|[IVX]+\.|[A-Z]\.)[\s|]+")
LIST_MARK = re.compile(r"[•◦▪■●○‣·*–]|\[\d{1,3}\]|\(?\d{1,3}[.)]|\(?(?:[a-z]|[ivx]{1,4})\)")
ARTICLE_TYPE = re.compile(
    r"(?:(?:original|research|review|brief|short|case|full|open|clinical|rapid|regular|article"
    r"|paper|report|communication|access|length|study|investigation)\s*)+",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"[.!?:。][\"'”’)\]]*\s*(?:\[?[\d,–−\s-]{1,20}\]?)?\Z")
_NO_END = re.compile(r"(?:\b(?:al|[Ff]igs?|vs|e\.g|i\.e|cf|[Rr]efs?)\.|\d[.:]\d+)\Z")


def ends_sentence(text: str) -> bool:
    """Citation marks may follow the stop."""
    ending = text[-30:]
    return bool(_SENTENCE_END.search(ending)) and not _NO_END.search(ending)


def starts_mid_sentence(text: str) -> bool:
    """A name such as “p53” or “mRNA” may begin one."""
    return re.match(r"[a-z]+(?![A-Z\d)])\b", text) is not None


def starts_list_item(text: str) -> bool:
    return LIST_MARK.fullmatch(text.partition(" ")[0]) is not None


def is_caption(line: Line) -> bool:
    """“Table 2 shows …” is prose. A caption's label is set off by a stop, a font or a capital."""
    label = CAPTION.match(line.text)
    if not label:
        return False
    rest = line.text[label.end() :].lstrip()
    is_styled = line.spans[0].font != line.font and not rest.startswith((")", ","))
    return (
        label["stop"] is not None
        or rest[:1].isupper()
        or (is_styled and not starts_mid_sentence(rest))
    )


def is_byline(text: str) -> bool:
    """Names and addresses, in which most words have a capital."""
    words = re.findall(r"[^\W\d]{3,}", re.sub(r"\S*@\S*|\b(?:and|for|the)\b", "", text))
    has_capitals = sum(word[0].isupper() for word in words) >= 0.6 * len(words)
    return has_capitals and not re.match(r"(?i)k ?e ?y ?w|abbrev|abstract|index terms", text)
