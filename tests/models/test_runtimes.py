import json
import shutil

import numpy as np
import pytest
import torch

import bioner_core
from bioner_core import BionerError, Document
from bioner_core.models import weights
from bioner_core.models.cache import ModelCache
from bioner_core.models.card import card_markdown
from bioner_core.models.encoders import Encoder, read_subwords
from bioner_core.models.manifest import Manifest
from bioner_core.models.onnx_runtime import OnnxRuntime
from bioner_core.models.registry import find_model
from bioner_core.models.torch_encoder import WordEncoder
from bioner_core.models.torch_runtime import TorchRuntime
from bioner_core.text.segments import segment
from bioner_ui.web.page import examples
from tests import toy

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=needs_gpu)])
def test_onnx_and_pytorch_give_the_same_word_vectors(device):
    folder = find_model("default")
    stored = weights.read_encoder(folder, Manifest.read(folder))
    config = json.loads((folder / weights.CONFIG_FILE).read_bytes())
    texts = [segment(document) for document in examples().values()]

    def vectors(runtime):
        windows = list(Encoder(read_subwords(folder), runtime).read(texts, max_subwords=126))
        rows = np.concatenate([window.vectors for window in windows])
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    quick = vectors(OnnxRuntime(config, stored))
    exact = vectors(TorchRuntime.placed(WordEncoder.from_stored(config, stored), device))
    similarities = (quick * exact).sum(axis=1)
    assert similarities.mean() > 0.99
    assert np.median(similarities) > np.quantile((quick * np.roll(exact, 1, 0)).sum(axis=1), 0.9)


@pytest.fixture
def copied(tiny_model, private_home):
    return shutil.copytree(tiny_model, private_home / "models" / "mine")


def test_a_trained_model_loads_by_name_or_folder(copied):
    for model in ("mine", copied, str(copied)):
        assert toy.mentions_found(bioner_core.load(model), "We gave aspirin daily.") == [
            ("aspirin", "Chemical")
        ]


def test_an_unknown_model_lists_the_known_ones(copied):
    with pytest.raises(BionerError, match=r"no model 'mien'.*default.*mine"):
        bioner_core.load("mien")


def test_damaged_weights_are_refused(copied):
    with (copied / weights.ENCODER_FILE).open("r+b") as file:
        file.truncate(2000)
    with pytest.raises(BionerError, match="do not match its manifest"):
        bioner_core.load("mine")


def test_a_model_from_a_newer_release_says_so(copied):
    (copied / "manifest.json").write_text('{"format_version": 99}')
    with pytest.raises(BionerError, match="newer BioNER Workbench"):
        bioner_core.load("mine")


def test_the_cache_forgets_the_least_recent_model_when_over_budget(copied, tiny_model):
    roomy, tight = ModelCache(), ModelCache(max_bytes=1)
    first = [cache.get("mine") for cache in (roomy, tight)]
    for cache in (roomy, tight):
        cache.get(str(tiny_model))
    assert roomy.get("mine") is first[0]
    assert tight.get("mine") is not first[1]


def test_a_users_names_stay_text_on_a_card():
    types = [bioner_core.EntityType("<img src=x>", "[a](http://b) | *c*")]
    card = card_markdown(Manifest(name="x", method="token", types=types))
    assert not any(markup in card for markup in ("<img", "[a]", "*c*", "http://"))


def hub_model(folder, labels, answer):
    """A real classifier whose every piece gets `answer(piece's id)`."""
    import transformers

    toy.save_bert(folder, "BertForTokenClassification", id2label=dict(enumerate(labels)))
    model = transformers.AutoModelForTokenClassification.from_pretrained(folder)
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            parameter.fill_(1.0 if "LayerNorm.weight" in name else 0.0)
        for piece, row in enumerate(model.bert.embeddings.word_embeddings.weight):
            row[answer(piece)] = 1
        model.classifier.weight.copy_(torch.eye(len(labels), 32))
    model.save_pretrained(folder)
    return bioner_core.load(f"hf:{folder}")


@pytest.mark.parametrize("answer", [lambda piece: 1, lambda piece: 1 + piece % 3])
def test_a_hub_model_gives_a_word_one_decision_whatever_its_pieces_say(tmp_path, answer):
    tagger = hub_model(tmp_path, ["O", "B-Drug", "I-Drug", "B-Gene"], answer)
    assert [text for text, _ in toy.mentions_found(tagger, "pembrolizumab")] == ["pembrolizumab"]


def test_a_hub_model_reads_past_its_own_length_and_may_lack_prefixes(tmp_path):
    import transformers

    gout = transformers.AutoTokenizer.from_pretrained(toy.save_bert(tmp_path)).vocab["gout"]
    tagger = hub_model(tmp_path, ["O", "ILLNESS"], lambda piece: int(piece == gout))
    (document,) = tagger.tag([Document("we saw " * 600 + "gout")])
    assert [(mention.start, mention.text, mention.type) for mention in document.mentions] == [
        (4200, "gout", "ILLNESS")
    ]


def test_a_hub_model_without_a_classifier_is_refused(tiny_base):
    with pytest.raises(BionerError, match="not trained for token classification"):
        bioner_core.load(f"hf:{tiny_base}")


def test_a_hub_model_that_cannot_be_fetched_says_what_to_check():
    with pytest.raises(BionerError, match="Check the name, and that this computer is online"):
        bioner_core.load("hf:nobody/nothing")
