from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class SelectorSettings(BaseModel):
    """How a selector runs. They are stored in its manifest."""

    model_config = ConfigDict(extra="forbid")

    threshold: float = Field(0.5, ge=0, le=1, description="A mention that scores less is removed.")


class SelectorTraining(SelectorSettings):
    examples: int = Field(10_000, ge=2, description="The most in an epoch. Half are negatives.")
    batch_examples: int = Field(32, ge=1, description="Examples in a step.")
    mistakes_of: list[str] = Field(
        [], description="Taggers whose wrong guesses on the data are up to half of the negatives."
    )
    favour_rare: bool = Field(False, description="Draw the mentions of rarer types more often.")


class ChatSelectorSettings(SelectorSettings):
    verdict: Literal["head", "generated"] = Field(
        "head", description="From a linear head (LLM-CLS), or as yes or no (LLM-CAUSAL)."
    )
    types_first: bool = Field(False, description="They come before the sentence, which is faster.")


class ChatSelectorTraining(SelectorTraining, ChatSelectorSettings):
    pass
