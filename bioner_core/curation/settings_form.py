"""What the Settings dialog edits, and saving it without overwriting another window's changes.

A save carries the form as it was opened (`seen`) and as it is now (`wanted`). It is merged with
what is stored, field by field. If a field was changed in both places, the curator is asked.
"""

import hashlib
import re
from collections.abc import Hashable, Mapping
from typing import Any, Literal, TypeVar

from pydantic import BaseModel

from bioner_core.curation.attributes import save_attributes
from bioner_core.curation.concepts import set_vocabularies, vocabulary_names
from bioner_core.curation.edits import ConflictError
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import ProjectType, active_types, save_types
from bioner_core.curation.relations import save_relation_types
from bioner_core.curation.settings import Attribute, RelationType
from bioner_core.curation.tagging import use_sections
from bioner_core.curation.workspace import Workspace
from bioner_core.text.section_choice import DEFAULT_SECTIONS

Keep = Literal["mine", "theirs"]
"""Which version the curator keeps of whatever was changed in both places."""
Item = TypeVar("Item", bound=BaseModel)
Named = TypeVar("Named", Attribute, RelationType)

# The form's text fields, each with its wording in a message about a conflict.
_TEXT_FIELDS = {
    "name": "the project's name",
    "guideline": "the guideline",
    "model": "the model for new documents",
    "selector": "the model that scores suggestions",
    "relation_model": "the model that suggests relations",
}


class SettingsForm(BaseModel):
    name: str = ""
    guideline: str = ""
    model: str = ""
    selector: str = ""
    relation_model: str = ""
    sections: tuple[str, ...] = DEFAULT_SECTIONS
    types: list[ProjectType] = []
    attributes: list[Attribute] = []
    relation_types: list[RelationType] = []
    vocabularies: dict[int, str] = {}
    """The name of each type id's vocabulary."""

    def digest(self) -> str:
        """Changes whenever a setting does, whatever wrote it."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]


def read_settings(project: Project) -> SettingsForm:
    with project.transaction(writing=False):
        return SettingsForm(
            **{name: getattr(project.settings, name) for name in _TEXT_FIELDS},
            sections=project.settings.sections,
            types=active_types(project),
            attributes=list(project.settings.attributes),
            relation_types=list(project.settings.relation_types),
            vocabularies=vocabulary_names(project),
        )


def save_settings(
    workspace: Workspace,
    project: Project,
    seen: SettingsForm,
    wanted: SettingsForm,
    keep: Keep | None = None,
) -> None:
    """Raises `ConflictError`, and saves nothing, if the curator must say which to `keep`."""
    with project.transaction():
        stored, merge = read_settings(project), _Merge(keep)
        versions = (seen, wanted, stored)
        texts = {
            field: merge.value(subject, *(getattr(version, field) for version in versions))
            for field, subject in _TEXT_FIELDS.items()
        }
        sections = merge.value("the sections to curate", *(form.sections for form in versions))
        types = merge.items("type", *(_types_by_id(version, stored) for version in versions))
        relations = merge.items(
            "relation type", *(_by_name(form.relation_types) for form in versions)
        )
        attributes = merge.items("attribute", *(_by_name(form.attributes) for form in versions))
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
        for field, text in texts.items():
            setattr(project.settings, field, text)
        save_types(project, types)
        save_attributes(project, attributes)
        save_relation_types(project, relations)
        set_vocabularies(project, vocabularies)
        use_sections(project, sections)


def _types_by_id(settings: SettingsForm, stored: SettingsForm) -> dict[Hashable, ProjectType]:
    """A new type has no id yet, unless another window has added one of that name meanwhile."""
    listed = {entity_type.id for entity_type in settings.types}
    added_elsewhere = {other.name: other for other in stored.types if other.id not in listed}
    by_id: dict[Hashable, ProjectType] = {}
    for position, entity_type in enumerate(settings.types):
        if entity_type.id is None and (twin := added_elsewhere.pop(entity_type.name.strip(), None)):
            filled_in = {key: value for key, value in entity_type if value and key != "name"}
            by_id[twin.id] = twin.model_copy(update=filled_in)
        else:
            by_id[entity_type.id or f"new {position}"] = entity_type
    return by_id


def _by_name(items: list[Named]) -> dict[Hashable, Named]:
    """A repeated name stays in, under its position, to be refused when it is saved."""
    by_name: dict[Hashable, Named] = {}
    for position, item in enumerate(items):
        name = item.name.strip()
        by_name[position if name in by_name else name] = item
    return by_name


def _without_line_breaks(value: Any) -> Any:
    """A form's fields change or drop the line breaks of a text that came from a file."""
    return re.sub(r"[\r\n]", "", value) if isinstance(value, str) else value


class _Merge:
    """A three-way merge of what this window saw, what it wants, and what is stored now."""

    def __init__(self, keep: Keep | None) -> None:
        self._keep = keep
        self.conflicts: list[str] = []

    def value(self, subject: str, seen: Any, mine: Any, theirs: Any) -> Any:
        if mine in (seen, theirs):
            return theirs
        if _without_line_breaks(theirs) == _without_line_breaks(seen):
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
        """Merges two lists, and each item field by field. My order wins only if I changed it."""
        keys = [*theirs, *mine] if list(mine) == list(seen) else [*mine, *theirs]
        merged = []
        for key in dict.fromkeys(keys):
            versions = [version.get(key) for version in (seen, mine, theirs)]
            present = [version for version in versions if version]
            subject = f"the {noun} “{dict(present[0])['name']}”"
            if len(present) == len(versions):
                fields = {}
                for name in type(present[0]).model_fields:
                    values = [getattr(version, name) for version in present]
                    fields[name] = self.value(f"the {name} of {subject}", *values)
                merged.append(present[0].model_copy(update=fields))
            elif item := self.value(subject, *versions):
                merged.append(item)
        return merged
