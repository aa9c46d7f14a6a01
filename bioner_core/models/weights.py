"""A model's weight files, which both runtimes load. Needs no torch.

A model stores either a whole encoder, or a LoRA adapter on an encoder that its manifest names by
hash. Any stored model that has that encoder will do, whatever its name and its head.
"""

import hashlib
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from bioner_core.errors import ModelError
from bioner_core.models.manifest import Base, Manifest
from bioner_core.models.name_lists import KEYS_TENSOR, LISTS_TENSOR, NameLists
from bioner_core.models.quantisation import RESIDUAL, Tensors, matrix, quantised
from bioner_core.models.registry import find_model, model_folders

ENCODER_FILE = "encoder.safetensors"
ADAPTER_FILE = "adapter.safetensors"
HEAD_FILE = "head.safetensors"
CONFIG_FILE = "encoder.json"
TOKENIZER_FILE = "tokenizer.json"
LORA_A, LORA_B = ".lora_a", ".lora_b"

# An adapter of format 1 has only the hash of its base's encoder and head together. These are the
# encoders of the bases that were bundled then.
_ENCODERS_OF_FORMAT_1 = {
    # token
    "5157a3d1382338ad824f65e30740db928890f64d62b8971d846b61dd3e93f435": (
        "a40d5360995ad3343107b8788b96af26c69e52968cbd5184496932b591c9adeb"
    ),
    # zero-shot
    "d954ff37c85d1248ffa2a972f2214b893ecfce19284653fc5380c255f8ab4908": (
        "f953f9addb893c2132b055a0efa3569272389be4b14e3d85f3f214e5fc78aa31"
    ),
}


def weights_hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in (ENCODER_FILE, ADAPTER_FILE, HEAD_FILE):
        if (folder / name).is_file():
            digest.update(bytes.fromhex(_file_hash(folder / name)))
    return digest.hexdigest()


def encoder_hash(folder: Path) -> str:
    """Empty for a model with no encoder of its own."""
    return _file_hash(folder / ENCODER_FILE) if (folder / ENCODER_FILE).is_file() else ""


def _file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def tensors_hash(tensors: Tensors) -> str:
    """For weights from elsewhere, whatever files they came in."""
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(np.ascontiguousarray(tensors[name]).data)
    return digest.hexdigest()


def encoder_folder(folder: Path, manifest: Manifest) -> Path:
    """The folder with the model's encoder and tokenizer: its own, or its base's."""
    if not (folder / ADAPTER_FILE).is_file() or manifest.base is None:
        return folder
    if (base := find_encoder(manifest.base)) is None:
        wanted = manifest.base.encoder_sha256 or manifest.base.sha256
        raise ModelError(
            f"{manifest.name} is an adapter on {manifest.base.name} "
            f"(hash {wanted[:12]}), which is missing or has changed."
        )
    return base


def find_encoder(base: Base) -> Path | None:
    """The folder of a bundled or trained model that has the base's encoder."""
    wanted = base.encoder_sha256 or _ENCODERS_OF_FORMAT_1.get(base.sha256)
    # The model of the base's name comes first, as it nearly always is the one.
    for folder in filter(None, [find_model(base.name), *model_folders()]):
        if wanted and encoder_hash(folder) == wanted:
            return folder
        if not wanted and weights_hash(folder) == base.sha256:
            return folder
    return None


def check_weights(folder: Path, manifest: Manifest) -> None:
    if weights_hash(folder) != manifest.sha256:
        raise ModelError(
            f"The weights in {folder} do not match its manifest. Copy or install the model again."
        )


def read_encoder(folder: Path, manifest: Manifest) -> Tensors:
    """The encoder in its stored form, with the model's adapter, if any, merged in."""
    check_weights(folder, manifest)
    base = encoder_folder(folder, manifest)
    stored = read_tensors(base / ENCODER_FILE)
    if base == folder:
        return stored
    adapter = {
        key: tensor.astype(np.float32)
        for key, tensor in read_tensors(folder / ADAPTER_FILE).items()
    }
    for key, tensor in adapter.items():
        if key.endswith(LORA_A):
            name = key.removesuffix(LORA_A)
            merged = matrix(stored, name) + adapter[name + LORA_B] @ tensor
            stored.pop(name + RESIDUAL, None)
            stored |= quantised({name: merged})
        elif not key.endswith(LORA_B):
            stored[key] = tensor
    return stored


def read_name_lists(folder: Path) -> NameLists | None:
    """They are stored with the encoder that reads them, so its hash covers them."""
    with safe_open(folder / ENCODER_FILE, "numpy") as stored:
        if KEYS_TENSOR not in stored.keys():  # noqa: SIM118
            return None
        return NameLists({name: stored.get_tensor(name) for name in (KEYS_TENSOR, LISTS_TENSOR)})


def read_tensors(path: Path) -> Tensors:
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise ModelError(f"{path} cannot be read: {error}") from error
