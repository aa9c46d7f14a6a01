"""What a method gives the training loop."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random
from typing import Any, ClassVar

from pydantic import BaseModel

from bioner_core.documents import EntityType
from bioner_core.learning.examples import CutText, Example, Excerpt, cut_windows, to_batches
from bioner_core.learning.start import Start
from bioner_core.models.encoders import Encoder
from bioner_core.models.manifest import Manifest
from bioner_core.models.torch_encoder import Batch
from bioner_core.models.weights import Tensors
from bioner_core.tagger import Tagger


class Task(ABC):
    Settings: ClassVar[type[BaseModel]]
    """A recipe's `[settings]`."""
    StoredSettings: ClassVar[type[BaseModel]]
    """Those of them that tagging needs, which go into the manifest."""

    network: Any
    """A module from a batch to its loss, with the base's encoder as `encoder`."""
    texts: list[CutText]

    def __init__(self, start: Start, settings: Any) -> None:
        self.subwords = start.base.subwords
        self.max_subwords: int = settings.max_subwords
        self.stored_settings = settings.model_dump(include=set(self.StoredSettings.model_fields))
        self.types: list[EntityType] = []

    def epoch(self, random: Random) -> list[Excerpt]:
        return cut_windows(self.texts, random, max_subwords=self.max_subwords)

    def batches(self, random: Random, *, batch_subwords: int) -> list[list[Excerpt]]:
        """One epoch's, in order."""
        return to_batches(self.epoch(random), random, batch_subwords=batch_subwords)

    @abstractmethod
    def collate(self, examples: Sequence[Example], random: Random) -> Batch:
        """It may run in another process, and takes all of its chance from `random`."""

    @abstractmethod
    def head(self) -> Tensors:
        """What the model stores beside its encoder."""

    @abstractmethod
    def tagger(self, manifest: Manifest, encoder: Encoder) -> Tagger:
        """The model as it is now, for development scores."""
