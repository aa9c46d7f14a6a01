"""The token network and its loss. `decoding` explains the three outputs for each type."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from bioner_core.methods.token.decoding import OUTPUTS_PER_TYPE
from bioner_core.models.torch_encoder import Batch, WordEncoder


class TokenNetwork(nn.Module):
    _known_weight: Tensor
    _known_bias: Tensor

    def __init__(
        self, encoder: WordEncoder, label_count: int, *, dropout: float, conventions: int = 0
    ) -> None:
        super().__init__()
        self.encoder = encoder
        self.dropout = nn.Dropout(dropout)
        self.head = nn.Linear(encoder.width, OUTPUTS_PER_TYPE * label_count)
        # Few words begin a mention. Starting from that spares the encoder a violent first step.
        with torch.no_grad():
            self.head.bias.copy_(torch.tensor([-4.0, -4.0, 0.0]).repeat(label_count))
        self.register_buffer("_known_weight", torch.zeros(0, encoder.width), persistent=False)
        self.register_buffer("_known_bias", torch.zeros(0), persistent=False)
        self._known_rate = 1.0
        # A corpus with conventions of its own adds a head of its own to the shared one. That takes
        # up what it does differently, and is not stored, so the model follows the other corpora.
        self.convention_heads = (
            nn.Linear(encoder.width, conventions * self.head.out_features) if conventions else None
        )
        for parameter in self.convention_heads.parameters() if self.convention_heads else ():
            nn.init.zeros_(parameter)

    @torch.no_grad()
    def start_from(self, weight: Tensor, bias: Tensor, *, rate: float) -> None:
        """The head's first rows start from these, and move at `rate` times the head's own rate."""
        self.head.weight[: len(weight)], self.head.bias[: len(bias)] = weight, bias
        self._known_weight, self._known_bias, self._known_rate = weight, bias, rate

    def head_in_effect(self) -> tuple[Tensor, Tensor]:
        """Its weight and bias. The movement is scaled, as Adam ignores a gradient's scale."""

        def slowed(known: Tensor, trained: Tensor) -> Tensor:
            moved = known.lerp(trained[: len(known)], self._known_rate)
            return torch.cat([moved, trained[len(known) :]])

        weight = slowed(self._known_weight, self.head.weight)
        return weight, slowed(self._known_bias, self.head.bias)

    def forward(self, batch: Batch) -> Tensor:
        words = self.encoder(batch)[:, 1 : 1 + batch["begins"].shape[1]]
        logits = functional.linear(self.dropout(words), *self.head_in_effect())
        logits = logits.float().unflatten(-1, (-1, OUTPUTS_PER_TYPE))
        if self.convention_heads:
            offsets = self.convention_heads(words).float().unflatten(-1, (-1, *logits.shape[2:]))
            # `conventions` is [rows, corpora, labels]: 1 where a row's corpus goes its own way.
            logits = logits + (offsets * batch["conventions"][:, None, :, :, None]).sum(2)
        losses = chain_losses(logits, batch["begins"], batch["continues"])
        return (losses * batch["label_weights"]).sum() / batch["is_word"].sum()


def chain_losses(logits: Tensor, begins: Tensor, continues: Tensor) -> Tensor:
    """Each word's cross-entropy for each type. The targets are probabilities: 0 or 1 for gold."""
    after_inside = functional.pad(begins + continues, (0, 0, 1, -1))
    ended = (after_inside - continues).clamp(min=0)
    begins_inside = begins * ended
    begins_outside = begins - begins_inside
    stays_outside = (1 - after_inside - begins_outside).clamp(min=0)
    outside = begins_outside * functional.logsigmoid(logits[..., 0])
    outside = outside + stays_outside * functional.logsigmoid(-logits[..., 0])
    inside_targets = torch.stack([ended - begins_inside, begins_inside, continues], dim=-1)
    inside = functional.pad(logits[..., 1:], (1, 0)).log_softmax(-1) * inside_targets
    return -(outside + inside.sum(-1))
