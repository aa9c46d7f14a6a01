"""Tagging with a trained token model."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from bioner_core.documents import Document, Mention
from bioner_core.methods.consistency import follow_long_forms, vote
from bioner_core.methods.linear import linear
from bioner_core.methods.spans import Candidates, likeliest, spans_to_mentions
from bioner_core.methods.token.decoding import OUTPUTS_PER_TYPE, logits_to_candidates
from bioner_core.methods.token.settings import TokenSettings
from bioner_core.models.encoders import Encoder, load_encoder
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Array, Tensors
from bioner_core.models.subwords import Subwords
from bioner_core.models.tagger import Found, Tagger
from bioner_core.models.weights import HEAD_FILE, read_tensors
from bioner_core.text.mending import mended, with_closing_tag
from bioner_core.text.segments import Segments, segment


class TokenTagger(Tagger):
    def __init__(self, manifest: Manifest, encoder: Encoder, head: Tensors) -> None:
        super().__init__(manifest, memory_bytes=encoder.memory_bytes)
        self._encoder, self._head = encoder, head
        self._settings = TokenSettings.model_validate(manifest.settings)

    def _find_mentions(self, documents: Sequence[Document]) -> Iterable[Found]:
        settings = self._settings
        for segments, groups in self._candidates(documents):
            chosen: Candidates = {}
            for rivals in groups:
                best = likeliest(
                    rivals, threshold=settings.threshold, types_overlap=settings.types_overlap
                )
                chosen |= follow_long_forms(best, segments)
            mentions = spans_to_mentions(chosen, segments, self.manifest.types)
            for mention in mentions if settings.mend_words and "</" in segments.text else ():
                mention.end = with_closing_tag(segments.text, mention.start, mention.end)
            yield Found(mentions)

    def _find_candidates(self, documents: Sequence[Document]) -> Iterable[list[Mention]]:
        for segments, groups in self._candidates(documents):
            candidates = {span: score for rivals in groups for span, score in rivals.items()}
            yield spans_to_mentions(candidates, segments, self.manifest.types)

    def _candidates(
        self, documents: Sequence[Document]
    ) -> Iterator[tuple[Segments, list[Candidates]]]:
        """Each group of types has its own, which no other group's may displace or outvote."""
        settings, types = self._settings, self.manifest.types
        voting = {
            i for i, entity_type in enumerate(types) if entity_type.name not in settings.no_vote
        }
        group_numbers = [settings.group_of(entity_type.name) for entity_type in types]
        texts = [to_words(document, self._encoder.subwords, settings) for document in documents]
        windows = self._encoder.read(texts, max_subwords=settings.max_subwords)
        # A text without words has no windows.
        windows_by_text = groupby(windows, key=lambda window: window.text_index)
        for text in texts:
            found: Candidates = {}
            if text.words:
                _, text_windows = next(windows_by_text)
                logits = [self._logits(window.own_vectors) for window in text_windows]
                found = logits_to_candidates(np.concatenate(logits), text.paragraph_starts)
            groups: list[Candidates] = [{} for _ in range(len(settings.type_groups) + 1)]
            for span, score in found.items():
                groups[group_numbers[span[2]]][span] = score
            weight = settings.vote_weight
            yield text, [vote(rivals, text, weight=weight, types=voting) for rivals in groups]

    def _logits(self, vectors: Array) -> Array:
        logits = linear(vectors, self._head["weight"], self._head["bias"])
        return logits.reshape(len(vectors), -1, OUTPUTS_PER_TYPE)


def to_words(document: Document, subwords: Subwords, settings: TokenSettings) -> Segments:
    """The words that a token model reads, in training and in tagging alike."""
    segments = segment(document)
    return mended(segments, subwords.knows) if settings.mend_words else segments


def load_token_tagger(folder: Path, manifest: Manifest) -> TokenTagger:
    return TokenTagger(manifest, load_encoder(folder, manifest), read_tensors(folder / HEAD_FILE))
