import pytest

import bioner_core
from bioner_core.curation import everywhere
from bioner_core.curation.concepts import (
    project_indexes,
    project_linker,
    set_vocabularies,
    vocabulary_names,
    with_concept_names,
)
from bioner_core.curation.consistency import find_id_conflicts
from bioner_core.curation.decisions import NO_ID
from bioner_core.curation.edits import save_edit
from bioner_core.curation.exporting import curated_document
from bioner_core.curation.importing import Importer
from bioner_core.curation.project_types import type_names
from bioner_core.curation.queue import Queue, QueueFilter
from bioner_core.curation.workspace import Workspace
from bioner_core.documents import ConceptCandidate
from bioner_core.linking.store import Vocabularies
from tests.curation.helpers import add, decide, edit_for, exported, finish, marked, type_id
from tests.linking.samples import stored


@pytest.fixture(autouse=True)
def illnesses(project, tmp_path):
    set_vocabularies(project, {type_id(project, "Disease"): stored(tmp_path).name})


def suggested(project, text, name):
    linker = project_linker(project, Vocabularies().named, print)
    return linker.linked(marked(text, (name, "Disease"))).mentions[0].concept_ids


def test_the_latest_choice_comes_first_until_it_is_taken_back(project):
    add(project, "Gout.", "Bad gout.")
    assert suggested(project, "GOUT", "GOUT") == ["X:6"]
    for document, name, chosen, expected in ((1, "Gout", "X:9", ["X:9"]), (2, "gout", NO_ID, [])):
        decide(project, document, name, "Disease", concept_ids=(chosen,))
        assert suggested(project, "GOUT", "GOUT") == expected
    decide(project, 2, "gout", "Disease", "rejected", concept_ids=(NO_ID,))
    assert suggested(project, "GOUT", "GOUT") == ["X:9"]
    project.remove_document(1)
    assert suggested(project, "GOUT", "GOUT") == ["X:6"]


@pytest.mark.parametrize("usual_is", ["chosen", "imported"])
def test_an_exception_does_not_displace_the_usual_id_but_a_change_of_mind_does(project, usual_is):
    usual = [marked(f"Gout {number}.", ("Gout", "Disease")) for number in range(5)]
    for document in usual:
        document.mentions[0].concept_ids = ["X:9"]
    add(project, *usual, "Gout 5.", "Gout 6.", "Gout 7.")
    for document in range(1, 6) if usual_is == "chosen" else ():
        decide(project, document, "Gout", "Disease", concept_ids=("X:9",))
    offered = []
    for document in (6, 7, 8):
        decide(project, document, "Gout", "Disease", concept_ids=("X:4",))
        offered += suggested(project, "Gout", "Gout")
    assert offered == ["X:9", "X:9", "X:4"]


def test_the_ids_of_an_unconfirmed_suggestion_are_not_remembered(project):
    add(project, "Gout.")
    decide(project, 1, "Gout", "Disease", "open", doubt=True, concept_ids=("X:9",))
    assert suggested(project, "Gout", "Gout") == ["X:6"]


def test_imported_ids_are_remembered_by_the_long_form_and_for_names_like_it(project):
    gold = marked("Dropsical toe (DT) hurts.", ("DT", "Disease"))
    gold.mentions[0].concept_ids = ["X:6"]
    add(project, gold, mentions_are="finished")
    assert suggested(project, "A severe dropsical toe.", "severe dropsical toe") == ["X:6"]
    assert suggested(project, "DT hurts.", "DT") == ["X:6"]
    assert suggested(project, "Delirium tremens (DT).", "DT") == []


def test_no_id_is_a_decision_that_exports_as_none_and_comes_back(project):
    add(project, "Tea eased malaise.", "Gout.")
    decide(project, 1, "Tea", "Chemical")
    decide(project, 1, "malaise", "Disease", concept_ids=(NO_ID,))
    decide(project, 2, "Gout", "Disease")
    finish(project, 1)
    lacking = QueueFilter(status="unlinked")
    assert [entry.id for entry in Queue(project, lacking).page(offset=0, size=9)] == [2]
    assert [mention.concept_ids for mention in exported(project, "csv")[0].mentions] == [[], []]
    with Workspace().create("Copy", model="") as copy:
        add(copy, *exported(project))
        set_vocabularies(copy, {type_id(copy, "Disease"): "illnesses"})
        assert Queue(copy, lacking).count() == 0


def test_a_string_with_two_ids_is_listed_and_mended_without_marking_more(project):
    add(project, "Gout, gout.", "Mild gout.", "Bad gout.")
    for document, name, chosen in ((1, "Gout", "MESH:D6"), (2, "gout", "D6"), (3, "gout", "X:9")):
        decide(project, document, name, "Disease", concept_ids=(chosen,))
    (conflict,) = find_id_conflicts(project)
    assert [(linking.concept_ids, linking.places) for linking in conflict.linkings] == [
        (["MESH:D6"], 2),
        (["X:9"], 1),
    ]
    rule = everywhere.Rule(
        text="gout", type=conflict.type, status="accepted", concept_ids=("X:6",), only_ids=True
    )
    batch, _ = everywhere.apply(project, rule)
    assert [
        mention.concept_ids
        for document in exported(project, unfinished=True)
        for mention in document.mentions
    ] == [["X:6"]] * 3
    everywhere.revert(project, batch)
    assert find_id_conflicts(project) == [conflict]


def test_a_missing_vocabulary_is_named(project, bioner):
    assert bioner("project", "set", "Test", "--vocabulary", "gene=illnesses")[0] == 0
    Vocabularies().delete("illnesses")
    assert not project_linker(project, Vocabularies().named, (notices := []).append).indexes
    assert [notice.partition(".")[0][-4:] for notice in notices] == ["ease", "Gene"]


def test_a_new_projects_common_types_have_bundled_vocabularies_until_one_is_chosen(bioner, project):
    bioner("project", "create", "New", "--model", "none")
    for choice in ("Species=none", "CellLine=default-genes"):
        assert bioner("project", "set", "New", "--vocabulary", choice)[0] == 0
    with Workspace().named("New") as new:
        add(new, marked("Gout, TNF, knee.", ("Gout", "Disease"), ("knee", "Organ")))
        add(new, marked("Acne.", ("Acne", "SpecificDisease")))
        by_name = {type_names(new)[key]: name for key, name in vocabulary_names(new).items()}
    assert by_name == {
        "Chemical": "default-chemicals",
        "Disease": "default-diseases",
        "SpecificDisease": "default-diseases",
        "Gene": "default-genes",
        "Variant": "default-variants",
        "CellLine": "default-genes",
    }
    assert list(vocabulary_names(project).values()) == ["illnesses"]


def test_a_files_doubtful_id_is_not_kept_and_only_a_suggested_id_has_a_score(project):
    document = marked(
        "Gout, acne, MM.", *((string, "Disease") for string in ("Gout", "acne", "MM")), score=0.9
    )
    for mention, concept_id, score in zip(
        document.mentions, ("X:6", "Y:1", "Y:2"), (0.95, 0.95, 0.6), strict=True
    ):
        mention.concept_ids, mention.candidates = (
            [concept_id],
            [ConceptCandidate(concept_id, "Given", score)],
        )
    add(project, document)
    decide(project, 1, "Gout", "Disease", concept_ids=("X:6",), origin=1)
    indexes = project_indexes(project, Vocabularies().named, print)
    named = with_concept_names(curated_document(project, 1, print), indexes)
    assert [
        [(candidate.id, candidate.name, candidate.score) for candidate in mention.candidates]
        for mention in named.mentions
    ] == [
        [("X:6", "Gout", None)],
        [("Y:1", "Given", 0.95)],
        [],
    ]
    assert named.mentions[2].concept_ids == []


def linked_file(path, **fields):
    """A sure guess, a doubtful one, and an id that has no score."""
    document = marked(
        "Gout, acne, MM.", *((string, "Disease") for string in ("Gout", "acne", "MM")), **fields
    )
    for mention, score in zip(document.mentions, (0.95, 0.503, None), strict=True):
        mention.concept_ids = [f"Y:{mention.text}"]
        mention.candidates = (
            [ConceptCandidate(f"Y:{mention.text}", "Given", score)] if score else []
        )
    bioner_core.write(document, path, notify=print)
    return path


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "xlsx", "bioc.xml", "bioc.json"])
@pytest.mark.parametrize(
    ("mentions_are", "fields"),
    [
        ("auto", {"meta": {"curation": "finished"}}),
        ("finished", {"score": 0.8}),
        ("auto", {"score": 0.8}),
    ],
)
def test_a_doubtful_id_stays_open_however_it_comes_in(
    project, tmp_path, suffix, mentions_are, fields
):
    importer = Importer(project, mentions_are)
    importer.add_files([linked_file(tmp_path / f"linked.{suffix}", **fields)])
    assert "ids of 1 mention scored under 0.9" in " ".join(importer.report.notices)
    (document,) = exported(project, unfinished=True)
    assert [mention.concept_ids for mention in document.mentions] == [["Y:Gout"], [], ["Y:MM"]]


@pytest.mark.parametrize("format", ["jsonl", "csv", "bioc-xml"])
def test_a_doubtful_id_that_the_curator_then_chose_survives_a_round_trip(project, tmp_path, format):
    Importer(project, "finished").add_files([linked_file(tmp_path / "linked.jsonl")])
    decide(project, 1, "acne", "Disease", concept_ids=("Y:acne",), origin=2)
    with Workspace().create("Copy", model="") as copy:
        assert not add(copy, *exported(project, format)).notices
        ids = [mention.concept_ids for mention in exported(copy)[0].mentions]
    assert ids == [["Y:Gout"], ["Y:acne"], ["Y:MM"]]


def test_an_imported_guess_is_not_remembered(project, tmp_path):
    Importer(project, "finished").add_files([linked_file(tmp_path / "linked.jsonl")])
    assert [suggested(project, name, name) for name in ("Gout", "MM")] == [["X:6"], ["Y:MM"]]


@pytest.mark.parametrize("finishing", [{"finished": True}, {"label": "Accepted its concepts"}])
def test_an_id_that_finish_accepted_is_not_remembered_but_one_chosen_later_is(project, finishing):
    def save(concept_id, **fields):
        edit = edit_for(project, 1, "Gout", "Disease", concept_ids=(concept_id,))
        save_edit(project, edit.model_copy(update=fields))
        return suggested(project, "Gout", "Gout")

    add(project, "Gout.")
    decide(project, 1, "Gout", "Disease")
    assert save("X:9", **finishing) == ["X:6"]
    assert save("X:4") == ["X:4"]
    assert save("X:9", kind="undo") == ["X:6"]
