import json
from dataclasses import replace

import pytest

import bioner_core
from bioner_core import Document, Mention, Relation
from bioner_core.evaluation.relation_scores import score_relations
from bioner_core.methods.autorc.examples import Labeller
from bioner_core.methods.autorc.settings import AutoRcTraining
from bioner_core.models.encoders import read_subwords

TEXT = "Aspirin eased gout. Nobody had a rash. The rash came later."
MENTIONS = [
    Mention(0, 7, "Chemical", id="T1", concept_ids=["C1"]),
    Mention(14, 18, "Disease", id="T2", concept_ids=["D1"]),
    Mention(33, 37, "Disease", id="T3", concept_ids=["D2"]),
    Mention(43, 47, "Disease", id="T4", concept_ids=["D2"]),
]
NEAR, DISTANT = Relation("affects", "C1", "D1"), Relation("affects", "C1", "D2")
GOLD = Document(TEXT, mentions=MENTIONS, relations=[NEAR, DISTANT])


def test_concepts_that_share_no_sentence_are_one_missed_relation(bioner, tmp_path):
    bioner_core.write([GOLD], gold := tmp_path / "gold.jsonl")
    predicted = replace(GOLD, relations=[Relation("affects", "T1", "T2")])
    bioner_core.write([predicted], predictions_file := tmp_path / "found.jsonl")
    output = bioner("evaluate", gold, "--predictions", predictions_file, "--relations", "--json")[1]
    overall = json.loads(output)
    assert (overall["gold"], overall["precision"], overall["recall"]) == (2, 1, 0.5)


@pytest.mark.parametrize(("symmetric", "correct"), [(False, 0), (True, 1)])
def test_such_a_relation_is_found_by_its_ids(symmetric, correct):
    assert score_relations([(GOLD, GOLD)], symmetric=symmetric).overall.f1 == 1
    reversed_ends = replace(GOLD, relations=[Relation("affects", "D2", "C1")])
    assert score_relations([(GOLD, reversed_ends)], symmetric=symmetric).overall.correct == correct


def test_training_counts_it_among_the_gold_that_it_cannot_reach(tiny_model):
    labeller = Labeller([GOLD], read_subwords(tiny_model), AutoRcTraining(), "directed")
    notices = []
    examples = labeller.examples([GOLD], notices.append, apart=False)
    assert (examples.labels, examples.out_of_reach) == ([1], 1)
    assert "span sentences" in notices[0]
