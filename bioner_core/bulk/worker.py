"""Doing a task: reading a part, and writing those of its shards that are missing."""

import io
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from bioner_core.bulk.folder import Receipt, RunFolder, durably
from bioner_core.bulk.job import Job, Models
from bioner_core.bulk.parts import InputFile, Part, Task
from bioner_core.bulk.repeats import PartIds
from bioner_core.documents import Document
from bioner_core.errors import BionerError, InputError, ModelError
from bioner_core.formats.reading import stream
from bioner_core.formats.writing import write

# Bounds a shard of full texts, whatever its count of documents.
_SHARD_CHARS_FOR_A_DOCUMENT = 4000
# These are no document's fault, so they stop the run, and it can go on later.
_STOPPING = (ModelError, OSError, MemoryError)
_FAILURES_THAT_STOP = 5


class Read(NamedTuple):
    path: str
    document: Document


class Worker:
    def __init__(self, job: Job, models: Models | None = None) -> None:
        self._job, self._folder, self._given_models = job, RunFolder(job), models

    @cached_property
    def _models(self) -> Models:
        job = self._job
        models = self._given_models or Models.load(job.model, job.types, job.selector)
        if models.hashes != job.hashes:
            raise ModelError(f"A worker found other weights under the name {job.model}.")
        return models

    def do(self, task: Task) -> None:
        needed = [str(self._folder.plan_file), *(file.path for file in task.part.files)]
        if missing := [path for path in needed if not os.path.lexists(path)]:
            raise BionerError(
                f"A worker cannot see {missing[0]}. Every machine needs the input and the output "
                "folder at the same paths."
            )
        receipt, ids = Receipt(), PartIds()
        for index, shard in enumerate(self._shards(task.part, receipt, ids)):
            receipt.documents, receipt.shards = receipt.documents + len(shard), index + 1
            is_mine = (index + task.part.number) % task.turns == task.turn
            if is_mine and not self._folder.shard(task.part, index).exists():
                self._write(shard, task.part, index)
        self._folder.save_ids(ids, task.part)
        self._folder.save_receipt(receipt, task.part)

    def _shards(self, part: Part, receipt: Receipt, ids: PartIds) -> Iterator[list[Read]]:
        most = self._job.shard_documents
        shard: list[Read] = []
        chars = 0
        for file in part.files:
            for document in self._documents(file, receipt):
                shard.append(Read(file.path, document))
                ids.add(document.id)
                chars += len(document.text)
                if len(shard) >= most or chars >= most * _SHARD_CHARS_FOR_A_DOCUMENT:
                    yield shard
                    shard, chars = [], 0
            ids.end_file()
        if shard:
            yield shard

    def _documents(self, file: InputFile, receipt: Receipt) -> Iterator[Document]:
        count = 0
        try:
            if not file.sha256:
                raise InputError("You may not read this file.", source=file.path)
            for document in stream(
                file.path,
                self._job.input_format,
                notify=receipt.warnings.append,
                on_failure=lambda error: receipt.failures.append(str(error)),
                on_bad_document=lambda error: receipt.failures.append(str(error)),
            ):
                count += 1
                yield document
        except _STOPPING:
            raise
        except Exception as error:
            said = str(error) if isinstance(error, InputError) else f"{file.path}: {error!r}"
            ending = f" Reading stopped there, after document {count:,}." if count else ""
            receipt.failures.append(said + ending)
        if not count:
            receipt.barren_files.append(file.path)

    def _write(self, shard: Sequence[Read], part: Part, index: int) -> None:
        models = self._models
        failures: list[str] = []
        try:
            content = self._encoded(self._tagged([own.document for own in shard], models))
        except _STOPPING:
            raise
        except Exception:
            content, failures = self._one_by_one(shard, models)
        self._folder.save_receipt(Receipt(-len(failures), failures=failures), part, index)
        with durably(self._folder.shard(part, index)) as file:
            file.write(content)

    def _one_by_one(self, shard: Sequence[Read], models: Models) -> tuple[bytes, list[str]]:
        tagged: list[Document] = []
        failures: list[str] = []
        for path, document in shard:
            try:
                self._encoded(own := self._tagged([document], models))
                tagged += own
            except _STOPPING:
                raise
            except Exception as error:
                reason = str(error) if isinstance(error, BionerError) else repr(error)
                failures.append(f"{path}: Document {document.id}: {reason}")
        if not tagged and len(failures) >= _FAILURES_THAT_STOP:
            raise ModelError(f"The model failed on every document of a shard. {failures[0]}")
        return self._encoded(tagged), failures

    @staticmethod
    def _tagged(documents: list[Document], models: Models) -> list[Document]:
        tagged = models.tagger.tag(documents)
        return models.selector.select(tagged) if models.selector else tagged

    def _encoded(self, documents: list[Document]) -> bytes:
        write(documents, content := io.BytesIO(), self._job.output_format)
        return content.getvalue()
