"""Making a BERT encoder smaller before it is trained."""

from typing import Any

import torch
from torch import nn

from bioner_core.errors import ModelError
from bioner_core.models.torch_encoder import WordEncoder


def _bert_layers(encoder: WordEncoder) -> Any:
    layers = getattr(getattr(encoder.transformer, "encoder", None), "layer", None)
    if layers is None:
        raise ModelError("The base does not have BERT layers to change.")
    return layers


def keep_layers(encoder: WordEncoder, count: int) -> None:
    """The lowest layers: a word's type is settled well before the top."""
    layers = _bert_layers(encoder)
    if count > len(layers):
        raise ModelError(f"The base does not have {count} BERT layers to keep.")
    encoder.transformer.encoder.layer = layers[:count]
    encoder.transformer.config.num_hidden_layers = count


@torch.no_grad()
def keep_feed_forward_units(encoder: WordEncoder, count: int) -> None:
    """In each layer, the units with the largest weights in and out."""
    layers, config = _bert_layers(encoder), encoder.transformer.config
    if count > config.intermediate_size:
        raise ModelError(f"The base has only {config.intermediate_size} feed-forward units.")
    for layer in layers:
        widening, narrowing = layer.intermediate.dense, layer.output.dense
        strength = widening.weight.norm(dim=1) * narrowing.weight.norm(dim=0)
        kept = strength.topk(count).indices.sort().values
        widening.weight = nn.Parameter(widening.weight[kept])
        widening.bias = nn.Parameter(widening.bias[kept])
        narrowing.weight = nn.Parameter(narrowing.weight[:, kept].contiguous())
        widening.out_features = narrowing.in_features = count
    config.intermediate_size = count
