"""Sharing a few cores between strangers: rates, and a slow lane for heavy work."""

import math
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from threading import Lock
from typing import TypeVar

from cachetools import LRUCache

from bioner_core.errors import BionerError
from bioner_core.models.devices import lower_thread_priority

Result = TypeVar("Result")
LIGHT_SECONDS = 1
MAX_HEAVY_REQUESTS = 4
"""The most heavy requests that may be running or waiting, for all visitors together."""
_MAX_REQUESTS_PER_VISITOR = 2


class BusyError(BionerError):
    """The same request may succeed in a moment."""


class Rate:
    """A leaky bucket for each name: `burst` can be spent at once, and it refills steadily."""

    def __init__(self, refusal: str) -> None:
        self._refusal, self._lock = refusal, Lock()
        self._owed: LRUCache[str, tuple[float, float]] = LRUCache(5000)

    def spend(self, name: str, amount: float, *, per_minute: float, burst: float) -> None:
        with self._lock:
            now = time.monotonic()
            owed, since = self._owed.get(name, (0, now))
            owed = max(0, owed - (now - since) * per_minute / 60) + amount
            if owed > burst:
                seconds = math.ceil((owed - burst) * 60 / max(per_minute, 1))
                raise BusyError(f"{self._refusal} Try again in {seconds:,} s.")
            self._owed[name] = owed, now


class Lanes:
    """Light work runs at once. Heavy work takes turns, on one thread of low priority."""

    def __init__(self) -> None:
        self._slow = ThreadPoolExecutor(1, initializer=lower_thread_priority)
        self._running: Counter[tuple[str, bool]] = Counter()
        self._lock = Lock()

    def run(self, name: str, seconds: float, work: Callable[[], Result]) -> Result:
        is_heavy = seconds > LIGHT_SECONDS
        with self._lock:
            if self._running[name, is_heavy] >= _MAX_REQUESTS_PER_VISITOR:
                raise BusyError("Your earlier requests are still running. Try again after them.")
            heavy_count = sum(count for (_, heavy), count in self._running.items() if heavy)
            if is_heavy and heavy_count >= MAX_HEAVY_REQUESTS:
                raise BusyError("The demo is busy with long requests. Try a shorter one, or wait.")
            self._running[name, is_heavy] += 1
        try:
            return self._slow.submit(copy_context().run, work).result() if is_heavy else work()
        finally:
            with self._lock:
                self._running -= Counter([(name, is_heavy)])
