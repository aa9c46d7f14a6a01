"""The head, written once for NumPy, which runs it, and for PyTorch, which trains it.

Words are pooled into concepts and into meetings, and both into pairs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from bioner_core.methods.associations.features import (
    CONCEPT_NUMBERS,
    MEETING_NUMBERS,
    PAIR_NUMBERS,
    Bags,
    Features,
)
from bioner_core.methods.linear import linear
from bioner_core.models.quantisation import Array

TERM_HASHES, TERM_VECTORS = "term_hashes", "term_vectors"
TERM_WIDTH = 24
_WORD, _CONCEPT, _MEETING, _PAIR = 48, 64, 96, 128


def layer_shapes(encoder_width: int, labels: int) -> dict[str, tuple[int, int]]:
    """Each layer's inputs and outputs."""
    return {
        "word": (encoder_width, _WORD),
        "concept": (2 * _WORD + 2 * TERM_WIDTH + CONCEPT_NUMBERS, _CONCEPT),
        "meeting": (4 * _WORD + 2 * TERM_WIDTH + MEETING_NUMBERS, _MEETING),
        "pair": (_MEETING + 3 * _CONCEPT + TERM_WIDTH + PAIR_NUMBERS + 2 * CONCEPT_NUMBERS, _PAIR),
        "label": (_PAIR, labels),
    }


class Operations(Protocol):
    def linear(self, inputs: Any, weight: Any, bias: Any) -> Any: ...
    def join(self, parts: Sequence[Any]) -> Any: ...
    def dropout(self, values: Any) -> Any: ...
    def pool(self, rows: Any, bags: Bags, mode: str) -> Any:
        """The "mean", "sum" or "max" of each bag's rows. An empty bag gives zeros."""


class Head:
    def __init__(self, weights: Mapping[str, Any], operations: Operations) -> None:
        self._weights, self._operations = weights, operations

    def _layer(self, name: str, learnt: Sequence[Any], numbers: Sequence[Any] = ()) -> Any:
        operations = self._operations
        inputs = operations.join([operations.dropout(operations.join(learnt)), *numbers])
        weight, bias = self._weights[f"{name}_weight"], self._weights[f"{name}_bias"]
        return operations.linear(inputs, weight, bias)

    def _terms(self, features: Features, name: str) -> Any:
        return self._operations.pool(self._weights[TERM_VECTORS], features.terms[name], "sum")

    def parts(self, vectors: Any, features: Features) -> tuple[Any, Any]:
        """A vector for each concept, and one for each meeting."""
        weights = self._weights
        words = self._operations.linear(vectors, weights["word_weight"], weights["word_bias"])
        words = words.clip(min=0)

        def pooled(name: str, mode: str) -> Any:
            return self._operations.pool(words, features.words[name], mode)

        of_concepts = [
            pooled("concept_name", "mean"),
            pooled("concept_context", "mean"),
            self._terms(features, "concept_name"),
            self._terms(features, "concept_context"),
        ]
        of_meetings = [
            pooled("meeting_head", "mean"),
            pooled("meeting_tail", "mean"),
            pooled("meeting_between", "max"),
            pooled("meeting_sentence", "mean"),
            self._terms(features, "meeting_between"),
            self._terms(features, "meeting_sentence"),
        ]
        concepts = self._layer("concept", of_concepts, [features.numbers["concept"]])
        meetings = self._layer("meeting", of_meetings, [features.numbers["meeting"]])
        return concepts.clip(min=0), meetings.clip(min=0)

    def logits(self, concepts: Any, meetings: Any, features: Features) -> Any:
        """For each pair: of no relation, and then of each type."""
        heads, tails = concepts[features.heads], concepts[features.tails]
        learnt = [
            self._operations.pool(meetings, features.meetings, "max"),
            *(heads, tails, heads * tails),
            self._terms(features, "pair"),
        ]
        of_concepts = features.numbers["concept"]
        numbers = [
            features.numbers["pair"],
            of_concepts[features.heads],
            of_concepts[features.tails],
        ]
        return self._layer("label", [self._layer("pair", learnt, numbers).clip(min=0)])


def with_term_rows(features: Features, hashes: Array) -> Features:
    """Its terms as rows of a model's sorted `hashes`, less those that the model does not know."""
    terms = {}
    for name, bags in features.terms.items():
        rows = np.searchsorted(hashes, bags.items).clip(max=len(hashes) - 1)
        is_known = hashes[rows] == bags.items
        known_before = np.concatenate([[0], np.cumsum(is_known)])
        terms[name] = Bags(rows[is_known], known_before[bags.starts])
    return replace(features, terms=terms)


class NumpyOperations:
    def linear(self, inputs: Array, weight: Array, bias: Array) -> Array:
        return linear(inputs, weight, bias)

    def join(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts, axis=1)

    def dropout(self, values: Array) -> Array:
        return values

    def pool(self, rows: Array, bags: Bags, mode: str) -> Array:
        sizes = np.diff(bags.starts, append=len(bags.items))
        pooled = np.zeros((len(sizes), rows.shape[1]), np.float32)
        if len(bags.items):
            operation = np.maximum if mode == "max" else np.add
            pooled[sizes > 0] = operation.reduceat(rows[bags.items], bags.starts[sizes > 0])
        if mode == "mean":
            pooled /= sizes.clip(min=1)[:, None]
        return pooled
