import pytest
import torch

from bioner_core.formats.reading import with_labelled_types
from bioner_core.methods.hgda.decoding import OUTSIDE
from bioner_core.methods.hgda.first_fit import fit_decoder
from bioner_core.methods.hgda.network import Decoder
from bioner_core.methods.hgda.sentences import labelled_sentences
from bioner_core.methods.hgda.settings import HgdaTraining
from tests.hgda.helpers import ORGANS, organ_sentences

# The background text has both words. One is a little like an organ, and the other is just like one.
VECTORS = dict.fromkeys(ORGANS, (1, 0, 0)) | {"Zebrafish": (0.4, 1, 0), "Mosquitoes": (1, 0, 1)}


def read(sentences):
    words = (word for sentence in sentences for word in sentence.segments.word_texts())
    return torch.tensor([VECTORS.get(word, (0, 0, 0)) for word in words], dtype=torch.float32)


def chances_of_a_mention(background_weight):
    sentences = labelled_sentences(with_labelled_types(organ_sentences(6)), id)
    settings = HgdaTraining(decoder_penalty=0.5, background_weight=background_weight)
    fit_decoder(decoder := Decoder(3, 1), read, sentences, {"Organ": 0}, settings)
    outside = decoder(torch.tensor([*VECTORS.values()])).softmax(-1)[:, 0, OUTSIDE]
    return dict(zip(VECTORS, (1 - outside).tolist(), strict=True))


def test_background_text_counts_against_a_doubtful_word_but_not_a_likely_mention():
    alone, with_background = chances_of_a_mention(0), chances_of_a_mention(1)
    assert min(alone["liver"], with_background["liver"]) > 0.8
    assert with_background["Zebrafish"] < alone["Zebrafish"] / 2
    assert with_background["Mosquitoes"] == pytest.approx(with_background["liver"], abs=0.01)
