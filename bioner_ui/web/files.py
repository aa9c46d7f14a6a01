"""Files on their way in and out of the browser."""

import re
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response

from bioner_core.errors import InputError
from bioner_ui.web.caller import Caller, identify

DOWNLOAD_ROUTE = "/bioner/downloads/{token}"
_KEPT_SECONDS = 3600
_KEPT_FOR_A_VISITOR = 2


@contextmanager
def uploads_together(caller: Caller, uploads: Sequence[str]) -> Iterator[list[Path]]:
    """Copies the caller's uploads into one temporary folder, and yields the copies.

    Gradio puts each upload in a folder of its own, but brat's two files must be side by side.
    """
    with TemporaryDirectory() as staging:
        staged: list[Path] = []
        for index, upload in enumerate(Path(upload).resolve() for upload in uploads):
            # The path comes from the page, so it could be that of any file on the server.
            if not upload.is_relative_to(caller.services.uploads) or not upload.is_file():
                raise InputError("The upload is no longer there. Choose the file again.")
            place = Path(staging, upload.name)
            if place in staged:
                place = Path(staging, f".{index}", upload.name)
                place.parent.mkdir()
            staged.append(Path(shutil.copyfile(upload, place)))
        yield staged


def new_download(caller: Caller, name: str, suffix: str) -> tuple[Path, str]:
    """A path to write, and the address from which this caller alone can fetch it."""
    root = _downloads(caller)
    newest_first = sorted(root.glob("*"), key=lambda folder: -folder.stat().st_mtime_ns)
    for position, earlier in enumerate(newest_first):
        is_surplus = caller.quota.is_limited and position >= _KEPT_FOR_A_VISITOR
        if is_surplus or time.time() - earlier.stat().st_mtime > _KEPT_SECONDS:
            shutil.rmtree(earlier, ignore_errors=True)
    token = secrets.token_hex(16)
    (root / token).mkdir(parents=True)
    stem = re.sub(r"\W+", "-", name).strip("-")[:40] or "download"
    return root / token / f"{stem}{suffix}", DOWNLOAD_ROUTE.format(token=token).lstrip("/")


def serve_download(request: Request) -> Response:
    token, caller = request.path_params["token"], identify(request)
    visitor = caller.identity.visitor
    may_have_any = token.isalnum() and (not visitor or visitor.key)
    if may_have_any and (file := next((_downloads(caller) / token).glob("[!.]*"), None)):
        return FileResponse(file, filename=file.name, media_type="application/octet-stream")
    return PlainTextResponse("This download has expired. Ask for it again.", status_code=404)


serve_download.identifies_caller = True  # type: ignore[attr-defined]


def _downloads(caller: Caller) -> Path:
    return caller.services.folder / "cache" / "downloads"
