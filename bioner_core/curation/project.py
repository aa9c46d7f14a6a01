"""One open project, as one curator sees it."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from bioner_core.curation import schema
from bioner_core.curation.settings import ProjectSettings
from bioner_core.databases import WAIT_SECONDS, migrate, storage_errors, use_write_ahead_log
from bioner_core.errors import InputError

OWNER = "owner"
"""A single user's name as a curator. It is fixed, so a backup opens the same on any machine."""
_SUBJECT = "The project's file"


def now() -> str:
    """To the microsecond, since writes are ordered by time and several fit in a millisecond."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


def text_hash(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()


class Project:
    """Use it in a `with` block, on one thread. Any number may be open on one file."""

    def __init__(self, path: Path, curator: str = OWNER) -> None:
        self.path, self.curator = path, curator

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
        self.db.close()
        if isinstance(error, sqlite3.Error):
            with storage_errors(_SUBJECT):
                raise error

    def _prepare(self) -> None:
        self.db.row_factory = sqlite3.Row
        # FULL: an edit that is reported as saved survives a power cut too.
        for pragma in ("trusted_schema = 0", "foreign_keys = 1", "synchronous = FULL"):
            self.db.execute(f"PRAGMA {pragma}")
        migrate(self.db, schema.MIGRATIONS, self.path.name)
        use_write_ahead_log(self.db)
        # A layer holds one curator's decisions and progress.
        layer_query = "SELECT id FROM layers WHERE curator = ?"
        if self.value(layer_query, self.curator) is None:
            self.db.execute("INSERT OR IGNORE INTO layers (curator) VALUES (?)", [self.curator])
        self.layer: int = self.value(layer_query, self.curator)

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
        query = f"{verb} INTO {table} ({', '.join(columns)}) VALUES ({placeholders})"
        return self.db.execute(query, list(columns.values())).lastrowid or 0

    def text(self, document: int) -> str:
        text: str | None = self.value("SELECT text FROM texts WHERE document = ?", document)
        if text is None:
            raise InputError("This document is no longer in the project.")
        return text

    def remove_document(self, document: int) -> None:
        """Permanently, along with every suggestion and decision in it."""
        self.db.execute("DELETE FROM documents WHERE id = ?", [document])
