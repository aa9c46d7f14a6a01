"""Pretraining on many described types, or fine-tuning on a few."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from random import Random

import torch

from bioner_core.entity_types import COMMON_TYPES
from bioner_core.errors import InputError, Notify
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.descriptions import UNION
from bioner_core.learning.examples import (
    Example,
    Excerpt,
    Labels,
    cut_documents,
    cut_windows,
    to_batches,
)
from bioner_core.learning.task import WindowTask
from bioner_core.learning.training_setup import TrainingSetup
from bioner_core.methods.openbioner.batches import Batcher
from bioner_core.methods.openbioner.exposure import companions, exposed, type_groups
from bioner_core.methods.openbioner.negatives import negative_description
from bioner_core.methods.openbioner.network import CrossEncoder
from bioner_core.methods.openbioner.passes import Pieces
from bioner_core.methods.openbioner.settings import OpenBioNerSettings, OpenBioNerTraining
from bioner_core.methods.openbioner.tagger import OpenBioNerTagger
from bioner_core.methods.openbioner.wordings import DescribedType
from bioner_core.models.answering import language_model
from bioner_core.models.encoders import Encoder
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Tensors
from bioner_core.models.torch_encoder import Batch

# For sizing batches, before any description is drawn.
_USUAL_DESCRIPTION_SUBWORDS = 40


class OpenBioNerTask(WindowTask):
    StoredSettings = OpenBioNerSettings

    def __init__(self, setup: TrainingSetup, settings: OpenBioNerTraining) -> None:
        labels = Labels.of(setup)
        if settings.negative:
            settings = _with_negative(settings, setup, labels)
        super().__init__(setup, settings)
        self._settings = settings
        # A pretrained model is for any type. Until it is given some, it finds the common ones.
        self.types = list(COMMON_TYPES) if settings.exposure else labels.types
        self.texts = cut_documents(
            setup, labels, settings.max_subwords, nested=False, groups=[0] * len(labels)
        )
        self._described: list[DescribedType] = []
        self._types_of: dict[Dataset, range] = {}
        unseen = {}
        for dataset in setup.datasets:
            known, first = labels.of_dataset(dataset), len(self._described)
            unseen[dataset] = frozenset(known[name] for name in dataset.data.unseen)
            self._described += self._describe(dataset, setup, labels)
            self._types_of[dataset] = range(first, len(self._described))
        self._batcher = Batcher(self.subwords, self._described, unseen, len(labels), settings)
        self.network = CrossEncoder(
            setup.base.encoder,
            dropout=settings.dropout,
            negative_weight=None
            if settings.negative_weight == "dynamic"
            else settings.negative_weight,
            learns_joins=settings.joining > 0,
            label_count=len(labels),
            label_weight=settings.label_weight,
        )
        if setup.base.method == "openbioner":
            head = {name: torch.tensor(tensor) for name, tensor in setup.base.head.items()}
            self.network.head.load_state_dict(head)

    def _describe(
        self, dataset: Dataset, setup: TrainingSetup, labels: Labels
    ) -> list[DescribedType]:
        """The dataset's types that can be asked for, each with its wordings and examples."""
        known, seen = labels.of_dataset(dataset), set(dataset.types) - set(dataset.data.unseen)
        wordings = {
            entity_type.name: [entity_type.description]
            for entity_type in labels.types
            if entity_type.description
        }
        mentions: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for document in dataset.documents:
            for mention in document.mentions or []:
                mentions[mention.type][document.text[mention.start : mention.end]] += 1
        described = []
        for name, type_wordings in (wordings | setup.descriptions).items():
            members = [name] if name in seen or not self._settings.exposure else name.split(UNION)
            if seen.issuperset(members):
                described.append(
                    DescribedType(frozenset(known[member] for member in members), type_wordings)
                )
                described[-1].learn_examples(
                    sum((mentions[member] for member in members), Counter())
                )
                self._check_size(name, type_wordings[0], setup.notify)
        covered = {label for described_type in described for label in described_type.labels}
        if missing := sorted(name for name in seen if known[name] not in covered):
            listed = ", ".join(missing[:10]) + (", …" if len(missing) > 10 else "")
            if not self._settings.exposure or not described:
                raise InputError(
                    f"These types have no description: {listed}. Add --set descriptions=FILE",
                    source=dataset.name,
                )
            setup.notify(f"{dataset.name}: types with no description, never asked for: {listed}.")
        return described

    def _check_size(self, name: str, description: str, notify: Notify) -> None:
        """A fine-tuned model goes on to tag with its descriptions, so those must fit."""
        limit = self._settings.description_subwords
        if len(Pieces.of_text(description, self.subwords).ids) > limit:
            problem = f"The description of “{name}” is over {limit} sub-words."
            if not self._settings.exposure:
                raise InputError(f"{problem} Shorten it.")
            notify(f"{problem} Only those are used.")

    def batches(self, random: Random, *, batch_subwords: int) -> list[list[Excerpt]]:
        groups = list(self._groups(random))
        if self._settings.mix_groups or not self._settings.exposure:
            groups = [list(chain.from_iterable(groups))]
        random.shuffle(groups)
        return [
            batch
            for group in groups
            for batch in to_batches(group, random, batch_subwords=batch_subwords)
        ]

    def _groups(self, random: Random) -> Iterator[list[Excerpt]]:
        """One epoch's windows, in groups, each window paired with the types to ask it for."""
        settings, by_dataset = self._settings, defaultdict(list)
        max_subwords = self.max_subwords if settings.pack_sentences else 0
        for excerpt in cut_windows(self.texts, random, max_subwords=max_subwords):
            by_dataset[self.texts[excerpt.text_index].dataset].append(excerpt)
        for dataset, windows in by_dataset.items():
            if settings.exposure:
                yield from self._exposed(windows, self._types_of[dataset], random)
            else:
                yield [self._paired(window, self._types_of[dataset]) for window in windows]

    def _exposed(
        self, windows: list[Excerpt], types: range, random: Random
    ) -> Iterator[list[Excerpt]]:
        """For each random group of types, the windows that hold one, paired with descriptions."""
        settings, covering = self._settings, defaultdict(list)
        for index in types:
            for label in self._described[index].labels:
                covering[label].append(index)
        types_in = [
            {index for span in window.of(self.texts).spans for index in covering[span.label]}
            for window in windows
        ]
        holding = defaultdict(list)
        for window, indexes in enumerate(types_in):
            for index in indexes:
                holding[index].append(window)
        for group in type_groups(types, settings.group_sizes, random):
            yield [
                self._paired(windows[window], [first, *companions(group, types_in[window], random)])
                for window, first in exposed(group, holding, settings.balance, random).items()
            ]

    def _paired(self, window: Excerpt, wanted: Sequence[int]) -> Excerpt:
        """The window with the first `wanted` types that it is labelled for and share no label."""
        unused_labels, types = set(self.texts[window.text_index].gold_labels), []
        for index in wanted:
            if self._described[index].labels <= unused_labels:
                unused_labels -= self._described[index].labels
                types.append(index)
                if len(types) == self._settings.types_per_window:
                    break
        size = window.subwords + len(types) * (window.subwords + _USUAL_DESCRIPTION_SUBWORDS)
        return window._replace(subwords=size, types=tuple(types))

    def collate(self, examples: Sequence[Example], random: Random) -> Batch:
        return self._batcher.batch(examples, random)

    def head(self) -> Tensors:
        return {
            name: tensor.float().cpu().numpy()
            for name, tensor in self.network.head.state_dict().items()
        }

    def tagger(self, manifest: Manifest, encoder: Encoder) -> OpenBioNerTagger:
        return OpenBioNerTagger(manifest, encoder, self.head())


def _with_negative(
    settings: OpenBioNerTraining, setup: TrainingSetup, labels: Labels
) -> OpenBioNerTraining:
    writer = language_model(settings.language_model) if settings.language_model else None
    documents = [document for dataset in setup.datasets for document in dataset.documents]
    text = negative_description(settings.negative or "none", labels.types, documents, writer)
    return settings.model_copy(update={"negative_description": text})
