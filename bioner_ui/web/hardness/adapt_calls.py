"""Adapting to a new type, from a file, a project, or sentences that were marked on the page."""

from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from pydantic import BaseModel, Field

from bioner_core.curation.project_types import active_types
from bioner_core.documents import Document, EntityType, Mention
from bioner_core.entity_types.colours import type_colour
from bioner_core.errors import InputError, Notify
from bioner_core.methods.hgda import adapting
from bioner_core.text.segments import segment
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls
from bioner_ui.web.gold import GoldSource, gold_documents

_MAX_PASTED_CHARS = 50_000


class Marked(BaseModel):
    text: str
    spans: list[tuple[int, int]]


class ExamplesRequest(BaseModel):
    source: GoldSource | None = None
    """With none, the examples are `marked`, for the one type `type_name`."""
    marked: list[Marked] = []
    type_name: str = ""
    types: list[str] | None = None


@dataclass(frozen=True)
class SentenceToMark:
    text: str
    word_edges: list[int]
    """Each word's start and end, in order."""


def to_sentences(
    caller: Caller, text: Annotated[str, Field(max_length=_MAX_PASTED_CHARS)]
) -> list[SentenceToMark]:
    sentences = [text[start:end] for start, end in segment(Document(text)).sentence_ranges()]
    return [
        SentenceToMark(sentence, list(chain.from_iterable(segment(Document(sentence)).words)))
        for sentence in sentences
    ]


def colour_of(caller: Caller, name: str) -> str:
    return type_colour(name.strip())


def _examples(caller: Caller, request: ExamplesRequest, notify: Notify) -> adapting.Examples:
    if request.source:
        documents = gold_documents(caller, request.source, notify)
    elif name := request.type_name.strip():
        documents = [
            Document(
                sentence.text,
                mentions=[Mention(*span, name) for span in sentence.spans],
                labelled_types=[name],
            )
            for sentence in request.marked
        ]
    else:
        raise InputError("Name the new type.")
    return adapting.checked_examples(documents, notify, types=request.types)


@dataclass(frozen=True)
class ExamplesCheck:
    sentences: int
    mentions: list[tuple[str, int]]
    """Each type's name, and its number of mentions."""
    notices: list[str]


def check_examples(caller: Caller, request: ExamplesRequest) -> ExamplesCheck:
    notices: list[str] = []
    examples = _examples(caller, request, notices.append)
    mentions = [(name, strings.total()) for name, strings in examples.mentions.items()]
    return ExamplesCheck(sentences=examples.sentences, mentions=mentions, notices=notices)


def adapt(caller: Caller, request: ExamplesRequest, name: str, start: str) -> int:
    queue, described = caller.services.job_queue, []
    if request.source and request.source.project_id:
        with caller.services.project(request.source.project_id) as project:
            described = [
                EntityType(entity_type.name, entity_type.description)
                for entity_type in active_types(project)
            ]
    examples = _examples(caller, request, lambda notice: None)
    if not name.strip():
        raise InputError("Name the new model.")
    with TemporaryDirectory() as folder:
        recipe = adapting.adapting_recipe(
            examples, Path(folder), name=name.strip(), start=start, described=described
        )
        return queue.add(recipe, title=adapting.STARTS[start])


CALLS: Calls = [to_sentences, colour_of, check_examples, adapt]
