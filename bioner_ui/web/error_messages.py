"""How an error is worded for the page. Every tab's errors pass through here."""

import logging
import re
from tempfile import gettempdir

from gradio.utils import get_upload_folder

from bioner_core import paths
from bioner_core.errors import BionerError

EXPECTED_ERRORS = (BionerError, OSError)
"""The user can put these right. Any other is a fault in this program."""
_SLASH = r"[/\\]"
# As `tempfile` names a folder. The engine's own, in the user's folder, are hidden: `.saving-…`.
_RANDOM_NAME = r"[a-z0-9_]{8}"
# Looked up at import, since that writes a test file, which would fail once the disk is full.
_TEMPORARY_FOLDER = gettempdir()


def problem_text(error: Exception) -> str:
    """What the page says. A fault is logged, and not quoted: its text is not meant for users."""
    if not isinstance(error, EXPECTED_ERRORS):
        logging.getLogger(__name__).error("A request from the page failed.", exc_info=error)
        return (
            f"BioNER Workbench met a fault of its own ({type(error).__name__}). "
            "The server's log has the details."
        )
    text = str(error)
    if isinstance(error, OSError) and error.strerror:
        text = f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    # A lone surrogate, as in an undecodable file name, cannot be sent as JSON.
    return without_temporary_folders(text).encode(errors="replace").decode()


def without_temporary_folders(text: str) -> str:
    """A user knows an upload by its name, and not by where the server has put it."""
    temporary, uploads, home = (
        re.escape(str(folder)) for folder in (_TEMPORARY_FOLDER, get_upload_folder(), paths.home())
    )
    folders = (
        rf"{uploads}(?:{_SLASH}visitors{_SLASH}\w+)?{_SLASH}[0-9a-f]{{16,}}",
        rf"{temporary}{_SLASH}tmp{_RANDOM_NAME}(?:{_SLASH}\.\d+)?",
        rf"{home}(?:{_SLASH}[\w-]+)*?{_SLASH}"
        rf"(?:\.[a-z]+-{_RANDOM_NAME}|downloads{_SLASH}[0-9a-f]{{32}})",
    )
    return re.sub(rf"(?:{'|'.join(folders)}){_SLASH}", "", text)
