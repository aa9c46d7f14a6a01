"""Starting and stopping a run. What it finds replaces what is shown only once it has ended."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from threading import Event
from typing import Any

import gradio as gr
from pydantic_core import to_jsonable_python

from bioner_core.documents import Document
from bioner_core.errors import InputError, Notify
from bioner_core.text.plurals import counted
from bioner_ui.web.caller import Caller, handler
from bioner_ui.web.error_messages import problem_text
from bioner_ui.web.page import example_texts, examples
from bioner_ui.web.tag.fetching import PubMedInput
from bioner_ui.web.tag.pipeline import Choices
from bioner_ui.web.tag.results import Results
from bioner_ui.web.tag.running import read_papers_once, run
from bioner_ui.web.tag.vocabularies import default_ids


@dataclass
class Visit:
    """What the server knows of one open page, beside its results."""

    stop: Event | None = None
    """Stops the latest run."""
    has_given_input: bool = False
    pubmed: PubMedInput | None = None
    """The input, until a text or a file is given."""


@handler
def example_text(caller: Caller, name: str) -> tuple[str, None]:
    return example_texts()[name], None


@handler
def no_text(caller: Caller) -> str:
    return ""


@handler
def choose_pubmed(caller: Caller, visit: Visit, wanted: dict[str, Any]) -> tuple[str, None]:
    """Clears the text and the uploads, which would otherwise be tagged in its place."""
    visit.pubmed = PubMedInput(str(wanted["ids"]), bool(wanted["full_text"]))
    visit.has_given_input = True
    return "", None


@handler
def drop_unused_uploads(caller: Caller, text: str) -> Any:
    """Clears the uploads if there is text. An upload clears the text, so any text is newer."""
    return None if text.strip() else gr.skip()


@handler
def stop(caller: Caller, visit: Visit) -> None:
    if visit.stop:
        visit.stop.set()


@handler
def tag_example(caller: Caller, visit: Visit) -> Iterator[tuple[Any, ...]]:
    """What the page shows as it opens. It leaves the text box free to paste into."""
    if visit.stop is None:
        _, vocabularies = default_ids()
        choices = Choices(["default"], vocabularies=vocabularies.split())
        yield from _tagging(caller, visit, _opening_example, choices, Results())


@handler
def tag_input(
    caller: Caller,
    visit: Visit,
    text: str,
    uploads: list[dict[str, Any]] | None,
    models: list[str],
    relations: str,
    selector: str,
    vocabularies: str,
    set_id: str,
    typed_types: str,
    terms_upload: str,
    sections: list[str] | None,
) -> Iterator[tuple[Any, ...]]:
    def given_documents(notify: Notify) -> list[Document]:
        if text.strip():
            return [Document(text, id="1")]
        if pubmed:
            return pubmed.documents(caller, notify)
        if not uploads:
            raise InputError("Paste some text, pick an example or upload a file.")
        return read_papers_once(
            caller, [upload["path"] for upload in uploads], notify, results.duplicates
        )

    pubmed = visit.pubmed = None if text.strip() or uploads else visit.pubmed
    results = Results()
    visit.has_given_input |= bool(text or uploads)
    documents = given_documents if visit.has_given_input else _opening_example
    choices = Choices(
        models,
        relations,
        selector,
        vocabularies.split(),
        set_id,
        typed_types,
        terms_upload,
        sections or [],
    )
    yield from _tagging(caller, visit, documents, choices, results)


def _opening_example(notify: Notify) -> list[Document]:
    return [next(iter(examples().values()))]


def _tagging(
    caller: Caller,
    visit: Visit,
    documents: Callable[[Notify], list[Document]],
    choices: Choices,
    results: Results,
) -> Iterator[tuple[Any, ...]]:
    """Yields updates for the status and the Stop button, and last for the results too."""
    earlier, stop = visit.stop, Event()
    visit.stop = stop
    if earlier:
        earlier.set()
    results.is_opening_example = documents is _opening_example
    unchanged = [gr.skip()] * 5
    # From its first run on, a page has results, if only empty ones. Without any, they have expired.
    meanwhile = gr.skip() if earlier else Results()
    yield _status(results, "Tagging…"), gr.skip(), meanwhile, *unchanged[1:]
    try:
        for _ in run(caller, documents, choices, results, stop):
            yield _progress(results), gr.update(visible=True), *unchanged
    except Exception as error:
        status = _status(results, "") | {"error": problem_text(error)}
    else:
        status = _status(results, _outcome(results))
        status["duplicates"] = to_jsonable_python(results.duplicates)
    if visit.stop is not stop:
        # A newer run has taken over the page.
        yield gr.skip(), gr.skip(), *unchanged
        return
    models = list(results.tagged)
    yield (
        status,
        gr.update(visible=False),
        results,
        gr.update(choices=results.types, value=results.types),
        gr.update(choices=models, value=next(iter(models), None), visible=len(models) > 1),
        gr.update(value=1, label=f"Page, of {results.pages:,}"),
        gr.update(visible=results.pages > 1),
    )


def _progress(results: Results) -> dict[str, Any]:
    if not results.done:
        return _status(results, "Tagging…")
    message = f"Tagged {results.done:,} of {counted(results.total, 'document')}…"
    return _status(results, message) | {"progress": results.done / results.total}


def _outcome(results: Results) -> str:
    """The closing message. It names the run's inputs, since the menus may change afterwards."""
    count = counted(results.done, "document")
    if not results.done:
        return "Stopped before any document was tagged."
    means = f"with {' and '.join(results.tagged)}"
    if results.set_name:
        means += f" for the set “{results.set_name}”"
    if results.terms_name:
        means += f" and the terms in {results.terms_name}"
    if results.done < results.total:
        return f"Stopped after {count} of {results.total:,}, tagged {means}."
    if results.is_opening_example:
        return f"Below is an example, tagged {means}."
    return f"Tagged {count} {means} in {results.seconds:.2f} s."


def _status(results: Results, message: str) -> dict[str, Any]:
    # The time makes each value differ, since Gradio does not tell the page of an equal one.
    return {"message": message, "notices": list(results.notices), "at": time.time()}
