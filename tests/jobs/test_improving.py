"""The correction loop without the queue: verdicts, adopting, and moving models about."""

import json
import zipfile
from dataclasses import replace

import pytest

import bioner_core
from bioner_core.curation import improving
from bioner_core.curation.project_types import active_types, save_types
from bioner_core.curation.settings import RelationType
from bioner_core.curation.workspace import Workspace
from bioner_core.evaluation.comparison import compare
from bioner_core.formats.reading import with_labelled_types
from bioner_core.learning.recipe import bundled_recipes, load_recipe
from bioner_core.learning.recipe_form import form_fields
from bioner_core.methods.autorc.browsing import USES
from tests import toy
from tests.jobs.helpers import store_copy


def missing(documents, every):
    """A model's answers, with nothing found in each `every`th document."""
    return [
        replace(document, mentions=document.mentions if number % every else [])
        for number, document in enumerate(documents, 1)
    ]


@pytest.mark.parametrize(
    ("count", "before", "after", "verdict"),
    [
        (60, 2, 99, "better"),
        (60, 99, 2, "worse"),
        (400, 20, 21, "even"),
        (20, 2, 3, "too_few"),
        (4, 1, 99, "too_few"),
        (0, 1, 1, "too_few"),
    ],
)
def test_the_verdict_follows_the_interval_of_the_change(count, before, after, verdict):
    gold = with_labelled_types(toy.documents(count))
    assert compare("old", gold, missing(gold, before), missing(gold, after)).verdict == verdict


def test_types_with_no_gold_are_compared_with_the_old_model():
    predicted, gold = (
        with_labelled_types(toy.documents(30, types=types)) for types in (toy.NAMES, ["Disease"])
    )
    comparison = compare("old", gold, predicted, gold)
    assert (list(comparison.types), comparison.agreement) == (["Disease"], {"Chemical": 0})
    assert comparison.overall.change_interval == (0, 0)


def test_a_project_improves_adopts_and_goes_back(bioner, tiny_model, tmp_path):
    def suggested():
        last = bioner("project", "export", "P", "--all")[1].splitlines()[-1]
        return [(mention["text"], mention["type"]) for mention in json.loads(last)["mentions"]]

    # This project calls each disease a symptom, which the model has never heard of.
    documents = toy.documents(70, seed=2)
    for document in documents:
        document.labelled_types = ["Chemical", "Disease", "Symptom"]
        for mention in (mention for mention in document.mentions if mention.type == "Disease"):
            mention.type = "Symptom"
    bioner_core.write(documents, tmp_path / "done.jsonl")
    bioner("project", "create", "P", "--model", tiny_model)
    assert "is finished yet" in bioner("project", "improve", "P", "mine")[2]
    bioner("project", "add", "P", tmp_path / "done.jsonl", "--mentions", "finished")
    bioner("project", "add", "P", "--text", "We saw fever after aspirin.")
    tuning = ["learning_rate=5e-3", "head_learning_rate=2e-2", "epochs=12", "batch_subwords=200"]
    # The tiny model is very sure of its diseases, and must unlearn them in a hundred steps.
    tuning.append("known_type_rate=1")
    status, _, report = bioner(
        "project", "improve", "P", "mine", *(f"--set={setting}" for setting in tuning)
    )
    assert (status, "Symptom" in report, "favours that model" in report) == (0, True, True)
    assert bioner_core.load("mine").manifest.comparison.types["Symptom"].after == 1

    before = suggested()
    assert before == [("fever", "Disease"), ("aspirin", "Chemical")]
    bioner("project", "adopt", "P", "mine")
    assert suggested() == [("fever", "Symptom"), ("aspirin", "Chemical")]
    assert "in use by the project “P”" in bioner("models", "mine", "--delete")[2]
    bioner("project", "go-back", "P")
    assert suggested() == before
    assert "none to go back to" in bioner("project", "go-back", "P")[2]
    assert bioner("models", "mine", "--delete")[0] == 0
    assert "mine" not in bioner("models")[1].split()


@pytest.mark.slow
@pytest.mark.parametrize("model", ["tiny_sru", "tiny_zero_shot"])
def test_the_verdict_is_against_the_projects_model_whatever_its_kind(
    bioner, request, tiny_model, tmp_path, model
):
    # It has no wording of its own to fall back on, so it must be given the project's.
    folder = request.getfixturevalue(model)
    types = bioner_core.load(folder).manifest.types
    store_copy(
        folder, "present", types=[replace(entity_type, description="") for entity_type in types]
    )
    bioner("project", "create", "P")
    bioner(
        "project", "add", "P", toy.write_corpus(tmp_path / "gold.jsonl"), "--mentions", "finished"
    )
    with Workspace().named("P") as project:
        wordings, project_types = (
            {entity_type.name: entity_type.description for entity_type in types},
            active_types(project),
        )
        for project_type in project_types:
            project_type.description = wordings.get(project_type.name, "")
        save_types(project, project_types)
        improving.adopt(project, "present")
    quick = [f"--set=base={tiny_model}", "--set=max_steps=1"]
    assert "Against present" in bioner("project", "improve", "P", "mine", *quick)[2]
    assert bioner_core.load("mine").manifest.comparison.overall.before > 0.8


def test_going_back_passes_over_deleted_models(bioner, tiny_model):
    with Workspace().create("P", model="default") as project:
        for name in "ABC":
            store_copy(tiny_model, name)
        for name in "ABCB":
            improving.adopt(project, name)
        assert [bioner("models", name, "--delete")[0] for name in "ABC"] == [0, 1, 0]
        assert improving.earlier_models(project) == [("tags", "default")]
        assert improving.go_back(project) == project.settings.model == "default"
        assert improving.earlier_models(project) == []


def test_a_model_that_a_project_names_by_its_folder_is_not_deleted(
    bioner, tiny_model, private_home
):
    store_copy(tiny_model, "mine")
    bioner("project", "create", "P", "--model", private_home / "models" / "mine")
    assert "in use by the project “P”" in bioner("models", "mine", "--delete")[2]


def test_an_adopted_model_takes_the_place_of_its_role_and_one_with_no_types_has_none(bioner):
    bioner("project", "create", "P")
    assert "has no types" in bioner("project", "adopt", "P", "few-shot")[2]
    for model in ("sru", "chemprot", "selector"):
        assert bioner("project", "adopt", "P", model)[0] == 0
    with Workspace().named("P") as project:
        in_use = {"tags": "sru", "relates": "chemprot", "selects": "selector"}
        assert improving.models_in_use(project) == in_use
        assert RelationType(name="CPR:4", words="inhibits") in project.settings.relation_types
        for role, before in [("selects", ""), ("relates", ""), ("tags", "default")]:
            improving.go_back(project)
            assert improving.models_in_use(project) == (in_use := in_use | {role: before})


@pytest.mark.parametrize("use", USES)
def test_an_architecture_is_sent_to_a_recipe_for_its_own_task(use):
    sent = USES[use]
    recipe = load_recipe(sent.recipe, changes=sent.changes | {"architecture": "r-bert"})
    assert ("spans" if recipe.method == "autorc-spans" else recipe.method_settings().pairs) == use
    assert "search" not in recipe.summary


def test_a_model_is_exported_and_imported_and_a_damaged_one_is_refused(
    bioner, tiny_model, tmp_path, private_home
):
    bioner("models", tiny_model, "--export", packed := tmp_path / "model.zip")
    assert bioner("models", "--import", packed)[1] == "tiny\n"
    assert toy.mentions_found(bioner_core.load("tiny"), "We gave aspirin daily.") == [
        ("aspirin", "Chemical")
    ]
    for name, message in [("tiny", "already"), ("default", "already"), ("../up", "takes letters")]:
        assert message in bioner("models", name, "--import", packed)[2]
    with zipfile.ZipFile(packed) as source, zipfile.ZipFile(tmp_path / "cut.zip", "w") as cut:
        for name in source.namelist():
            cut.writestr(name, source.read(name)[: -9 if name.startswith("head") else None])
    assert "do not match" in bioner("models", "other", "--import", tmp_path / "cut.zip")[2]
    assert "cannot be deleted" in bioner("models", "token", "--delete")[2]
    assert [path.name for path in (private_home / "models").iterdir()] == ["tiny"]


@pytest.mark.parametrize("name", bundled_recipes())
def test_a_forms_values_give_the_same_recipe_again(name):
    given = {"name": "x", "data": "biored/train"}
    recipe = load_recipe(name, changes=given)
    fields = form_fields(recipe)
    again = load_recipe(
        name,
        changes=given | {field.key: field.value for group in fields.values() for field in group},
    )
    assert again.model_dump(exclude={"settings"}) == recipe.model_dump(exclude={"settings"})
    assert form_fields(again) == fields
    kinds = {field.key: (field.kind, field.optional) for field in fields["training"]}
    assert (kinds["layers"], kinds["qlora"], kinds["dev"]) == (
        ("integer", True),
        ("boolean", False),
        ("json", False),
    )
