"""A trained child in NumPy, which needs no torch. It follows `network` and `poolers`."""

from collections.abc import Sequence

import numpy as np

from bioner_core.methods.autorc.inputs import Rewritten
from bioner_core.methods.autorc.settings import MAX_OFFSET, POSITION_WIDTH, ROUTING_ROUNDS
from bioner_core.methods.autorc.space import CONTEXTS, PIECES, Architecture, features, pooled_pieces
from bioner_core.methods.linear import linear
from bioner_core.methods.probabilities import softmax
from bioner_core.models.encoders import Runtime
from bioner_core.models.quantisation import Array, Tensors
from bioner_core.models.subwords import EncoderInput


class StoredChild:
    """For any architecture but one whose positions are added inside the encoder."""

    def __init__(
        self, runtime: Runtime, head: Tensors, architecture: Architecture, *, capsules: int
    ) -> None:
        self._runtime, self._architecture, self._capsules = runtime, architecture, capsules
        self._head = {name: tensor.astype(np.float32) for name, tensor in head.items()}
        self._pieces, self._features = pooled_pieces(architecture), features(architecture)
        self._weight = np.concatenate([self._head[f"blocks.{name}"] for name in self._features], 1)

    def __call__(self, examples: Sequence[Rewritten]) -> Array:
        """Each example's scores for the labels."""
        # Examples from one unchanged sentence share a pass.
        keys = [(*example.input.ids, *example.input.shapes) for example in examples]
        inputs = dict(zip(keys, (example.input for example in examples), strict=True))
        vectors = self._runtime.word_vectors(map(_a_word_for_each_token, inputs.values()))
        tokens = dict(zip(inputs, vectors, strict=True))
        rows = [self._row(tokens[key], each) for key, each in zip(keys, examples, strict=True)]
        return linear(np.stack(rows), self._weight, self._head["bias"])

    def _row(self, tokens: Array, example: Rewritten) -> Array:
        ranges = dict(zip(PIECES, example.pieces, strict=True))
        # With no second entity, offsets from the first stand in.
        anchors = np.array([ranges["e1"][0], ranges["e2" if ranges["e2"][1] else "e1"][0]])
        pooled = {}
        for piece in self._pieces:
            places = np.arange(*ranges[piece])
            positions = np.zeros((len(places), 2 * POSITION_WIDTH), np.float32)
            if self._architecture["positions"] == "concat_to_output":
                offsets = (places[:, None] - anchors).clip(-MAX_OFFSET, MAX_OFFSET)
                table_rows = offsets + np.array([MAX_OFFSET, 3 * MAX_OFFSET + 1])
                positions = self._head["appended"][table_rows].reshape(positions.shape)
            pooled[piece] = self._pooled(piece, np.concatenate([tokens[places], positions], 1))
        for name in self._features:
            if name not in pooled:
                first, second = (pooled[piece] for piece in name.split("_"))
                is_product = self._architecture[name] == "dot"
                pooled[name] = first * second if is_product else np.abs(first - second)
        return np.concatenate([pooled[name] for name in self._features])

    def _pooled(self, piece: str, tokens: Array) -> Array:
        group = "context" if piece in CONTEXTS else "entity"

        def layer(name: str, rows: Array) -> Array:
            weight, bias = (self._head[f"poolers.{group}.{name}.{p}"] for p in ("weight", "bias"))
            return linear(rows, weight, bias)

        kind = self._architecture[f"pool_{piece}"]
        pooled: Array
        if not len(tokens):
            pooled = np.zeros(tokens.shape[1], np.float32)
        elif kind == "avg":
            pooled = tokens.mean(0)
        elif kind == "max":
            pooled = tokens.max(0)
        elif kind == "self_attn":
            pooled = (softmax(layer("attention", tokens)[:, 0])[:, None] * tokens).sum(0)
        elif kind == "start":
            pooled = np.tanh(layer("dense", tokens[:1]))[0]
        else:
            capsules = np.tanh(layer("dense", tokens)).reshape(len(tokens), self._capsules, -1)
            pooled = _routed(capsules).ravel()
        return pooled


def _a_word_for_each_token(encoder_input: EncoderInput) -> EncoderInput:
    return encoder_input._replace(word_edges=list(range(1, len(encoder_input.ids))))


def _routed(capsules: Array) -> Array:
    """Dynamic routing, from [tokens, capsules, width] to [capsules, width]."""
    agreement = np.zeros(capsules.shape[:2], np.float32)
    for _ in range(ROUTING_ROUNDS):
        sums = (softmax(agreement)[..., None] * capsules).sum(0)
        squares = np.square(sums).sum(-1, keepdims=True)
        outputs: Array = sums * np.sqrt(squares + 1e-9) / (1 + squares)
        agreement += (capsules * outputs).sum(-1)
    return outputs
