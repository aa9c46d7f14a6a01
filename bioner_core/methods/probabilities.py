"""From logits to probabilities, in NumPy, since tagging does without torch."""

import numpy as np

from bioner_core.models.quantisation import Array


def softmax(logits: Array) -> Array:
    """Over the last axis."""
    odds: Array = np.exp(logits - logits.max(-1, keepdims=True))
    odds /= odds.sum(-1, keepdims=True)
    return odds


def sigmoid(logits: Array) -> Array:
    probabilities: Array = np.exp(-np.logaddexp(0, -logits.astype(np.float64)))
    return probabilities
