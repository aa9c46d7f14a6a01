"""A folder of projects: creating, finding, renaming, deleting, backing up and restoring them."""

import hashlib
import json
import re
import shutil
import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import get_args
from uuid import uuid4

from bioner_core import paths
from bioner_core.curation.access import (
    NoProjectError,
    Person,
    RoleError,
    TeamRole,
    WantedDesk,
    is_at_least,
)
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import ProjectType, save_types
from bioner_core.curation.schema import has_our_tables
from bioner_core.curation.sections import partly_finished_count
from bioner_core.curation.tagging import drop_waiting
from bioner_core.curation.team.members import members
from bioner_core.curation.team.merging import merge_waiting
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
    role: TeamRole


class Workspace:
    """A project's file is named by a random id, so any name is safe and renaming moves nothing."""

    def __init__(self, folder: Path | None = None, person: Person | None = None) -> None:
        """It holds only the projects that the person may open. By default they are the owner."""
        self.folder = (folder or paths.home()) / "projects"
        self.person = person or Person()

    def projects(
        self, notify: Notify = warn, *, needs: TeamRole = "curator"
    ) -> list[ProjectListing]:
        """Those in which the person has that role, or a higher one."""
        listings = []
        for path in self.folder.glob("*.sqlite"):
            try:
                listings.append(self._listing(path.stem))
            except NoProjectError:
                continue
            except BionerError as error:
                if self.person.is_administrator:
                    notify(f"{path} cannot be opened. {error}")
        allowed = (listing for listing in listings if is_at_least(listing.role, needs))
        return sorted(allowed, key=lambda listing: listing.name.casefold())

    def _listing(self, project_id: str) -> ProjectListing:
        """A curator's counts are of their own work. Anyone else's are of the gold."""
        try:
            with self.project(project_id, needs="reviewer") as project:
                return _listing_of(project)
        except RoleError:
            with self.project(project_id, desk="own", needs="curator") as project:
                return _listing_of(project)

    def project(
        self, project_id: str, *, desk: WantedDesk = "whole", needs: TeamRole = "manager"
    ) -> Project:
        """Unless the call says otherwise, it is for managers alone, and shows them everything."""
        path = self._path(project_id)
        if not re.fullmatch(r"[\w-]+", project_id) or not path.is_file():
            raise NoProjectError
        return Project(path, self.person, desk=desk, needs=needs, update_gold=merge_waiting)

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
        path, name = self._new_path(), self._free_name(name)
        with paths.replacing(path) as temporary:
            temporary.touch()
            with Project(temporary) as project, project.transaction():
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
        return self.project(path.stem)

    def rename(self, project: Project, name: str) -> None:
        project.settings.name = self._free_name(name, unless=project.id)

    def delete(self, project_id: str) -> None:
        project = self.project(project_id)
        # Opening it checks the role. An administrator may delete one that is too damaged to open.
        with nullcontext() if self.person.is_administrator else project:
            path = project.path
        for ending in ("", "-wal", "-shm"):
            Path(f"{path}{ending}").unlink(missing_ok=True)
        for index in self.indexes_folder.glob(f"project-{path.stem}-*"):
            shutil.rmtree(index, ignore_errors=True)

    @property
    def indexes_folder(self) -> Path:
        """Explore's indexes. A project's hold its sentences, and so are deleted with it."""
        return self.folder.parent / "cache" / "findings"

    def restore(self, backup: Path, *, name: str | None = None, notify: Notify = warn) -> Project:
        """Adds the backup as a new project. No existing project is replaced."""
        path = self._new_path()
        if not is_our_database(backup):
            raise InputError("This is not a project's backup.", source=backup.name)
        with paths.replacing(path) as temporary:
            shutil.copyfile(backup, temporary)
            try:
                with Project(temporary) as project:
                    if not has_our_tables(project.db):
                        raise StorageError("It is damaged, or another program has changed it.")
                    _check_contents(project.db)
                    chosen = (
                        self._free_name(name) if name else self.numbered_name(project.settings.name)
                    )
                    project.settings.name = chosen
                    _forget_servers(project, notify)
                    _tell_of_team(project, notify)
            except (StorageError, InputError) as error:
                problem = getattr(error, "problem", error)
                raise InputError(f"It cannot be restored. {problem}", source=backup.name) from None
        return self.project(path.stem)

    def _path(self, project_id: str) -> Path:
        return self.folder / f"{project_id}.sqlite"

    def check_may_add(self) -> None:
        if not self.person.is_administrator:
            raise RoleError("Only an administrator can add a project.")

    def _new_path(self) -> Path:
        self.check_may_add()
        self.folder.mkdir(parents=True, exist_ok=True)
        return self._path(uuid4().hex)

    def _taken_names(self, unless: str = "") -> set[str]:
        listings = Workspace(self.folder.parent).projects(lambda notice: None)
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


def _listing_of(project: Project) -> ProjectListing:
    query = "SELECT count(*) FROM progress WHERE layer = ? AND status = 'finished'"
    return ProjectListing(
        id=project.id,
        name=project.settings.name,
        documents=project.value("SELECT count(*) FROM documents"),
        finished=project.value(query, project.layer),
        partly_finished=partly_finished_count(project),
        role=project.seat.role,
    )


def _tell_of_team(project: Project, notify: Notify) -> None:
    """A name may belong to somebody else on this server."""
    project.db.execute("DELETE FROM invitations")
    team = members(project)
    if names := [each.name for each in team if each.kind == "account" and not each.has_left]:
        notify(f"Whoever signs in here as one of its members can open it: {', '.join(names)}.")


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
    for (content,) in connection.execute("SELECT content FROM release_parts"):
        try:
            zlib.decompress(content)
        except (zlib.error, TypeError):
            raise sqlite3.DatabaseError("one of its releases") from None
    for table, column in (("texts", "details"), ("origins", "meta"), ("edits", "edit")):
        for (stored,) in connection.execute(f"SELECT CAST({column} AS BLOB) FROM {table}"):
            try:
                json.loads(stored)
            except ValueError:
                raise sqlite3.DatabaseError(f"a row of its {table}") from None
