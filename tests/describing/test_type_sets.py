import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bioner_core
from bioner_core import EntityType
from bioner_core.curation import tagging
from bioner_core.curation.described_types import describe_types, tagging_models
from bioner_core.curation.project_types import active_types, save_types
from bioner_core.curation.workspace import Workspace
from bioner_core.describing.type_sets import SavedType, TypeSets, apply_edit
from bioner_core.errors import InputError
from bioner_core.formats.types_file import read_types, write_types
from tests import toy
from tests.curation.helpers import add, shown

# As the first release stored it. Never edit this: a later format must still open it.
FORMAT_1 = """{"format_version": 1, "name": "Trials", "model": "zero-shot", "types": [
 {"name": "Assay", "description": "Lab tests \\u03b1.", "enabled": false, "removed": false, "wordings": [
  {"text": "Tests.", "at": "2026-12-26T10:00:00.000+00:00", "scores": {"00ff":
   {"precision": 0.5, "recall": 0.25, "f1": 0.33, "f1_interval": [0.1, 0.6]}}}]}]}"""


def test_format_1_opens_whole_and_a_newer_or_damaged_file_is_reported(private_home):
    (folder := private_home / "type-sets").mkdir(parents=True)
    for name, content in {"a": FORMAT_1, "b": FORMAT_1.replace(": 1,", ": 99,"), "c": "{"}.items():
        (folder / f"{name}.json").write_text(content)
    notices = []
    (opened,) = TypeSets().listed(notices.append)
    assert opened.model_dump(mode="json", exclude={"id"}) == json.loads(FORMAT_1) | {"revision": 0}
    assert sorted("newer" in notice for notice in notices) == [False, True]


def test_a_refused_change_leaves_the_set_as_it_was():
    sets = TypeSets()
    first, _ = sets.create("First", [EntityType("A", "one")]), sets.create("Second")

    def rename_and_reword():
        with sets.changing(first.id) as type_set:
            type_set.name, type_set.at(0).description = " second ", "two"

    with pytest.raises(InputError, match="“Second” already"):
        rename_and_reword()
    assert sets.read(first.id) == first
    with pytest.raises(InputError, match="no longer exists"):
        sets.read(f"../type-sets/{first.id}")


def test_a_stale_edit_merges_or_is_reported_and_never_wins():
    stored = SavedType(name="Drug", description="theirs")
    seen = {"name": "Drug", "description": "old", "enabled": True}
    assert apply_edit(stored, {"description": "old", "enabled": False}, seen) == []
    assert apply_edit(stored, {"description": "theirs"}, seen) == []
    assert apply_edit(stored, {"name": "Pill", "description": "mine"}, seen) == ["description"]
    assert stored == SavedType(name="Pill", description="theirs", enabled=False)


def test_a_set_that_has_changed_since_it_was_seen_is_not_deleted():
    sets = TypeSets()
    seen = sets.create("Mine", [EntityType("A", "one")])
    for _ in range(2):
        with sets.changing(seen.id) as type_set:
            type_set.at(0).description = "two"
    with pytest.raises(InputError, match="changed elsewhere"):
        sets.delete(seen.id, revision=seen.revision)
    sets.delete(seen.id, revision=seen.revision + 1)
    assert sets.listed() == []


@pytest.mark.parametrize("removed", [0, 1])
def test_an_import_updates_the_visible_type_and_not_its_removed_namesake(removed):
    type_set = TypeSets().create("Mine")
    type_set.types = [SavedType(name="Drug", removed=index == removed) for index in (0, 1)]
    type_set.merge([EntityType("drug", "new")])
    assert type_set.enabled_types() == [EntityType("Drug", "new")]
    assert type_set.at(removed) == SavedType(name="Drug", removed=True)


_TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\x00\r"), min_size=1).map(
    str.strip
)


@given(
    st.lists(st.builds(EntityType, _TEXT.filter(bool), _TEXT | st.just("=1+1")), min_size=1),
    st.sampled_from(["csv", "json"]),
)
def test_exported_types_come_back_the_same(tmp_path_factory, types, format):
    path = tmp_path_factory.getbasetemp() / "exported-types"
    path.write_bytes(content := write_types(types, format))
    assert read_types(path) == types
    assert b",=1+1" not in content or format == "json"


def test_an_unquoted_comma_does_not_cut_a_description(tmp_path):
    (path := tmp_path / "types.csv").write_text("name,description\nAssay,Tests, such as ELISA\n")
    with pytest.raises(InputError, match=r"line 2: .* in quotes"):
        read_types(path)


def test_described_types_are_suggested_beside_the_projects_own(tiny_model, tiny_zero_shot):
    def tag_all():
        while tagging.tag_next(project, bioner_core.load):
            pass

    with Workspace().create("Test", model=str(tiny_model)) as project:
        add(project, "We saw gout after aspirin.")
        tag_all()
        describe_types(
            project, [EntityType("Harm", toy.DESCRIPTIONS["Disease"])], str(tiny_zero_shot)
        )
        tagging.queue_all(project, str(tiny_zero_shot))
        add(project, "We saw fever after metformin.")
        tag_all()
        for document, (disease, drug) in enumerate(
            [("gout", "aspirin"), ("fever", "metformin")], 1
        ):
            assert [row[:2] for row in shown(project, document)] == [
                (disease, "Disease"),
                (disease, "Harm"),
                (drug, "Chemical"),
            ]
        save_types(
            project,
            [
                entity_type.model_copy(update={"description": ""})
                for entity_type in active_types(project)
            ],
        )
        assert tagging_models(project) == [str(tiny_model)]


def test_the_command_line_keeps_scores_and_sends_wordings(bioner, tiny_zero_shot, tmp_path):
    gold = toy.write_corpus(tmp_path / "gold.jsonl", 6, seed=4)
    for description in toy.DESCRIPTIONS.values():
        bioner(
            "types",
            "import",
            "Mine",
            toy.write_types(tmp_path / "t.json", {"disease": description}),
        )
    with TypeSets().changing(TypeSets().find("mine").id) as type_set:
        type_set.model = str(tiny_zero_shot)
    lines = bioner("types", "score", "Mine", "Disease", gold)[1].splitlines()
    assert float(lines[1].split()[0]) < 30 < 90 < float(lines[2].split()[0])
    assert {tuple(line.split("\t")[:2]) for line in lines[3:]} >= {
        ("gained", "right"),
        ("lost", "wrong"),
    }
    assert "we gave aspirin" in bioner("types", "history", "Mine", "disease")[1]
    assert json.loads(bioner("types", "export", "Mine")[1]) == [
        {"name": "disease", "description": "gout came back"}
    ]
    assert (
        "but for Chemical, Disease"
        in bioner("types", "score", "Mine", "Disease", gold, "--gold-type", "Gene")[2]
    )

    bioner("project", "create", "P", "--model", "none")
    bioner("project", "add", "P", "--text", "We saw gout after aspirin.")
    assert bioner("types", "send", "Mine", "P")[0] == 0
    assert [
        mention["text"]
        for mention in json.loads(bioner("project", "export", "P", "--all")[1])["mentions"]
    ] == ["gout"]
    bioner("types", "delete", "Mine", "--yes")
    assert "Sets: none yet" in bioner("types", "export", "Mine")[2]
