"""The PyTorch runtime: half precision on a GPU, and any architecture that ONNX does not cover."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Self

import torch
from torch import nn

from bioner_core.models.quantisation import Array
from bioner_core.models.subwords import EncoderInput
from bioner_core.models.torch_encoder import windows_to_batch

_GPU_LENGTH_STEP = 32
_GPU_BATCH_SUBWORDS = 8192
# Enough to fill batches of every length, and few enough to bound their vectors' memory.
_WINDOWS_AT_ONCE = 512


class TorchRuntime:
    """Runs a network that turns a batch into a row for each slot, as `WordEncoder` does."""

    def __init__(self, network: nn.Module) -> None:
        self._network = network

    @property
    def _device(self) -> torch.device:
        """Asked each time, as training may move the network."""
        return next(self._network.parameters()).device

    @classmethod
    def placed(cls, network: nn.Module, device: str) -> Self:
        precision = torch.float32 if device == "cpu" else torch.float16
        return cls(network.to(device, precision).eval())

    def word_vectors(self, windows: Iterable[EncoderInput]) -> Iterator[Array]:
        remaining = iter(windows)
        while group := list(islice(remaining, _WINDOWS_AT_ONCE)):
            yield from self._encode(group)

    def _encode(self, windows: Sequence[EncoderInput]) -> list[Array]:
        vectors: dict[int, Array] = {}
        for indexes, length, rows in self._batches(windows):
            batch = windows_to_batch(
                [windows[index] for index in indexes], length=length, rows=rows
            )
            with torch.inference_mode():
                output = self._network(
                    {name: tensor.to(self._device) for name, tensor in batch.items()}
                )
            arrays = output[: len(indexes)].float().cpu().numpy()
            for index, array in zip(indexes, arrays, strict=True):
                vectors[index] = array[: len(windows[index].word_edges) + 1]
        return [vectors[index] for index in range(len(windows))]

    def _batches(self, windows: Sequence[EncoderInput]) -> Iterator[tuple[list[int], int, int]]:
        """Rounding depends on a batch's shape, so a window's own length fixes that shape."""
        if self._device.type == "cpu":
            yield from (([index], 0, 0) for index in range(len(windows)))
            return
        buckets = defaultdict(list)
        for index, window in enumerate(windows):
            # Always some padding: a batch with none would take another attention kernel.
            buckets[(len(window.ids) // _GPU_LENGTH_STEP + 1) * _GPU_LENGTH_STEP].append(index)
        for length, indexes in buckets.items():
            rows = _GPU_BATCH_SUBWORDS // length
            for first in range(0, len(indexes), rows):
                yield indexes[first : first + rows], length, rows
