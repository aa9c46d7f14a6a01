"""Learning from corpora that label different types, or one type by different rules."""

import json
from random import Random

import pytest

import bioner_core
from bioner_core import BionerError, Document, Mention, Relation
from bioner_core.evaluation.concept_relations import concept_keys, concept_relations
from bioner_core.learning.corpus_layouts.generated import filled_templates
from bioner_core.learning.corpus_layouts.stories import told_stories
from bioner_core.learning.datasets import load_dataset
from bioner_core.learning.examples import Example, Span
from bioner_core.learning.recipe import Data
from bioner_core.learning.typesetting import with_capitals, with_citations
from bioner_core.models.encoders import read_subwords
from bioner_core.text.segments import segment
from tests import toy


def without_fever(path):
    documents = toy.documents(120, seed=1)
    for document in documents:
        document.mentions = [mention for mention in document.mentions if mention.text != "fever"]
    bioner_core.write(documents, path)
    return str(path)


@pytest.mark.slow
@pytest.mark.parametrize(("own_conventions", "finds_fever"), [([], False), (["Disease"], True)])
def test_a_corpus_with_its_own_conventions_does_not_outvote_ours(
    tiny_base, tmp_path, own_conventions, finds_fever
):
    data = [
        str(toy.write_corpus(tmp_path / "ours.jsonl", 30)),
        {"source": without_fever(tmp_path / "theirs.jsonl"), "own_conventions": own_conventions},
    ]
    model = toy.train(tiny_base, data, epochs=10, keep="last")
    found = toy.mentions_found(bioner_core.load(model), "Then fever and gout came back.")
    assert ("gout", "Disease") in found
    assert (("fever", "Disease") in found) == finds_fever


def test_only_the_outermost_mentions_are_kept_if_asked(tmp_path):
    mentions = [Mention(0, 8, "Chemical"), Mention(0, 15, "Gene"), Mention(20, 23, "Chemical")]
    bioner_core.write(
        [Document("tyrosine kinase and ATP", mentions=mentions)], tmp_path / "a.jsonl"
    )
    dataset = load_dataset(Data(source=str(tmp_path / "a.jsonl"), outermost=True), print)
    assert [m.text for m in dataset.documents[0].mentions] == ["tyrosine kinase", "ATP"]


def test_windows_without_a_mention_can_be_left_out(tiny_base, tmp_path):
    empty = [Document(f"Case {n}.", mentions=[], labelled_types=["Disease"]) for n in range(300)]
    bioner_core.write([*toy.documents(5), *empty], tmp_path / "sparse.jsonl")

    def steps(share):
        progress = []
        data = [{"source": str(tmp_path / "sparse.jsonl"), "empty_windows": share}]
        toy.train(tiny_base, data, name=f"share-{share}", epochs=1, on_progress=progress.append)
        return progress[-1].steps

    assert steps(0) < steps(1) / 2


@pytest.mark.parametrize("varied", [with_capitals, with_citations])
def test_typesetting_leaves_each_mention_on_its_own_words(tiny_model, varied):
    subwords = read_subwords(tiny_model)
    words = subwords.cut(segment(Document("Here folic acid eased gout, then lung cancer.")))
    example = Example(None, words, [Span(1, 3, 0, 1), Span(4, 5, 1, 1), Span(7, 9, 1, 1)])
    variants = [varied(example, subwords, Random(seed)) for seed in range(30)]
    assert sum(variant.words != words for variant in variants) > 20
    for variant in variants:
        names = [[word.key for word in variant.words[s.start : s.end]] for s in variant.spans]
        assert names == [["folic", "acid"], ["gout"], ["lung", "cancer"]]


def test_a_narrower_model_trains_saves_and_tags(tiny_model, tmp_path):
    corpus = toy.write_corpus(tmp_path / "toy.jsonl")
    model = toy.train(tiny_model, corpus, layers=1, feed_forward=16, epochs=4)
    assert json.loads((model / "encoder.json").read_bytes())["intermediate_size"] == 16
    assert toy.mentions_found(bioner_core.load(model), "We gave aspirin daily.") == [
        ("aspirin", "Chemical")
    ]
    with pytest.raises(BionerError, match="only 64 feed-forward units"):
        toy.train(tiny_model, corpus, name="wider", feed_forward=65)


@pytest.mark.slow
def test_every_template_is_filled_and_labelled():
    documents = filled_templates()
    assert not [document.text for document in documents if {*document.text} & {*"{}[]|"}]
    mentions = [mention for document in documents for mention in document.mentions]
    assert len({mention.type for mention in mentions}) == 6
    assert all(mention.text == mention.text.strip() for mention in mentions)


@pytest.mark.slow
def test_a_storys_relations_join_names_that_it_mentions():
    stories = told_stories()
    assert stories == told_stories()
    for story in stories:
        assert not {*story.text} & {*"{}[]|"}
        assert len(list(concept_relations(story))) == len(story.relations)
        names = {key for mention in story.mentions for key in concept_keys(mention)}
        assert {end for relation in concept_relations(story) for end in relation[:2]} <= names


def test_relations_are_renamed_or_left_out_by_the_type_map(tmp_path):
    relations = [Relation(name, "aspirin", "gout") for name in ("EASES", "PART-OF", "Bind")]
    document = Document("Aspirin eased gout.", mentions=[], relations=relations)
    bioner_core.write([document], path := tmp_path / "relations.jsonl")
    data = Data(source=str(path), type_map={"EASES": "Treats", "PART-OF": ""})
    [loaded] = load_dataset(data, print).documents
    assert [relation.type for relation in loaded.relations] == ["Treats", "Bind"]
