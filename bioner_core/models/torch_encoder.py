"""The encoder in PyTorch: any transformer, with word shapes in and word vectors out."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from bioner_core.models.name_lists import KEYS_TENSOR, LISTS_TENSOR
from bioner_core.models.quantisation import SHAPES_TENSOR, Tensors, dequantised
from bioner_core.models.subwords import SHAPE_BITS, SHAPE_COUNT, EncoderInput

Batch = dict[str, Tensor]


def windows_to_batch(windows: Sequence[EncoderInput], *, length: int = 0, rows: int = 0) -> Batch:
    """Pad to at least `rows` by `length`. `slots` says which word each piece belongs to."""
    length = max(length, *(len(window.ids) for window in windows))
    ids, shapes, texts, mask, slots = np.zeros((5, max(rows, len(windows)), length), np.int64)
    slots[:], mask[:, 0] = length, 1
    for row, window in enumerate(windows):
        size = len(window.ids)
        ids[row, :size], shapes[row, :size], mask[row, :size] = window.ids, window.shapes, 1
        texts[row, :size] = window.texts
        counts = np.diff([0, *window.word_edges, size])
        slots[row, :size] = np.repeat(np.arange(len(counts)), counts)
    arrays = {"ids": ids, "shapes": shapes, "texts": texts, "mask": mask, "slots": slots}
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


class WordEncoder(nn.Module):
    def __init__(self, transformer: Any) -> None:
        super().__init__()
        # Only sentence classifiers use the pooler.
        if getattr(transformer, "pooler", None) is not None:
            transformer.pooler = None
        self.transformer = transformer
        self.width: int = transformer.config.hidden_size
        self.word_shapes = nn.Embedding(
            SHAPE_COUNT, transformer.get_input_embeddings().embedding_dim
        )
        # From zero, so that training starts from the base model exactly.
        nn.init.zeros_(self.word_shapes.weight)

    @classmethod
    def from_stored(cls, config: dict[str, Any], weights: Tensors) -> Self:
        encoder = cls(AutoModel.from_config(AutoConfig.for_model(**config), dtype=torch.float32))
        state = {
            name: torch.tensor(tensor)
            for name, tensor in dequantised(weights).items()
            if name not in (KEYS_TENSOR, LISTS_TENSOR)
        }
        encoder.word_shapes = nn.Embedding.from_pretrained(state.pop(SHAPES_TENSOR), freeze=False)
        encoder.transformer.load_state_dict(state)
        return encoder

    def add_marks(self, count: int) -> None:
        """The table of shapes gets a row of zeros for each mark of the name lists that it lacks."""
        table = self.word_shapes.weight.detach()
        table = nn.functional.pad(table, (0, 0, 0, SHAPE_COUNT + count - len(table)))
        self.word_shapes = nn.Embedding.from_pretrained(table, freeze=False)

    def to_arrays(self) -> Tensors:
        state = self.transformer.state_dict() | {SHAPES_TENSOR: self.word_shapes.weight}
        return {name: tensor.detach().float().cpu().numpy() for name, tensor in state.items()}

    def embedded(self, batch: Batch) -> Tensor:
        """Each piece's embedding, with its word's shape and marks, and the batch's `added`."""
        embedded: Tensor = self.transformer.get_input_embeddings()(batch["ids"])
        # A product, since the gradient of a lookup in so small a table is slow on a GPU.
        shapes = nn.functional.one_hot(batch["shapes"] % 2**SHAPE_BITS, SHAPE_COUNT)
        mark_bits = torch.arange(len(self.word_shapes.weight) - SHAPE_COUNT, device=shapes.device)
        marks = batch["shapes"][..., None] >> (SHAPE_BITS + mark_bits) & 1
        rows = torch.cat([shapes, marks], dim=-1).to(embedded.dtype)
        embedded = embedded + rows @ self.word_shapes.weight
        return embedded + batch["added"] if "added" in batch else embedded

    def piece_vectors(self, batch: Batch) -> Tensor:
        inputs = {"inputs_embeds": self.embedded(batch), "attention_mask": batch["mask"]}
        if getattr(self.transformer.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = batch["texts"]
        output = self.transformer(**inputs)
        vectors: Tensor = output.last_hidden_state
        return vectors

    def forward(self, batch: Batch) -> Tensor:
        """The maximum over each word's pieces, after a row for the opening token."""
        pieces = self.piece_vectors(batch)
        rows, length, width = pieces.shape
        slots = batch["slots"][..., None].expand_as(pieces)
        pooled = pieces.new_zeros(rows, length + 1, width)
        return pooled.scatter_reduce(1, slots, pieces, "amax", include_self=False)[:, :length]
