import subprocess
import sys

import numpy as np
import pytest

import bioner_core
from bioner_core import Document, EntityType, Mention
from bioner_core.evaluation.scores import score_documents
from bioner_core.methods.sru.tagger import SruTagger, disjoint
from bioner_core.models.encoders import Encoder
from bioner_core.models.manifest import Manifest
from bioner_core.models.weights import HEAD_FILE, read_tensors
from bioner_core.text.segments import segment
from tests import toy


def test_complementary_corpora_give_both_types_and_beat_naive_pooling(
    tiny_sru, tiny_base, tmp_path
):
    gold = toy.documents(20, seed=7)
    ours = bioner_core.load(tiny_sru)
    naive = bioner_core.load(toy.train_sru(tiny_base, tmp_path, naive_pooling=True))
    recalls = [
        score_documents(zip(gold, tagger.tag(gold), strict=True)).overall.recall
        for tagger in (ours, naive)
    ]
    assert recalls[0] > max(0.9, recalls[1] + 0.1)
    (document,) = ours.tag("Here aspirin eased gout.")
    assert [(mention.text, mention.meta["corpora"]) for mention in document.mentions] == [
        ("aspirin", ["Chemical.jsonl"]),
        ("gout", ["Disease.jsonl"]),
    ]


@pytest.mark.slow
def test_it_learns_mentions_nested_in_one_of_their_own_type(tiny_base, tmp_path):
    documents = toy.documents(
        40, types=["Disease"], names=toy.NAMES | {"Disease": ["gout", "lung cancer"]}
    )
    for document in documents:
        document.mentions += [
            Mention(mention.start + 5, mention.end, "Disease")
            for mention in document.mentions
            if mention.text == "lung cancer"
        ]
    bioner_core.write(documents, tmp_path / "nested.jsonl")
    # Closing twice at one word takes the memory, which is slower to learn.
    longer = toy.SRU | {"epochs": 30, "seed": 2, "head_learning_rate": 2e-2}
    tagger = bioner_core.load(toy.train(tiny_base, tmp_path / "nested.jsonl", **longer))
    assert toy.mentions_found(tagger, "We saw lung cancer after aspirin.") == [
        ("lung cancer", "Disease"),
        ("cancer", "Disease"),
    ]


def test_a_document_is_the_same_alone_and_among_others_and_needs_no_torch(tiny_sru, monkeypatch):
    tagger, documents = (
        bioner_core.load(tiny_sru),
        [*toy.documents(30), Document(""), Document("gout, " * 200)],
    )
    assert tagger.tag(documents) == [tagger.tag([document])[0] for document in documents]
    monkeypatch.setenv("BIONER_DEVICE", "cpu")
    program = "import sys, bioner_core; bioner_core.load(sys.argv[1]).tag('gout'); print('torch' in sys.modules)"
    assert (
        subprocess.check_output([sys.executable, "-c", program, tiny_sru], text=True) == "False\n"
    )


def test_a_model_that_never_shifts_stops_and_says_so(tiny_sru):
    head = read_tensors(tiny_sru / HEAD_FILE)
    head["output.bias"][1] = -1e4
    loaded = bioner_core.load(tiny_sru)
    (document,) = SruTagger(loaded.manifest, loaded._encoder, head).tag("We saw gout.")
    assert "did not finish reading: 1" in document.notices[0]


def test_disjoint_and_merged_scoring(tiny_sru):
    labels = [("A", "Chemical"), ("B", "Chemical"), ("C", "Disease"), ("D", "Gene")]
    types = [EntityType(name) for name in ("Chemical", "Disease", "Gene")]
    manifest = Manifest(name="x", method="sru", types=types, settings={"labels": labels})
    tagger = SruTagger(manifest, Encoder(None, None), read_tensors(tiny_sru / HEAD_FILE))
    mentions = [Mention(0, 1, "Chemical"), Mention(6, 9, "Disease")]
    gold = Document("a b c d e f g h i", mentions=mentions, labelled_types=["Chemical", "Disease"])
    spans = dict.fromkeys([(0, 1, 0), (0, 1, 1), (3, 5, 2), (6, 7, 1), (8, 9, 3)], 0.9)
    predicted = Document(gold.text, mentions=tagger.merged(spans, segment(gold)))
    assert score_documents([(gold, disjoint(predicted, "A"))]).overall.f1 == pytest.approx(2 / 3)
    assert score_documents([(gold, predicted)]).overall.f1 == pytest.approx(0.8)


def test_a_bias_against_entities_finds_fewer(tiny_sru):
    loaded, head = bioner_core.load(tiny_sru), read_tensors(tiny_sru / HEAD_FILE)

    def found(entity_bias):
        settings = loaded.manifest.settings | {"entity_bias": entity_bias}
        manifest = loaded.manifest.model_copy(update={"settings": settings})
        return toy.mentions_found(SruTagger(manifest, loaded._encoder, head), "We saw gout.")

    assert (found(-20), found(0)) == ([], [("gout", "Disease")])


@pytest.mark.parametrize(
    ("settings", "is_kept"),
    [({}, True), ({"latent_multiplier": 3}, False), ({"naive_pooling": True}, False)],
)
def test_a_bases_head_goes_on_learning_only_if_it_fits(tiny_sru, tmp_path, settings, is_kept):
    halves = [
        str(toy.write_corpus(tmp_path / f"{name}.jsonl", 4, types=[name])) for name in toy.NAMES
    ]
    one_small_step = {"max_steps": 1, "head_learning_rate": 1e-6, "settings": settings}
    trained = toy.train(tiny_sru, halves, **toy.SRU | one_small_step)
    before, after = (
        read_tensors(model / HEAD_FILE)["hidden.weight"] for model in (tiny_sru, trained)
    )
    assert np.allclose(before, after, atol=1e-4) is is_kept
