from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveInt

Strategy = Literal["none", "unrelated", "generated", "sampled"]


class OpenBioNerSettings(BaseModel):
    """How a model tags. They are stored in its manifest, and the defaults are the paper's."""

    model_config = ConfigDict(extra="forbid")

    max_subwords: int = Field(147, ge=16, le=300, description="The length of a window.")
    pack_sentences: bool = Field(False, description="Whether a window may hold several sentences.")
    description_subwords: int = Field(150, ge=8, le=200, description="The longest description.")
    negative_description: str = Field("", description="What the pass for no entity reads.")
    split_punctuation: bool = Field(True, description="If not, words end only at spaces.")
    entity_bias: float = Field(0, description="Added to each type's score against no entity.")
    joining: float = Field(0, ge=0, description="The weight of a head that finds mentions' edges.")


class OpenBioNerTraining(OpenBioNerSettings):
    dropout: float = Field(0.5, ge=0, lt=1, description="Dropout before the heads.")
    negative_weight: float | Literal["dynamic"] = Field(1.0, description="Of no entity's class.")
    entity_masking: float = Field(0.5, ge=0, le=1, description="How often mentions are hidden.")
    mask_every_pass: bool = Field(False, description="Hide them in every type's pass.")
    negative: Strategy | None = Field(None, description="How to make the negative description.")
    language_model: str = Field("", description="Writes a generated negative description.")
    cut_negative: bool = Field(False, description="Show a prefix of it, of random length.")

    exposure: bool = Field(False, description="Pretrain, on a group of types at a time.")
    group_sizes: tuple[PositiveInt, PositiveInt] = (15, 25)
    types_per_window: int = Field(0, ge=0, description="Above 0, so many of its group.")
    balance: int = Field(0, ge=0, description="Above 0, thins the types with more windows.")
    mix_groups: bool = Field(False, description="Shuffle the groups' batches together.")
    vary_descriptions: bool = Field(False, description="Draw a wording and examples each time.")
    exclusion_rate: float = Field(0, ge=0, le=1, description="How often they rule a mention out.")
    label_weight: float = Field(0, ge=0, description="Of a loss that names every word's type.")
