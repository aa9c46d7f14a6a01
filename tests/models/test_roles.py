import pytest

import bioner_core
from bioner_core import BionerError, Document, Mention

TAGGED = Document(
    "Aspirin blocks COX-2.", mentions=[Mention(0, 7, "Chemical"), Mention(15, 20, "Gene")]
)


@pytest.mark.parametrize(
    ("name", "works", "refusal_to_tag"),
    [
        ("default", {"tag", "stream"}, None),
        ("chemprot", {"relate"}, "then use bioner relate"),
        ("selector", {"select"}, "Use --selector selector"),
    ],
)
def test_a_model_answers_its_own_calls_and_says_what_to_use_for_the_others(
    name, works, refusal_to_tag
):
    model = bioner_core.load(name)
    assert isinstance(model, bioner_core.Tagger) == ("tag" in works)
    refusals = {
        "tag": refusal_to_tag,
        "stream": refusal_to_tag,
        "relate": "Use associations or chemprot",
        "select": "is not a selector",
    }
    for call, refusal in refusals.items():
        if call in works:
            assert [document.text for document in getattr(model, call)(TAGGED)] == [TAGGED.text]
        else:
            with pytest.raises(BionerError, match=refusal):
                getattr(model, call)(TAGGED)
