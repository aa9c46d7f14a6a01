"""The model that training starts from."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from torch import nn
from transformers import AutoModel

from bioner_core.errors import ModelError
from bioner_core.learning.bundled_names import bundled_name_lists
from bioner_core.learning.lora import continue_adapter, layer_of, load_adapter, with_lora
from bioner_core.learning.pruning import keep_feed_forward_units, keep_layers
from bioner_core.learning.qlora import four_bit_options, in_four_bits
from bioner_core.learning.recipe import Recipe
from bioner_core.models.chat import ChatModel, load_base_of, load_chat
from bioner_core.models.encoders import read_subwords
from bioner_core.models.hub import load_pretrained, to_subwords
from bioner_core.models.manifest import Base, Manifest
from bioner_core.models.method_table import METHODS, method_part
from bioner_core.models.name_lists import MARK_COUNT
from bioner_core.models.quantisation import SHAPES_TENSOR, Tensors
from bioner_core.models.registry import find_model, model_folders
from bioner_core.models.remote_names import HUB_PREFIX
from bioner_core.models.sharing import fetch_model
from bioner_core.models.subwords import Subwords
from bioner_core.models.torch_encoder import WordEncoder
from bioner_core.models.weights import (
    ADAPTER_FILE,
    CONFIG_FILE,
    HEAD_FILE,
    check_weights,
    encoder_folder,
    encoder_hash,
    read_encoder,
    read_tensors,
    tensors_hash,
)

NO_BASE = "none"


@dataclass
class LoadedBase:
    reference: Base
    pretrained: tuple[WordEncoder, Subwords] | None
    """None for a model that is all head, such as a BiLSTM."""
    manifest: Manifest | None = None
    head: Tensors = field(default_factory=dict)
    method: str | None = None
    """The method that `head` belongs to."""
    pooler: Tensors = field(default_factory=dict)
    """The weight and bias of a Hub model's own pooler, which `encoder` does not keep."""
    unquantised: Any = None
    """Under QLoRA, the transformer in full precision, which the adapter is merged into."""
    chat_model: ChatModel | None = None
    """In place of `pretrained`, for a method that adapts one."""

    @property
    def chat(self) -> ChatModel:
        assert self.chat_model
        return self.chat_model

    @property
    def encoder(self) -> WordEncoder:
        return self._needed()[0]

    @property
    def subwords(self) -> Subwords:
        return self._needed()[1]

    def _needed(self) -> tuple[WordEncoder, Subwords]:
        if not self.pretrained:
            raise ModelError(f"This method needs a transformer as base, not {self.reference.name}.")
        return self.pretrained


def load_base(recipe: Recipe) -> LoadedBase:
    """The recipe's base, from a stored model, the Hub or nothing, made ready to train."""
    folder = find_model(recipe.base)
    if not folder and recipe.base.startswith(HUB_PREFIX):
        folder = fetch_model(recipe.base)
    on_chat = METHODS[recipe.method].adapts_chat_model
    if folder and _is_chat_adapter(folder) != on_chat:
        wanted = "a chat model" if on_chat else "an encoder"
        raise ModelError(f"This method needs {wanted} as base, and {recipe.base} is not one.")
    if on_chat:
        return _chat_base(recipe, folder)
    if recipe.store_adapter and recipe.lora_rank and folder and (folder / ADAPTER_FILE).is_file():
        return _continued(recipe, folder)
    if recipe.store_adapter:
        _check_adapter_can_find(folder, recipe.base)
    if folder:
        base = _stored(folder)
    elif recipe.base == NO_BASE:
        base = LoadedBase(Base(name=NO_BASE), None)
    elif published := _published(recipe.base):
        base = published
    else:
        transformer, tokenizer, _ = load_pretrained(recipe.base, AutoModel)
        dense = getattr(getattr(transformer, "pooler", None), "dense", nn.Module())
        pooler = {name: tensor.float().numpy() for name, tensor in dense.state_dict().items()}
        encoder = WordEncoder(transformer)
        reference = Base(name=recipe.base, sha256=tensors_hash(encoder.to_arrays()))
        base = LoadedBase(reference, (encoder, to_subwords(tokenizer)), pooler=pooler)
    if base.pretrained:
        _prepare(base, recipe)
    elif recipe.layers or recipe.lora_rank or recipe.frozen_layers is not None:
        raise ModelError(f"With {recipe.base} as base, there are no layers to change.")
    return base


def _is_chat_adapter(folder: Path) -> bool:
    method = METHODS.get(Manifest.read(folder).method)
    return bool(method and method.adapts_chat_model)


def _check_adapter_can_find(folder: Path | None, name: str) -> None:
    """An adapter looks for its encoder among the bundled and trained models, and nowhere else."""
    wanted = encoder_hash(folder) if folder else ""
    if not wanted or wanted not in map(encoder_hash, model_folders()):
        raise ModelError(
            "store_adapter needs a base that `bioner models` lists, with a whole encoder of its "
            f"own, which {name} is not. Leave store_adapter out, and the model holds all it needs."
        )


def _published(name: str) -> LoadedBase | None:
    """A method's checkpoint as its authors published it, if `name` is one."""
    for method, parts in METHODS.items():
        if parts.checkpoint_reader and (read := method_part(method, "checkpoint_reader")(name)):
            encoder, subwords, head = read
            reference = Base(name=name, sha256=tensors_hash(encoder.to_arrays()))
            return LoadedBase(reference, (encoder, subwords), None, head, method)
    return None


def _stored(folder: Path) -> LoadedBase:
    manifest, pretrained = Manifest.read(folder), None
    source = encoder_folder(folder, manifest)
    if (source / CONFIG_FILE).exists():
        config = json.loads((source / CONFIG_FILE).read_bytes())
        encoder = WordEncoder.from_stored(config, read_encoder(folder, manifest))
        pretrained = encoder, read_subwords(source)
    reference = Base(
        name=manifest.name, sha256=manifest.sha256, encoder_sha256=encoder_hash(folder)
    )
    head = read_tensors(folder / HEAD_FILE)
    return LoadedBase(reference, pretrained, manifest, head, manifest.method)


def _continued(recipe: Recipe, folder: Path) -> LoadedBase:
    """An adapter that goes on learning, over the same encoder as before."""
    manifest = Manifest.read(folder)
    check_weights(folder, manifest)
    base = _stored(encoder_folder(folder, manifest))
    _prepare(base, recipe)
    load_adapter(base.encoder, read_tensors(folder / ADAPTER_FILE))
    head = read_tensors(folder / HEAD_FILE)
    return replace(base, manifest=manifest, head=head, method=manifest.method)


def _chat_base(recipe: Recipe, folder: Path | None) -> LoadedBase:
    """A stored model is an adapter, which goes on learning on the Hub model under it."""
    options = four_bit_options() if recipe.qlora else {}
    options["precision"] = recipe.precision.removesuffix("auto")
    manifest = Manifest.read(folder) if folder else None
    if folder and manifest:
        chat = load_base_of(folder, manifest, **options)
    else:
        chat = load_chat(recipe.base, **options)
    with_lora(chat.network, recipe)
    if recipe.recompute:
        chat.network.activation_checkpointing_enable({"use_reentrant": False})
        # Layers that are recomputed take no cache.
        chat.shares_openings = False
    base = LoadedBase(chat.reference, None, manifest, chat_model=chat)
    if folder and manifest:
        continue_adapter(chat.network, read_tensors(folder / ADAPTER_FILE))
        base.head, base.method = read_tensors(folder / HEAD_FILE), manifest.method
    return base


def _prepare(base: LoadedBase, recipe: Recipe) -> None:
    """Prunes, freezes and adapts the base's encoder as the recipe says."""
    if not (base.subwords.opening and base.subwords.closing):
        raise ModelError(f"{recipe.base} is not an encoder of BERT's kind, so it cannot be a base.")
    if recipe.layers:
        keep_layers(base.encoder, recipe.layers)
    if recipe.feed_forward:
        keep_feed_forward_units(base.encoder, recipe.feed_forward)
    if recipe.name_lists:
        base.subwords.name_lists = bundled_name_lists()
        base.encoder.add_marks(MARK_COUNT)
    if recipe.qlora:
        base.unquantised = base.encoder.transformer
        base.encoder.transformer = in_four_bits(base.unquantised)
    for name, module in base.encoder.named_modules():
        is_attention = name.endswith("self.dropout")
        is_wanted = recipe.attention_dropout if is_attention else recipe.hidden_dropout
        if isinstance(module, nn.Dropout) and not is_wanted:
            module.p = 0
    if recipe.lora_rank:
        base.encoder.transformer = with_lora(base.encoder.transformer, recipe)
    if recipe.frozen_layers is not None:
        _freeze(base.encoder, recipe.frozen_layers)


def _freeze(encoder: WordEncoder, layers: int) -> None:
    """The embeddings, and that many of the lowest layers."""
    for name, parameter in encoder.named_parameters():
        layer = layer_of(name)
        is_embedding = layer is None and ("embeddings" in name or name == SHAPES_TENSOR)
        if is_embedding or (layer is not None and layer < layers):
            parameter.requires_grad_(False)
