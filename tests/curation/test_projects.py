"""Whole projects: documents in and out, backups, and stored formats."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given

import bioner_core
from bioner_core import BionerError, Mention, Relation
from bioner_core.curation import schema
from bioner_core.curation.edits import undo_stacks
from bioner_core.curation.importing import Importer
from bioner_core.curation.project_types import ProjectType, active_types, save_types
from bioner_core.curation.workspace import Workspace, back_up
from tests import strategies
from tests.curation.helpers import add, decide, exported, finish, marked, shown
from tests.strategies import with_examples

GOLD = marked(
    "Aspirin eased gout.",
    ("Aspirin", "ChemicalEntity"),
    ("gout", "Illness"),
    id="7",
    relations=[Relation("treats", "T1", "T2"), Relation("with", "D1", "D2")],
)


def essence(document):
    mentions = {
        (mention.id, tuple(mention.ranges), mention.type, tuple(mention.concept_ids))
        for mention in document.mentions
    }
    return document.id, document.text, mentions, document.relations, document.passages


@with_examples(30)
@given(
    strategies.documents().filter(
        lambda document: (
            len({(*mention.ranges, mention.type) for mention in document.mentions})
            == len(document.mentions)
        )
    )
)
def test_our_own_export_imported_into_an_empty_project_is_the_same(document):
    with TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        with workspace.create("A", model="") as first, workspace.create("B", model="") as second:
            add(first, document, mentions_are="finished")
            (once,) = exported(first)
            add(second, once)
            assert essence(once) == essence(document) == essence(exported(second)[0])


@pytest.mark.parametrize("format", ["bioc-xml", "bioc-json", "jsonl"])
def test_notes_doubts_and_unfinished_suggestions_survive_export_and_import(project, format):
    add(
        project,
        marked("Aspirin eased gout.", ("Aspirin", "Chemical"), ("gout", "Disease"), score=0.5),
    )
    decide(project, 1, "gout", "Disease", note="see table", doubt=True, concept_ids=("D1",))
    (document,) = exported(project, format, unfinished=True)
    assert (document.labelled_types, [mention.score for mention in document.mentions]) == (
        [],
        [0.5, None],
    )
    with Workspace().create("Copy") as copy:
        add(copy, document)
        assert shown(copy, 1) == shown(project, 1)
        assert (
            exported(copy, format, unfinished=True)[0].mentions[1].meta.items()
            >= {"note": "see table", "doubt": True}.items()
        )


def test_an_export_holds_finished_documents_unless_more_is_asked_for(project):
    add(project, "One.", "Two.")
    with pytest.raises(BionerError, match="No document is finished"):
        exported(project)
    finish(project, 1)
    save_types(project, [*active_types(project), ProjectType(name="Later")])
    (document,) = exported(project, notices=(notices := []))
    assert (document.mentions, len(document.labelled_types)) == ([], 6)
    assert notices == ["Unfinished documents, which are not in the export: 1."]
    assert exported(project, unfinished=True)[1].mentions is None


def test_a_relation_follows_a_resized_mention_and_goes_with_a_rejected_one(project):
    add(project, GOLD, mentions_are="finished")
    decide(project, 1, "gout", "Illness", "rejected")
    decide(project, 1, "eased", "Illness")
    assert exported(project, notices=(notices := []))[0].relations == GOLD.relations[1:]
    assert "relations left out" in notices[0]
    decide(project, 1, "gout.", "Illness", origin=2)
    assert exported(project)[0].relations == GOLD.relations


def test_a_files_types_join_the_project_without_doubling_the_common_ones(project):
    add(project, GOLD, mentions_are="finished")
    types = active_types(project)
    assert [entity_type.name for entity_type in [*types[:2], types[-1]]] == [
        "ChemicalEntity",
        "Disease",
        "Illness",
    ]
    assert (
        len({entity_type.key for entity_type in types})
        == len({entity_type.colour for entity_type in types})
        == 7
    )
    assert exported(project)[0].labelled_types == ["ChemicalEntity", "Illness"]


def test_duplicates_and_failures_are_listed_and_the_rest_is_kept(project, tmp_path):
    lines = [
        {"id": "a", "text": "One."},
        {"id": "b", "text": "One."},
        {"id": "a", "text": "Two."},
        {"text": " "},
    ]
    (tmp_path / "in.jsonl").write_text("\n".join([*map(json.dumps, lines), '{"text": "cut']))
    (importer := Importer(project)).add_files([tmp_path / "in.jsonl", tmp_path / "none.txt"])
    report = importer.report
    assert (report.added, report.duplicates) == (2, ["Document b has the same text as document a."])
    assert [
        word in " ".join(report.failures) for word in ("line 5", "has no text", "no such file")
    ] == [True] * 3


def test_a_mention_given_twice_is_joined(project):
    mentions = [Mention(0, 4, "Disease", concept_ids=[name]) for name in "AB"]
    document = bioner_core.Document(
        "gout", mentions=mentions, relations=[Relation("r", "T2", "T2")]
    )
    report = add(project, document, mentions_are="finished")
    (back,) = exported(project)
    assert (back.mentions[0].concept_ids, back.relations) == (
        ["A", "B"],
        [Relation("r", "T1", "T1")],
    )
    assert "twice" in report.notices[0]


def test_a_backup_restores_as_a_new_project_with_its_history(project, tmp_path):
    add(project, replace(GOLD, meta={"year": 2020}))
    decide(project, 1, "eased", "Gene")
    back_up(project, tmp_path / "copy.bioner")
    with Workspace().restore(tmp_path / "copy.bioner") as restored:
        assert restored.settings.name == "Test (2)"
        assert exported(restored, unfinished=True) == exported(project, unfinished=True)
        assert undo_stacks(restored, 1) == undo_stacks(project, 1) != ([], [])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (b"not a database", "not a project's backup"),
        (9000, "cannot be restored"),
        ("PRAGMA user_version = 99", "newer BioNER Workbench"),
        ("CREATE TRIGGER t AFTER INSERT ON edits BEGIN DELETE FROM texts; END", "another program"),
    ],
)
def test_a_bad_backup_is_refused_and_leaves_nothing(project, tmp_path, spoil, message):
    back_up(project, path := tmp_path / "copy.bioner")
    if isinstance(spoil, str):
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(spoil)
    else:
        path.write_bytes(path.read_bytes()[:spoil] if isinstance(spoil, int) else spoil)
    with pytest.raises(BionerError, match=message):
        Workspace().restore(path)
    assert all(file.name.startswith(project.id) for file in Workspace().folder.iterdir())


def test_a_project_of_format_1_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.bioner")) as connection:
        connection.executescript((Path(__file__).parent / "format_1.sql").read_text("utf-8"))
    with Workspace().restore(tmp_path / "old.bioner") as old:
        finished, started = exported(old, unfinished=True)
        assert old.settings.guideline == "Mark whole names."
        assert [edit.label for edit in undo_stacks(old, 2)[0]] == ["Rejected"]
    assert (finished.id, finished.relations) == ("7", GOLD.relations)
    assert [(mention.text, mention.type) for mention in finished.mentions] == [
        ("Aspirin", "ChemicalEntity"),
        ("gout", "Illness"),
    ]
    assert [
        (mention.text, mention.score, mention.meta.get("note")) for mention in started.mentions
    ] == [("BRCA1", 0.75, "unsure")]


def test_a_migration_happens_whole_or_not_at_all(project, monkeypatch):
    add(project, "Kept.")
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, "DELETE FROM texts; NOT SQL;"])
    with pytest.raises(BionerError), Workspace().project(project.id):
        pass
    schema.MIGRATIONS[-1] = "ALTER TABLE texts ADD COLUMN language TEXT DEFAULT 'en';"
    with Workspace().project(project.id) as migrated:
        assert tuple(migrated.rows("SELECT text, language FROM texts")[0]) == ("Kept.", "en")


def test_one_damaged_project_does_not_hide_the_others(project):
    (Workspace().folder / "broken.sqlite").write_text("junk" * 100)
    notices = []
    assert [listing.name for listing in Workspace().projects(notices.append)] == ["Test"]
    assert "damaged" in notices[0]
