"""Saved sets of described types. Each is a JSON file that holds every wording that was kept."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

from filelock import FileLock
from pydantic import BaseModel, Field

from bioner_core import paths
from bioner_core.curation.project import now
from bioner_core.documents import EntityType
from bioner_core.errors import InputError, LimitError, Notify, warn

FORMAT_VERSION = 1
MAX_NAME_CHARS = 100
# Far more than a model reads. A set may hold drafts that are too long, and types that are off.
MAX_DESCRIPTION_CHARS = 10_000
_MAX_TYPES = 1000


class MissingSetError(InputError):
    """A set that has been deleted, perhaps while a page had it open."""


class WordingScore(BaseModel):
    precision: float
    recall: float
    f1: float
    f1_interval: tuple[float, float]


class Wording(BaseModel):
    text: str
    at: str = Field(default_factory=now)
    scores: dict[str, WordingScore] = {}
    """By the hash of the model and the gold that gave them."""


class SavedType(BaseModel):
    name: str
    description: str = ""
    enabled: bool = True
    removed: bool = False
    """It stays in its place, so that an index always means one type, and it can come back."""
    wordings: list[Wording] = []

    def keep_wording(self) -> None:
        """Adds the present description to the history, unless it is there already."""
        text = self.description.strip()
        if text and all(wording.text != text for wording in self.wordings):
            self.wordings.append(Wording(text=text))

    def to_entity_type(self) -> EntityType:
        return EntityType(self.name.strip(), self.description.strip())


class TypeSet(BaseModel):
    format_version: int = FORMAT_VERSION
    id: str
    revision: int = 0
    """It rises with each change that is saved."""
    name: str
    model: str = "zero-shot"
    types: list[SavedType] = []

    def enabled_types(self) -> list[EntityType]:
        return [
            saved_type.to_entity_type()
            for saved_type in self.types
            if saved_type.enabled and not saved_type.removed
        ]

    def at(self, index: int) -> SavedType:
        if not 0 <= index < len(self.types):
            raise InputError("The set has no such type. Reload the page.")
        return self.types[index]

    def index_of(self, name: str) -> int:
        for index, saved_type in enumerate(self.types):
            if (
                not saved_type.removed
                and saved_type.name.strip().casefold() == name.strip().casefold()
            ):
                return index
        raise InputError(f"“{self.name}” has no type “{name}”.")

    def merge(self, types: Iterable[EntityType]) -> None:
        """A type of a name that is here gets the new wording, and keeps its earlier ones.

        A removed type comes back only if no other has its name.
        """
        # Of several with one name the last stays, so the removed ones go first.
        removed_first = sorted(self.types, key=lambda saved: not saved.removed)
        named = {saved.name.strip().casefold(): saved for saved in removed_first}
        for new in types:
            key = new.name.strip().casefold()
            if not key or key not in named:
                named[key] = SavedType(name=new.name)
                self.types.append(named[key])
            saved = named[key]
            saved.keep_wording()
            saved.description = new.description or saved.description
            saved.enabled, saved.removed = True, False
            saved.keep_wording()


def apply_edit(
    stored: TypeSet | SavedType, changed: Mapping[str, Any], seen: Mapping[str, Any]
) -> list[str]:
    """Merges an edit that was made while the fields had the values `seen`.

    Gives the fields that someone else has since changed in another way. Those stay as they are.
    """
    conflicts = []
    for field, value in changed.items():
        if value in (seen.get(field), getattr(stored, field)):
            continue
        if getattr(stored, field) == seen.get(field):
            setattr(stored, field, value)
        else:
            conflicts.append(field)
    return conflicts


class TypeSets:
    def __init__(self, folder: Path | None = None) -> None:
        self._folder = (folder or paths.home()) / "type-sets"

    def listed(self, notify: Notify = warn) -> list[TypeSet]:
        type_sets = []
        for path in self._folder.glob("*.json"):
            try:
                type_sets.append(self.read(path.stem))
            except InputError as error:
                notify(str(error))
        return sorted(type_sets, key=lambda type_set: type_set.name.casefold())

    def find(self, name: str) -> TypeSet | None:
        wanted = " ".join(name.split()).casefold()
        return next(
            (
                type_set
                for type_set in self.listed(lambda _: None)
                if type_set.name.casefold() == wanted
            ),
            None,
        )

    def read(self, set_id: str) -> TypeSet:
        path = self._path(set_id)
        try:
            stored = json.loads(path.read_bytes())
            is_newer = stored["format_version"] > FORMAT_VERSION
            type_set = None if is_newer else TypeSet.model_validate(stored | {"id": set_id})
        except (ValueError, KeyError, TypeError) as error:
            raise InputError("This set of types is damaged.", source=str(path)) from error
        if type_set is None:
            raise InputError("A newer BioNER Workbench saved this. Upgrade.", source=str(path))
        return type_set

    def create(self, name: str, types: Iterable[EntityType] = ()) -> TypeSet:
        type_set = TypeSet(id="", name=name)
        type_set.merge(types)
        return self.add_copy(type_set, name)

    def add_copy(self, type_set: TypeSet, name: str) -> TypeSet:
        """Stores it as a new set, with its model, wordings and scores."""
        copy = TypeSet(id=uuid4().hex, name=name, model=type_set.model, types=type_set.types)
        with self._locked():
            self._write(copy, renamed=True)
        return copy

    @contextmanager
    def changing(self, set_id: str) -> Iterator[TypeSet]:
        """What the block does to the set is saved whole, or not at all."""
        with self._locked():
            type_set = self.read(set_id)
            before = type_set.model_copy(deep=True)
            yield type_set
            if type_set != before:
                type_set.revision += 1
                self._write(type_set, renamed=type_set.name != before.name)

    def delete(self, set_id: str, *, revision: int | None = None) -> None:
        """With a `revision`, a set that has changed since is kept."""
        with self._locked():
            if revision is not None and self.read(set_id).revision != revision:
                raise InputError("This set has just been changed elsewhere. Look at it first.")
            self._path(set_id).unlink()

    def _path(self, set_id: str) -> Path:
        path = self._folder / f"{set_id}.json"
        if not re.fullmatch(r"[\w-]+", set_id) or not path.is_file():
            raise MissingSetError("This set of types no longer exists.")
        return path

    def _locked(self) -> FileLock:
        self._folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self._folder / ".lock")

    def _write(self, type_set: TypeSet, *, renamed: bool) -> None:
        type_set.name = " ".join(type_set.name.split())
        _check_sizes(type_set)
        if renamed and (other := self.find(type_set.name)) and other.id != type_set.id:
            raise InputError(f"There is a set called “{other.name}” already.")
        target = self._folder / f"{type_set.id}.json"
        with paths.replacing(target) as temporary, temporary.open("w", encoding="ascii") as file:
            json.dump(type_set.model_dump(exclude={"id"}), file, indent=1)
            file.flush()
            os.fsync(file.fileno())


def _check_sizes(type_set: TypeSet) -> None:
    if not 0 < len(type_set.name) <= MAX_NAME_CHARS:
        raise InputError(f"A set needs a name of 1 to {MAX_NAME_CHARS} characters.")
    if len(type_set.types) > _MAX_TYPES:
        raise LimitError(f"A set may hold {_MAX_TYPES:,} types, not {len(type_set.types):,}.")
    for saved_type in type_set.types:
        if len(saved_type.name) > MAX_NAME_CHARS:
            raise LimitError(
                f"The name “{saved_type.name[:40]}…” is over {MAX_NAME_CHARS} characters."
            )
        if len(saved_type.description) > MAX_DESCRIPTION_CHARS:
            raise LimitError(
                f"The description of “{saved_type.name}” is over "
                f"{MAX_DESCRIPTION_CHARS:,} characters."
            )
