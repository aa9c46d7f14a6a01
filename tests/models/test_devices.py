from types import SimpleNamespace

import pytest
import torch

from bioner_core import BionerError, BionerWarning
from bioner_core.models import devices
from tests.second_device import SecondDevice


@pytest.fixture
def old_card(monkeypatch):
    """PyTorch lists it, and has no kernels for it."""

    def fail(*size, **options):
        raise RuntimeError("CUDA error: no kernel image is available\nMore advice follows.")

    monkeypatch.setattr(devices.shutil, "which", lambda program: program)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    monkeypatch.delenv("BIONER_DEVICE", raising=False)
    devices._problem_with.cache_clear()
    yield
    devices._problem_with.cache_clear()


def test_a_card_that_cannot_compute_gives_way_to_the_cpu_unless_it_was_asked_for(
    old_card, monkeypatch
):
    with pytest.warns(BionerWarning, match="CPU is used.*no kernel image is available$"):
        assert devices.chosen_device() == "cpu"
    monkeypatch.setenv("BIONER_DEVICE", "cuda")
    with pytest.raises(BionerError, match="cannot use it"):
        devices.chosen_device()


@pytest.mark.parametrize("has_gpu", [True, False])
def test_a_mac_trains_on_its_gpu_and_tags_on_its_cpu(has_gpu, monkeypatch):
    monkeypatch.delenv("BIONER_DEVICE", raising=False)
    monkeypatch.setattr(devices, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: has_gpu)
    with SecondDevice():
        assert list(devices.training_devices()) == ["mps", "cpu"][not has_gpu :]
    devices._problem_with.cache_clear()
    assert devices.chosen_device() == "cpu"
    monkeypatch.setenv("BIONER_DEVICE", "cpu")
    assert devices.training_device() == "cpu"
