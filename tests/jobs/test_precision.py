"""QLoRA, half precision and running out of memory. The CUDA cases run wherever there is a GPU."""

import subprocess
import sys

import pytest
import torch

import bioner_core
from bioner_core.errors import ModelError
from bioner_core.learning.failures import failures_explained
from bioner_core.models.manifest import Manifest
from tests import toy, toy_chat

NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="There is no GPU.")
DEVICES = ["cpu", pytest.param("cuda", marks=NEEDS_GPU)]


@pytest.fixture
def device(request, monkeypatch):
    """accelerate keeps its first device and precision for the life of a process."""
    from accelerate.state import AcceleratorState

    monkeypatch.setenv("BIONER_DEVICE", request.param)
    AcceleratorState._reset_state(reset_partial_state=True)
    yield request.param
    AcceleratorState._reset_state(reset_partial_state=True)


def learns(base, folder, **changes):
    tagger = bioner_core.load(toy.train(base, toy.write_corpus(folder / "toy.jsonl"), **changes))
    return tagger.manifest.scores[0].f1 > 0.9


@pytest.mark.parametrize("device", DEVICES, indirect=True)
def test_qlora_trains_in_four_bits_and_stores_an_ordinary_model(device, tmp_path, monkeypatch):
    bitsandbytes, calls = pytest.importorskip("bitsandbytes"), []
    forward = bitsandbytes.nn.Linear4bit.forward
    monkeypatch.setattr(
        bitsandbytes.nn.Linear4bit, "forward", lambda *given: calls.append(1) or forward(*given)
    )
    base = toy.save_bert(tmp_path / "base", hidden_size=64)
    assert learns(base, tmp_path, lora_rank=8, qlora=True, epochs=8)
    assert calls


@pytest.mark.parametrize("method", ["llm", "llm-selector"])
def test_qlora_never_loads_a_chat_model_in_full(method, tiny_chat, tmp_path, monkeypatch):
    pytest.importorskip("bitsandbytes")
    from bioner_core.models import chat

    load, loads = chat.load_pretrained, []
    monkeypatch.setattr(
        chat, "load_pretrained", lambda *given, **how: loads.append(how) or load(*given, **how)
    )
    bioner_core.write(toy_chat.documents()[:1], dev := tmp_path / "dev.jsonl")
    options = {"method": method, "lora_rank": 4, "qlora": True, "max_steps": 1, "dev": str(dev)}
    folder = toy.train(tiny_chat, toy.write_corpus(tmp_path / "toy.jsonl", 8), **options)
    assert ["quantization_config" in how for how in loads] == [True]
    assert Manifest.read(folder).scores


@NEEDS_GPU
@pytest.mark.parametrize("device", ["cuda"], indirect=True)
@pytest.mark.parametrize("precision", ["fp16", "auto"])
def test_half_precision_learns(device, precision, tiny_base, tmp_path):
    assert learns(tiny_base, tmp_path, precision=precision)


@pytest.mark.parametrize("device", DEVICES, indirect=True)
def test_running_out_of_memory_says_what_to_try(device):
    with (
        pytest.raises(ModelError, match="Lower batch_subwords"),
        failures_explained(),
    ):
        torch.empty(2**58, device=device)


@pytest.mark.slow
def test_bitsandbytes_fetches_no_kernel_from_the_hub():
    pytest.importorskip("kernels")
    script = """
import kernels
asked = []
kernels.get_kernel = lambda *given, **options: asked.append(given)
from bioner_core.learning.qlora import import_bitsandbytes
import_bitsandbytes()
import kernels as still_there
assert not asked and still_there is kernels
"""
    subprocess.run([sys.executable, "-c", script], check=True)
