"""Edits, suggestions, and how they meet."""

import time

import pytest

import bioner_core
from bioner_core import BionerError
from bioner_core.curation import everywhere, tagging
from bioner_core.curation.consistency import find_inconsistencies
from bioner_core.curation.edits import ConflictError, read_progress, save_edit, undo_stacks
from bioner_core.curation.project_types import active_types, save_types
from bioner_core.curation.queue import Queue, QueueFilter
from bioner_core.curation.summary import ModelRecord, summarise
from tests.curation.helpers import add, decide, edit_for, finish, marked, shown, suggest, type_id
from tests.curation.team import seated, share

TEXT = "Here aspirin eased lung cancer. We saw gout after metformin."


def tag_all(project, model):
    tagging.queue_all(project, str(model))
    while tagging.tag_next(project, bioner_core.load):
        pass


def test_tagging_again_never_overwrites_a_decision_or_brings_back_a_rejection(project, tiny_model):
    add(project, TEXT)
    tag_all(project, tiny_model)
    assert len(shown(project, 1)) == 4
    decide(project, 1, "aspirin", "Chemical", "rejected")
    decide(project, 1, "lung cancer", "Disease", "rejected")
    decide(project, 1, "cancer", "Disease")
    decide(project, 1, "gout", "Gene")
    expected = [
        ("cancer", "Disease", "accepted"),
        ("gout", "Gene", "accepted"),
        ("metformin", "Chemical", "open"),
    ]
    for model in (tiny_model, "default"):
        tag_all(project, model)
        assert shown(project, 1) == expected
    hashes = [row[0] for row in project.rows("SELECT model_sha256 FROM taggings ORDER BY id")]
    assert hashes == [
        bioner_core.load(model).manifest.sha256 for model in (tiny_model, tiny_model, "default")
    ]


def test_the_newer_of_two_rival_suggestions_is_shown_and_one_models_may_nest(project):
    add(project, TEXT)
    suggest(project, 1, "old", ("aspirin", "Gene"), ("gout", "Disease"))
    suggest(
        project,
        1,
        "new",
        ("aspirin", "Chemical"),
        ("lung cancer", "Disease"),
        ("cancer", "Disease"),
    )
    decide(project, 1, "lung cancer", "Disease")
    assert [item[:2] for item in shown(project, 1)] == [
        ("aspirin", "Chemical"),
        ("lung cancer", "Disease"),
        ("cancer", "Disease"),
        ("gout", "Disease"),
    ]


def test_an_edit_sent_twice_counts_once(project):
    add(project, TEXT)
    first = edit_for(project, 1, "gout", "Disease")
    save_edit(project, first)
    decide(project, 1, "gout", "Disease", "rejected")
    assert (save_edit(project, first), shown(project, 1)) == (2, [])


def test_a_stale_edit_is_refused_whole_unless_the_curator_insists(project):
    add(project, TEXT)
    stale = edit_for(project, 1, "aspirin", "Chemical")
    stale.changes += edit_for(project, 1, "gout", "Disease").changes
    decide(project, 1, "gout", "Disease", "rejected")
    with pytest.raises(ConflictError, match="“gout” was changed"):
        save_edit(project, stale)
    assert shown(project, 1) == []
    save_edit(project, stale.model_copy(update={"insist": True}))
    assert len(shown(project, 1)) == 2


def test_an_edit_outside_the_text_is_refused(project):
    add(project, TEXT, "Short.")
    with pytest.raises(BionerError, match="outside the text"):
        save_edit(
            project, edit_for(project, 1, "gout", "Disease").model_copy(update={"document": 2})
        )


def test_each_curator_has_a_layer_with_author_and_time(project):
    add(project, TEXT)
    decide(project, 1, "gout", "Disease")
    share(project, "owner", "second")
    with seated(project, "second") as other:
        assert shown(other, 1) == []
        decide(other, 1, "gout", "Disease", "rejected")
        finish(other, 1)
    with seated(project, "owner") as own:
        assert (len(shown(own, 1)), read_progress(own, 1).status) == (1, "started")
    rows = project.rows("SELECT author, at FROM decisions ORDER BY layer")
    assert [(author, at[:2]) for author, at in rows] == [("owner", "20"), ("second", "20")]


def test_a_decision_spreads_through_the_project_after_a_preview_and_one_undo_takes_it_back(project):
    add(project, "AR binds; AR falls in ARDS.", "AR rose.", "AR here.", "AR too.", "AR deficiency.")
    suggest(project, 2, "model", ("AR", "Disease"))
    decide(project, 3, "AR", "Gene", "rejected")
    finish(project, 4)
    decide(project, 5, "AR deficiency", "Disease")
    before = [shown(project, number) for number in range(1, 6)]
    rule = everywhere.Rule(text="AR", status="accepted", type=type_id(project, "Gene"))
    plan = everywhere.plan(project, rule)
    assert (plan.places, plan.protected, plan.inside_longer) == (3, 2, 1)
    assert everywhere.plan(project, rule.model_copy(update={"overrule": True})).places == 5
    assert [shown(project, number) for number in range(1, 6)] == before

    batch, _ = everywhere.apply(project, rule, home=1)
    gene = ("AR", "Gene", "accepted")
    assert [shown(project, number) for number in range(1, 6)] == [[gene, gene], [gene], *before[2:]]
    assert [len(undo_stacks(project, number)[0]) for number in (1, 2)] == [1, 0]
    assert everywhere.revert(project, batch, home=1).changed_since == 0
    assert [shown(project, number) for number in range(1, 6)] == before
    everywhere.revert(project, batch, home=1, redo=True)
    decide(project, 2, "AR", "Gene", note="checked")
    assert everywhere.revert(project, batch, home=1).changed_since == 1
    assert shown(project, 2) == [gene]


def test_a_rejection_everywhere_also_stops_later_suggestions(project):
    add(project, TEXT)
    everywhere.apply(
        project, everywhere.Rule(text="gout", status="rejected", type=type_id(project, "Disease"))
    )
    suggest(project, 1, "model", ("gout", "Disease"))
    assert (shown(project, 1), read_progress(project, 1).status) == ([], "new")


def test_inconsistent_strings_are_listed_and_mended(project):
    documents = [
        marked("Gout hurts.", ("Gout", "Disease")),
        marked("No gout.", ("gout", "Disease")),
        marked("Some gout.", ("gout", "Gene")),
        marked("Bare gout, and gouty toes."),
        marked("Acute gout.", ("Acute gout", "Disease")),
    ]
    add(project, *documents, mentions_are="finished")
    add(project, "Unread gout.")
    (inconsistency,) = find_inconsistencies(project)
    disease, gene = type_id(project, "Disease"), type_id(project, "Gene")
    assert [
        (treatment.type, treatment.places, treatment.example)
        for treatment in inconsistency.treatments
    ] == [
        (disease, 2, 1),
        (gene, 1, 3),
        (None, 1, 4),
    ]
    everywhere.apply(
        project,
        everywhere.Rule(text=inconsistency.text, status="accepted", type=disease, overrule=True),
    )
    assert find_inconsistencies(project) == []


def test_the_queue_searches_filters_and_orders(project):
    add(project, "Sure gout.", "Unsure 5% gout.", "Disputed gout.", "Nothing.")
    suggest(project, 1, "a", ("gout", "Disease"), score=0.99)
    suggest(project, 2, "a", ("gout", "Disease"), score=0.5)
    suggest(project, 3, "a", ("gout", "Disease"))
    suggest(project, 3, "b", ("Disputed", "Gene"))
    decide(project, 1, "gout", "Disease", "rejected")
    decide(project, 2, "gout", "Disease", "open", doubt=True)
    finish(project, 4)

    def ids(**chosen):
        return [entry.id for entry in Queue(project, QueueFilter(**chosen)).page(offset=0, size=9)]

    assert (ids(order="uncertain"), ids(order="disagreement")[0]) == ([2, 3, 1, 4], 3)
    assert (ids(search="SURE"), ids(search="%"), ids(search="text-4")) == ([1, 2], [2], [4])
    assert (ids(status="unfinished"), ids(status="new"), ids(doubted=True)) == ([1, 2, 3], [3], [2])
    assert ids(type=type_id(project, "Disease")) == [2, 3]
    queue = Queue(project, QueueFilter(order="uncertain", status="started"))
    assert (queue.neighbour(3), queue.neighbour(3, backwards=True), queue.neighbour(1)) == (
        1,
        2,
        None,
    )


def test_the_queue_does_not_list_a_mention_that_the_adopted_model_has_dropped(project):
    add(project, TEXT)
    suggest(project, 1, "old", ("gout", "Disease"))
    suggest(project, 1, "new", ("aspirin", "Chemical"))
    diseases = QueueFilter(type=type_id(project, "Disease"))
    assert Queue(project, diseases).count() == 1
    project.settings.successive_models = ("new", "old")
    assert Queue(project, diseases).count() == 0


def test_the_summary_gives_pace_and_each_models_record(project):
    add(project, TEXT, "Another.")
    suggest(project, 1, "a", ("aspirin", "Chemical"), ("gout", "Disease"), ("saw", "Gene"))
    decide(project, 1, "aspirin", "Chemical")
    decide(project, 1, "gout", "Disease", how="bulk")
    decide(project, 1, "metformin", "Chemical")
    finish(project, 1, seconds=36)
    summary = summarise(project)
    assert (summary.finished, summary.seconds_per_document, summary.hours_left) == (1, 36, 0.01)
    assert summary.models == [ModelRecord("a", suggested=3, kept=2, kept_in_bulk=1, missed=1)]


def test_types_can_be_renamed_and_swapped_but_not_removed_while_in_use(project):
    add(project, TEXT)
    suggest(project, 1, "a", ("aspirin", "Chemical"))
    decide(project, 1, "gout", "Disease")
    chemical, disease, gene, *_ = active_types(project)
    with pytest.raises(BionerError, match="“Disease” cannot be removed"):
        save_types(project, [chemical])
    disease.name, gene.name = "Gene", "Disease"
    save_types(project, [disease, gene])
    assert shown(project, 1) == [("gout", "Gene", "accepted")]
    save_types(project, [disease, chemical.model_copy(update={"id": None})])
    assert ("aspirin", "Chemical", "open") in shown(project, 1)
    with pytest.raises(BionerError, match="key “x”"):
        save_types(project, [disease.model_copy(update={"key": "x"})])


def test_background_tagging_takes_an_opened_document_first_and_reports_a_failure(
    project, tiny_model
):
    def wait_until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    add(project, *(f"Case {number} of gout." for number in range(12)))
    tagging.queue_all(project, str(tiny_model))
    tagging.hurry(project, 11)
    (background := tagging.BackgroundTagging()).start(project, bioner_core.load)
    wait_until(lambda: not tagging.waiting_count(project))
    assert project.value("SELECT document FROM taggings ORDER BY id") == 11
    tagging.queue_all(project, "gone")
    background.start(project, bioner_core.load)
    wait_until(lambda: background.failure(project))
    assert "no model 'gone'" in background.failure(project)


@pytest.mark.parametrize("first", ["Gene", None])
def test_retyping_what_another_window_retyped_or_rejected_is_a_conflict(project, first):
    def retyped(kind):
        edit = edit_for(project, 1, "gout", "Disease", "rejected")
        edit.changes += edit_for(project, 1, "gout", kind).changes if kind else []
        return edit

    add(project, marked(TEXT, ("gout", "Disease"), score=0.9))
    earlier, same, later = retyped(first), retyped(first), retyped("Species")
    save_edit(project, earlier)
    save_edit(project, same)
    with pytest.raises(ConflictError, match="“gout” was changed"):
        save_edit(project, later)
    save_edit(project, later.model_copy(update={"insist": True}))
    assert shown(project, 1) == [("gout", "Species", "accepted")]
