"""Loaded models, kept for a long-running server within a memory budget."""

import os
from collections import OrderedDict
from threading import Lock

from bioner_core.models.model import Model
from bioner_core.models.registry import find_model, load


class ModelCache:
    """Loads a model on first use, and forgets the least recently used when over budget."""

    def __init__(self, max_bytes: int = 2_000_000_000) -> None:
        self._max_bytes = max_bytes
        self._models: OrderedDict[object, Model] = OrderedDict()
        self._lock = Lock()
        # Apart from `_lock`, so that a slow download holds up no model that is already loaded.
        self._loading = Lock()

    def get(self, model: str) -> Model:
        folder = find_model(model)
        # Aliases share an entry, and a model trained again under its name gets a new one.
        key = (folder, os.stat(folder).st_mtime_ns) if folder else model
        if loaded := self._recall(key):
            return loaded
        with self._loading:
            loaded = self._recall(key) or load(model)
            with self._lock:
                self._models[key] = loaded
                while len(self._models) > 1 and self._bytes() > self._max_bytes:
                    self._models.popitem(last=False)
        return loaded

    def _recall(self, key: object) -> Model | None:
        with self._lock:
            if key in self._models:
                self._models.move_to_end(key)
            return self._models.get(key)

    def _bytes(self) -> int:
        return sum(loaded.memory_bytes for loaded in self._models.values())
