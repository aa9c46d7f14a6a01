import pytest

import bioner_core
from tests import toy


@pytest.mark.slow
def test_fine_tuning_on_diseases_alone_keeps_chemicals_and_the_old_model(bioner, tmp_path, default):
    diseases = ["gout", "asthma", "fever", "anaemia", "migraine"]
    texts = [
        (f"After {days} days the {name} was gone.", name)
        for days in range(2, 6)
        for name in diseases
    ]
    documents = [
        bioner_core.Document(
            text, mentions=[bioner_core.Mention(text.index(name), text.index(" was"), "Disease")]
        )
        for text, name in texts
    ]
    bioner_core.write(documents, data := tmp_path / "diseases.jsonl")
    assert bioner("train", "fine-tune", "--set", f"data={data}", "--set", "name=mine")[0] == 0
    for model in ("mine", "default"):
        assert toy.mentions_found(bioner_core.load(model), "aspirin") == [("aspirin", "Chemical")]
    assert bioner_core.load("default").manifest.sha256 == default.manifest.sha256
    assert bioner_core.load("mine").manifest.sha256 != default.manifest.sha256
