"""Adapting to a new type, from a file, a project, or sentences that were marked on the page."""

from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from pydantic import BaseModel, Field

from bioner_core.curation.project_types import active_types
from bioner_core.documents import Document, EntityType, Mention
from bioner_core.entity_types.colours import type_colour
from bioner_core.errors import InputError, Notify
from bioner_core.methods.hgda import adapting
from bioner_core.text.segments import segment
from bioner_ui.web.caller import Caller
from bioner_ui.web.gold import GoldSource, gold_documents

_MOST_PASTED_CHARS = 50_000


class Marked(BaseModel):
    text: str
    spans: list[tuple[int, int]]


class Request(BaseModel):
    source: GoldSource | None = None
    """With none, the examples are `marked`, for the one type `type_name`."""
    marked: list[Marked] = []
    type_name: str = ""
    types: list[str] | None = None


def to_sentences(caller: Caller, text: Annotated[str, Field(max_length=_MOST_PASTED_CHARS)]) -> Any:
    """Each with its words' edges, for marking."""
    ranges = segment(Document(text)).sentence_ranges()
    return [
        {"text": own, "word_edges": list(chain.from_iterable(segment(Document(own)).words))}
        for own in (text[start:end] for start, end in ranges)
    ]


def colour_of(caller: Caller, name: str) -> str:
    return type_colour(name.strip())


def _examples(caller: Caller, request: Request, notify: Notify) -> adapting.Examples:
    if request.source:
        documents = gold_documents(caller, request.source, notify)
    elif name := request.type_name.strip():
        documents = [
            Document(
                own.text,
                mentions=[Mention(*span, name) for span in own.spans],
                labelled_types=[name],
            )
            for own in request.marked
        ]
    else:
        raise InputError("Name the new type.")
    return adapting.checked_examples(documents, notify, types=request.types)


def check_examples(caller: Caller, request: Request) -> dict[str, Any]:
    notices: list[str] = []
    examples = _examples(caller, request, notices.append)
    mentions = [[name, strings.total()] for name, strings in examples.mentions.items()]
    return {"sentences": examples.sentences, "mentions": mentions, "notices": notices}


def adapt(caller: Caller, request: Request, name: str, start: str) -> int:
    queue, described = caller.services.job_queue, []
    if request.source and request.source.project_id:
        with caller.services.project(request.source.project_id) as project:
            described = [EntityType(own.name, own.description) for own in active_types(project)]
    examples = _examples(caller, request, lambda notice: None)
    if not name.strip():
        raise InputError("Name the new model.")
    with TemporaryDirectory() as folder:
        recipe = adapting.adapting_recipe(
            examples, Path(folder), name=name.strip(), start=start, described=described
        )
        return queue.add(recipe, title=adapting.STARTS[start])


CALLS: list[Any] = [to_sentences, colour_of, check_examples, adapt]
