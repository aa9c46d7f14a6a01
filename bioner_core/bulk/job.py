"""What a worker on any machine must know to give the same shards as any other."""

from dataclasses import dataclass

from bioner_core.documents import EntityType
from bioner_core.linking.terms import Term


@dataclass(frozen=True)
class Job:
    output: str
    model: str
    types: list[EntityType] | None
    selector: str | None
    terms: list[Term]
    link: bool
    qualify: bool
    relate: str | None
    only: tuple[str, ...]
    min_score: float
    sections: tuple[str, ...]
    hashes: list[str]
    """The hashes of the pipeline's parts, so that every worker can check that it has the same."""
    input_format: str | None
    output_format: str
    shard_documents: int
    limits: dict[str, str]
    """The settings, as environment variables."""
