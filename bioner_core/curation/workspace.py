"""A folder of projects: creating, finding, renaming, deleting, backing up and restoring them."""

import hashlib
import json
import re
import shutil
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import get_args
from uuid import uuid4

from bioner_core import paths
from bioner_core.curation.project import OWNER, Project
from bioner_core.curation.project_types import ProjectType, save_types
from bioner_core.curation.schema import has_our_tables
from bioner_core.curation.sections import partly_finished_count
from bioner_core.curation.tagging import drop_waiting
from bioner_core.databases import (
    StorageError,
    check_whole,
    copy_database,
    is_our_database,
    storage_errors,
)
from bioner_core.documents import EntityType
from bioner_core.entity_types import COMMON_TYPES
from bioner_core.errors import BionerError, InputError, Notify, warn
from bioner_core.models.method_table import Role
from bioner_core.models.remote_names import is_served

BACKUP_SUFFIX = ".bioner"
_MAX_NAME_CHARS = 100


@dataclass(frozen=True, slots=True)
class ProjectListing:
    id: str
    name: str
    documents: int
    finished: int
    partly_finished: int
    """Unfinished documents that have a finished section."""


class Workspace:
    """A project's file is named by a random id, so any name is safe and renaming moves nothing."""

    def __init__(self, folder: Path | None = None, curator: str = OWNER) -> None:
        self.folder = (folder or paths.home()) / "projects"
        self.curator = curator

    def projects(self, notify: Notify = warn) -> list[ProjectListing]:
        listings = []
        for path in self.folder.glob("*.sqlite"):
            try:
                with Project(path, self.curator) as project:
                    total = project.value("SELECT count(*) FROM documents")
                    finished = project.value(
                        "SELECT count(*) FROM progress WHERE layer = ? AND status = 'finished'",
                        project.layer,
                    )
                    name, partly = project.settings.name, partly_finished_count(project)
                    listings.append(ProjectListing(path.stem, name, total, finished, partly))
            except BionerError as error:
                notify(f"{path} cannot be opened. {error}")
        return sorted(listings, key=lambda listing: listing.name.casefold())

    def project(self, project_id: str) -> Project:
        path = self._path(project_id)
        if not re.fullmatch(r"[\w-]+", project_id) or not path.is_file():
            raise InputError("This project no longer exists.")
        return Project(path, self.curator)

    def named(self, name: str) -> Project:
        listings = self.projects()
        for listing in listings:
            if listing.name.casefold() == name.strip().casefold():
                return self.project(listing.id)
        known = ", ".join(listing.name for listing in listings) or "none yet"
        raise InputError(f"There is no project “{name}”. Projects: {known}.")

    def create(
        self,
        name: str,
        *,
        types: Sequence[EntityType] = COMMON_TYPES,
        model: str = "default",
        with_ids: bool = False,
    ) -> Project:
        """`with_ids` gives each common type, now or later, its bundled vocabulary."""
        name, path = self._free_name(name), self._new_path()
        with paths.replacing(path) as temporary:
            temporary.touch()
            with Project(temporary, self.curator) as project, project.transaction():
                project.settings.name = name
                project.settings.model = model
                project.settings.uses_default_vocabularies = with_ids
                save_types(
                    project,
                    [
                        ProjectType(name=given.name, description=given.description)
                        for given in types
                    ],
                )
        return Project(path, self.curator)

    def rename(self, project: Project, name: str) -> None:
        project.settings.name = self._free_name(name, unless=project.id)

    def delete(self, project_id: str) -> None:
        path = self.project(project_id).path
        for ending in ("", "-wal", "-shm"):
            Path(f"{path}{ending}").unlink(missing_ok=True)

    def restore(self, backup: Path, *, name: str | None = None, notify: Notify = warn) -> Project:
        """Adds the backup as a new project. No existing project is replaced."""
        path = self._new_path()
        if not is_our_database(backup):
            raise InputError("This is not a project's backup.", source=backup.name)
        with paths.replacing(path) as temporary:
            shutil.copyfile(backup, temporary)
            try:
                with Project(temporary, self.curator) as project:
                    if not has_our_tables(project.db):
                        raise StorageError("It is damaged, or another program has changed it.")
                    _check_contents(project.db)
                    chosen = (
                        self._free_name(name) if name else self.numbered_name(project.settings.name)
                    )
                    project.settings.name = chosen
                    _forget_servers(project, notify)
            except (StorageError, InputError) as error:
                problem = getattr(error, "problem", error)
                raise InputError(f"It cannot be restored. {problem}", source=backup.name) from None
        return Project(path, self.curator)

    def _path(self, project_id: str) -> Path:
        return self.folder / f"{project_id}.sqlite"

    def _new_path(self) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        return self._path(uuid4().hex)

    def _taken_names(self, unless: str = "") -> set[str]:
        listings = self.projects(lambda notice: None)
        return {listing.name.casefold() for listing in listings if listing.id != unless}

    def _free_name(self, name: str, *, unless: str = "") -> str:
        name = " ".join(name.split())
        if not 0 < len(name) <= _MAX_NAME_CHARS:
            raise InputError(f"A project needs a name of 1 to {_MAX_NAME_CHARS} characters.")
        if name.casefold() in self._taken_names(unless):
            raise InputError(f"There is a project called “{name}” already.")
        return name

    def numbered_name(self, name: str) -> str:
        """The name, with a number added if it is taken: “Trials (2)”."""
        taken = self._taken_names()
        names = (name if number == 1 else f"{name} ({number})" for number in count(1))
        return next(name for name in names if name.casefold() not in taken)


def _forget_servers(project: Project, notify: Notify) -> None:
    """Somebody else's backup must not choose where this user's text and key are sent."""
    settings, used_server = project.settings, False
    for role in get_args(Role):
        if is_served(settings.model_for(role)):
            settings.set_model_for(role, "")
            used_server = True
    if is_served(settings.describing_model):
        settings.describing_model = ""
        used_server = True
    if is_served(str(settings.earlier_models)):
        settings.earlier_models = ()
        used_server = True
    if used_server:
        notify("The backup used a model on a server. To use it here, choose it again.")
    for (model,) in project.rows("SELECT DISTINCT model FROM tagging_queue"):
        if is_served(str(model)):
            notify(drop_waiting(project, model))


def back_up(project: Project, target: Path) -> None:
    """Safe to make while curators work. It replaces `target` only once it has been checked."""
    if target.is_file() and target.stat().st_size and not is_our_database(target):
        raise InputError(
            "This file is not a backup, so it is not replaced by one. "
            f"Choose another name, such as one that ends in {BACKUP_SUFFIX}.",
            source=str(target),
        )
    try:
        with storage_errors("The project's file"), paths.replacing(target) as temporary:
            copy_database(project.db, temporary, _check_contents)
    except StorageError as error:
        kept = f", and {target.name} is as it was" if target.exists() else ""
        raise StorageError(f"{error} No backup was made{kept}.") from error


def _check_contents(connection: sqlite3.Connection) -> None:
    """SQLite checks the file's structure, which damage inside a long value leaves whole."""
    check_whole(connection)
    texts = """SELECT name, CAST(text AS BLOB), text_hash
        FROM documents LEFT JOIN texts ON id = document"""
    for name, text, digest in connection.execute(texts):
        if hashlib.sha256(text or b"").digest() != digest:
            raise sqlite3.DatabaseError(f"the text of document {name}")
    for table, column in (("texts", "details"), ("origins", "meta"), ("edits", "edit")):
        for (stored,) in connection.execute(f"SELECT CAST({column} AS BLOB) FROM {table}"):
            try:
                json.loads(stored)
            except ValueError:
                raise sqlite3.DatabaseError(f"a row of its {table}") from None
