from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from bioner_core.methods.autorc.space import to_architecture

POSITION_WIDTH = 12
MAX_OFFSET = 128
"""Tokens further than this from an entity share one position embedding."""
ROUTING_ROUNDS = 3


class Trained(BaseModel):
    """What training adds to the settings in a manifest."""

    signatures: list[tuple[str, str, str]] = []
    """A head's type, a tail's type, and a relation that was seen between such mentions."""
    position_layer: int = 0
    """The layer before which added positions enter."""
    none_bias: float = 0
    """Corrects the logit of “no relation” for training on only a sample of the negatives."""


class AutoRcSettings(BaseModel):
    """How an AutoRC model runs. They are stored in its manifest."""

    model_config = ConfigDict(extra="forbid")

    architecture: str | dict[str, Any] = Field(
        "search", description="“search”, “r-bert”, “bert-entity”, or decisions, or their file."
    )
    pairs: Literal["directed", "symmetric", "coreference"] = Field(
        "directed", description="Relations in a sentence, or mentions that share a concept id."
    )
    markers: list[str] = Field(
        ["$", "$", "#", "#", "@", "&"],
        min_length=6,
        max_length=6,
        description="Tokens around e1, around e2, and in place of each.",
    )
    max_subwords: int = Field(256, ge=48, le=512, description="The contexts are trimmed to fit.")
    context_subwords: int = Field(256, ge=0, description="The most before and after the entities.")
    capsules: int = Field(4, ge=1, description="Of dynamic routing.")
    span_words: int = Field(10, ge=1, description="For spans: the longest mention.")
    none_bias: float = Field(0, description="Above 0 finds fewer, and below 0 more.")
    trained: Trained = Field(Trained(), description="Set by training.")

    @field_validator("architecture")
    @classmethod
    def _known(cls, given: str | dict[str, Any]) -> str | dict[str, Any]:
        if given != "search":
            to_architecture(given)
        return given


class AutoRcTraining(AutoRcSettings):
    batch_pairs: int = Field(32, ge=1, description="Examples in a batch.")
    negatives: float = Field(1, gt=0, le=1, description="The share of negatives in an epoch.")
    dropout: float = Field(0.1, ge=0, lt=1, description="Dropout before the classifier.")

    space: Literal["full", "as-listed", "as-counted", "m1", "m2", "m3"] = "full"
    only: dict[str, list[Any]] = Field({}, description="Decisions, and the choices left to each.")
    ties: dict[str, str] = Field({}, description="Decisions, and the other that each follows.")
    child_batches: int = Field(4, ge=1, description="Training batches before each reward.")
    controller_rate: float = Field(1e-4, gt=0, description="A short search needs a higher one.")
    heterogeneous: bool = Field(True, description="Separate weights for unlike children.")
    copies: int = Field(2, ge=1, description="Of the encoder and classifier, in each family.")
    search_warmup: float = Field(1.5, ge=0, description="Epochs before the controller learns.")

    candidates: int = Field(30, ge=1, description="Drawn from the controller, and ranked.")
    finalists: int = Field(5, ge=1, description="The best of those, trained from the base.")
    baselines: list[Literal["r-bert", "bert-entity"]] = Field([], description="Trained likewise.")
    random_search: int = Field(0, ge=0, description="Random architectures, trained likewise.")
    final_epochs: float = Field(10, gt=0, description="For each of those trainings.")
    trials: int = Field(10, ge=1, description="Random settings that each one is trained with.")
    trial_rates: list[float] = Field([1e-4, 5e-5, 2e-5, 1e-5], min_length=1)
    trial_batches: list[int] = Field([128, 64, 32], min_length=1)
    trial_warmups: list[float] = Field([0.8, 1.0], min_length=1, description="In epochs.")
