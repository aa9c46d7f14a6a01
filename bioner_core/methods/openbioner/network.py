"""The cross-encoder in training, and its loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from bioner_core.methods.openbioner.decoding import HEADS, JOIN, MATCH, PLAIN, REJECT
from bioner_core.models.torch_encoder import Batch, WordEncoder

IGNORED = -100
"""The label of padding, and of pieces that teach nothing."""
# Descriptions differ widely in length. A CPU pays for all padding, a GPU for each call.
_SHORTEST_SHARE = {"cpu": 0.8}
"""On a CPU, passes are encoded together only if they are at least this share of the longest."""


def class_scores(outputs: Tensor, is_pass: Tensor) -> Tensor:
    """[windows, pieces, classes], from [windows, passes, pieces, heads], negative pass first."""
    outputs = outputs.masked_fill(~is_pass[..., None, None], -torch.inf)
    none = torch.maximum(outputs[:, 0, :, PLAIN], outputs[:, 1:, :, REJECT].amax(1))
    return torch.cat([none[:, None], outputs[:, 1:, :, MATCH]], dim=1).transpose(1, 2)


def weighted_loss(scores: Tensor, labels: Tensor, negative_weight: float | None) -> Tensor:
    """Without a weight for class 0, it is the ratio of entity pieces to the others."""
    entities, others = labels > 0, labels == 0
    ratio = entities.sum().clamp(min=1) / others.sum().clamp(min=1)
    weights = entities + others * (ratio if negative_weight is None else negative_weight)
    losses = functional.cross_entropy(scores.flatten(0, -2), labels.flatten(), reduction="none")
    return (losses * weights.flatten()).sum() / weights.sum().clamp(min=1e-6)


class CrossEncoder(nn.Module):
    def __init__(
        self,
        encoder: WordEncoder,
        *,
        dropout: float,
        negative_weight: float | None,
        learns_joins: bool,
        label_count: int,
        label_weight: float,
    ) -> None:
        super().__init__()
        self.encoder, self.dropout = encoder, nn.Dropout(dropout)
        self.head = nn.Linear(encoder.width, HEADS)
        self._negative_weight, self._learns_joins = negative_weight, learns_joins
        self._label_weight = label_weight
        self.label_head = nn.Linear(encoder.width, label_count) if label_weight else None
        with torch.no_grad():
            self.head.bias[MATCH] = -2.0
            if self.label_head:
                self.label_head.bias.fill_(-4.0)

    def forward(self, batch: Batch) -> Tensor:
        """`passes` has each window's rows of the batch, or -1. Targets are [windows, pieces]."""
        passes, labels = batch["passes"], batch["labels"]
        vectors = self.dropout(self._window_vectors(batch, labels.shape[1]))
        outputs = self.head(vectors).float()[passes]
        loss = weighted_loss(class_scores(outputs, passes >= 0), labels, self._negative_weight)
        if self._learns_joins:
            joins = batch["joins"][:, None].expand(-1, passes.shape[1], -1)
            taught = (joins != IGNORED) & (passes >= 0)[..., None]
            losses = functional.binary_cross_entropy_with_logits(
                outputs[..., JOIN], joins.clamp(min=0).float(), reduction="none"
            )
            loss = loss + 0.5 * (losses * taught).sum() / taught.sum().clamp(min=1)
        if self.label_head:
            scores = self.label_head(vectors[passes[:, 0]]).float()
            scores = scores.masked_fill(~batch["is_labelled"][:, None], -torch.inf)
            label_loss = weighted_loss(functional.pad(scores, (1, 0)), batch["all_labels"], 1.0)
            loss = loss + self._label_weight * label_loss
        return loss

    def _window_vectors(self, batch: Batch, pieces: int) -> Tensor:
        """Each pass's vectors at the window's sub-words. Similar lengths are encoded together."""
        lengths, order = batch["mask"].sum(1).sort(descending=True)
        share, sizes, parts = _SHORTEST_SHARE.get(order.device.type, 0), lengths.tolist(), []
        first = 0
        while first < len(sizes):
            last = sum(size >= share * sizes[first] for size in sizes)
            rows = order[first:last]
            group = {
                key: batch[key][rows, : sizes[first]] for key in ("ids", "shapes", "texts", "mask")
            }
            vectors = self.encoder.piece_vectors(group)[:, 1 : 1 + pieces]
            parts.append(functional.pad(vectors, (0, 0, 0, pieces - vectors.shape[1])))
            first = last
        return torch.cat(parts)[order.argsort()]
