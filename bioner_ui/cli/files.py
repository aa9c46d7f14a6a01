"""The input and output options that commands share."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from bioner_core.documents import Document
from bioner_core.duplicates import Duplicate, DuplicateFinder, Paper
from bioner_core.errors import BionerError
from bioner_core.formats import READABLE, WRITABLE
from bioner_core.formats.listing import expand_patterns
from bioner_core.formats.reading import SeenIds, stream
from bioner_core.formats.writing import write
from bioner_core.text.plurals import counted
from bioner_ui.cli.console import notify, progress

_MAX_EXAMPLES = 3


def _lowered(format: str | None) -> str | None:
    return format and format.lower()


_INPUT_HELP = "Files (.gz too), folders, patterns or zip archives; - is standard input."
Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help=_INPUT_HELP)]
OptionalInputs = Annotated[list[str] | None, typer.Argument(metavar="[INPUT...]", help=_INPUT_HELP)]
FromFormat = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="FORMAT",
        callback=_lowered,
        help=f"The input's format, if it is not recognised: {', '.join(READABLE)}.",
    ),
]
ToFormat = Annotated[
    str | None,
    typer.Option(
        "--to",
        metavar="FORMAT",
        callback=_lowered,
        help=f"{', '.join(WRITABLE)}. By default it follows the name given to -o, or is jsonl.",
    ),
]
# Not a `Path`, which would drop the slash that says a folder was meant.
Output = Annotated[
    str | None,
    typer.Option("-o", "--output", metavar="FILE", help="Write here, not to standard output."),
]


def read_inputs(
    inputs: Iterable[str],
    format: str | None,
    *,
    on_duplicate: Callable[[Duplicate], None] | None = None,
) -> Iterator[Document]:
    """Yields duplicates too. Without `on_duplicate`, a warning at the end names any copies."""
    seen, finder = SeenIds(), DuplicateFinder()
    examples: list[str] = []
    duplicates = 0
    for name in expand_patterns(inputs):
        source, shown = (sys.stdin.buffer, "standard input") if name == "-" else (name, name)
        files: list[str] = []
        for document in stream(
            source, format, name=shown, notify=notify, seen=seen, on_file=files.append
        ):
            # A repeated id is listed with its duplicate, if it is one.
            if on_duplicate:
                seen.hashes.clear()
            if duplicate := finder.see(Paper.of(document, files[-1])):
                duplicates += 1
                if on_duplicate:
                    on_duplicate(duplicate)
                elif duplicates <= _MAX_EXAMPLES:
                    examples.append(str(duplicate))
            yield document
    if examples:
        notify(
            f"The input has {counted(duplicates, 'duplicate paper')}, and every copy is kept. "
            f"{' '.join(examples)} `bioner duplicates` lists them all, and can remove them."
        )


def is_standard_output(output: str | Path | None) -> bool:
    """/dev/stdout counts, since replacing that path would replace a file that it is sent to."""
    return output is None or str(output) in ("-", "/dev/stdout")


def output_target(output: str | Path | None, format: str | None) -> Path | BinaryIO:
    if is_standard_output(output):
        if format in ("xlsx", "parquet", "brat", "webanno-zip") and sys.stdout.isatty():
            raise BionerError(f"A terminal cannot show {format}. Name the output with -o.")
        return sys.stdout.buffer
    if str(output).endswith(("/", os.sep)) and format != "brat":
        raise BionerError(f"{output} is a folder. Name a file to write.")
    return Path(str(output))


def write_output(
    documents: Iterable[Document], output: str | Path | None, format: str | None
) -> None:
    write(progress(documents), output_target(output, format), format, notify=notify)
    sys.stdout.buffer.flush()
