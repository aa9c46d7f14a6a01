"""BERT-CLS: a selector on an encoder's opening vector. Needs no torch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bioner_core.methods.selector.candidates import Candidate
from bioner_core.methods.selector.selector import ScoringSelector
from bioner_core.models.encoders import Encoder, load_encoder
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Array, Tensors
from bioner_core.models.subwords import EncoderInput, Subwords
from bioner_core.models.weights import HEAD_FILE, read_tensors
from bioner_core.text.segments import Segments
from bioner_core.text.words import word_ranges

_MAX_NAME_BYTES = 40


def encoder_input(candidate: Candidate, subwords: Subwords) -> EncoderInput:
    name = candidate.type.encode(errors="replace")[:_MAX_NAME_BYTES].decode(errors="ignore")
    text = f"{name}: {candidate.marked}"
    return subwords.window_input(subwords.cut(Segments(text, word_ranges(text), [0], [0])))


class EncoderSelector(ScoringSelector):
    def __init__(self, manifest: Manifest, encoder: Encoder, head: Tensors) -> None:
        super().__init__(manifest, memory_bytes=encoder.memory_bytes)
        self._encoder, self._head = encoder, head

    @property
    def relative_work(self) -> float:
        return 3

    def logits(self, candidates: Sequence[Candidate]) -> Array:
        inputs = [encoder_input(candidate, self._encoder.subwords) for candidate in candidates]
        openings = np.stack([rows[0] for rows in self._encoder.runtime.word_vectors(inputs)])
        logits: Array = np.einsum("cd,d->c", openings, self._head["weight"][0]) + self._head["bias"]
        return logits


def load_encoder_selector(folder: Path, manifest: Manifest) -> EncoderSelector:
    head = read_tensors(folder / HEAD_FILE)
    return EncoderSelector(manifest, load_encoder(folder, manifest), head)
