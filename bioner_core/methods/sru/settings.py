from pydantic import BaseModel, ConfigDict, Field


class SruSettings(BaseModel):
    """How an SRU model tags. They are stored in its manifest."""

    model_config = ConfigDict(extra="forbid")

    max_subwords: int = Field(126, ge=16, le=500, description="The length of a window.")
    pack_sentences: bool = Field(True, description="Whether a window may hold several sentences.")
    overlaps: bool = Field(True, description="Whether mentions may overlap. If not, the best wins.")
    threshold: float = Field(
        0, ge=0, le=1, description="The least mean score over the corpora that label the type."
    )
    entity_bias: float = Field(0, description="Above 0 finds more mentions, and below 0 fewer.")
    repeat_share: float = Field(
        1, gt=0, le=1, description="A string found at this share of its repeats is marked at all."
    )
    labels: list[tuple[str, str]] = Field(
        [], description="The corpus and type of each pair of actions. Training fills them in."
    )
