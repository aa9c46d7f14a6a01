"""The methods, a folder each. `METHODS` is the one place where a method is registered."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from bioner_core.errors import ModelError


@dataclass(frozen=True, slots=True)
class Method:
    """A method's parts, named as `module:attribute` so that tagging never imports training code."""

    title: str
    task: str
    """Its `learning.task.Task`."""
    loader: str | None = None
    """A function from a model's folder and manifest to a `Tagger`."""


METHODS = {
    "token": Method(
        "Token classification",
        task="bioner_core.methods.token.task:TokenTask",
        loader="bioner_core.methods.token.tagger:load_token_tagger",
    ),
    "sru": Method(
        "SRU-NER",
        task="bioner_core.methods.sru.task:SruTask",
        loader="bioner_core.methods.sru.tagger:load_sru_tagger",
    ),
    "masked-words": Method(
        "Masked-word training of an encoder",
        task="bioner_core.methods.masked_words.task:MaskedWordsTask",
    ),
}


def method_part(method: str, part: str) -> Any:
    if method not in METHODS:
        raise ModelError(f"There is no method {method!r}. The methods are: {', '.join(METHODS)}.")
    target = getattr(METHODS[method], part)
    if target is None:
        raise ModelError(f"A {method} model finds no mentions. Use it as the base of a recipe.")
    return resolve_name(target)
