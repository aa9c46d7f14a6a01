"""What a visitor or a member may ask of Gradio, which keeps nobody's files or sessions apart."""

import json
import re
import secrets
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cachetools import LRUCache
from gradio_client.utils import strip_invalid_filename_characters
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from bioner_ui.web.hosting.visitors import size_of

UPLOAD_PATH = "/gradio_api/upload"
MAX_BODY_BYTES = 2_000_000
# Any other route is refused, so one that a later Gradio adds is closed until it has been read.
_PAGES = (
    r"|config/?|theme\.css|favicon\.ico|manifest\.json|robots\.txt|sign-(in|out)|logout",
    r"(assets|static|svelte|bioner|login|api/v1)/.*|pwa_icon(/\d+)?",
    r"gradio_api/(info/?|openapi\.json|app_id|user|startup-events|queue/data|upload_progress)",
    r"gradio_api/(heartbeat/(?P<session>[\w-]+)|call/(v2/)?\w+/(?P<event>[\w-]+))",
    r"gradio_api/file=(?P<file>.+)",
    r"gradio_api/mcp/(schema|sse|http/?)?",
)
_ACTIONS = (
    r"login|sign-out|api/v1/.*",
    r"gradio_api/(queue/join|component_server/?|upload|cancel|reset/?|call/(v2/)?tag(_many)?/?)",
    r"gradio_api/mcp(/|/http/?|/messages/)?",
)
_PAGE, _ACTION = (re.compile(f"/(?:{'|'.join(routes)})") for routes in (_PAGES, _ACTIONS))
_ID_KEYS = ("session_hash", "event_id")
_MAX_ID_CHARS = 64
# What an empty folder takes on disk, so that empty uploads count too.
_FOLDER_BYTES = 4096


class Claims:
    """Each of Gradio's sessions and events belongs to the first caller who names it."""

    def __init__(self) -> None:
        self._owners: LRUCache[str, str] = LRUCache(20_000)

    def claim(self, owner: str, ids: list[str]) -> None:
        for claimed in ids:
            if len(claimed) > _MAX_ID_CHARS or self._owners.setdefault(claimed, owner) != owner:
                raise HTTPException(403, "That belongs to another visit. Reload the page.")


def named_ids(request: Request, message: dict[str, Any]) -> list[str]:
    """The ids of Gradio's sessions and events in the request's path, query and body."""
    match = _PAGE.fullmatch(request.scope["path"])
    ids = [*match.group("session", "event")] if match else []
    for key in _ID_KEYS:
        ids += [*request.query_params.getlist(key), message.get(key)]
    return [str(named) for named in ids if named is not None]


def check_route(request: Request, uploads: Path | None) -> None:
    """`uploads` is the caller's own folder of them, here and below. None means they have none."""
    routes = _PAGE if request.method in ("GET", "HEAD") else _ACTION
    if not (match := routes.fullmatch(request.scope["path"])):
        raise HTTPException(403, "This server does not allow that.")
    if file := match.groupdict().get("file"):
        check_file(file, uploads)


def read_message(body: bytes, check_path: Callable[[str], None]) -> dict[str, Any]:
    """Parses a request's JSON, and checks every `path` in it.

    Gradio would read or download whatever such a path names.
    """

    def checked(value: dict[str, Any]) -> dict[str, Any]:
        if isinstance(value.get("path"), str):
            check_path(value["path"])
        return value

    try:
        message = json.loads(body or b"{}", object_hook=checked)
    except (ValueError, RecursionError):
        raise HTTPException(400, "The request is not JSON.") from None
    return message if isinstance(message, dict) else {}


def check_file(name: str, uploads: Path | None) -> None:
    path = Path(name)
    # Gradio tidies a path in its own way, so only one that needs no tidying is let through.
    if not (path.parent.parent == uploads and ".." not in path.parts):
        raise HTTPException(403, "That is not a file that you uploaded.")


async def receive_uploads(request: Request, uploads: Path, max_bytes: int) -> Response:
    """In place of Gradio's route, whose folders are named by content and open to all."""
    async with request.form(max_files=100) as form:
        files = [part for part in form.getlist("files") if isinstance(part, UploadFile)]
        return JSONResponse(await run_in_threadpool(_store, files, uploads, max_bytes))


def _store(files: list[UploadFile], uploads: Path, max_bytes: int) -> list[str]:
    """Returns the stored paths. The caller's oldest uploads are deleted to make room."""
    room = 2 * max_bytes - sum(file.size or 0 for file in files)
    newest_first = sorted(uploads.glob("*"), key=lambda folder: -folder.stat().st_mtime_ns)
    for earlier in newest_first:
        room -= size_of(earlier) + _FOLDER_BYTES
        if room < 0:
            shutil.rmtree(earlier, ignore_errors=True)
    stored = []
    for file in files:
        name = strip_invalid_filename_characters(Path(file.filename or "").name).lstrip(".")
        (folder := uploads / secrets.token_hex(8)).mkdir(parents=True)
        with (folder / (name or "upload")).open("wb") as target:
            shutil.copyfileobj(file.file, target)
        stored.append(target.name)
    return stored
