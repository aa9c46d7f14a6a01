"""One open project, as one person sees it."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from datetime import UTC, datetime
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from bioner_core.curation import schema
from bioner_core.curation.access import OWNER, Person, TeamRole, WantedDesk, seat_of
from bioner_core.curation.blindness import LAYERED_TABLES, narrow
from bioner_core.curation.settings import ProjectSettings
from bioner_core.databases import (
    WAIT_SECONDS,
    StorageError,
    migrate,
    storage_errors,
    use_write_ahead_log,
)
from bioner_core.errors import InputError

_SUBJECT = "The project's file"


def now() -> str:
    """To the microsecond, since writes are ordered by time and several fit in a millisecond."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


def text_hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


class Project:
    """Use it in a `with` block, on one thread. Any number may be open on one file."""

    def __init__(
        self,
        path: Path,
        person: Person | None = None,
        *,
        desk: WantedDesk = "whole",
        needs: TeamRole = "manager",
        update_gold: Callable[["Project"], None] | None = None,
    ) -> None:
        """Opening it fails unless the person has the role that it `needs`: see `access.py`.

        `update_gold` is run as it opens, unless the connection is to be a curator's own.
        """
        self.path, self._person = path, person or Person()
        self._desk, self._needs, self._update_gold = desk, needs, update_gold
        self.curator = self._person.name
        """The author of whatever is written."""

    def __enter__(self) -> Self:
        with storage_errors(_SUBJECT):
            # mode=rw, so that a project deleted meanwhile does not come back empty.
            address = f"{self.path.absolute().as_uri()}?mode=rw"
            self.db = sqlite3.connect(address, WAIT_SECONDS, isolation_level=None, uri=True)
            try:
                self._prepare()
            except BaseException:
                self.db.close()
                raise
        return self

    def __exit__(self, kind: Any, error: BaseException | None, trace: TracebackType | None) -> None:
        try:
            if not error and self.seat.desk == "own" and self.db.total_changes:
                self._pass_work_on()
        finally:
            self.db.close()
        if isinstance(error, sqlite3.Error):
            with storage_errors(_SUBJECT):
                raise error

    def _pass_work_on(self) -> None:
        """This connection is blind, so another updates the gold. If it fails, the next one does."""
        with suppress(StorageError), storage_errors(_SUBJECT):
            if self.value("SELECT 1 FROM unmerged LIMIT 1"):
                with Project(self.path, update_gold=self._update_gold):
                    pass

    def _prepare(self) -> None:
        self.db.row_factory = sqlite3.Row
        # FULL: an edit that is reported as saved survives a power cut too.
        for pragma in ("trusted_schema = 0", "foreign_keys = 1", "synchronous = FULL"):
            self.db.execute(f"PRAGMA {pragma}")
        migrate(self.db, schema.MIGRATIONS, self.path.name)
        use_write_ahead_log(self.db)
        if not self.value("SELECT 1 FROM layers WHERE curator = ?", OWNER):
            self.db.execute("INSERT OR IGNORE INTO layers (curator) VALUES (?)", [OWNER])
        self.seat = seat_of(self.db, self._person, self._desk, self._needs)
        # A layer holds one curator's decisions and progress, or the gold.
        self.layer = self.seat.layer
        if self._update_gold and self.seat.desk != "own":
            self._update_gold(self)
        narrow(self.db, self.seat)

    def in_layer(self, layer: int, *, author: str | None = None) -> "Project":
        """Another layer, on the same connection. It is empty unless the whole project is open."""
        other = copy(self)
        other.layer = layer
        other.curator = self.curator if author is None else author
        return other

    @property
    def id(self) -> str:
        return self.path.stem

    @property
    def settings(self) -> ProjectSettings:
        return ProjectSettings(self.db)

    @property
    def chars(self) -> int:
        return int(self.value("SELECT total(length(text)) FROM texts"))

    @contextmanager
    def transaction(self, *, writing: bool = True) -> Iterator[None]:
        """All or nothing, on one unchanging view of the project. Transactions may nest."""
        if self.db.in_transaction:
            yield
            return
        self.db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        with self.db:
            yield

    def rows(self, query: str, *values: Any) -> list[sqlite3.Row]:
        return self.db.execute(query, values).fetchall()

    def value(self, query: str, *values: Any) -> Any:
        """The first column of the first row, or None if there is no row."""
        rows = self.rows(query, *values)
        return rows[0][0] if rows else None

    def insert(self, table: str, *, replace: bool = False, **columns: Any) -> int:
        """`table` and the columns' names come from the code, never from a user."""
        verb = "REPLACE" if replace else "INSERT"
        placeholders = ", ".join("?" * len(columns))
        # In a member's connection, these names alone stand for views that cannot be written to.
        table = f"main.{table}" if table in LAYERED_TABLES else table
        query = f"{verb} INTO {table} ({', '.join(columns)}) VALUES ({placeholders})"
        return self.db.execute(query, list(columns.values())).lastrowid or 0

    def text(self, document: int) -> str:
        text: str | None = self.value("SELECT text FROM texts WHERE document = ?", document)
        if text is None and self.seat.desk != "whole":
            raise InputError("This document is not in your queue, or no longer.")
        if text is None:
            raise InputError("This document is no longer in the project.")
        return text

    def remove_document(self, document: int) -> None:
        """Permanently, along with every suggestion and decision in it."""
        self.db.execute("DELETE FROM documents WHERE id = ?", [document])
