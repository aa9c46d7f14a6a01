"""Tagging with an HGDA model, a sentence at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, pairwise, product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from bioner_core.documents import Document
from bioner_core.methods.consistency import follow_long_forms
from bioner_core.methods.hgda.decoding import decode
from bioner_core.methods.hgda.settings import HgdaSettings
from bioner_core.methods.spans import likeliest, spans_to_mentions
from bioner_core.models.encoders import Encoder, load_encoder
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Array, Tensors
from bioner_core.models.tagger import Found, Tagger
from bioner_core.models.weights import HEAD_FILE, check_weights, read_tensors
from bioner_core.text.segments import Segments, segment

if TYPE_CHECKING:
    from bioner_core.methods.hgda.bilstm import BiLstmEncoder

WordVectors = Callable[[Sequence[Segments]], Iterable[tuple[int, Array]]]
"""Gives each text's word vectors in order, some at a time, with the text's index."""
_BILSTM_WORDS_AT_ONCE = 8000


def transformer_vectors(
    encoder: Encoder, max_subwords: int, texts: Sequence[Segments]
) -> Iterator[tuple[int, Array]]:
    for window in encoder.read(texts, max_subwords=max_subwords, pack=False):
        yield window.text_index, window.own_vectors


def bilstm_vectors(
    encoder: "BiLstmEncoder", texts: Sequence[Segments]
) -> Iterator[tuple[int, Array]]:
    import torch

    for index, text in enumerate(texts):
        words = text.word_texts()
        sentences = [
            words[start:end] for start, end in pairwise([*text.sentence_starts, len(words)])
        ]
        count = 1 + _BILSTM_WORDS_AT_ONCE // max(map(len, sentences), default=1)
        for first in range(0, len(sentences), count):
            with torch.inference_mode():
                vectors = encoder(sentences[first : first + count]).cpu().numpy()
            yield index, vectors


class HgdaTagger(Tagger):
    def __init__(
        self, manifest: Manifest, word_vectors: WordVectors, head: Tensors, *, memory_bytes: int = 0
    ) -> None:
        super().__init__(manifest, memory_bytes=memory_bytes)
        self.word_vectors, self.head = word_vectors, head
        self._entity_bias = HgdaSettings.model_validate(manifest.settings).entity_bias

    def _find_mentions(self, documents: Sequence[Document]) -> Iterable[Found]:
        texts = [segment(document) for document in documents]
        emissions = {
            index: np.concatenate([self._emissions(vectors) for _, vectors in parts])
            for index, parts in groupby(self.word_vectors(texts), key=lambda part: part[0])
        }
        for index, text in enumerate(texts):
            sentences = pairwise([*text.sentence_starts, len(text.words)])
            rows = list(product(sentences, range(len(self.manifest.types))))
            decoded = decode(
                [emissions[index][first:last, label] for (first, last), label in rows],
                [self.head["decoder.transitions"][label] for _, label in rows],
            )
            candidates = {
                (first + start, first + end, label): score
                for ((first, _), label), spans in zip(rows, decoded, strict=True)
                for (start, end), score in spans.items()
            }
            chosen = follow_long_forms(
                likeliest(candidates, threshold=0, types_overlap=False), text
            )
            yield Found(spans_to_mentions(chosen, text, self.manifest.types))

    def _emissions(self, vectors: Array) -> Array:
        scores = np.einsum("wd,ctd->wct", vectors, self.head["decoder.weight"])
        bias = self.head["decoder.bias"] + [0, self._entity_bias, self._entity_bias]
        emissions: Array = scores + bias
        return emissions


def load_hgda_tagger(folder: Path, manifest: Manifest) -> HgdaTagger:
    head = read_tensors(folder / HEAD_FILE)
    if any(name.startswith("encoder.") for name in head):
        from bioner_core.methods.hgda.bilstm import BiLstmEncoder

        check_weights(folder, manifest)
        vectors = partial(bilstm_vectors, BiLstmEncoder.from_stored(head).eval())
        return HgdaTagger(
            manifest, vectors, head, memory_bytes=2 * sum(tensor.nbytes for tensor in head.values())
        )
    encoder = load_encoder(folder, manifest)
    max_subwords = HgdaSettings.model_validate(manifest.settings).max_subwords
    vectors = partial(transformer_vectors, encoder, max_subwords)
    return HgdaTagger(manifest, vectors, head, memory_bytes=encoder.memory_bytes)
