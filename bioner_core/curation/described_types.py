"""A project's types that a zero-shot model finds from their descriptions, beside its own model."""

from collections.abc import Sequence

from bioner_core.curation.project import Project
from bioner_core.curation.project_types import ProjectType, active_types, save_types
from bioner_core.documents import EntityType
from bioner_core.entity_types import common_name
from bioner_core.errors import InputError


def tagging_models(project: Project) -> list[str]:
    """The models that tag each new document."""
    models = [project.settings.model]
    if _described_types(project):
        models.append(project.settings.describing_model)
    return [model for model in dict.fromkeys(models) if model]


def describe_types(project: Project, types: Sequence[EntityType], model: str) -> None:
    """Make these the types that `model` finds. Each is added, or updates the type of its name."""
    with project.transaction():
        project_types = active_types(project)
        by_name = {entity_type.name.casefold(): entity_type for entity_type in project_types}
        for described in types:
            if existing := by_name.get(described.name.casefold()):
                existing.description = described.description
            else:
                new_type = ProjectType(name=described.name, description=described.description)
                project_types.append(new_type)
        save_types(project, project_types)
        names = {described.name.casefold() for described in types}
        project.settings.described_type_ids = tuple(
            entity_type.id
            for entity_type in active_types(project)
            if entity_type.id and entity_type.name.casefold() in names
        )
        project.settings.describing_model = model


def described_ids(project: Project) -> list[int]:
    return [entity_type.id for entity_type in _described_types(project) if entity_type.id]


def types_for(project: Project, model: str, model_types: Sequence[EntityType]) -> list[EntityType]:
    """The types that a model which reads descriptions is to look for in this project.

    The project's describing model gets the types chosen for it, and any other model gets them all.
    A type with no description takes its namesake's in `model_types`, or else is left out.
    """
    settings = project.settings
    only_describes = model == settings.describing_model and model != settings.model
    chosen = _described_types(project) if only_describes else []
    fallbacks = {_meaning(known.name): known.description for known in model_types}
    types = []
    for entity_type in chosen or active_types(project):
        description = entity_type.description.strip() or fallbacks.get(_meaning(entity_type.name))
        if description:
            types.append(EntityType(entity_type.name, description))
    if not types:
        raise InputError(f"{model} reads descriptions, and no type has one. Add them in Settings.")
    return types


def _meaning(type_name: str) -> str:
    return common_name(type_name).casefold()


def _described_types(project: Project) -> list[ProjectType]:
    """The describing model's types. Emptying a type's description stops its suggestions."""
    ids = project.settings.described_type_ids
    return [
        entity_type
        for entity_type in active_types(project)
        if entity_type.id in ids and entity_type.description.strip()
    ]
