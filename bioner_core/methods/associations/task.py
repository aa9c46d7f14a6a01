"""Training the head. The encoder stays as it is, so it reads each document only once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn

from bioner_core.documents import Document, EntityType
from bioner_core.errors import InputError
from bioner_core.evaluation.concept_relations import score_concept_relations
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.measuring import to_measured
from bioner_core.learning.pruning import keep_layers
from bioner_core.learning.task import Task
from bioner_core.learning.training_setup import TrainingSetup
from bioner_core.methods.associations.batches import Example, batch_to_features, examples_to_batch
from bioner_core.methods.associations.examples import Labeller, chosen_signatures, signature_counts
from bioner_core.methods.associations.features import Bags, describe
from bioner_core.methods.associations.model import (
    AssociationModel,
    Reading,
    possible_labels,
    read_document,
)
from bioner_core.methods.associations.network import (
    TERM_HASHES,
    TERM_VECTORS,
    TERM_WIDTH,
    Head,
    layer_shapes,
    with_term_rows,
)
from bioner_core.methods.associations.settings import AssociationSettings, AssociationTraining
from bioner_core.models.encoders import Encoder, load_encoder
from bioner_core.models.manifest import Manifest, MeasuredScore
from bioner_core.models.quantisation import Array, Tensors
from bioner_core.models.registry import find_model
from bioner_core.models.torch_encoder import Batch
from bioner_core.models.torch_runtime import TorchRuntime
from bioner_core.models.weights import HEAD_FILE, read_tensors

_LEAST_STRETCHES_FOR_TERM = 3
# The share of examples that are read without their title, as a paragraph or pasted text is.
_UNTITLED = 0.15


class _Network(nn.Module):
    """It is its own `Operations`."""

    def __init__(
        self, encoder: nn.Module, width: int, labels: int, terms: int, dropout: float
    ) -> None:
        super().__init__()
        # Never run here, but it is saved with the head.
        self.encoder = encoder.requires_grad_(False)
        self.dropout = nn.Dropout(dropout)
        self.weights = nn.ParameterDict({TERM_VECTORS: torch.zeros(terms, TERM_WIDTH)})
        for name, shape in layer_shapes(width, labels).items():
            layer = nn.Linear(*shape)
            self.weights.update({f"{name}_weight": layer.weight, f"{name}_bias": layer.bias})

    def linear(self, inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        return nn.functional.linear(inputs, weight, bias).float()

    def join(self, parts: Sequence[Tensor]) -> Tensor:
        return torch.cat(list(parts), dim=1)

    def pool(self, rows: Tensor, bags: Bags, mode: str) -> Tensor:
        return nn.functional.embedding_bag(bags.items, rows, bags.starts, mode=mode)

    def logits(self, batch: Batch) -> Tensor:
        head, features = Head(dict(self.weights), self), batch_to_features(batch)
        logits: Tensor = head.logits(*head.parts(batch["vectors"].float(), features), features)
        return logits

    def forward(self, batch: Batch) -> Tensor:
        """Any of a pair's right labels will do."""
        logits = self.logits(batch).masked_fill(~batch["possible"], -1e4)
        right = logits.masked_fill(~batch["right"], -1e4)
        return (logits.logsumexp(1) - right.logsumexp(1)).mean()


class AssociationTask(Task):
    StoredSettings = AssociationSettings
    network: _Network

    def __init__(self, setup: TrainingSetup, settings: AssociationTraining) -> None:
        counts = {
            dataset: signature_counts(dataset)
            for dataset in setup.datasets
            if dataset.data.use == "labels"
        }
        signatures = chosen_signatures(sum(counts.values(), Counter()))
        if not signatures:
            raise InputError("No two concepts are related, so there is nothing to learn.")
        self._settings = settings = settings.model_copy(update={"signatures": signatures})
        super().__init__(setup, settings)
        names = sorted({name for *_, name in signatures})
        self.types = [EntityType(name, setup.descriptions.get(name, [""])[0]) for name in names]
        self._encoder = self._frozen_encoder()
        self._dev_readings: dict[Dataset, list[list[Reading]]] = {}
        labelled = []
        for dataset, seen in counts.items():
            labeller = Labeller(seen, names)
            labelled += [
                (reading, labeller.right_labels(document, reading), dataset.data.repeat)
                for document in dataset.documents
                for reading in self._read(document)
            ]
        if not labelled:
            raise InputError("No passage mentions two related concepts: there is nothing to learn.")
        is_continued = setup.base.method == setup.recipe.method
        self._hashes = self._chosen_hashes([reading for reading, *_ in labelled], is_continued)
        self._repeats = [repeat for *_, repeat in labelled]
        self._examples = [self._variants(reading, right, names) for reading, right, _ in labelled]
        base_encoder = setup.base.encoder
        self.network = _Network(
            base_encoder, base_encoder.width, len(names) + 1, len(self._hashes), settings.dropout
        )
        if is_continued:
            self._keep_head(names)

    def _frozen_encoder(self) -> Encoder:
        """A stored base runs as it does in tagging, which on a CPU is several times as fast."""
        recipe, base = self.setup.recipe, self.setup.base
        folder = find_model(recipe.base)
        if folder and base.manifest and not (recipe.layers or recipe.feed_forward):
            return load_encoder(folder, base.manifest, layers=self._settings.read_layers)
        if self._settings.read_layers:
            keep_layers(base.encoder, self._settings.read_layers)
        return Encoder(base.subwords, TorchRuntime(base.encoder.eval()))

    def _read(self, document: Document) -> Iterator[Reading]:
        notices: list[str] = []
        for reading in read_document(document, self._encoder, self._settings, notices):
            yield reading._replace(vectors=reading.vectors.astype(np.float16))
        for notice in notices:
            self.setup.notify(f"Document {document.id}: {notice}")

    def _chosen_hashes(self, readings: Sequence[Reading], is_continued: bool) -> Array:
        """The commonest terms, and any that the base knows."""
        in_each = [
            np.unique(np.concatenate([bags.items for bags in reading.features.terms.values()]))
            for reading in readings
        ]
        hashes, counts = np.unique(np.concatenate(in_each), return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[: self._settings.max_features]
        least = min(_LEAST_STRETCHES_FOR_TERM, counts.max())
        chosen = hashes[commonest[counts[commonest] >= least]]
        return np.union1d(chosen, self.setup.base.head[TERM_HASHES] if is_continued else chosen)

    def _variants(self, reading: Reading, right: Array, names: list[str]) -> list[Example]:
        """The example as it is, and then as if its title were a sentence like any other."""
        possible = possible_labels(reading, self._settings.signatures, names)
        features = with_term_rows(reading.features, self._hashes)
        untitled = describe(replace(reading.stretch, has_title=False), reading.pairs).numbers
        return [
            Example(variant, reading.vectors, possible, right & possible)
            for variant in (features, replace(features, numbers=untitled))
        ]

    @torch.no_grad()
    def _keep_head(self, names: list[str]) -> None:
        """A relation type that the base does not know starts as the mean of those that it does."""
        base = self.setup.base
        known = (
            [relation_type.name for relation_type in base.manifest.types] if base.manifest else []
        )
        for name, weight in self.network.weights.items():
            stored = torch.tensor(base.head[name], dtype=torch.float32)
            if name == TERM_VECTORS:
                weight[np.searchsorted(self._hashes, base.head[TERM_HASHES])] = stored
            elif name.startswith("label_"):
                rows = dict(zip(known, stored[1:], strict=True))
                of_types = [rows.get(label, stored[1:].mean(0)) for label in names]
                weight.copy_(torch.stack([stored[0], *of_types]))
            else:
                weight.copy_(stored)

    def batches(self, random: Random, *, batch_subwords: int) -> list[list[int]]:
        order = [
            index
            for index, repeat in enumerate(self._repeats)
            for _ in range(int(repeat + random.random()))
        ]
        random.shuffle(order)
        size = self._settings.batch_passages
        return [order[first : first + size] for first in range(0, len(order), size)]

    def batch(self, plan: list[int], random: Random) -> Batch:
        return examples_to_batch(
            [self._examples[index][random.random() < _UNTITLED] for index in plan]
        )

    def subwords_in(self, batch: Batch) -> int:
        return len(batch["vectors"])

    def head(self) -> Tensors:
        weights = self.network.weights.items()
        head = {name: weight.detach().cpu().numpy().astype(np.float16) for name, weight in weights}
        return head | {TERM_HASHES: self._hashes.astype(np.uint32)}

    def measure(self, manifest: Manifest, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        return self._scores(AssociationModel(manifest, self._encoder, self.head()), dev)

    def measure_stored(self, folder: Path, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        head = read_tensors(folder / HEAD_FILE)
        return self._scores(AssociationModel(Manifest.read(folder), self._encoder, head), dev)

    def _scores(self, model: AssociationModel, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        scores = []
        for dataset in dev:
            documents = dataset.documents
            types = {relation.type for document in documents for relation in document.relations}
            if not types:
                continue
            if dataset not in self._dev_readings:
                self._dev_readings[dataset] = [list(self._read(document)) for document in documents]
            pairs = [
                (gold, replace(gold, relations=model.relations_in(gold, iter(readings))))
                for gold, readings in zip(documents, self._dev_readings[dataset], strict=True)
            ]
            report = score_concept_relations(pairs, types=types)
            scores.append(to_measured(report, dataset.name, "dev"))
        return scores
