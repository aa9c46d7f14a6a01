"""A first description of a type, from its name and a few examples."""

import re
from collections.abc import Sequence

from bioner_core.describing.library import library_type
from bioner_core.errors import InputError, LimitError, ModelError
from bioner_core.models.answering import LanguageModel

FENCE = "###"
_MAX_EXAMPLES, _LONGEST_EXAMPLE = 20, 1000
_MARKER = "Description:"
_PROMPT = """Below, each mention of the entity type "{name}" stands between {fence} marks.

{examples}

Write a short, accurate and general description of this entity type, of 40 to 120 words, that \
includes examples of its mentions. Begin with "{marker}"."""


def draft_description(
    name: str, examples: Sequence[str], language_model: LanguageModel | None = None
) -> str:
    """An example is a mention alone, or a sentence with each of its mentions between `###`."""
    if not name.strip():
        raise InputError("Name the type first: the draft starts from its name.")
    sentences = _fenced(examples)
    if language_model is None:
        return _from_mentions(
            name,
            [mention.strip() for sentence in sentences for mention in sentence.split(FENCE)[1::2]],
        )
    numbered = "\n".join(f"{number}. {text}" for number, text in enumerate(sentences, start=1))
    prompt = _PROMPT.format(name=name, fence=FENCE, examples=numbered, marker=_MARKER)
    answer = language_model.answer(prompt, temperature=0.5)
    # A reasoning model thinks aloud first, and a chat model may set the marker in bold.
    answer = answer.rpartition("</think>")[2].replace("**", "").replace(FENCE, "")
    draft = " ".join(re.split(_MARKER, answer, maxsplit=1, flags=re.IGNORECASE)[-1].split())
    if not draft:
        raise ModelError("The language model gave an empty answer. Try again.")
    return draft


def _fenced(examples: Sequence[str]) -> list[str]:
    """The examples, each with its mention between fences. One with none is all mention."""
    sentences = []
    for number, line in enumerate(examples, start=1):
        text = re.sub(r"^(?:\d+[.)]|[-*•])\s+", "", line.strip())
        if len(text) > _LONGEST_EXAMPLE:
            raise LimitError(f"Example {number} is over {_LONGEST_EXAMPLE:,} characters.")
        if text.count(FENCE) % 2 or not all(map(str.strip, text.split(FENCE)[1::2])):
            raise InputError(f"Example {number} needs {FENCE} both before and after its mention.")
        if text:
            sentences.append(text if FENCE in text else f"{FENCE}{text}{FENCE}")
    if not 0 < len(sentences) <= _MAX_EXAMPLES:
        raise InputError(f"Give 1 to {_MAX_EXAMPLES} examples, one on each line. Five is enough.")
    return sentences


def _from_mentions(name: str, mentions: Sequence[str]) -> str:
    """The model never sees a type's name, so a draft opens with it, or with the library's text."""
    spaced = " ".join(re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_", " ", name).split())
    known = library_type(spaced)
    opening = known.description.partition(", such as")[0].rstrip(".") if known else spaced
    *others, last = {mention.casefold(): mention for mention in mentions}.values()
    listed = f"{', '.join(others)} and {last}" if others else last
    return f"{opening}, such as {listed.rstrip('.')}."
