"""Loaded models, kept for a long-running server within a memory budget."""

import os
from collections import OrderedDict
from threading import Lock

from bioner_core.models.registry import find_model, load
from bioner_core.models.tagger import Tagger


class ModelCache:
    """Loads a model on first use, and forgets the least recently used when over budget."""

    def __init__(self, max_bytes: int = 2_000_000_000) -> None:
        self._max_bytes = max_bytes
        self._taggers: OrderedDict[object, Tagger] = OrderedDict()
        self._lock = Lock()
        # Apart from `_lock`, so that a slow download holds up no model that is already loaded.
        self._loading = Lock()

    def get(self, model: str) -> Tagger:
        folder = find_model(model)
        # Aliases share an entry, and a model trained again under its name gets a new one.
        key = (folder, os.stat(folder).st_mtime_ns) if folder else model
        if tagger := self._recall(key):
            return tagger
        with self._loading:
            tagger = self._recall(key) or load(model)
            with self._lock:
                self._taggers[key] = tagger
                while len(self._taggers) > 1 and self._bytes() > self._max_bytes:
                    self._taggers.popitem(last=False)
        return tagger

    def _recall(self, key: object) -> Tagger | None:
        with self._lock:
            if key in self._taggers:
                self._taggers.move_to_end(key)
            return self._taggers.get(key)

    def _bytes(self) -> int:
        return sum(tagger.memory_bytes for tagger in self._taggers.values())
