"""`manifest.json`: what a model is, what it learnt from and how it scores."""

import json
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ValidationError

from bioner_core.documents import EntityType
from bioner_core.errors import ModelError
from bioner_core.evaluation.changes import Comparison
from bioner_core.models.method_table import METHODS, Role

FORMAT_VERSION = 2
MANIFEST_FILE = "manifest.json"
MODEL_NAME = r"\w[\w.-]{0,79}"


class Base(BaseModel):
    """The model that training started from. `sha256` is the hash of its weights."""

    name: str
    sha256: str = ""
    encoder_sha256: str = ""
    """The hash of its encoder alone, by which an adapter finds it."""
    revision: str = ""
    """For a chat model, the Hub's commit."""


class TrainingData(BaseModel):
    name: str
    documents: int
    use: str
    credit: str = ""
    terms: str = ""


class MeasuredScore(BaseModel):
    """Exact-span scores from 0 to 1, on a `split` ("dev" or "test") of a data set."""

    data: str
    split: str
    documents: int
    precision: float
    recall: float
    f1: float
    f1_by_type: dict[str, float] = {}

    @classmethod
    def of_counts(cls, data: str, documents: int, *, gold: int, found: int, right: int) -> Self:
        return cls(
            data=data,
            split="dev",
            documents=documents,
            precision=round(right / max(1, found), 4),
            recall=round(right / max(1, gold), 4),
            f1=round(2 * right / max(1, gold + found), 4),
        )


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    name: str
    method: str
    summary: str = ""
    notes: str = ""
    types: list[EntityType] = []
    scripts: list[str] = []
    """The Unicode scripts that it can read; empty where that is not known."""
    base: Base | None = None
    sha256: str = ""
    """The hash of its weights. It identifies the model, whatever its name."""
    settings: dict[str, Any] = {}
    """What its method needs to run it."""
    training_data: list[TrainingData] = []
    recipe: dict[str, Any] = {}
    scores: list[MeasuredScore] = []
    comparison: Comparison | None = None

    @property
    def role(self) -> Role:
        """A model that relates has relations as its `types`."""
        return METHODS[self.method].role if self.method in METHODS else "tags"

    @property
    def relates_concepts(self) -> bool:
        return self.method in METHODS and METHODS[self.method].relates_concepts

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        path = folder / MANIFEST_FILE
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise ModelError(
                    f"{folder} was saved by a newer BioNER Workbench. Upgrade to use it."
                )
            return cls.model_validate(stored)
        except (OSError, ValueError, ValidationError, KeyError, TypeError) as error:
            raise ModelError(f"{path} is not a model's manifest: {error}") from error

    def write(self, folder: Path) -> None:
        (folder / MANIFEST_FILE).write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")
