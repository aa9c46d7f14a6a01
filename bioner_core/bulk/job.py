"""What a worker on any machine must know to give the same shards as any other."""

import os
from dataclasses import dataclass

from bioner_core.documents import EntityType
from bioner_core.linking.terms import Term
from bioner_core.models.registry import find_model, is_bundled


@dataclass(frozen=True)
class Job:
    output: str
    model: str
    types: list[EntityType] | None
    selector: str | None
    terms: list[Term]
    link: bool
    qualify: bool
    sections: tuple[str, ...]
    hashes: list[str]
    """The hashes of the pipeline's parts, so that every worker can check that it has the same."""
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
