import sqlite3
from dataclasses import replace

import pytest

from bioner_core import BionerError, Relation, load
from bioner_core.curation import everywhere, tagging
from bioner_core.curation.access import Person
from bioner_core.curation.concepts import _memories
from bioner_core.curation.edits import undo_stacks
from bioner_core.curation.exporting import curated_document
from bioner_core.curation.hard_sentences import HardPlace, send_hard_sentences
from bioner_core.curation.queue import Queue, QueueFilter
from bioner_core.curation.team import invitations
from bioner_core.curation.team.assignments import Sharing, draw_unaided_sample, share_out
from bioner_core.curation.team.comments import add_comment
from bioner_core.curation.team.members import add_member, members, remove_member
from bioner_core.curation.team.releases import make_release
from bioner_core.curation.team.splits import SplitPlan
from bioner_core.curation.workspace import Workspace
from tests.curation.helpers import add, decide, finish, marked, shown, suggest
from tests.curation.team import annotate, gold_of, seated, share

TEXT = "Aspirin eased gout."
ASPIRIN, GOUT = ("Aspirin", "Chemical"), ("gout", "Disease")
# They hold no document's content: the project's own setup, and who has which document.
WITHOUT_DECISIONS = {
    *("settings", "guidelines", "entity_types", "layers"),
    *("assignments", "tagging_queue", "unmerged", "sqlite_sequence"),
}


def everything_in(project):
    """Every row that any query on this connection can reach by a table's name."""
    tables = {
        name for (name,) in project.rows("SELECT name FROM sqlite_schema WHERE type = 'table'")
    }
    return {
        table: [tuple(row) for row in project.rows(f"SELECT * FROM {table}")]
        for table in tables - WITHOUT_DECISIONS
    }


def test_nothing_that_others_do_changes_what_a_curators_connection_holds(project, tiny_model):
    add(project, TEXT)
    suggest(project, 1, "model", ASPIRIN)
    share(project, "ada", each=1)
    add_member(project, "bob", "curator")
    share_out(project, Sharing(curators=["ada", "bob"], each=2))
    add(project, marked("Gout again.", ("Gout", "Disease")), mentions_are="finished")
    with seated(project, "bob") as desk:
        before = everything_in(desk)

    annotate(project, "ada", 1, GOUT, ASPIRIN, relations=[("Aspirin", "gout")], concept_ids=["D1"])
    with seated(project, "ada") as desk:
        assert _memories(desk)
    with gold_of(project) as whole:
        decide(whole, 1, *GOUT, note="from the reviewer")
        add_comment(whole, 1, 0, 7, "Surely a drug.")
        send_hard_sentences(whole, [HardPlace(TEXT, 0, 7, 3.0)])
        make_release(whole, "1.0", SplitPlan())
        tagging.queue_all(whole, str(tiny_model))
        while tagging.tag_next(whole, load):
            pass
        assert whole.value("SELECT count(*) FROM taggings WHERE document = 1") == 2

    with seated(project, "bob") as desk:
        after = everything_in(desk)
        # Only the queue's order may differ, by falling back to none.
        assert [row[:4] for row in after.pop("documents")] == [before.pop("documents")[0][:4]]
        assert after == before
        assert shown(desk, 1) == [("Aspirin", "Chemical", "open")]
        with pytest.raises(sqlite3.OperationalError, match="view"):
            desk.remove_document(1)


def test_a_curator_has_only_their_own_documents_and_history(project):
    add(project, TEXT, "Aspirin again.")
    share(project, "ada", "bob", each=1)
    annotate(project, "ada", 1, ASPIRIN)
    with seated(project, "bob") as desk:
        assert [entry.id for entry in Queue(desk, QueueFilter()).page(offset=0, size=9)] == [2]
        assert Queue(desk, QueueFilter(search="gout")).count() == 0
        with pytest.raises(BionerError, match="not in your queue"):
            finish(desk, 1)
        _, plan = everywhere.apply(desk, everywhere.Rule(text="Aspirin", status="accepted", type=1))
        assert list(plan.changes) == [2]


def test_two_people_in_one_layer_cannot_undo_each_other(project):
    add(project, TEXT)
    ada, bob = (Workspace(person=Person(name)).project(project.id) for name in ("ada", "bob"))
    with ada, bob:
        decide(ada, 1, *GOUT)
        batch, _ = everywhere.apply(ada, everywhere.Rule(text="Aspirin", status="accepted", type=1))
        assert (len(undo_stacks(ada, 1)[0]), undo_stacks(bob, 1)[0]) == (1, [])
        assert (everywhere.last_mend(bob), everywhere.revert(bob, batch).changes) == (None, {})


def test_imported_relations_are_as_private_as_their_mentions(project):
    related = replace(marked(TEXT, ASPIRIN, GOUT), relations=[Relation("treats", "T1", "T2")])
    add(project, related, mentions_are="finished")
    add(project, replace(related, text=f"{TEXT} Again."), mentions_are="suggestions")
    share(project, "ada", "bob")
    with gold_of(project) as whole:
        share_out(whole, Sharing(curators=["ada", "bob"], each=2))
    with seated(project, "ada") as desk:
        blind, aided = (curated_document(desk, document, print) for document in (1, 2))
    assert (blind.mentions, blind.relations, len(aided.relations)) == (None, [], 1)


def test_a_reviewer_stays_blind_to_a_document_that_they_must_still_mark(project):
    add(project, TEXT)
    share(project, "ada")
    annotate(project, "ada", 1, GOUT)
    with seated(project, "rita", "gold") as desk:
        assert shown(desk, 1) == [("gout", "Disease", "accepted")]
    share_out(project, Sharing(curators=["ada", "rita"], each=2))
    with seated(project, "rita", "gold") as desk:
        assert not any(everything_in(desk).values())


def test_suggestions_are_hidden_in_a_steady_sample(project):
    add(project, *(f"{TEXT} {number}" for number in range(40)))
    for document in range(1, 41):
        suggest(project, document, "model", ASPIRIN)
    project.settings.unaided_share = 0.5
    share(project, "ada", "bob")

    def aided(name):
        with seated(project, name) as desk:
            return {document for document in range(1, 41) if shown(desk, document)}

    seen = aided("ada")
    assert (10 < len(seen) < 30, aided("bob")) == (True, seen)
    annotate(project, "ada", min(seen))
    project.settings.unaided_share = 1
    draw_unaided_sample(project)
    assert (aided("ada"), aided("bob")) == ({min(seen)}, set())


def test_roles_decide_which_desk_opens(project):
    share(project, "ada")
    for name, desk, problem in (
        ("ada", "gold", "reviewers"),
        ("ada", "whole", "reviewers"),
        ("eve", "own", "not one of its members"),
    ):
        with pytest.raises(BionerError, match=problem), seated(project, name, desk):
            pass
    ada = Workspace(person=Person("ada", is_administrator=False))
    for action in (lambda: ada.delete(project.id), lambda: ada.create("Mine")):
        with pytest.raises(BionerError, match=r"managers|administrator"):
            action()
    assert [listing.role for listing in ada.projects()] == ["curator"]
    remove_member(project, "ada")
    assert ada.projects() == []


def test_an_invitation_admits_as_many_as_it_says_until_it_expires(project):
    token = invitations.invite(project, "reviewer", places=2)
    for name in ("ada", "ada", "bob"):
        invitations.accept(project, token, name)
    assert [(member.name, member.role) for member in members(project)] == [
        ("ada", "reviewer"),
        ("bob", "reviewer"),
        ("owner", "manager"),
    ]
    expired = invitations.invite(project, "curator")
    project.db.execute("UPDATE invitations SET expires_at = '2020' WHERE places")
    for refused in (token, expired, token[:-1]):
        with pytest.raises(invitations.InvitationError):
            invitations.accept(project, refused, "eve")
    assert token.partition(".")[2] not in "".join(project.db.iterdump())
