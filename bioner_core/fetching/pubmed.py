"""Fetching abstracts from PubMed, and open-access full texts from PMC."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from bioner_core.documents import Document
from bioner_core.errors import InputError, Notify, warn
from bioner_core.fetching import eutils
from bioner_core.formats.papers.jats import article_to_document
from bioner_core.formats.pubmed_xml import RECORDS, has_abstract, record_to_document
from bioner_core.formats.xml_elements import elements
from bioner_core.passages import is_full_text

Item = TypeVar("Item")

_ABSTRACTS_AT_ONCE = 200
_FULL_TEXTS_AT_ONCE = 10
_MAX_LISTED_IDS = 200
_PMID = re.compile(
    r"(?:PMID:?|(?:https?://)?\S*ncbi\.nlm\.nih\.gov/(?:pubmed/)?)?(\d{1,9})(?:\.0|/.*|\.)?", re.I
)
_PMCID = re.compile(r"(?:PMCID:?|\S*/articles?/(?:PMC/)?)?PMC(\d{1,9})(?:\.\d*|/.*)?", re.I)
_LABEL = re.compile(r"PMC?IDS?:?", re.I)


def parse_ids(text: str) -> tuple[list[str], list[str]]:
    """The PMIDs and PMC ids in a pasted list, once each, and the words that are not ids."""
    # “PMC 123” must not become the PMID 123.
    text = re.sub(r"\b(PMC) +(?=\d)|\b(PMC)ID:? *(?=\d)", r"\1\2", text, flags=re.I)
    ids, others = [], []
    for word in dict.fromkeys(re.findall(r"[^\s,;|\"'\ufeff]+", text)):
        if match := _PMCID.fullmatch(word):
            ids.append(f"PMC{int(match[1])}")
        elif match := _PMID.fullmatch(word):
            ids.append(str(int(match[1])))
        elif not _LABEL.fullmatch(word):
            others.append(word)
    return list(dict.fromkeys(ids)), others


def not_an_id(word: str) -> str:
    advice = " To find a DOI's record, search PubMed for it." if "10." in word else ""
    return f"“{word[:40]}” is not a PubMed or PMC id.{advice}"


def fetch(
    ids: str | int | Iterable[str | int], *, full_text: bool = False, notify: Notify = warn
) -> list[Document]:
    """Download abstracts by PMID, and open-access full texts by PMC id, in the order given.

    With `full_text`, a PMID gives its full text where PMC has one. There is a warning for each id
    that gives only an abstract or nothing, and an error if NCBI cannot be reached.
    """
    wanted, others = parse_ids(str(ids) if isinstance(ids, str | int) else " ".join(map(str, ids)))
    if others:
        raise InputError(not_an_id(others[0]))
    return list(stream_records(wanted, full_text=full_text, notify=notify, on_missing=notify))


def stream_records(
    ids: Sequence[str], *, full_text: bool = False, notify: Notify, on_missing: Notify
) -> Iterator[Document]:
    """Like `fetch`, but lazily, for ids as `parse_ids` gives them."""
    has_full_texts = full_text or any(map(_is_pmcid, ids))
    step = _FULL_TEXTS_AT_ONCE if has_full_texts else _ABSTRACTS_AT_ONCE
    for first in range(0, len(ids), step):
        batch = ids[first : first + step]
        try:
            records = _fetched(
                "pubmed", [record_id for record_id in batch if not _is_pmcid(record_id)], _records
            )
            pmcids = list(filter(_is_pmcid, batch))
            if full_text:
                pmcids += filter(None, (record.meta.get("pmcid") for record in records.values()))
            articles = _fetched("pmc", [pmcid.removeprefix("PMC") for pmcid in pmcids], _articles)
        except InputError as error:
            left = ids[first:]
            more = f" and {len(left) - _MAX_LISTED_IDS:,} more" if left[_MAX_LISTED_IDS:] else ""
            listed = ", ".join(left[:_MAX_LISTED_IDS])
            raise InputError(f"{error} These ids were not fetched: {listed}{more}") from None
        for wanted in batch:
            record = records.get(wanted)
            article = articles.get(record.meta.get("pmcid", "") if record else wanted)
            if isinstance(article, InputError):
                (notify if record else on_missing)(f"{wanted}: {article.problem}")
            if isinstance(article, Document) and is_full_text(article):
                yield article
            elif isinstance(document := record or article, Document):
                if shortfall := _shortfall(wanted, document, full_text):
                    notify(shortfall)
                yield document
            elif article is None:
                on_missing(f"{'PMC' if _is_pmcid(wanted) else 'PubMed'} has no record {wanted}.")


def _shortfall(wanted: str, document: Document, full_text: bool) -> str | None:
    """Says what the document lacks of what was asked for."""
    if not full_text and not _is_pmcid(wanted):
        return (
            None if has_abstract(document) else f"{wanted} has no abstract. Its title is its text."
        )
    reason = (
        "its publisher does not let PMC give out the full text as XML"
        if document.meta.get("pmcid")
        else "it is not in PMC"
    )
    return f"{wanted} has only its {'abstract' if has_abstract(document) else 'title'}: {reason}."


def _is_pmcid(wanted: str) -> bool:
    return wanted.startswith("PMC")


def _fetched(
    database: str, ids: list[str], parse: Callable[[bytes], dict[str, Item]]
) -> dict[str, Item]:
    return eutils.request("efetch", {"db": database, "id": ",".join(ids)}, parse) if ids else {}


def _records(content: bytes) -> dict[str, Document]:
    records = map(record_to_document, elements(eutils.answer_to_source(content), RECORDS))
    by_pmid = {document.id: document for document in records}
    # Under load, the service may report an error inside a successful response.
    if not by_pmid and b"<PubmedArticleSet" not in content:
        raise InputError("its answer holds no list of records")
    return by_pmid


def _articles(content: bytes) -> dict[str, Document | InputError]:
    """Each article by its PMC id, or the error for one that cannot be read."""
    if b"<pmc-articleset" not in content:
        raise InputError("its answer holds no list of articles")
    source = eutils.answer_to_source(content)
    articles: dict[str, Document | InputError] = {}
    for article in elements(source, ("article",), ignore_namespaces=True):
        paths = (
            f"front/article-meta/article-id[@pub-id-type='{kind}']" for kind in ("pmcid", "pmc")
        )
        number = next(filter(None, map(article.findtext, paths)), "").strip().removeprefix("PMC")
        pmcid = f"PMC{number}"
        try:
            articles[pmcid] = article_to_document(article, pmcid, source.limits)
        except InputError as error:
            articles[pmcid] = error
    return articles
