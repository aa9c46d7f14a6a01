"""From windows and the types that they are paired with, to a training batch."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from random import Random

import torch
from torch.nn.utils.rnn import pad_sequence

from bioner_core.errors import ModelError
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.examples import Example, Span
from bioner_core.methods.openbioner.network import IGNORED
from bioner_core.methods.openbioner.passes import Pieces, negative_pass, positive_pass
from bioner_core.methods.openbioner.settings import OpenBioNerTraining
from bioner_core.methods.openbioner.wordings import DescribedType, excluding
from bioner_core.models.subwords import EncoderInput, Subwords
from bioner_core.models.torch_encoder import Batch, windows_to_batch


class Batcher:
    def __init__(
        self,
        subwords: Subwords,
        types: Sequence[DescribedType],
        unseen: Mapping[Dataset, frozenset[int]],
        label_count: int,
        settings: OpenBioNerTraining,
    ) -> None:
        """`unseen` has, for each data set, the labels whose mentions teach nothing."""
        self._subwords, self._types, self._unseen = subwords, types, unseen
        self._label_count, self._settings = label_count, settings
        self._negative = self._cut(settings.negative_description)
        self._hidden = _placeholder(subwords) if settings.entity_masking else 0

    def batch(self, examples: Sequence[Example], random: Random) -> Batch:
        passes: list[EncoderInput] = []
        rows, targets = [], []
        is_labelled = torch.zeros(len(examples), self._label_count, dtype=torch.bool)
        for index, example in enumerate(examples):
            example_passes, classes = self._passes(example, random)
            rows.append(torch.arange(len(passes), len(passes) + len(example_passes)))
            passes += example_passes
            targets.append(self._targets(example, classes))
            unseen = self._unseen[example.text.dataset]
            is_labelled[index, [*set(example.text.gold_labels) - unseen]] = True
        labels, all_labels, joins = pad_sequence(targets, True, IGNORED).unbind(-1)
        return windows_to_batch(passes) | {
            "passes": pad_sequence(rows, True, -1),
            "labels": labels,
            "all_labels": all_labels,
            "joins": joins,
            "is_labelled": is_labelled,
        }

    def _passes(self, example: Example, random: Random) -> tuple[list[EncoderInput], list[int]]:
        """The negative pass and each type's, with each word's class."""
        settings, classes, descriptions = self._settings, [0] * len(example.words), []
        for number, index in enumerate(example.types, start=1):
            description, spans = self._described(self._types[index], example, random)
            descriptions.append(self._cut(description))
            for span in spans:
                classes[span.start : span.end] = [number] * (span.end - span.start)
        window = Pieces.of_words(example.words)
        length = None
        if settings.cut_negative:
            length = len(window.ids) + random.randint(0, len(self._negative.ids) + 2)
        passes = [negative_pass(self._subwords, window, self._negative, length=length)]
        masked = random.random() < settings.entity_masking
        by_piece = [
            label for label, word in zip(classes, example.words, strict=True) for _ in word.pieces
        ]
        for number, description_pieces in enumerate(descriptions, start=1):
            hidden = range(1, len(descriptions) + 1) if settings.mask_every_pass else (number,)
            ids = tuple(
                self._hidden if masked and label in hidden else piece
                for piece, label in zip(window.ids, by_piece, strict=True)
            )
            shown = window._replace(ids=ids)
            passes.append(positive_pass(self._subwords, shown, description_pieces))
        return passes, classes

    def _described(
        self, described: DescribedType, example: Example, random: Random
    ) -> tuple[str, list[Span]]:
        """A description, and the window's mentions that answer to it."""
        spans = [span for span in example.spans if span.label in described.labels]
        if not self._settings.vary_descriptions:
            return described.wordings[0], spans
        description = described.varied(random)
        unseen = self._unseen[example.text.dataset]
        seen = [span for span in example.spans if span.label not in unseen]
        if seen and random.random() < self._settings.exclusion_rate:
            names = {span: self._mention_text(example, span) for span in seen}
            first = names[random.choice(spans or seen)]
            excluded = {first, *random.choices([*names.values()], k=random.randint(0, 1))}
            if not any(name in description.lower() for name in excluded):
                description = excluding(description, sorted(excluded), random)
                spans = [span for span in spans if names[span] not in excluded]
        return description, spans

    def _targets(self, example: Example, classes: list[int]) -> torch.Tensor:
        """For each sub-word: its class, its label among all, and whether it joins the last word."""
        unseen = self._unseen[example.text.dataset]
        words = torch.tensor([[label, 0, IGNORED] for label in classes] + [[0, 0, IGNORED]])
        for start, end, label, _ in example.spans:
            words[start:end, 1] = 1 + label
            words[start + 1 : end, 2] = 1
            words[[start, end], 2] = 0
        for start, end, label, _ in example.spans:
            if label in unseen:
                words[start:end] = words[end, 2] = IGNORED
        counts = [len(word.pieces) for word in example.words]
        pieces = words[:-1].repeat_interleave(torch.tensor(counts), dim=0)
        is_continuation = torch.ones(len(pieces), dtype=torch.bool)
        is_continuation[list(accumulate(counts[:-1]))] = False
        pieces[is_continuation, 2] = IGNORED
        return pieces

    def _mention_text(self, example: Example, span: Span) -> str:
        ids = Pieces.of_words(example.words[span.start : span.end]).ids
        return str(self._subwords.tokenizer.decode(ids)).lower()

    def _cut(self, description: str) -> Pieces:
        pieces = Pieces.of_text(description, self._subwords)
        return pieces.first(self._settings.description_subwords)


def _placeholder(subwords: Subwords) -> int:
    for token in ("[unused1]", "[MASK]", "<mask>"):
        if (piece := subwords.tokenizer.token_to_id(token)) is not None:
            return int(piece)
    raise ModelError("The base has no token to hide a mention with. Set entity_masking to 0.")
