"""More training after a task's main loop, such as retraining the best architectures of a search."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from pathlib import Path

from accelerate import Accelerator

from bioner_core.learning.loop import Loop
from bioner_core.learning.recipe import Recipe
from bioner_core.learning.records import RECORD_FILE, Entry, add_entries, read_entries
from bioner_core.learning.task import Progress, Task
from bioner_core.models.manifest import Manifest


@dataclass(frozen=True)
class FollowUp:
    """Runs further training loops, with the checkpoints and the record of the same run."""

    accelerator: Accelerator
    manifest: Manifest
    folder: Path
    """The run's folder, which lasts until its model is saved."""
    step: int
    """The last step of the main loop."""
    should_stop: Callable[[], bool]

    def entries(self) -> Iterator[Entry]:
        return read_entries(self.folder / RECORD_FILE)

    def note(self, entries: list[Entry]) -> None:
        add_entries(self.folder / RECORD_FILE, self.step, entries)

    def train(self, task: Task, recipe: Recipe, name: str) -> Iterator[Progress]:
        def evaluate() -> dict[str, float]:
            scores = task.measure(self.manifest, task.setup.dev)
            return {score.data: score.f1 for score in scores}

        # The accelerator would keep every network that it has prepared.
        self.accelerator.free_memory()
        checkpoint = self.folder / f"{name}.pt"
        yield from Loop(
            task,
            recipe,
            self.accelerator,
            checkpoint=checkpoint,
            evaluate=evaluate,
            should_stop=self.should_stop,
        ).run()
        checkpoint.unlink(missing_ok=True)


class TaskWithFollowUp(ABC):
    """Mixed into a `Task` whose main loop does not yet give the final model."""

    @abstractmethod
    def conclude(self, follow_up: FollowUp) -> Generator[Progress, None, Task]:
        """Runs after the main loop, and returns the task whose network is to be saved."""
