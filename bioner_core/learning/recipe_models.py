"""The models that a recipe needs: its base, its teachers, and the one that it is compared with."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

from bioner_core.errors import ModelError
from bioner_core.models.manifest import MANIFEST_FILE
from bioner_core.models.registry import check_model, find_model, list_models


def needed_models(recipe_keys: Mapping[str, Any]) -> list[str]:
    return [recipe_keys["base"], *_taggers(recipe_keys)]


def check_models(recipe_keys: Mapping[str, Any], being_made: Collection[str] = ()) -> None:
    """Refuses a recipe that would fail for want of one. Earlier jobs may be making some."""
    if recipe_keys["base"] not in being_made:
        _check_base(recipe_keys["base"])
    for tagger in _taggers(recipe_keys):
        if tagger not in being_made:
            check_model(tagger, "tags")


def _taggers(recipe_keys: Mapping[str, Any]) -> list[str]:
    taggers = [name for name in recipe_keys.get("teachers", []) if name != "base"]
    if recipe_keys.get("compare") and recipe_keys.get("compare_with"):
        taggers.append(recipe_keys["compare_with"])
    return taggers


def _check_base(base: str) -> None:
    if find_model(base):
        return
    from bioner_core.learning.base_model import NO_BASE
    from bioner_core.models.hub import fetch_file

    try:
        if base == NO_BASE or fetch_file(base, "config.json") or fetch_file(base, MANIFEST_FILE):
            return
    except ModelError:
        # The Hub has a few models with no ORG, but such a name is far more often a slip.
        if "/" in base:
            raise
    stored = [
        name for model in list_models(lambda notice: None) for name in (*model.aliases, model.name)
    ]
    guesses = "".join(f" Did you mean “{name}”?" for name in get_close_matches(base, stored, n=1))
    raise ModelError(
        f"There is no base model “{base}”.{guesses} Give a stored model's name, a model's folder, "
        "or ORG/NAME on the Hub, which needs a connection the first time."
    )
