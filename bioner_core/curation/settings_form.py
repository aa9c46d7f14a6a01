"""A project's settings as one value, and saving them without overwriting another window's.

A save says what it saw as well as what it wants, as an edit to a mention does. Only what it
changed is written. If that was changed elsewhere too, the curator is asked.
"""

import hashlib
import re
from collections.abc import Hashable, Mapping
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from bioner_core.curation.concepts import set_vocabularies, vocabulary_names
from bioner_core.curation.edits import ConflictError
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import ProjectType, active_types, save_types
from bioner_core.curation.relations import RelationType, relation_types, save_relation_types
from bioner_core.curation.workspace import Workspace

Keep = Literal["mine", "theirs"]
"""The curator's answer, for what was changed in both places."""
Item = TypeVar("Item", bound=BaseModel)

# By their keys in the table of settings.
_TEXTS = {
    "name": "the project's name",
    "guideline": "the guideline",
    "model": "the model for new documents",
    "selector": "the model that scores suggestions",
    "relation_model": "the model that suggests relations",
}


class Settings(BaseModel):
    name: str = ""
    guideline: str = ""
    model: str = ""
    selector: str = ""
    relation_model: str = ""
    types: list[ProjectType] = []
    relation_types: list[RelationType] = []
    vocabularies: dict[int, str] = {}
    """By the id of the type that each serves."""

    @property
    def revision(self) -> str:
        """Changes whenever a setting does, whatever wrote it."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]


def read_settings(project: Project) -> Settings:
    with project.transaction(writing=False):
        return Settings(
            **{key: project.setting(key) for key in _TEXTS},
            types=active_types(project),
            relation_types=relation_types(project),
            vocabularies=vocabulary_names(project),
        )


def save_settings(
    workspace: Workspace,
    project: Project,
    seen: Settings,
    wanted: Settings,
    keep: Keep | None = None,
) -> None:
    """Raises `ConflictError`, and saves nothing, if the curator must say which to `keep`."""
    with project.transaction():
        stored, merge = read_settings(project), _Merge(keep)
        versions = (seen, wanted, stored)
        texts = {
            key: merge.value(subject, *(getattr(version, key) for version in versions))
            for key, subject in _TEXTS.items()
        }
        types = merge.items("type", *(_types_by_id(version, stored) for version in versions))
        relations = merge.items("relation type", *map(_relation_types_by_name, versions))
        vocabularies = {
            entity_type.id: merge.value(
                f"the vocabulary for “{entity_type.name}”",
                *(version.vocabularies.get(entity_type.id, "") for version in versions),
            )
            for entity_type in types
            if entity_type.id
        }
        if merge.conflicts:
            raise ConflictError(
                f"Since you opened the settings, {', '.join(merge.conflicts)} changed in another "
                "tab or window too."
            )
        if (name := texts.pop("name")) != stored.name:
            workspace.rename(project, name)
        for key, value in texts.items():
            project.change_setting(key, value)
        save_types(project, types)
        save_relation_types(project, relations)
        set_vocabularies(project, vocabularies)


def _types_by_id(settings: Settings, stored: Settings) -> dict[Hashable, ProjectType]:
    """A new type has no id yet, unless another window has added one of that name meanwhile."""
    listed = {entity_type.id for entity_type in settings.types}
    added_elsewhere = {t.name: t for t in stored.types if t.id not in listed}
    by_id: dict[Hashable, ProjectType] = {}
    for position, entity_type in enumerate(settings.types):
        if entity_type.id is None and (twin := added_elsewhere.pop(entity_type.name.strip(), None)):
            filled_in = {key: value for key, value in entity_type if value and key != "name"}
            by_id[twin.id] = twin.model_copy(update=filled_in)
        else:
            by_id[entity_type.id or f"new {position}"] = entity_type
    return by_id


def _relation_types_by_name(settings: Settings) -> dict[Hashable, RelationType]:
    """A repeated name stays in, under its position, for `save_relation_types` to refuse."""
    by_name: dict[Hashable, RelationType] = {}
    for position, relation_type in enumerate(settings.relation_types):
        name = relation_type.name.strip()
        by_name[position if name in by_name else name] = relation_type
    return by_name


def _as_shown(value: Any) -> Any:
    """A form's fields change or drop the line breaks of a text that came from a file."""
    return re.sub(r"[\r\n]", "", value) if isinstance(value, str) else value


class _Merge:
    def __init__(self, keep: Keep | None) -> None:
        self._keep = keep
        self.conflicts: list[str] = []

    def value(self, subject: str, seen: Any, mine: Any, theirs: Any) -> Any:
        if mine in (seen, theirs):
            return theirs
        if _as_shown(theirs) == _as_shown(seen):
            return mine
        if not self._keep:
            self.conflicts.append(subject)
        return mine if self._keep == "mine" else theirs

    def items(
        self,
        noun: str,
        seen: Mapping[Hashable, Item],
        mine: Mapping[Hashable, Item],
        theirs: Mapping[Hashable, Item],
    ) -> list[Item]:
        """Field by field, and in the order of whichever side has added or removed any."""
        merged = []
        for key in dict.fromkeys(
            [*theirs, *mine] if list(mine) == list(seen) else [*mine, *theirs]
        ):
            versions = [version.get(key) for version in (seen, mine, theirs)]
            present = [version for version in versions if version]
            subject = f"the {noun} “{dict(present[0])['name']}”"
            if len(present) == len(versions):
                fields = {
                    name: self.value(f"the {name} of {subject}", *(dict(v)[name] for v in present))
                    for name, _ in present[0]
                }
                merged.append(present[0].model_copy(update=fields))
            elif item := self.value(subject, *versions):
                merged.append(item)
        return merged
