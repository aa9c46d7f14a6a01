"""What training shows a model, and that a tiny one learns to read descriptions."""

from random import Random

import pytest

import bioner_core
from bioner_core.errors import BionerError
from bioner_core.learning import training
from bioner_core.learning.datasets import load_datasets
from bioner_core.methods.openbioner.network import IGNORED
from bioner_core.methods.openbioner.task import OpenBioNerTask
from tests import toy
from tests.local_server import chat_server


@pytest.fixture
def make_task(tiny_base, tmp_path):
    def make(data=None, descriptions=toy.DESCRIPTIONS, **settings):
        source = {"source": str(toy.write_corpus(tmp_path / "toy.jsonl", 12))} | (data or {})
        types = toy.write_types(tmp_path / "types.json", descriptions)
        recipe = toy.recipe(
            tiny_base,
            [source],
            method="openbioner",
            descriptions=types,
            held_out=0,
            settings=settings,
        )
        setup = training._set_up(recipe, load_datasets(recipe, print)[0], print)
        return OpenBioNerTask(setup, recipe.method_settings())

    return make


def whole_batch(task):
    excerpts = [
        excerpt for batch in task.batches(Random(0), batch_subwords=10**6) for excerpt in batch
    ]
    return task.collate([excerpt.of(task.texts) for excerpt in excerpts], Random(0))


@pytest.mark.parametrize("every_pass", [False, True])
def test_masking_hides_a_mention_in_its_own_types_pass_alone(make_task, every_pass):
    task = make_task(entity_masking=0)
    plain, masked = (
        whole_batch(task),
        whole_batch(make_task(entity_masking=1, mask_every_pass=every_pass)),
    )
    placeholder = task.subwords.tokenizer.token_to_id("[MASK]")
    assert not (plain["ids"] == placeholder).any()
    assert all(plain[key].equal(masked[key]) for key in plain if key != "ids")
    changed = plain["ids"] != masked["ids"]
    assert changed.any()
    assert (masked["ids"][changed] == placeholder).all()
    for rows, labels in zip(plain["passes"], plain["labels"], strict=True):
        for number, row in enumerate(rows):
            hidden = (labels > 0 if every_pass else labels == number) & (number > 0)
            assert (
                changed[row].nonzero().flatten().tolist()
                == (hidden.nonzero().flatten() + 1).tolist()
            )


def test_no_exposed_window_is_without_a_mention_and_other_types_count_as_none(make_task):
    task = make_task(exposure=True, group_sizes=(1, 1))
    batch = whole_batch(task)
    assert batch["passes"].shape[1] == 2
    assert (batch["labels"] == 1).any(dim=1).all()
    assert ((batch["labels"] == 0) & (batch["all_labels"] > 0)).any()
    for plan in task.batches(Random(0), batch_subwords=200):
        assert len({excerpt.types for excerpt in plan}) == 1


def test_an_unseen_type_is_never_asked_for_and_its_words_teach_nothing(make_task):
    task = make_task(
        {"unseen": ["Disease"]},
        exposure=True,
        vary_descriptions=True,
        exclusion_rate=1,
        entity_masking=0,
    )
    batch = whole_batch(task)
    gout_or_fever = [task.subwords.tokenizer.token_to_id(word) for word in ("gout", "fever")]
    windows = batch["ids"][batch["passes"][:, 0], 1 : 1 + batch["labels"].shape[1]]
    unseen = sum(windows == piece for piece in gout_or_fever).bool()
    assert unseen.any()
    assert all((batch[key][unseen] == IGNORED).all() for key in ("labels", "all_labels", "joins"))
    assert not any((batch["ids"][batch["texts"] == 1] == piece).any() for piece in gout_or_fever)


def test_the_four_negative_descriptions(make_task):
    def negative(strategy, **more):
        return make_task(negative=strategy, **more).stored_settings["negative_description"]

    assert negative("none") == ""
    assert negative("unrelated").count(".") == 10
    sampled = negative("sampled")
    assert sampled
    assert not any(name in sampled for names in toy.NAMES.values() for name in names)
    with chat_server("Everyday words.") as (address, requests):
        assert negative("generated", language_model=f"mock@{address}") == "Everyday words."
    assert toy.DESCRIPTIONS["Disease"] in requests[0]["messages"][0]["content"]
    with pytest.raises(BionerError, match="needs a language_model"):
        negative("generated")


def test_a_cut_negative_description_varies_in_length(make_task):
    def shown(**settings):
        batch = whole_batch(make_task(negative="unrelated", **settings))
        return set(batch["texts"][batch["passes"][:, 0]].sum(1).tolist())

    assert len(shown()) == 1
    assert len(shown(cut_negative=True)) > 5


def test_a_type_with_no_description_is_named(make_task):
    with pytest.raises(BionerError, match="no description: Pill"):
        make_task({"type_map": {"Chemical": "Pill"}})


def test_a_tiny_model_follows_the_description_and_not_the_name(tiny_zero_shot):
    tagger, text = bioner_core.load(tiny_zero_shot), "Here aspirin eased lung cancer."
    assert toy.mentions_found(tagger, text) == [("aspirin", "Chemical"), ("lung cancer", "Disease")]
    swapped = dict(zip(["Disease", "Chemical"], toy.DESCRIPTIONS.values(), strict=True))
    (document,) = tagger.tag(text, types=swapped)
    assert [(mention.text, mention.type) for mention in document.mentions] == [
        ("aspirin", "Disease"),
        ("lung cancer", "Chemical"),
    ]


def test_fine_tuning_starts_from_the_bases_heads(tiny_zero_shot, tmp_path):
    corpus = toy.write_corpus(tmp_path / "more.jsonl", 20, seed=5, types=["Disease"])
    changes = {
        "method": "openbioner",
        "max_steps": 1,
        "learning_rate": 1e-6,
        "head_learning_rate": 1e-6,
    }
    tuned = bioner_core.load(toy.train(tiny_zero_shot, corpus, frozen_layers=1, **changes))
    assert tuned.manifest.types == [bioner_core.EntityType("Disease", toy.DESCRIPTIONS["Disease"])]
    assert toy.mentions_found(tuned, "We saw gout after aspirin.") == [("gout", "Disease")]
