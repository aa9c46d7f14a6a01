from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class LlmSettings(BaseModel):
    """How a language model tags. They are stored in its manifest."""

    model_config = ConfigDict(extra="forbid")

    answers: Literal["symbolic", "html", "json", "json-strict"] = Field(
        "symbolic", description="How it writes mentions. Strict JSON drops any with wrong offsets."
    )
    constrained: bool = Field(True, description="A symbolic answer can only add brackets.")
    line_threshold: float = Field(
        1, ge=0, le=1, description="A constrained answer has a line for each type that is likelier."
    )
    temperature: float = Field(0, ge=0, description="Above 0, answers are sampled, and are free.")
    top_k: int = Field(8, ge=1, description="The tokens that are sampled from.")
    explained: bool = Field(False, description="The prompt explains the answer, with an example.")
    types_first: bool = Field(False, description="They come before the sentence, which is faster.")
    conventions: str = Field("", description="The data set that the prompt names, if any.")
    sentence_bytes: int = Field(500, ge=64, description="A longer sentence is read in parts.")
    sentences_at_once: int = Field(16, ge=1, description="While it tags.")


class LlmTraining(LlmSettings):
    batch_sentences: int = Field(6, ge=1, description="Examples in a step.")
    most_sentences: int | None = Field(None, ge=1, description="A sample of so many is used.")
    favour_rare: bool = Field(False, description="That sample favours the rarer types.")
    empty_lines: float = Field(
        0, ge=0, le=1, description="The share of absent types that get a line with no bracket."
    )
    max_tokens: int = Field(1024, ge=16, description="A longer example is left out, and counted.")
    name_data_sets: bool = Field(False, description="Each prompt names its example's data set.")
