import pytest
import torch

from bioner_core import BionerError, BionerWarning
from bioner_core.models import devices


@pytest.fixture
def old_card(monkeypatch):
    """PyTorch lists it, and has no kernels for it."""

    def fail(*size, device):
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
