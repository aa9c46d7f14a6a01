"""Every method trains, evaluates, saves and tags with its tensors on another device."""

from dataclasses import replace

import pytest
import torch
from accelerate.state import AcceleratorState, PartialState

import bioner_core
from bioner_core import Document, Relation
from bioner_core.learning import training
from bioner_core.learning.loop import Loop
from bioner_core.methods.autorc import network as autorc_network
from bioner_core.models import chat, devices, encoders
from bioner_core.models.method_table import METHODS
from tests import toy
from tests.autorc import helpers as autorc
from tests.hgda.helpers import META
from tests.second_device import DEVICE, SecondDevice

ADDED_POSITIONS = {"positions": "add_to_embedding", "use_e1": True, "pool_e1": "dr"}
ON_CHAT = {"lora_rank": 4, "batch_subwords": 2048}
CASES = {
    "token": ("token", {}),
    "token with LoRA": ("token", {"lora_rank": 4}),
    "sru": ("sru", {}),
    "openbioner": ("openbioner", {}),
    "hgda, meta-training": ("hgda", {"settings": META | {"iterations": 2, "crf": True}}),
    "hgda, adapting": (
        "hgda",
        {"frozen_layers": 1, "settings": {"stage": "adapt", "decoder_penalty": 0.02}},
    ),
    "hgda, a BiLSTM": ("hgda", {"base": "none", "settings": {"stage": "adapt", "crf": True}}),
    "autorc": ("autorc", {"settings": {"architecture": "r-bert"}}),
    "autorc, added positions": (
        "autorc",
        {"frozen_layers": 1, "settings": {"architecture": ADDED_POSITIONS}},
    ),
    "autorc, a search": (
        "autorc",
        {"max_steps": None, "settings": autorc.SEARCH | {"search_warmup": 0, "final_epochs": 1}},
    ),
    "autorc-spans": ("autorc-spans", {"settings": {"architecture": {"use_e1": True}}}),
    "associations": ("associations", {}),
    "llm": ("llm", ON_CHAT),
    "selector": ("selector", {}),
    "llm-selector": ("llm-selector", ON_CHAT),
}


@pytest.fixture
def second_device(monkeypatch):
    """It poses as a Mac's GPU, and unlike one it also tags."""
    monkeypatch.setenv("BIONER_DEVICE", "mps")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(PartialState, "default_device", DEVICE)
    for module in (encoders, chat, autorc_network):
        monkeypatch.setattr(module, "chosen_device", lambda: "mps")
    AcceleratorState._reset_state(reset_partial_state=True)
    with SecondDevice():
        yield
    AcceleratorState._reset_state(reset_partial_state=True)
    devices._problem_with.cache_clear()


def test_the_stand_in_refuses_a_tensor_that_was_left_behind(second_device):
    layer = torch.nn.Linear(2, 2).to(DEVICE)
    with pytest.raises(RuntimeError, match="two devices"):
        layer(torch.ones(1, 2))
    output = layer(torch.ones(1, 2, device=layer.weight.device)).detach()
    with pytest.raises(TypeError, match="was read without"):
        output.numpy()
    assert output.cpu().numpy().shape == (1, 2)


def test_every_method_has_a_case():
    assert {method for method, _ in CASES.values()} == set(METHODS)


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_no_tensor_is_left_behind(case, tiny_base, tiny_chat, second_device, tmp_path, monkeypatch):
    method, changes = CASES[case]
    documents = autorc.documents(24)
    if METHODS[method].relates_concepts:
        documents = list(map(between_concepts, documents))
    bioner_core.write(documents, data := tmp_path / "toy.jsonl")
    bioner_core.write(autorc.documents(27)[24:], dev := tmp_path / "dev.jsonl")
    base = tiny_chat if METHODS[method].adapts_chat_model else tiny_base
    table = {"method": method, "epochs": 1, "max_steps": 2, "dev": str(dev), "base": str(base)}
    table |= {"descriptions": toy.write_types(tmp_path / "types.json", toy.DESCRIPTIONS)} | changes
    recipe, placed = toy.recipe(table.pop("base"), data, **table), []
    step = Loop._add_gradients
    monkeypatch.setattr(
        Loop, "_add_gradients", lambda *given: placed.append(loss := step(*given)) or loss
    )
    model = bioner_core.load(training.train(recipe, notify=id))
    assert {loss.device for loss in placed} == {DEVICE}
    assert model.manifest.scores
    given = documents[0]
    if METHODS[method].role == "relates":
        (answer,) = model.relate(given)
    elif METHODS[method].role == "selects":
        (answer,) = model.select(given)
    else:
        (answer,) = model.tag(Document(given.text))
    assert answer.text == given.text


def between_concepts(document):
    head, tail = (mention.concept_ids[0] for mention in document.mentions)
    return replace(
        document, relations=[Relation(each.type, head, tail) for each in document.relations]
    )
