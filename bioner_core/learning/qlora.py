"""QLoRA: the base's matrices in 4 bits while an adapter trains on them."""

import logging
import sys
from importlib import import_module
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from typing import Any

import torch
from accelerate import PartialState
from transformers import AutoModel, BitsAndBytesConfig

from bioner_core.errors import ModelError


def import_bitsandbytes() -> bool:
    """Whether it is installed. Call this before peft, which imports it too.

    On some processors it fetches code from the Hub as it is imported, unless `kernels` is missing.
    """
    if "bitsandbytes" not in sys.modules and find_spec("bitsandbytes"):
        logging.getLogger("bitsandbytes.backends.cpu.ops").setLevel(logging.ERROR)
        kernels = sys.modules.get("kernels")
        sys.modules["kernels"] = None  # type: ignore[assignment]
        try:
            import_module("bitsandbytes")
        finally:
            del sys.modules["kernels"]
            if kernels:
                sys.modules["kernels"] = kernels
    return "bitsandbytes" in sys.modules


def four_bit_options() -> dict[str, Any]:
    """For `from_pretrained`."""
    if not import_bitsandbytes():
        raise ModelError("QLoRA needs bitsandbytes: pip install 'bioner-workbench[qlora]'")
    device = PartialState().device
    is_fast = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    quantisation = BitsAndBytesConfig(
        load_in_4bit=True,
        bnb_4bit_quant_type="nf4",
        bnb_4bit_use_double_quant=True,
        bnb_4bit_compute_dtype=torch.bfloat16 if is_fast else torch.float32,
    )
    return {"quantization_config": quantisation, "device_map": {"": device}}


def in_four_bits(transformer: Any) -> Any:
    """transformers quantises only as it loads, so the base goes through a folder."""
    options = four_bit_options()
    from peft import prepare_model_for_kbit_training

    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        transformer.save_pretrained(folder)
        loaded = AutoModel.from_pretrained(folder, dtype=torch.float32, **options)
    if getattr(loaded, "pooler", None) is not None:
        loaded.pooler = None
    return prepare_model_for_kbit_training(loaded, use_gradient_checkpointing=False)
