"""Whatever users stored with a release opens whole.

The zip was written by the release that it is named for, and is never changed. It has a home
folder, a file of each other format, and in `expected.json` what that release read from them.
"""

import json
import shutil
import zipfile
from pathlib import Path

import pytest

import bioner_core
from bioner_core import paths
from bioner_core.curation.guideline import guideline_versions
from bioner_core.curation.workspace import Workspace
from bioner_core.describing.type_sets import TypeSets
from bioner_core.formats.jsonl import document_to_json
from bioner_core.learning.jobs.bundle import RECIPE_FILE
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.recipe import load_recipe
from bioner_core.learning.records import list_runs, read_entries
from bioner_core.maintenance.snapshots import Snapshots
from bioner_core.methods.autorc.space import BASELINES, to_architecture
from bioner_ui.users import Users
from tests import toy
from tests.curation.helpers import exported
from tests.curation.team import gold_of, seated, share


@pytest.fixture(autouse=True)
def expected(tmp_path, monkeypatch, private_home):
    with zipfile.ZipFile(Path(__file__).with_name("05ec73d.zip")) as archive:
        archive.extractall(tmp_path)
    (tmp_path / "home").rename(private_home)
    monkeypatch.chdir(tmp_path)
    return json.loads(Path("expected.json").read_bytes())


def assert_tags_as_it_did(model, expected):
    sample = expected["models"][model]
    assert toy.mentions_found(bioner_core.load(model), sample["text"]) == list(
        map(tuple, sample["found"])
    )


def assert_project_is_whole(name, expected):
    with Workspace().named(name) as project:
        documents = exported(project, unfinished=True)
        assert project.settings.guideline.strip() == "Mark drugs by their own names."
    assert list(map(document_to_json, documents)) == expected["project"]


@pytest.mark.parametrize("model", ["tiny", "on-tiny", "on-token"])
def test_a_model_or_an_adapter_tags_as_it_did(model, expected):
    assert_tags_as_it_did(model, expected)


def test_an_adapter_on_token_outlives_a_new_token(expected, tmp_path, monkeypatch, private_home):
    bundled = tmp_path / "bundled"
    shutil.copytree(private_home / "models/tiny", bundled / "token")
    shutil.copy(paths.bundled("assets/models/aliases.json"), bundled)
    only_the_encoder = shutil.ignore_patterns("manifest.json", "head.safetensors")
    shutil.copytree(
        paths.bundled("assets/models/token-abstracts"), bundled / "kept", ignore=only_the_encoder
    )
    monkeypatch.setattr("bioner_core.models.registry._bundled_folder", lambda: bundled)
    assert_tags_as_it_did("on-token", expected)


def test_a_project_and_its_backup_export_as_they_did(bioner, expected):
    assert_project_is_whole("Gout", expected)
    assert bioner("project", "rename", "Gout", "Earlier")[0] == 0
    assert bioner("project", "restore", "gout.sqlite")[0] == 0
    assert_project_is_whole("Gout", expected)


def test_a_project_becomes_one_curators_work_in_a_team_with_the_same_gold():
    with Workspace().named("Gout") as project:
        gold = exported(project)
        assert [version.version for version in guideline_versions(project)] == [1]
        share(project, "ada", "bob")
    with (
        gold_of(project) as whole,
        seated(project, "owner") as own,
        seated(project, "ada") as blind,
    ):
        assert exported(whole) == exported(own) == gold
        assert not blind.rows("SELECT * FROM decisions")


def test_a_snapshot_restores_the_home(expected, private_home):
    shutil.rmtree(private_home)
    Snapshots(Path("snapshots")).restore()
    assert_project_is_whole("Gout", expected)
    assert_tags_as_it_did("on-tiny", expected)
    assert Users().names() == ["curator"]


def test_a_set_of_types_keeps_its_wordings():
    organ, device = TypeSets().find("Trials").types
    wordings = [wording.text for wording in organ.wordings]
    assert wordings == ["A part of the body.", "An organ such as the liver."]
    assert (organ.description, device.description) == (wordings[1], "A medical instrument.")


def test_a_vocabulary_links():
    names = ["acetylsalicylic acid", "Metformin", "cis-platinum"]
    documents = [
        bioner_core.Document(name, mentions=[bioner_core.Mention(0, len(name), "Chemical")])
        for name in names
    ]
    ids = [document.mentions[0].concept_ids for document in bioner_core.link(documents, "drugs")]
    assert ids == [["DRUG:1"], ["DRUG:2"], ["DRUG:3"]]


def test_a_recipe_resumes_its_stopped_run(bioner):
    status, _, errors = bioner("train", "recipe.toml")
    assert status == 0
    assert "Resuming at step 7" in errors


def test_a_run_record_is_listed_with_its_entries():
    (run,) = (run for run in list_runs("hgda") if run.kind == "finished")
    assert run.header["name"] == "meta"
    assert {entry["step"] for entry in read_entries(run.path)} == {1, 2, 3}


def test_a_run_folder_goes_on_without_tagging_again(bioner):
    # A plan names its inputs by their whole paths.
    plan = json.loads((plan_file := Path("run/.run/plan.json")).read_bytes())
    plan["parts"][0][0]["path"] = str(Path("texts.jsonl").resolve())
    plan_file.write_text(json.dumps(plan))
    (shard,) = Path("run").glob("*.jsonl")
    written = shard.stat().st_mtime_ns
    assert bioner("tag", "texts.jsonl", "--model", "tiny", "--workers", 1, "-o", "run/")[0] == 0
    assert shard.stat().st_mtime_ns == written
    assert [document.id for document in bioner_core.read("run")] == ["1", "2", "3"]


def test_parquet_reads_as_it_did(expected):
    assert list(map(document_to_json, bioner_core.read("documents.parquet"))) == expected["parquet"]


def test_an_architecture_has_its_decisions():
    assert to_architecture("architecture.json") == BASELINES["r-bert"]


def test_jobs_keep_their_progress_recipes_and_rental():
    queue = JobQueue()
    rented, done = queue.jobs()
    assert [(job.name, job.status) for job in (done, rented)] == [
        ("tiny", "done"),
        ("rented", "cancelled"),
    ]
    with queue.store(writing=False) as store:
        assert store.curves(done.id) == {"loss": [[5, 0.25]], "dev_f1": [[5, {"toy.jsonl": 0.5}]]}
    assert load_recipe(str(queue.folder(done.id) / RECIPE_FILE)).base == "tiny"
    rental = queue.rental(rented)
    assert (rental.hardware.name, rental.most_usd, rental.bucket) == ("t4-small", 1, "lab/job-2")


def test_a_user_signs_in():
    assert Users().is_password("curator", "a long password")
    assert not Users().is_password("curator", "another password")
