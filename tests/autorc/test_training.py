import json
from dataclasses import replace
from random import Random

import pytest
import torch
from safetensors.torch import load_file

import bioner_core
from bioner_core import Document, Mention, Relation
from bioner_core.errors import BionerError
from bioner_core.learning import datasets, training
from bioner_core.learning.loop import Loop, make_accelerator
from bioner_core.learning.recipe import load_recipe
from bioner_core.learning.records import RECORD_FILE, read_entries
from bioner_core.methods.autorc.browsing import search_in_brief
from bioner_core.methods.autorc.selection import Trial, trial_task
from bioner_core.methods.autorc.space import BASELINES, DECISIONS, features
from bioner_core.methods.autorc.stored_child import StoredChild
from bioner_core.models.packing import export_model, import_model
from bioner_core.models.torch_runtime import TorchRuntime
from tests import toy
from tests.autorc.helpers import FRAMES, SEARCH, documents, recipe, related, task_of

RICH = {name: choices[-1] for name, choices in DECISIONS.items()}


def predicted_relations(model, document):
    return [
        (relation.type, relation.head, relation.tail)
        for relation in model.relate(replace(document, relations=[]))[0].relations
    ]


@pytest.mark.parametrize(
    ("architecture", "changes"),
    [
        ("bert-entity", {}),
        (RICH, {"lora_rank": 4}),
        (
            BASELINES["r-bert"] | {"positions": "add_to_embedding", "use_c1": True},
            {"frozen_layers": 1},
        ),
    ],
)
def test_an_architecture_learns_and_is_stored_as_it_was_scored(
    tiny_base, tmp_path, architecture, changes
):
    seen = []
    run_recipe = recipe(tiny_base, tmp_path, {"architecture": architecture}, **changes)
    training.train(run_recipe, notify=id, on_progress=seen.append)
    export_model("toy", tmp_path / "toy.zip")
    model = bioner_core.load(import_model(tmp_path / "toy.zip", "copy"))
    assert model.manifest.scores[0].f1 == seen[-1].dev_f1["related.jsonl"] == 1
    for name, frame in FRAMES.items():
        assert predicted_relations(model, related(frame)) == [(name, "T1", "T2")] * bool(name)
    scores = [
        model.relate(related(FRAMES["treats"], word))[0].relations[0].score
        for word in ("aspirin", "x y z")
    ]
    if architecture == RICH:
        assert scores[0] == scores[1], "placeholders hide a mention's text"
    with pytest.raises(BionerError, match="finds relations between mentions"):
        model.tag("Aspirin.")


@pytest.mark.parametrize("identification", ["standard", "entity_tokens"])
def test_a_child_changes_one_copy_of_its_family_and_only_the_blocks_that_it_uses(
    tiny_base, tmp_path, identification
):
    run_recipe = recipe(
        tiny_base, tmp_path, SEARCH | {"child_batches": 99}, max_steps=3, weight_decay=0.5
    )
    network = (task := task_of(run_recipe)).network
    network.architecture = BASELINES["r-bert"] | {"identification": identification}
    family = network.copies_for(network.architecture)
    assert family == ([2, 3] if identification == "entity_tokens" else [0, 1])
    network.copy = family[1]
    before = {name: parameter.clone() for name, parameter in network.named_parameters()}
    list(
        Loop(
            task,
            run_recipe,
            make_accelerator(run_recipe),
            checkpoint=tmp_path / "run/c.pt",
            evaluate=dict,
        ).run()
    )
    changed = {
        name
        for name, parameter in network.named_parameters()
        if not torch.equal(parameter, before[name])
    }
    assert {name.split(".")[1] for name in changed if "poolers" not in name} == {str(family[1])}
    assert {name.rpartition(".")[2] for name in changed if "blocks" in name} == {"c0", "e1", "e2"}
    assert {name.split(".", 3)[3] for name in changed if "poolers" in name} == {
        *("context.dense.weight", "context.dense.bias")
    }

    fresh = trial_task(task.resources, Trial("search", RICH, 1e-3, 8, 1), 1)[0].network.encoder
    pretrained = before["copies.0.encoder.transformer.encoder.layer.1.output.dense.weight"]
    assert torch.equal(fresh.transformer.encoder.layer[1].output.dense.weight, pretrained)


def test_sharing_can_be_switched_off_and_start_and_routing_share_a_matrix(tiny_base, tmp_path):
    copies = task_of(recipe(tiny_base, tmp_path, SEARCH)).network.copies
    poolers = copies[0].poolers
    assert all(child.poolers is poolers for child in copies)
    assert poolers["entity"].dense.weight is not poolers["context"].dense.weight
    for kind in ("start", "dr"):
        pooled = poolers["entity"](kind, torch.randn(1, 2, 56), torch.ones(1, 2, dtype=torch.bool))
        assert torch.autograd.grad(pooled.sum(), poolers["entity"].dense.weight)[0].any()
    own_pooler = load_file(tiny_base / "model.safetensors")["pooler.dense.weight"]
    assert torch.equal(poolers["context"].dense.weight[:32, :32], own_pooler)
    (naive,) = task_of(
        recipe(tiny_base, tmp_path, SEARCH | {"heterogeneous": False, "copies": 1})
    ).network.copies
    assert naive.poolers["entity"] is naive.poolers["context"]


class Stopped(Exception):
    pass


@pytest.mark.slow
def test_a_search_resumes_in_either_phase_and_ends_with_its_best_finalist(tiny_base, tmp_path):
    run_recipe = recipe(
        tiny_base, tmp_path, SEARCH | {"space": "m3"}, epochs=3, checkpoint_seconds=0
    )
    steps = []
    whole = training.train(
        run_recipe.model_copy(update={"output": str(tmp_path / "whole")}),
        notify=id,
        on_progress=steps.append,
    )
    assert [progress.step for progress in steps] == list(range(1, steps[-1].steps + 1))
    for stop_at in (15, 56):

        def stop(progress, stop_at=stop_at):
            if progress.step == stop_at:
                raise Stopped

        with pytest.raises(Stopped):
            training.train(run_recipe, notify=id, on_progress=stop)
    resumed = training.train(run_recipe, notify=id)
    entries = list(read_entries(resumed / RECORD_FILE))
    assert entries == list(read_entries(whole / RECORD_FILE))
    children = [entry for entry in entries if entry["kind"] == "child"]
    assert {entry["reward"] for entry in children if not features(entry["architecture"])} == {0}
    assert (
        children[3]["probabilities"]
        == children[0]["probabilities"]
        != children[-1]["probabilities"]
    )
    trained = search_in_brief(resumed / RECORD_FILE)["trained"]
    assert sorted(trial["origin"] for trial in trained) == ["r-bert", "random", "search", "search"]
    best = next(trial for trial in trained if trial["origin"] == "search")
    manifest = bioner_core.load(resumed).manifest
    assert manifest.settings["architecture"] == best["architecture"]
    assert manifest.sha256 == bioner_core.load(whole).manifest.sha256


@pytest.mark.parametrize("name", ["autorc-chemprot", "autorc-chemprot-paper", "chemprot"])
def test_no_test_label_reaches_a_search(monkeypatch, name):
    def load(source, notify):
        split = source.partition("/")[2]
        return [
            replace(
                related(f"{split} {number}: {{0}} and {{1}}", name=split),
                labelled_types=["Chemical"],
            )
            for number in range(3)
        ]

    monkeypatch.setattr(datasets, "load_documents", load)
    train, dev = datasets.load_datasets(load_recipe(name), id)
    assert {
        relation.type
        for split in train + dev
        for document in split.documents
        for relation in document.relations
    } == {
        "train",
        "dev",
    }


@pytest.mark.slow
def test_spans_are_classified_as_mentions(tiny_base, tmp_path):
    architecture = {
        "use_e1": True,
        "pool_e1": "avg",
        "use_c2": True,
        "pool_c2": "start",
        "positions": "concat_to_output",
    }
    settings = {"architecture": architecture, "span_words": 2, "batch_pairs": 32, "negatives": 0.5}
    folder = training.train(recipe(tiny_base, tmp_path, settings, method="autorc-spans"), notify=id)
    assert toy.mentions_found(bioner_core.load(folder), "Here folic acid eased gout.") == [
        ("folic acid", "Chemical"),
        ("gout", "Disease"),
    ]
    notices = []
    training.train(
        recipe(tiny_base, tmp_path, method="autorc-spans", name="slow", max_steps=1, held_out=0),
        notify=notices.append,
    )
    assert "once for every span" in notices[0]


def test_coreference_links_a_mention_to_its_best_earlier_one(tiny_base, tmp_path):
    def story(words, number=0):
        text, mentions = f"Case {number}.", []
        for word in words:
            start = len(text := text + " We saw ")
            mentions.append(Mention(start, len(text := text + word), "Disease", concept_ids=[word]))
            text += "."
        return Document(text, mentions=mentions)

    random, run_recipe = (
        Random(0),
        recipe(tiny_base, tmp_path, {"pairs": "coreference", "architecture": {"e1_e2": "minus"}}),
    )
    bioner_core.write(
        [story(random.choices(["gout", "fever", "asthma"], k=3), number) for number in range(40)],
        run_recipe.data[0].source,
    )
    model = bioner_core.load(training.train(run_recipe, notify=id))
    assert predicted_relations(model, story(["gout", "fever", "gout"])) == [("same", "T3", "T1")]


def test_relations_between_concepts_teach_their_mentions_and_none_is_an_error(tiny_base, tmp_path):
    run_recipe, generated = recipe(tiny_base, tmp_path), documents()
    direct = task_of(run_recipe).resources.train.labels
    for document in generated:
        concepts = [mention.concept_ids[0] for mention in document.mentions]
        document.relations = [Relation(relation.type, *concepts) for relation in document.relations]
    bioner_core.write(generated, run_recipe.data[0].source)
    assert task_of(run_recipe).resources.train.labels == direct
    bioner_core.write(
        [replace(document, relations=[]) for document in generated], run_recipe.data[0].source
    )
    with pytest.raises(BionerError, match="No training document holds a relation"):
        task_of(run_recipe)


def test_relate_keeps_mentions_and_other_relations_and_refuses_a_crowded_sentence(
    bioner, tmp_path, monkeypatch
):
    text = "Celecoxib inhibited COX-2."
    mentions = [
        Mention(0, 9, "CHEMICAL", id="c", concept_ids=["D1"]),
        Mention(20, 25, "Gene", id="g"),
    ]
    relations = [Relation("near", "c", "g"), Relation("CPR:3", "c", "g")]
    crowd = [
        Mention(4 * number, 4 * number + 3, ["Chemical", "Gene"][number % 2])
        for number in range(100)
    ]
    given = [
        Document(text, mentions=mentions, relations=relations),
        Document("abc " * 100, mentions=crowd),
        Document(text),
    ]
    bioner_core.write(given, file := tmp_path / "in.jsonl")
    monkeypatch.setenv("BIONER_MAX_SENTENCE_PAIRS", "2000")
    status, output, errors = bioner("relate", file)
    first, crowded, _ = map(json.loads, output.splitlines())
    assert status == 0
    assert first["mentions"] == json.loads(file.read_text().splitlines()[0])["mentions"]
    assert [
        (relation["type"], relation["head"], relation["tail"]) for relation in first["relations"]
    ] == [
        ("near", "c", "g"),
        ("CPR:4", "c", "g"),
    ]
    assert len(crowded["mentions"]) == 100
    assert "100 mentions make 2,500 pairs, over the limit of 2,000" in errors
    assert "Document 3: It has no mentions to relate" in errors
    assert "Use associations or chemprot" in bioner("relate", file, "--model", "default")[2]
    bioner_core.write(
        [Document(text, mentions=mentions, relations=[Relation("CPR:4", "c", "g")])], file
    )
    assert json.loads(bioner("evaluate", file, "--model", "chemprot", "--json")[1])["f1"] == 1


@pytest.mark.parametrize("seed", range(12))
def test_numpy_scores_any_architecture_as_pytorch_does(tiny_base, tmp_path, seed):
    random = Random(seed)
    architecture = {name: random.choice(choices) for name, choices in DECISIONS.items()}
    architecture["positions"] = random.choice(["none", "concat_to_output"])
    task = task_of(recipe(tiny_base, tmp_path, {"architecture": architecture}))
    child = task.network.child.eval()
    examples = task.resources.train.inputs(range(8), architecture["identification"])
    stored = StoredChild(TorchRuntime(child.encoder), child.head(), architecture, capsules=4)
    expected = child(architecture, examples).detach().numpy()
    assert stored(examples) == pytest.approx(expected, abs=1e-4)
