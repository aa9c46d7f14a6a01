"""Refusing an output that would take the place of something that the command reads."""

import gzip
import hashlib
import os
import stat
import sys
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, BinaryIO, cast

from bioner_core.documents import Document
from bioner_core.errors import BionerError
from bioner_core.formats import FORMATS, NATIVE
from bioner_core.formats.listing import companions, document_files, expand_patterns, files_in
from bioner_core.formats.reading import stream
from bioner_core.formats.writing import output_format, write
from bioner_ui.cli.files import is_standard_output

Replaces = Callable[[Document], str | None]
"""Names what a command would replace in this document, such as "its mentions"."""


def check_output(
    inputs: Iterable[str],
    from_format: str | None,
    output: str | None,
    to: str | None,
    *,
    replaces: Replaces = lambda document: None,
    also_read: Iterable[str | None] = (),
) -> None:
    """Raises if the output is one of the inputs, unless rewriting that file would lose nothing.

    `also_read` are the command's other files, such as one of types, which are never replaced.
    """
    is_piped = is_standard_output(output)
    if (written := _identity(sys.stdout if is_piped else str(output))) is None:
        return
    files = list(_files(inputs, from_format))
    read_along = [other for name in files for other in companions(name)]
    read_along += [name.removesuffix(".ann") + ".txt" for name in files if name.endswith(".ann")]
    for name in [*filter(None, also_read), *read_along, *(files if is_piped else [])]:
        if _identity(sys.stdin if name == "-" else name) == written:
            raise BionerError(f"{name} is both read and written. Name another output.")
    for name in files:
        if _identity(sys.stdin if name == "-" else name) == written:
            path = Path(str(output) if name == "-" else name)
            if lost := _lost(path, from_format, output_format(str(output), to), replaces):
                raise BionerError(
                    f"{output} is also an input, and writing over it would lose {lost}. "
                    "Name another output."
                )


def _identity(file: str | IO[Any]) -> tuple[int, int] | None:
    """A regular file's device and inode, which are the same however its path is written."""
    try:
        status = os.stat(file if isinstance(file, str) else file.fileno())
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _files(inputs: Iterable[str], format: str | None) -> Iterator[str]:
    for name in expand_patterns(inputs):
        if os.path.isdir(name):
            members = document_files(name, files_in(Path(name)), format, _ignore)
            yield from (os.path.join(name, member) for member in members)
        else:
            yield name


def _lost(path: Path, from_format: str | None, to: str, replaces: Replaces) -> str | None:
    """What rewriting the file in place would lose, in words, or None if nothing."""
    formats: set[str] = set()
    for document in stream(path, from_format, notify=_ignore, on_format=formats.add):
        if replaced := replaces(document):
            return replaced
    # Their readers keep every key. Others, such as PubMed's, take only a part of a file.
    is_whole = to in NATIVE and formats <= {to, "doccano"} and not zipfile.is_zipfile(path)
    if is_whole or _is_written_the_same(path, from_format, to):
        return None
    return f"its layout, and whatever a new {FORMATS[to].title} file does not hold"


def _is_written_the_same(path: Path, from_format: str | None, to: str) -> bool:
    with TemporaryFile() as again:
        write(stream(path, from_format, notify=_ignore), cast(BinaryIO, again), to, notify=_ignore)
        again.seek(0)
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as present:
            digests = {hashlib.file_digest(file, "sha256").digest() for file in (again, present)}
    return len(digests) == 1


def _ignore(notice: str) -> None:
    """The command itself reads the file afterwards, and gives its notices then."""
