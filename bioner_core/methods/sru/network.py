"""The SRU network in training. The pointer follows the gold; the memory gets predicted actions."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from bioner_core.methods.sru.actions import END, SHIFT
from bioner_core.methods.sru.memory import DirectMemory, FastMemory, SlotUnit
from bioner_core.methods.sru.repeated_product import RepeatedProduct
from bioner_core.models.torch_encoder import Batch, WordEncoder

# Asking whether every window has ended makes a GPU wait, so it is not asked at each step.
_STEPS_BETWEEN_CHECKS = 4


class Step(NamedTuple):
    logits: Tensor
    targets: Tensor
    active: Tensor


def action_mixture(logits: Tensor) -> Tensor:
    """What is written to memory: the softmax, without the actions that score below a shift."""
    return logits.softmax(-1) * (logits >= logits[..., SHIFT, None])


def step_targets(
    logits: Tensor, gold: Tensor, foreign: Tensor, delayed: Tensor
) -> tuple[Tensor, Tensor]:
    """The targets, and whether the shift waits a step for another corpus's action.

    `foreign` marks the actions of labels that a row's corpus does not mark.
    A target equal to the model's own probability gives no gradient. No shift waits twice.
    """
    predicted = logits.detach().sigmoid()
    wanted = (foreign & (logits > logits[:, SHIFT, None])).any(-1)
    delays = (gold[:, SHIFT] == 1) & wanted & ~delayed
    unsupervised = foreign & (gold[:, END, None] == 0)
    unsupervised[:, SHIFT] = delays
    return torch.where(unsupervised, predicted, gold), delays


class SruHead(nn.Module):
    def __init__(self, unit: SlotUnit, *, dropout: float) -> None:
        super().__init__()
        actions, width = unit.actions.shape
        self.unit, self.dropout = unit, nn.Dropout(dropout)
        self.hidden = nn.Linear(2 * width, 2 * width)
        self.output = nn.Linear(2 * width, actions)
        # Most steps are shifts. Starting from that also keeps the first steps from all waiting.
        with torch.no_grad():
            self.output.bias.fill_(-4.0)
            self.output.bias[SHIFT] = 1.0

    def steps(
        self, slots: Tensor, batch: Batch, form: type[DirectMemory] = FastMemory
    ) -> Iterator[Step]:
        """`batch` has `word_counts`, the gold `rows` with their `row_counts`, and `foreign`."""
        last_slot, rows = batch["word_counts"] + 1, batch["rows"].to(slots.dtype)
        is_slot = torch.arange(slots.shape[1], device=slots.device) <= last_slot[:, None]
        memory = form(self.unit, slots, is_slot)
        # A product picks the word, since a lookup's gradient is as large as all the slots.
        one_hot = torch.eye(slots.shape[1], dtype=slots.dtype, device=slots.device)[:, None]
        times_slots, times_hidden = RepeatedProduct(slots), RepeatedProduct(self.hidden.weight.T)
        windows = torch.arange(len(slots), device=slots.device)
        cursor, delayed = torch.zeros_like(windows), torch.zeros_like(windows, dtype=torch.bool)
        state, pointer = memory.read(cursor), cursor + 1
        for number in range(2 * rows.shape[1]):
            active = cursor < batch["row_counts"]
            overtime = number - rows.shape[1]
            if overtime >= 0 and overtime % _STEPS_BETWEEN_CHECKS == 0 and not active.any():
                break
            joined = self.dropout(torch.cat([times_slots(one_hot[pointer])[:, 0], state], dim=-1))
            logits = self.output((times_hidden(joined) + self.hidden.bias).tanh())
            gold = rows[windows, cursor.clamp(max=rows.shape[1] - 1)]
            targets, delayed = step_targets(logits, gold, batch["foreign"], delayed)
            yield Step(logits, targets, active)
            memory.write(action_mixture(logits), pointer)
            state = memory.read(pointer)
            pointer = torch.minimum(pointer + ((gold[:, SHIFT] == 1) & ~delayed), last_slot)
            cursor = cursor + ~delayed

    def forward(self, slots: Tensor, batch: Batch, form: type[DirectMemory] = FastMemory) -> Tensor:
        steps = zip(*self.steps(slots, batch, form), strict=True)
        logits, targets, active = (torch.stack(parts) for parts in steps)
        losses = functional.binary_cross_entropy_with_logits(logits, targets, reduction="none")
        return (losses.mean(-1) * active).sum() / active.sum()


class SruNetwork(nn.Module):
    def __init__(self, encoder: WordEncoder, head: SruHead) -> None:
        super().__init__()
        self.encoder, self.head = encoder, head

    def forward(self, batch: Batch) -> Tensor:
        slots = self.encoder(batch)[:, : batch["rows"].shape[1] + 1]
        # The slots' scores are not scaled, and would be too coarse in half precision.
        with torch.autocast(slots.device.type, enabled=False):
            loss: Tensor = self.head(slots.float(), batch)
        return loss
