"""From documents to a file, a folder or a stream."""

import gzip
import io
import os
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, cast

from bioner_core.documents import CURATION, Document
from bioner_core.errors import InputError, Notify, warn
from bioner_core.formats import FORMATS, NATIVE, WRITABLE, format_by_suffix, format_function
from bioner_core.formats.losses import Feature, Losses
from bioner_core.paths import writing_whole

# JSON Lines under one of these names would open nowhere.
_NEVER_WRITTEN = (".xls", ".xlsm", ".ods", ".doc", ".docx", ".pdf", ".ris", ".bib", ".nbib")

Output = str | os.PathLike[str] | BinaryIO


def write(
    documents: Document | Iterable[Document],
    target: Output,
    format: str | None = None,
    *,
    notify: Notify = warn,
) -> list[str]:
    """Write to a file (`.gz` too) or a binary stream; brat also to a folder.

    The format follows the file's name unless it is given, and is otherwise JSON Lines. A file is
    replaced only once all is written. Returns, and warns of, whatever the format could not hold.
    """
    path = Path(target) if isinstance(target, str | os.PathLike) else None
    if isinstance(target, io.TextIOBase):
        raise InputError('Give a file\'s name, or a stream that was opened with "wb".')
    format = output_format(target, format)
    writer = format_function(format, "writer")
    watched, losses = _watched(documents, format)
    try:
        if path is None:
            writer(watched, target, losses)
        elif format == "brat" and path.suffix.lower() != ".zip":
            from bioner_core.formats.brat import write_folder

            write_folder(watched, path, losses)
        else:
            with writing_whole(path) as file, _compressed_if_named(path, file) as output:
                writer(watched, output, losses)
    except UnicodeEncodeError as error:
        half = ascii(error.object[error.start])
        raise InputError(f"The text holds {half}, which is only half of a character.") from None
    notices = losses.notices()
    for notice in notices:
        notify(notice)
    return notices


def export_losses(documents: Document | Iterable[Document], format: str) -> list[str]:
    """What `write` would return, without a file."""
    format_function(format, "writer")
    if format in NATIVE:
        return []
    if not FORMATS[format].loss_finder:
        return write(documents, cast(BinaryIO, _Discarded()), format, notify=lambda notice: None)
    watched, losses = _watched(documents, format)
    format_function(format, "loss_finder")(watched, losses)
    return losses.notices()


class _Discarded(io.RawIOBase):
    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        return len(content)


def _watched(
    documents: Document | Iterable[Document], format: str
) -> tuple[Iterator[Document], Losses]:
    losses, lacks = Losses(FORMATS[format].title), FORMATS[format].lacks
    # A table of relations is not expected to hold anything about mentions.
    if format not in (*NATIVE, "bioc-xml", "bioc-json", "relations-csv"):
        lacks |= Feature.CANDIDATES
    checked = _checked(documents)
    if FORMATS[format].reader and not FORMATS[format].holds_curation:
        checked = (_without_suggestions(document, losses) for document in checked)
    return losses.watching(checked, lacks), losses


def _without_suggestions(document: Document, losses: Losses) -> Document:
    """In a format that cannot mark them, they would read back as a curator's decisions."""
    suggested = {m.id for m in document.mentions or [] if m.meta.get(CURATION) == "suggested"}
    relations = [
        relation
        for relation in document.relations
        if relation.meta.get(CURATION) != "suggested"
        and suggested.isdisjoint((relation.head, relation.tail))
    ]
    if not suggested and len(relations) == len(document.relations):
        return document
    losses.add("mentions that are only suggested", count=len(suggested))
    losses.add("relations that are not confirmed", count=len(document.relations) - len(relations))
    confirmed = [mention for mention in document.mentions or [] if mention.id not in suggested]
    # With nothing confirmed, an empty list would claim that the text has no mention.
    return replace(document, mentions=confirmed or None, relations=relations)


def _checked(documents: Document | Iterable[Document]) -> Iterator[Document]:
    for document in [documents] if isinstance(documents, Document) else documents:
        if not isinstance(document, Document):
            raise InputError("Only Documents can be written. Give a text as Document(text).")
        yield document


def output_format(target: Output, format: str | None) -> str:
    if format:
        return format.lower()
    name = os.fspath(target) if isinstance(target, str | os.PathLike) else ""
    if (suffix := Path(name).suffix.lower()) in _NEVER_WRITTEN:
        raise InputError(
            f"{suffix} files cannot be written. End the name in .xlsx, .csv or .jsonl.", source=name
        )
    named = format_by_suffix(name)
    return named if named in WRITABLE else "jsonl"


def _compressed_if_named(path: Path, file: BinaryIO) -> AbstractContextManager[Any]:
    if path.suffix.lower() != ".gz":
        return nullcontext(file)
    return gzip.GzipFile(path.name, "wb", compresslevel=6, fileobj=file)
