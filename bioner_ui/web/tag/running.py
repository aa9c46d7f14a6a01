"""Reading the user's input, and tagging it in a way that Stop can always interrupt."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from functools import partial
from os import fspath
from pathlib import Path
from threading import Event, Thread

from bioner_core.curation.import_report import ImportedDuplicate, Outcome
from bioner_core.documents import Document
from bioner_core.duplicates import DuplicateFinder, Paper, without_duplicates
from bioner_core.errors import InputError, Notify
from bioner_core.formats.listing import without_companions
from bioner_core.formats.reading import stream
from bioner_core.models.chat_client import STOP
from bioner_core.text.plurals import counted
from bioner_ui.web.caller import Caller
from bioner_ui.web.error_messages import problem_text
from bioner_ui.web.files import uploads_together
from bioner_ui.web.hosting.fair_use import Result
from bioner_ui.web.tag.pipeline import Choices, Pipeline
from bioner_ui.web.tag.results import Results

_PAUSE_SECONDS = 0.5


class _StoppedError(Exception):
    pass


def read_uploads(
    caller: Caller,
    uploads: Sequence[str],
    notify: Notify,
    *,
    format: str | None = None,
    on_document: Callable[[Document, str], None] = lambda document, file_name: None,
) -> list[Document]:
    """A bad file is reported, and the others are read, unless none can be."""
    documents, chars = [], 0
    failures: list[InputError] = []
    file_names: list[str] = []
    begun_files: set[str] = set()
    with uploads_together(caller, uploads) as files:
        for path in map(Path, without_companions(map(fspath, files))):
            try:
                for document in stream(
                    path,
                    format,
                    name=path.name,
                    upload=True,
                    notify=notify,
                    on_failure=failures.append,
                    on_file=file_names.append,
                ):
                    chars += max(1, len(document.text))
                    caller.quota.check_size(chars)
                    documents.append(document)
                    begun_files.add(file_names[-1])
                    on_document(document, file_names[-1])
            except InputError as error:
                # If the error was the caller's limit, this raises it again and ends the reading.
                caller.quota.check_size(chars)
                failures.append(error)
    if not documents:
        raise InputError(" ".join(map(str, failures[:5])))
    for failure in failures:
        rest = " Nothing after this point in that file was read."
        notify(problem_text(failure) + (rest if failure.source in begun_files else ""))
    return documents


def read_papers_once(
    caller: Caller, uploads: Sequence[str], notify: Notify, listed: list[ImportedDuplicate]
) -> list[Document]:
    """Like `read_uploads`, but a paper that several files hold is counted once, and listed."""
    finder, duplicates = DuplicateFinder(), []

    def compare(document: Document, file_name: str) -> None:
        if duplicate := finder.see(Paper.of(document, file_name)):
            duplicates.append(duplicate)

    documents = read_uploads(caller, uploads, notify, on_document=compare)
    kept = without_duplicates(documents, duplicates)
    kept_objects = set(map(id, kept))
    for duplicate in duplicates:
        outcome: Outcome = "both kept"
        reason = "their texts differ" if duplicate.texts_differ else "it is annotated"
        if id(documents[duplicate.position]) not in kept_objects:
            outcome, reason = "left out", ""
        elif (
            duplicate.adds_abstract
            and id(documents[duplicate.original_position]) not in kept_objects
        ):
            outcome, reason = "replaced the earlier one", "that had no abstract"
        listed.append(ImportedDuplicate.of(duplicate, outcome, reason))
    return kept


def run(
    caller: Caller,
    read: Callable[[Notify], list[Document]],
    choices: Choices,
    results: Results,
    stop: Event,
) -> Iterator[None]:
    """Fills `results`. It yields between rounds, and often during a slow one, to show progress."""

    def prepare() -> Pipeline:
        documents = _without_relations(read(results.notices.append), results.notices.append)
        return Pipeline(caller, documents, choices, results)

    with suppress(_StoppedError):
        pipeline = yield from _unless_stopped(prepare, stop)
        while results.done < results.total:
            if results.done:
                yield
            found = yield from _unless_stopped(partial(pipeline.round_from, results.done), stop)
            found.add_to(results)


def _without_relations(documents: list[Document], notify: Notify) -> list[Document]:
    """The page shows what the models find, and a download must hold nothing else."""
    if count := sum(len(document.relations) for document in documents):
        notify(f"Left out: {counted(count, 'relation')} that the input already had.")
    return [replace(document, relations=[]) for document in documents]


def _unless_stopped(work: Callable[[], Result], stop: Event) -> Generator[None, None, Result]:
    """Runs the work on a thread that Stop can abandon, since a download or a server may hang."""
    outcome: Future[Result] = Future()

    def attempt() -> None:
        STOP.set(stop)
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    if not stop.is_set():
        Thread(target=copy_context().run, args=[attempt], daemon=True).start()
    while not stop.is_set():
        is_done = wait([outcome], _PAUSE_SECONDS).done
        if stop.is_set():
            break
        if is_done:
            return outcome.result()
        yield
    raise _StoppedError
