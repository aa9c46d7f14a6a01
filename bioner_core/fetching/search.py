"""Searching PubMed. A search gives a count and ids, and downloads no record."""

from dataclasses import dataclass
from xml.etree.ElementTree import Element

from bioner_core.errors import InputError
from bioner_core.fetching import eutils
from bioner_core.formats.xml_elements import NOT_IN_XML, elements

MAX_SEARCH_IDS = 9999
"""ESearch gives no more of one PubMed query's matches."""
_MAX_QUERY_CHARS = 20_000
_WARNINGS = {
    "ErrorList/PhraseNotFound": "PubMed does not know “{}”.",
    "ErrorList/FieldNotFound": "PubMed has no field “{}”, and has ignored it.",
    "WarningList/QuotedPhraseNotFound": "PubMed's index does not have the phrase {}.",
    "WarningList/PhraseIgnored": "PubMed has ignored “{}”.",
    "WarningList/OutputMessage": "PubMed says: {}",
}


@dataclass(frozen=True, slots=True)
class PubMedSearch:
    count: int
    """Of all the records that match, which may be more than `ids` holds."""
    ids: list[str]
    """PMIDs, with the best match first."""
    translation: str
    """The query as PubMed ran it, with the MeSH terms that it added."""
    warnings: list[str]


def search_pubmed(query: str, *, limit: int = MAX_SEARCH_IDS) -> PubMedSearch:
    """Run a query in PubMed's own syntax. `fetch(search.ids)` then downloads the records."""
    query = NOT_IN_XML.sub(" ", query.encode(errors="replace").decode()).strip()
    if not query:
        raise InputError("Give something to search for.")
    if len(query) > _MAX_QUERY_CHARS:
        raise InputError(f"The query is over the limit of {_MAX_QUERY_CHARS:,} characters.")
    if not 0 <= limit <= MAX_SEARCH_IDS:
        raise InputError(
            f"PubMed gives at most {MAX_SEARCH_IDS:,} records of one search. "
            "Split it by year, adding a range such as AND 2015:2019[dp]."
        )
    form = {"db": "pubmed", "term": query, "retmax": str(limit), "sort": "relevance"}
    result = eutils.request("esearch", form, _result)
    if result.find("Count") is None:
        raise InputError(f"PubMed could not run the search: {result.findtext('ERROR', '')[:300]}")
    return PubMedSearch(
        count=int(result.findtext("Count", "")),
        ids=[element.text or "" for element in result.findall("IdList/Id")],
        translation=result.findtext("QueryTranslation", ""),
        warnings=[
            wording.format(element.text)
            for path, wording in _WARNINGS.items()
            for element in result.findall(path)
            if element.text and element.text != "No items found."
        ],
    )


def _result(content: bytes) -> Element:
    for result in elements(eutils.answer_to_source(content), ("eSearchResult",)):
        # Under load, the search's backend fails with an error inside a successful response.
        error = result.findtext("ERROR", "")
        if result.findtext("Count", "").isdecimal() or (error and "Backend failed" not in error):
            return result
    raise InputError("its answer holds no count")
