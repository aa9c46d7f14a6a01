"""The Slot-based Recurrent Unit, in its direct form and in a fast one with the same result."""

import torch
from torch import Tensor, nn

from bioner_core.methods.sru.positions import position_rows, table_rows
from bioner_core.methods.sru.repeated_product import RepeatedProduct

_START_SCORE = 5


class SlotUnit(nn.Module):
    """The unit's parameters. A `Memory` holds its state for one batch."""

    def __init__(
        self,
        width: int,
        actions: int,
        *,
        latent_multiplier: int,
        half_window: int,
        alpha: float,
        train_alpha: bool,
        dropout: float,
    ) -> None:
        super().__init__()
        self.actions = nn.Parameter(torch.randn(actions, width))
        self.start = nn.Parameter(torch.zeros(width))
        # Not zeros: equal latents tie for the maximum, get equal gradients, and stay equal.
        self.latents = nn.Parameter(1e-3 * torch.randn(latent_multiplier * actions, width))
        self.output_scale = nn.Parameter(torch.ones(width))
        self.score_scale = nn.Parameter(torch.ones(width))
        self.positions = nn.Parameter(torch.randn(table_rows(half_window), width))
        # Attention starts on the slot that was just written. From an even start it can settle on
        # another offset, and being unscaled it saturates there and never finds what is open.
        with torch.no_grad():
            here = self.positions[half_window]
            self.latents.add_(_START_SCORE * here / here.square().sum())
        self.alpha = nn.Parameter(torch.tensor([float(alpha)]), requires_grad=train_alpha)
        self.dropout = nn.Dropout(dropout)


class DirectMemory:
    """The paper's equations as they stand: the reference for the tests and the benchmark."""

    def __init__(self, unit: SlotUnit, slots: Tensor, is_slot: Tensor) -> None:
        self._unit, self._is_slot = unit, is_slot
        rows = position_rows(slots.shape[1], len(unit.positions))
        self._rows = torch.from_numpy(rows).to(slots.device)
        self._slots = torch.cat([slots[:, :1] + unit.start, slots[:, 1:]], dim=1)

    def write(self, mixture: Tensor, pointer: Tensor) -> None:
        """Add a mixture of the actions' embeddings to the slot at `pointer`."""
        self._slots = self._slots + self._at(pointer, mixture @ self._unit.actions)

    def read(self, pointer: Tensor) -> Tensor:
        unit = self._unit
        placed = unit.alpha * self._slots + unit.dropout(unit.positions[self._rows[pointer]])
        scores = placed @ (unit.dropout(unit.latents) * unit.score_scale).T
        return unit.output_scale * (self._attention(scores) @ self._slots)[:, 0]

    def _at(self, pointer: Tensor, values: Tensor) -> Tensor:
        """`values` at the pointer's slot, and zeros at the others."""
        here = torch.arange(self._slots.shape[1], device=pointer.device) == pointer[:, None]
        return here[..., None] * values[:, None]

    def _attention(self, scores: Tensor) -> Tensor:
        return scores.max(-1).values.masked_fill(~self._is_slot, -torch.inf).softmax(-1)[:, None]


class FastMemory(DirectMemory):
    """Scores are linear before the maximum, so they are made once, and a step changes one row.

    The slots themselves are never rebuilt: it keeps how much of each action went into each. Dropout
    draws one mask for the whole batch, not one for each step.
    """

    def __init__(self, unit: SlotUnit, slots: Tensor, is_slot: Tensor) -> None:
        super().__init__(unit, slots, is_slot)
        keys = (unit.dropout(unit.latents) * unit.score_scale).T
        self._scores = unit.alpha * self._slots @ keys
        self._position_scores = unit.dropout(unit.positions) @ keys
        self._action_scores = unit.alpha * unit.actions @ keys
        self._times_slots = RepeatedProduct(self._slots)
        self._written = slots.new_zeros(*slots.shape[:2], len(unit.actions))

    def write(self, mixture: Tensor, pointer: Tensor) -> None:
        self._scores = self._scores + self._at(pointer, mixture @ self._action_scores)
        self._written = self._written + self._at(pointer, mixture)

    def read(self, pointer: Tensor) -> Tensor:
        placed = nn.functional.embedding(self._rows[pointer], self._position_scores)
        attention = self._attention(self._scores + placed)
        content = self._times_slots(attention) + attention @ self._written @ self._unit.actions
        return self._unit.output_scale * content[:, 0]
