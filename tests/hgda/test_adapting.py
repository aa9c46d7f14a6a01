import json
import re
import struct
from dataclasses import replace

import numpy as np
import pytest

import bioner_core
from bioner_core import Document, Mention
from bioner_core.errors import BionerError
from bioner_core.formats.reading import with_labelled_types
from bioner_core.learning import training
from bioner_core.methods.hgda import adapting
from bioner_core.methods.hgda.word_vectors import read_word_vectors
from bioner_core.models.packing import export_model, import_model
from bioner_ui.web.page import examples
from tests import toy
from tests.hgda.helpers import meta_recipe, organ_sentences, task_of

BOTH = [("aspirin", "Chemical"), ("lung cancer", "Disease")]


@pytest.mark.parametrize("is_bilstm", [False, True])
def test_meta_training_then_adapting_gives_a_tagger(tiny_base, tmp_path, is_bilstm):
    base, settings = (
        ("none", {"crf": True}) if is_bilstm else (tiny_base, {"decoder": "per-domain"})
    )
    meta = training.train(meta_recipe(base, tmp_path, settings | {"iterations": 4}), notify=id)
    examples = toy.write_corpus(tmp_path / "few.jsonl", 14, seed=5)
    adapt = {"stage": "adapt", "keep_decoder": not is_bilstm}
    toy.train(meta, examples, method="hgda", name="adapted", epochs=40, settings=adapt)
    export_model("adapted", tmp_path / "adapted.zip")
    tagger = bioner_core.load(import_model(tmp_path / "adapted.zip", "copy"))
    assert toy.mentions_found(tagger, "Here aspirin eased lung cancer.") == BOTH
    assert tagger.manifest.settings["crf"] is is_bilstm
    texts = ["", "We gave aspirin daily " * 150, "We saw gout after folic acid."]
    assert [document.mentions for document in tagger.tag(texts)] == [
        tagger.tag(text)[0].mentions for text in texts
    ]
    assert len(tagger.tag(texts[1])[0].mentions) > 100


def test_a_base_of_the_wrong_kind_is_refused(tiny_base, tmp_path):
    with pytest.raises(BionerError, match="needs a transformer as base"):
        toy.train("none", toy.write_corpus(tmp_path / "toy.jsonl"))
    with pytest.raises(BionerError, match="keep_decoder needs an HGDA model"):
        task_of(meta_recipe(tiny_base, tmp_path, {"keep_decoder": True}))


def test_word_vectors_are_read_from_text_or_binary_and_cover_unseen_words(tmp_path):
    (text := tmp_path / "v.txt").write_bytes(
        b"\xef\xbb\xbf2 3\r\nGout 1 2 3 \r\n\r\nunseen\t4 5 6\r\n"
    )
    rows = (b"gout " + struct.pack("<3f", 1, 2, 3), b"unseen " + struct.pack("<3f", 4, 5, 6))
    (binary := tmp_path / "v.bin").write_bytes(b"2 3\n" + b"\n".join(rows))
    for file in (text, binary):
        vectors = read_word_vectors(file, id)
        assert {word: vector.tolist() for word, vector in vectors.items()} == {
            "gout": [1, 2, 3],
            "unseen": [4, 5, 6],
        }
    encoder = task_of(meta_recipe("none", tmp_path, {"word_vectors": str(text)})).network.encoder
    assert np.array_equal(encoder.words.weight[-1], [4, 5, 6])
    text.write_text("a 1 2\nb 1\n")
    with pytest.raises(BionerError, match=r"v\.txt, line 2: Expected a word and 2 numbers"):
        read_word_vectors(text, id)
    binary.write_bytes(binary.read_bytes()[:-2])
    with pytest.raises(BionerError, match="ends after 1 of its 2 words"):
        read_word_vectors(binary, id)


@pytest.mark.parametrize(
    ("documents", "message"),
    [
        ([Document("Nothing here.", mentions=[])] * 9, "No entity is marked.*5 to 50 sentences"),
        ([Document("Nobody looked.")] * 9, "No entity is marked"),
        (organ_sentences(3), "at least 5 labelled sentences, and there are 3. Add 2."),
    ],
)
def test_examples_that_cannot_serve_get_told_what_is_needed(bioner, tmp_path, documents, message):
    bioner_core.write(documents, file := tmp_path / "examples.jsonl")
    status, _, errors = bioner("adapt", file, "--name", "x")
    assert status == 1
    assert re.search(message, errors)


def test_only_chosen_types_are_learnt_and_more_sentences_are_read_less_often(tmp_path):
    documents = [*toy.documents(50), Document("Unlabelled.")]
    examples = adapting.checked_examples(documents, (notices := []).append, types=["Disease"])
    assert (examples.sentences, list(examples.mentions)) == (200, ["Disease"])
    assert "are not used: 1." in notices[0]
    for start in adapting.STARTS:
        recipe = adapting.adapting_recipe(examples, tmp_path, name="x", start=start)
        assert recipe.base == start
        assert recipe.epochs <= 10
    assert "Disease, such as " in (tmp_path / "types.json").read_text()
    assert {
        mention.type
        for document in bioner_core.read(recipe.data[0].source)
        for mention in document.mentions
    } == {"Disease"}
    with pytest.raises(BionerError, match="types that are marked: "):
        adapting.checked_examples(documents, id, types=["Gene"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "start"), [((), "few-shot"), (("--start", "zero-shot"), "zero-shot")]
)
def test_adapt_makes_a_named_model_from_a_bundled_start(bioner, tmp_path, options, start):
    bioner_core.write(organ_sentences(6), file := tmp_path / "organs.jsonl")
    assert bioner("adapt", file, "--name", "organs", *options)[0] == 0
    tagger = bioner_core.load("organs")
    assert tagger.manifest.base.name == start
    assert toy.mentions_found(tagger, "A biopsy of the pancreas was taken.") == [
        ("pancreas", "Organ")
    ]


def test_hardness_on_a_few_sentences_does_not_mark_every_word(bioner, tmp_path):
    documents = bioner_core.load("default").tag(list(examples().values())[:2])
    bioner_core.write(documents, file := tmp_path / "few.jsonl")
    listed = [json.loads(line) for line in bioner("hardness", file)[1].splitlines()]
    predicted_count = sum(len(row["meta"]["found"]) for row in listed)
    assert 0 < predicted_count < 1.5 * sum(len(document.mentions) for document in documents)


def test_the_mislabelled_sentences_are_the_hardest(bioner, tmp_path):
    documents = organ_sentences(36)
    documents[7] = replace(documents[7], mentions=[])
    wrong = Mention(0, documents[20].text.index(" "), "Organ")
    documents[20] = replace(documents[20], mentions=[*documents[20].mentions, wrong])
    bioner_core.write(with_labelled_types(documents), file := tmp_path / "organs.jsonl")
    listed = [json.loads(line) for line in bioner("hardness", file)[1].splitlines()]
    assert {row["id"] for row in listed[:2]} == {"s7@0", "s20@0"}
    assert sum(row["meta"]["hardness"] for row in listed) == pytest.approx(36, abs=0.05)
    bioner_core.write(documents[:4], file)
    assert "at least 10 labelled ones. There are 4." in bioner("hardness", file)[2]
