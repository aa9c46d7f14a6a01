"""The linear-chain CRF's loss. `decoding` explains its four states."""

import torch
from torch import Tensor
from torch.nn import functional

from bioner_core.methods.hgda.decoding import EDGE, IMPOSSIBLE


def crf_losses(emissions: Tensor, tags: Tensor, mask: Tensor, transitions: Tensor) -> Tensor:
    """For each row of [rows, words, 3]: the log-sum over all paths, less the gold's score."""
    mask = functional.pad(mask, (0, 1))
    words = functional.pad(functional.pad(emissions, (0, 0, 0, 1)), (0, 1), value=IMPOSSIBLE)
    edge = emissions.new_tensor([IMPOSSIBLE] * EDGE + [0])
    scores = torch.where(mask[..., None], words, edge)
    states = torch.where(mask, functional.pad(tags, (0, 1)), EDGE)
    previous = functional.pad(states, (1, -1), value=EDGE)
    rows = torch.arange(len(states), device=states.device)[:, None]
    gold = scores.gather(2, states[..., None])[..., 0] + transitions[rows, previous, states]
    first, *others = scores.unbind(1)
    paths = transitions[:, EDGE] + first
    for word_scores in others:
        paths = (paths[..., None] + transitions).logsumexp(1) + word_scores
    # Rounding can take a perfect fit below zero, and a hardness weight must not be.
    return (paths[:, EDGE] - gold.sum(1)).clamp(min=0)
