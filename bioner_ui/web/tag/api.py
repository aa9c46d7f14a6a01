"""The endpoints for `gradio_client`. Their names, arguments and results are public."""

from typing import Any

from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats.jsonl import document_to_json
from bioner_core.tagger import for_types
from bioner_ui.web.caller import Caller, handler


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
    return _tagged(caller, [text], model, types)[0]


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
    return _tagged(caller, texts, model, types)


def _tagged(caller: Caller, texts: object, model: object, types: Any) -> list[dict[str, Any]]:
    if not isinstance(texts, list) or not all(isinstance(item, str) for item in [*texts, model]):
        raise InputError("Each text, and the model's name, must be a string.")
    # A string would name a file on the server.
    if not isinstance(types, list | dict | None):
        raise InputError("The types must be a list, each with a “name” and a “description”.")
    caller.check_size(chars := sum(len(text) + 1 for text in texts) - 1)
    tagger = for_types(caller.tagger(str(model)), types)
    caller.check_work(tagger, chars)
    documents = (Document(text, id=str(number)) for number, text in enumerate(texts, start=1))
    return [document_to_json(d) for d in tagger.stream(documents)]
