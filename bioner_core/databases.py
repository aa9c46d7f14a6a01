"""What the SQLite files share: migrations, and errors that a user can act on."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bioner_core.errors import BionerError, InputError

APPLICATION_ID = 0x42694E52


class StorageError(BionerError):
    """A file could not be read or written. The same request may succeed later."""


def migrate(connection: sqlite3.Connection, migrations: Sequence[str], source: str) -> None:
    """Bring a file up to date. Each migration happens whole, or not at all."""
    version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > len(migrations):
        raise InputError("A newer BioNER Workbench saved this. Upgrade to open it.", source=source)
    for number, script in enumerate(migrations[version:], start=version + 1):
        stamps = f"PRAGMA user_version = {number}; PRAGMA application_id = {APPLICATION_ID};"
        connection.executescript(f"BEGIN IMMEDIATE; {script} {stamps} COMMIT;")


@contextmanager
def storage_errors(subject: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise StorageError(f"The disk is full or cannot be written to ({error}).") from error
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise StorageError(f"{subject} is damaged ({error}).") from error
        raise StorageError(f"{subject} cannot be used ({error}).") from error
