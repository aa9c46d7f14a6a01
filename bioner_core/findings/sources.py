"""Collections to index: documents in memory, a folder of tagged files, and the sample."""

import json
import os
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from bioner_core import paths
from bioner_core.documents import Document
from bioner_core.errors import InputError, Notify
from bioner_core.findings.building import Collection, Part
from bioner_core.findings.preparing import Preparation
from bioner_core.formats.listing import document_files, files_in
from bioner_core.formats.reading import stream
from bioner_core.formats.sections import abstract_to_document
from bioner_core.linking.linker import Linker, linker_of
from bioner_core.linking.store import Vocabulary

_UNUSED_SECONDS = 30 * 86_400


def documents_collection(
    documents: Iterable[Document],
    linker: Linker,
    preparation: Preparation,
    notices: Sequence[str] = (),
) -> Collection:
    """`linker` has the vocabularies that name the concepts."""
    part = Part("", "", partial(preparation.applied, documents))
    return Collection([part], linker.index_for, notices=notices)


def folder_collection(folder: Path, vocabularies: Sequence[Vocabulary]) -> Collection:
    """Its files, such as a large run's shards. One that cannot be read is named, and passed."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")

    linker = linker_of(("", vocabulary) for vocabulary in vocabularies)

    def read(name: str, notify: Notify) -> Iterator[Document]:
        try:
            documents = stream(folder / name, name=name, notify=notify)
            yield from Preparation(linker).applied(documents, notify)
        except InputError as error:
            notify(f"{error} Nothing after this point in that file was read.")

    parts = []
    for name in document_files(os.fspath(folder), files_in(folder), None, lambda notice: None):
        status = (folder / name).stat()
        stamp = f"{status.st_size} {status.st_mtime_ns} {vocabularies_stamp(vocabularies)}"
        parts.append(Part(name, stamp, partial(read, name)))
    if not parts:
        raise InputError(f"{folder} has no file of documents.")
    return Collection(parts, linker.index_for)


def vocabularies_stamp(vocabularies: Iterable[Vocabulary]) -> str:
    return " ".join(f"{vocabulary.name}:{vocabulary.sha256}" for vocabulary in vocabularies)


def sample_documents() -> list[Document]:
    """Invented abstracts, not yet tagged."""
    items = json.loads(paths.bundled("assets/sample_abstracts.json").read_bytes())
    return [
        abstract_to_document(
            f"sample-{number}", item["title"], item["abstract"], {"year": item["year"]}
        )
        for number, item in enumerate(items, start=1)
    ]


def remove_unused_indexes(root: Path) -> None:
    """Those that nobody has opened for a month. Each holds sentences of the user's documents."""
    for folder in root.glob("*"):
        if time.time() - folder.stat().st_mtime > _UNUSED_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
