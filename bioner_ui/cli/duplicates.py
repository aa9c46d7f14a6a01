import json
import sys
from dataclasses import asdict
from typing import Annotated

import typer

from bioner_core.duplicates import Duplicate, without_duplicates
from bioner_core.errors import InputError
from bioner_core.text.plurals import counted
from bioner_ui.cli.console import print_table
from bioner_ui.cli.files import (
    FromFormat,
    Inputs,
    ToFormat,
    is_standard_output,
    read_inputs,
    write_output,
)
from bioner_ui.cli.overwriting import check_output

_TITLE_CHARS = 50


def duplicates(
    inputs: Inputs,
    output: Annotated[
        str | None,
        typer.Option("-o", "--output", metavar="FILE", help="Write one copy of each paper here."),
    ] = None,
    to: ToFormat = None,
    as_json: Annotated[bool, typer.Option("--json", help="List them as JSON.")] = False,
    from_format: FromFormat = None,
) -> None:
    """List the papers that are in the inputs more than once, by PMID, PMC id, DOI or title."""
    if (output or to) and is_standard_output(output):
        raise InputError("The list goes to standard output, so give -o a file for the papers.")
    check_output(inputs, from_format, output, to, replaces=lambda document: "its duplicates")
    found: list[Duplicate] = []
    stream = read_inputs(inputs, from_format, on_duplicate=found.append)
    documents = list(stream) if output else []
    total = len(documents) if output else sum(1 for _ in stream)
    if as_json:
        print(json.dumps(list(map(asdict, found)), indent=2))
    elif found:
        print_table(("Id", "In", "Same as", "In", "Matched by", "Title"), map(_row, found))
    summary = f"{counted(len(found), 'duplicate')} among {counted(total, 'document')}."
    if output:
        write_output(kept := without_duplicates(documents, found), output, to)
        summary += f" Written to {output}: {len(kept):,}."
    print(summary, file=sys.stderr)


def _row(duplicate: Duplicate) -> list[str]:
    title = " ".join(duplicate.title.split())
    return [
        *(duplicate.id, duplicate.source, duplicate.original_id, duplicate.original_source),
        duplicate.matched_by + (", other text" if duplicate.texts_differ else ""),
        title if len(title) <= _TITLE_CHARS else f"{title[: _TITLE_CHARS - 1]}…",
    ]
