"""Where things live: the files that ship with the program, and the user's own."""

import errno
import math
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO, cast
from uuid import uuid4

from platformdirs import user_data_path

from bioner_core.errors import BionerError

_PACKAGE = Path(__file__).parent
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_ABANDONED_SECONDS = 24 * 3600


def bundled(relative: str) -> Path:
    """A shipped file or folder, such as `assets/models` or `training/recipes`.

    A wheel carries these inside the package; a checkout has them at its root.
    """
    installed = _PACKAGE / "_bundled"
    return (installed if installed.is_dir() else _PACKAGE.parent) / relative


def home() -> Path:
    """The folder for projects, jobs, trained models and caches. It may not exist yet."""
    chosen = os.environ.get("BIONER_HOME")
    return Path(chosen).expanduser() if chosen else user_data_path("bioner", appauthor=False)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `target` only if the block succeeds.

    A file that is replaced keeps its mode.
    """
    if _is_device(target):
        with _errors_naming(target, target):
            yield target
        return
    real = target.resolve()
    temporary = real.with_name(f".{uuid4().hex}.part")
    try:
        with _errors_naming(target, temporary):
            if real.exists():
                # The old file may be private, so nobody else reads the new one meanwhile.
                temporary.touch(0o600)
            yield temporary
            with suppress(FileNotFoundError, PermissionError):
                _copy_access(real, temporary)
            temporary.replace(real)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def writing_whole(target: Path) -> Iterator[BinaryIO]:
    """Like `replacing`, for long work. Until the end it has no name, so a kill leaves no file."""
    if _is_device(target):
        with _errors_naming(target, target), target.open("wb") as device:
            yield device
        return
    folder = target.resolve().parent
    if not all(os.access(path, os.W_OK) for path in (target, folder) if path.exists()):
        raise BionerError(f"{target} cannot be written: it, or its folder, is read-only.")
    remove_unfinished(folder, older_than_seconds=_ABANDONED_SECONDS)
    with _errors_naming(target, folder), TemporaryFile(dir=folder) as unnamed:
        yield cast(BinaryIO, unnamed)
        unnamed.seek(0)
        with replacing(target) as temporary, temporary.open("wb") as file:
            shutil.copyfileobj(unnamed, file)


def remove_unfinished(folder: Path, *, older_than_seconds: float = -math.inf) -> None:
    """What killed processes left there of files that they were `replacing`."""
    for path in folder.glob(f".{'[0-9a-f]' * 32}.part"):
        # Another process may finish it meanwhile, or another user own it.
        with suppress(FileNotFoundError, PermissionError):
            if time.time() - path.stat().st_mtime > older_than_seconds:
                path.unlink()


def _is_device(target: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, must stay what it is. A folder is refused."""
    if target.is_dir():
        raise BionerError(f"{target} is a folder. Name a file to write.")
    if not target.parent.is_dir():
        raise BionerError(f"{target} cannot be written: there is no folder {target.parent}.")
    return target.exists() and not target.is_file()


def _copy_access(old: Path, new: Path) -> None:
    shutil.copymode(old, new)
    if hasattr(os, "chown"):
        # The group first, since anyone may hand a file to a group of their own.
        os.chown(new, -1, old.stat().st_gid)
        os.chown(new, old.stat().st_uid, -1)


@contextmanager
def _errors_naming(target: Path, temporary: Path) -> Iterator[None]:
    """A failed write names the file that was asked for, in place of none or a temporary one."""
    try:
        yield
    except OSError as error:
        if error.filename == str(temporary) or (not error.filename and error.errno in _NO_ROOM):
            raise OSError(error.errno, error.strerror, str(target)) from None
        raise
