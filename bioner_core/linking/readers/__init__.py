"""Reading a vocabulary's file. Its kind is known by its content."""

import gzip
import io
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO, cast

from bioner_core.errors import InputError, Notify
from bioner_core.formats.decoding import head_to_text
from bioner_core.formats.detect import HEAD_BYTES, check_is_text
from bioner_core.formats.source import Source
from bioner_core.limits import Limits
from bioner_core.linking.concepts import About, Concept
from bioner_core.linking.readers import mesh, ncbi, obo, tables

Reader = Callable[[Source, About], Iterator[Concept]]
_SIGNATURES: list[tuple[str, Reader]] = [
    (r"\A\s*<", mesh.read),
    (r"^(?:\[term\]|format-version:)", obo.read),
    (r"^#(?:format: )?tax_id\sGeneID", ncbi.read_genes),
    (r"\A\s*\d+\t\|\t", ncbi.read_species),
]


def read_concepts(path: Path, about: About, notify: Notify, *, name: str = "") -> Iterator[Concept]:
    name = name or str(path)
    if not path.is_file():
        raise InputError("There is no such file.", source=name)
    try:
        with ExitStack() as stack:
            binary = _unpacked(path, stack)
            source = Source(name, binary, Limits.from_environment(), notify)
            with source.at(None):
                concepts = _reader(binary)(source, about)
                if (first := next(concepts, None)) is None:
                    raise InputError("It holds no concept.")
                yield first
                yield from concepts
            source.finish_notices()
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError) as error:
        raise InputError(f"The file is cut off or damaged ({error}).", source=name) from None


def _unpacked(path: Path, stack: ExitStack) -> BinaryIO:
    """Opens the file through any gzip. Of a tar, it opens NCBI's `names.dmp`."""
    binary: BinaryIO = stack.enter_context(path.open("rb"))
    if _head(binary).startswith(b"\x1f\x8b"):
        binary = cast(BinaryIO, gzip.GzipFile(fileobj=binary))
    if _head(binary)[257:262] == b"ustar":
        archive = stack.enter_context(tarfile.TarFile(fileobj=binary))
        names = (
            member
            for member in archive.getmembers()
            if member.isfile() and member.name.endswith("names.dmp")
        )
        if not (member := next(names, None)):
            raise InputError("The archive has no names.dmp. Unpack it first.", source=path.name)
        return cast(io.BufferedReader, archive.extractfile(member))
    return binary


def _head(binary: BinaryIO) -> bytes:
    head = binary.read(HEAD_BYTES)
    binary.seek(0)
    return head


def _reader(binary: BinaryIO) -> Reader:
    if (head := _head(binary)).startswith(b"PK\x03\x04"):
        return tables.read_workbook
    check_is_text(head)
    text = head_to_text(head)
    if re.match(r'\s*(?:\[\s*)?\{\s*"', text):
        raise InputError("JSON is not read. Give OBO, or a table with the columns “id” and “name”.")
    fitting = (
        reader
        for signature, reader in _SIGNATURES
        if re.search(signature, text, re.IGNORECASE | re.MULTILINE)
    )
    return next(fitting, tables.read_text)
