"""A chat model from the Hub, in PyTorch: loading it with any adapter, and what it is fed."""

import copy
import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import takewhile
from pathlib import Path
from typing import Any, Self

import torch
from jinja2 import TemplateError
from tokenizers import Encoding, Tokenizer
from torch import Tensor
from torch.nn import functional
from transformers import AutoModelForCausalLM

from bioner_core.errors import ModelError
from bioner_core.models import weights
from bioner_core.models.chat_client import Prompt
from bioner_core.models.chat_shortcuts import share_keys_among_heads
from bioner_core.models.devices import chosen_device, fastest_precision
from bioner_core.models.hub import fetch_folder, load_pretrained
from bioner_core.models.manifest import Base, Manifest
from bioner_core.models.torch_encoder import Batch

DTYPES = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
NO_LABEL = -100
_SLOT = "\ue000"
# The unit is the work of the model `token`, which reads each word once, in 8 bits.
_PARAMETERS_PER_UNIT_OF_WORK = 1_000_000


class ChatModel:
    def __init__(self, reference: Base, network: Any, tokenizer: Any) -> None:
        if not tokenizer.chat_template or tokenizer.eos_token_id is None:
            raise ModelError(f"{reference.name} is not a chat model. Choose one that is.")
        self.reference, self.network, self._tokenizer = reference, network, tokenizer
        # This copy reads a special token's name in a user's text as ordinary text.
        self.plain_tokenizer = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
        self.plain_tokenizer.encode_special_tokens = True
        self.plain_tokenizer.no_truncation()
        self.plain_tokenizer.no_padding()
        others = network.generation_config.eos_token_id
        others = [others] if isinstance(others, int) else others or []
        self.stops: list[int] = list(dict.fromkeys([tokenizer.eos_token_id, *others]))
        config = network.config.get_text_config()
        self.context_tokens: int = getattr(config, "max_position_embeddings", None) or 2**20
        windowed = "sliding_attention" if getattr(config, "sliding_window", None) else None
        kinds = getattr(config, "layer_types", None) or [windowed or "full_attention"]
        # A recurrent layer or a sliding window is changed for good by a token, masked or not.
        self.can_forget = set(kinds) == {"full_attention"}
        self.shares_openings = self.can_forget
        self._frames: dict[str, list[list[int]]] = {}
        self._read_opening: Callable[[tuple[int, ...]], Any] = partial(_cache_of, network)

    @property
    def relative_work(self) -> float:
        return float(self.network.num_parameters() / _PARAMETERS_PER_UNIT_OF_WORK)

    def for_answering(self) -> Self:
        """Prepares it for inference. Its weights must not change after this."""
        share_keys_among_heads(self.network.to(chosen_device()).eval())
        self._read_opening = lru_cache(maxsize=2)(self._read_opening)
        return self

    def answering_inputs(self, batch: Batch) -> dict[str, Any]:
        """Like `network_inputs`, but an opening that it has just read is not read again."""
        return network_inputs(
            self.network, batch, lambda ids: copy.deepcopy(self._read_opening(ids))
        )

    def text_tokens(self, text: str) -> list[int]:
        return list(self._encoded(text).ids)

    def token_starts(self, text: str) -> list[int]:
        return [start for start, _ in self._encoded(text).offsets]

    def _encoded(self, text: str) -> Encoding:
        whole = text.encode(errors="replace").decode()
        return self.plain_tokenizer.encode(whole, add_special_tokens=False)

    def answer_tokens(self, answer: str) -> list[int]:
        return [*self.text_tokens(answer), self.stops[0]]

    def prompt_tokens(self, prompt: Prompt) -> list[int]:
        """In the model's own chat template, up to where its answer begins."""
        if prompt.system not in self._frames:
            try:
                frame = self._templated(Prompt(_SLOT, prompt.system))
            except TemplateError:
                # Gemma's template, for one, has no place for a system message.
                frame = self._templated(Prompt(f"{prompt.system}\n{_SLOT}"))
            encode = self._tokenizer.backend_tokenizer.encode
            sides = frame.partition(_SLOT)[::2]
            self._frames[prompt.system] = [
                encode(side, add_special_tokens=False).ids for side in sides
            ]
        before, after = self._frames[prompt.system]
        return [*before, *self.text_tokens(prompt.user), *after]

    def opening_of(self, prompts: Sequence[list[int]]) -> list[int]:
        """The tokens that the prompts all begin with, which need to be read only once."""
        if not self.shares_openings or len(prompts) < 2:
            return []
        columns = zip(*(prompt[:-1] for prompt in prompts), strict=False)
        shared = takewhile(lambda column: len(set(column)) == 1, columns)
        return [column[0] for column in shared]

    def _templated(self, prompt: Prompt) -> str:
        # Llama's template would give today's date, and so another answer tomorrow.
        fixed = {"enable_thinking": False, "date_string": "26 Jul 2024"}
        text: str = self._tokenizer.apply_chat_template(
            prompt.messages, add_generation_prompt=True, tokenize=False, **fixed
        )
        return text


def load_chat(name: str, *, revision: str = "", precision: str = "", **options: Any) -> ChatModel:
    folder, revision = fetch_folder(name, revision)
    digest = hashlib.sha256()
    for path in sorted(folder.glob("model*.safetensors")):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    dtype = DTYPES[precision or fastest_precision(chosen_device())]
    network, tokenizer, _ = load_pretrained(
        str(folder), AutoModelForCausalLM, dtype=dtype, use_safetensors=True, **options
    )
    source = name if revision else str(folder.resolve())
    reference = Base(name=source, sha256=digest.hexdigest(), revision=revision)
    return ChatModel(reference, network, tokenizer)


def load_base_of(folder: Path, manifest: Manifest, **options: Any) -> ChatModel:
    """The very chat model that an adapter was trained on."""
    weights.check_weights(folder, manifest)
    base = manifest.base or Base(name="")
    chat = load_chat(base.name, revision=base.revision, **options)
    if chat.reference.sha256 != base.sha256:
        raise ModelError(
            f"{manifest.name} is an adapter on {base.name} (hash {base.sha256[:12]}), "
            "which has changed."
        )
    return chat


@torch.no_grad()
def load_adapted(folder: Path, manifest: Manifest) -> ChatModel:
    """The chat model, with this stored adapter merged into it."""
    chat = load_base_of(folder, manifest)
    stored = weights.read_tensors(folder / weights.ADAPTER_FILE)
    for name, matrix in chat.network.named_parameters():
        if name + weights.LORA_A in stored:
            lora_a, lora_b = (
                torch.tensor(stored[name + suffix]).float()
                for suffix in (weights.LORA_A, weights.LORA_B)
            )
            matrix.copy_(matrix.float() + lora_b @ lora_a)
    return chat.for_answering()


def left_padded(rows: Sequence[Sequence[int]], opening: Sequence[int] = ()) -> Batch:
    """A batch whose rows all end in the last column. An `opening` that they share is held apart."""
    rows = [row[len(opening) :] for row in rows]
    width = max(map(len, rows))
    mask = torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in rows])
    return {
        "opening": torch.tensor(opening, dtype=torch.long),
        "input_ids": torch.tensor([[0] * (width - len(row)) + list(row) for row in rows]),
        "attention_mask": mask,
        "position_ids": (mask.cumsum(1) - 1).clamp(min=0),
    }


def _cache_of(network: Any, tokens: tuple[int, ...]) -> Any:
    ids = torch.tensor([tokens], device=network.device)
    return network.base_model(input_ids=ids, use_cache=True).cache


def network_inputs(
    network: Any, batch: Batch, read: Callable[[tuple[int, ...]], Any] | None = None
) -> dict[str, Any]:
    """For a `left_padded` batch. Its opening is read now, and left in a cache for every row."""
    ids, mask, places, opening = (
        batch[name].to(network.device)
        for name in ("input_ids", "attention_mask", "position_ids", "opening")
    )
    cache = None
    if len(opening):
        cache = (read or partial(_cache_of, network))(tuple(opening.tolist()))
        cache.batch_repeat_interleave(len(ids))
    return {
        "input_ids": ids,
        "attention_mask": functional.pad(mask, (len(opening), 0), value=1),
        "position_ids": places + len(opening),
        "cache": cache,
        "use_cache": cache is not None,
    }


def answered_batch(chat: ChatModel, examples: Sequence[tuple[list[int], list[int]]]) -> Batch:
    """A batch of prompts and answers. `labels` are what the last columns should write next."""
    answers = left_padded([answer for _, answer in examples])
    labels = answers["input_ids"].masked_fill(answers["attention_mask"] == 0, NO_LABEL)
    rows = [prompt + answer[:-1] for prompt, answer in examples]
    opening = chat.opening_of([prompt for prompt, _ in examples])
    return left_padded(rows, opening) | {"labels": labels}


def last_columns(count: int) -> Tensor:
    """For `logits_to_keep`. With a mere count, PyTorch copies the output layer for every row."""
    return torch.arange(-count, 0)


def answer_loss(network: Any, batch: Batch) -> Tensor:
    labels = batch["labels"]
    columns = last_columns(labels.shape[1])
    logits = network(**network_inputs(network, batch), logits_to_keep=columns).logits
    return functional.cross_entropy(
        logits[:, -labels.shape[1] :].flatten(0, 1).float(), labels.flatten(), ignore_index=NO_LABEL
    )
