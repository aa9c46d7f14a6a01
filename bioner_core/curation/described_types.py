"""A project's types that a zero-shot model finds from their descriptions, beside its own model."""

import json
from collections.abc import Sequence

from bioner_core.curation.project import Project
from bioner_core.curation.project_types import ProjectType, active_types, save_types
from bioner_core.documents import EntityType
from bioner_core.entity_types import common_name
from bioner_core.errors import InputError

DESCRIBING_MODEL, _DESCRIBED_IDS = "describing_model", "described_types"


def tagging_models(project: Project) -> list[str]:
    """The models that tag each new document."""
    described = project.setting(DESCRIBING_MODEL) if _sent(project) else ""
    return list(dict.fromkeys(filter(None, [project.setting("model"), described])))


def describe_types(project: Project, types: Sequence[EntityType], model: str) -> None:
    """Make these the types that `model` finds. They join the project's, or reword them."""
    with project.transaction():
        kept = active_types(project)
        own = {entity_type.name.casefold(): entity_type for entity_type in kept}
        for sent in types:
            if sent.name.casefold() in own:
                own[sent.name.casefold()].description = sent.description
            else:
                kept.append(ProjectType(name=sent.name, description=sent.description))
        save_types(project, kept)
        names = {sent.name.casefold() for sent in types}
        ids = [t.id for t in active_types(project) if t.name.casefold() in names]
        project.change_setting(_DESCRIBED_IDS, json.dumps(ids))
        project.change_setting(DESCRIBING_MODEL, model)


def described_ids(project: Project) -> list[int]:
    return [entity_type.id for entity_type in _sent(project) if entity_type.id]


def types_for(project: Project, model: str, learnt: Sequence[EntityType]) -> list[EntityType]:
    """Those that were sent for this model; for any other, all that have a description.

    Where the project does not describe a type, the description that the model `learnt` serves.
    """
    only_describes = model == project.setting(DESCRIBING_MODEL) != project.setting("model")
    chosen = (_sent(project) if only_describes else []) or active_types(project)
    fallbacks = {_meaning(known.name): known.description for known in learnt}
    types = [
        EntityType(entity_type.name, description)
        for entity_type in chosen
        if (
            description := entity_type.description.strip()
            or fallbacks.get(_meaning(entity_type.name))
        )
    ]
    if not types:
        raise InputError(f"{model} reads descriptions, and no type has one. Add them in Settings.")
    return types


def _meaning(type_name: str) -> str:
    return common_name(type_name).casefold()


def _sent(project: Project) -> list[ProjectType]:
    """Emptying a type's description stops its suggestions."""
    ids = json.loads(project.setting(_DESCRIBED_IDS) or "[]")
    return [t for t in active_types(project) if t.id in ids and t.description.strip()]
