from pydantic import BaseModel, ConfigDict, Field

Signature = tuple[str, str, str]
"""A head's entity type, a tail's, and a relation that was seen between such concepts."""


class AssociationSettings(BaseModel):
    """How a model runs. They are stored in its manifest."""

    model_config = ConfigDict(extra="forbid")

    max_subwords: int = Field(128, ge=16, le=510, description="The encoder's window.")
    read_layers: int | None = Field(
        None, ge=1, description="Run only the encoder's lowest layers, which is quicker."
    )
    threshold: float = Field(
        0.4, gt=0, lt=1, description="The probability from which two concepts count as related."
    )
    signatures: list[Signature] = Field([], description="Set by training.")


class AssociationTraining(AssociationSettings):
    batch_passages: int = Field(8, ge=1, description="The passages of one step.")
    dropout: float = Field(0.3, ge=0, lt=1, description="In each layer of the head.")
    max_features: int = Field(
        30_000, ge=1, description="The most words and phrases that it adds to its base's."
    )
