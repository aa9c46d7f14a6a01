"""The endpoints for `gradio_client`. Their names, arguments and results are public."""

import json
from typing import Any, cast

from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats.jsonl import document_to_json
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
    return _answer(caller, _tagged(caller, [text], model, types)[0])


@handler
def tag_many(
    caller: Caller,
    texts: list[str],
    model: str = "default",
    types: list[dict[str, str]] | None = None,
) -> list[dict[str, Any]]:
    """Find the biomedical entities in several texts.

    Args:
        texts: The texts.
        model: A model's name.
        types: For the model zero-shot: each type's `name` and `description`.

    Returns:
        A document for each text, in order.
    """
    return _answer(caller, _tagged(caller, texts, model, types))


def _answer(caller: Caller, value: Result) -> Result:
    """JSON for an MCP client, to which Gradio would send the value's Python repr."""
    return cast(Result, json.dumps(value, ensure_ascii=False)) if caller.by_mcp else value


def _tagged(caller: Caller, texts: object, model: object, types: Any) -> list[dict[str, Any]]:
    if not isinstance(texts, list) or not all(isinstance(item, str) for item in [*texts, model]):
        raise InputError("Each text, and the model's name, must be a string.")
    # A string would name a file on the server.
    if not isinstance(types, list | dict | None):
        raise InputError("The types must be a list, each with a “name” and a “description”.")
    # With a separator between texts, so that empty ones count too.
    chars = sum(len(text) + 1 for text in texts) - 1
    caller.quota.check_size(chars)
    tagger = for_types(caller.services.tagger(str(model)), types)
    seconds = caller.quota.charge_work(chars, tagger)
    documents = (Document(text, id=str(number)) for number, text in enumerate(texts, start=1))
    return caller.quota.run_in_turn(
        seconds, lambda: [*map(document_to_json, tagger.stream(documents))]
    )
