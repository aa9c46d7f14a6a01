import gzip
from collections import Counter
from random import Random

import pytest
import torch

import bioner_core
from bioner_core.errors import BionerError
from bioner_core.learning import training
from bioner_core.learning.base_model import load_base
from bioner_core.learning.packed_encoder import PackedEncoder
from bioner_core.learning.records import RECORD_FILE, list_runs, read_entries
from bioner_core.methods.hgda import browsing, episodes
from bioner_core.methods.hgda.bilevel import gradients, group_of
from bioner_core.models.torch_encoder import windows_to_batch
from bioner_core.text.segments import segment
from tests import toy
from tests.hgda.helpers import meta_recipe, task_of
from training.experiments import hgda_protocol


def drawn_episodes(task, seed=0):
    batch = task.batch(0, Random(seed))
    pairs = zip(batch["sources"], batch["drawn"].tolist(), strict=True)
    return [episodes.to_episode(task.network.sources[source], indexes) for source, indexes in pairs]


@pytest.mark.parametrize("entities_only", [False, True])
def test_an_episode_is_k_and_k_distinct_sentences_of_one_domain(tiny_base, tmp_path, entities_only):
    task = task_of(meta_recipe(tiny_base, tmp_path, {"entities_only": entities_only}))
    drawn = [episode for seed in range(30) for episode in drawn_episodes(task, seed)]
    for source, support, query in drawn:
        assert len(support) == len(query) == 4
        assert len({sentence.segments.text for sentence in support + query}) == 8
        assert set(support + query) <= set(source.sentences)
    holding = {
        bool(sentence.spans[episode.source.domain])
        for episode in drawn
        for sentence in episode.support + episode.query
    }
    assert holding == ({True} if entities_only else {True, False})


def test_domains_are_drawn_equally_however_many_corpora_they_have():
    sources = [episodes.Source(None, domain, []) for domain in "aaab"]
    random = Random(0)
    counts = Counter(episodes.choose_source(sources, random) for _ in range(3000))
    assert counts[3] == pytest.approx(1500, abs=100)
    assert counts[0] == pytest.approx(500, abs=80)


def test_too_few_sentences_and_shared_text_are_named(tiny_base, tmp_path):
    with pytest.raises(BionerError, match=r"needs 400 sentences.*toy.jsonl \(Chemical\) has"):
        task_of(meta_recipe(tiny_base, tmp_path, {"k": 200}))
    task_of(meta_recipe(tiny_base, tmp_path), (notices := []).append)
    assert any("tell them apart: Chemical, Disease." in notice for notice in notices)


def update(network, played):
    shared = {
        name: parameter
        for name, parameter in network.model.named_parameters()
        if parameter.requires_grad
    }
    return gradients(network.loss(played), shared)


@pytest.mark.parametrize("is_bilstm", [False, True])
def test_inner_loops_leave_the_model_alone_and_their_order_is_nothing(
    tiny_base, tmp_path, is_bilstm
):
    task = task_of(meta_recipe("none" if is_bilstm else tiny_base, tmp_path, {"crf": is_bilstm}))
    before = {name: tensor.clone() for name, tensor in task.network.state_dict().items()}
    played = drawn_episodes(task)
    forwards, backwards = update(task.network, played), update(task.network, played[::-1])
    assert all(
        torch.equal(tensor, before[name]) for name, tensor in task.network.state_dict().items()
    )
    assert all(torch.allclose(forwards[name], backwards[name], atol=1e-5) for name in forwards)
    assert {group_of(name) for name, gradient in forwards.items() if gradient.any()} == {
        *("encoder", "decoder", "classifier")
    }
    weights = task.network.weights["decoder"]
    singly = [update(task.network, [episode]) for episode in played[::-1]]
    stored = sum(
        weight * single["decoder.weight"] for weight, single in zip(weights, singly, strict=True)
    )
    assert torch.allclose(stored, forwards["decoder.weight"], atol=1e-5)


def test_each_loss_reaches_its_own_groups_and_lambda_only_the_encoder(tiny_base, tmp_path):
    def gradients_of(loss, **settings):
        task = task_of(meta_recipe(tiny_base, tmp_path, settings))
        model, (episode, *_) = task.network.model, drawn_episodes(task)
        reading = model(episode.query, {episode.source.domain: 0}, 1)
        by_name = gradients(getattr(reading, loss), task.network._shared())
        by_group = {group_of(name): [] for name in by_name}
        for name, gradient in by_name.items():
            by_group[group_of(name)].append(gradient.flatten())
        return {group: torch.cat(parts) for group, parts in by_group.items()}

    tagging, domain = gradients_of("tagging"), gradients_of("domain")
    assert [bool(gradient.any()) for gradient in tagging.values()] == [True, True, False]
    assert [bool(gradient.any()) for gradient in domain.values()] == [True, False, True]
    for factor, settings in ((0.25, {"domain_weight": 0.25}), (-1, {"adversarial": True})):
        changed = gradients_of("domain", **settings)
        assert torch.equal(changed["classifier"], domain["classifier"])
        assert torch.allclose(changed["encoder"], factor * domain["encoder"], atol=1e-6)


def test_cached_and_unpadded_layers_give_the_transformers_own_vectors(tiny_base, tmp_path):
    base = load_base(meta_recipe(tiny_base, tmp_path, frozen_layers=1))
    base.encoder.eval()
    inputs = [
        base.subwords.window_input(base.subwords.cut(segment(document)))
        for document in toy.documents(5)
    ]
    batch = windows_to_batch(inputs)
    expected = base.encoder.piece_vectors(batch)[batch["mask"].bool()]
    packed = PackedEncoder.caching(base.encoder, base.reference.sha256)
    assert packed.lower_layers == 1
    for _ in range(2):
        assert torch.allclose(packed(inputs), expected, atol=5e-3)


class Stopped(Exception):
    pass


def test_a_resumed_run_has_every_episode_once_and_keeps_its_id(tiny_base, tmp_path):
    recipe = meta_recipe(tiny_base, tmp_path, checkpoint_seconds=0)

    def stop(progress):
        if progress.step == 5:
            raise Stopped

    whole = training.train(recipe.model_copy(update={"output": str(tmp_path / "whole")}), notify=id)
    with pytest.raises(Stopped):
        training.train(recipe, notify=id, on_progress=stop)
    (live,) = [run for run in list_runs("hgda") if run.kind != "bundled"]
    assert (live.kind, len(browsing.episodes_in_brief(live.path))) == ("unfinished", 15)
    with live.path.open("a") as file:
        file.write('{"step":6,"domain":"Gene"}\n{"step":6,"dom')
    resumed = training.train(recipe, notify=id)
    assert [(run.id, run.kind) for run in list_runs("hgda") if run.kind != "bundled"] == [
        (live.id, "finished")
    ]
    entries = list(read_entries(resumed / RECORD_FILE))
    assert entries == list(read_entries(whole / RECORD_FILE))
    assert len(entries) == 36
    first = entries[:3]
    losses = [entry["tagging_loss"] for entry in first]
    assert [entry["weights"][1] for entry in first] == pytest.approx(
        [loss / sum(losses) for loss in losses], abs=1e-3
    )
    for entry in entries:
        named = {
            sentence["text"][start:end]
            for sentence in entry["query"] + entry["support"]
            for start, end in sentence["gold"]
        }
        assert named <= set(toy.NAMES[entry["domain"]])
    assert bioner_core.load(resumed).manifest.scores[0].data == "episodes of toy.jsonl (Chemical)"


def test_a_corpus_is_recorded_without_its_text_and_shown_once_it_is_here(
    tiny_base, tmp_path, monkeypatch
):
    (folder := tmp_path / "corpora/ncbi-disease").mkdir(parents=True)
    lines = "".join(
        f"Case\tO\n{number}\tO\nhad\tO\ngout\tB-Disease\n.\tO\n\n" for number in range(40)
    )
    for split in ("train", "dev", "test"):
        (folder / f"{split}.tsv.gz").write_bytes(gzip.compress(lines.encode()))
    monkeypatch.setenv("BIONER_CORPORA", str(folder.parent))
    recipe = meta_recipe(tiny_base, tmp_path, {"iterations": 1})
    recipe = recipe.model_validate(recipe.model_dump() | {"data": "ncbi-disease/train"})
    record = training.train(recipe, notify=id) / RECORD_FILE
    assert "gout" not in record.read_text()
    query = browsing.read_episode(record, 1, 2)["query"]
    assert [sentence["text"][slice(*sentence["gold"][0])] for sentence in query] == ["gout"] * 4
    browsing._texts_by_hash.cache_clear()
    monkeypatch.delenv("BIONER_CORPORA")
    assert browsing.read_episode(record, 1, 2)["missing_corpus"].startswith("NCBI Disease")


@pytest.mark.parametrize("domain", ["Disease", "Chemical", "Gene", "Species"])
def test_the_protocol_keeps_the_held_out_domain_out(domain):
    sources = hgda_protocol.sources_without(domain)
    held_out = [
        data for corpus_domain, data in hgda_protocol.CORPORA.values() if corpus_domain == domain
    ]
    assert len(sources) + len(held_out) == 7
    assert not any(data in sources for data in held_out)
    corpus_types = {
        "ncbi-disease": "Disease",
        "bc2gm": "Gene",
        "linnaeus": "Species",
        "s800": "Species",
    }
    taught = {(data.types or [corpus_types[data.source.partition("/")[0]]])[0] for data in sources}
    assert taught == {"Disease", "Chemical", "Gene", "Species"} - {domain}


def test_one_adaptation_does_not_affect_the_next(tiny_base):
    changes = {"layers": None, "frozen_layers": 1, "epochs": 3, "precision": "fp32"}
    recipe = hgda_protocol.adapting_recipe("hgda-small", str(tiny_base), changes)
    base = load_base(recipe)

    def weights(seed):
        documents = toy.documents(3, seed=seed, types=["Disease"])
        for document in documents:
            document.labelled_types = ["Disease"]
        network, _ = hgda_protocol.adapted(recipe, base, documents)
        return torch.cat([parameter.flatten() for parameter in network.parameters()])

    first, other, again = weights(0), weights(1), weights(0)
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_under_fp16_the_gradients_are_taken_in_full_precision(tiny_base, tmp_path):
    task = task_of(meta_recipe(tiny_base, tmp_path))
    batch, weight = task.batch(0, Random(0)), task.network.model.decoder.weight
    (expected,) = torch.autograd.grad(task.network(batch), weight)
    with torch.autocast("cpu", torch.float16):
        loss = task.network(batch)
    assert torch.equal(torch.autograd.grad(loss, weight)[0], expected)
