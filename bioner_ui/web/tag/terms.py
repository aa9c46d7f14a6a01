"""The fold-out for a terms file. The page holds the upload's path, and each run reads the file."""

import time
from pathlib import Path
from typing import Any

import gradio as gr

from bioner_core.errors import BionerError, InputError, Notify
from bioner_core.linking.terms import NEVER, Terms, read_terms
from bioner_core.text.plurals import counted
from bioner_ui.web.caller import Caller, handler
from bioner_ui.web.error_messages import problem_text
from bioner_ui.web.files import uploads_together

TITLE = "Your own terms"
HELP = (
    "Names that are always marked, or never are, whatever the model finds. Give a CSV or Excel "
    f"file with the columns “term”, “type” and perhaps “id”. The type “{NEVER}” means never."
)


def uploaded_terms(caller: Caller, upload: str, notify: Notify) -> Terms:
    with uploads_together(caller, [upload]) as (path,):
        caller.quota.check_size(path.stat().st_size, "This terms file")
        terms = read_terms(path, notify, name=path.name)
    # An Excel file is packed, and so may hold far more than its size.
    caller.quota.check_size(sum(len(cell) for row in terms.rows for cell in row), "This terms file")
    return terms


def terms_in_use(caller: Caller, upload: str) -> Terms:
    if not upload:
        return Terms()
    try:
        # Its notices were shown when it was chosen.
        return uploaded_terms(caller, upload, lambda notice: None)
    except BionerError as error:
        raise InputError(f"{Path(upload).name}, under “{TITLE}”: {error}") from error


@handler
def choose_terms(caller: Caller, chosen: dict[str, Any], in_use: str) -> tuple[Any, ...]:
    """The upload in use, the fold-out, its status, and the two buttons that need terms."""
    notices: list[str] = []
    try:
        terms = uploaded_terms(caller, chosen["path"], notices.append)
    except Exception as error:
        message = f"The terms in {Path(in_use).name} are still in use." if in_use else ""
        status = {"message": message, "error": problem_text(error), "at": time.time()}
        return gr.skip(), gr.skip(), status, gr.skip(), gr.skip()
    name, never = Path(chosen["path"]).name, sum(row.type == NEVER for row in terms.rows)
    message = f"{name} has {counted(len(terms) - never, 'term')} to mark"
    message += f", and {never:,} never to mark." if never else "."
    return _showing(chosen["path"], f"{TITLE}: {name}", {"message": message, "notices": notices})


@handler
def drop_terms(caller: Caller) -> tuple[Any, ...]:
    return _showing("", TITLE, {})


def _showing(upload: str, title: str, status: dict[str, Any]) -> tuple[Any, ...]:
    buttons = [gr.update(visible=bool(upload)) for _ in range(2)]
    return upload, gr.update(label=title), status | {"at": time.time()}, *buttons
