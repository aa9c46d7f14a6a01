"""What a finished job made. It keeps its model's manifest, as the name may pass to another."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from bioner_core.errors import ModelError
from bioner_core.learning.jobs.bundle import read_bundle
from bioner_core.learning.jobs.local import NEW_MODEL_FOLDER
from bioner_core.learning.jobs.store import Job
from bioner_core.models.manifest import MANIFEST_FILE, Manifest
from bioner_core.models.registry import trained_models_folder

_RESULT_FOLDER = "result"


@dataclass(frozen=True, slots=True)
class JobResult:
    manifest: Manifest
    is_stored: bool
    """Whether the user still has this very model, under the job's name."""


def keep_result(folder: Path) -> None:
    (folder / _RESULT_FOLDER).mkdir(exist_ok=True)
    shutil.copyfile(
        folder / NEW_MODEL_FOLDER / MANIFEST_FILE, folder / _RESULT_FOLDER / MANIFEST_FILE
    )


def job_result(job: Job, folder: Path, jobs: list[Job]) -> JobResult | None:
    """None for a job that is not done, or that kept no manifest and whose model has gone."""
    if job.status != "done":
        return None
    stored = _manifest_in(trained_models_folder() / job.name)
    if kept := _manifest_in(folder / _RESULT_FOLDER):
        return JobResult(kept, is_stored=stored is not None and stored.sha256 == kept.sha256)
    # Jobs from before manifests were kept: theirs is the model that has their recipe.
    namesakes = [other for other in jobs if (other.name, other.status) == (job.name, "done")]
    is_latest = job == max(namesakes, key=lambda other: other.ended_at or 0)
    if stored and is_latest and _has_recipe_of(stored, folder):
        return JobResult(stored, is_stored=True)
    return None


def _manifest_in(folder: Path) -> Manifest | None:
    try:
        return Manifest.read(folder)
    except ModelError:
        return None


def _has_recipe_of(model: Manifest, folder: Path) -> bool:
    recipes = (model.recipe, read_bundle(folder))
    trained, queued = (
        (recipe.get("name"), [data["source"] for data in recipe.get("data", [])])
        for recipe in recipes
    )
    return trained == queued
