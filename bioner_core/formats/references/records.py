"""From a reference's fields, in whichever format they came, to a document."""

import html
import re
from dataclasses import dataclass, field
from typing import Any
from xml.etree.ElementTree import Element, SubElement

from bioner_core.documents import Document
from bioner_core.formats.citations import Citation, to_pmid
from bioner_core.formats.inline_markup import element_to_text
from bioner_core.formats.sections import abstract_to_document
from bioner_core.formats.source import Source

# Only these are markup. `<5 mg and >2 mg` is text.
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?"""
_INLINE_TAG = re.compile(
    r"</?(?:(?:jats:)?(?:[biu]|em|strong|italic|bold|underline|su[bp]|inf|scp?|span|a)|mml:\w+)"
    rf"{_ATTRIBUTES}>",
    re.IGNORECASE,
)
_BLOCK_TAG = re.compile(
    rf"</?(?:p|br|h[1-6]|div|[uo]l|li|sec|title|jats:[\w-]+){_ATTRIBUTES}>", re.IGNORECASE
)
_SUPERSCRIPT = re.compile(r"<(?:jats:)?sup>([^<]*)</(?:jats:)?sup>", re.IGNORECASE)
_ENTITY = re.compile(r"&#?\w{1,30};")
_NO_ABSTRACT = re.compile(
    r"\W*(?:no abstract(?: is)?(?: available)?|abstract (?:not |un)available|n/?a|none|null)\W*",
    re.IGNORECASE,
)
# The last three are EBSCO's codes for MEDLINE.
_MEDLINE = re.compile(r"\b(?:PubMed|MEDLINE|NLM|cmedm|mdc|mnh)\b", re.IGNORECASE)
# These also hold MEDLINE's records, but number them in their own way.
_NOT_MEDLINE = re.compile(r"Embase|ProQuest|PubMed Central", re.IGNORECASE)


class Fields:
    """A record's values by their tags. Those that nobody takes are kept in `meta`."""

    def __init__(self) -> None:
        self._values: dict[str, list[str]] = {}

    def __bool__(self) -> bool:
        return bool(self._values)

    def add(self, tag: str, value: str) -> None:
        if value := value.strip():
            self._values.setdefault(tag, []).append(value)

    def peek(self, *tags: str) -> list[str]:
        """The values of all of these tags."""
        return [value for tag in tags for value in self._values.get(tag, [])]

    def take(self, *tags: str) -> list[str]:
        """The values of the first of these tags that the record has."""
        return next((self._values.pop(tag) for tag in tags if tag in self._values), [])

    def take_text(self, *tags: str) -> str:
        """A tag that is repeated gives the paragraphs of one text."""
        return " ".join(dict.fromkeys(self.take(*tags)))

    def take_first(self, *tags: str) -> str:
        """One value. Any others of its tag stay."""
        for tag in tags:
            if values := self._values.pop(tag, []):
                self._values.update({tag: values[1:]} if values[1:] else {})
                return values[0]
        return ""

    def take_lines(self, *tags: str) -> list[str]:
        """A list, whether its tag is repeated or it has an item on each line."""
        lines = (line.strip() for value in self.take(*tags) for line in value.splitlines())
        return list(filter(None, lines))

    def to_meta(self) -> dict[str, Any]:
        return {tag: values if values[1:] else values[0] for tag, values in self._values.items()}


@dataclass
class Reference:
    title: str
    abstract: str
    citation: Citation
    other_fields: Fields = field(default_factory=Fields)
    key: str = ""
    """What the file calls it, for an id where it has no PMID, DOI or PMC id."""

    def to_document(self, source: Source, number: int, line: int | None = None) -> Document:
        """`number` counts the file's records, for the id of one that has no other."""
        citation = self.citation
        citation.journal = without_markup(citation.journal)
        document_id = (
            citation.pmid or citation.doi or citation.pmcid or self.key
        ) or source.numbered_id(number)
        title, abstract = without_markup(self.title), without_markup(self.abstract)
        if _NO_ABSTRACT.fullmatch(abstract):
            abstract = ""
        if not title and not abstract:
            source.notice(f"{document_id} has no text. It is kept, as an empty document.", line)
        elif not abstract:
            source.notice(f"{document_id} has no abstract. Its title is its text.", line)
        meta = citation.to_meta()
        meta |= {
            tag: value for tag, value in self.other_fields.to_meta().items() if tag not in meta
        }
        return abstract_to_document(document_id, title, abstract, meta)


def without_markup(text: str) -> str:
    """On one line, without the HTML that databases leave in. `10<sup>6</sup>` is `10⁶`."""
    before, *rest = _SUPERSCRIPT.split(text)
    root = Element("text")
    root.text = _without_tags(before)
    for raised, after in zip(rest[::2], rest[1::2], strict=True):
        superscript = SubElement(root, "sup")
        superscript.text, superscript.tail = _without_tags(raised), _without_tags(after)
    return element_to_text(root)


def _without_tags(text: str) -> str:
    text = _BLOCK_TAG.sub(" ", _INLINE_TAG.sub("", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def accession_to_pmid(accessions: list[str], database: str) -> str:
    """An accession number is the PMID where the record says that it came from MEDLINE."""
    if not _MEDLINE.search(database) or _NOT_MEDLINE.search(database):
        return ""
    return next(filter(None, map(to_pmid, accessions)), "")
