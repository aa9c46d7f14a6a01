"""That each bundled model loads and does its own job. Accuracy is measured in `benchmarks/`."""

import os
import shutil
import subprocess
import sys

import bioner_core
from bioner_core.describing.library import library, library_type
from bioner_core.models.packing import delete_model
from bioner_core.models.registry import find_model, list_models, trained_models_folder
from tests import toy
from tests.curation.helpers import marked


def test_sru_names_the_corpora_behind_a_mention():
    (document,) = bioner_core.load("sru").tag("Aspirin eased gout in patients.")
    corpora = {
        (mention.text, mention.type): set(mention.meta["corpora"]) for mention in document.mentions
    }
    assert corpora["Aspirin", "Chemical"] == {"biored", "bc5cdr-pubtator", "chemdner-part"}
    assert corpora["patients", "Species"] == {"biored"}


def test_sru_genia_finds_a_protein_inside_a_gene():
    entities = toy.mentions_found(
        bioner_core.load("sru-genia"), "We cloned the IL-2 promoter from T cells."
    )
    assert entities == [("IL-2 promoter", "DNA"), ("IL-2", "protein"), ("T cells", "cell_type")]


def test_zero_shot_finds_types_that_it_never_learnt_and_can_read_the_whole_library():
    tagger = bioner_core.load("zero-shot")
    types = [library_type(name) for name in ("Occupation", "Body fluid")]
    (document,) = tagger.tag("Dentists collected saliva from each child.", types=types)
    assert [(mention.text, mention.type) for mention in document.mentions] == [
        ("Dentists", "Occupation"),
        ("saliva", "Body fluid"),
    ]
    ready = [entity_type for subject_types in library().values() for entity_type in subject_types]
    assert len(ready) >= 40
    assert len(tagger.tag("Gout.", types=ready)[0].labelled_types) == len(ready)


def test_the_selector_removes_a_wrong_type_and_a_wrong_edge():
    entities = [
        ("Aspirin", "Chemical"),
        ("Aspirin", "Disease"),
        ("renal failure", "Disease"),
        ("failure in", "Disease"),
    ]
    (kept,) = bioner_core.load("selector").select(
        [marked("Aspirin caused renal failure in rats.", *entities)]
    )
    assert [(mention.text, mention.type) for mention in kept.mentions] == entities[::2]


def test_no_bundled_tagger_needs_torch_on_a_cpu():
    script = """import sys, bioner_core
for name in ("sru", "sru-genia", "zero-shot"):
    assert bioner_core.load(name).tag("Aspirin blocks COX-2.")[0].mentions
bioner_core.load("few-shot").tag("Aspirin blocks COX-2.")
bioner_core.load("selector").select(bioner_core.load().tag("Aspirin blocks COX-2."))
assert "torch" not in sys.modules"""
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"BIONER_DEVICE": "cpu"}, check=True
    )


def test_a_users_model_keeps_its_name_when_a_release_bundles_one_of_that_name(tiny_model):
    theirs = shutil.copytree(tiny_model, trained_models_folder() / "sru")
    assert find_model("sru") == theirs
    assert [model.folder for model in list_models() if model.name == "sru"] == [theirs]
    delete_model("sru", dependents=[])
    assert bioner_core.load("sru").manifest.method == "sru"
