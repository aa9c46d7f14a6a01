"""PubMed's XML, as its baseline files and E-utilities give it."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from bioner_core.documents import Document
from bioner_core.formats.citations import Citation, find_year
from bioner_core.formats.inline_markup import element_to_text
from bioner_core.formats.sections import sections_to_document
from bioner_core.formats.source import Source
from bioner_core.formats.xml_elements import elements

RECORDS = ("PubmedArticle", "PubmedBookArticle")
NO_TITLE = "[Not Available]."
"""What stands for a title that was never put into English."""
_DELETIONS = "DeleteCitation"
_MAX_LISTED_PMIDS = 10


def read(source: Source) -> Iterator[Document]:
    for record in elements(source, (*RECORDS, _DELETIONS)):
        if record.tag == _DELETIONS:
            source.notify(f"{source.name}: {_deletions(record)}")
            continue
        document = record_to_document(record)
        if not has_abstract(document):
            source.notice(f"{document.id} has no abstract. Its title is its text.")
        yield document


def _deletions(record: Element) -> str:
    pmids = ", ".join(map(_text, record[:_MAX_LISTED_PMIDS]))
    more = " and more" if len(record) > _MAX_LISTED_PMIDS else ""
    return f"Deletions of records, not applied: {len(record):,}. PubMed withdrew {pmids}{more}."


def has_abstract(document: Document) -> bool:
    return any(passage.type == "abstract" for passage in document.passages)


def record_to_document(record: Element) -> Document:
    def first(*paths: str) -> str:
        return next(filter(None, (_text(record.find(path)) for path in paths)), "")

    title = first("*/Article/ArticleTitle", "*/ArticleTitle", "*/Book/BookTitle")
    if title in ("", NO_TITLE):
        title = first("*/Article/VernacularTitle") or title
    parts = record.findall("*/Article/Abstract/AbstractText") + record.findall(
        "BookDocument/Abstract/AbstractText"
    )
    # A record without the journal's abstract may have one from another body, in any language.
    english = (
        abstract
        for abstract in record.findall("*/OtherAbstract")
        if abstract.get("Language", "eng") == "eng"
    )
    if not parts and (other := next(english, None)) is not None:
        parts = other.findall("AbstractText")
    date = first("*/Article/Journal/JournalIssue/PubDate/MedlineDate")
    sections = [("abstract", _text(part), _label(part)) for part in parts]
    authors = record.findall("*/Article/AuthorList/Author") or record.findall(
        "BookDocument/AuthorList/Author"
    )
    citation = Citation(
        pmid=first("*/PMID"),
        pmcid=first("*/ArticleIdList/ArticleId[@IdType='pmc']"),
        doi=first(
            "*/ArticleIdList/ArticleId[@IdType='doi']", "*/Article/ELocationID[@EIdType='doi']"
        ),
        year=first("*/Article/Journal/JournalIssue/PubDate/Year", "*/Book/PubDate/Year")
        or find_year([date]),
        journal=first("*/Article/Journal/Title"),
        authors=list(filter(None, map(_author, authors))),
    )
    return sections_to_document(
        citation.pmid, [("title", title, {}), *sections], citation.to_meta()
    )


def _author(author: Element) -> str:
    names = [author.findtext("LastName"), author.findtext("ForeName")]
    return ", ".join(filter(None, names)) or _text(author.find("CollectiveName"))


def _label(part: Element) -> dict[str, str]:
    label = part.get("Label", "")
    return {} if label in ("", "UNLABELLED") else {"label": label}


def _text(element: Element | None) -> str:
    return "" if element is None else element_to_text(element)
