"""A recipe as the fields of a form, worked out from its settings' own definitions."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from bioner_core.learning.recipe import Recipe
from bioner_core.models.manifest import Manifest
from bioner_core.models.registry import find_model

_NOT_SETTINGS = {"format_version", "method", "name", "data", "output", "settings"}


@dataclass(frozen=True, slots=True)
class FormField:
    key: str
    kind: str
    """boolean, integer, number, string, or json for anything else."""
    value: Any
    optional: bool
    choices: list[str]
    help: str


def recipe_comment(path: Path) -> str:
    """The comment that opens its file, less any command."""
    lines = takewhile(lambda line: line.startswith("#"), path.read_text("utf-8-sig").splitlines())
    return " ".join(line[1:].strip() for line in lines if not line.startswith("#   "))


def form_fields(recipe: Recipe) -> dict[str, list[FormField]]:
    """The training's settings, and the method's."""
    folder = find_model(recipe.base)
    settings = recipe.method_settings(Manifest.read(folder) if folder else None)
    return {
        "training": [field for field in _fields(recipe) if field.key not in _NOT_SETTINGS],
        "method": list(_fields(settings)),
    }


def changed_fields(recipe: Recipe, other: Recipe) -> dict[str, Any]:
    """The values of the training's settings in `other`, where they differ."""
    pairs = zip(form_fields(recipe)["training"], form_fields(other)["training"], strict=True)
    return {after.key: after.value for before, after in pairs if before.value != after.value}


def _fields(model: BaseModel) -> Iterator[FormField]:
    values = model.model_dump(mode="json") | model.model_dump(mode="json", exclude_unset=True)
    for key, schema in model.model_json_schema()["properties"].items():
        options = schema.get("anyOf", [schema])
        first, *others = (option for option in options if option.get("type") != "null")
        is_plain = not others and first.get("type") in ("boolean", "integer", "number", "string")
        yield FormField(
            key=key,
            kind=first["type"] if is_plain else "json",
            value=values[key],
            optional=any(option.get("type") == "null" for option in options),
            choices=first.get("enum", []) if is_plain else [],
            help=schema.get("description", ""),
        )
