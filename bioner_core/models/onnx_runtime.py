"""The CPU runtime: int8 in ONNX Runtime, a window at a time on each core."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import onnxruntime

from bioner_core.models.devices import usable_cores
from bioner_core.models.onnx_graph import build_graph
from bioner_core.models.quantisation import Array, Tensors
from bioner_core.models.subwords import EncoderInput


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

    def word_vectors(self, windows: Sequence[EncoderInput]) -> list[Array]:
        # Longest first, so that no core is left alone with a long window at the end.
        order = sorted(range(len(windows)), key=lambda index: -len(windows[index].ids))
        with ThreadPoolExecutor(usable_cores()) as pool:
            results = pool.map(self._encode, (windows[index] for index in order))
            by_index = dict(zip(order, results, strict=True))
        return [by_index[index] for index in range(len(windows))]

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
