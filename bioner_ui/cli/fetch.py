import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.fetching.pubmed import not_an_id, parse_ids, stream_records
from bioner_core.fetching.search import MAX_SEARCH_IDS, search_pubmed
from bioner_core.formats.decoding import as_utf8
from bioner_core.text.plurals import counted
from bioner_ui.cli.console import notify
from bioner_ui.cli.files import Output, ToFormat, write_output
from bioner_ui.cli.overwriting import check_output

# A search that matches more is likely to be broader than was meant.
_MAX_UNASKED = 1000

Search = Annotated[
    str | None, typer.Option(metavar="QUERY", help="Fetch what this PubMed search finds.")
]
MaxRecords = Annotated[
    int | None,
    typer.Option(
        "--max",
        min=1,
        help=f"Of the search, only the best matches. Needed for over {_MAX_UNASKED:,}.",
    ),
]
FullText = Annotated[
    bool, typer.Option("--full-text", help="For a PMID, the full text where PMC has it.")
]


def fetch(
    ids: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[ID|FILE...]", help="PMIDs, PMC ids, or files of them; - is standard input."
        ),
    ] = None,
    search: Search = None,
    count: Annotated[
        bool, typer.Option("--count", help="Print how many the search finds, and stop.")
    ] = False,
    max_records: MaxRecords = None,
    full_text: FullText = False,
    to: ToFormat = None,
    output: Output = None,
) -> None:
    """Download abstracts from PubMed, or open-access full texts from PMC.

    The exit status is 1 if an id gave nothing; the others are written all the same.
    """
    if search is None and (count or max_records or not ids):
        raise InputError("Give ids, or --search QUERY. --count and --max are for a search.")
    if count:
        found = search_pubmed(search or "", limit=0)
        for warning in found.warnings:
            notify(warning)
        print(found.count)
        return
    check_output(
        [], None, output, to, also_read=[name for name in ids or [] if os.path.isfile(name)]
    )
    wanted, others = parse_ids(" ".join(map(_listed, ids or [])))
    if others:
        raise InputError(not_an_id(others[0]))
    wanted = list(dict.fromkeys([*wanted, *searched_ids(search, max_records)]))
    failures: list[str] = []
    write_output(_until_failure(wanted, full_text, failures), output, to)
    for failure in failures:
        notify(failure)
    if failures:
        raise typer.Exit(1)


def searched_ids(query: str | None, max_records: int | None) -> list[str]:
    """Tells the count, before anything is downloaded."""
    if query is None:
        return []
    found = search_pubmed(query, limit=max_records or _MAX_UNASKED)
    for warning in found.warnings:
        notify(warning)
    matches = f"PubMed has {counted(found.count, 'record')} for {found.translation or query}"
    if not found.count:
        raise InputError(f"{matches}.")
    if max_records is None and found.count > _MAX_UNASKED:
        raise InputError(
            f"{matches}. Narrow the search, or say how many to fetch, "
            f"as with --max {min(found.count, MAX_SEARCH_IDS)}."
        )
    share = "all" if len(found.ids) >= found.count else f"the best {len(found.ids):,}"
    print(f"{matches}. Fetching {share}.", file=sys.stderr)
    return found.ids


def _listed(argument: str) -> str:
    if argument == "-":
        return as_utf8(sys.stdin.buffer).read().decode(errors="replace")
    if not os.path.isfile(argument):
        return argument
    with Path(argument).open("rb") as file:
        return as_utf8(file).read().decode(errors="replace")


def _until_failure(ids: list[str], full_text: bool, failures: list[str]) -> Iterator[Document]:
    """What came before NCBI failed is still written. With nothing, the output is left alone."""
    fetched = 0
    try:
        for document in stream_records(
            ids, full_text=full_text, notify=notify, on_missing=failures.append
        ):
            fetched += 1
            yield document
    except InputError as error:
        failures.append(str(error))
    if not fetched:
        raise InputError(" ".join(failures[-10:]) or "No id was given.")
