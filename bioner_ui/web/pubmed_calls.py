"""Searching PubMed, for the Tag tab and for a project's import."""

from dataclasses import dataclass

from bioner_core.fetching import search
from bioner_core.fetching.pubmed import parse_ids
from bioner_core.limits import Limits
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room

# What a record counts for against a limit in characters, before it is downloaded.
_ABSTRACT_CHARS = 1500
_FULL_TEXT_CHARS = 40_000


@dataclass(frozen=True)
class SearchReply:
    count: int
    ids: list[str]
    """As many as the caller may fetch, with the best match first."""
    translation: str
    warnings: list[str]


@needs_no_room
def search_pubmed(caller: Caller, query: str) -> SearchReply:
    limit = search.MAX_SEARCH_IDS
    if caller.quota.is_limited:
        limit = min(limit, Limits.from_environment().public_request_chars // _ABSTRACT_CHARS)
    found = search.search_pubmed(query, limit=limit)
    return SearchReply(found.count, found.ids, found.translation, found.warnings)


def expected_chars(ids: str, *, full_text: bool) -> int:
    return sum(
        _FULL_TEXT_CHARS if full_text or wanted.startswith("PMC") else _ABSTRACT_CHARS
        for wanted in parse_ids(ids)[0]
    )


CALLS: Calls = [search_pubmed]
