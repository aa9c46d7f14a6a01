from pydantic import BaseModel, ConfigDict, Field


class TokenSettings(BaseModel):
    """How a token model tags. They are stored in its manifest."""

    model_config = ConfigDict(extra="forbid")

    max_subwords: int = Field(126, ge=16, le=500, description="The length of a window.")
    threshold: float = Field(0.5, gt=0, le=1, description="The least probability of a mention.")
    types_overlap: bool = Field(False, description="Whether mentions of two types may overlap.")
    type_groups: list[list[str]] = Field(
        [], description="Groups of types that may overlap other groups. The rest are one group."
    )
    vote_weight: float = Field(
        0.9, ge=0, le=1, description="How far a score moves towards the mean of a string's repeats."
    )
    no_vote: list[str] = Field([], description="Types whose repeats do not vote.")
    mend_words: bool = Field(
        False, description="Whether it reads past markup, broken words and citation numbers."
    )

    def group_of(self, type_name: str) -> int:
        """From 1 for the listed groups, and 0 for the rest."""
        groups = enumerate(self.type_groups, start=1)
        return next((number for number, names in groups if type_name in names), 0)
