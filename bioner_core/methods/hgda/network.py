"""HGDA's model: an encoder, a decoder of tags, and a classifier of domains."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from bioner_core.learning.base_model import LoadedBase
from bioner_core.learning.packed_encoder import PackedEncoder, lengths_to_mask, padded
from bioner_core.methods.hgda.crf import crf_losses
from bioner_core.methods.hgda.decoding import FORBIDDEN, STATES, TAGS, Spans, decode, spans_to_tags
from bioner_core.methods.hgda.sentences import Sentence
from bioner_core.models.subwords import EncoderInput
from bioner_core.text.windows import plan_windows

Reader = Callable[[Sequence[Sentence]], Tensor]
"""Gives a vector for every word of every sentence, in order."""


class TransformerReader:
    """A word's vector is the maximum over its sub-words, as when the stored model tags."""

    def __init__(self, base: LoadedBase, max_subwords: int) -> None:
        self._encoder = PackedEncoder.caching(base.encoder, base.reference.sha256)
        self._subwords, self._max_subwords = base.subwords, max_subwords
        self._windows: dict[Sentence, list[tuple[EncoderInput, Tensor]]] = {}

    def __call__(self, sentences: Sequence[Sentence]) -> Tensor:
        inputs, slots, first = [], [], 1
        for sentence in sentences:
            for window, words in self.windows(sentence):
                inputs.append(window)
                slots.append(torch.where(words < 0, 0, words + first))
            first += len(sentence)
        pieces = self._encoder(inputs)
        index = torch.cat(slots).to(pieces.device)[:, None].expand_as(pieces)
        pooled = pieces.new_zeros(first, pieces.shape[1])
        return pooled.scatter_reduce(0, index, pieces, "amax", include_self=False)[1:]

    def windows(self, sentence: Sentence) -> list[tuple[EncoderInput, Tensor]]:
        """Each window with its sub-words' word indexes, which are -1 for specials and context."""
        if sentence not in self._windows:
            words, planned = self._subwords.cut(sentence.segments), []
            counts = [len(word.pieces) for word in words]
            for start, end, own_start, own_end in plan_windows(
                counts, [0], max_subwords=self._max_subwords
            ):
                window = self._subwords.window_input(words[start:end])
                word_indexes = [
                    word if own_start <= word < own_end else -1 for word in range(start, end)
                ]
                sizes = np.diff([0, *window.word_edges, len(window.ids)])
                planned.append(
                    (window, torch.from_numpy(np.repeat([-1, *word_indexes, -1], sizes)))
                )
            self._windows[sentence] = planned
        return self._windows[sentence]


class Decoder(nn.Module):
    """A chain of O, B and I for each type."""

    def __init__(self, width: int, chains: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(chains, TAGS, width) * 0.02)
        # Few words are in a mention. Starting from that spares the encoder a violent first step.
        self.bias = nn.Parameter(torch.tensor([0.0, -3.0, -3.0]).repeat(chains, 1))
        self.transitions = nn.Parameter(torch.zeros(chains, STATES, STATES))

    def forward(self, words: Tensor) -> Tensor:
        scores = functional.linear(words, self.weight.flatten(0, 1), self.bias.flatten())
        return scores.float().view(len(words), -1, TAGS)

    def moves(self) -> Tensor:
        """The transition scores."""
        # Padding goes from edge to edge, which must stay free.
        free = torch.ones(STATES, STATES, device=self.transitions.device)
        free[-1, -1] = 0
        return self.transitions * free


class ModelOutput(NamedTuple):
    """The model's losses on some sentences, and a row for each sentence and labelled type."""

    tagging: Tensor
    domain: Tensor
    emissions: Tensor
    lengths: list[int]
    transitions: Tensor

    def spans(self, entity_bias: float = 0) -> list[Spans]:
        emissions = self.emissions.cpu().numpy() + np.array([0, entity_bias, entity_bias])
        chains = [row[:length] for row, length in zip(emissions, self.lengths, strict=True)]
        return decode(chains, list(self.transitions.cpu().numpy()))


class SentenceModel(nn.Module):
    def __init__(
        self,
        encoder: nn.Module,
        read: Reader,
        decoder: Decoder,
        *,
        domains: int,
        crf: bool,
        dropout: float,
        domain_weight: float,
    ) -> None:
        """`domain_weight` is lambda, and is negative for an adversarial classifier."""
        super().__init__()
        self.encoder, self.decoder, self.dropout = encoder, decoder, nn.Dropout(dropout)
        self.classifier = nn.Linear(decoder.weight.shape[-1], domains) if domains else None
        self._read, self._crf, self._domain_weight = read, crf, domain_weight
        decoder.transitions.requires_grad_(crf)

    def forward(
        self, sentences: Sequence[Sentence], chains: Mapping[str, int], domain: int = 0
    ) -> ModelOutput:
        """The gradient of `tagging + domain` is the paper's for all three groups of parameters."""
        words = self.dropout(self._read(sentences))
        mask = lengths_to_mask([len(sentence) for sentence in sentences], words.device)
        rows = [
            (index, name)
            for index, sentence in enumerate(sentences)
            for name in chains
            if name in sentence.spans
        ]
        places, row_chains = [index for index, _ in rows], [chains[name] for _, name in rows]
        emissions = padded(self.decoder(words), mask)[places, :, row_chains]
        gold = [spans_to_tags(sentences[index].spans[name], mask.shape[1]) for index, name in rows]
        tags, is_word = torch.from_numpy(np.stack(gold)).to(words.device), mask[places]
        transitions = self.decoder.moves()[row_chains]
        if self._crf:
            allowed = transitions + transitions.new_tensor(FORBIDDEN)
            tagging = crf_losses(emissions, tags, is_word, allowed).mean()
        else:
            tagging = functional.cross_entropy(emissions[is_word], tags[is_word])
        lengths = [len(sentences[index]) for index in places]
        domain_loss = self._domain_loss(words, mask, domain)
        return ModelOutput(tagging, domain_loss, emissions.detach(), lengths, transitions.detach())

    def _domain_loss(self, words: Tensor, mask: Tensor, domain: int) -> Tensor:
        if self.classifier is None:
            return words.new_zeros(())
        means = padded(words, mask).sum(1) / mask.sum(1, keepdim=True)
        # The same values, but only the encoder's gradient is multiplied by lambda.
        means = means.detach() + self._domain_weight * (means - means.detach())
        scores = self.classifier(means).float()
        return functional.cross_entropy(
            scores, mask.new_full((len(mask),), domain, dtype=torch.long)
        )
