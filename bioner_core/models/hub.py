"""Fetching a transformer from the Hugging Face Hub, or a folder. No remote code is ever run."""

import os
import sys
from typing import Any

import torch
import transformers

from bioner_core.errors import ModelError
from bioner_core.models.registry import HUB_PREFIX
from bioner_core.models.subwords import Subwords


def load_pretrained(name: str, auto_class: Any) -> tuple[Any, Any, set[str]]:
    """The model, its tokenizer, and the names of the weights that the checkpoint lacks."""
    source = os.path.expanduser(name.removeprefix(HUB_PREFIX))
    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        model, loading = auto_class.from_pretrained(
            source,
            trust_remote_code=False,
            weights_only=True,
            dtype=torch.float32,
            output_loading_info=True,
        )
    except Exception as error:
        # transformers and the Hub client raise many kinds, from HTTP to validation.
        reason = str(error).strip().partition("\n")[0]
        raise ModelError(
            f"{name} could not be loaded. Check the name, and that this computer is online the "
            f"first time. ({reason})"
        ) from error
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise ModelError(f"{name} has no fast tokenizer, so it cannot be used.")
    return model, tokenizer, set(loading["missing_keys"])


def to_subwords(tokenizer: Any) -> Subwords:
    return Subwords(tokenizer.backend_tokenizer)
