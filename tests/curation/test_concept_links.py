import pytest

from bioner_core import Document, Mention, Relation
from bioner_core.curation import gold
from bioner_core.curation.exporting import finished_documents
from bioner_core.curation.relations import concept_types, save_relation_types
from bioner_core.curation.settings import RelationType
from bioner_core.curation.team.agreement import project_agreement
from bioner_core.curation.team.settling import read_settlement
from tests.curation.helpers import add, decide
from tests.curation.team import annotate, gold_of, relate, seated, share

TEXT = "Aspirin eased gout. ASA caused asthma and podagra."
CONCEPTS = {
    "Aspirin": ("Chemical", ["MESH:D1"]),
    "gout": ("Disease", ["MESH:D2"]),
    "ASA": ("Chemical", ["MESH:D1"]),
    "asthma": ("Disease", []),
    "podagra": ("Disease", ["MESH:D2"]),
}


def linked(*relations):
    mentions = [
        Mention(TEXT.index(name), TEXT.index(name) + len(name), kind, concept_ids=ids)
        for name, (kind, ids) in CONCEPTS.items()
    ]
    return Document(TEXT, mentions=mentions, relations=list(relations))


def relations(project):
    (document,) = finished_documents(project)
    return [(relation.head, relation.type, relation.tail) for relation in document.relations]


@pytest.fixture
def treated(project):
    add(project, linked(Relation("treats", "D1", "D2")), mentions_are="finished")
    return project


def test_an_imported_type_joins_what_its_relations_join(project):
    add(project, linked(Relation("treats", "D1", "D2"), Relation("precedes", "T1", "T2")))
    assert concept_types(project) == {"treats"}


def test_a_decision_at_any_two_mentions_counts_for_their_concepts(treated):
    relate(treated, 1, "ASA", "podagra")
    assert relations(treated) == [("D1", "treats", "D2")]
    relate(treated, 1, "ASA", "podagra", status="rejected")
    assert relations(treated) == []


def test_a_reversed_relation_replaces_the_imported_one(treated):
    relate(treated, 1, "Aspirin", "gout", status="rejected")
    relate(treated, 1, "gout", "Aspirin")
    assert relations(treated) == [("MESH:D2", "treats", "MESH:D1")]


def test_an_added_relation_is_written_once_and_follows_its_mentions_ids(treated):
    relate(treated, 1, "ASA", "asthma")
    relate(treated, 1, "Aspirin", "asthma")
    assert relations(treated)[1:] == [("MESH:D1", "treats", "asthma")]
    decide(treated, 1, "asthma", "Disease", concept_ids=("MESH:D3",))
    assert relations(treated)[1:] == [("MESH:D1", "treats", "MESH:D3")]
    decide(treated, 1, "asthma", "Disease", "rejected")
    assert relations(treated)[1:] == []


def test_curators_agree_on_concepts_whichever_mentions_they_joined(project):
    add(project, TEXT)
    save_relation_types(project, [RelationType(name="treats", joins_concepts=True)])
    share(project, "ada", "bob")
    names = [("Aspirin", "Chemical"), ("ASA", "Chemical")]
    for curator, drug in (("ada", "Aspirin"), ("bob", "ASA")):
        with seated(project, curator) as desk:
            for name in names:
                decide(desk, 1, *name, concept_ids=("MESH:D1",))
        annotate(project, curator, 1, ("gout", "Disease"), relations=[(drug, "gout")])
    with gold_of(project) as merged:
        assert relations(merged) == [("MESH:D1", "treats", "gout")]
        assert project_agreement(merged)[0].pairs[0].relation_f1 == 1


def test_an_imported_relation_that_one_curator_rejects_is_in_dispute(project):
    add(project, linked(Relation("treats", "D1", "D2")), mentions_are="suggestions")
    share(project, "ada", "bob")
    for curator, decided in (("ada", []), ("bob", [("ASA", "podagra", "treats", "rejected")])):
        with seated(project, curator) as desk:
            for name, (kind, ids) in CONCEPTS.items():
                decide(desk, 1, name, kind, concept_ids=tuple(ids))
        annotate(project, curator, 1, relations=decided)
    with gold_of(project) as merged:
        (dispute,) = read_settlement(merged, 1).comparison.relation_disputes
        assert (dispute.curators, gold.read_sign_off(merged, 1)) == (["ada"], None)
