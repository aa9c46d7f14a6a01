"""A child: any architecture, run on a given set of weights.

A weight that an architecture does not use gets no gradient, so no optimiser changes it.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from bioner_core.errors import ModelError
from bioner_core.learning.packed_encoder import PackedEncoder
from bioner_core.methods.autorc.inputs import Rewritten, starts_of
from bioner_core.methods.autorc.poolers import Poolers, interaction
from bioner_core.methods.autorc.settings import MAX_OFFSET, POSITION_WIDTH, AutoRcSettings
from bioner_core.methods.autorc.space import (
    CONTEXTS,
    INTERACTIONS,
    PIECES,
    Architecture,
    features,
    pooled_pieces,
    to_architecture,
)
from bioner_core.models.devices import chosen_device
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Array, Tensors
from bioner_core.models.torch_encoder import WordEncoder
from bioner_core.models.weights import (
    CONFIG_FILE,
    HEAD_FILE,
    encoder_folder,
    read_encoder,
    read_tensors,
)

_FIRST, _SECOND = PIECES.index("e1"), PIECES.index("e2")


def pooler_groups(width: int, capsules: int, dense: Tensors, *, apart: bool) -> nn.ModuleDict:
    """Poolers for entities and for contexts, which share weights unless `apart`.

    `dense` is the encoder's pretrained pooler, if it has one.
    """
    pooled_width = width + 2 * POSITION_WIDTH
    if pooled_width % capsules:
        raise ModelError(f"capsules must divide {pooled_width}, the width of a pooled vector.")
    entity = Poolers(pooled_width, capsules)
    groups = {"entity": entity, "context": Poolers(pooled_width, capsules) if apart else entity}
    with torch.no_grad():
        for group in groups.values() if dense else ():
            group.dense.weight[:width, :width] = torch.tensor(dense["weight"])
            group.dense.bias[:width] = torch.tensor(dense["bias"])
    return nn.ModuleDict(groups)


class Child(nn.Module):
    def __init__(
        self, packed: PackedEncoder, poolers: nn.ModuleDict, *, labels: int, dropout: float
    ) -> None:
        super().__init__()
        self.packed, self.encoder, self.poolers = packed, packed.encoder, poolers
        width, offsets = packed.encoder.width, 2 * MAX_OFFSET + 1
        # Near zero, so that they do not wreck what the encoder has learnt.
        self.added = nn.Parameter(torch.randn(2 * offsets, packed.added_width) * 1e-3)
        self.appended = nn.Parameter(torch.randn(2 * offsets, POSITION_WIDTH) * 0.1)
        pooled_width = width + 2 * POSITION_WIDTH
        self.blocks = nn.ParameterDict(
            {name: torch.randn(labels, pooled_width) * 0.01 for name in (*PIECES, *INTERACTIONS)}
        )
        self.bias, self.dropout = nn.Parameter(torch.zeros(labels)), nn.Dropout(dropout)

    def forward(self, architecture: Architecture, examples: Sequence[Rewritten]) -> Tensor:
        """Each example's scores for the labels."""
        ranges = torch.tensor([example.pieces for example in examples], device=self.bias.device)
        anchors = ranges[:, [_FIRST, _SECOND], 0]
        # With no second entity, offsets from the first stand in.
        anchors[:, 1] = torch.where(ranges[:, _SECOND, 1] > 0, anchors[:, 1], anchors[:, 0])
        tokens, starts = self._encoded(architecture, examples, anchors)
        pooled = {}
        for piece in pooled_pieces(architecture):
            kind, (first, last) = architecture[f"pool_{piece}"], ranges[:, PIECES.index(piece)].T
            length = 1 if kind == "start" else max(1, int((last - first).max()))
            places = first[:, None] + torch.arange(length, device=first.device)
            mask = places < last[:, None]
            rows = (starts[:, None] + places * mask).flatten()
            piece_tokens = tokens.index_select(0, rows).unflatten(0, mask.shape)
            if architecture["positions"] == "concat_to_output":
                offsets = _table_rows(places[..., None] - anchors[:, None])
                piece_tokens = torch.cat(
                    [piece_tokens, nn.functional.embedding(offsets, self.appended).flatten(2)], 2
                )
            else:
                piece_tokens = nn.functional.pad(piece_tokens, (0, 2 * POSITION_WIDTH))
            pooled[piece] = self.poolers["context" if piece in CONTEXTS else "entity"](
                kind, piece_tokens, mask
            )
        names = features(architecture)
        vectors = [
            pooled[name]
            if name in pooled
            else interaction(
                str(architecture[name]), *(pooled[piece_name] for piece_name in name.split("_"))
            )
            for name in names
        ]
        weight = torch.cat([self.blocks[name] for name in names], 1)
        return nn.functional.linear(self.dropout(torch.cat(vectors, 1)), weight, self.bias).float()

    def _encoded(
        self, architecture: Architecture, examples: Sequence[Rewritten], anchors: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Every token's vector, and the row at which each example starts."""
        inputs = [example.input for example in examples]
        if architecture["positions"] == "add_to_embedding":
            lengths = anchors.new_tensor([len(encoder_input.ids) for encoder_input in inputs])
            places = torch.cat(
                [torch.arange(len(encoder_input.ids)) for encoder_input in inputs]
            ).to(anchors.device)
            offsets = _table_rows(places[:, None] - anchors.repeat_interleave(lengths, 0))
            added = nn.functional.embedding(offsets, self.added).sum(1)
            return self.packed(inputs, added).float(), anchors.new_tensor(starts_of(inputs)[:-1])
        # Examples from one unchanged sentence share a pass.
        keys = [(*encoder_input.ids, *encoder_input.shapes) for encoder_input in inputs]
        distinct = dict(zip(keys, inputs, strict=True))
        starts = dict(zip(distinct, starts_of(list(distinct.values())), strict=False))
        tokens = self.packed(list(distinct.values())).float()
        return tokens, anchors.new_tensor([starts[key] for key in keys])

    def head(self) -> Tensors:
        state = self.state_dict().items()
        return {
            name: tensor.float().cpu().numpy().copy()
            for name, tensor in state
            if not name.startswith("encoder.")
        }

    def load_head(self, head: Tensors) -> None:
        self.load_state_dict(
            {name: torch.tensor(tensor) for name, tensor in head.items()}, strict=False
        )


def load_child(
    folder: Path, manifest: Manifest
) -> tuple[Callable[[Sequence[Rewritten]], Array], int]:
    """A stored child, as a function from examples to their scores, with its size in bytes."""
    settings = AutoRcSettings.model_validate(manifest.settings)
    architecture = to_architecture(settings.architecture)
    config = json.loads((encoder_folder(folder, manifest) / CONFIG_FILE).read_bytes())
    encoder = WordEncoder.from_stored(config, read_encoder(folder, manifest))
    child = Child(
        PackedEncoder(encoder, lower_layers=settings.trained.position_layer),
        pooler_groups(encoder.width, settings.capsules, {}, apart=True),
        labels=len(manifest.types) + 1,
        dropout=0,
    )
    child.load_head(read_tensors(folder / HEAD_FILE))
    child.to(chosen_device()).eval()

    @torch.inference_mode()
    def scores(examples: Sequence[Rewritten]) -> Array:
        array: Array = child(architecture, examples).cpu().numpy()
        return array

    return scores, sum(parameter.nbytes for parameter in child.parameters())


def _table_rows(offsets: Tensor) -> Tensor:
    """The last dimension has the offsets from e1 and from e2, which have a table each."""
    return offsets.clamp(-MAX_OFFSET, MAX_OFFSET) + offsets.new_tensor(
        [MAX_OFFSET, 3 * MAX_OFFSET + 1]
    )
