"""Files on their way in and out of the browser."""

import re
import secrets
import shutil
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from gradio.utils import get_upload_folder
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response

from bioner_core.errors import InputError
from bioner_ui.web.caller import Caller, identify

DOWNLOAD_ROUTE = "/bioner/downloads/{token}"
_KEPT_SECONDS = 3600


@contextmanager
def uploads_together(uploads: Sequence[str]) -> Iterator[list[Path]]:
    """Gradio puts each upload in a folder of its own, and brat's two files must be side by side."""
    root = Path(get_upload_folder()).resolve()
    root.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=root) as staging:
        staged: list[Path] = []
        for index, upload in enumerate(Path(upload).resolve() for upload in uploads):
            # The page names the path, so it could name any.
            if not upload.is_relative_to(root) or not upload.is_file():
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
    for old in root.glob("*"):
        if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
            shutil.rmtree(old, ignore_errors=True)
    token = secrets.token_hex(16)
    (root / token).mkdir(parents=True)
    stem = re.sub(r"\W+", "-", name).strip("-")[:40] or "download"
    return root / token / f"{stem}{suffix}", DOWNLOAD_ROUTE.format(token=token).lstrip("/")


def serve_download(request: Request) -> Response:
    token = request.path_params["token"]
    files = (_downloads(identify(request)) / token).glob("[!.]*") if token.isalnum() else ()
    for file in files:
        return FileResponse(file, filename=file.name, media_type="application/octet-stream")
    return PlainTextResponse("This download has expired. Ask for it again.", status_code=404)


serve_download.identifies_caller = True  # type: ignore[attr-defined]


def _downloads(caller: Caller) -> Path:
    return caller.folder / "cache" / "downloads"
