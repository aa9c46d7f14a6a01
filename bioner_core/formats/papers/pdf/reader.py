"""Reading a PDF in a process of its own, within limits on its time and memory."""

import json
import logging
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO

import psutil

from bioner_core.documents import Document, Passage
from bioner_core.errors import InputError, LimitError
from bioner_core.formats.source import Source
from bioner_core.limits import NARROWED, Limits

# The package is set up without running its __init__, whose imports take longer than a short PDF.
_WORKER_PROGRAM = f"""
import sys
from importlib.util import find_spec, module_from_spec
sys.modules["bioner_core"] = module_from_spec(find_spec("bioner_core"))
from {__package__}.worker import main
main()
"""
_CHECK_SECONDS = 0.05
# Many uploads at once wait their turn, so that together they cannot use up the memory.
_WORKER_SLOTS = threading.BoundedSemaphore(2)

_log = logging.getLogger(__name__)


def read(source: Source) -> Iterator[Document]:
    limits = source.limits
    # A file, since a pipe would block this thread while the worker is not reading it.
    with tempfile.TemporaryFile() as content:
        while block := source.binary.read(1 << 20):
            content.write(block)
            limits.check("upload_bytes", content.tell(), "The PDF")
        content.seek(0)
        with _WORKER_SLOTS:
            reply = json.loads(_run_worker(content, limits))
    if "problem" in reply:
        raise (LimitError if reply["is_limit"] else InputError)(reply["problem"])
    for notice in reply["notices"]:
        source.notice(notice)
    passages = [Passage(**passage) for passage in reply["passages"]]
    yield Document(reply["text"], id=source.stem, passages=passages, meta=reply["meta"])


def _run_worker(content: IO[bytes], limits: Limits) -> bytes:
    settings = {"limits": asdict(limits), "is_narrowed": NARROWED.get() is not None}
    search_path = [str(Path(__file__).parents[4]), *filter(None, [os.environ.get("PYTHONPATH")])]
    started = time.monotonic()
    with subprocess.Popen(
        # -P keeps modules in the user's folder of papers from being imported.
        [sys.executable, "-P", "-c", _WORKER_PROGRAM, json.dumps(settings)],
        stdin=content,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path)},
    ) as worker:
        try:
            while True:
                with suppress(subprocess.TimeoutExpired):
                    output, errors = worker.communicate(timeout=_CHECK_SECONDS)
                    break
                seconds = time.monotonic() - started
                limits.check("pdf_seconds", int(seconds) + 1, "Reading the PDF")
                limits.check(
                    "pdf_memory_bytes", _memory_bytes(worker.pid), "The PDF's use of memory"
                )
        finally:
            worker.kill()
    if worker.returncode:
        _log.debug("The PDF worker failed: %s", errors.decode(errors="replace"))
        raise InputError("The PDF could not be read. It may be damaged.")
    return output


def _memory_bytes(process_id: int) -> int:
    """With its children, since on Windows a virtual environment's Python is only a launcher."""
    with suppress(psutil.Error):
        process = psutil.Process(process_id)
        family = [process, *process.children()] if os.name == "nt" else [process]
        return sum(member.memory_info().rss for member in family)
    return 0
