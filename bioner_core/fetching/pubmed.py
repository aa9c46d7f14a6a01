"""Fetching abstracts from NCBI's E-utilities, within their limits."""

import io
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from threading import Lock

import httpx

from bioner_core.documents import Document
from bioner_core.errors import InputError, Notify
from bioner_core.formats.pubmed_xml import RECORDS, has_abstract, record_to_document
from bioner_core.formats.source import Source
from bioner_core.formats.xml_elements import elements
from bioner_core.limits import Limits

_EUTILS = "https://eutils.ncbi.nlm.nih.gov/entrez/eutils"
_IDS_IN_A_REQUEST = 200
_ATTEMPTS = 4
_FIRST_PAUSE_SECONDS = 1.0
_LONGEST_PAUSE_SECONDS = 30
_ID = re.compile(
    r"(?:PMID:?|(?:https?://)?\S*ncbi\.nlm\.nih\.gov/(?:pubmed/)?)?(\d{1,9})(?:\.0|/.*|\.)?", re.I
)


class _Pace:
    """NCBI allows 3 requests a second from one address, or 10 with a key. All threads share it."""

    def __init__(self) -> None:
        self._lock, self._last = Lock(), 0.0

    def wait(self, *, has_key: bool) -> None:
        with self._lock:
            time.sleep(max(0.0, self._last + (0.11 if has_key else 0.35) - time.monotonic()))
            self._last = time.monotonic()


_PACE = _Pace()


def parse_ids(text: str) -> tuple[list[str], list[str]]:
    """The ids in a pasted list, once each, and the words that are not ids."""
    words = re.findall(r"[^\s,;|\"'\ufeff]+", text)
    matches = {word: _ID.fullmatch(word) for word in words if word.upper().rstrip("S:") != "PMID"}
    ids = [str(int(match[1])) for match in matches.values() if match]
    return list(dict.fromkeys(ids)), [word for word, match in matches.items() if not match]


def fetch(
    ids: Sequence[str], *, notify: Notify, on_failure: Callable[[str], None]
) -> Iterator[Document]:
    """The records, in the order of `ids`. Each id that gives none is passed to `on_failure`."""
    if not ids:
        return
    with httpx.Client(timeout=60) as client:
        for first in range(0, len(ids), _IDS_IN_A_REQUEST):
            batch = ids[first : first + _IDS_IN_A_REQUEST]
            try:
                records = _records(client, batch)
            except InputError as error:
                on_failure(f"{error} These ids were not fetched: {', '.join(ids[first:])}")
                return
            for pmid in batch:
                if pmid not in records:
                    on_failure(f"PubMed has no record {pmid}.")
                    continue
                if not has_abstract(records[pmid]):
                    notify(f"{pmid} has no abstract. Its title is its text.")
                yield records[pmid]


def _records(client: httpx.Client, ids: Sequence[str]) -> dict[str, Document]:
    address = f"{os.environ.get('BIONER_EUTILS_URL', _EUTILS).rstrip('/')}/efetch.fcgi"
    identity = {"api_key": os.environ.get("NCBI_API_KEY"), "email": os.environ.get("NCBI_EMAIL")}
    form = {"db": "pubmed", "retmode": "xml", "id": ",".join(ids), "tool": "bioner-workbench"}
    form |= {name: value for name, value in identity.items() if value}
    for attempt in range(_ATTEMPTS):
        _PACE.wait(has_key="api_key" in form)
        pause = _FIRST_PAUSE_SECONDS * 2**attempt
        try:
            # POST, so that the key is in no address that an error might quote.
            response = client.post(address, data=form)
            if response.is_success:
                return _parsed(response.content)
            problem = f"it answered {response.status_code} {response.reason_phrase}"
            if response.status_code != 429 and not response.is_server_error:
                break
            if (asked := response.headers.get("Retry-After", "")).isdecimal():
                pause = min(int(asked), _LONGEST_PAUSE_SECONDS)
        except httpx.HTTPError as error:
            problem = str(error) or type(error).__name__
        except InputError as error:
            problem = error.problem
        if attempt + 1 < _ATTEMPTS:
            time.sleep(pause)
    else:
        raise InputError(f"PubMed could not be reached ({problem}).")
    # Its own words are not quoted, since they repeat a wrong key.
    advice = " Check NCBI_API_KEY." * ("api_key" in form)
    raise InputError(f"PubMed refused the request ({problem}).{advice}")


def _parsed(content: bytes) -> dict[str, Document]:
    source = Source("PubMed", io.BytesIO(content), Limits(), lambda notice: None)
    documents = [record_to_document(record) for record in elements(source, RECORDS)]
    # Under load, the service may report an error inside a successful response.
    if not documents and b"<PubmedArticleSet" not in content:
        raise InputError("its answer holds no list of records")
    return {document.id: document for document in documents}
