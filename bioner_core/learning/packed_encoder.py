"""Running an encoder over the same short texts again and again, as episodes and searches do.

A BERT's frozen lower layers run once for each text, and its trained ones run without padding.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional

from bioner_core.models.subwords import EncoderInput
from bioner_core.models.torch_encoder import WordEncoder, windows_to_batch

_CACHE_BYTES = 4 * 2**30
_TEXTS_AT_ONCE = 16
_ROW_STEP, _LENGTH_STEP = 32, 4
_IGNORED = -1e4
_BERTS = ("bert", "roberta", "xlm-roberta")


class _Cache(dict[tuple[int, ...], Tensor]):
    size_bytes = 0


@lru_cache(maxsize=2)
def _cache_of(base_sha256: str, layers: int) -> _Cache:
    """Experiments train many times from one base."""
    return _Cache()


def _is_frozen(module: torch.nn.Module) -> bool:
    return not any(parameter.requires_grad for parameter in module.parameters())


class PackedEncoder:
    """It holds no weights of its own, so it follows whatever is done to `encoder`'s."""

    def __init__(self, encoder: WordEncoder, *, lower_layers: int = 0) -> None:
        self.encoder, self.lower_layers = encoder, lower_layers
        self._cache: _Cache | None = None

    @classmethod
    def caching(cls, encoder: WordEncoder, base_sha256: str) -> Self:
        """One that caches the outputs of the encoder's frozen lower layers."""
        packed, transformer = cls(encoder), encoder.transformer
        if transformer.config.model_type in _BERTS and _is_frozen(transformer.embeddings):
            packed.lower_layers = len(list(takewhile(_is_frozen, packed._layers)))
        packed._cache = _cache_of(base_sha256, packed.lower_layers)
        return packed

    @property
    def added_width(self) -> int:
        return self.encoder.width if self.lower_layers else self.encoder.word_shapes.embedding_dim

    @property
    def _layers(self) -> Any:
        return self.encoder.transformer.encoder.layer

    def __call__(self, inputs: Sequence[EncoderInput], added: Tensor | None = None) -> Tensor:
        """A row for every piece of every input, in order.

        `added` has the same shape. It joins the embeddings, or the last lower layer's output.
        """
        device = self.encoder.word_shapes.weight.device
        mask = lengths_to_mask([len(window.ids) for window in inputs], device)
        if not self.lower_layers:
            batch = {name: tensor.to(device) for name, tensor in windows_to_batch(inputs).items()}
            if added is not None:
                batch["added"] = padded(added, mask)
            return self.encoder.piece_vectors(batch)[mask]
        pieces = torch.cat([output.float() for output in self._lower_outputs(inputs)]).to(device)
        pieces = pieces if added is None else pieces + added
        return _through(self._layers[self.lower_layers :], pieces, mask)

    @torch.no_grad()
    def _lower_outputs(self, inputs: Sequence[EncoderInput]) -> list[Tensor]:
        cache = _Cache() if self._cache is None else self._cache
        keys = [(*window.ids, *window.shapes) for window in inputs]
        unseen = {key: window for key, window in zip(keys, inputs, strict=True) if key not in cache}
        missing = sorted(unseen.items(), key=lambda item: len(item[0]))
        fresh: dict[tuple[int, ...], Tensor] = {}
        for first in range(0, len(missing), _TEXTS_AT_ONCE):
            group = dict(missing[first : first + _TEXTS_AT_ONCE])
            fresh.update(zip(group, self._run_lower(list(group.values())), strict=True))
        if cache.size_bytes < _CACHE_BYTES:
            cache.update(fresh)
            cache.size_bytes += sum(output.nbytes for output in fresh.values())
        return [fresh[key] if key in fresh else cache[key] for key in keys]

    def _run_lower(self, inputs: list[EncoderInput]) -> Sequence[Tensor]:
        encoder, layers = self.encoder, self._layers[: self.lower_layers]
        device = encoder.word_shapes.weight.device
        batch = {name: tensor.to(device) for name, tensor in windows_to_batch(inputs).items()}
        embeddings, mask = encoder.transformer.embeddings.eval(), batch["mask"].bool()
        pieces = embeddings(inputs_embeds=encoder.embedded(batch))[mask]
        outputs = _through(layers.eval(), pieces, mask).to("cpu", torch.float16)
        return list(outputs.split([len(window.ids) for window in inputs]))


def lengths_to_mask(lengths: Sequence[int], device: torch.device) -> Tensor:
    return (torch.arange(max(lengths)) < torch.tensor(lengths)[:, None]).to(device)


def padded(rows: Tensor, mask: Tensor) -> Tensor:
    """The rows at the places where `mask` is true, and zeros elsewhere."""
    return _spread(rows, mask.flatten().nonzero()[:, 0], mask.shape)


def _spread(rows: Tensor, places: Tensor, shape: torch.Size) -> Tensor:
    spread: Tensor = rows.new_zeros(shape.numel(), *rows.shape[1:]).index_copy_(0, places, rows)
    return spread.view(*shape, *rows.shape[1:])


def _through(layers: Any, pieces: Tensor, mask: Tensor) -> Tensor:
    """Runs BERT layers on a row for each piece. Only attention sees them padded, by `mask`."""
    # A CPU compiles a kernel for each size of product, so sizes are rounded up. The spare rows
    # go to a place that is always padding.
    count, spare = len(pieces), -len(pieces) % _ROW_STEP
    mask = functional.pad(mask, (0, _LENGTH_STEP - mask.shape[1] % _LENGTH_STEP))
    places = functional.pad(mask.flatten().nonzero()[:, 0], (0, spare), value=mask.numel() - 1)
    pieces = functional.pad(pieces, (0, 0, 0, spare))
    for layer in layers:
        attention = layer.attention.self
        queries, keys, values = (
            _spread(part(pieces), places, mask.shape)
            .unflatten(-1, (attention.num_attention_heads, -1))
            .transpose(1, 2)
            for part in (attention.query, attention.key, attention.value)
        )
        # Not PyTorch's fused attention, which takes four times as long on a CPU in bf16.
        scores = (queries * attention.attention_head_size**-0.5) @ keys.transpose(2, 3)
        scores = scores + torch.where(mask, 0, _IGNORED).to(scores.dtype)[:, None, None]
        mixed = (attention.dropout(scores.softmax(-1)) @ values).transpose(1, 2)
        pieces = layer.attention.output(
            mixed.flatten(2).flatten(0, 1).index_select(0, places), pieces
        )
        pieces = layer.output(layer.intermediate(pieces), pieces)
    return pieces[:count]
