"""The input and output options that commands share."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

import typer

from bioner_core.documents import Document
from bioner_core.errors import BionerError
from bioner_core.formats import READABLE, WRITABLE
from bioner_core.formats.listing import expand_patterns
from bioner_core.formats.reading import stream
from bioner_core.formats.writing import write
from bioner_ui.cli.console import notify, progress

_INPUT_HELP = "Files (.gz too), folders, patterns or zip archives; - is standard input."
Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help=_INPUT_HELP)]
OptionalInputs = Annotated[list[str] | None, typer.Argument(metavar="[INPUT...]", help=_INPUT_HELP)]
FromFormat = Annotated[
    str | None,
    typer.Option(
        "--from",
        metavar="FORMAT",
        help=f"The input's format, if it is not recognised: {', '.join(READABLE)}.",
    ),
]
ToFormat = Annotated[
    str | None,
    typer.Option(
        "--to",
        metavar="FORMAT",
        help=f"{', '.join(WRITABLE)}. By default it follows the name given to -o, or is jsonl.",
    ),
]
Output = Annotated[
    Path | None, typer.Option("-o", "--output", help="Write here, not to standard output.")
]


def read_inputs(inputs: Iterable[str], format: str | None) -> Iterator[Document]:
    format = format and format.lower()
    for name in expand_patterns(inputs):
        if name == "-":
            yield from stream(sys.stdin.buffer, format, name="standard input", notify=notify)
        else:
            yield from stream(name, format, notify=notify)


def write_output(documents: Iterable[Document], output: Path | None, format: str | None) -> None:
    format = format and format.lower()
    if output is not None and str(output) != "-":
        write(progress(documents), output, format, notify=notify)
        return
    if format in ("xlsx", "parquet", "brat") and sys.stdout.isatty():
        raise BionerError(f"A terminal cannot show {format}. Name the output with -o.")
    write(progress(documents), sys.stdout.buffer, format, notify=notify)
    sys.stdout.buffer.flush()
