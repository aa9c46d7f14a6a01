"""What the page asks of sets of types."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from bioner_core.curation import tagging
from bioner_core.curation.described_types import describe_types
from bioner_core.curation.workspace import ProjectListing
from bioner_core.describing.drafting import draft_description
from bioner_core.describing.library import library, library_type
from bioner_core.describing.type_sets import (
    MAX_DESCRIPTION_CHARS,
    MAX_NAME_CHARS,
    SavedType,
    TypeSet,
    apply_edit,
)
from bioner_core.documents import EntityType
from bioner_core.entity_types.colours import distinct_colours
from bioner_core.errors import BionerError, InputError
from bioner_core.formats.types_file import read_types, to_types, write_types
from bioner_core.limits import Limits
from bioner_core.methods.openbioner.tagger import OpenBioNerTagger
from bioner_core.models.answering import language_model
from bioner_core.models.tagger import for_types
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room
from bioner_ui.web.curate.project_calls import TAGGING
from bioner_ui.web.files import new_download, uploads_together
from bioner_ui.web.identity import Right
from bioner_ui.web.page import example_texts

_FIRST_SET = "My types"
_RESTORED = " (restored)"
_FIRST_TYPES = ("Disease", "Sign or symptom", "Treatment", "Enzyme")


class SetFields(BaseModel):
    """An edit holds only the fields that it changes."""

    name: str = ""
    model: str = ""


class TypeFields(BaseModel):
    name: str = ""
    description: str = ""
    enabled: bool = True
    removed: bool = False


def describing_model(caller: Caller, model: str) -> OpenBioNerTagger:
    tagger = caller.services.load_model(model)
    if not isinstance(tagger, OpenBioNerTagger):
        raise InputError(f"{model} cannot be used here. Choose zero-shot, or one like it.")
    return tagger


@dataclass(frozen=True)
class ZeroShotOverview:
    sets: list[tuple[str, str]]
    """Each set's id and name."""
    notices: list[str]
    temporary: bool
    """Whether the sets are a visitor's, and so will expire."""
    projects: list[ProjectListing]
    models: list[str]
    any_model: bool
    library: dict[str, list[EntityType]]
    examples: dict[str, str]
    longest_name: int
    longest_description: int
    upload_bytes: int


@needs_no_room
def list_sets(caller: Caller) -> ZeroShotOverview:
    notices: list[str] = []
    sets = caller.services.type_sets.listed(notices.append)
    if not sets:
        sets = [
            caller.services.type_sets.create(
                _FIRST_SET, filter(None, map(library_type, _FIRST_TYPES))
            )
        ]
    return ZeroShotOverview(
        sets=[(type_set.id, type_set.name) for type_set in sets],
        notices=notices,
        temporary=caller.identity.is_visitor,
        projects=caller.services.managed_projects(),
        models=[
            model.name
            for model in caller.services.models()
            if model.manifest.method == "openbioner"
        ],
        any_model=caller.identity.has(Right.ANY_MODEL),
        library=library(),
        examples=example_texts(),
        longest_name=MAX_NAME_CHARS,
        longest_description=MAX_DESCRIPTION_CHARS,
        upload_bytes=Limits.from_environment().upload_bytes,
    )


def type_problems(type_set: TypeSet, tagger: OpenBioNerTagger) -> dict[int, str]:
    """By its index, why each type that is switched on cannot be used as it is."""
    found, names = {}, set()
    for index, saved in enumerate(type_set.types):
        if not saved.enabled or saved.removed:
            continue
        entity_type = saved.to_entity_type()
        try:
            if not entity_type.name:
                raise InputError("This type needs a name.")
            if entity_type.name.casefold() in names:
                raise InputError(f"Two types are named “{entity_type.name}”. Rename one.")
            tagger.check_description(entity_type)
            names.add(entity_type.name.casefold())
        except InputError as error:
            found[index] = str(error)
    return found


class ShownType(SavedType):
    colour: str
    room: int | None = None
    """How many more sub-words its description may have. None if the set's model is missing."""
    problem: str | None = None


@dataclass(frozen=True)
class ShownSet:
    id: str
    revision: int
    name: str
    model: str
    types: list[ShownType]
    most_types: int


def _view(caller: Caller, type_set: TypeSet) -> ShownSet:
    """A set whose model is gone still opens, so that another can be chosen."""
    colours = distinct_colours([saved.name for saved in type_set.types])
    types = [
        ShownType(**dict(saved), colour=colour)
        for saved, colour in zip(type_set.types, colours, strict=True)
    ]
    most_types = Limits.from_environment().types
    view = ShownSet(
        type_set.id, type_set.revision, type_set.name, type_set.model, types, most_types
    )
    try:
        tagger = describing_model(caller, type_set.model)
    except BionerError:
        return view
    problems = type_problems(type_set, tagger)
    for index, shown in enumerate(view.types):
        size = tagger.description_size(shown.description)
        shown.room = tagger.settings.description_subwords - size
        shown.problem = problems.get(index)
    return view


@needs_no_room
def open_set(caller: Caller, set_id: str) -> ShownSet:
    return _view(caller, caller.services.type_sets.read(set_id))


def create_set(caller: Caller, name: str, copy_of: str = "") -> str:
    sets = caller.services.type_sets
    return (sets.add_copy(sets.read(copy_of), name) if copy_of else sets.create(name)).id


def restore_set(caller: Caller, name: str, model: str, types: list[SavedType]) -> str:
    """From the page's copy of a set that was deleted elsewhere."""
    if caller.services.type_sets.find(name):
        name = f"{name[: MAX_NAME_CHARS - len(_RESTORED)]}{_RESTORED}"
    return caller.services.type_sets.add_copy(
        TypeSet(id="", name=name, model=model, types=types), name
    ).id


def change_set(caller: Caller, set_id: str, changed: SetFields, seen: SetFields) -> dict[str, str]:
    """Returns the stored value of each field that another page has changed since it was `seen`."""
    if changed.model != seen.model:
        describing_model(caller, changed.model)
    with caller.services.type_sets.changing(set_id) as type_set:
        conflicts = apply_edit(type_set, changed.model_dump(exclude_unset=True), dict(seen))
    return {field: getattr(type_set, field) for field in conflicts}


@needs_no_room
def delete_set(caller: Caller, set_id: str, revision: int) -> None:
    caller.services.type_sets.delete(set_id, revision=revision)


def add_types(caller: Caller, set_id: str, types: list[EntityType]) -> None:
    """A type that another page has added meanwhile keeps its wording."""
    with caller.services.type_sets.changing(set_id) as type_set:
        present = {saved.name.strip().casefold() for saved in type_set.types if not saved.removed}
        type_set.merge(new for new in types if not new.name or new.name.casefold() not in present)


@dataclass(frozen=True)
class ChangedType:
    set: ShownSet
    conflicts: list[str]
    """The fields that another page has changed since they were seen."""


def change_type(
    caller: Caller, set_id: str, index: int, changed: TypeFields, seen: TypeFields, keep: bool
) -> ChangedType:
    """`keep` also adds the description to the type's history of wordings."""
    with caller.services.type_sets.changing(set_id) as type_set:
        saved = type_set.at(index)
        conflicts = apply_edit(saved, changed.model_dump(exclude_unset=True), dict(seen))
        # After a conflict, the other page's wording is in the history whichever is chosen.
        if keep or conflicts:
            saved.keep_wording()
    return ChangedType(set=_view(caller, type_set), conflicts=conflicts)


def import_types(caller: Caller, set_id: str, upload: str) -> list[str]:
    """Returns the notices about the file."""
    notices: list[str] = []
    with uploads_together(caller, [upload]) as (path,):
        imported = to_types(read_types(path, name=path.name, notify=notices.append))
    with caller.services.type_sets.changing(set_id) as type_set:
        type_set.merge(imported)
    return notices


@needs_no_room
def export_types(caller: Caller, set_id: str, format: Literal["json", "csv"]) -> str:
    type_set = caller.services.type_sets.read(set_id)
    path, address = new_download(caller, type_set.name, f".{format}")
    path.write_bytes(write_types(to_types(type_set.enabled_types()), format))
    return address


def draft(caller: Caller, name: str, examples: str, writer: str = "", key: str = "") -> str:
    if writer:
        caller.identity.require(Right.ANY_MODEL)
    model = language_model(writer, key=key) if writer else None
    return draft_description(name, examples.splitlines(), model)


def send(caller: Caller, set_id: str, project_id: str) -> int:
    """Returns the number of documents that will be tagged."""
    type_set = caller.services.type_sets.read(set_id)
    tagger = for_types(describing_model(caller, type_set.model), type_set.enabled_types())
    with caller.services.project(project_id) as project:
        caller.quota.charge_work(project.chars, tagger)
        describe_types(project, tagger.manifest.types, type_set.model)
        tagging.queue_all(project, type_set.model)
        TAGGING.start(project, caller.services.projects_model)
        return int(project.value("SELECT count(*) FROM documents"))


CALLS: Calls = [
    list_sets,
    open_set,
    create_set,
    change_set,
    delete_set,
    add_types,
    change_type,
    restore_set,
    import_types,
    export_types,
    draft,
    send,
]
