"""What a method gives the training loop."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from typing import Any, ClassVar

from pydantic import BaseModel

from bioner_core.documents import EntityType
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.examples import CutText, Example, Excerpt, cut_windows, to_batches
from bioner_core.learning.measuring import measure
from bioner_core.learning.training_setup import TrainingSetup
from bioner_core.models.encoders import Encoder
from bioner_core.models.manifest import Manifest, MeasuredScore
from bioner_core.models.quantisation import Tensors
from bioner_core.models.registry import load
from bioner_core.models.tagger import Tagger, as_tagger
from bioner_core.models.torch_encoder import Batch
from bioner_core.models.torch_runtime import TorchRuntime


@dataclass(frozen=True, slots=True)
class Progress:
    step: int
    steps: int
    loss: float
    subwords_per_second: float
    dev_f1: dict[str, float] = field(default_factory=dict)

    def after(self, steps: int) -> "Progress":
        """As part of a run that took so many steps first."""
        return replace(self, step=steps + self.step, steps=steps + self.steps)

    def __str__(self) -> str:
        scores = [f"{name} F1 {100 * f1:.1f}" for name, f1 in self.dev_f1.items()]
        return "; ".join([f"Step {self.step:,} of {self.steps:,}: loss {self.loss:.4f}", *scores])


class Task(ABC):
    StoredSettings: ClassVar[type[BaseModel]]
    """Those of a recipe's `[settings]` that the model needs to run, which go into the manifest."""

    network: Any
    """A module from a batch to its loss. Its `encoder` is the base's, if there is a base."""
    rate_factor: float = 1
    """Multiplies the recipe's learning rates."""
    record_header: dict[str, Any] | None = None
    """Opens the run's record, for a task that keeps one."""

    def __init__(self, setup: TrainingSetup, settings: Any) -> None:
        self.setup = setup
        self.stored_settings = settings.model_dump(include=set(self.StoredSettings.model_fields))
        self.types: list[EntityType] = []

    @abstractmethod
    def batches(self, random: Random, *, batch_subwords: int) -> Sequence[Any]:
        """One epoch's batches, in order. Each is a small plan, from which `batch` builds it."""

    @abstractmethod
    def batch(self, plan: Any, random: Random) -> Batch:
        """It may run in another process, and takes all of its randomness from `random`."""

    @abstractmethod
    def head(self) -> Tensors:
        """What the model stores beside its encoder."""

    @abstractmethod
    def measure(self, manifest: Manifest, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        """Scores the network as it is now, on the development data."""

    def measure_stored(self, folder: Path, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        """Scores the model as it was saved, for its card."""
        return measure(as_tagger(load(folder)), dev, self.setup.descriptions)

    def parts(self, plan: Any) -> list[Any]:
        """Plans that are read one at a time, in one step. Their losses add up to the whole's."""
        return [plan]

    def subwords_in(self, batch: Batch) -> int:
        return int(batch["mask"].sum())

    def is_encoder(self, parameter_name: str) -> bool:
        """Whether it trains at the encoder's rate, and not the head's."""
        return parameter_name.startswith("encoder.transformer.")

    def after_step(self, step: int) -> list[dict[str, Any]]:
        """For a task that keeps a record. Gives what the step adds to it."""
        return []

    def state(self) -> dict[str, Any]:
        """What a checkpoint must hold beside the network's weights."""
        return {}

    def restore(self, state: dict[str, Any]) -> None:  # noqa: B027
        """Takes back what `state` gave, when a run resumes."""


class WindowTask(Task):
    """A tagger's task, whose examples are windows of its documents."""

    texts: list[CutText]

    def __init__(self, setup: TrainingSetup, settings: Any) -> None:
        super().__init__(setup, settings)
        self.subwords = setup.base.subwords
        self.max_subwords: int = settings.max_subwords

    def epoch(self, random: Random) -> list[Excerpt]:
        return cut_windows(self.texts, random, max_subwords=self.max_subwords)

    def batches(self, random: Random, *, batch_subwords: int) -> list[list[Excerpt]]:
        return to_batches(self.epoch(random), random, batch_subwords=batch_subwords)

    def batch(self, plan: list[Excerpt], random: Random) -> Batch:
        return self.collate([excerpt.of(self.texts) for excerpt in plan], random)

    def measure(self, manifest: Manifest, dev: Sequence[Dataset]) -> list[MeasuredScore]:
        encoder = Encoder(self.subwords, TorchRuntime(self.network.encoder))
        return measure(self.tagger(manifest, encoder), dev, self.setup.descriptions)

    @abstractmethod
    def collate(self, examples: Sequence[Example], random: Random) -> Batch: ...

    @abstractmethod
    def tagger(self, manifest: Manifest, encoder: Encoder) -> Tagger: ...
