"""Training a token model on several corpora, learning from each only the types that it labels."""

from collections.abc import Sequence
from itertools import pairwise
from random import Random

import numpy as np
import torch
from pydantic import Field

from bioner_core.learning.augment import Augmenter, AugmentSettings
from bioner_core.learning.examples import Example, Labels, cut_documents
from bioner_core.learning.task import WindowTask
from bioner_core.learning.training_setup import TrainingSetup
from bioner_core.methods.token.decoding import OUTPUTS_PER_TYPE
from bioner_core.methods.token.network import TokenNetwork
from bioner_core.methods.token.settings import TokenSettings
from bioner_core.methods.token.tagger import TokenTagger, to_words
from bioner_core.methods.token.type_groups import group_types
from bioner_core.models.encoders import Encoder
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Array, Tensors
from bioner_core.models.torch_encoder import Batch, windows_to_batch


class TokenTraining(TokenSettings, AugmentSettings):
    dropout: float = Field(0.1, ge=0, lt=1, description="Dropout before the head.")
    teacher_weight: float = Field(1.0, ge=0, description="The weight of the teachers' labels.")
    known_type_rate: float = Field(
        1, ge=0, le=1, description="The share of the head's learning rate for the base's types."
    )
    learn_groups: bool = Field(False, description="Add new types to type_groups as the data shows.")


class TokenTask(WindowTask):
    StoredSettings = TokenSettings

    def __init__(self, setup: TrainingSetup, settings: TokenTraining) -> None:
        super().__init__(setup, settings)
        self._settings = settings
        self._labels = Labels.of(setup)
        self.types = self._labels.types
        if settings.learn_groups:
            settings.type_groups = self.stored_settings["type_groups"] = self._learnt_groups()
        self._groups = [
            index if settings.types_overlap else settings.group_of(entity_type.name)
            for index, entity_type in enumerate(self.types)
        ]
        self.texts = cut_documents(
            setup,
            self._labels,
            settings.max_subwords,
            nested=False,
            groups=self._groups,
            to_words=lambda document: to_words(document, self.subwords, settings),
        )
        self._augmenter = Augmenter(setup, self._labels, self.texts, settings)
        self._rivals = np.equal.outer(self._groups, self._groups)
        self._corpora_with_conventions = list(
            dict.fromkeys(
                dataset.family for dataset in setup.datasets if dataset.data.own_conventions
            )
        )
        self.network = TokenNetwork(
            setup.base.encoder,
            len(self._labels),
            dropout=settings.dropout,
            conventions=len(self._corpora_with_conventions),
        )
        self._keep_head(setup)
        self._report_overlaps(setup)

    def _learnt_groups(self) -> list[list[str]]:
        known = [entity_type.name for entity_type in self.setup.base_types]
        known_groups = [
            [name for name in known if self._settings.group_of(name) == number]
            for number in range(len(self._settings.type_groups) + 1)
        ]
        new = [entity_type.name for entity_type in self.types if entity_type.name not in known]
        documents = [document for dataset in self.setup.datasets for document in dataset.documents]
        # The first group goes unlisted, so that a later training's new types join it by default.
        return group_types(known_groups, new, documents)[1:]

    def _keep_head(self, setup: TrainingSetup) -> None:
        """The base's types come first in ours, and start from its head."""
        if not setup.base.manifest or not setup.base_types:
            return
        kept = [setup.base.manifest.types.index(entity_type) for entity_type in setup.base_types]
        rows = [
            OUTPUTS_PER_TYPE * index + output
            for index in kept
            for output in range(OUTPUTS_PER_TYPE)
        ]
        weight, bias = (torch.tensor(setup.base.head[name][rows]) for name in ("weight", "bias"))
        self.network.start_from(weight, bias, rate=self._settings.known_type_rate)

    def _report_overlaps(self, setup: TrainingSetup) -> None:
        count = 0
        for text in self.texts:
            gold = [
                span
                for span in text.spans
                if span.label in text.gold_labels and span.probability == 1
            ]
            gold.sort(key=lambda span: self._groups[span.label])
            count += sum(
                later.start < first.end and self._groups[later.label] == self._groups[first.label]
                for first, later in pairwise(gold)
            )
        if count:
            setup.notify(
                f"Mentions that overlap one of another type: {count:,}. The model will give only "
                "one of each pair, unless you add --set types_overlap=true"
            )

    def collate(self, examples: Sequence[Example], random: Random) -> Batch:
        examples = [self._augmenter.varied(example, random) for example in examples]
        batch = windows_to_batch(
            [self.subwords.window_input(example.words) for example in examples]
        )
        size = (len(examples), max(len(example.words) for example in examples), len(self._labels))
        begins, continues = np.zeros((2, *size), np.float32)
        is_word, weights = np.zeros(size[:2], np.float32), np.zeros(size, np.float32)
        for row, example in enumerate(examples):
            is_word[row, : len(example.words)] = 1
            weights[row, : len(example.words)] = self._label_weights(example)
            for start, end, label, probability in example.spans:
                begins[row, start, label] += probability
                continues[row, start + 1 : end, label] += probability
        # Voting can lift a teacher's overlapping spans to a sum above 1.
        excess = np.maximum(begins + continues, 1)
        targets = {
            "begins": begins / excess,
            "continues": continues / excess,
            "is_word": is_word,
            "label_weights": weights,
            "conventions": np.stack([self._conventions(example) for example in examples]),
        }
        return batch | {name: torch.from_numpy(array) for name, array in targets.items()}

    def _label_weights(self, example: Example) -> Array:
        """[words, labels]. A type that nobody labelled teaches nothing, except on a gold mention.

        There it is known to be absent: a corpus of cell lines shows that HeLa is not a gene.
        """
        text = example.text
        weights = np.zeros((len(example.words), len(self._labels)), np.float32)
        weights[:, text.taught_labels] = self._settings.teacher_weight
        weights[:, text.gold_labels] = 1
        unlabelled = weights[0] == 0
        for start, end, label, probability in example.spans:
            follows_ours = self.types[label].name not in text.dataset.data.own_conventions
            if probability == 1 and label in text.gold_labels and follows_ours:
                weights[start:end, unlabelled & self._rivals[label]] = 1
        return weights

    def _conventions(self, example: Example) -> Array:
        dataset = example.text.dataset
        chosen = np.zeros((len(self._corpora_with_conventions), len(self._labels)), np.float32)
        for label in example.text.gold_labels:
            if self.types[label].name in dataset.data.own_conventions:
                chosen[self._corpora_with_conventions.index(dataset.family), label] = 1
        return chosen

    def head(self) -> Tensors:
        tensors = zip(("weight", "bias"), self.network.head_in_effect(), strict=True)
        return {name: tensor.detach().float().cpu().numpy() for name, tensor in tensors}

    def tagger(self, manifest: Manifest, encoder: Encoder) -> TokenTagger:
        return TokenTagger(manifest, encoder, self.head())
