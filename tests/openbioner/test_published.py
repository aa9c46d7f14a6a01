"""A tiny checkpoint in the layout of the authors' own."""

import json

import numpy as np
import pytest
import torch
from safetensors.torch import save_file
from transformers import BertConfig, BertModel

import bioner_core
from bioner_core import Document
from bioner_core.errors import ModelError
from bioner_core.methods.openbioner.decoding import MATCH, PLAIN, REJECT
from bioner_core.models.tagger import for_types
from bioner_core.text.segments import segment
from tests import toy

VOCABULARY = [
    "[PAD]",
    "[unused1]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "Gout",
    "gout",
    "hurt",
    "##s",
    "ill",
    "drug",
]


def save_checkpoint(folder, file_name="pytorch_model.bin", without=()):
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(VOCABULARY),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        initializer_range=0.5,
    )
    bert = BertModel(config).eval()
    heads = {
        name: torch.nn.Linear(16, 1)
        for name in ("linear", "linear_zero", "linear_zero2", "linear_zero3")
    }
    state = torch.nn.ModuleDict({"bert": bert, **heads}).state_dict()
    state = {name: tensor for name, tensor in state.items() if name not in without} | {
        "bert.embeddings.position_ids": torch.arange(512)
    }
    (save_file if file_name.endswith("safetensors") else torch.save)(state, folder / file_name)
    (folder / "config.json").write_text(
        json.dumps(config.to_dict() | {"finetuning_task": {"dropout_prob": 0.5, "num_labels": 3}})
    )
    (folder / "vocab.txt").write_text("\n".join(VOCABULARY))
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": true}')
    return bert, heads


@pytest.mark.parametrize("file_name", ["pytorch_model.bin", "model.safetensors"])
@torch.no_grad()
def test_it_gives_what_a_forward_pass_by_hand_gives(tmp_path, file_name):
    bert, heads = save_checkpoint(tmp_path, file_name)

    def first_pieces(tokens):
        ids = torch.tensor([[VOCABULARY.index(token) for token in tokens.split()]])
        texts = (torch.arange(ids.shape[1]) > 4).long()[None]
        return bert(ids, token_type_ids=texts).last_hidden_state[0, [1, 2, 4]]

    window = "[CLS] Gout hurt ##s gout"
    typed = [first_pieces(f"{window} [SEP] {word} [SEP]") for word in ("ill", "drug")]
    tagger = for_types(bioner_core.load(tmp_path), {"A": "ill", "B": "drug"})
    ((_, outputs),) = tagger.word_outputs([segment(Document("Gout hurts gout"))])
    expected = [(0, PLAIN, heads["linear_zero3"](first_pieces(window)))]
    for number, vectors in enumerate(typed, start=1):
        expected += [(number, MATCH, heads["linear"](vectors))]
        expected += [(number, REJECT, heads["linear_zero2"](vectors))]
    for number, head, values in expected:
        np.testing.assert_allclose(outputs[:, number, head], values[:, 0], atol=1e-5)


@pytest.mark.parametrize("key", ["linear.bias", "linear_zero2.weight", "linear_zero3.weight"])
def test_a_missing_head_is_an_error(tmp_path, key):
    save_checkpoint(tmp_path, without=[key])
    with pytest.raises(ModelError, match=f"lacks {key}"):
        bioner_core.load(tmp_path)


def test_a_pickle_that_holds_more_than_weights_is_refused(tmp_path):
    save_checkpoint(tmp_path)
    torch.save({"linear.weight": Document("text")}, tmp_path / "pytorch_model.bin")
    with pytest.raises(ModelError, match="more than weights"):
        bioner_core.load(tmp_path)


def test_it_can_be_fine_tuned_from_its_own_heads(tmp_path):
    _, heads = save_checkpoint(tmp_path)
    corpus = toy.write_corpus(tmp_path / "toy.jsonl", 5)
    changes = {"method": "openbioner", "max_steps": 1, "head_learning_rate": 1e-9}
    tuned = bioner_core.load(toy.train(tmp_path, corpus, **changes))
    np.testing.assert_allclose(
        tuned._head["weight"][0], heads["linear"].weight[0].detach(), atol=1e-6
    )
