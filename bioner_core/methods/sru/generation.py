"""Generating actions with a trained head, in NumPy, in the fast form that `memory` explains."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bioner_core.methods.probabilities import softmax
from bioner_core.methods.sru.actions import END, SHIFT, opening
from bioner_core.methods.sru.positions import position_rows
from bioner_core.models.quantisation import Array, Tensors

# At one word. Any longer, and the bias could keep it from ever shifting.
_BIASED_STEPS = 2
# Sharp attention gives subnormal numbers, which a CPU multiplies many times more slowly.
_NEGLIGIBLE = 1e-12


class Generated(NamedTuple):
    rows: Array
    """Each step's probability of each action."""
    attention: Array
    """The attention over the slots that each step was decided with."""
    finished: bool
    """False if it reached its limit of steps first."""


def step_limit(word_count: int) -> int:
    return 4 * word_count + 8


class Generator:
    def __init__(self, head: Tensors, *, entity_bias: float = 0) -> None:
        unit = {name.removeprefix("unit."): tensor for name, tensor in head.items()}
        keys = (unit["latents"] * unit["score_scale"]).T
        self._start, self._actions = unit["start"], unit["actions"]
        self._keys = unit["alpha"] * keys
        self._position_scores = unit["positions"] @ keys
        self._action_scores = self._actions @ self._keys
        word_half, state_half = np.split(head["hidden.weight"].T, 2)
        self._word_weights = np.ascontiguousarray(word_half)
        self._state_weights = np.ascontiguousarray(unit["output_scale"][:, None] * state_half)
        self._hidden_bias = head["hidden.bias"]
        self._output_weights, self._output_bias = head["output.weight"].T, head["output.bias"]
        self._entity_bias = np.zeros_like(self._output_bias)
        self._entity_bias[SHIFT], self._entity_bias[opening(0) :] = -entity_bias, entity_bias

    def generate(self, windows: Sequence[Array]) -> list[Generated]:
        """Generate for all windows in step.

        A window is its slots' vectors: the opening token, the words, the closing token.
        """
        window_indexes, last_slot = (
            np.arange(len(windows)),
            np.array([len(slots) - 1 for slots in windows]),
        )
        slots = np.zeros((len(windows), last_slot.max() + 1, windows[0].shape[1]), np.float32)
        for index, window in enumerate(windows):
            slots[index, : len(window)] = window
        from_words = slots @ self._word_weights + self._hidden_bias
        slots[:, 0] += self._start
        scores = slots @ self._keys
        scores[np.arange(slots.shape[1]) > last_slot[:, None]] = -np.inf
        written = np.zeros((*slots.shape[:2], len(self._actions)), np.float32)
        rows_at = position_rows(slots.shape[1], len(self._position_scores))

        def attend(pointer: Array) -> Array:
            shares = softmax((scores + self._position_scores[rows_at[pointer]]).max(-1))
            return np.where(shares < _NEGLIGIBLE, 0, shares)[:, None]

        attention, pointer = attend(np.zeros_like(window_indexes)), np.ones_like(window_indexes)
        limits = np.array([step_limit(len(window) - 2) for window in windows])
        lengths, ended = np.zeros_like(window_indexes), np.zeros(len(windows), bool)
        steps_at_word = np.zeros_like(window_indexes)
        all_rows, all_attention = [], []
        while (active := ~ended & (lengths < limits)).any():
            state = (attention @ slots + attention @ written @ self._actions)[:, 0]
            hidden = np.tanh(from_words[window_indexes, pointer] + state @ self._state_weights)
            logits = hidden @ self._output_weights + self._output_bias
            logits += (steps_at_word < _BIASED_STEPS)[:, None] * self._entity_bias
            rows = 1 / (1 + np.exp(-np.clip(logits, -30, 30), dtype=np.float64))
            # Ending early would leave the rest of the window unread, in silence.
            at_end = pointer == last_slot
            rows[~at_end, END] = 0
            top = rows.argmax(-1)
            all_rows.append(rows)
            all_attention.append(attention[:, 0])
            lengths += active
            ended |= active & at_end & ((rows[:, END] > 0.5) | (top <= SHIFT))
            mixture = softmax(logits) * (logits >= logits[:, SHIFT, None])
            scores[window_indexes, pointer] += mixture @ self._action_scores
            written[window_indexes, pointer] += mixture
            attention = attend(pointer)
            steps_at_word = np.where(top == SHIFT, 0, steps_at_word + 1)
            pointer = np.minimum(pointer + (top == SHIFT), last_slot)
        steps, attentions = np.stack(all_rows, axis=1), np.stack(all_attention, axis=1)
        return [
            Generated(
                steps[index, : lengths[index]],
                attentions[index, : lengths[index], : len(window)],
                bool(ended[index]),
            )
            for index, window in enumerate(windows)
        ]
