from pydantic import BaseModel, ConfigDict, Field


class TokenSettings(BaseModel):
    """How a token model tags. They are stored in its manifest."""

    model_config = ConfigDict(extra="forbid")

    max_subwords: int = Field(126, ge=16, le=500, description="The length of a window.")
    threshold: float = Field(0.5, gt=0, le=1, description="The least probability of a mention.")
    types_overlap: bool = Field(False, description="Whether mentions of two types may overlap.")
    vote_weight: float = Field(
        0.9, ge=0, le=1, description="How far a score moves towards the mean of a string's repeats."
    )
    no_vote: list[str] = Field([], description="Types whose repeats do not vote.")
