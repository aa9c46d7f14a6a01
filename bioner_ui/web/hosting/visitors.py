"""A stranger's private workspace, with its sample project, its allowances and its end."""

import os
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

from gradio.utils import get_upload_folder

from bioner_core import paths
from bioner_core.curation import tagging
from bioner_core.curation.importing import Importer
from bioner_core.curation.workspace import Workspace, back_up
from bioner_core.errors import BionerError
from bioner_core.limits import Limits
from bioner_core.models.registry import load
from bioner_ui.web.hosting.fair_use import BusyError, Lanes, Rate, Result
from bioner_ui.web.page import examples

_REQUESTS = Rate("That is too many requests for a shared demo.")
_WORK = Rate("You have used your share of this demo's computer for now.")
_LANES = Lanes()
_SAVED_MINUTES = 3
# A class may share one address, and a script may take any number of cookies.
_VISITORS_AT_AN_ADDRESS = 10
_SPARE_DISK_BYTES = 2**30
_FOLDERS_LOCK = Lock()


@dataclass(frozen=True, slots=True)
class Visitor:
    key: str
    """Names its folders. It is empty for a client that keeps no cookies, which can only tag."""
    address: str

    @property
    def folder(self) -> Path:
        folder = _workspaces() / self._needed_key()
        with _FOLDERS_LOCK:
            if not folder.exists():
                _check_disk()
                with TemporaryDirectory(prefix=".", dir=folder.parent) as staging:
                    (sample := Path(staging, "sample")).write_bytes(sample_project())
                    Workspace(made := Path(staging, "made")).restore(sample)
                    made.rename(folder)
            os.utime(folder)
        return folder

    @property
    def has_folder(self) -> bool:
        return bool(self.key) and (_workspaces() / self.key).exists()

    @property
    def uploads(self) -> Path:
        return _uploads() / self._needed_key()

    def _needed_key(self) -> str:
        if not self.key:
            raise BionerError(
                "A workspace needs a cookie. Allow it, or open the demo in a new tab."
            )
        return self.key

    def check_room(self, added_bytes: int = 0) -> None:
        _check_disk()
        most = Limits.from_environment().public_workspace_bytes
        if (
            added_bytes + sum(size_of(self.folder / own) for own in ("projects", "type-sets"))
            > most
        ):
            raise BionerError(
                f"Your workspace is full: it may hold {most:,} bytes. "
                "Download a project's backup, then delete that project."
            )

    def count_request(self) -> None:
        allowed = Limits.from_environment().public_minute_requests
        self._spend(_REQUESTS, 1, each_minute=allowed, most=allowed)

    def count_work(self, seconds: float) -> None:
        limits = Limits.from_environment()
        allowed = limits.public_minute_seconds
        most = max(_SAVED_MINUTES * allowed, limits.public_request_seconds + 1)
        self._spend(_WORK, seconds, each_minute=allowed, most=most)

    def _spend(self, rate: Rate, amount: float, *, each_minute: float, most: float) -> None:
        rate.spend(self.key or self.address, amount, each_minute=each_minute, most=most)
        share = amount / _VISITORS_AT_AN_ADDRESS
        rate.spend(f"all at {self.address}", share, each_minute=each_minute, most=most)

    def in_turn(self, seconds: float, work: Callable[[], Result]) -> Result:
        return _LANES.run(self.key or self.address, seconds, work)


def visitors_limits() -> Limits:
    """No upload is larger than a workspace, packed or not."""
    limits = Limits.from_environment()
    most = limits.public_workspace_bytes
    return replace(
        limits,
        upload_bytes=min(limits.upload_bytes, most),
        unpacked_bytes=min(limits.unpacked_bytes, most),
    )


@cache
def sample_project() -> bytes:
    """Its backup, so that it is tagged only once."""
    tagger = load("default")
    with (
        TemporaryDirectory() as folder,
        Workspace(Path(folder)).create("Sample", with_ids=True) as project,
    ):
        Importer(project).add(examples().values(), source="examples")
        while tagging.tag_next(project, lambda name: tagger):
            pass
        back_up(project, backup := Path(folder, "backup"))
        return backup.read_bytes()


def remove_expired() -> None:
    oldest = time.time() - Limits.from_environment().public_idle_seconds
    for folder in (*_workspaces().iterdir(), *_uploads().glob("*")):
        with _FOLDERS_LOCK, suppress(FileNotFoundError):
            if folder.stat().st_mtime < oldest:
                shutil.rmtree(folder, ignore_errors=True)


def size_of(folder: Path) -> int:
    size = 0
    for path in folder.rglob("*"):
        # SQLite's side files come and go.
        with suppress(FileNotFoundError):
            size += path.stat().st_size
    return size


def _check_disk() -> None:
    if shutil.disk_usage(_workspaces()).free < _SPARE_DISK_BYTES:
        raise BusyError("The demo's disk is full. Tagging still works; try the rest later.")


def _workspaces() -> Path:
    (folder := paths.home() / "cache" / "visitors").mkdir(parents=True, exist_ok=True)
    return folder


def _uploads() -> Path:
    """Gradio's own components take files only from within its folder."""
    return Path(get_upload_folder()).resolve() / "visitors"
