"""Choosing where a model runs. Finding that there is no GPU does not import torch."""

import os
import shutil
import sys
from functools import cache

from bioner_core.errors import BionerError, warn
from bioner_core.extras import is_installed, require
from bioner_core.text.plurals import counted


def usable_cores() -> int:
    """A Space sees all of its host's cores, and states its own share in `CPU_CORES`."""
    for variable in ("BIONER_THREADS", "CPU_CORES"):
        if (value := os.environ.get(variable, "")).isdecimal() and int(value):
            return int(value)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def lower_thread_priority() -> None:
    """Permanently, and also for any threads that this one starts. Only Linux allows it."""
    if sys.platform == "linux":
        os.nice(10)


def thread_settings(threads: int) -> dict[str, str]:
    """The environment for a new process that is to use so many cores."""
    return dict.fromkeys(("BIONER_THREADS", "OMP_NUM_THREADS"), str(threads))


def _wanted_device() -> str:
    wanted = os.environ.get("BIONER_DEVICE", "").lower()
    if wanted != "mps" and wanted.partition(":")[0] not in ("", "cpu", "cuda"):
        raise BionerError(f"BIONER_DEVICE must be cpu, mps, cuda or cuda:N, not {wanted!r}.")
    return wanted


def chosen_device() -> str:
    """For tagging: `BIONER_DEVICE`, or else "cuda" where PyTorch can use a GPU, or else "cpu".

    A Mac tags on its CPU, in int8, which needs no PyTorch.
    """
    wanted = _wanted_device()
    has_driver = os.path.exists("/dev/nvidiactl") or shutil.which("nvidia-smi")
    if wanted in ("cpu", "mps") or not (wanted or (has_driver and is_installed("train"))):
        return "cpu"
    require("train", "A GPU")
    import torch

    return _if_usable(wanted or "cuda", is_found=torch.cuda.is_available())


def training_device() -> str:
    """As for tagging, but a Mac trains on its GPU, "mps"."""
    wanted = _wanted_device()
    if wanted != "mps" and (wanted or sys.platform != "darwin" or not is_installed("train")):
        return chosen_device()
    require("train", "A GPU")
    import torch

    return _if_usable("mps", is_found=torch.backends.mps.is_available())


def _if_usable(device: str, *, is_found: bool) -> str:
    """Or else the CPU, unless the device was asked for."""
    wanted = _wanted_device()
    if is_found and not (problem := _problem_with(device)):
        return device
    if wanted:
        reason = f"cannot use it: {problem}" if is_found else "finds no GPU."
        raise BionerError(f"BIONER_DEVICE is {wanted}, but PyTorch {reason}")
    if is_found:
        warn(f"The CPU is used, since this PyTorch cannot run on the GPU: {problem}")
    return "cpu"


@cache
def _problem_with(device: str) -> str:
    """Empty if it can compute. PyTorch also lists an old card that it has no kernels for."""
    import torch

    try:
        # An older PyTorch or macOS lacks these two, which pool sub-words and words.
        with torch.inference_mode(False), torch.enable_grad():
            rows = torch.ones(2, 2, device=device, requires_grad=True)
            first = rows.new_zeros(2, 2, dtype=torch.long)
            pooled = rows.scatter_reduce(0, first, rows, "amax", include_self=False)
            loss = torch.nn.functional.embedding_bag(first, pooled, mode="max").sum()
            torch.autograd.grad(loss, rows)[0].cpu()
    except RuntimeError as error:
        return str(error).partition("\n")[0]
    return ""


def fastest_precision(device: str) -> str:
    """For PyTorch. Without its own instructions, bf16 is the slowest."""
    import torch

    if device.startswith("cuda"):
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    is_fast = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return "bf16" if device == "cpu" and is_fast else "fp32"


def training_devices() -> dict[str, str]:
    """Each GPU, then the CPU, with its description."""
    devices, device = {}, training_device()
    if device == "mps":
        devices[device] = "Apple's GPU"
    elif device != "cpu":
        import torch

        for number in range(torch.cuda.device_count()):
            gpu = torch.cuda.get_device_properties(number)
            devices[f"cuda:{number}"] = f"{gpu.name}, {gpu.total_memory / 2**30:.0f} GB"
    return devices | {"cpu": f"CPU, {counted(usable_cores(), 'core')}"}
