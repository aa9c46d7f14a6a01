"""What the SQLite files share: migrations, checked copies, and errors that a user can act on."""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from bioner_core.errors import BionerError, InputError

APPLICATION_ID = 0x42694E52
WAIT_SECONDS = 30
"""For another connection's lock."""
_RETRY_SECONDS = 0.01


class StorageError(BionerError):
    """A file could not be read or written. The same request may succeed later."""


def is_our_database(path: Path) -> bool:
    """Whether the file begins as a project or its backup does."""
    with path.open("rb") as file:
        header = file.read(72)
    return header.startswith(b"SQLite format 3") and header[68:] == APPLICATION_ID.to_bytes(4)


def migrate(connection: sqlite3.Connection, migrations: Sequence[str], source: str) -> None:
    """Bring a file up to date, whole or not at all. Any number of processes may try at once."""
    if _version(connection, len(migrations), source) == len(migrations):
        return
    connection.execute("BEGIN IMMEDIATE")
    with connection:
        # Read again under the lock, since another process may have migrated the file meanwhile.
        for script in migrations[_version(connection, len(migrations), source) :]:
            for statement in _statements(script):
                connection.execute(statement)
        connection.execute(f"PRAGMA user_version = {len(migrations)}")
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")


def _version(connection: sqlite3.Connection, newest_known: int, source: str) -> int:
    version: int = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > newest_known:
        raise InputError("A newer BioNER Workbench saved this. Upgrade to open it.", source=source)
    return version


def _statements(script: str) -> Iterator[str]:
    """One by one, because `executescript` would first commit, and so give up the lock."""
    statement = ""
    for piece in script.split(";"):
        statement += f"{piece};"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement


def use_write_ahead_log(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for the lock that this needs, so it is tried again here."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(_RETRY_SECONDS)


def check_whole(connection: sqlite3.Connection) -> None:
    (verdict,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise sqlite3.DatabaseError(verdict.splitlines()[-1])


def copy_database(
    source: sqlite3.Connection,
    target: Path,
    check: Callable[[sqlite3.Connection], None] = check_whole,
) -> None:
    """One closed file, safe to make while others write. Damaged pages copy too, hence `check`."""
    with closing(sqlite3.connect(target)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")
        check(copy)


@contextmanager
def storage_errors(subject: str) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        # Our own checks raise errors that have no name.
        is_failed_check = type(error) is sqlite3.DatabaseError
        name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT" if is_failed_check else "")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            raise StorageError(f"The disk is full or cannot be written to ({error}).") from error
        if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise StorageError(f"{subject} is damaged ({error}).") from error
        raise StorageError(f"{subject} cannot be used ({error}).") from error
