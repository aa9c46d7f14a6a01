import json

import numpy as np
import pytest

import bioner_core
from bioner_core import Document, EntityType
from bioner_core.errors import InputError
from bioner_core.models.tagger import for_types
from bioner_core.text.segments import segment
from tests import toy

TEXT = "We saw fever after folic acid. Then gout and asthma came back."
THREE = toy.DESCRIPTIONS | {"Other": "nothing else"}


@pytest.fixture
def tagger(tiny_zero_shot):
    return bioner_core.load(tiny_zero_shot)


def outputs(tagger, types, *texts):
    windows = for_types(tagger, types).word_outputs(
        [segment(Document(text)) for text in (TEXT, *texts)]
    )
    return np.concatenate([rows for index, rows in windows if index == 0])


def test_order_names_and_other_texts_change_no_score(tiny_zero_shot):
    def fresh(*arguments):
        return outputs(bioner_core.load(tiny_zero_shot), *arguments)

    expected = fresh(THREE)
    assert np.array_equal(fresh(dict(reversed(THREE.items()))), expected[:, [0, 3, 2, 1]])
    assert np.array_equal(fresh(dict(zip("xyz", THREE.values(), strict=True))), expected)
    assert np.array_equal(fresh(THREE, "Here " * 400, "", "gout"), expected)


def test_a_new_wording_encodes_only_its_own_type(tagger, monkeypatch):
    runtime, encoded = tagger._encoder.runtime, []
    encode = runtime.word_vectors
    monkeypatch.setattr(
        runtime, "word_vectors", lambda passes: encoded.append(len(passes)) or encode(passes)
    )
    for types in (THREE, THREE | {"Other": "we gave"}, THREE):
        tagger.tag(TEXT, types=types)
    assert encoded == [2 * 4, 2, 0]


def test_a_type_named_neg_is_the_negative_description(tagger):
    plain, described = outputs(tagger, THREE), outputs(tagger, THREE | {"NEG": "we saw"})
    assert np.array_equal(plain[:, 1:], described[:, 1:])
    assert not np.allclose(plain[:, 0], described[:, 0])


@pytest.mark.parametrize(
    "text", ["", " \n", "\u200b\x00", "gout" * 999, "😀 gout\u200b. " + "fever, " * 300]
)
def test_any_text_gives_mentions_within_it(tagger, text):
    first, second = tagger.tag([text, "We saw gout after aspirin."])
    assert all(
        mention.text == text[mention.start : mention.end] and 0 < mention.score <= 1
        for mention in first.mentions
    )
    assert [mention.text for mention in second.mentions] == ["gout", "aspirin"]


def test_types_come_in_any_form(tagger, tmp_path):
    described = {"Illness": toy.DESCRIPTIONS["Disease"]}
    records = [{"name": "Illness", "description": described["Illness"]}]
    file = toy.write_types(tmp_path / "types.json", described)
    for types in (described, records, [EntityType(**records[0])], file, tmp_path / "types.json"):
        (document,) = tagger.tag("We gave aspirin daily. We saw gout after aspirin.", types=types)
        assert ([mention.text for mention in document.mentions], document.labelled_types) == (
            ["gout"],
            ["Illness"],
        )
    assert [entity_type.name for entity_type in tagger.manifest.types] == ["Chemical", "Disease"]


@pytest.mark.parametrize(
    ("types", "message"),
    [
        ({"A": "gout", "B": " \u00a0"}, "“B” has no description"),
        ({"Long": "gout " * 151}, "“Long” is too long: about 151 sub-words, where 150 fit"),
        ({"Huge": "gout " * 10**6}, "“Huge” is too long"),
        ([EntityType("Drug", "a"), EntityType("drug ", "b")], "Two types are named “drug”"),
        ({f"T{number}": "gout" for number in range(51)}, "51 types is over the limit of 50 types"),
        ([], "at least one type"),
        (["Drug"], "Type 1 needs a “name” and a “description”"),
        ({" ": "gout"}, "Type 1 has no name"),
        ({"NEG": "gout"}, "Add a type to find"),
        ("no-such-file.json", "no such file"),
    ],
)
def test_types_that_cannot_be_used_are_named_before_any_text_is_read(tagger, types, message):
    with pytest.raises(InputError, match=message):
        tagger.stream(iter(()), types=types)


def test_a_model_with_fixed_types_says_what_to_use(default):
    with pytest.raises(InputError, match="use the model zero-shot"):
        default.tag("gout", types={"A": "gout"})


def test_the_command_line_tags_and_scores_with_a_types_file(bioner, tiny_zero_shot, tmp_path):
    (types := tmp_path / "types.csv").write_text(
        f"\ufeffMy types\r\nName;Description\r\n\r\nDisease;{toy.DESCRIPTIONS['Disease']}\r\n"
    )
    model = ["--model", tiny_zero_shot, "--types", types]
    _, output, _ = bioner("tag", "--text", "We saw gout after aspirin.", *model)
    assert [mention["text"] for mention in json.loads(output)["mentions"]] == ["gout"]
    _, output, _ = bioner(
        "evaluate", toy.write_corpus(tmp_path / "gold.jsonl", 9, seed=3), *model, "--json"
    )
    assert {name: score["f1"] for name, score in json.loads(output)["types"].items()} == {
        "Chemical": 0,
        "Disease": 1,
    }
