"""Tagging from descriptions. Passes are cached, so a reworded type reruns only its own."""

import copy
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby, islice
from pathlib import Path
from threading import Lock
from typing import NamedTuple, Self

import numpy as np
from cachetools import LRUCache

from bioner_core.documents import Document, EntityType
from bioner_core.errors import InputError, LimitError
from bioner_core.limits import Limits
from bioner_core.methods.consistency import follow_long_forms
from bioner_core.methods.openbioner.decoding import outputs_to_spans
from bioner_core.methods.openbioner.passes import Pieces, negative_pass, positive_pass
from bioner_core.methods.openbioner.settings import OpenBioNerSettings
from bioner_core.methods.spans import spans_to_mentions
from bioner_core.models.encoders import Encoder, load_encoder
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Array, Tensors
from bioner_core.models.subwords import EncoderInput
from bioner_core.models.tagger import Found, Tagger
from bioner_core.models.weights import HEAD_FILE, read_tensors
from bioner_core.text.segments import Segments, segment
from bioner_core.text.windows import plan_windows

NEGATIVE_TYPE = "NEG"
"""A type of this name gives the negative description, as it does in the authors' code."""
_PASSES_AT_ONCE = 256
_CACHE_BYTES = 64_000_000
_CACHE_ENTRY_BYTES = 300
# No description within the limit has more, so a longer one is refused without being tokenised.
_MAX_DESCRIPTION_CHARS = 20_000


class _Window(NamedTuple):
    text_index: int
    pieces: Pieces
    deciding: list[int]
    """The first piece of each word that this window decides."""


class OpenBioNerTagger(Tagger):
    def __init__(self, manifest: Manifest, encoder: Encoder, head: Tensors) -> None:
        super().__init__(manifest, memory_bytes=encoder.memory_bytes + _CACHE_BYTES)
        self._encoder, self._head = encoder, head
        self.settings = OpenBioNerSettings.model_validate(manifest.settings)
        self._cache: LRUCache[bytes, Array] = LRUCache(
            _CACHE_BYTES, lambda outputs: outputs.nbytes + _CACHE_ENTRY_BYTES
        )
        self._lock = Lock()

    @property
    def relative_work(self) -> float:
        window = 0.75 * self.settings.max_subwords if self.settings.pack_sentences else 35
        sizes = (
            self.description_size(entity_type.description) for entity_type in self.manifest.types
        )
        return 1 + sum(1 + size / window for size in sizes)

    def description_size(self, description: str) -> int:
        """In sub-words, of which `settings.description_subwords` fit."""
        if len(description) > _MAX_DESCRIPTION_CHARS:
            return len(description) // 4
        return len(Pieces.of_text(description, self._encoder.subwords).ids)

    def check_description(self, entity_type: EntityType) -> None:
        size = self.description_size(entity_type.description)
        limit = self.settings.description_subwords
        if not size:
            raise InputError(
                f"“{entity_type.name}” has no description. The model reads that, and not the name."
            )
        if size > limit:
            raise LimitError(
                f"The description of “{entity_type.name}” is too long: about {size:,} sub-words, "
                f"where {limit} fit. Shorten it."
            )

    def _for_types(self, types: list[EntityType]) -> Self:
        """A tagger for these types, which shares this one's encoder and cache."""
        Limits.from_environment().check("types", len(types), f"A set of {len(types):,} types")
        for entity_type in types:
            self.check_description(entity_type)
        other = copy.copy(self)
        wanted = [entity_type for entity_type in types if entity_type.name != NEGATIVE_TYPE]
        if not wanted:
            raise InputError(f"{NEGATIVE_TYPE} describes what is no entity. Add a type to find.")
        other.manifest = self.manifest.model_copy(update={"types": wanted})
        for negative in (
            entity_type.description for entity_type in types if entity_type.name == NEGATIVE_TYPE
        ):
            other.settings = self.settings.model_copy(update={"negative_description": negative})
        return other

    def _find_mentions(self, documents: Sequence[Document]) -> Iterable[Found]:
        texts = [segment(document) for document in documents]
        by_text = groupby(self.word_outputs(texts), key=lambda read: read[0])
        for text in texts:
            spans = {}
            if text.words:
                _, windows = next(by_text)
                outputs = np.concatenate([window_outputs for _, window_outputs in windows])
                spans = follow_long_forms(outputs_to_spans(outputs, text, self.settings), text)
            yield Found(spans_to_mentions(spans, text, self.manifest.types))

    def word_outputs(self, texts: Sequence[Segments]) -> Iterator[tuple[int, Array]]:
        """For each window, its text's index, and the heads' outputs as [words, passes, heads]."""
        subwords = self._encoder.subwords
        negative = Pieces.of_text(self.settings.negative_description, subwords)
        negative = negative.first(self.settings.description_subwords)
        described = [
            Pieces.of_text(entity_type.description, subwords) for entity_type in self.manifest.types
        ]
        windows = chain.from_iterable(map(self._windows, range(len(texts)), texts))
        while group := list(islice(windows, max(1, _PASSES_AT_ONCE // (1 + len(described))))):
            passes = []
            for window in group:
                passes.append(negative_pass(subwords, window.pieces, negative))
                passes += [
                    positive_pass(subwords, window.pieces, description) for description in described
                ]
            outputs = iter(self._outputs(passes))
            for window in group:
                stacked = np.stack(list(islice(outputs, 1 + len(described))), axis=1)
                yield window.text_index, stacked[window.deciding]

    def _windows(self, index: int, text: Segments) -> Iterator[_Window]:
        words = self._encoder.subwords.cut(text)
        counts = [len(word.pieces) for word in words]
        for start, end, own_start, own_end in plan_windows(
            counts,
            text.sentence_starts,
            max_subwords=self.settings.max_subwords,
            pack=self.settings.pack_sentences,
        ):
            firsts = list(accumulate(counts[start:end], initial=0))
            deciding = firsts[own_start - start : own_end - start]
            yield _Window(index, Pieces.of_words(words[start:end]), deciding)

    def _outputs(self, passes: list[EncoderInput]) -> list[Array]:
        """The head's outputs for each pass. They are cached, so only an edited type is rerun."""
        keys = [
            hashlib.blake2b(repr(encoder_input).encode(), digest_size=16).digest()
            for encoder_input in passes
        ]
        with self._lock:
            outputs = {key: self._cache[key] for key in keys if key in self._cache}
        new = {
            key: encoder_input
            for key, encoder_input in zip(keys, passes, strict=True)
            if key not in outputs
        }
        vectors = self._encoder.runtime.word_vectors(list(new.values()))
        for (key, encoder_input), rows in zip(new.items(), vectors, strict=True):
            pieces = rows[1 : len(encoder_input.word_edges)]
            outputs[key] = np.einsum("pd,hd->ph", pieces, self._head["weight"]) + self._head["bias"]
        with self._lock:
            self._cache.update({key: outputs[key] for key in new})
        return [outputs[key] for key in keys]


def load_openbioner_tagger(folder: Path, manifest: Manifest) -> OpenBioNerTagger:
    head = read_tensors(folder / HEAD_FILE)
    return OpenBioNerTagger(manifest, load_encoder(folder, manifest), head)
