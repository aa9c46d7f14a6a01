"""From documents to a file, a folder or a stream."""

import gzip
import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO, cast

from bioner_core.databases import is_our_database
from bioner_core.documents import Document
from bioner_core.errors import InputError, Notify, warn
from bioner_core.formats import FORMATS, NATIVE, WRITABLE, format_by_suffix, format_function
from bioner_core.formats.decisions_only import DecisionsOnly
from bioner_core.formats.losses import Feature, Losses
from bioner_core.paths import writing_whole
from bioner_core.text.unlabelled import without_unlabelled_text

# JSON Lines under one of these names would open nowhere.
_NEVER_WRITTEN = (
    ".xls",
    ".xlsm",
    ".ods",
    ".doc",
    ".docx",
    ".pdf",
    ".nxml",
    ".ris",
    ".bib",
    ".nbib",
    ".enw",
)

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
    if path and path.is_file() and is_our_database(path):
        raise InputError(
            "This is a project's backup, which writing here would destroy. Choose another name.",
            source=str(path),
        )
    watched, losses, all_notices = _with_loss_tracking(documents, format)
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
    notices = all_notices()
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
    watched, losses, all_notices = _with_loss_tracking(documents, format)
    format_function(format, "loss_finder")(watched, losses)
    return all_notices()


class _Discarded(io.RawIOBase):
    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        return len(content)


def _with_loss_tracking(
    documents: Document | Iterable[Document], format: str
) -> tuple[Iterator[Document], Losses, Callable[[], list[str]]]:
    """The documents to write, the losses for the writer to add to, and the notices at the end."""
    losses, lacks = Losses(FORMATS[format].title), FORMATS[format].lacks
    # A table of relations is not expected to hold anything about mentions.
    if format not in (*NATIVE, "bioc-xml", "bioc-json", "relations-csv"):
        lacks |= Feature.CANDIDATES
    checked, decisions = _checked(documents), DecisionsOnly(format)
    if FORMATS[format].reader and not FORMATS[format].holds_curation:
        checked = _labelled_text(decisions.documents(checked), losses)
    return (
        losses.watching(checked, lacks),
        losses,
        lambda: [*decisions.notices(), *losses.notices()],
    )


def _labelled_text(documents: Iterable[Document], losses: Losses) -> Iterator[Document]:
    """For a format in which text that was passed over would read back as having no mention."""
    for whole in documents:
        if not whole.unlabelled_ranges:
            yield whole
            continue
        document = without_unlabelled_text(whole)
        what = "sections that were passed over, as it cannot mark them as unlabelled"
        if not whole.text.startswith(document.text):
            what += "; later offsets move"
        losses.add(what, f"document {whole.id}")
        kept_ids = {mention.id for mention in document.mentions or []}
        for mention in whole.mentions or []:
            if mention.id not in kept_ids:
                losses.add_mention("mentions in sections that were passed over", whole, mention)
        if document.text.strip():
            yield document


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
    suffix_format = format_by_suffix(name, WRITABLE)
    return suffix_format if suffix_format in WRITABLE else "jsonl"


def _compressed_if_named(path: Path, file: BinaryIO) -> AbstractContextManager[Any]:
    if path.suffix.lower() != ".gz":
        return nullcontext(file)
    return gzip.GzipFile(path.name, "wb", compresslevel=6, fileobj=file)
