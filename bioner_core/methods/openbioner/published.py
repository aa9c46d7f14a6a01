"""The authors' checkpoints, such as `hf:disi-unibo-nlp/openbioner-base`.

It is written to the layout that IBM's zshot loads, and has not been run on the real weights.
"""

import json
import pickle
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer
from tokenizers.implementations.bert_wordpiece import BertWordPieceTokenizer
from transformers import BertConfig, BertModel

from bioner_core.entity_types import COMMON_TYPES
from bioner_core.errors import ModelError
from bioner_core.methods.openbioner.decoding import HEADS, MATCH, PLAIN, REJECT
from bioner_core.methods.openbioner.tagger import OpenBioNerTagger
from bioner_core.models.devices import chosen_device
from bioner_core.models.encoders import Encoder
from bioner_core.models.hub import fetch_file
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Tensors
from bioner_core.models.subwords import Subwords
from bioner_core.models.torch_encoder import WordEncoder
from bioner_core.models.torch_runtime import TorchRuntime
from bioner_core.models.weights import tensors_hash

_HEAD_NAMES = {MATCH: "linear", REJECT: "linear_zero2", PLAIN: "linear_zero3"}
_CASED_VOCABULARY = "google-bert/bert-large-cased"
_SIZES = (
    "vocab_size",
    "hidden_size",
    "num_hidden_layers",
    "num_attention_heads",
    "intermediate_size",
    "hidden_act",
    "max_position_embeddings",
    "type_vocab_size",
    "layer_norm_eps",
)


class Published(NamedTuple):
    encoder: WordEncoder
    subwords: Subwords
    head: Tensors


def read_published(name: str) -> Published | None:
    """None for any other kind of model."""
    config = _config(name)
    task = config.get("finetuning_task")
    if not (isinstance(task, dict) and "dropout_prob" in task):
        return None
    state = _state(name)
    keys = [f"{head}.{part}" for head in _HEAD_NAMES.values() for part in ("weight", "bias")]
    bert = BertModel(BertConfig(**{key: config[key] for key in _SIZES if key in config}), False)
    keys += [f"bert.{key}" for key in bert.state_dict()]
    if missing := [key for key in keys if key not in state]:
        raise ModelError(f"{name} is not a whole OpenBioNER checkpoint: it lacks {missing[0]}.")
    bert.load_state_dict({key: state[f"bert.{key}"] for key in bert.state_dict()})
    head = {
        "weight": np.zeros((HEADS, bert.config.hidden_size), np.float32),
        "bias": np.zeros(HEADS, np.float32),
    }
    for row, head_name in _HEAD_NAMES.items():
        for part, tensor in head.items():
            tensor[row] = state[f"{head_name}.{part}"][0].float().numpy()
    return Published(WordEncoder(bert), _subwords(name), head)


def published_tagger(name: str, published: Published) -> OpenBioNerTagger:
    manifest = Manifest(
        name=name,
        method="openbioner",
        summary="An OpenBioNER checkpoint. Its loader has not been verified on the real weights.",
        types=list(COMMON_TYPES),
        sha256=tensors_hash(published.encoder.to_arrays() | published.head),
    )
    size = 4 * published.encoder.transformer.num_parameters()
    runtime = TorchRuntime.placed(published.encoder, chosen_device())
    return OpenBioNerTagger(manifest, Encoder(published.subwords, runtime, size), published.head)


def _config(name: str) -> dict[str, Any]:
    """The model's config. Empty if it cannot be read, which its own loader then reports."""
    try:
        path = fetch_file(name, "config.json")
        return dict(json.loads(path.read_bytes())) if path else {}
    except (ModelError, ValueError, TypeError):
        return {}


def _state(name: str) -> dict[str, torch.Tensor]:
    path = fetch_file(name, "model.safetensors") or fetch_file(name, "pytorch_model.bin")
    if path is None:
        raise ModelError(f"{name} has neither model.safetensors nor pytorch_model.bin.")
    try:
        if path.suffix == ".safetensors":
            return load_file(path)
        return dict(torch.load(path, map_location="cpu", weights_only=True))
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError) as error:
        raise ModelError(f"{path} is damaged, or holds more than weights.") from error


def _subwords(name: str) -> Subwords:
    """A cased tokenizer, as in the authors' training, whatever the checkpoint's own says."""
    path = fetch_file(name, "vocab.txt") or fetch_file(_CASED_VOCABULARY, "vocab.txt")
    if path is None:
        raise ModelError(f"{name} has no vocab.txt, and BERT's could not be fetched. Go online.")
    cased = BertWordPieceTokenizer(str(path), lowercase=False)
    return Subwords(Tokenizer.from_str(cased.to_str()))
