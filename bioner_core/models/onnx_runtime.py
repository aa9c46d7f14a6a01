"""The CPU runtime: int8 in ONNX Runtime, a window at a time on each core."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
import onnxruntime

from bioner_core.models.devices import usable_cores
from bioner_core.models.onnx_graph import build_graph
from bioner_core.models.quantisation import Array, Tensors
from bioner_core.models.subwords import EncoderInput

_WINDOWS_AHEAD_PER_CORE = 8


class OnnxRuntime:
    def __init__(self, config: dict[str, Any], weights: Tensors) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # The matrices are too small to share between cores; whole windows share well.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            build_graph(config, weights), options, providers=["CPUExecutionProvider"]
        )

    def word_vectors(self, windows: Iterable[EncoderInput]) -> Iterator[Array]:
        """The cores go on encoding while the caller prepares later windows and decodes earlier."""
        if (cores := usable_cores()) == 1:
            yield from map(self._encode, windows)
            return
        with ThreadPoolExecutor(cores) as pool:
            pending: deque[Future[Array]] = deque()
            for window in windows:
                pending.append(pool.submit(self._encode, window))
                if len(pending) >= cores * _WINDOWS_AHEAD_PER_CORE:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)

    def _encode(self, window: EncoderInput) -> Array:
        inputs = {
            "ids": np.array([window.ids], np.int64),
            "shapes": np.array([window.shapes], np.int64),
            "texts": np.array([window.texts], np.int64),
            "positions": np.arange(len(window.ids), dtype=np.int64)[None],
        }
        pieces = self._session.run(None, inputs)[0][0]
        edges = np.array([0, *window.word_edges, len(pieces)])
        # An input may have no closing token.
        vectors: Array = pieces.take(edges[:-1], axis=0, mode="clip")
        # Most words are one piece, and `maximum.reduceat` is slow over rows.
        for slot in np.flatnonzero(np.diff(edges) > 1).tolist():
            vectors[slot] = pieces[edges[slot] : edges[slot + 1]].max(axis=0)
        return vectors
