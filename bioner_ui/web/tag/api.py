"""The endpoints for `gradio_client`. Their names, arguments and results are public."""

import json
from typing import Any, cast

from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats.jsonl import document_to_json, json_to_document
from bioner_core.models.tagger import for_types
from bioner_ui.web.caller import Caller, handler
from bioner_ui.web.hosting.fair_use import Result


@handler
def tag(
    caller: Caller, text: str, model: str = "default", types: list[dict[str, str]] | None = None
) -> dict[str, Any]:
    """Find the biomedical entities in a text.

    Args:
        text: The text, such as an abstract.
        model: A model's name.
        types: For the model zero-shot: each type's `name` and `description`.

    Returns:
        The document, with `mentions`: each has `start`, `end`, `text`, `type` and `score`.
    """
    return as_answer(caller, _tagged(caller, [text], model, types)[0])


@handler
def tag_many(
    caller: Caller,
    texts: list[str | dict[str, Any]],
    model: str = "default",
    types: list[dict[str, str]] | None = None,
    sections: list[str] | None = None,
) -> list[dict[str, Any]]:
    """Find the biomedical entities in several texts.

    Args:
        texts: The texts. A paper may be given as a document, with its `text` and `passages`.
        model: A model's name.
        types: For the model zero-shot: each type's `name` and `description`.
        sections: Those of a paper to tag, such as methods, or all. By default, not its references.

    Returns:
        A document for each text, in order.
    """
    return as_answer(caller, _tagged(caller, texts, model, types, sections))


def as_answer(caller: Caller, value: Result) -> Result:
    """JSON for an MCP client, to which Gradio would send the value's Python repr."""
    return cast(Result, json.dumps(value, ensure_ascii=False)) if caller.by_mcp else value


def _tagged(
    caller: Caller, texts: Any, model: object, types: Any, sections: Any = None
) -> list[dict[str, Any]]:
    are_texts = isinstance(texts, list) and all(isinstance(item, str | dict) for item in texts)
    if not (are_texts and isinstance(model, str)):
        raise InputError("Each text, and the model's name, must be a string.")
    if not isinstance(sections, list | str | None):
        raise InputError("The sections must be a list of names.")
    # A string would name a file on the server.
    if not isinstance(types, list | dict | None):
        raise InputError("The types must be a list, each with a “name” and a “description”.")
    # With a separator between texts, so that empty ones count too.
    plain_texts = (str(item.get("text")) if isinstance(item, dict) else item for item in texts)
    chars = sum(len(text) + 1 for text in plain_texts) - 1
    caller.quota.check_size(chars)
    tagger = for_types(caller.services.tagger(model), types)
    seconds = caller.quota.charge_work(chars, tagger)
    documents = (_document(item, number) for number, item in enumerate(texts, start=1))
    return caller.quota.run_in_turn(
        seconds, lambda: list(map(document_to_json, tagger.stream(documents, sections=sections)))
    )


def _document(item: str | dict[str, Any], number: int) -> Document:
    """Any mentions would be replaced, so they are not read."""
    record = {"text": item} if isinstance(item, str) else item
    wanted = {key: record[key] for key in ("id", "text", "passages", "meta") if key in record}
    return json_to_document({"id": str(number)} | wanted)
