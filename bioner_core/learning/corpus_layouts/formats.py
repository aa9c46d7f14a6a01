"""Corpora in a format that users' files come in too, and that the usual readers can read."""

import gzip
import io
import re
import tarfile
import zipfile
from pathlib import Path, PurePosixPath
from typing import BinaryIO, cast

from bioner_core.documents import Document
from bioner_core.formats.reading import stream

PATH_IN_ARCHIVE = "path"
"""The key of `Document.meta` for where a document lay in its archive, without a suffix."""
_BEFORE_TITLE = re.compile(r"^(?=\d+\|t\|)", re.MULTILINE)


def read_file(path: Path | BinaryIO, format: str | None = None) -> list[Document]:
    # The quirks of published corpora are known, and nothing that a user could mend.
    return list(stream(path, format, notify=lambda notice: None))


def read_chemprot(abstracts: Path, *read_with_it: Path) -> list[Document]:
    return read_file(abstracts)


def read_ddi(packed: Path) -> list[Document]:
    with tarfile.open(packed) as archive:
        files = (archive.extractfile(member) for member in archive)
        return [document for file in files if file for document in read_file(cast(BinaryIO, file))]


def read_brat(packed: Path) -> list[Document]:
    """A tar of `.txt` and `.ann` files. Each text is read with its own, as names may repeat."""
    with tarfile.open(packed) as archive:
        files = {
            member.name: file.read() for member in archive if (file := archive.extractfile(member))
        }
    documents = []
    for path in sorted(name.removesuffix(".ann") for name in files if name.endswith(".ann")):
        with zipfile.ZipFile(pair := io.BytesIO(), "w") as pair_archive:
            for name in (f"{path}.txt", f"{path}.ann"):
                pair_archive.writestr(PurePosixPath(name).name, files[name])
        (document,) = read_file(io.BytesIO(pair.getvalue()))
        document.meta = {PATH_IN_ARCHIVE: path}
        documents.append(document)
    return documents


def read_machine_pubtator(path: Path) -> list[Document]:
    """A tagger's output, without the abstracts whose offsets do not fit their text.

    Those were tagged in another version of the text, so their other labels are in doubt too.
    """
    # The taggers counted bytes, and Latin-1 has one character for each.
    with gzip.open(path, "rt", encoding="latin-1") as file:
        blocks = _BEFORE_TITLE.split(file.read())
    fitting = "".join(block for block in blocks if block.strip() and _offsets_fit(block))
    return read_file(io.BytesIO(fitting.encode()), "pubtator")


def _offsets_fit(block: str) -> bool:
    title, abstract, *annotations = block.split("\n")
    text = " ".join(line.split("|", 2)[2] for line in (title, abstract))
    rows = (line.split("\t") for line in annotations if line)
    return all(text[int(start) : int(end)] == quoted for _, start, end, quoted, *_ in rows)
