"""Trainings that follow a task's own, within the same run."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from accelerate import Accelerator

from bioner_core.learning.loop import Loop
from bioner_core.learning.recipe import Recipe
from bioner_core.learning.records import RECORD_FILE, Entry, add_entries, read_entries
from bioner_core.learning.task import Progress, Task
from bioner_core.models.manifest import Manifest


@dataclass(frozen=True)
class Later:
    accelerator: Accelerator
    manifest: Manifest
    folder: Path
    """The run's, which lasts until its model is saved."""
    step: int
    """The last of the task's own."""
    should_stop: Callable[[], bool]

    def entries(self) -> Iterator[Entry]:
        return read_entries(self.folder / RECORD_FILE)

    def note(self, entries: list[Entry]) -> None:
        add_entries(self.folder / RECORD_FILE, self.step, entries)

    def train(self, task: Task, recipe: Recipe, name: str) -> Iterator[Progress]:
        def evaluate() -> dict[str, float]:
            return {own.data: own.f1 for own in task.measure(self.manifest, task.start.dev)}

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
