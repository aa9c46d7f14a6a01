"""Copies of the user's folder on storage that outlasts its disk, such as a Space's bucket.

A bucket may lose or delay any write. So a file is stored under the hash of its content, a snapshot
is a list of those that is written last, and nothing is restored until every hash has been checked.
"""

import hashlib
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from bioner_core import paths
from bioner_core.databases import WAIT_SECONDS, copy_database
from bioner_core.errors import BionerError, Notify, warn

FORMAT_VERSION = 1
_KEPT_SNAPSHOTS = 10
# Not caches, corpora or checkpoints, which can be made again.
_SAVED_PATTERNS = (
    *("users.json", "projects/*.sqlite", "type-sets/*.json", "models/[!.]*/*"),
    *("members/*/type-sets/*.json", "jobs/jobs.sqlite", "jobs/[0-9]*/*.*", "jobs/[0-9]*/data/**/*"),
    *("vocabularies/*/vocabulary.json", "vocabularies/*/index-*/[!.]*"),
)
_MARKER = ".snapshotted"
"""In a home that is as new as any snapshot. A wiped disk lacks it."""


class _Listing(BaseModel):
    format_version: int
    at: float
    files: dict[str, Annotated[str, Field(pattern="^[0-9a-f]{64}$")]]
    """Hashes, by path within the home."""


class Snapshots:
    def __init__(self, folder: Path) -> None:
        self._home, self._folder, self._contents = paths.home(), folder, folder / "contents"
        self._stored: dict[Path, tuple[object, str]] = {}
        self._last: _Listing | None = None
        self._lock = Lock()
        self.problem = ""
        """Why the latest try failed, if it did."""

    @property
    def last_at(self) -> float | None:
        return self._last.at if self._last else None

    def restore(self, notify: Notify = warn) -> None:
        """The newest whole snapshot, unless the home has outlived it. No file is replaced."""
        listed = self._listing_files()
        self._home.mkdir(parents=True, exist_ok=True)
        if listed and not (self._home / _MARKER).exists():
            for path in listed:
                if self._restored(path):
                    break
                notify(f"The snapshot {path} is incomplete, and was passed over.")
            else:
                # Going on would soon prune snapshots whose files may only be late.
                raise BionerError(
                    f"No snapshot in {self._folder} is whole. Start again in a minute, or move "
                    "that folder away to start with nothing."
                )
        (self._home / _MARKER).touch()

    def _restored(self, path: Path) -> bool:
        """Restores the files that are missing. False, with nothing changed, if any is damaged."""
        if not (listing := _read(path)):
            return False
        with TemporaryDirectory(prefix=".restoring-", dir=self._home) as staging:
            for name, digest in listing.files.items():
                copy = Path(staging, name).resolve()
                if not copy.is_relative_to(Path(staging).resolve()):
                    return False
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.touch(0o600)
                with suppress(FileNotFoundError):
                    shutil.copyfile(self._contents / digest, copy)
                if _hash_of(copy) != digest:
                    return False
            for name in listing.files:
                if not (target := self._home / name).exists():
                    target.parent.mkdir(parents=True, exist_ok=True)
                    Path(staging, name).rename(target)
        self._last = listing
        return True

    def take(self) -> None:
        """Unless nothing has changed. It is safe while curators work."""
        with self._lock:
            try:
                self._take()
                self.problem = ""
            except (OSError, sqlite3.Error, BionerError) as error:
                self.problem = str(error)
                warn(f"The snapshot failed: {error}")

    def _take(self) -> None:
        """Stores the files, and writes a new listing if any has changed."""
        self._contents.mkdir(parents=True, exist_ok=True)
        files, problems = {}, []
        for path in self._saved_files():
            name = path.relative_to(self._home).as_posix()
            try:
                files[name] = self._store(path)
            except (FileNotFoundError, sqlite3.Error) as error:
                # One damaged project must not end the snapshots of the rest.
                if path.exists():
                    problems.append(f"{name} cannot be copied ({error}).")
                    if digest := self._last_good_digest(name):
                        files[name] = digest
        if not self._last or files != self._last.files:
            listing = _Listing(format_version=FORMAT_VERSION, at=time.time(), files=files)
            # Numbered, and not dated, since another machine's clock may be behind.
            number = 1 + max((int(path.stem) for path in self._listing_files()), default=0)
            (self._folder / f"{number:010}.json").write_text(listing.model_dump_json(), "utf-8")
            self._last = listing
            self._prune()
        if problems:
            raise BionerError(" ".join(problems))

    def _last_good_digest(self, name: str) -> str | None:
        """The file's hash in the newest snapshot that has it, even one from before a restart."""
        listings = filter(None, [self._last, *map(_read, self._listing_files())])
        return next((listing.files[name] for listing in listings if name in listing.files), None)

    def _saved_files(self) -> Iterator[Path]:
        return (
            path
            for pattern in _SAVED_PATTERNS
            for path in self._home.glob(pattern)
            if path.is_file()
        )

    def _store(self, path: Path) -> str:
        """Copies the file into the snapshots, unless it is unchanged. Returns its hash."""
        stamp = _stamp_of(path)
        earlier, digest = self._stored.get(path, (None, ""))
        if stamp == earlier and (self._contents / digest).exists():
            return digest
        with TemporaryDirectory() as staging:
            copy = Path(staging, "copy")
            if path.suffix == ".sqlite":
                _copy_database(path, copy)
            else:
                shutil.copyfile(path, copy)
            target = self._contents / (digest := _hash_of(copy))
            if not target.exists() or _hash_of(target) != digest:
                shutil.copyfile(copy, target)
        self._stored[path] = stamp, digest
        return digest

    def _listing_files(self) -> list[Path]:
        """Each snapshot's listing file, newest first."""
        return sorted(self._folder.glob("[0-9]" * 10 + ".json"), reverse=True)

    def _prune(self) -> None:
        """Deletes old listings, and any contents that no remaining listing names."""
        listed = self._listing_files()
        for path in listed[_KEPT_SNAPSHOTS:]:
            path.unlink()
        # The bucket may not show the newest yet.
        kept = filter(None, [self._last, *map(_read, listed[:_KEPT_SNAPSHOTS])])
        needed = {digest for listing in kept for digest in listing.files.values()}
        for path in self._contents.iterdir():
            if path.name not in needed:
                path.unlink()


def _read(path: Path) -> _Listing | None:
    try:
        listing = _Listing.model_validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    if listing.format_version > FORMAT_VERSION:
        raise BionerError(f"A newer BioNER Workbench saved {path}. Upgrade to open it.")
    return listing


def _stamp_of(path: Path) -> object:
    """A database's latest edits may be in its log alone."""
    stats = [path.stat()]
    with suppress(FileNotFoundError):
        stats.append(Path(f"{path}-wal").stat())
    return [(status.st_size, status.st_mtime_ns) for status in stats if status.st_size]


def _copy_database(path: Path, target: Path) -> None:
    address = f"{path.absolute().as_uri()}?mode=rw"
    with closing(sqlite3.connect(address, WAIT_SECONDS, uri=True)) as source:
        copy_database(source, target)


def _hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
