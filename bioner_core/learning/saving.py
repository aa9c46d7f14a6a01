"""Writing a trained network as a model's folder."""

import json
from copy import deepcopy
from pathlib import Path

import torch
from safetensors.numpy import save

from bioner_core.learning.lora import adapter_tensors, encoder_adapter
from bioner_core.learning.task import Task
from bioner_core.models import weights
from bioner_core.models.quantisation import quantised
from bioner_core.models.torch_encoder import WordEncoder


def write_weights(task: Task, folder: Path) -> None:
    recipe, base = task.setup.recipe, task.setup.base
    (folder / weights.HEAD_FILE).write_bytes(save(task.head()))
    if base.chat_model:
        (folder / weights.ADAPTER_FILE).write_bytes(save(adapter_tensors(base.chat.network)))
    if not base.pretrained:
        return
    encoder: WordEncoder = task.network.encoder
    if recipe.store_adapter:
        # Over a frozen encoder it is empty, and still ties the model to that encoder's hash.
        adapter = encoder_adapter(encoder) if recipe.lora_rank else {}
        (folder / weights.ADAPTER_FILE).write_bytes(save(adapter))
        return
    if recipe.qlora:
        # Merging into the 4-bit matrices would keep their rounding for good.
        adapter, encoder.transformer = encoder_adapter(encoder), base.unquantised
        for name, matrix in encoder.transformer.state_dict().items():
            if name + weights.LORA_A in adapter:
                lora_a, lora_b = (
                    torch.tensor(adapter[name + part]) for part in (weights.LORA_A, weights.LORA_B)
                )
                matrix += lora_b.float() @ lora_a.float()
    elif recipe.lora_rank:
        # On a copy, as the task may yet measure itself.
        encoder = deepcopy(encoder)
        encoder.transformer = encoder.transformer.merge_and_unload()
    name_lists = base.subwords.name_lists.tensors if base.subwords.name_lists else {}
    (folder / weights.ENCODER_FILE).write_bytes(save(quantised(encoder.to_arrays()) | name_lists))
    config = json.loads(encoder.transformer.config.to_json_string(use_diff=False))
    config.pop("_name_or_path", None)
    (folder / weights.CONFIG_FILE).write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")
    base.subwords.tokenizer.save(str(folder / weights.TOKENIZER_FILE), pretty=False)
