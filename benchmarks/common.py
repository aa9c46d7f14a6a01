"""What the benchmarks share. Run each from the checkout's root, as `python -m benchmarks.NAME`."""

import platform
import re
from pathlib import Path

import numpy as np

from bioner_core.learning.datasets import load_dataset
from bioner_core.learning.recipe import Data
from bioner_core.models.devices import usable_cores

HELD_OUT_BC5CDR = Data(source="bc5cdr-pubtator/dev", part=(0.7, 1))
"""The share of BC5CDR's development set that the bundled models did not train on."""


def dataset(data):
    return load_dataset(Data(source=data) if isinstance(data, str) else data, lambda notice: None)


def p95(values):
    return float(np.percentile(values, 95))


def machine():
    info = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = re.search(r"model name\s*: (.*)", info)
    features = [flag for flag in ("avx2", "avx512f", "avx512_vnni", "avx_vnni") if flag in info]
    return (
        f"{name[1] if name else platform.processor()}, {usable_cores()} cores, {' '.join(features)}"
    )
