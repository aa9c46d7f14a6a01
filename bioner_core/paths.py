"""Where things live: the files that ship with the program, and the user's own."""

import os
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).parent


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
