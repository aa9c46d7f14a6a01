import json
import zipfile
from collections import Counter
from dataclasses import replace

import pytest

import bioner_core
from bioner_core import BionerError, Relation
from bioner_core.curation import everywhere
from bioner_core.curation.guideline import guideline_versions
from bioner_core.curation.queue import Queue, QueueFilter
from bioner_core.curation.team import merging, releases
from bioner_core.curation.team.agreement import project_agreement, suggestion_sway
from bioner_core.curation.team.assignments import Sharing, hand_on, share_out
from bioner_core.curation.team.members import add_member, join_as_manager
from bioner_core.curation.team.offline import import_work, texts_to_do
from bioner_core.curation.team.progress import team_progress
from bioner_core.curation.team.settling import read_settlement, settle_alike
from bioner_core.curation.team.splits import SplitPlan
from bioner_core.evaluation.agreement.disagreements import DisagreementFilter
from tests.curation.helpers import add, decide, exported, finish, marked, shown, suggest
from tests.curation.team import annotate, gold_of, relate, reopen, seated, share

TEXT = "Aspirin eased severe gout in BRCA1 deficiency."
ASPIRIN, GOUT, SEVERE_GOUT = (
    ("Aspirin", "Chemical"),
    ("gout", "Disease"),
    ("severe gout", "Disease"),
)
NESTED = [("BRCA1", "Gene"), ("BRCA1", "Variant"), ("BRCA1 deficiency", "Disease")]


def stages(project):
    with gold_of(project) as whole:
        progress = team_progress(whole)
    return progress.with_curators, progress.to_settle, progress.gold, progress.changed


def gold_mentions(project):
    with gold_of(project) as whole:
        return [[mention.text for mention in document.mentions] for document in exported(whole)]


def holders(project):
    query = (
        "SELECT group_concat(name) FROM assignments JOIN members USING (layer) GROUP BY document"
    )
    return [frozenset(names.split(",")) for (names,) in project.rows(query)]


def test_documents_are_shared_evenly_and_every_pair_meets(project):
    add(project, *(f"Text {number}." for number in range(60)))
    shared = share(project, *"abcd", each=1, twice=0.5)
    assert Counter(map(len, holders(project))) == {1: 30, 2: 30}
    assert max(shared.by_curator.values()) - min(shared.by_curator.values()) <= 2
    assert len({names for names in holders(project) if len(names) == 2}) == 6
    assert share(project, *"abcd", each=1, twice=0.5).documents == 0
    assert share(project, *"abcd", each=2).documents == 30
    with pytest.raises(BionerError, match="Choose 2 curators"):
        share(project, "a", each=2)


def test_unfinished_work_is_handed_on_and_finished_work_stays(project):
    add(project, *(f"{TEXT} {number}" for number in range(4)))
    assert share(project, "ada", "bob", most=3).documents == 3
    annotate(project, "ada", 1, GOUT)
    annotate(project, "bob", 2, GOUT)
    add_member(project, "cy", "curator")
    assert hand_on(project, "ada", ["bob"]).lacking == 2
    assert hand_on(project, "ada", ["cy"], most=1).by_curator == {"cy": 1}
    assert hand_on(project, "ada", []).documents == 1
    assert holders(project) == [{"ada", "bob"}, {"bob"}, {"bob", "cy"}]
    assert stages(project) == (2, 0, 1, 0)
    ada = team_progress(project).members[0]
    assert (ada.assigned, ada.finished, ada.seconds_per_document) == (1, 1, 30)


def test_all_that_curators_agree_on_merges_with_nothing_to_settle(project):
    add(project, TEXT)
    share(project, "ada", "bob")
    relations = [("Aspirin", "gout")]
    annotate(project, "ada", 1, ASPIRIN, GOUT, *NESTED, relations=relations, concept_ids=["D1"])
    assert stages(project) == (1, 0, 0, 0)
    annotate(project, "bob", 1, ASPIRIN, GOUT, *NESTED, relations=relations)
    with gold_of(project) as whole:
        (document,) = exported(whole)
    assert (len(document.mentions), len(document.relations)) == (5, 1)
    assert {tuple(mention.concept_ids) for mention in document.mentions} == {("D1",)}


def test_spans_ids_and_relations_in_dispute_wait_for_a_reviewer(project):
    add(project, TEXT)
    suggest(project, 1, "model", ("eased", "Gene"))
    share(project, "ada", "bob")
    with seated(project, "ada") as own:
        decide(own, 1, "BRCA1", "Gene", concept_ids=["672"], note="human")
    with seated(project, "bob") as own:
        decide(own, 1, "BRCA1", "Gene", concept_ids=["12189"])
    annotate(project, "ada", 1, ASPIRIN, GOUT, relations=[("Aspirin", "BRCA1")])
    annotate(project, "bob", 1, ASPIRIN, SEVERE_GOUT)
    assert stages(project) == (0, 1, 0, 0)
    with seated(project, "rita", "gold") as desk:
        assert Queue(desk, QueueFilter(status="unsettled")).count() == 1
        assert [status for *_, status in shown(desk, 1)] == ["accepted", "open", "open", "open"]
        comparison = read_settlement(desk, 1).comparison
        assert [[side.curators for side in each.sides] for each in comparison.disputes] == [
            [["ada"], ["bob"]]
        ] * 2
        assert [each.curators for each in comparison.relation_disputes] == [["ada"]]
        assert [(each.curator, each.note) for each in comparison.remarks] == [("ada", "human")]
        decide(desk, 1, *GOUT)
        decide(desk, 1, "BRCA1", "Gene")
        relate(desk, 1, "Aspirin", "BRCA1")
        finish(desk, 1)
    assert gold_mentions(project) == [["Aspirin", "gout", "BRCA1"]]


def test_gold_stands_when_a_curator_reopens_it_and_the_reviewer_is_told(project):
    add(project, TEXT)
    share(project, "ada", "bob")
    for name in ("ada", "bob"):
        annotate(project, name, 1, GOUT)
    with seated(project, "ada") as own:
        reopen(own, 1)
        assert stages(project) == (0, 0, 1, 1)
        finish(own, 1)
        assert stages(project) == (0, 0, 1, 0)
        decide(own, 1, *ASPIRIN)
    assert gold_mentions(project) == [["gout"]]
    with gold_of(project) as whole:
        assert read_settlement(whole, 1).changed_by == ["ada"]
        merging.keep_gold(whole, 1)
        assert stages(project) == (0, 0, 1, 0)
        decide(whole, 1, "BRCA1", "Gene")
        merging.merge_again(whole, 1)
        assert [status for *_, status in shown(whole, 1)] == ["open", "accepted", "accepted"]
    assert stages(project) == (0, 1, 0, 0)


def test_one_curators_gold_follows_their_work_until_a_second_opinion(project):
    add(project, TEXT, f"{TEXT} Again.")
    share(project, "ada")
    annotate(project, "ada", 1, GOUT)
    annotate(project, "ada", 1, ASPIRIN)
    assert gold_mentions(project) == [["Aspirin", "gout"]]
    project.settings.needs_review = True
    annotate(project, "ada", 2, GOUT)
    assert stages(project) == (0, 1, 1, 0)
    share(project, "ada", "bob")
    assert stages(project) == (0, 1, 1, 0)
    annotate(project, "bob", 1, GOUT)
    assert stages(project) == (0, 2, 0, 0)


def test_earlier_work_becomes_the_first_members_and_the_gold_is_unchanged(project):
    related = replace(marked(TEXT, ASPIRIN, GOUT), relations=[Relation("treats", "T1", "T2")])
    add(project, related, mentions_are="finished")
    add(project, "Gout is begun.", "Flu is not.")
    decide(project, 2, "Gout", "Disease", note="mine")
    before = exported(project)
    join_as_manager(project)
    with gold_of(project) as whole:
        assert exported(whole) == before
    with seated(project, "owner") as own:
        assert [entry.status for entry in Queue(own, QueueFilter()).page(offset=0, size=9)] == [
            "finished",
            "started",
        ]
        assert shown(own, 2) == [("Gout", "Disease", "accepted")]


def test_one_choice_settles_all_like_it_and_one_undo_takes_it_back(project):
    add(project, TEXT, f"Also: {TEXT}", "Mild gout, and not severe gout.")
    share(project, "ada", "bob")
    for document, ada, bob in (
        (1, [GOUT], [SEVERE_GOUT]),
        (2, [SEVERE_GOUT], [GOUT]),
        (3, [], [SEVERE_GOUT]),
    ):
        annotate(project, "ada", document, *ada)
        annotate(project, "bob", document, *bob)
    with seated(project, "rita", "gold") as desk:
        start = TEXT.index("severe")
        with pytest.raises(BionerError, match="Settle a dispute first"):
            settle_alike(desk, 1, start, whole_project=True)
        for entity in (GOUT, SEVERE_GOUT):
            decide(desk, 1, *entity, status="rejected")
        decide(desk, 1, "gout in BRCA1", "Disease")
        assert settle_alike(desk, 1, start, whole_project=False).places == 0
        assert settle_alike(desk, 1, start, whole_project=True).places == 1
        assert shown(desk, 2) == [("gout in BRCA1", "Disease", "accepted")]
        assert shown(desk, 3) == [("severe gout", "Disease", "open")]
        everywhere.revert(desk, desk.value("SELECT max(batch) FROM edits"), home=1)
        assert [status for *_, status in shown(desk, 2)] == ["open", "open"]


def test_agreement_in_a_project_matches_that_of_its_files_and_counts_the_model_apart(project):
    add(project, *(f"{TEXT} {number}" for number in range(3)))
    for document in (1, 2, 3):
        suggest(project, document, "model", ASPIRIN)
    share(project, "ada", "bob")
    project.db.execute("UPDATE assignments SET unaided = 1 WHERE document = 2")
    annotate(project, "ada", 1, ASPIRIN, GOUT, relations=[("Aspirin", "gout")])
    annotate(project, "bob", 1, ASPIRIN, SEVERE_GOUT)
    for name, document in (("ada", 2), ("bob", 2), ("ada", 3)):
        annotate(project, name, document, GOUT)
    agreement, disagreements = project_agreement(project, with_model=True)
    work = {}
    for name in ("ada", "bob"):
        with seated(project, name) as own:
            work[name] = exported(own)
    assert agreement.pooled == bioner_core.agree(work, notify=print).pooled
    assert [(pair.documents, pair.f1) for pair in agreement.pairs] == [
        (2, 2 / 3),
        (3, 2 / 7),
        (2, 0.4),
    ]
    behind = filter(DisagreementFilter(curators=("ada", "bob")).admits, disagreements)
    assert [each.readings for each in behind] == [(["Disease “gout”"], ["Disease “severe gout”"])]
    sway = [(each.with_model, each.between_curators) for each in suggestion_sway(project)]
    assert sway == [(0.5, 0.5), (0, 1)]


def test_a_colleagues_file_is_their_work_on_the_same_texts(project):
    texts = ["Aspirin\neased gout.", "Gout flared.", "Flu came.", "Flu went."]
    add(project, *texts)
    share(project, "ada")
    annotate(project, "ada", 1, GOUT)
    assert [document.text for document in texts_to_do(project, "ada")] == texts[1:]
    file = [
        marked(
            "Aspirin eased gout.",
            ("gout", "disease"),
            ASPIRIN,
            relations=[Relation("treats", "T2", "T1")],
        ),
        marked(texts[1], ("Gout", "Disease"), score=0.9, id="scored"),
        marked(texts[2], meta={"curation": "unfinished"}, id="begun"),
        marked("Another text.", id="foreign"),
    ]
    report = import_work(project, "carla", file)
    assert report.imported == 1
    assert all(
        any(name in notice for notice in report.notices) for name in ("scored", "begun", "foreign")
    )
    comparison = read_settlement(project, 1).comparison
    assert (len(comparison.disputes), len(comparison.relation_disputes)) == (1, 1)
    assert "work in them already" in import_work(project, "Carla", file).notices[-2]
    import_work(project, "carla", [marked(texts[0], GOUT)], replacing=True)
    assert gold_mentions(project) == [["gout"]]
    with pytest.raises(BionerError, match="no such text"):
        import_work(project, "dora", file[3:])
    with pytest.raises(BionerError, match="not one of its members"), seated(project, "carla"):
        pass


def test_a_finished_document_records_the_guidelines_version(project):
    add(project, TEXT, "Gout.")
    for document, text in ((1, "Mark drugs."), (2, "Mark *all* drugs.")):
        project.settings.guideline = project.settings.guideline = text
        finish(project, document)
    assert [(each.version, each.finished) for each in guideline_versions(project)] == [
        (2, 1),
        (1, 1),
    ]
    assert Queue(project, QueueFilter(status="outdated")).neighbour(None) == 1


def released(project, name, tmp_path, format="jsonl", **options):
    options = {"with_curators": False, "notify": print} | options
    releases.export_release(project, name, target := tmp_path / "release.zip", format, **options)
    with zipfile.ZipFile(target) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_release_is_frozen_and_its_splits_stay_put(project, tmp_path):
    def grow(numbers):
        add(
            project,
            *(marked(f"{TEXT} {n}", GOUT, id=str(n)) for n in numbers),
            mentions_are="finished",
        )

    def splits(files):
        return {
            json.loads(line)["id"]: name
            for name, content in files.items()
            for line in content.splitlines()
            if name.endswith(".jsonl")
        }

    with pytest.raises(BionerError, match="nothing to release"):
        releases.make_release(project, "0", SplitPlan())
    grow(range(10))
    assert releases.make_release(project, "1.0", SplitPlan()).documents == {
        "train": 8,
        "dev": 1,
        "test": 1,
    }
    first = released(project, "1.0", tmp_path)
    decide(project, 1, *ASPIRIN)
    project.remove_document(2)
    grow(range(1, 30))
    plan = SplitPlan(dev=0.2, test=0.2, seed=7)
    assert releases.make_release(project, "2.0", plan).documents == {
        "train": 18,
        "dev": 6,
        "test": 6,
    }
    assert released(project, "1.0", tmp_path) == first
    assert splits(first).items() <= splits(released(project, "2.0", tmp_path)).items()
    with pytest.raises(BionerError, match="never changes"):
        releases.make_release(project, "1.0", SplitPlan())


def test_a_release_has_a_card_and_each_curators_layer_in_any_format(project, tmp_path):
    project.settings.guideline = "# Drugs"
    add(project, TEXT)
    suggest(project, 1, "model", ASPIRIN)
    share(project, "ada")
    with seated(project, "ada") as own:
        decide(own, 1, *ASPIRIN, how="bulk")
    annotate(project, "ada", 1, GOUT)
    import_work(project, "robot", [marked(TEXT, ASPIRIN, GOUT, score=0.9)], by_model=True)
    releases.make_release(project, "1.0", SplitPlan())
    for format in bioner_core.formats.WRITABLE:
        assert len(released(project, "1.0", tmp_path, format, with_curators=True)) == 5
    files = released(project, "1.0", tmp_path, with_curators=True)
    assert json.loads(files["curators/ada.jsonl"])["meta"]["guideline_version"] == 1
    card = files["README.md"].decode()
    for said in (
        "These curators are models: robot",
        "had suggested 50.0%",
        "| 1 | 100.0 | 100.0 |",
    ):
        assert said in card
    assert share_out(project, Sharing(curators=["ada", "robot", "rita"], each=3)).documents == 0
