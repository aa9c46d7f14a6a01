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


def chosen_device() -> str:
    """`BIONER_DEVICE`, or else "cuda" where PyTorch can use a GPU, or else "cpu"."""
    wanted = os.environ.get("BIONER_DEVICE", "").lower()
    if wanted.partition(":")[0] not in ("", "cpu", "cuda"):
        raise BionerError(f"BIONER_DEVICE must be cpu, cuda or cuda:N, not {wanted!r}.")
    has_driver = os.path.exists("/dev/nvidiactl") or shutil.which("nvidia-smi")
    if wanted == "cpu" or not (wanted or (has_driver and is_installed("train"))):
        return "cpu"
    require("train", "A GPU")
    import torch

    if not torch.cuda.is_available():
        if wanted:
            raise BionerError(f"BIONER_DEVICE is {wanted}, but PyTorch finds no GPU.")
        return "cpu"
    if not (problem := _problem_with(wanted or "cuda")):
        return wanted or "cuda"
    if wanted:
        raise BionerError(f"BIONER_DEVICE is {wanted}, but PyTorch cannot use it: {problem}")
    warn(f"The CPU is used, since this PyTorch cannot run on the GPU: {problem}")
    return "cpu"


@cache
def _problem_with(device: str) -> str:
    """Empty if it can compute. PyTorch also lists an old card that it has no kernels for."""
    import torch

    try:
        torch.ones(1, device=device).add(1).item()
    except RuntimeError as error:
        return str(error).partition("\n")[0]
    return ""


def fastest_precision() -> str:
    """For PyTorch on the chosen device. Without its own instructions, bf16 is the slowest."""
    import torch

    if chosen_device() != "cpu":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    is_fast = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return "bf16" if is_fast else "fp32"


def training_devices() -> dict[str, str]:
    """Each GPU, then the CPU, with its description."""
    devices = {}
    if chosen_device() != "cpu":
        import torch

        for number in range(torch.cuda.device_count()):
            gpu = torch.cuda.get_device_properties(number)
            devices[f"cuda:{number}"] = f"{gpu.name}, {gpu.total_memory / 2**30:.0f} GB"
    return devices | {"cpu": f"CPU, {counted(usable_cores(), 'core')}"}
