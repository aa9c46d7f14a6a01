"""The process that trains. accelerate starts one for each GPU."""

import os
import sys
import traceback
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import psutil
import torch

from bioner_core.errors import BionerError
from bioner_core.learning.jobs.bundle import RECIPE_FILE, without_copy_folders
from bioner_core.learning.jobs.local import CHECKPOINTS_FOLDER, NEW_MODEL_FOLDER, STOP_FILE
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.loop import TrainingStopped
from bioner_core.learning.recipe import load_recipe
from bioner_core.learning.task import Progress
from bioner_core.learning.training import train


def train_in(
    folder: Path, model_folder: Path, checkpoints: Path, report: Callable[[dict[str, Any]], None]
) -> bool:
    """Train a job's recipe, and return whether this is the process that saved the model."""
    is_first = os.environ.get("RANK", "0") == "0"

    def on_progress(progress: Progress) -> None:
        on_gpu = torch.cuda.is_initialized()
        memory = torch.cuda.max_memory_allocated() if on_gpu else psutil.Process().memory_info().rss
        report(asdict(progress) | {"memory_bytes": memory})
        if progress.dev_f1 or progress.step == progress.steps:
            print(progress)

    recipe = load_recipe(str(folder / RECIPE_FILE), changes={"output": str(model_folder)})
    if not model_folder.exists():
        notify = _log if is_first else lambda notice: None
        train(
            recipe,
            notify=notify,
            on_progress=on_progress,
            checkpoints=checkpoints,
            should_stop=(folder / STOP_FILE).exists,
        )
    return is_first


def _log(notice: str) -> None:
    print(without_copy_folders(notice))


def failure_of(error: Exception) -> str:
    if isinstance(error, BionerError):
        return without_copy_folders(str(error))
    traceback.print_exception(error)
    first_line = str(error).partition("\n")[0]
    reason = f"{type(error).__name__}: {first_line}"
    return f"Training crashed ({reason}). The log has the details."


def main(folder: Path) -> None:
    queue, job_id = JobQueue(), int(folder.name)

    def report(figures: dict[str, Any]) -> None:
        with queue.store() as store:
            store.report(job_id, **figures)

    try:
        # It is made in the job's folder, so a kill leaves nothing among the user's models.
        if train_in(folder, folder / NEW_MODEL_FOLDER, folder / CHECKPOINTS_FOLDER, report):
            queue.complete(job_id)
    except Exception as error:
        print(failure := failure_of(error))
        # The supervisor notes a cancel, once every process has ended.
        if not isinstance(error, TrainingStopped):
            with queue.store() as store:
                store.move(job_id, "running", "failed", failure)
        # The others would wait for this one for ever.
        if int(os.environ.get("WORLD_SIZE", 1)) > 1:
            raise SystemExit(1) from None


if __name__ == "__main__":
    main(Path(sys.argv[1]))
