"""LoRA through peft, on an encoder or a chat model, and its stored form."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch

from bioner_core.errors import ModelError
from bioner_core.learning.qlora import import_bitsandbytes
from bioner_core.learning.recipe import Recipe
from bioner_core.models.quantisation import SHAPES_TENSOR, Tensors
from bioner_core.models.torch_encoder import WordEncoder
from bioner_core.models.weights import LORA_A, LORA_B

_LAYER = re.compile(r"\.(?:layers?|h)\.(\d+)\.")


def layer_of(name: str) -> int | None:
    """The layer that a module or parameter lies in, if any."""
    return int(match[1]) if (match := _LAYER.search(name)) else None


def with_lora(transformer: Any, recipe: Recipe) -> Any:
    """peft's wrapper. The transformer itself is changed too, and frozen but for its adapters."""
    import_bitsandbytes()
    from peft import LoraConfig, get_peft_model

    frozen = range(recipe.frozen_layers or 0)
    config = LoraConfig(
        r=recipe.lora_rank,
        lora_alpha=recipe.lora_alpha or 2 * recipe.lora_rank,
        lora_dropout=recipe.lora_dropout,
        target_modules="all-linear",
        exclude_modules=[
            name for name, _ in transformer.named_modules() if layer_of(name) in frozen
        ]
        or None,
    )
    return get_peft_model(transformer, config)


def _adapted(transformer: Any) -> Iterator[tuple[str, Any, Any, float]]:
    """Each adapted matrix's name, its two LoRA matrices, and their scale."""
    for name, module in transformer.named_modules():
        if hasattr(module, "lora_A"):
            lora_a, lora_b = module.lora_A["default"].weight, module.lora_B["default"].weight
            yield f"{name}.weight", lora_a, lora_b, module.scaling["default"]


def adapter_tensors(transformer: Any) -> Tensors:
    """Each changed matrix is its base plus `lora_b @ lora_a`."""
    tensors: dict[str, torch.Tensor] = {}
    for name, lora_a, lora_b, scale in _adapted(transformer):
        tensors |= {name + LORA_A: lora_a, name + LORA_B: lora_b * scale}
    return {
        name: tensor.detach().cpu().numpy().astype(np.float16) for name, tensor in tensors.items()
    }


@torch.no_grad()
def continue_adapter(transformer: Any, stored: Tensors) -> None:
    """Fresh adapters take a stored one's values. They may have more ranks, and more layers."""
    taken = 0
    for name, lora_a, lora_b, scale in _adapted(transformer):
        if name + LORA_A in stored and (rank := len(stored[name + LORA_A])) <= len(lora_a):
            lora_a[:rank] = torch.tensor(stored[name + LORA_A])
            lora_b[:, :rank] = torch.tensor(stored[name + LORA_B]).float() / scale
            taken += 2
    if taken < len(stored):
        raise ModelError("The base's own adapter does not fit. Raise lora_rank, or freeze less.")


def encoder_adapter(encoder: WordEncoder) -> Tensors:
    """The word shapes are trained beside an encoder's adapter, and so are stored with it."""
    shapes = encoder.word_shapes.weight.detach().cpu().numpy().astype(np.float16)
    return {SHAPES_TENSOR: shapes} | adapter_tensors(encoder.transformer.get_base_model())


@torch.no_grad()
def load_adapter(encoder: WordEncoder, stored: Tensors) -> None:
    """Takes back what `encoder_adapter` gave."""
    matrices = dict(stored)
    if (shapes := matrices.pop(SHAPES_TENSOR, None)) is not None:
        encoder.word_shapes.weight.copy_(torch.tensor(shapes))
    continue_adapter(encoder.transformer.get_base_model(), matrices)
