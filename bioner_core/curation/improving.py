"""Turning a project's corrections into a model, and taking that model into use or giving it up."""

import re
from pathlib import Path
from typing import Any, NamedTuple, get_args

from bioner_core.curation import tagging
from bioner_core.curation.exporting import finished_documents
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import active_types
from bioner_core.curation.relations import add_types_of
from bioner_core.documents import EntityType
from bioner_core.errors import BionerError, InputError
from bioner_core.formats.types_file import write_types
from bioner_core.formats.writing import write
from bioner_core.models.manifest import Manifest
from bioner_core.models.method_table import METHODS, Role
from bioner_core.models.registry import check_model, find_model


class EarlierModel(NamedTuple):
    """What an adoption replaced. The name is empty if the project had no model in that role."""

    role: Role
    name: str


def model_name_for(project: Project) -> str:
    return re.sub(r"\W+", "-", project.settings.name.lower()).strip("-")[:60] or "project"


def project_data(project: Project, folder: Path, *, for_relations: bool = False) -> dict[str, Any]:
    """Writes its finished documents and types to `folder`. Returns the recipe keys naming them."""
    data, types = folder / f"{model_name_for(project)}.jsonl", folder / "types.json"
    write(finished_documents(project, for_relations=for_relations), data)
    if for_relations and (relation_types := project.settings.relation_types):
        described = [
            EntityType(relation_type.name, relation_type.words) for relation_type in relation_types
        ]
    else:
        described = [
            EntityType(entity_type.name, entity_type.description)
            for entity_type in active_types(project)
        ]
    types.write_bytes(write_types(described, "json"))
    keys = {"data": str(data), "descriptions": str(types)}
    # The new model is compared with the one that adopting it would replace.
    if (present := project.settings.model) and _exists(present, "tags"):
        keys["compare_with"] = present
    return keys


def improving_base(project: Project) -> str:
    """The project's model if the recipe `fine-tune` can start from it, and else `default`."""
    model = project.settings.model
    folder = find_model(model) if model else None
    return model if folder and Manifest.read(folder).method == "token" else "default"


def models_in_use(project: Project) -> dict[Role, str]:
    return {role: project.settings.model_for(role) for role in get_args(Role)}


def can_be_adopted(model: Manifest) -> bool:
    """False for a model with no type to look for, such as a base model for `bioner adapt`."""
    if model.method == "hgda" and model.recipe.get("settings", {}).get("stage") != "adapt":
        # Meta-training with one decoder for all types leaves only this placeholder.
        return [entity_type.name for entity_type in model.types] != ["Entity"]
    reads_descriptions = model.method in METHODS and METHODS[model.method].reads_descriptions
    return bool(model.types) or reads_descriptions or model.role != "tags"


def adopt(project: Project, model: str) -> None:
    """Use this model in place of the project's model of the same role. No decision changes."""
    folder = find_model(check_model(model))
    manifest = Manifest.read(folder) if folder else None
    if manifest and not can_be_adopted(manifest):
        raise InputError(
            f"{model} has no types, so it would find nothing. Adapt it to yours first."
        )
    role = manifest.role if manifest else "tags"
    with project.transaction():
        if (present := project.settings.model_for(role)) != model:
            _store_history(project, [*_history(project), EarlierModel(role, present)])
            _switch(project, role, model)
        if manifest and role == "relates":
            add_types_of(project, manifest)


def earlier_models(project: Project) -> list[EarlierModel]:
    """Oldest first. The last is the one that `go_back` restores, so deleted ones are skipped."""
    in_use, history = models_in_use(project), _history(project)
    while history:
        role, name = history[-1]
        if name != in_use[role] and (not name or _exists(name, role)):
            break
        history.pop()
    return history


def go_back(project: Project) -> str:
    """Undo the last adoption. Returns the restored model's name, which is empty for none."""
    with project.transaction():
        if not (earlier := earlier_models(project)):
            raise InputError("This project has no earlier model, so there is none to go back to.")
        role, name = earlier.pop()
        _store_history(project, earlier)
        _switch(project, role, name)
    return name


def _exists(model: str, role: Role) -> bool:
    try:
        check_model(model, role)
    except BionerError:
        return False
    return True


def _history(project: Project) -> list[EarlierModel]:
    return [
        EarlierModel("tags", entry) if isinstance(entry, str) else EarlierModel(*entry)
        for entry in project.settings.earlier_models
    ]


def _store_history(project: Project, history: list[EarlierModel]) -> None:
    project.settings.earlier_models = tuple(
        name if role == "tags" else (role, name) for role, name in history
    )


def _switch(project: Project, role: Role, model: str) -> None:
    settings = project.settings
    present = settings.model_for(role)
    settings.set_model_for(role, model)
    if role == "tags":
        names = {_manifest_name(name) for name in (present, model) if name}
        settings.successive_models = tuple(sorted(names.union(settings.successive_models)))
        project.db.execute("DELETE FROM tagging_queue WHERE model = ?", [present])
    # A selector scores suggestions as they are made, so it needs them made again too.
    # A relation model does not: relations are found as a document is shown.
    if role != "relates" and settings.model:
        tagging.queue_all(project, settings.model)


def _manifest_name(model: str) -> str:
    """The name that its suggestions are stored under, which is not an alias or a folder."""
    folder = find_model(model)
    return Manifest.read(folder).name if folder else model
