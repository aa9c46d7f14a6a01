"""A project's attributes, and the three sources of a mention's.

A curator's decision comes first, then what the mention was imported with, then the rules' guess.
The page joins them in the same way, in `static/curate/attributes.js`.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from bioner_core.curation.decisions import Key
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import active_types, type_names
from bioner_core.curation.settings import MAX_ATTRIBUTE_CHARS, Attribute
from bioner_core.documents import NEGATED, UNCERTAIN, Attributes, Document, Mention
from bioner_core.errors import InputError
from bioner_core.formats.attributes import lift_attributes
from bioner_core.qualifying import qualified

ATTRIBUTE_KEYS = "!*$%&+#@^~"
# More than this in a file are ids or free text, which no key could step through.
_MAX_IMPORTED = 30


@dataclass(frozen=True)
class ImportedAttributes:
    values: Attributes
    scores: dict[str, float]


def save_attributes(project: Project, attributes: Sequence[Attribute]) -> None:
    """The values of one that is removed stay on their mentions, and are still exported."""
    names = [attribute.name.strip() for attribute in attributes]
    if "" in names or len(set(names)) < len(names):
        raise InputError("Each attribute needs a name of its own.")
    keys = [attribute.key for attribute in attributes if attribute.key]
    free_keys = (key for key in ATTRIBUTE_KEYS if key not in keys)
    saved = []
    for name, attribute in zip(names, attributes, strict=True):
        key = attribute.key
        if key and (key not in ATTRIBUTE_KEYS or keys.count(key) > 1):
            raise InputError(
                f"The key “{key}” of “{name}” is taken. Keys: {' '.join(ATTRIBUTE_KEYS)}."
            )
        choices = tuple(dict.fromkeys(filter(None, map(str.strip, attribute.choices))))
        if choices and name in (NEGATED, UNCERTAIN):
            raise InputError(f"“{name}” is yes or no. Give a list of choices another name.")
        saved.append(
            Attribute(
                name=name, choices=choices, type=attribute.type, key=key or next(free_keys, "")
            )
        )
    project.settings.attributes = tuple(saved)


def define_attribute(project: Project, definition: str) -> None:
    """From `[TYPE:]NAME[=CHOICE,CHOICE]`, in place of one of that name. `none` removes them all."""
    if definition == "none":
        return save_attributes(project, [])
    subject, _, choices = definition.partition("=")
    type_name, _, name = map(str.strip, subject.rpartition(":"))
    type_ids = {known.name.casefold(): known.id for known in active_types(project)}
    if type_name and type_name.casefold() not in type_ids:
        raise InputError(f"The project has no type “{type_name}”.")
    if len(name) > MAX_ATTRIBUTE_CHARS:
        raise InputError(f"An attribute's name may have {MAX_ATTRIBUTE_CHARS} characters.")
    by_name = {attribute.name: attribute for attribute in project.settings.attributes}
    by_name[name] = Attribute(
        name=name,
        choices=tuple(choices.split(",")),
        type=type_ids.get(type_name.casefold()),
        key=by_name[name].key if name in by_name else "",
    )
    return save_attributes(project, list(by_name.values()))


def add_imported_attributes(project: Project, mention: Mention) -> None:
    """A file's attributes and their choices join the project, as its entity types do."""
    known = {attribute.name: attribute for attribute in project.settings.attributes}
    wanted = dict(known)
    for name, value in mention.attributes.items():
        fits = name == name.strip() and 0 < len(name) <= MAX_ATTRIBUTE_CHARS
        if fits and name not in wanted and len(wanted) < _MAX_IMPORTED:
            wanted[name] = Attribute(name=name)
        if isinstance(value, str) and name in wanted and name not in (NEGATED, UNCERTAIN):
            choices = wanted[name].choices
            if value not in choices and len(choices) < _MAX_IMPORTED:
                wanted[name] = wanted[name].model_copy(update={"choices": (*choices, value)})
    if wanted != known:
        save_attributes(project, list(wanted.values()))


def imported_attributes(project: Project, document_id: int) -> dict[int, ImportedAttributes]:
    """By the row in `origins`, for the mentions that came with any."""
    query = """SELECT id, meta FROM origins
        WHERE document = ? AND json_type(meta, '$.attributes') = 'object'"""
    return {
        origin: ImportedAttributes(holder.attributes, holder.attribute_scores)
        for origin, meta in project.rows(query, document_id)
        if (holder := lift_attributes(Mention(0, 0, "", meta=json.loads(meta)))).attributes
    }


def guessed_attributes(
    project: Project, document: Document, suggested: Iterable[Key]
) -> dict[Key, dict[str, float]]:
    """The score of each attribute that the rules suggest, if the project has it for that type."""
    types = {attribute.name: attribute.type for attribute in project.settings.attributes}
    if types.keys().isdisjoint((NEGATED, UNCERTAIN)):
        return {}
    keys, names = list(suggested), type_names(project)
    mentions = [Mention(key.start, key.end, names[key.type]) for key in keys]
    guesses = {}
    for key, mention in zip(
        keys, qualified(replace(document, mentions=mentions)).mentions or [], strict=True
    ):
        guesses[key] = {
            name: score
            for name, score in mention.attribute_scores.items()
            if name in types and types[name] in (None, key.type)
        }
    return guesses


def with_attributes(mention: Mention, guessed: Mapping[str, float], decided: Attributes) -> Mention:
    """`mention` still has any imported attributes in its `meta`."""
    lift_attributes(mention)
    for name in guessed.keys() - mention.attributes.keys():
        mention.attributes[name], mention.attribute_scores[name] = True, guessed[name]
    for name, value in decided.items():
        mention.attribute_scores.pop(name, None)
        if value is False and isinstance(mention.attributes.get(name), str):
            del mention.attributes[name]
        else:
            mention.attributes[name] = value
    return mention
