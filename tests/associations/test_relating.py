import json
import subprocess
import sys
from dataclasses import replace

import pytest

import bioner_core
from bioner_core import Document, Mention, Passage, Relation
from bioner_core.evaluation.concept_relations import score_concept_relations
from bioner_core.learning.recipe import load_recipe
from bioner_core.learning.training import train
from tests.curation.helpers import marked

HARM = "Cisplatin caused hearing loss in six of the patients."
CURE = "Allopurinol was an effective treatment that prevented gout."


@pytest.fixture(scope="module")
def associations():
    return bioner_core.load("associations")


def found(model, document):
    (related,) = model.relate(document)
    return [(relation.head, relation.type, relation.tail) for relation in related.relations]


def with_ids(document, *ids):
    for mention, concept_id in zip(document.mentions, ids, strict=True):
        mention.concept_ids = [concept_id]
    return document


def test_a_harm_is_told_from_a_cure_and_a_mention_without_ids_is_its_name(associations):
    harm = marked(HARM, ("Cisplatin", "Chemical"), ("hearing loss", "Disease"))
    cure = marked(CURE, ("Allopurinol", "Chemical"), ("gout", "Disease"))
    assert found(associations, harm) == [("Cisplatin", "Positive_Correlation", "hearing loss")]
    assert found(associations, cure) == [("Allopurinol", "Negative_Correlation", "gout")]


def test_ends_are_spelt_as_the_input_spells_them_and_evidence_is_whole_sentences(associations):
    text = f"😀 We reviewed the records. {HARM} Cisplatin was then stopped."
    document = marked(text, ("Cisplatin", "Chemical"), ("hearing loss", "Disease"))
    document.mentions.append(Mention(text.rindex("Cisplatin"), text.index(" was then"), "Chemical"))
    document.relations = [Relation("cites", "A", "B")]
    (related,) = associations.relate(with_ids(document, "D002945", "MESH:D034381", "D002945"))
    kept, relation = related.relations
    assert (kept.type, relation.head, relation.tail) == ("cites", "D002945", "MESH:D034381")
    assert [text[start:end] for start, end in relation.meta["evidence"]] == [HARM]
    assert 0 < relation.score <= 1


def test_a_negated_mention_is_related_to_nothing(associations):
    text = "Cisplatin did not cause seizures."
    document = marked(text, ("Cisplatin", "Chemical"), ("seizures", "Disease"))
    assert found(associations, document) == []


def test_a_full_text_is_read_passage_by_passage(associations):
    paragraphs = ["We gave cisplatin.", "Some had nausea.", "Aspirin caused asthma in six of them."]
    text = "\n\n".join(paragraphs)
    passages = [
        Passage(text.index(words), text.index(words) + len(words), "paragraph", meta=section)
        for words in paragraphs
        for section in [{"section": "results"}]
    ]
    names = [("cisplatin", "Chemical"), ("nausea", "Disease")]
    names += [("Aspirin", "Chemical"), ("asthma", "Disease")]
    assert found(associations, marked(text, *names, passages=passages)) == [
        ("Aspirin", "Positive_Correlation", "asthma")
    ]


@pytest.mark.parametrize("document", [Document(""), Document("Gout.", mentions=[])])
def test_a_document_with_no_pair_is_left_as_it_is(associations, document):
    assert associations.relate(document) == [document]


def test_too_many_pairs_get_a_notice(associations, monkeypatch):
    monkeypatch.setenv("BIONER_MAX_SENTENCE_PAIRS", "1")
    names = [("Aspirin", "Chemical"), ("asthma", "Disease"), ("rash", "Disease")]
    (related,) = associations.relate(marked("Aspirin caused asthma and rash.", *names))
    assert not related.relations
    assert "BIONER_MAX_SENTENCE_PAIRS" in related.notices[0]


def test_the_command_line_relates_without_pytorch_and_scores_between_concepts(bioner, tmp_path):
    document = marked(HARM, ("Cisplatin", "Chemical"), ("hearing loss", "Disease"))
    document.relations = [Relation("Positive_Correlation", "D2", "D1")]
    bioner_core.write([with_ids(document, "D1", "D2")], gold := tmp_path / "gold.jsonl")
    program = (
        "import sys, bioner_core\n"
        "(document,) = bioner_core.load('associations').relate(bioner_core.read(sys.argv[1]))\n"
        "print(document.relations[0].head, 'torch' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, gold], text=True)
    assert printed.split() == ["D1", "False"]
    status, output, _ = bioner("evaluate", gold, "--model", "associations", "--json")
    assert (status, json.loads(output)["f1"]) == (0, 1)


def test_direction_does_not_count_and_a_type_counts_only_if_asked_to():
    gold = Document("", relations=[Relation("binds", "a", "b"), Relation("binds", "a", "c")])
    predicted = replace(gold, relations=[Relation("binds", "b", "a"), Relation("cuts", "a", "c")])
    assert score_concept_relations([(gold, predicted)]).overall.f1 == 0.5
    assert score_concept_relations([(gold, predicted)], typed=False).overall.f1 == 1


def test_a_user_trains_it_on_relation_types_of_their_own(tmp_path):
    def example(drug, verb, disease):
        document = marked(f"{drug} {verb} {disease}.", (drug, "Drug"), (disease, "Sign"))
        name = {"masks": "hides", "reveals": "shows"}.get(verb)
        return replace(document, relations=[Relation(name, drug, disease)] if name else [])

    documents = [
        example(drug, verb, disease)
        for drug in ("Aspirin", "Codeine", "Heparin", "Insulin")
        for verb in ("masks", "reveals", "preceded")
        for disease in ("fever", "pain", "rash")
    ]
    bioner_core.write(documents, data := tmp_path / "signs.jsonl")
    recipe = load_recipe("fine-tune-associations", changes={"data": str(data), "name": "signs"})
    model = bioner_core.load(train(recipe, notify=lambda notice: None))
    for verb, expected in (("masks", ["hides"]), ("reveals", ["shows"]), ("preceded", [])):
        unseen = replace(example("Warfarin", verb, "cough"), relations=[])
        assert [name for _, name, _ in found(model, unseen)] == expected
