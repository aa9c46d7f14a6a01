from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from bioner_core.documents import EntityType

ANY_ENTITY = EntityType("Entity", "Whatever a few examples show. Adapt this model before use.")


class HgdaSettings(BaseModel):
    """How an HGDA model tags. They are stored in its manifest."""

    model_config = ConfigDict(extra="forbid")

    crf: bool = Field(False, description="Learn the transitions between tags.")
    max_subwords: int = Field(254, ge=16, le=500, description="A longer sentence is read in parts.")
    entity_bias: float = Field(0, description="Above 0 finds more mentions, and below 0 fewer.")


class HgdaTraining(HgdaSettings):
    stage: Literal["meta", "adapt"] = Field(
        "meta", description="Learn from episodes of several types, or adapt to the data's own."
    )
    dropout: float = Field(0.2, ge=0, lt=1, description="Dropout on the word vectors.")
    word_vectors: str = Field("", description="For a new BiLSTM: a file in word2vec's format.")
    scaled_rates: bool = Field(False, description="Multiply every rate by the root of K / 32.")

    k: int = Field(10, ge=1, description="Support sentences in an episode, and query sentences.")
    episodes: int = Field(4, ge=1, description="Episodes in a step, weighed against each other.")
    iterations: int = Field(500, ge=1, description="Steps in an epoch of meta-training.")
    weights: Literal["hardness", "uniform"] = Field("hardness", description="Of the episodes.")
    entities_only: bool = Field(False, description="Draw only sentences that hold a mention.")
    inner_steps: int = Field(3, ge=0, description="On the support. 0 is multi-task training.")
    inner_rate: float | None = Field(None, gt=0, description="By default, learning_rate.")
    inner_head_rate: float | None = Field(None, gt=0, description="By default, head_learning_rate.")
    domain_weight: float = Field(1, ge=0, description="Of the domain classifier's loss.")
    adversarial: bool = Field(False, description="The encoder works against the classifier.")
    decoder: Literal["shared", "per-domain"] = Field("shared", description="In meta-training.")
    dev_episodes: int = Field(8, ge=1, description="Fixed episodes for each development source.")

    keep_decoder: bool = Field(False, description="Adapt the base's decoder, and not a fresh one.")
    decoder_penalty: float = Field(
        0, ge=0, description="Above 0, a fresh decoder is fitted first, with this L2 penalty."
    )
    background_weight: float = Field(
        0, ge=0, description="In that fit, of bundled text that is taken to hold no mention."
    )
    batch_sentences: int = Field(50, ge=1, description="The most in one step of adapting.")
