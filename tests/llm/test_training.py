import shutil
from collections import Counter
from random import Random

import pytest
import torch
from safetensors.torch import load_file

import bioner_core
from bioner_core import BionerError, Document, Mention
from bioner_core.learning.base_model import load_base
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.recipe import Data
from bioner_core.learning.teachers import Teaching, with_teachers_labels
from bioner_core.methods.llm.examples import (
    Example,
    document_examples,
    favouring_rare,
    mixed_batches,
)
from bioner_core.methods.llm.settings import LlmSettings
from bioner_core.methods.llm.task import LlmTask
from bioner_core.models.chat import NO_LABEL, answer_loss, answered_batch, load_chat
from bioner_core.models.packing import export_model, import_model
from tests import toy, toy_chat

EXAMPLES = [([5, 6, 7, 8], [9, 0]), ([5], [10, 11, 12, 0])]


def test_only_the_answer_and_one_closing_token_are_learnt(tiny_chat):
    chat = load_chat(str(tiny_chat), precision="fp32")
    assert chat.answer_tokens("None") == [*chat.text_tokens("None"), chat.stops[0]]
    batch = answered_batch(chat, EXAMPLES)
    assert batch["labels"].tolist() == [[NO_LABEL, NO_LABEL, 9, 0], [10, 11, 12, 0]]
    total = 0
    for prompt, answer in EXAMPLES:
        labels = torch.tensor([[NO_LABEL] * len(prompt) + answer])
        total += len(answer) * chat.network(torch.tensor([prompt + answer]), labels=labels).loss
    assert answer_loss(chat.network, batch).item() == pytest.approx(total.item() / 6, rel=1e-4)


def test_an_opening_that_is_read_once_gives_the_same_loss_and_gradients(tiny_chat):
    chat, outcomes = load_chat(str(tiny_chat), precision="fp32"), []
    for chat.shares_openings in (True, False):
        batch = answered_batch(chat, [([3, 4, *prompt], answer) for prompt, answer in EXAMPLES])
        loss = answer_loss(chat.network, batch)
        gradients = torch.autograd.grad(loss, list(chat.network.parameters()))
        outcomes.append((batch["opening"].tolist(), [loss, *gradients]))
    (shared, once), (unshared, separately) = outcomes
    assert (shared, unshared) == ([3, 4], [])
    torch.testing.assert_close(once, separately)


def noted_parts(monkeypatch):
    parts, make = [], LlmTask.batch
    monkeypatch.setattr(
        LlmTask, "batch", lambda *arguments: parts.append(batch := make(*arguments)) or batch
    )
    return parts


def test_a_batch_is_read_by_language_and_size_and_teaches_the_same(
    tiny_chat, tmp_path, monkeypatch
):
    parts = noted_parts(monkeypatch)
    exact = {"epochs": 2, "precision": "fp32", "lora_dropout": 0, "optimizer": "sgd"}

    def trained(name, **changes):
        parts.clear()
        folder = toy_chat.train_llm(tiny_chat, tmp_path, name=name, **exact | changes)
        return load_file(folder / "adapter.safetensors"), {len(part["labels"]) for part in parts}

    by_size = trained("size", batch_subwords=16)
    by_language = trained("language", batch_subwords=100_000)
    monkeypatch.setattr(LlmTask, "parts", lambda task, plan: [plan])
    whole = trained("whole")
    assert [rows for _, rows in (by_size, by_language, whole)] == [{1}, {1, 4}, {5}]
    torch.testing.assert_close([by_size[0], by_language[0]], [whole[0], whole[0]])


def test_a_batch_of_short_answers_counts_for_no_more_than_its_tokens(
    tiny_chat, tmp_path, monkeypatch
):
    batches = noted_parts(monkeypatch)
    toy_chat.train_llm(tiny_chat, tmp_path, epochs=1, settings={"batch_sentences": 1})
    weights = [batch["weight"].item() for batch in batches]
    counts = [batch["labels"].numel() for batch in batches]
    assert max(counts) > 2 * min(counts)
    assert weights == pytest.approx([count * len(counts) / sum(counts) for count in counts])


def test_fresh_adapters_change_nothing_and_training_changes_only_them(tiny_chat):
    recipe = toy.recipe(tiny_chat, "unused", method="llm", lora_rank=4, frozen_layers=1)
    chat = load_base(recipe).chat
    network, batch = chat.network, answered_batch(chat, EXAMPLES)
    plain = load_chat(str(tiny_chat), precision="fp32").network
    assert answer_loss(network, batch) == answer_loss(plain, batch)
    before = {name: parameter.clone() for name, parameter in network.named_parameters()}
    answer_loss(network, batch).backward()
    torch.optim.AdamW(network.parameters()).step()
    changed = [
        name for name, parameter in network.named_parameters() if not parameter.equal(before[name])
    ]
    assert changed
    assert all("lora_" in name and ".layers.1." in name for name in changed)


def test_each_example_comes_once_and_the_languages_are_spread_evenly():
    languages = ["en"] * 400 + ["zh"] * 200
    batches = mixed_batches(languages, Random(0).choices(range(99), k=600), 6, Random(1))
    assert sorted(index for batch in batches for index in batch) == list(range(600))
    assert {sum(languages[index] == "zh" for index in batch) for batch in batches} == {2}


def test_mentions_that_no_answer_can_hold_are_counted():
    mentions = [Mention(*span, "Disease") for span in ((0, 8), (4, 13), (9, 20))]
    mentions.append(Mention(0, 13, "Disease", fragments=[(0, 3), (9, 13)]))
    document, lost = Document("Hot gout flew. Colds came.", mentions=mentions), Counter()
    examples = document_examples(document, toy_chat.TYPES, LlmSettings(), lost)
    assert [example.answer for example in examples] == ["Disease: [Hot gout] flew.", "None"]
    assert lost == {"are discontinuous": 1, "cross another of their type": 1, "span sentences": 1}


def test_a_sample_can_favour_the_rarer_types():
    examples = [
        Example(None, "", (), str(number), frozenset({"Rare" if number < 20 else "Common"}))
        for number in range(1000)
    ]
    drawn = favouring_rare(examples, 100, Random(0))
    assert len(set(drawn)) == 100
    assert sum("Rare" in example.marked_types for example in drawn) >= 18


def test_empty_lines_are_learnt_but_not_their_headings(tiny_chat, tmp_path, monkeypatch):
    from bioner_core.methods.llm.task import LlmTask

    learnt, make_batch = set(), LlmTask.batch

    def noting(task, plan, random):
        batch = make_batch(task, plan, random)
        decode = task.setup.base.chat.plain_tokenizer.decode
        learnt.update(decode(row[row != NO_LABEL].tolist()) for row in batch["labels"])
        return batch

    monkeypatch.setattr(LlmTask, "batch", noting)
    toy_chat.train_llm(tiny_chat, tmp_path, epochs=1, settings={"empty_lines": 1})
    assert learnt >= {
        "Chemical: Here [aspirin] eased gout.\nDisease: Here aspirin eased [gout].",
        " We saw lung cancer.\nDisease: We saw [[lung] cancer].",
        " Nothing else changed. Nothing else changed.",
    }


def test_teachers_label_only_what_the_data_does_not():
    text = "Aspirin eased gout pain."
    guesses = [(0, 7, "Chemical", 0.9), (8, 13, "Chemical", 0.3), (14, 23, "Chemical", 0.8)]
    teaching = Teaching(list(toy_chat.TYPES), {text: [*guesses, (19, 23, "Disease", 0.9)]})
    document = Document(text, mentions=[Mention(14, 18, "Disease")], labelled_types=["Disease"])
    [taught] = with_teachers_labels(Dataset(Data(source="x"), [document]), teaching).documents
    assert {mention.text for mention in taught.mentions} == {"Aspirin", "gout"}
    assert taught.labelled_types == ["Chemical", "Disease"]


def test_each_corpus_is_asked_for_its_own_types_and_long_examples_are_counted(
    tiny_chat, tmp_path, monkeypatch
):
    from bioner_core.models.chat import ChatModel

    prompts, notices, tokenise = set(), [], ChatModel.prompt_tokens
    monkeypatch.setattr(
        ChatModel,
        "prompt_tokens",
        lambda chat, prompt: prompts.add(prompt) or tokenise(chat, prompt),
    )
    data = [
        str(toy.write_corpus(tmp_path / f"{name}.jsonl", 4, types=[name])) for name in toy.NAMES
    ]
    bioner_core.write(
        [Document("z " * 200, mentions=[Mention(0, 1, "Disease")])], tmp_path / "z.jsonl"
    )
    options = {
        "method": "llm",
        "lora_rank": 2,
        "epochs": 1,
        "held_out": 0,
        "notify": notices.append,
    }
    settings = {"name_data_sets": True, "max_tokens": 300}
    toy.train(tiny_chat, [*data, str(tmp_path / "z.jsonl")], settings=settings, **options)
    lines = (prompt.user.split("\n") for prompt in prompts)
    assert {(line[0].split()[-1], line[2]) for line in lines} == {
        ("Chemical.jsonl.", "Types: Chemical"),
        ("Disease.jsonl.", "Types: Disease"),
        ("z.jsonl.", "Types: Disease"),
    }
    assert notices == ["Examples over 300 tokens, which are not learnt: 1."]


@pytest.mark.slow
@pytest.mark.parametrize("answers", ["html", "json"])
def test_the_other_formats_are_learnt(tiny_chat, tmp_path, answers):
    folder = toy_chat.train_llm(tiny_chat, tmp_path, epochs=200, settings={"answers": answers})
    assert toy.mentions_found(bioner_core.load(folder), "肺部感染加重。") == [
        ("肺部感染", "Disease")
    ]


def test_training_goes_on_from_an_adapter_and_is_scored(tiny_llm, tmp_path):
    bioner_core.write(toy_chat.documents()[:1], dev := tmp_path / "dev.jsonl")
    changes = {"epochs": 1, "learning_rate": 1e-6, "dev": str(dev)}
    folder = toy_chat.train_llm(tiny_llm, tmp_path, lora_rank=24, recompute=True, **changes)
    manifest = bioner_core.load(folder).manifest
    assert (manifest.scores[0].f1, manifest.base) == (1, bioner_core.load(tiny_llm).manifest.base)
    with pytest.raises(BionerError, match="Raise lora_rank"):
        toy_chat.train_llm(tiny_llm, tmp_path, name="narrow", lora_rank=4)
    with pytest.raises(BionerError, match="needs an encoder"):
        toy.train(tiny_llm, dev, held_out=0)


def test_qlora_trains_an_ordinary_adapter(tiny_chat, tmp_path):
    pytest.importorskip("bitsandbytes")
    losses = []
    options = {"qlora": True, "epochs": 12, "checkpoint_seconds": 0}
    folder = toy_chat.train_llm(
        tiny_chat, tmp_path, on_progress=lambda progress: losses.append(progress.loss), **options
    )
    assert losses[-1] < 0.7 * losses[0]
    assert bioner_core.load(folder).tag("Gout.")[0].notices == []


def test_an_adapter_can_be_exported_and_is_tied_to_its_base(tiny_chat, tmp_path):
    base = shutil.copytree(tiny_chat, tmp_path / "base")
    export_model(str(toy_chat.train_llm(base, tmp_path, epochs=1)), packed := tmp_path / "m.zip")
    assert import_model(packed, "copy") == "copy"
    toy_chat.save_chat(base, initializer_range=0.1)
    with pytest.raises(BionerError, match="which has changed"):
        bioner_core.load("copy")
