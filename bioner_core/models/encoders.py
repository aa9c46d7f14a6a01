"""Loading a model's encoder into the runtime that suits this machine, and reading text with it."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from pathlib import Path
from typing import NamedTuple, Protocol

from tokenizers import Tokenizer

from bioner_core.models.devices import chosen_device
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import RESIDUAL, Array
from bioner_core.models.subwords import EncoderInput, Subwords
from bioner_core.models.weights import (
    CONFIG_FILE,
    TOKENIZER_FILE,
    encoder_folder,
    read_encoder,
    read_name_lists,
)
from bioner_core.text.segments import Segments
from bioner_core.text.windows import Window, plan_windows

_LAYER = re.compile(r"\blayers?\.(\d+)\.")


class Runtime(Protocol):
    def word_vectors(self, windows: Iterable[EncoderInput]) -> Iterator[Array]:
        """For each window, a row for its opening token, for each word, and for its closing one.

        It reads only a bounded number of windows ahead, however long a document is.
        """


class ReadWindow(NamedTuple):
    text_index: int
    window: Window
    vectors: Array

    @property
    def own_vectors(self) -> Array:
        """The rows of the words that this window decides."""
        first = 1 - self.window.start
        return self.vectors[first + self.window.own_start : first + self.window.own_end]


@dataclass(frozen=True)
class Encoder:
    subwords: Subwords
    runtime: Runtime
    memory_bytes: int = 0

    def read(
        self, texts: Sequence[Segments], *, max_subwords: int, pack: bool = True
    ) -> Iterator[ReadWindow]:
        """Every window of every text, in order."""
        planned, to_encode = tee(self._planned(texts, max_subwords, pack))
        vectors = self.runtime.word_vectors(inputs for _, _, inputs in to_encode)
        for rows, (text_index, window, _) in zip(vectors, planned, strict=True):
            yield ReadWindow(text_index, window, rows)

    def _planned(
        self, texts: Sequence[Segments], max_subwords: int, pack: bool
    ) -> Iterator[tuple[int, Window, EncoderInput]]:
        for index, text in enumerate(texts):
            words = self.subwords.cut(text)
            counts = [len(word.pieces) for word in words]
            for window in plan_windows(
                counts, text.sentence_starts, max_subwords=max_subwords, pack=pack
            ):
                yield index, window, self.subwords.window_input(words[window.start : window.end])


def read_subwords(folder: Path) -> Subwords:
    tokenizer = Tokenizer.from_str((folder / TOKENIZER_FILE).read_text(encoding="utf-8"))
    return Subwords(tokenizer, read_name_lists(folder))


def load_encoder(folder: Path, manifest: Manifest, *, layers: int | None = None) -> Encoder:
    """ONNX Runtime for a BERT on a CPU; PyTorch on a GPU, and for any other architecture.

    With `layers`, only so many of the lowest are run.
    """
    from bioner_core.models.onnx_graph import is_supported

    weights = read_encoder(folder, manifest)
    source = encoder_folder(folder, manifest)
    config = json.loads((source / CONFIG_FILE).read_bytes())
    if layers and layers < config.get("num_hidden_layers", 0):
        config["num_hidden_layers"] = layers
        weights = {
            name: tensor
            for name, tensor in weights.items()
            if not (match := _LAYER.search(name)) or int(match[1]) < layers
        }
    size = sum(tensor.nbytes for name, tensor in weights.items() if not name.endswith(RESIDUAL))
    device = chosen_device()
    if device == "cpu" and is_supported(config):
        from bioner_core.models.onnx_runtime import OnnxRuntime

        return Encoder(read_subwords(source), OnnxRuntime(config, weights), 2 * size)
    from bioner_core.models.torch_encoder import WordEncoder
    from bioner_core.models.torch_runtime import TorchRuntime

    runtime = TorchRuntime.placed(WordEncoder.from_stored(config, weights), device)
    return Encoder(read_subwords(source), runtime, 4 * size)
