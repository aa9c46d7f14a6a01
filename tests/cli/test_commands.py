import io
import json
import sys

import pytest

import bioner_core
from bioner_core import Document, Mention, Relation
from tests import toy


def lines(output):
    return [json.loads(line) for line in output.splitlines()]


def test_tag_a_text(bioner):
    status, output, errors = bioner("tag", "--text", "Aspirin eased gout.")
    (document,) = lines(output)
    assert (status, errors) == (0, "")
    assert [
        (mention["start"], mention["end"], mention["type"]) for mention in document["mentions"]
    ] == [
        (0, 7, "Chemical"),
        (14, 18, "Disease"),
    ]


def test_tag_standard_input_into_a_file_named_for_its_format(
    bioner, tiny_model, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1|t|We gave aspirin daily.\n1|a|\n"))
    )
    status, output, errors = bioner(
        "tag", "-", "--model", tiny_model, "-o", tmp_path / "out.pubtator"
    )
    assert (status, output) == (0, "")
    assert "1\t8\t15\taspirin\tChemical" in (tmp_path / "out.pubtator").read_text()
    assert "left out scores (1)" in errors


def test_tag_streams(tiny_model):
    taken = 0

    def endless():
        nonlocal taken
        while True:
            taken += 1
            yield "We gave aspirin daily."

    assert next(bioner_core.load(tiny_model).stream(endless())).mentions
    assert taken < 1000


def test_the_documents_before_a_fault_are_still_written(bioner, tiny_model, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"text": "gout"}\n{"text": "cu')
    status, output, errors = bioner("tag", tmp_path / "in.jsonl", "--model", tiny_model)
    assert (status, len(lines(output))) == (1, 1)
    assert (
        errors
        == f"Error: {tmp_path / 'in.jsonl'}, line 2: The JSON stops early, so the file may be cut off.\n"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tag", "nowhere.txt"], "nowhere.txt: There is no such file"),
        (["tag", "--text", "a", "--model", "nope"], "no model 'nope'"),
        (["tag", "--text", "a", "--to", "pdf"], "'pdf' is not a format that can be written"),
        (["tag", "--text", "a", "-o", "no/folder/x.jsonl"], "there is no folder"),
        (["evaluate", "a.jsonl"], "either --model or --predictions"),
        (["train", "nope"], "no recipe 'nope'"),
        (["corpora", "fetch", "nope"], "no corpus 'nope'"),
        (["project", "export", "nope"], "no project “nope”"),
        (["project", "restore", "nope"], "Error: nope: No such file or directory."),
        (["project", "set", "Pilot"], "Say what to change"),
        (["models", "default", "--public"], "--public needs --push"),
    ],
)
def test_a_mistake_gets_one_line(bioner, arguments, message):
    status, output, errors = bioner(*arguments)
    assert (status, output, errors.count("\n")) == (1, "", 1)
    assert message in errors


def test_convert_keeps_every_document_and_may_replace_its_input(bioner, tmp_path):
    path = tmp_path / "a.jsonl"
    path.write_text('{"text": "Unread."}\n{"text": "gout", "label": [[0, 4, "D"]]}')
    assert bioner("convert", path, "--to", "jsonl", "-o", path)[0] == 0
    assert ["mentions" in document for document in lines(path.read_text())] == [False, True]


def test_evaluate_gives_the_same_for_a_model_and_for_its_predictions(bioner, tiny_model, tmp_path):
    gold = toy.write_corpus(tmp_path / "gold.jsonl", 10, seed=9, types=["Disease"])
    bioner("tag", gold, "--model", tiny_model, "-o", tmp_path / "found.jsonl")
    direct = json.loads(bioner("evaluate", gold, "--model", tiny_model, "--json")[1])
    assert direct == json.loads(
        bioner("evaluate", gold, "--predictions", tmp_path / "found.jsonl", "--json")[1]
    )
    assert (direct["f1"], list(direct["types"]), direct["unscored_types"]) == (
        1,
        ["Disease"],
        ["Chemical"],
    )


def test_evaluate_conll_with_a_type_map(bioner, tiny_model, tmp_path):
    (gold := tmp_path / "gold.conll").write_text("We O\ngave O\naspirin B-Drug\ndaily O\n. O\n")
    assert "add --type-map" in bioner("evaluate", gold, "--model", tiny_model)[2]
    _, output, errors = bioner(
        "evaluate", gold, "--model", tiny_model, "--type-map", "Drug=Chemical"
    )
    assert (output.splitlines()[2].split()[:4], errors) == (["All", "100.0", "100.0", "100.0"], "")
    assert "F1 by seqeval, over the file's own tokens: 100.0" in output


def test_help_lists_every_command_and_models_lists_the_bundled_one(bioner):
    commands = ["serve", "tag", "convert", "evaluate", "train", "models", "corpora", "project"]
    assert all(f"\n  {command} " in bioner("--help")[1] for command in commands)
    assert "default, " in bioner("models")[1]
    assert "What it learnt from" in bioner("models", "default")[1]


def test_a_project_from_creation_to_deletion(bioner, tiny_model, tmp_path):
    def project(*arguments):
        status, output, errors = bioner("project", *arguments)
        assert status == 0, errors
        return output

    (tmp_path / "types.csv").write_text("name,description\nDisease,Ill\n")
    project("create", "Pilot", "--model", tiny_model, "--types", tmp_path / "types.csv")
    assert "Added: 1." in project("add", "pilot", "--text", "Here aspirin eased gout.")
    project(
        "add",
        "Pilot",
        toy.write_corpus(tmp_path / "gold.jsonl", 3, types=["Disease"]),
        "--mentions",
        "finished",
    )
    project("tag", "Pilot")
    assert [
        mention["text"] for mention in lines(project("export", "Pilot", "--all"))[0]["mentions"]
    ] == ["gout"]
    (record,) = json.loads(project("summary", "Pilot"))["models"]
    assert record["kept"] == record["suggested"] > 0
    assert project("consistency", "Pilot").count("\n") == 1
    project("backup", "Pilot", tmp_path / "pilot.bioner")
    project("rename", "Pilot", "Main")
    project("delete", "Main", "--yes")
    assert project("restore", tmp_path / "pilot.bioner") == "Pilot\n"
    assert project("list").splitlines()[1:] == ["Pilot  4          3"]
    project("remove", "Pilot", "case-0")
    assert len(lines(project("export", "Pilot"))) == 2


@pytest.mark.parametrize(
    ("option", "model", "fitting"),
    [
        ("--model", "chemprot", "finds mentions: fast, few-shot"),
        ("--selector", "default", "filters mentions: selector"),
        ("--relation-model", "selector", "finds relations: associations, chemprot"),
    ],
)
def test_a_project_refuses_a_model_of_the_wrong_kind_at_once(bioner, option, model, fitting):
    bioner("project", "create", "Mine")
    status, _, stderr = bioner("project", "set", "Mine", option, model)
    assert status == 1
    assert f"Choose a model that {fitting}" in stderr


@pytest.fixture
def gold(tmp_path, monkeypatch):
    """`gold.jsonl`, in the working folder."""
    monkeypatch.chdir(tmp_path)
    mentions = [Mention(0, 7, "Chemical", id="T1"), Mention(14, 18, "Disease", id="T2")]
    relations = [Relation(type="eases", head="T1", tail="T2")]
    document = Document("Aspirin eased gout.", mentions=mentions, relations=relations)
    bioner_core.write([document], path := tmp_path / "gold.jsonl")
    return path


def test_the_release_is_printed(bioner):
    assert bioner("--version") == (0, f"{bioner_core.__version__}\n", "")


def test_a_project_takes_patterns_formats_and_a_dash_as_other_commands_do(bioner, gold):
    bioner("project", "create", "Mine", "--model", "none")
    added = bioner("project", "add", "Mine", "g*.jsonl", "--from", "JSONL")[1]
    assert added.startswith("Added: 1.")
    exported = bioner("project", "export", "Mine", "--all", "--to", "PubTator", "-o", "-")[1]
    assert "|t|Aspirin eased gout." in exported


def test_a_project_adopts_a_relation_model_and_goes_back(bioner):
    bioner("project", "create", "Mine")
    assert "no earlier model" in bioner("project", "go-back", "Mine")[2]
    assert bioner("project", "adopt", "Mine", "chemprot")[0] == 0
    assert bioner("project", "go-back", "Mine")[:2] == (0, "none\n")


def test_a_project_says_how_to_store_a_vocabulary(bioner, gold):
    gold.with_name("drugs.csv").write_text("id,name\n1,Aspirin\n")
    bioner("project", "create", "Mine")
    give = ("project", "set", "Mine", "--vocabulary", "Chemical=Drugs")
    assert "bioner vocabularies add FILE" in bioner(*give)[2]
    bioner("vocabularies", "add", "drugs.csv")
    assert bioner(*give) == (0, "", "")


def test_an_output_named_as_a_folder_never_becomes_a_file(bioner, gold):
    assert "out/ is a folder. Name a file" in bioner("convert", gold, "-o", "out/")[2]
    assert bioner("convert", gold, "--to", "brat", "-o", "out/")[0] == 0
    assert gold.with_name("out").is_dir()


def test_evaluate_takes_a_pattern_and_names_a_misspelt_type(bioner, gold):
    evaluate = ("evaluate", "g*.jsonl", "--from", "JSONL", "--predictions", gold, "--type-map")
    assert bioner(*evaluate, "Chemical=Drug")[::2] == (0, "")
    assert "Chemcal, which neither side has" in bioner(*evaluate, "Chemcal=Drug")[2]


def test_evaluate_maps_the_types_of_relations(bioner, gold):
    gold.with_name("found.jsonl").write_text(gold.read_text().replace('"eases"', '"treats"'))
    evaluate = ("evaluate", gold, "--predictions", "found.jsonl", "--relations", "--json")
    assert json.loads(bioner(*evaluate)[1])["f1"] == 0
    assert json.loads(bioner(*evaluate, "--type-map", "treats=eases")[1])["f1"] == 1
    assert "not relations" in bioner(*evaluate, "--vocabulary", "drugs.csv")[2]


def test_data_is_checked_without_naming_a_model(bioner, gold):
    status, output, _ = bioner("jobs", "check", "fine-tune", "--set", f"data={gold}")
    assert (status, output.splitlines()[1].split()) == (0, ["Documents", "1", "0"])


def test_adapting_starts_from_default_by_either_name(bioner, tmp_path, monkeypatch):
    recipes = []
    monkeypatch.setattr("bioner_ui.cli.adapt.train_and_report", recipes.append)
    examples = toy.write_corpus(tmp_path / "examples.jsonl", 5)
    bioner("adapt", examples, "--name", "mine", "--start", bioner_core.load().manifest.name)
    assert [recipe.base for recipe in recipes] == ["default"]


def test_evaluate_says_how_to_score_a_selector(bioner, gold):
    assert "its output as --predictions" in bioner("evaluate", gold, "--model", "selector")[2]


def test_tagging_with_no_model_is_refused_and_leaves_a_project_usable(bioner):
    bioner("project", "create", "Mine", "--model", "none")
    bioner("project", "add", "Mine", "--text", "Gout.")
    assert "no model 'none'" in bioner("project", "tag", "Mine", "--model", "none")[2]
    assert bioner("project", "tag", "Mine") == (0, "", "")


def test_a_model_that_cannot_load_does_not_block_a_projects_later_tagging(bioner):
    bioner("project", "create", "Mine", "--model", "hf:nobody/nothing")
    assert "stay untagged" in bioner("project", "add", "Mine", "--text", "Gout.")[2]
    assert bioner("project", "tag", "Mine", "--model", "default")[0] == 0
    (document,) = lines(bioner("project", "export", "Mine", "--all")[1])
    assert [mention["text"] for mention in document["mentions"]] == ["Gout"]
