"""What the page asks of sets of types."""

from typing import Any, Literal

from bioner_core.colours import distinct_colours
from bioner_core.curation import tagging
from bioner_core.curation.described_types import describe_types
from bioner_core.describing.drafting import draft_description
from bioner_core.describing.library import library, library_type
from bioner_core.describing.type_sets import LONGEST_DESCRIPTION, LONGEST_NAME, SavedType, TypeSet
from bioner_core.documents import EntityType
from bioner_core.errors import BionerError, InputError
from bioner_core.formats.types_file import read_types, to_types, write_types
from bioner_core.limits import Limits
from bioner_core.methods.openbioner.tagger import OpenBioNerTagger
from bioner_core.models.answering import language_model
from bioner_core.models.tagger import for_types
from bioner_ui.web.caller import Caller, Right
from bioner_ui.web.calls import needs_no_room
from bioner_ui.web.curate.project_calls import TAGGING
from bioner_ui.web.files import new_download, uploads_together
from bioner_ui.web.page import example_texts

_FIRST_SET = "My types"
_FIRST_TYPES = ("Disease", "Sign or symptom", "Treatment", "Enzyme")


def describing_model(caller: Caller, model: str) -> OpenBioNerTagger:
    tagger = caller.tagger(model)
    if not isinstance(tagger, OpenBioNerTagger):
        raise InputError(f"{model} cannot be used here. Choose zero-shot, or one like it.")
    return tagger


@needs_no_room
def list_sets(caller: Caller) -> dict[str, Any]:
    notices: list[str] = []
    sets = caller.type_sets.listed(notices.append)
    if not sets:
        sets = [caller.type_sets.create(_FIRST_SET, filter(None, map(library_type, _FIRST_TYPES)))]
    return {
        "sets": [[type_set.id, type_set.name] for type_set in sets],
        "notices": notices,
        "temporary": bool(caller.visitor),
        "projects": caller.workspace.projects(lambda notice: None),
        "models": [
            model.name for model in caller.models() if model.manifest.method == "openbioner"
        ],
        "any_model": Right.ANY_MODEL in caller.rights,
        "library": library(),
        "examples": example_texts(),
        "longest_name": LONGEST_NAME,
        "longest_description": LONGEST_DESCRIPTION,
        "upload_bytes": Limits.from_environment().upload_bytes,
    }


def problems(type_set: TypeSet, tagger: OpenBioNerTagger) -> dict[int, str]:
    """Why each type that is switched on cannot be used as it is."""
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


def _view(caller: Caller, type_set: TypeSet) -> dict[str, Any]:
    """A set whose model is gone still opens, so that another can be chosen."""
    view = type_set.model_dump(mode="json")
    view["most_types"] = Limits.from_environment().types
    colours = distinct_colours([saved.name for saved in type_set.types])
    for shown, colour in zip(view["types"], colours, strict=True):
        shown["colour"] = colour
    try:
        tagger = describing_model(caller, type_set.model)
    except BionerError:
        return view
    found = problems(type_set, tagger)
    for index, shown in enumerate(view["types"]):
        size = tagger.description_size(shown["description"])
        shown |= {"room": tagger.settings.description_subwords - size, "problem": found.get(index)}
    return view


@needs_no_room
def open_set(caller: Caller, set_id: str) -> dict[str, Any]:
    return _view(caller, caller.type_sets.read(set_id))


def create_set(caller: Caller, name: str, copy_of: str = "") -> str:
    types = caller.type_sets.read(copy_of).types if copy_of else []
    created = caller.type_sets.create(name)
    with caller.type_sets.changing(created.id) as type_set:
        type_set.types = types
    return created.id


def change_set(caller: Caller, set_id: str, name: str, model: str) -> None:
    describing_model(caller, model.strip())
    with caller.type_sets.changing(set_id) as type_set:
        type_set.name, type_set.model = name, model.strip()


@needs_no_room
def delete_set(caller: Caller, set_id: str) -> None:
    caller.type_sets.delete(set_id)


def add_types(caller: Caller, set_id: str, types: list[EntityType]) -> dict[str, Any]:
    with caller.type_sets.changing(set_id) as type_set:
        type_set.merge(types)
    return _view(caller, type_set)


def change_type(
    caller: Caller, set_id: str, index: int, changed: SavedType, keep: bool, replaces: str
) -> dict[str, Any]:
    """`replaces` is the description that the page knew. Another page's goes into the history."""
    with caller.type_sets.changing(set_id) as type_set:
        saved = type_set.at(index)
        if saved.description != replaces:
            saved.keep_wording()
        type_set.types[index] = changed.model_copy(update={"wordings": saved.wordings})
        if keep:
            type_set.types[index].keep_wording()
    return _view(caller, type_set)


def import_types(caller: Caller, set_id: str, upload: str) -> dict[str, Any]:
    with uploads_together(caller, [upload]) as (path,):
        return add_types(caller, set_id, to_types(read_types(path, name=path.name)))


@needs_no_room
def export_types(caller: Caller, set_id: str, format: Literal["json", "csv"]) -> str:
    type_set = caller.type_sets.read(set_id)
    path, address = new_download(caller, type_set.name, f".{format}")
    path.write_bytes(write_types(to_types(type_set.enabled_types()), format))
    return address


def draft(caller: Caller, name: str, examples: str, writer: str = "", key: str = "") -> str:
    if writer:
        caller.require(Right.ANY_MODEL)
    model = language_model(writer, key=key) if writer else None
    return draft_description(name, examples.splitlines(), model)


def send(caller: Caller, set_id: str, project_id: str) -> int:
    """Gives the number of documents that will be tagged."""
    type_set = caller.type_sets.read(set_id)
    tagger = for_types(describing_model(caller, type_set.model), type_set.enabled_types())
    with caller.workspace.project(project_id) as project:
        caller.check_work(project.chars, tagger)
        describe_types(project, tagger.manifest.types, type_set.model)
        tagging.queue_all(project, type_set.model)
        TAGGING.start(project, caller.tagger)
        return int(project.value("SELECT count(*) FROM documents"))


CALLS: list[Any] = [
    *(list_sets, open_set, create_set, change_set, delete_set, add_types, change_type),
    *(import_types, export_types, draft, send),
]
