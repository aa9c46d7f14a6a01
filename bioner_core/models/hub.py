"""Fetching a transformer from the Hugging Face Hub, or a folder. No remote code is ever run."""

import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import hf_hub_download, snapshot_download
from huggingface_hub.errors import EntryNotFoundError
from huggingface_hub.utils.tqdm import tqdm

from bioner_core.errors import ModelError
from bioner_core.models.remote_names import HUB_PREFIX
from bioner_core.models.subwords import Subwords

_WEIGHTS_AND_SETTINGS = ("model*.safetensors", "*.json", "*.jinja", "*.model", "*.txt")


class _LateBar(tqdm):
    """Shows a download's progress, and nothing for files that are here already."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options | {"delay": 2})


def load_pretrained(
    name: str, auto_class: Any, *, dtype: Any = torch.float32, **options: Any
) -> tuple[Any, Any, set[str]]:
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
            dtype=dtype,
            output_loading_info=True,
            **options,
        )
    except Exception as error:
        raise _not_loaded(name, error) from error
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise ModelError(f"{name} has no fast tokenizer, so it cannot be used.")
    return model, tokenizer, set(loading["missing_keys"])


def fetch_file(name: str, file_name: str) -> Path | None:
    """One of a model's files, or None if it has none of that name."""
    source = Path(name.removeprefix(HUB_PREFIX)).expanduser()
    if source.is_dir():
        return source / file_name if (source / file_name).is_file() else None
    try:
        return Path(hf_hub_download(name.removeprefix(HUB_PREFIX), file_name))
    except EntryNotFoundError:
        return None
    except Exception as error:
        raise _not_loaded(name, error) from error


def fetch_folder(
    name: str, revision: str = "", *, patterns: Sequence[str] = _WEIGHTS_AND_SETTINGS
) -> tuple[Path, str]:
    """A model's weights, settings and tokenizer, and the Hub's commit if they came from there."""
    source = Path(name.removeprefix(HUB_PREFIX)).expanduser()
    if source.is_dir():
        return source, ""
    try:
        folder = snapshot_download(
            name.removeprefix(HUB_PREFIX),
            revision=revision or None,
            allow_patterns=list(patterns),
            ignore_patterns=["*/*"],
            tqdm_class=_LateBar,
        )
    except Exception as error:
        raise _not_loaded(name, error) from error
    return Path(folder), Path(folder).name


def is_chat_model(name: str) -> bool:
    try:
        config = json.loads((fetch_file(name, "config.json") or Path()).read_bytes())
        return any(
            kind.endswith(("ForCausalLM", "LMHeadModel")) for kind in config["architectures"]
        )
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _not_loaded(name: str, error: Exception) -> ModelError:
    """transformers and the Hub client raise many kinds of error, from HTTP to validation."""
    reason = str(error).strip().partition("\n")[0]
    return ModelError(
        f"{name} could not be loaded. Check the name, and that this computer is online the "
        f"first time. ({reason})"
    )


def to_subwords(tokenizer: Any) -> Subwords:
    return Subwords(tokenizer.backend_tokenizer)
