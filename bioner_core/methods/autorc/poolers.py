"""The five ways to make one vector of a piece's tokens."""

import torch
from torch import Tensor, nn

from bioner_core.methods.autorc.settings import ROUTING_ROUNDS

_IGNORED = -1e4


def routed(capsules: Tensor, mask: Tensor, rounds: int = ROUTING_ROUNDS) -> Tensor:
    """Dynamic routing, from [rows, tokens, capsules, width] to [rows, capsules, width]."""
    agreement = capsules.new_zeros(capsules.shape[:3])
    for _ in range(rounds):
        shares = agreement.softmax(-1) * mask[..., None]
        sums = (shares[..., None] * capsules).sum(1)
        squares = sums.square().sum(-1, keepdim=True)
        outputs = sums * (squares + 1e-9).sqrt() / (1 + squares)
        agreement = agreement + (capsules.detach() * outputs.detach()[:, None]).sum(-1)
    return outputs


class Poolers(nn.Module):
    """One group's weights. `start` and `dr` share `dense`."""

    def __init__(self, width: int, capsules: int) -> None:
        super().__init__()
        self.dense, self.attention = nn.Linear(width, width), nn.Linear(width, 1)
        self._capsules = capsules

    def forward(self, kind: str, tokens: Tensor, mask: Tensor) -> Tensor:
        """`tokens` is [rows, length, width], from each piece's start. An empty one gives zeros."""
        if kind == "avg":
            pooled = (tokens * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)
        elif kind == "max":
            pooled = tokens.masked_fill(~mask[..., None], _IGNORED).max(1).values
        elif kind == "self_attn":
            scores = self.attention(tokens).float().masked_fill(~mask[..., None], _IGNORED)
            pooled = (scores.softmax(1) * tokens).sum(1)
        elif kind == "start":
            pooled = torch.tanh(self.dense(tokens[:, 0]))
        else:
            capsules = torch.tanh(self.dense(tokens)).float().unflatten(-1, (self._capsules, -1))
            pooled = routed(capsules, mask).flatten(1)
        return pooled.float() * mask.any(1, keepdim=True)


def interaction(kind: str, first: Tensor, second: Tensor) -> Tensor:
    return first * second if kind == "dot" else (first - second).abs()
