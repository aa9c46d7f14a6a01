"""Long work that the page drives a step at a time, so it shows progress and stops with the page."""

import math
import secrets
from collections.abc import Generator
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any, Generic, TypeVar

from cachetools import TTLCache

from bioner_core.errors import BionerError
from bioner_ui.web.caller import Caller

Result = TypeVar("Result")
Work = Generator[float | str, None, Result]
"""Yields the share that is done, or else its progress in words. Returns its result."""
_UNFINISHED: TTLCache[tuple[Path, str], Work[Any]] = TTLCache(maxsize=32, ttl=120)
_LOCK = Lock()


@dataclass(frozen=True)
class WorkStep(Generic[Result]):
    """It has a `token` to call `advance` with, until the last step, which has the `result`."""

    share: float | str | None = None
    token: str | None = None
    result: Result | None = None


def begin(caller: Caller, work: Work[Result]) -> WorkStep[Result]:
    def take_step() -> WorkStep[Result]:
        try:
            return WorkStep(share=next(work), token=secrets.token_hex(16))
        except StopIteration as finished:
            return WorkStep(result=finished.value)

    # Work that its page abandoned may hold a lock, which dropping it releases.
    with _LOCK:
        _UNFINISHED.expire()
    step = caller.quota.run_in_turn(math.inf, take_step)
    if step.token:
        with _LOCK:
            _UNFINISHED[caller.services.folder, step.token] = work
    return step


def advance(caller: Caller, token: str, stop: bool = False) -> WorkStep[Any]:
    with _LOCK:
        work = _UNFINISHED.pop((caller.services.folder, token), None)
    if work is None:
        raise BionerError("The work was interrupted. Start it again.")
    if stop:
        work.close()
        return WorkStep()
    return begin(caller, work)
