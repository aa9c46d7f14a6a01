"""What is ready before a method sets up its task."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from bioner_core.documents import EntityType
from bioner_core.errors import Notify
from bioner_core.learning.base_model import LoadedBase
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.recipe import Recipe
from bioner_core.learning.teachers import Teaching


@dataclass
class TrainingSetup:
    recipe: Recipe
    base: LoadedBase
    datasets: list[Dataset]
    teaching: Teaching
    notify: Notify
    base_types: list[EntityType]
    """The base's types that the new model goes on finding."""
    descriptions: dict[str, list[str]]
    """The recipe's wordings for each type."""
    dev: list[Dataset] = field(default_factory=list)
    autocast: Callable[[], AbstractContextManager[Any]] = nullcontext
    """The run's precision, for work outside a training step."""
    processes: int = 1
