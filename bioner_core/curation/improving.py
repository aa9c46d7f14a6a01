"""Turning a project's corrections into a model, and taking that model into use or giving it up."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from bioner_core.curation import tagging
from bioner_core.curation.exporting import finished_documents
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import active_types
from bioner_core.curation.relations import RELATION_MODEL, add_types_of, relation_types
from bioner_core.curation.suggestions import SUCCESSIVE_MODELS
from bioner_core.documents import EntityType
from bioner_core.errors import BionerError, InputError
from bioner_core.formats.types_file import write_types
from bioner_core.formats.writing import write
from bioner_core.models.manifest import Manifest
from bioner_core.models.method_table import METHODS, Role
from bioner_core.models.registry import check_model, find_model

_EARLIER_MODELS = "earlier_models"
_SETTINGS: dict[Role, str] = {
    "tags": "model",
    "relates": RELATION_MODEL,
    "selects": tagging.SELECTOR,
}
"""The project's setting for the model of each role."""


class EarlierModel(NamedTuple):
    """What an adoption replaced. The name is empty if the project had no model in that role."""

    role: Role
    name: str


def model_name_for(project: Project) -> str:
    return re.sub(r"\W+", "-", project.setting("name").lower()).strip("-")[:60] or "project"


def project_data(project: Project, folder: Path, *, for_relations: bool = False) -> dict[str, Any]:
    """Writes its finished documents and its descriptions, and gives a recipe's keys for them."""
    data, types = folder / f"{model_name_for(project)}.jsonl", folder / "types.json"
    write(finished_documents(project, for_relations=for_relations), data)
    described = [EntityType(t.name, t.description) for t in active_types(project)]
    if for_relations:
        described = [EntityType(t.name, t.words) for t in relation_types(project)] or described
    types.write_bytes(write_types(described, "json"))
    keys = {"data": str(data), "descriptions": str(types)}
    # A verdict is about adopting, so it is against the model that would be replaced.
    if (present := project.setting("model")) and _exists(present, "tags"):
        keys["compare_with"] = present
    return keys


def improving_base(project: Project) -> str:
    """The project's own model, if `fine-tune` can go on from it."""
    folder = find_model(model := project.setting("model")) if project.setting("model") else None
    return model if folder and Manifest.read(folder).method == "token" else "default"


def models_in_use(project: Project) -> dict[Role, str]:
    return {role: project.setting(setting) for role, setting in _SETTINGS.items()}


def can_be_adopted(model: Manifest) -> bool:
    """Not one that has no type to look for, such as a start for `bioner adapt`."""
    if model.method == "hgda" and model.recipe.get("settings", {}).get("stage") != "adapt":
        # Meta-training with one decoder for all types leaves only this placeholder.
        return [entity_type.name for entity_type in model.types] != ["Entity"]
    reads_descriptions = model.method in METHODS and METHODS[model.method].reads_descriptions
    return bool(model.types) or reads_descriptions or model.role != "tags"


def adopt(project: Project, model: str) -> None:
    """It replaces the project's model of the same role. No decision changes."""
    folder = find_model(check_model(model))
    manifest = Manifest.read(folder) if folder else None
    if manifest and not can_be_adopted(manifest):
        raise InputError(
            f"{model} has no types, so it would find nothing. Adapt it to yours first."
        )
    role = manifest.role if manifest else "tags"
    with project.transaction():
        if (present := models_in_use(project)[role]) != model:
            _store_history(project, [*_history(project), EarlierModel(role, present)])
            _switch(project, role, model)
        if manifest and role == "relates":
            add_types_of(project, manifest)


def earlier_models(project: Project) -> list[EarlierModel]:
    """Oldest first, up to the one that going back leads to. Deleted models are passed over."""
    in_use, history = models_in_use(project), _history(project)
    while history:
        role, name = history[-1]
        if name != in_use[role] and (not name or _exists(name, role)):
            break
        history.pop()
    return history


def go_back(project: Project) -> str:
    """To the model before the last that was adopted. It may be none, which is empty."""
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
    """A model that tags is stored as its name alone, and any other as its role and name."""
    stored = json.loads(project.setting(_EARLIER_MODELS) or "[]")
    return [
        EarlierModel("tags", entry) if isinstance(entry, str) else EarlierModel(*entry)
        for entry in stored
    ]


def _store_history(project: Project, history: list[EarlierModel]) -> None:
    stored = [entry.name if entry.role == "tags" else entry for entry in history]
    project.change_setting(_EARLIER_MODELS, json.dumps(stored))


def _switch(project: Project, role: Role, model: str) -> None:
    present = project.setting(_SETTINGS[role])
    project.change_setting(_SETTINGS[role], model)
    if role == "tags":
        names = json.loads(project.setting(SUCCESSIVE_MODELS) or "[]")
        names += [_manifest_name(name) for name in (present, model) if name]
        project.change_setting(SUCCESSIVE_MODELS, json.dumps(sorted(set(names))))
        project.db.execute("DELETE FROM tagging_queue WHERE model = ?", [present])
    # A selector scores suggestions as they are made. Relations are found as a document is shown.
    if role != "relates" and (tagger := project.setting("model")):
        tagging.queue_all(project, tagger)


def _manifest_name(model: str) -> str:
    """The name that its suggestions are stored under, which is not an alias or a folder."""
    folder = find_model(model)
    return Manifest.read(folder).name if folder else model
