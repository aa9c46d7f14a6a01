"""What counts as gold on the way in, through project-wide edits, and on the way out."""

import io
import json
from dataclasses import replace
from uuid import uuid4

import pytest

import bioner_core
from bioner_core import Document, Mention, Relation
from bioner_core.curation import everywhere, exporting, importing
from bioner_core.curation.edits import Edit, read_progress, save_edit
from bioner_core.curation.importing import Importer
from bioner_core.curation.settings_form import read_settings
from bioner_core.curation.touched_relations import TouchedRelation, touched_relations
from bioner_core.curation.workspace import Workspace
from tests.curation.helpers import (
    add,
    add_type,
    decide,
    exported,
    finish,
    marked,
    shown,
    suggest,
    type_id,
)

TEXT = "Metformin eased acne."
BOTH = (("Metformin", "Chemical"), ("acne", "Disease"))
FINISHED = {"curation": "finished"}


def statuses(project):
    return [
        read_progress(project, row[0]).status
        for row in project.rows("SELECT id FROM documents ORDER BY id")
    ]


def marking(project, text, kind, **values):
    return everywhere.Rule(text=text, status="accepted", type=type_id(project, kind), **values)


def test_a_models_mentions_under_an_old_mark_of_being_finished_are_suggestions(project):
    found_nothing = marked("Nothing.", meta=FINISHED, labelled_types=["Disease"])
    report = add(project, found_nothing, marked(TEXT, *BOTH, score=0.9, meta=FINISHED))
    assert (statuses(project), {status for *_, status in shown(project, 2)}) == (
        ["new"] * 2,
        {"open"},
    )
    assert "1 document stayed unfinished" in report.notices[0]


def test_the_importing_curator_may_vouch_for_scores_but_not_for_marked_suggestions(project):
    unfinished = marked("Bad acne.", ("acne", "Disease"), meta={"curation": "unfinished"})
    unfinished.mentions[0].meta["curation"] = "suggested"
    report = add(project, marked(TEXT, *BOTH, score=0.9), unfinished, mentions_are="finished")
    assert (statuses(project), shown(project, 2)) == (
        ["finished", "new"],
        [("acne", "Disease", "open")],
    )
    assert ["as you asked" in report.notices[0], "unfinished" in report.notices[1]] == [True] * 2


@pytest.mark.parametrize("format", ["jsonl", "parquet", "bioc-xml", "bioc-json", "csv", "xlsx"])
def test_unfinished_work_reads_back_as_unfinished_where_a_format_can_say_so(project, format):
    add(project, marked(TEXT, *BOTH), mentions_are="suggestions")
    decide(project, 1, "acne", "Disease")
    (document,) = exported(project, format, unfinished=True)
    with Workspace().create("Copy", model="") as copy:
        add(copy, document)
        assert (document.labelled_types, statuses(copy)) == ([], ["new"])
        assert shown(copy, 1) == [
            ("Metformin", "Chemical", "open"),
            ("acne", "Disease", "accepted"),
        ]


@pytest.mark.parametrize("format", ["pubtator", "conll", "brat"])
def test_any_other_format_gets_no_suggestion_and_the_curator_is_told(project, format):
    add(project, marked(TEXT, *BOTH, score=0.5), marked("Bad acne.", BOTH[1], score=0.5))
    documents = exported(project, format, unfinished=True, notices=(notices := []))
    assert [(document.mentions or None, document.labelled_types) for document in documents] == [
        (None, None)
    ] * 2
    assert "left out 3 unconfirmed mentions" in " ".join(notices)

    decide(project, 1, "acne", "Disease")
    first, *rest = exported(project, format, unfinished=True, notices=(notices := []))
    assert [mention.text for mention in first.mentions] == ["acne"]
    assert [document.mentions for document in rest] == ([None] if format == "brat" else [])
    assert "confirmed mentions of 1 unfinished document" in " ".join(notices)
    assert ("1 unfinished document with nothing" in " ".join(notices)) == (format != "brat")


def test_a_report_shows_no_suggestion_as_if_it_were_confirmed(project):
    add(project, marked(TEXT, *BOTH, score=0.5))
    decide(project, 1, "acne", "Disease")
    exporting.export(project, output := io.BytesIO(), "html", unfinished=True, notify=print)
    assert [word in output.getvalue() for word in (b"Chemical", b"Not finished")] == [False, True]


def test_a_suggested_relation_keeps_its_score_or_is_left_out(project):
    relations = [Relation("treats", "T1", "T2", score=0.6), Relation("causes", "T1", "T2")]
    add(project, marked(TEXT, *BOTH, relations=relations, meta=FINISHED))
    add(project, marked("Metformin, acne.", *BOTH, meta=FINISHED))
    assert exported(project)[0].relations == relations
    assert exported(project, "brat", notices=(notices := []))[0].relations == relations[1:]
    assert "1 unconfirmed relation" in notices[-1]
    assert exporting.finished_documents(project)[0].relations == relations[1:]
    assert len(exporting.finished_documents(project, for_relations=True)) == 1


def test_undoing_a_project_wide_edit_leaves_a_document_that_was_finished_since(project):
    add(project, "Acne one.", "Acne two.", "Acne three.")
    batch, _ = everywhere.apply(project, marking(project, "Acne", "Disease"), home=1)
    finish(project, 2)
    assert everywhere.revert(project, batch, home=1).finished_since == 1
    assert [len(shown(project, document)) for document in (1, 2, 3)] == [0, 1, 0]
    finish(project, 3)
    everywhere.revert(project, batch, home=1, redo=True)
    assert [len(shown(project, document)) for document in (1, 2, 3)] == [1, 1, 0]


def test_a_document_claims_only_the_types_that_it_was_finished_with(project):
    add(project, TEXT, "Seen before the type came.")
    seen = [entity_type.id for entity_type in read_settings(project).types]
    finish(project, 1)
    add_type(project, "Effect")
    everywhere.apply(project, marking(project, "eased", "Effect", overrule=True))
    save_edit(project, Edit(name=uuid4().hex, document=1, finished=False))
    save_edit(project, Edit(name=uuid4().hex, document=1, kind="undo", finished=True))
    save_edit(project, Edit(name=uuid4().hex, document=2, finished=True, types=seen))
    assert ["Effect" in document.labelled_types for document in exported(project)] == [False] * 2
    assert [mention.type for mention in exported(project)[0].mentions] == ["Effect"]


def test_a_files_name_for_a_type_does_not_rename_one_that_was_signed_off(project):
    add(project, "No gene here.")
    finish(project, 1)
    (before,) = exported(project)
    add(project, marked("TNF.", ("TNF", "GeneOrGeneProduct")))
    assert exported(project) == [before]


def test_marking_everywhere_confirms_no_id_that_the_curator_has_not_seen(project):
    add(project, "Acne one.", "Acne two.")
    suggest(project, 1, "model", ("Acne", "Disease"), concept_ids=["D1"])
    suggest(project, 2, "model", ("Acne", "Disease"), concept_ids=["D2"])
    _, plan = everywhere.apply(project, marking(project, "Acne", "Disease", concept_ids=("D1",)))
    assert (plan.other_ids, shown(project, 1)[0][2], shown(project, 2)[0][2]) == (
        1,
        "accepted",
        "open",
    )


def test_a_mend_clears_the_old_types_id_lists_relations_and_can_be_undone_later(project):
    relations = [Relation("treats", "T1", "T2"), Relation("with", "C1", "D1")]
    document = marked(TEXT, *BOTH, relations=relations, id="a")
    document.mentions[1].concept_ids = ["D1"]
    add(project, document, mentions_are="finished")
    before = exported(project)
    retyping = marking(project, "acne", "Gene", overrule=True)
    unmarking = everywhere.Rule(text="acne", status="rejected", overrule=True)
    assert touched_relations(project, everywhere.plan(project, retyping).changes) == [
        TouchedRelation("a", "C1", "with", "D1", loses_end=True),
        TouchedRelation("a", "Metformin", "treats", "acne", loses_end=False),
    ]
    lost = touched_relations(project, everywhere.plan(project, unmarking).changes)
    assert [relation.loses_end for relation in lost] == [True, True]

    batch, plan = everywhere.apply(project, retyping)
    assert (plan.in_finished, exported(project)[0].mentions[1].concept_ids) == (1, [])
    assert everywhere.last_mend(project) == (batch, "Mended “acne” in 1 place")
    everywhere.revert(project, batch)
    assert (exported(project), everywhere.last_mend(project)) == (before, None)


def test_a_relation_returns_when_its_rejected_end_is_marked_everywhere_as_another_type(project):
    add(project, marked(TEXT, *BOTH, relations=[Relation("treats", "T1", "T2")]))
    everywhere.apply(project, everywhere.Rule(text="acne", status="rejected", overrule=True))
    everywhere.apply(project, marking(project, "acne", "Gene"))
    assert len(exported(project, unfinished=True)[0].relations) == 1


@pytest.mark.parametrize("ending", ["killed", "stopped"])
def test_an_import_that_is_cut_short_and_run_again_is_as_if_whole(
    project, tmp_path, monkeypatch, ending
):
    documents = [marked(f"Acne {number}.", ("Acne", "Disease")) for number in range(6)]
    bioner_core.write(
        [*documents, marked("Knee.", ("Knee", "Organ"))], path := tmp_path / "in.jsonl"
    )
    monkeypatch.setattr(importing, "_DOCUMENTS_AT_ONCE", 2)

    def should_stop():
        if statuses(project) and ending == "killed":
            raise KeyboardInterrupt
        return bool(statuses(project))

    try:
        (importer := Importer(project, "finished", should_stop)).add_files([path])
    except KeyboardInterrupt:
        assert ending == "killed"
    assert (len(statuses(project)), importer.report.stopped) == (2, ending == "stopped")
    Importer(project, "finished").add_files([path])
    assert [document.labelled_types for document in exported(project)] == [["Disease", "Organ"]] * 7


def test_finished_documents_before_a_fault_in_their_file_are_kept(project, tmp_path):
    line = json.dumps({"text": "Acne.", "mentions": [{"start": 0, "end": 4, "type": "Disease"}]})
    (path := tmp_path / "in.jsonl").write_text(f'{line}\n{{"text": "cut')
    (importer := Importer(project, "finished")).add_files([path])
    assert (statuses(project), len(importer.report.failures)) == (["finished"], 1)


def test_a_files_relation_types_join_the_project_but_a_duplicates_types_do_not(project):
    document = marked(TEXT, *BOTH, relations=[Relation("treats", "T1", "T2")])
    add(project, document)
    assert [relation_type.name for relation_type in project.settings.relation_types] == ["treats"]
    before = read_settings(project)
    duplicate = Document(TEXT, mentions=[Mention(10, 15, "Effect")])
    add(
        project, replace(duplicate, relations=[Relation("is", "T1", "T1")]), mentions_are="finished"
    )
    assert read_settings(project) == before
