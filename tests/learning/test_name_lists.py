"""Name lists as an encoder's input, from the marks to a saved and fine-tuned model."""

from random import Random

import pytest

import bioner_core
from bioner_core import Document, Mention
from bioner_core.learning import base_model
from bioner_core.models.name_lists import NameList, NameLists
from bioner_core.models.packing import export_model, import_model
from bioner_core.text.segments import segment
from bioner_core.text.spelling import word_key
from tests import toy

LISTS = NameLists.of_keys(
    {
        "mcf7": NameList.CELL_LINE,
        "lungcancer": NameList.DISEASE,
        "lung": NameList.GENE_OTHER_NAME,
        "ina": NameList.GENE_SYMBOL,
        "statin": NameList.CHEMICAL,
    }
)


def continuing(name_list):
    return name_list.value << len(NameList)


@pytest.mark.parametrize(
    ("text", "marks"),
    [
        ("MCF7", [NameList.CELL_LINE]),
        ("(Mcf-7)", [0, NameList.CELL_LINE, *[continuing(NameList.CELL_LINE)] * 2, 0]),
        ("MCF-70", [0, 0, 0]),
        (
            "lung cancers",
            [NameList.DISEASE | NameList.GENE_OTHER_NAME, continuing(NameList.DISEASE)],
        ),
        ("statins nystatin", [NameList.CHEMICAL, 0]),
        ("in a INA", [0, 0, NameList.GENE_SYMBOL]),
    ],
)
def test_a_word_is_marked_where_it_begins_or_continues_a_listed_name(text, marks):
    assert LISTS.marks(list(map(word_key, segment(Document(text)).word_texts()))) == marks


# Random strings, so that nothing but the list tells a drug from any other word.
WORDS = ["".join(Random(seed).choices("bcdfghjklmnpqrstvwxz", k=4)) for seed in range(400)]
DRUGS, SEEN, UNSEEN = set(WORDS[::2]), WORDS[:380], WORDS[380:]


def write_corpus(path):
    documents = [
        Document(
            f"We gave {word} daily.",
            mentions=[Mention(8, 12, "Chemical")] if word in DRUGS else [],
            labelled_types=["Chemical"],
        )
        for word in SEEN
    ]
    bioner_core.write(documents, path)
    return path


def drugs_found(model):
    tagged = bioner_core.load(model).tag(f"We gave {word} daily." for word in UNSEEN)
    return {mention.text for document in tagged for mention in document.mentions}


@pytest.fixture(scope="module")
def listed_model(tiny_base, made_once):
    def train(home):
        corpus = write_corpus(home / "drugs.jsonl")
        return toy.train(tiny_base, corpus, name="listed", name_lists=True, epochs=3)

    with pytest.MonkeyPatch.context() as patch:
        lists = NameLists.of_keys(dict.fromkeys(DRUGS, NameList.CHEMICAL))
        patch.setattr(base_model, "bundled_name_lists", lambda: lists)
        return made_once("listed", train)


def test_a_model_finds_listed_names_that_it_never_saw(listed_model):
    assert drugs_found(listed_model) == DRUGS & {*UNSEEN}


def test_a_fine_tuned_model_carries_the_lists_of_its_base(listed_model, tmp_path, monkeypatch):
    monkeypatch.setattr(base_model, "bundled_name_lists", lambda: LISTS)
    corpus = write_corpus(tmp_path / "drugs.jsonl")
    tuned = toy.train(listed_model, corpus, name="tuned", epochs=0.3, learning_rate=1e-4)
    export_model(str(tuned), tmp_path / "tuned.zip")
    assert drugs_found(import_model(tmp_path / "tuned.zip", "copy")) == DRUGS & {*UNSEEN}
