"""A project's entity types. Everything else refers to them by id, so a rename changes one row."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict

from pydantic import BaseModel

from bioner_core.curation.gold import is_signed_off
from bioner_core.curation.project import Project
from bioner_core.documents import EntityType
from bioner_core.entity_types import common_name
from bioner_core.entity_types.colours import free_colour, type_colour
from bioner_core.errors import InputError

TYPE_KEYS = "1234567890hlmostvz"
"""The keys that the editor's own commands leave free."""
_MAX_NAME_CHARS = 100


class ProjectType(BaseModel):
    id: int | None = None
    name: str
    description: str = ""
    colour: str = ""
    key: str = ""


def active_types(project: Project) -> list[ProjectType]:
    rows = project.rows("SELECT * FROM entity_types WHERE active ORDER BY position, id")
    return [ProjectType(**row) for row in rows]


def type_names(project: Project) -> dict[int, str]:
    return {row["id"]: row["name"] for row in project.rows("SELECT id, name FROM entity_types")}


def save_types(project: Project, types: Sequence[ProjectType]) -> None:
    """Make these the project's types. A missing colour or key is chosen for it."""
    types = _completed(types)
    with project.transaction():
        names = type_names(project)
        ids = {name: type_id for type_id, name in names.items()}
        given_ids = {entity_type.id for entity_type in types}
        for entity_type in types:
            if entity_type.id not in names:
                # A type that was removed, or only suggested, comes back with its suggestions.
                earlier_id = ids.get(entity_type.name)
                entity_type.id = None if earlier_id in given_ids else earlier_id
        kept_ids = {entity_type.id for entity_type in types}
        for present in active_types(project):
            if present.id not in kept_ids and (count := _confirmed_count(project, present.id)):
                raise InputError(
                    f"“{present.name}” cannot be removed, as mentions have it ({count:,}). "
                    "Retype or reject them first."
                )
        project.db.execute("UPDATE entity_types SET active = 0")
        for entity_type in types:
            # Frees the name, which an inactive type or another of these may still hold.
            project.db.execute(
                "UPDATE entity_types SET name = name || ' (' || id || ')' WHERE name = ?",
                [entity_type.name],
            )
        for position, entity_type in enumerate(types):
            project.db.execute(
                """INSERT INTO entity_types (id, name, description, colour, key, position, active)
                VALUES (:id, :name, :description, :colour, :key, :position, 1)
                ON CONFLICT (id) DO UPDATE SET name = :name, description = :description,
                    colour = :colour, key = :key, position = :position, active = 1""",
                entity_type.model_dump() | {"position": position},
            )


def replace_types(project: Project, listed: Sequence[EntityType]) -> None:
    """Make a file's types the project's. One that it has, in any letter case, is updated."""
    with project.transaction():
        present = active_types(project)
        exact = {entity_type.name: entity_type for entity_type in present}
        folded = {entity_type.name.casefold(): entity_type for entity_type in present}
        types = []
        for wanted in listed:
            same = exact.get(wanted.name) or folded.get(wanted.name.casefold())
            types.append(ProjectType(**(same.model_dump() if same else {}) | asdict(wanted)))
        save_types(project, types)


def ids_for_import(project: Project, names: Iterable[str]) -> dict[str, int]:
    """Adds a file's types under the file's own names, so that they export the same.

    An unused `Gene` is renamed to a file's `GeneOrGeneProduct`, so the project does not have both.
    Returns every type's id by its name.
    """
    names, types = list(dict.fromkeys(names)), active_types(project)
    by_name = {entity_type.name: entity_type for entity_type in types}
    if missing := [name for name in names if name not in by_name]:
        for name in missing:
            common = by_name.get(common_name(name))
            if common and common.name not in names and not _is_used(project, common.id):
                common.name = name
            else:
                types.append(ProjectType(name=name))
        save_types(project, types)
    return {
        entity_type.name: entity_type.id for entity_type in active_types(project) if entity_type.id
    }


def ids_for_model(project: Project, names: Iterable[str]) -> dict[str, int]:
    """The type id for each of a model's type names, matched by their common names.

    A type that the project lacks is stored as inactive, so its suggestions are kept but not shown.
    """
    rows = project.rows("SELECT id, name, active FROM entity_types ORDER BY position, id")
    ids = {}
    for name in names:
        fitting = [row for row in rows if common_name(row["name"]) == common_name(name)]
        best = max(fitting, key=lambda row: (row["active"], row["name"] == name), default=None)
        if best:
            ids[name] = best["id"]
        else:
            colour = type_colour(name)
            ids[name] = project.insert("entity_types", name=name, colour=colour, active=0)
    return ids


def _is_used(project: Project, type_id: int | None) -> bool:
    return bool(_confirmed_count(project, type_id)) or is_signed_off(project, type_id)


def _confirmed_count(project: Project, type_id: int | None) -> int:
    query = "SELECT count(*) FROM decisions WHERE type = ? AND status = 'accepted'"
    return int(project.value(query, type_id))


def _completed(types: Sequence[ProjectType]) -> list[ProjectType]:
    """Checked copies, each with a colour and, while any is free, a key."""
    types = [
        given.model_copy(update={"name": given.name.strip(), "key": given.key.lower()})
        for given in types
    ]
    if not types:
        raise InputError("A project needs at least one entity type.")
    keys = [entity_type.key for entity_type in types]
    colours = {entity_type.colour for entity_type in types}
    names: set[str] = set()
    for entity_type in types:
        name, key = entity_type.name, entity_type.key
        if not 0 < len(name) <= _MAX_NAME_CHARS:
            raise InputError(f"Every type needs a name of 1 to {_MAX_NAME_CHARS} characters.")
        if name in names:
            raise InputError(f"Two types are called “{name}”.")
        names.add(name)
        if key and (len(key) > 1 or key not in TYPE_KEYS or keys.count(key) > 1):
            raise InputError(f"The key “{key}” of “{name}” is taken. Keys: {' '.join(TYPE_KEYS)}.")
        if not re.fullmatch(r"(#[0-9a-fA-F]{6})?", entity_type.colour):
            raise InputError(f"The colour of “{name}” must be written like #2f7de1.")
        if not key:
            entity_type.key = next((free for free in TYPE_KEYS if free not in keys), "")
            keys.append(entity_type.key)
        if not entity_type.colour:
            entity_type.colour = free_colour(name, colours)
            colours.add(entity_type.colour)
    return types
