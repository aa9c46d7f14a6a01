"""What the Tag tab offers: models, sets of types, vocabularies, and their cards."""

from typing import Any

import gradio as gr
from pydantic_core import to_jsonable_python

from bioner_core.describing.type_sets import TypeSet
from bioner_core.models.card import card_parts
from bioner_core.models.manifest import Manifest
from bioner_core.models.method_table import METHODS
from bioner_core.models.registry import StoredModel
from bioner_ui.web.caller import Caller, handler
from bioner_ui.web.identity import Right
from bioner_ui.web.tag.pipeline import MAX_MODELS
from bioner_ui.web.tag.vocabularies import id_choices, vocabularies_card

NO_RELATIONS, NO_SELECTOR = ("No relations", ""), ("No selector", "")
NO_SET = ("The model's types", "")
_MAX_TYPES_NAMED = 8


@handler
def list_menus(caller: Caller, set_id: str) -> tuple[Any, ...]:
    """The models and their descriptions, then relations, selectors, vocabularies and sets."""
    models = caller.services.models()
    info = "Choose several to compare them."
    if caller.identity.has(Right.ANY_MODEL):
        info += " Or type hf:ORG/NAME or MODEL@ADDRESS."
    relaters, selectors = (
        [(f"With {model.name}", model.name) for model in caller.services.models(role)]
        for role in ("relates", "selects")
    )
    sets = {type_set.id: f"Set: {type_set.name}" for type_set in _type_sets(caller)}
    set_choices = [(label, listed_id) for listed_id, label in sets.items()]
    set_menu = gr.update(choices=[NO_SET, *set_choices], visible=bool(sets))
    if set_id and set_id not in sets:
        set_menu["value"] = ""
    return (
        gr.update(choices=list(map(_choice, models)), info=info),
        {"descriptions": [[_choice(model)[0], _description(model.manifest)] for model in models]},
        gr.update(choices=[NO_RELATIONS, *relaters]),
        gr.update(choices=[NO_SELECTOR, *selectors], visible=bool(selectors)),
        gr.update(choices=id_choices(caller.services.vocabularies())),
        set_menu,
    )


def _type_sets(caller: Caller) -> list[TypeSet]:
    # Looking would create a workspace for every visitor who merely opens the page.
    visitor = caller.identity.visitor
    if visitor and not visitor.has_folder:
        return []
    return caller.services.type_sets.listed(lambda notice: None)


def _choice(model: StoredModel) -> tuple[str, str]:
    if "default" in model.aliases:
        return f"default ({model.name})", "default"
    return model.name, model.name


def _description(manifest: Manifest) -> str:
    """The first sentence of its summary, or else its types."""
    names = [entity_type.name for entity_type in manifest.types]
    more = " and more" if len(names) > _MAX_TYPES_NAMED else ""
    summary = manifest.summary or f"Finds {', '.join(names[:_MAX_TYPES_NAMED])}{more}."
    return summary.partition(". ")[0].rstrip(".").replace("`", "")


def _manifests(caller: Caller) -> dict[str, Manifest]:
    """By each model's name, and by its aliases."""
    return {
        name: model.manifest
        for model in caller.services.models(role=None)
        for name in (model.name, *model.aliases)
    }


@handler
def models_for_set(caller: Caller, set_id: str, models: list[str]) -> Any:
    """Adds a chosen set's model, unless a model that may read descriptions is chosen already."""
    if not set_id:
        return gr.skip()
    stored = _manifests(caller)
    if any(
        model not in stored or METHODS[stored[model].method].reads_descriptions for model in models
    ):
        return gr.skip()
    kept = [] if models == ["default"] else models[: MAX_MODELS - 1]
    return [*kept, caller.services.type_sets.read(set_id).model]


@handler
def cards(
    caller: Caller, models: list[str], relations: str, selector: str, vocabularies: str
) -> dict[str, Any]:
    stored = _manifests(caller)
    unknown = "This model is not stored here. Its own page says what it learnt from."
    chosen = [
        {"name": name, "card": card_parts(stored[name]) if name in stored else [unknown]}
        for name in filter(None, [*models, selector, relations])
    ]
    available = {vocabulary.name: vocabulary for vocabulary in caller.services.vocabularies()}
    if linking := [available[name] for name in vocabularies.split() if name in available]:
        chosen.append({"name": "Concept ids", "card": vocabularies_card(linking)})
    return {"models": to_jsonable_python(chosen)}
