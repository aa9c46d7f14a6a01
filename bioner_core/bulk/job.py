"""What a worker on any machine must know to give the same shards as any other."""

import os
from dataclasses import dataclass

from bioner_core.documents import EntityType
from bioner_core.models.registry import find_model, is_bundled, load
from bioner_core.models.tagger import Tagger, for_types

# Besides the model: Python, the libraries, and a shard's documents.
_WORKER_BYTES = 400_000_000


@dataclass(frozen=True)
class Models:
    tagger: Tagger
    selector: Tagger | None

    @classmethod
    def load(cls, model: str, types: list[EntityType] | None, selector: str | None) -> "Models":
        models = cls(for_types(load(model), types), load(selector) if selector else None)
        # With no text, so that a model of the wrong kind is refused now, and at no cost.
        tagged = models.tagger.tag("")
        if models.selector:
            models.selector.select(tagged)
        return models

    @property
    def hashes(self) -> list[str]:
        loaded = filter(None, (self.tagger, self.selector))
        return [own.manifest.sha256 or own.manifest.name for own in loaded]

    @property
    def worker_bytes(self) -> int:
        loaded = filter(None, (self.tagger, self.selector))
        return _WORKER_BYTES + sum(own.memory_bytes for own in loaded)


@dataclass(frozen=True)
class Job:
    output: str
    model: str
    types: list[EntityType] | None
    selector: str | None
    hashes: list[str]
    """Of the model and any selector, so that no worker tags with another."""
    input_format: str | None
    output_format: str
    shard_documents: int
    limits: dict[str, str]
    """The settings, as environment variables."""


def model_address(model: str | os.PathLike[str]) -> str:
    """What names this model for a worker with another home or working folder."""
    name = os.fspath(model)
    if is_bundled(name):
        return name
    folder = find_model(model) or os.path.expanduser(name)
    return os.path.abspath(folder) if os.path.isdir(folder) else name
