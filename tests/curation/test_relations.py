from datetime import UTC, datetime, timedelta
from itertools import count
from types import SimpleNamespace
from uuid import uuid4

import pytest

from bioner_core import Document, Mention, Relation
from bioner_core.curation.edits import ConflictError, Edit, save_edit
from bioner_core.curation.exporting import finished_documents
from bioner_core.curation.hard_sentences import HardPlace, send_hard_sentences
from bioner_core.curation.queue import Queue, QueueFilter
from bioner_core.curation.relations import save_relation_types
from bioner_core.curation.settings import RelationType
from bioner_core.errors import BionerError
from bioner_core.maintenance.model_dependents import dependents_of
from tests.curation.helpers import add

MENTIONS = [Mention(0, 7, "Chemical"), Mention(14, 18, "Disease")]
TREATS = {"head": (0, 7), "tail": (14, 18), "type": "treats"}


def decide(project, link, before, after):
    change = {"link": link, "before": before, "after": after}
    save_edit(project, Edit(name=uuid4().hex, document=1, links=[change]))


def relations(project):
    return [
        (relation.type, relation.head, relation.tail)
        for relation in finished_documents(project)[0].relations
    ]


def test_decisions_lie_over_the_imported_relations(project):
    imported = [Relation("treats", "T1", "T2"), Relation("CID", "D1", "D2")]
    add(
        project,
        Document("Aspirin eased gout.", mentions=MENTIONS, relations=imported),
        mentions_are="finished",
    )
    decide(project, TREATS, None, "rejected")
    decide(project, TREATS | {"type": "causes"}, None, "accepted")
    decide(project, TREATS | {"tail": (8, 13)}, None, "accepted")
    assert relations(project) == [("CID", "D1", "D2"), ("causes", "T1", "T2")]
    with pytest.raises(ConflictError):
        decide(project, TREATS, None, "accepted")
    with pytest.raises(BionerError, match="outside the text"):
        decide(project, TREATS | {"tail": (14, 99)}, None, "accepted")
    decide(project, TREATS, "rejected", None)
    assert relations(project)[0] == ("treats", "T1", "T2")


def test_a_document_finished_before_relations_began_is_no_negative(project, monkeypatch):
    # On a fast disk, all three steps fall within one millisecond.
    ticks = (
        datetime(2030, 1, 1, tzinfo=UTC) + timedelta(microseconds=number) for number in count()
    )
    clock = SimpleNamespace(now=lambda zone: next(ticks))
    monkeypatch.setattr("bioner_core.curation.project.datetime", clock)
    add(project, Document("Aspirin eased gout.", mentions=MENTIONS), mentions_are="finished")
    save_relation_types(project, [RelationType(name="treats")])
    add(project, Document("Aspirin after gout.", mentions=MENTIONS), mentions_are="finished")
    assert [document.text for document in finished_documents(project, for_relations=True)] == [
        "Aspirin after gout."
    ]
    assert len(finished_documents(project)) == 2


def test_hard_sentences_order_the_queue_and_replace_the_last_ones(project):
    add(project, "First.", "Second.", "Third.")
    send_hard_sentences(project, [HardPlace("First.", 0, 6, 9)])
    places = [
        HardPlace("Second.", 0, 7, 2),
        HardPlace("Third.", 0, 6, 5),
        HardPlace("Gone.", 0, 5, 7),
    ]
    assert send_hard_sentences(project, places) == [3, 2]
    queue = Queue(project, QueueFilter(status="hard", order="hard"))
    assert [entry.id for entry in queue.page(offset=0, size=9)] == [3, 2]
    assert queue.neighbour(3) == 2


def test_a_relation_model_brings_its_types(bioner, project):
    save_relation_types(project, [RelationType(name="CPR:4", words="blocks")])
    name = project.settings.name
    assert "finds mentions" in bioner("project", "set", name, "--relation-model", "default")[2]
    assert bioner("project", "set", name, "--relation-model", "chemprot")[0] == 0
    assert [relation_type.words for relation_type in project.settings.relation_types][:2] == [
        "blocks",
        "activates",
    ]
    assert dependents_of("chemprot") == [f"the project “{name}”"]
