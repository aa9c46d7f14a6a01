"""From a file, a folder, an archive or a stream to documents."""

import gzip
import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import BinaryIO, cast

from bioner_core.documents import Document
from bioner_core.errors import InputError, LimitError, Notify, warn
from bioner_core.formats import chemprot, format_function
from bioner_core.formats.archive import Metered, check_ratio, checked_members
from bioner_core.formats.decoding import head_to_text
from bioner_core.formats.detect import HEAD_BYTES, check_is_text, detect_format, is_pdf
from bioner_core.formats.html_report import is_report
from bioner_core.formats.listing import document_files, files_in
from bioner_core.formats.papers.word import is_word_file
from bioner_core.formats.source import Source
from bioner_core.limits import Limits

Input = str | os.PathLike[str] | BinaryIO
_Opener = Callable[[], BinaryIO]
# spaCy compresses a DocBin at zlib's default level. No text starts with these bytes.
_ZLIB_STREAM = b"x\x9c"
_ZIP_FILE = b"PK\x03\x04"
_OLD_OFFICE_FILE = b"\xd0\xcf\x11\xe0"


def read(source: Input, format: str | None = None, *, notify: Notify = warn) -> list[Document]:
    """Read a file (`.gz` too), a folder, a zip archive or a binary stream.

    The format is recognised from name and content unless it is given. A labelled document that
    does not list its `labelled_types` gets the types found in `source`.
    """
    return with_labelled_types(list(stream(source, format, notify=notify)))


def with_labelled_types(documents: list[Document]) -> list[Document]:
    """Set `labelled_types`, on labelled documents that lack it, to all the types that occur."""
    found_types = sorted(
        {mention.type for document in documents for mention in document.mentions or []}
    )
    for document in documents:
        if document.mentions is not None and document.labelled_types is None and found_types:
            document.labelled_types = list(found_types)
    return documents


@dataclass
class SeenIds:
    """The ids read so far. Share one between calls of `stream` to find repeats across files."""

    count: int = 0
    hashes: set[int] = field(default_factory=set)
    """Hashes, so that a file of millions costs little memory."""


def stream(
    source: Input,
    format: str | None = None,
    *,
    name: str | None = None,
    upload: bool = False,
    notify: Notify = warn,
    on_failure: Callable[[InputError], None] | None = None,
    on_bad_document: Callable[[InputError], None] | None = None,
    on_format: Callable[[str], None] = lambda format: None,
    on_pubmed_row: Callable[[Document], None] = lambda document: None,
    on_file: Callable[[str], None] = lambda name: None,
    seen: SeenIds | None = None,
) -> Iterator[Document]:
    """Like `read`, but lazily. The size limits apply to an `upload`.

    With `on_failure`, a bad file in a folder or archive is passed to it, and the others are read.
    `on_bad_document` does the same for a document, where its format lets the next one be found.
    `on_file` is told the name of each file, and of each member of an archive, as it is opened.
    """
    if format := format and format.lower():
        format_function(format, "reader")
    if isinstance(source, io.TextIOBase):
        raise InputError('Give a file\'s name, or a stream that was opened with "rb".')
    reading = _Reading(
        format,
        Limits.from_environment(),
        upload,
        notify,
        on_failure,
        on_bad_document,
        on_format,
        on_pubmed_row,
        on_file,
    )
    if isinstance(source, str | os.PathLike):
        name = name or os.fspath(source)
        documents = reading.path(Path(source), name)
    else:
        name = name or "the input"
        documents = reading.file(name, source)
    seen = seen or SeenIds()
    whole_input = Source(
        name, io.BytesIO(), reading.limits, notify, on_bad_document=on_bad_document
    )
    for document in documents:
        seen.count += 1
        document.id = document.id or str(seen.count)
        with whole_input.one_document(None):
            reading.limits.check("document_chars", len(document.text), f"Document {document.id}")
            if hash(document.id) in seen.hashes:
                whole_input.notice(
                    f"The document id {document.id} is repeated. Both documents are kept."
                )
            seen.hashes.add(hash(document.id))
            yield document
    whole_input.finish_notices()


def _read_as(format: str, source: Source) -> Iterator[Document]:
    source.on_format(format)
    documents: Iterator[Document] = format_function(format, "reader")(source)
    if (first := next(documents, None)) is not None:
        yield first
        yield from documents
    # A shard of a large run has no rows if all of its documents failed.
    elif format != "parquet":
        raise InputError(f"No documents were found, reading it as {format}.")


def _detected_format(source: Source, head: bytes) -> str:
    entities = chemprot.companions(PurePath(source.name).name)[:1]
    return "chemprot" if any(map(source.beside, entities)) else detect_format(source.name, head)


def _opener(path: Path) -> _Opener:
    return lambda: path.open("rb")


@dataclass
class _Reading:
    """One call of `stream`: its options, and how much it has unpacked so far."""

    format: str | None
    limits: Limits
    upload: bool
    notify: Notify
    on_failure: Callable[[InputError], None] | None
    on_bad_document: Callable[[InputError], None] | None
    on_format: Callable[[str], None]
    on_pubmed_row: Callable[[Document], None]
    on_file: Callable[[str], None]
    unpacked_bytes: int = 0

    def path(self, path: Path, name: str) -> Iterator[Document]:
        if path.is_dir():
            yield from self._members(name, {file: _opener(path / file) for file in files_in(path)})
            return
        if not path.exists():
            raise InputError("There is no such file.", source=name)
        if self.upload:
            self.limits.check("upload_bytes", path.stat().st_size, "The file", source=name)

        def beside(file_name: str) -> Source | None:
            other = path.with_name(file_name)
            opener = _opener(other) if other.is_file() else None
            return self._companion_source(os.path.join(os.path.dirname(name), file_name), opener)

        with path.open("rb") as binary:
            yield from self.file(name, binary, beside)

    def file(
        self,
        name: str,
        binary: BinaryIO,
        beside: Callable[[str], Source | None] = lambda name: None,
        *,
        nested: bool = False,
    ) -> Iterator[Document]:
        self.on_file(name)
        source = Source(
            name,
            binary,
            self.limits,
            self.notify,
            beside,
            self.on_bad_document,
            self.on_format,
            self.on_pubmed_row,
        )
        with source.at(None):
            try:
                yield from self._documents(source, nested)
            except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
                raise InputError(f"The file is cut off or damaged ({error}).") from None
            except NotImplementedError as error:
                raise InputError(f"{error}. Unpack the archive first.") from None
        source.finish_notices()

    def _documents(self, source: Source, nested: bool) -> Iterator[Document]:
        """Tells an archive, a binary format or text by its first bytes, and reads it as that."""
        binary = source.binary
        head = binary.read(HEAD_BYTES)
        if head.startswith(_ZIP_FILE):
            seekable = binary.seekable() and not nested
            yield from self._zip(
                source, binary if seekable else self._in_memory(head, binary), nested
            )
            return
        if head.startswith(b"PAR1") and b"\0" in head:
            on_disk = isinstance(binary, io.BufferedReader) and binary.seekable()
            source.binary = binary if on_disk else self._in_memory(head, binary)
            for document in _read_as("parquet", source):
                self._count_unpacked(len(document.text))
                yield document
            return
        meter: Callable[[int], None] = self._count_unpacked if nested else lambda size: None
        if head.startswith(b"\x1f\x8b"):
            binary, meter = self._gunzipped(head, binary)
            head = binary.read(HEAD_BYTES)
        source.binary = cast(BinaryIO, io.BufferedReader(Metered(head, binary, meter), 1 << 16))
        if head.startswith(_ZIP_FILE):
            yield from self._zip(source, self._in_memory(b"", source.binary), nested)
            return
        if head.startswith(_OLD_OFFICE_FILE):
            source.binary = self._in_memory(b"", source.binary)
            yield from _read_as("xls", source)
            return
        if is_pdf(source.name, head):
            yield from _read_as("pdf", source)
            return
        if head.startswith(_ZLIB_STREAM) or self.format == "spacy":
            yield from _read_as("spacy", source)
            return
        if nested and is_report(head):
            source.notice("Left out, because it is a report, which is written but not read.")
            return
        check_is_text(head)
        paired = source.name.endswith(".txt") and source.sibling(".ann") is not None
        blank = len(head) < HEAD_BYTES and not head_to_text(head).strip()
        if blank and not paired and not source.name.endswith(".ann"):
            raise InputError("The file is empty.")
        format = self.format or ("brat" if paired else _detected_format(source, head))
        yield from _read_as(format, source)

    def _gunzipped(self, head: bytes, rest: BinaryIO) -> tuple[BinaryIO, Callable[[int], None]]:
        """The unpacked stream, and a function to call with the size of each read from it."""
        sizes = {"packed": 0, "unpacked": 0}

        def count_packed(size: int) -> None:
            sizes["packed"] += size

        def count_unpacked(size: int) -> None:
            sizes["unpacked"] += size
            if self.upload:
                check_ratio(sizes["packed"], sizes["unpacked"])
                self._count_unpacked(size)

        packed = io.BufferedReader(Metered(head, rest, count_packed))
        return cast(BinaryIO, gzip.GzipFile(fileobj=packed)), count_unpacked

    def _count_unpacked(self, size: int) -> None:
        self.unpacked_bytes += size
        if self.upload:
            self.limits.check("unpacked_bytes", self.unpacked_bytes, "The unpacked upload")

    def _in_memory(self, head: bytes, rest: BinaryIO) -> BinaryIO:
        """Zip and Parquet are read from the end, so one that comes as a stream is held whole."""
        content = head + rest.read(self.limits.upload_bytes)
        self.limits.check("upload_bytes", len(content), "The archive")
        return io.BytesIO(content)

    def _zip(self, source: Source, binary: BinaryIO, nested: bool) -> Iterator[Document]:
        """An Office file is read as one document file, and any other zip member by member."""
        with zipfile.ZipFile(binary) as archive:
            members = checked_members(archive, self.limits)
            names = set(archive.namelist())
            if "xl/workbook.xml" in names or is_word_file(names):
                self._count_unpacked(sum(member.file_size for member in members))
                source.binary = binary
                yield from _read_as("docx" if is_word_file(names) else "xlsx", source)
            elif "[Content_Types].xml" in names or "mimetype" in names:
                raise InputError("This Office file cannot be read. Save it as .docx, .xlsx or PDF.")
            elif nested:
                raise InputError("An archive inside a folder or archive is not opened. Unpack it.")
            else:
                openers = {
                    member.filename: cast(_Opener, partial(archive.open, member))
                    for member in members
                }
                if len(openers) < len(members):
                    raise InputError("Two files in the archive have the same name. Unpack it.")
                yield from self._members(source.name, openers)

    def _members(self, container: str, openers: Mapping[str, _Opener]) -> Iterator[Document]:
        """The documents of every readable file in a folder or an archive."""
        tried = 0
        for member in document_files(container, openers, self.format, self.notify):
            opener = openers[member]
            path, name = PurePosixPath(member), f"{container}/{member}"

            def beside(file_name: str, path: PurePosixPath = path) -> Source | None:
                other = str(path.with_name(file_name))
                return self._companion_source(f"{container}/{other}", openers.get(other))

            tried += 1
            try:
                with opener() as binary:
                    yield from self.file(name, binary, beside, nested=True)
            except InputError as error:
                over_budget = isinstance(error, LimitError) and "unpack" in error.problem
                if not self.on_failure or over_budget:
                    raise
                self.on_failure(error)
        if not tried:
            raise InputError("It holds no file that can be read.", source=container)

    def _companion_source(self, name: str, opener: _Opener | None) -> Source | None:
        if opener is None:
            return None
        with opener() as binary:
            unpacked = self._gunzipped(b"", binary)[0] if name.endswith(".gz") else binary
            return Source(name, self._in_memory(b"", unpacked), self.limits, self.notify)
