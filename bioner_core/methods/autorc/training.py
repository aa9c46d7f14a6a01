"""Training one architecture from the base."""

import math
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from random import Random

import torch
from torch import Tensor, nn

from bioner_core.documents import EntityType
from bioner_core.errors import InputError
from bioner_core.evaluation.relation_scores import score_relations
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.measuring import to_measured
from bioner_core.learning.packed_encoder import PackedEncoder
from bioner_core.learning.task import Task
from bioner_core.learning.training_setup import TrainingSetup
from bioner_core.methods.autorc.examples import Examples, Labeller
from bioner_core.methods.autorc.network import Child, pooler_groups
from bioner_core.methods.autorc.settings import AutoRcSettings, AutoRcTraining, Trained
from bioner_core.methods.autorc.space import Architecture
from bioner_core.models.manifest import Manifest, MeasuredScore
from bioner_core.models.method_table import METHODS
from bioner_core.models.quantisation import Tensors
from bioner_core.models.registry import load
from bioner_core.models.torch_encoder import Batch

_PAIRS_AT_ONCE, _SPANS_AT_ONCE = 32, 256


class RunResources:
    """The examples and the base, which every child of a run shares."""

    def __init__(self, setup: TrainingSetup, settings: AutoRcTraining, *, apart: bool) -> None:
        self.setup, self.settings, self._apart = setup, settings, apart
        self.use = settings.pairs if METHODS[setup.recipe.method].role == "relates" else "spans"
        documents = [
            document
            for dataset in setup.datasets
            if dataset.data.use == "labels"
            for document in dataset.documents
        ]
        self.labeller = Labeller(documents, setup.base.subwords, settings, self.use)
        self.train = self.labeller.examples(documents, setup.notify, apart=apart)
        if not any(self.train.labels):
            wanted = (
                "share a concept id" if self.use == "coreference" else "are related in a sentence"
            )
            raise InputError(f"No two mentions {wanted}, so there is nothing to learn.")
        self._held_out: dict[Dataset, Examples] = {}
        self.none_bias = -math.log(settings.negatives)

    def examples_of(self, dataset: Dataset) -> Examples:
        if dataset not in self._held_out:
            examples = self.labeller.examples(
                dataset.documents, lambda notice: None, apart=self._apart
            )
            self._held_out[dataset] = examples
        return self._held_out[dataset]

    def poolers(self, *, apart: bool = True) -> nn.ModuleDict:
        base = self.setup.base
        return pooler_groups(base.encoder.width, self.settings.capsules, base.pooler, apart=apart)

    def child(self, poolers: nn.ModuleDict) -> Child:
        """On a copy of the base. Only its frozen weights are shared."""
        base = self.setup.base
        frozen = {
            id(parameter): parameter
            for parameter in base.encoder.parameters()
            if not parameter.requires_grad
        }
        packed = PackedEncoder.caching(deepcopy(base.encoder, frozen), base.reference.sha256)
        labels = len(self.labeller.labels) + 1
        return Child(packed, poolers, labels=labels, dropout=self.settings.dropout)

    def loss(self, child: Child, architecture: Architecture, indexes: list[int]) -> Tensor:
        scores = child(architecture, self.train.inputs(indexes, architecture["identification"]))
        labels = torch.tensor([self.train.labels[index] for index in indexes], device=scores.device)
        return nn.functional.cross_entropy(scores, labels)

    @torch.no_grad()
    def predicted(
        self, child: Child, architecture: Architecture, examples: Examples, indexes: Sequence[int]
    ) -> list[int]:
        labels, size = [], _SPANS_AT_ONCE if self.use == "spans" else _PAIRS_AT_ONCE
        was_training = child.training
        for first in range(0, len(indexes), size):
            inputs = examples.inputs(indexes[first : first + size], architecture["identification"])
            with self.setup.autocast():
                scores = child.eval()(architecture, inputs)
            scores[:, 0] += self.none_bias + self.settings.none_bias
            labels += scores.argmax(1).tolist()
        child.train(was_training)
        return labels

    def score(self, child: Child, architecture: Architecture, dataset: Dataset) -> MeasuredScore:
        examples = self.examples_of(dataset)
        predicted = self.predicted(child, architecture, examples, range(len(examples.labels)))
        return MeasuredScore.of_counts(
            dataset.name,
            len(dataset.documents),
            gold=sum(map(bool, examples.labels)) + examples.out_of_reach,
            found=sum(map(bool, predicted)),
            right=sum(
                0 < label == guess for label, guess in zip(examples.labels, predicted, strict=True)
            ),
        )


class _Network(nn.Module):
    def __init__(self, resources: RunResources, architecture: Architecture) -> None:
        super().__init__()
        self.resources, self.architecture = resources, architecture
        self.child = resources.child(resources.poolers())

    @property
    def encoder(self) -> nn.Module:
        return self.child.encoder

    def forward(self, batch: Batch) -> Tensor:
        return self.resources.loss(self.child, self.architecture, batch["examples"].tolist())


class AutoRcTask(Task):
    """What a search and a single training share."""

    StoredSettings = AutoRcSettings

    def __init__(self, resources: RunResources, batch_pairs: int) -> None:
        super().__init__(resources.setup, resources.settings)
        self.resources, self._batch_pairs = resources, batch_pairs
        wordings = resources.setup.descriptions
        self.types = [
            EntityType(name, wordings.get(name, [""])[0]) for name in resources.labeller.labels
        ]

    def batches(self, random: Random, *, batch_subwords: int) -> list[list[int]]:
        negatives = self.resources.settings.negatives
        return self.resources.train.epoch(random, batch=self._batch_pairs, negatives=negatives)

    def batch(self, plan: list[int], random: Random) -> Batch:
        return {"examples": torch.tensor(plan)}

    def subwords_in(self, batch: Batch) -> int:
        identification = self.network.architecture["identification"]
        inputs = self.resources.train.inputs(batch["examples"].tolist(), identification)
        return sum(len(example.input.ids) for example in inputs)

    def is_encoder(self, parameter_name: str) -> bool:
        return ".encoder.transformer." in parameter_name

    def head(self) -> Tensors:
        head: Tensors = self.network.child.head()
        return head


class ChildTask(AutoRcTask):
    network: _Network

    def __init__(
        self, resources: RunResources, architecture: Architecture, batch_pairs: int
    ) -> None:
        super().__init__(resources, batch_pairs)
        self.network = _Network(resources, architecture)
        trained = Trained(
            signatures=resources.labeller.signatures,
            position_layer=self.network.child.packed.lower_layers,
            none_bias=resources.none_bias,
        )
        self.stored_settings |= {"architecture": architecture, "trained": trained.model_dump()}
        if resources.setup.base.method == resources.setup.recipe.method:
            self._keep_head()

    def _keep_head(self) -> None:
        """A label that the base knows starts from its weights."""
        base, head = self.setup.base, self.network.child.head()
        known = [
            "",
            *(entity_type.name for entity_type in (base.manifest.types if base.manifest else [])),
        ]
        for name, stored in base.head.items():
            if name == "bias" or name.startswith("blocks."):
                for row, label in enumerate(["", *self.resources.labeller.labels]):
                    if label in known:
                        head[name][row] = stored[known.index(label)]
            else:
                head[name] = stored
        self.network.child.load_head(head)

    def measure(self, manifest: Manifest, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        return [
            self.resources.score(self.network.child, self.network.architecture, dataset)
            for dataset in dev
        ]

    def measure_stored(self, folder: Path, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        if self.resources.use == "spans":
            return super().measure_stored(folder, dev)
        if self.resources.use == "coreference":
            return self.measure(Manifest.read(folder), dev)
        model, symmetric = load(folder), self.resources.use == "symmetric"
        scores = []
        for dataset in dev:
            # It would keep gold relations of types that it does not know, and get credit for them.
            predicted = model.relate(replace(gold, relations=[]) for gold in dataset.documents)
            report = score_relations(
                zip(dataset.documents, predicted, strict=True), symmetric=symmetric
            )
            scores.append(to_measured(report, dataset.name, "dev"))
        return scores
