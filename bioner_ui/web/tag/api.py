"""The endpoints for `gradio_client`. Their names, arguments and results are public."""

from typing import Any

from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats.jsonl import document_to_json
from bioner_ui.web.caller import Caller, handler


@handler
def tag(caller: Caller, text: str, model: str = "default") -> dict[str, Any]:
    """Find the biomedical entities in a text.

    Args:
        text: The text, such as an abstract.
        model: A model's name.

    Returns:
        The document, with `mentions`: each has `start`, `end`, `text`, `type` and `score`.
    """
    return _tagged(caller, [text], model)[0]


@handler
def tag_many(caller: Caller, texts: list[str], model: str = "default") -> list[dict[str, Any]]:
    """Find the biomedical entities in several texts.

    Args:
        texts: The texts.
        model: A model's name.

    Returns:
        A document for each text, in order.
    """
    return _tagged(caller, texts, model)


def _tagged(caller: Caller, texts: object, model: object) -> list[dict[str, Any]]:
    if not isinstance(texts, list) or not all(isinstance(item, str) for item in [*texts, model]):
        raise InputError("Each text, and the model's name, must be a string.")
    caller.check_size(sum(len(text) + 1 for text in texts) - 1)
    documents = (Document(text, id=str(number)) for number, text in enumerate(texts, start=1))
    return [document_to_json(d) for d in caller.tagger(str(model)).stream(documents)]
