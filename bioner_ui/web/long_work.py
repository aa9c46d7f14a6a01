"""Long work that the page drives a step at a time, so it shows progress and stops with the page."""

import math
import secrets
from collections.abc import Generator
from pathlib import Path
from threading import Lock
from typing import Any

from cachetools import TTLCache

from bioner_core.errors import BionerError
from bioner_ui.web.caller import Caller

Work = Generator[float | str, None, Any]
"""Yields the share done or else its progress in words, and returns its result."""
_UNFINISHED: TTLCache[tuple[Path, str], Work] = TTLCache(maxsize=32, ttl=120)
_LOCK = Lock()


def begin(caller: Caller, work: Work) -> dict[str, Any]:
    def step() -> dict[str, Any]:
        try:
            return {"share": next(work), "token": secrets.token_hex(16)}
        except StopIteration as finished:
            return {"result": finished.value}

    # Work that its page gave up may hold a lock, which goes with it.
    with _LOCK:
        _UNFINISHED.expire()
    if "token" in (outcome := caller.quota.run_in_turn(math.inf, step)):
        with _LOCK:
            _UNFINISHED[caller.services.folder, outcome["token"]] = work
    return outcome


def advance(caller: Caller, token: str, stop: bool = False) -> dict[str, Any]:
    with _LOCK:
        work = _UNFINISHED.pop((caller.services.folder, token), None)
    if work is None:
        raise BionerError("The work was interrupted. Start it again.")
    if stop:
        work.close()
        return {}
    return begin(caller, work)
