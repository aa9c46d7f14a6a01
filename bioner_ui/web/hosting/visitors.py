"""A public demo's visitor has a private workspace with two sample projects, and it expires."""

import os
import shutil
import time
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
from bioner_ui.web.hosting.fair_use import BusyError
from bioner_ui.web.page import examples
from bioner_ui.web.sample_team import add_sample_team

_SPARE_DISK_BYTES = 2**30
_FOLDERS_LOCK = Lock()


@dataclass(frozen=True, slots=True)
class Visitor:
    key: str
    """Names its folders. It is empty for a client that keeps no cookies, which can only tag."""
    address: str

    @property
    def folder(self) -> Path:
        """The workspace, made on first use. Each use puts off its expiry."""
        folder = _workspaces() / self._needed_key()
        with _FOLDERS_LOCK:
            if not folder.exists():
                check_disk()
                with TemporaryDirectory(prefix=".", dir=folder.parent) as staging:
                    backup, workspace = Path(staging, "sample"), Path(staging, "workspace")
                    backup.write_bytes(sample_project())
                    Workspace(workspace).restore(backup)
                    add_sample_team(Workspace(workspace))
                    workspace.rename(folder)
            os.utime(folder)
        return folder

    @property
    def has_folder(self) -> bool:
        return bool(self.key) and (_workspaces() / self.key).exists()

    @property
    def uploads(self) -> Path:
        return private_uploads() / self._needed_key()

    def _needed_key(self) -> str:
        if not self.key:
            raise BionerError(
                "A workspace needs a cookie. Allow it, or open the demo in a new tab."
            )
        return self.key


def visitors_limits() -> Limits:
    """The usual limits, but no upload may exceed a workspace, nor a PDF the time of a request."""
    limits = Limits.from_environment()
    workspace_bytes = limits.public_workspace_bytes
    return replace(
        limits,
        upload_bytes=min(limits.upload_bytes, workspace_bytes),
        unpacked_bytes=min(limits.unpacked_bytes, workspace_bytes),
        pdf_seconds=min(limits.pdf_seconds, limits.public_request_seconds),
    )


@cache
def sample_project() -> bytes:
    """The sample project's backup. Each visitor restores it, so it is tagged only once."""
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
    for folder in (*_workspaces().iterdir(), *private_uploads().glob("*")):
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


def check_disk() -> None:
    if shutil.disk_usage(_workspaces()).free < _SPARE_DISK_BYTES:
        raise BusyError("The demo's disk is full. Tagging still works; try the rest later.")


def _workspaces() -> Path:
    (folder := paths.home() / "cache" / "visitors").mkdir(parents=True, exist_ok=True)
    return folder


def private_uploads() -> Path:
    """Each visitor and member has a folder here. Gradio takes files only from within its own."""
    return Path(get_upload_folder()).resolve() / "visitors"
