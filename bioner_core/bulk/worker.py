"""Doing a task: reading a part, and writing those of its shards that are missing."""

import io
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from tempfile import TemporaryFile
from typing import NamedTuple

from bioner_core.bulk.duplicate_papers import note_paper
from bioner_core.bulk.folder import Receipt, RunFolder, durably
from bioner_core.bulk.job import Job
from bioner_core.bulk.parts import InputFile, Part, Task
from bioner_core.bulk.pipeline import Pipeline
from bioner_core.bulk.repeats import PartIds
from bioner_core.documents import Document
from bioner_core.errors import BionerError, InputError, ModelError
from bioner_core.formats.reading import stream
from bioner_core.formats.writing import write
from bioner_core.linking.terms import Terms

# Bounds a shard of full texts, whatever its count of documents.
_SHARD_CHARS_PER_DOCUMENT = 4000
# These are no document's fault, so they stop the run, and it can go on later.
_FATAL_ERRORS = (ModelError, OSError, MemoryError)
_FAILURES_THAT_STOP = 5


class Read(NamedTuple):
    path: str
    document: Document


class Worker:
    def __init__(self, job: Job, pipeline: Pipeline | None = None) -> None:
        self._job, self._folder, self._given_pipeline = job, RunFolder(job), pipeline

    @cached_property
    def _pipeline(self) -> Pipeline:
        job = self._job
        pipeline = self._given_pipeline or Pipeline.load(
            job.model,
            job.types,
            job.selector,
            Terms(job.terms),
            link=job.link,
            qualify=job.qualify,
            relate=job.relate,
            only=job.only,
            min_score=job.min_score,
            sections=job.sections,
        )
        if pipeline.hashes != job.hashes:
            raise ModelError(
                f"A worker found other weights under the name {job.model}, or other vocabularies."
            )
        return pipeline

    def do(self, task: Task) -> None:
        """Reads the task's part, and tags its shards that are this task's and unwritten."""
        needed = [str(self._folder.plan_file), *(file.path for file in task.part.files)]
        if missing := [path for path in needed if not os.path.lexists(path)]:
            raise BionerError(
                f"A worker cannot see {missing[0]}. Every machine needs the input and the output "
                "folder at the same paths."
            )
        receipt, ids = Receipt(), PartIds()
        with TemporaryFile() as papers:
            for index, shard in enumerate(self._shards(task.part, receipt, ids)):
                receipt.documents, receipt.shards = receipt.documents + len(shard), index + 1
                for path, document in shard:
                    note_paper(document, path, papers)
                is_mine = (index + task.part.number) % task.turns == task.turn
                if is_mine and not self._folder.shard(task.part, index).exists():
                    self._write(shard, task.part, index)
            self._folder.save_papers(papers, task.part)
        self._folder.save_ids(ids, task.part)
        self._folder.save_receipt(receipt, task.part)

    def _shards(self, part: Part, receipt: Receipt, ids: PartIds) -> Iterator[list[Read]]:
        """The part's documents, in groups that are limited in number and in characters."""
        shard_size = self._job.shard_documents
        shard: list[Read] = []
        chars = 0
        for file in part.files:
            for document in self._documents(file, receipt):
                shard.append(Read(file.path, document))
                ids.add(document.id)
                chars += len(document.text)
                if len(shard) >= shard_size or chars >= shard_size * _SHARD_CHARS_PER_DOCUMENT:
                    yield shard
                    shard, chars = [], 0
            ids.end_file()
        if shard:
            yield shard

    def _documents(self, file: InputFile, receipt: Receipt) -> Iterator[Document]:
        """The file's documents. Its failures and warnings go into the receipt."""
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
        except _FATAL_ERRORS:
            raise
        except Exception as error:
            reason = str(error) if isinstance(error, InputError) else f"{file.path}: {error!r}"
            ending = f" Reading stopped there, after document {count:,}." if count else ""
            receipt.failures.append(reason + ending)
        if not count:
            receipt.barren_files.append(file.path)

    def _write(self, shard: Sequence[Read], part: Part, index: int) -> None:
        pipeline = self._pipeline
        failures: list[str] = []
        try:
            content = self._encoded(list(pipeline.stream(read.document for read in shard)))
        except _FATAL_ERRORS:
            raise
        except Exception:
            content, failures = self._one_by_one(shard, pipeline)
        self._folder.save_receipt(Receipt(-len(failures), failures=failures), part, index)
        with durably(self._folder.shard(part, index)) as file:
            file.write(content)

    def _one_by_one(self, shard: Sequence[Read], pipeline: Pipeline) -> tuple[bytes, list[str]]:
        """Tag each document alone, to find those that made the whole shard fail."""
        tagged: list[Document] = []
        failures: list[str] = []
        for path, document in shard:
            try:
                result = list(pipeline.stream([document]))
                # Writing can fail too.
                self._encoded(result)
                tagged += result
            except _FATAL_ERRORS:
                raise
            except Exception as error:
                reason = str(error) if isinstance(error, BionerError) else repr(error)
                failures.append(f"{path}: Document {document.id}: {reason}")
        if not tagged and len(failures) >= _FAILURES_THAT_STOP:
            raise ModelError(f"The model failed on every document of a shard. {failures[0]}")
        return self._encoded(tagged), failures

    def _encoded(self, documents: list[Document]) -> bytes:
        write(documents, content := io.BytesIO(), self._job.output_format)
        return content.getvalue()
