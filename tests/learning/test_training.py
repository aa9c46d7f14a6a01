import json
import shutil
import subprocess
import sys
from random import Random

import pytest
import torch

import bioner_core
from bioner_core import BionerError, Document, Mention
from bioner_core.learning import training
from bioner_core.learning.datasets import load_datasets
from bioner_core.methods.token.task import TokenTask
from bioner_core.models.manifest import Manifest
from tests import toy

TEXT = "Here folic acid eased lung cancer."
BOTH = [("folic acid", "Chemical"), ("lung cancer", "Disease")]


@pytest.fixture
def corpus(tmp_path):
    return toy.write_corpus(tmp_path / "toy.jsonl")


def test_a_model_records_what_it_learnt_from_and_how_it_scores(tiny_model):
    manifest = Manifest.read(tiny_model)
    assert toy.mentions_found(bioner_core.load(tiny_model), TEXT) == BOTH
    (data,), (score,) = manifest.training_data, manifest.scores
    assert (data.name, data.documents + score.documents) == ("toy.jsonl", 60)
    assert score.f1 > 0.9
    assert "toy.jsonl" in (tiny_model / "README.md").read_text()


def test_each_corpus_teaches_only_the_types_that_it_labels(tiny_base, tmp_path):
    halves = [
        str(toy.write_corpus(tmp_path / f"{name}.jsonl", 40, seed=seed, types=[name]))
        for seed, name in enumerate(toy.NAMES)
    ]
    (document,) = bioner_core.load(toy.train(tiny_base, halves)).tag(TEXT)
    assert [(mention.text, mention.type) for mention in document.mentions] == BOTH
    # Had the unmarked half counted as negative, these would be near 0.5.
    assert all(mention.score > 0.8 for mention in document.mentions)


def test_a_teacher_keeps_the_types_that_the_data_lacks(tiny_model, tmp_path):
    diseases, notices = toy.write_corpus(tmp_path / "d.jsonl", 20, types=["Disease"]), []
    kept = toy.train(tiny_model, diseases, teachers=str(tiny_model), epochs=3)
    assert toy.mentions_found(bioner_core.load(kept), TEXT) == BOTH
    alone = toy.train(tiny_model, diseases, name="alone", epochs=3, notify=notices.append)
    assert toy.mentions_found(bioner_core.load(alone), TEXT) == BOTH[1:]
    assert any("will not find Chemical" in notice for notice in notices)


def test_lora_stores_merged_weights_or_an_adapter_tied_to_its_base(tiny_model, tmp_path):
    base = shutil.copytree(tiny_model, tmp_path / "bioner-home" / "models" / "tiny")
    swapped = dict(zip(toy.NAMES, reversed(toy.NAMES.values()), strict=True))
    data = toy.write_corpus(tmp_path / "swapped.jsonl", names=swapped)
    # With the head frozen in effect, only the adapter can have learnt the swap.
    options = {"lora_rank": 4, "head_learning_rate": 1e-9, "learning_rate": 2e-2, "epochs": 10}
    merged = toy.train("tiny", data, name="merged", **options)
    adapter = toy.train("tiny", data, name="adapter", store_adapter=True, **options)
    for folder in (merged, adapter):
        assert toy.mentions_found(bioner_core.load(folder), "We gave gout daily.") == [
            ("gout", "Chemical")
        ]
    assert not (adapter / "encoder.safetensors").exists()
    shutil.copy(merged / "encoder.safetensors", base)
    with pytest.raises(BionerError, match="missing or has changed"):
        bioner_core.load(adapter)
    shutil.rmtree(base)
    assert toy.mentions_found(bioner_core.load(merged), "We gave gout daily.") == [
        ("gout", "Chemical")
    ]


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_weights(tiny_base, corpus, tmp_path, private_home):
    options = {
        "epochs": 6,
        "checkpoint_seconds": 0,
        "settings": {"swap_rate": 0.2, "mask_rate": 0.1},
    }
    recipe = toy.recipe(tiny_base, corpus, **options)
    program = """import sys, time
from bioner_core.learning import recipe, training
def stall(progress):
    if progress.step == 7:
        print(flush=True), time.sleep(600)
training.train(recipe.Recipe.model_validate_json(sys.argv[1]), on_progress=stall)"""
    with subprocess.Popen(
        [sys.executable, "-c", program, recipe.model_dump_json()], stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        child.kill()
    assert not list(private_home.glob("models/*"))
    notices = []
    resumed = training.train(recipe, notify=notices.append)
    assert any("Resuming at step 7 " in notice for notice in notices)
    assert not list(private_home.glob("runs/*"))
    if not torch.cuda.is_available():
        straight = toy.train(tiny_base, corpus, name="straight", **options)
        assert Manifest.read(resumed).sha256 == Manifest.read(straight).sha256


def test_the_best_checkpoint_is_kept_and_not_the_last(tiny_model, corpus, tmp_path):
    swapped = dict(zip(toy.NAMES, reversed(toy.NAMES.values()), strict=True))
    misleading, seen = toy.write_corpus(tmp_path / "bad.jsonl", seed=5, names=swapped), []
    dev = tmp_path / "dev.jsonl"
    mentions = [Mention(0, 7, "Chemical"), Mention(14, 18, "Disease")]
    bioner_core.write([Document("aspirin eased gout.", mentions=mentions)], dev)
    options = {"dev": str(dev), "evaluations": 40, "epochs": 8, "warmup": 0.3}
    folder = toy.train(tiny_model, misleading, on_progress=seen.append, **options)
    scores = [progress.dev_f1["dev.jsonl"] for progress in seen if progress.dev_f1]
    assert Manifest.read(folder).scores[0].f1 == max(scores) > scores[-1]


def test_teachers_fill_in_what_an_incomplete_corpus_omits(tiny_model, tmp_path):
    documents = toy.documents(30, types=["Disease"])
    for document in documents:
        document.mentions = [mention for mention in document.mentions if mention.text != "gout"]
    bioner_core.write(documents, tmp_path / "partial.jsonl")
    for complete, expected in ((False, [("gout", "Disease")]), (True, [])):
        data = [{"source": str(tmp_path / "partial.jsonl"), "complete": complete}]
        folder = toy.train(
            tiny_model, data, name=str(complete), teachers="base", epochs=6, held_out=0
        )
        assert toy.mentions_found(bioner_core.load(folder), "We saw gout daily.") == expected


def test_a_base_can_be_cut_to_fewer_layers_and_a_run_stopped_early(tiny_base, corpus):
    seen = []
    folder = toy.train(tiny_base, corpus, layers=1, max_steps=3, on_progress=seen.append)
    assert (
        seen[-1].step,
        json.loads((folder / "encoder.json").read_text())["num_hidden_layers"],
    ) == (3, 1)


def test_another_architecture_trains_and_tags_in_pytorch(corpus, tmp_path):
    base = toy.save_bert(tmp_path / "electra", "ElectraModel", embedding_size=16)
    assert toy.mentions_found(bioner_core.load(toy.train(base, corpus)), TEXT) == BOTH


@pytest.mark.slow
def test_mixed_precision_learns_too(tiny_base, corpus, tmp_path):
    table = toy.recipe(tiny_base, corpus).model_dump(exclude_defaults=True, exclude={"data"})
    path = tmp_path / "recipe.toml"
    path.write_text("\n".join(f"{key} = {json.dumps(value)}" for key, value in table.items()))
    command = [
        "-m",
        "bioner_ui.cli",
        "train",
        path,
        "--set",
        f"data={corpus}",
        "--set",
        "precision=bf16",
    ]
    folder = subprocess.check_output([sys.executable, *command], text=True).strip()
    assert toy.mentions_found(bioner_core.load(folder), TEXT) == BOTH


def test_a_diverging_loss_fails_and_leaves_no_model(tiny_base, corpus, private_home):
    with pytest.raises(BionerError, match="diverged"):
        toy.train(tiny_base, corpus, learning_rate=1e30, epochs=2)
    assert not list(private_home.glob("models/*"))


def test_an_existing_model_is_never_replaced(tiny_base, corpus):
    toy.train(tiny_base, corpus, epochs=0.1)
    with pytest.raises(BionerError, match="exists already"):
        toy.train(tiny_base, corpus, epochs=0.1)
    assert toy.train(tiny_base, corpus, epochs=0.1, name="default").name == "my-default"


def make_task(base, data, notify=lambda notice: None, **settings):
    recipe = toy.recipe(base, data, held_out=0, settings=settings)
    setup = training._set_up(recipe, load_datasets(recipe, notify)[0], notify)
    return TokenTask(setup, recipe.method_settings())


def test_swapping_names_keeps_every_span_on_a_name_of_its_type(tiny_base, corpus):
    task, random = make_task(tiny_base, corpus, swap_rate=1), Random(0)
    changed = 0
    for example in (excerpt.of(task.texts) for excerpt in task.epoch(random)):
        varied = task._augmenter.varied(example, random)
        changed += varied.words != example.words
        assert len(varied.spans) == len(example.spans)
        for start, end, label, _ in varied.spans:
            pieces = [piece for word in varied.words[start:end] for piece in word.pieces]
            assert task.subwords.tokenizer.decode(pieces) in toy.NAMES[task.types[label].name]
    assert changed > 20


def test_a_name_with_a_mention_inside_it_is_never_swapped_in(tiny_base, tmp_path):
    mentions = [Mention(0, 11, "Disease"), Mention(5, 11, "Chemical"), Mention(16, 20, "Disease")]
    nested = tmp_path / "nested.jsonl"
    bioner_core.write([Document("lung cancer and gout", mentions=mentions)], nested)
    task, random = make_task(tiny_base, nested, swap_rate=1, types_overlap=True), Random(0)
    (example,) = (excerpt.of(task.texts) for excerpt in task.epoch(random))
    assert len(example.spans) == 3
    assert all(task._augmenter.varied(example, random).words == example.words for _ in range(20))


def test_mentions_that_the_method_cannot_hold_are_counted(tiny_base, tmp_path):
    mentions = [
        Mention(0, 11, "Disease"),
        Mention(5, 11, "Disease"),
        Mention(0, 20, "Disease", fragments=[(0, 4), (16, 20)]),
        Mention(17, 20, "Chemical"),
    ]
    bioner_core.write([Document("lung cancer and gout", mentions=mentions)], tmp_path / "odd.jsonl")
    notices = []
    make_task(tiny_base, tmp_path / "odd.jsonl", notices.append)
    assert len(notices) == 3
    assert all(word in " ".join(notices) for word in ("overlap", "discontinuous", "part of a word"))
