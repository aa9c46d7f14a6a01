"""The model that tags is the model that was trained, and it goes on finding what it found."""

import shutil

import pytest

import bioner_core
from bioner_core import BionerError, Document, Mention
from bioner_core.learning import training
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.loop import TrainingStopped
from bioner_core.learning.recipe import Data
from bioner_core.learning.rehearsal import rehearsal_dataset
from bioner_core.learning.teachers import Teaching
from bioner_core.methods.token.type_groups import group_types
from bioner_core.models import weights
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import SCALE, matrix
from tests import toy

SWAPPED = dict(zip(toy.NAMES, reversed(toy.NAMES.values()), strict=True))


@pytest.fixture
def stored_base(tiny_model, private_home):
    return shutil.copytree(tiny_model, private_home / "models" / "tiny")


@pytest.fixture
def corpus(tmp_path):
    return toy.write_corpus(tmp_path / "toy.jsonl")


def marked(text, *entities, labelled):
    mentions = [
        Mention(text.index(string), text.index(string) + len(string), kind)
        for string, kind in entities
    ]
    return Document(text, mentions=mentions, labelled_types=labelled)


@pytest.mark.parametrize("lora_rank", [0, 4])
def test_a_saved_model_scores_as_it_did_in_training(tiny_model, tmp_path, lora_rank):
    data, reports = toy.write_corpus(tmp_path / "swapped.jsonl", names=SWAPPED), []
    options = {"lora_rank": lora_rank, "learning_rate": 1e-2, "epochs": 12, "held_out": 0.5}
    folder = toy.train(tiny_model, data, on_progress=reports.append, **options)
    (trained,) = reports[-1].dev_f1.values()
    assert trained > 0.9
    assert Manifest.read(folder).scores[0].f1 == pytest.approx(trained, abs=0.01)


def test_updates_under_half_a_step_reach_the_stored_model(tiny_model, tmp_path):
    data = toy.write_corpus(tmp_path / "swapped.jsonl", names=SWAPPED)
    folder = toy.train(tiny_model, data, learning_rate=1e-5, epochs=2)
    before, after = (
        weights.read_encoder(model, Manifest.read(model)) for model in (tiny_model, folder)
    )
    names = [name for name in after if name + SCALE in after and "layer" in name]
    learnt = kept = 0
    for name in names:
        update = matrix(after, name) - matrix(before, name)
        assert (abs(update) < after[name + SCALE][:, None] / 2).all()
        run_before, run_after = (
            tensors[name] * tensors[name + SCALE][:, None] for tensors in (before, after)
        )
        learnt, kept = learnt + (update**2).sum(), kept + ((run_after - run_before) * update).sum()
    assert kept / learnt == pytest.approx(1, abs=0.25)


def test_an_adapter_finds_its_encoder_under_any_name_and_head(stored_base, tiny_model, tmp_path):
    data = toy.write_corpus(tmp_path / "swapped.jsonl", names=SWAPPED)
    # A folder will do as base, since a stored model has the same encoder.
    adapter = toy.train(tiny_model, data, store_adapter=True, lora_rank=4, learning_rate=2e-2)
    renamed = stored_base.rename(stored_base.with_name("renamed"))
    (renamed / weights.HEAD_FILE).write_bytes(b"another head")
    assert toy.mentions_found(bioner_core.load(adapter), "We gave gout daily.") == [
        ("gout", "Chemical")
    ]


def test_an_adapter_goes_on_learning_and_needs_only_the_first_encoder(stored_base, tmp_path):
    data = toy.write_corpus(tmp_path / "swapped.jsonl", names=SWAPPED)
    first = toy.train("tiny", data, name="a", store_adapter=True, lora_rank=4, learning_rate=2e-2)
    unmoved = {"store_adapter": True, "max_steps": 1, "learning_rate": 1e-9}
    with pytest.raises(BionerError, match="Raise lora_rank"):
        toy.train(first, data, name="narrow", lora_rank=2, **unmoved)
    second = toy.train(first, data, name="b", lora_rank=8, **unmoved)
    before, after = (weights.read_encoder(model, Manifest.read(model)) for model in (first, second))
    for name in (name for name in before if name + SCALE in before):
        assert matrix(after, name) == pytest.approx(matrix(before, name), abs=0.01)
    shutil.rmtree(first)
    found = toy.mentions_found(bioner_core.load(second), "We gave gout daily.")
    assert found == [("gout", "Chemical")]


def test_an_adapter_that_could_not_find_its_base_is_refused_before_training(tiny_model, corpus):
    reports = []
    with pytest.raises(BionerError, match="store_adapter needs a base that `bioner models` lists"):
        toy.train(tiny_model, corpus, store_adapter=True, lora_rank=4, on_progress=reports.append)
    assert not reports


def test_a_new_type_takes_no_words_from_types_that_it_was_not_labelled_with(tiny_model, tmp_path):
    # Each phrase holds a chemical, and repeats, so that it could outvote it too.
    doses = {"Dose": [f"{name} daily" for name in toy.NAMES["Chemical"]]}
    documents = [
        marked(f"Case {number}. We gave {dose}.", (dose, "Dose"), labelled=["Dose"])
        for number, dose in enumerate(doses["Dose"] * 10)
    ]
    bioner_core.write(documents, data := tmp_path / "doses.jsonl")
    options = {"teachers": "base", "settings": {"learn_groups": True}, "learning_rate": 1e-3}
    tagger = bioner_core.load(toy.train(tiny_model, data, **options))
    mentions = toy.mentions_found(tagger, "We gave aspirin daily. We gave aspirin daily.")
    assert mentions == [("aspirin daily", "Dose"), ("aspirin", "Chemical")] * 2


def test_types_share_a_group_only_where_the_data_keeps_them_apart():
    every = ["Disease", "Device", "Organ"]
    documents = [
        marked("lung cancer", ("lung cancer", "Disease"), ("lung", "Organ"), labelled=every),
        marked("a stent in the heart", ("stent", "Device"), ("heart", "Organ"), labelled=every),
        marked("twice daily", ("twice daily", "Dose"), labelled=["Dose"]),
    ]
    groups = group_types([["Disease"]], ["Device", "Organ", "Dose"], documents)
    assert groups == [["Disease", "Device"], ["Organ"], ["Dose"]]


def test_rehearsal_teaches_only_the_types_on_which_the_data_has_no_say():
    labelled = ["Disease", "Species", "CellLine"]
    documents = [
        marked(f"gout in {number} patients", ("gout", "Disease"), labelled=labelled)
        for number in range(6)
    ]
    # The curator leaves “patients” unmarked, which rehearsal must not contradict.
    guesses = {document.text: [(10, 18, "Species", 0.9)] for document in documents}
    taught = [bioner_core.EntityType(name) for name in [*labelled, "Gene"]]
    datasets = [Dataset(Data(source="gold.jsonl"), documents)]
    assert rehearsal_dataset(datasets, Teaching(taught, guesses)).data.types == ["CellLine", "Gene"]
    assert rehearsal_dataset(datasets, Teaching(taught[:2], guesses)) is None


@pytest.mark.parametrize(
    ("documents", "steps"), [(1, range(40, 41)), (12, range(60, 61)), (600, range(61, 200))]
)
def test_little_data_gets_more_epochs_and_much_gets_none(tiny_base, tmp_path, documents, steps):
    data, reports = toy.write_corpus(tmp_path / "toy.jsonl", documents), []
    toy.train(tiny_base, data, epochs=1, least_steps=60, held_out=0, on_progress=reports.append)
    assert reports[-1].steps in steps


def test_a_run_that_is_asked_to_stop_resumes_from_that_step(tiny_base, corpus):
    answers, notices = iter([False] * 3 + [True]), []
    recipe = toy.recipe(tiny_base, corpus, epochs=1)
    with pytest.raises(TrainingStopped):
        training.train(recipe, should_stop=answers.__next__)
    training.train(recipe, notify=notices.append)
    assert any(notice.startswith("Resuming at step 3 of") for notice in notices)


def test_the_verdict_can_be_against_another_model_than_the_base(tiny_base, tiny_model, corpus):
    options = {"epochs": 0.1, "held_out": 0.5, "compare": True}
    manifest = Manifest.read(toy.train(tiny_base, corpus, compare_with=str(tiny_model), **options))
    assert manifest.comparison.verdict == "worse"
    assert manifest.summary == "Trained on toy.jsonl."
    with pytest.raises(BionerError, match="no model 'tyni'"):
        toy.train(tiny_base, corpus, name="other", compare_with="tyni", **options)
