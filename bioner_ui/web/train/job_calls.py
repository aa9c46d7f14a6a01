"""What the page asks of the queue."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from bioner_core import paths
from bioner_core.curation.improving import can_be_adopted
from bioner_core.evaluation.changes import VERDICTS, comparison_notes, comparison_rows
from bioner_core.learning.jobs.bundle import read_bundle, without_copy_folders, zip_bundle
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.jobs.results import JobResult, job_result
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import needs_no_room
from bioner_ui.web.files import new_download

JobId = Annotated[int, Field(ge=0, lt=2**53)]
RECORDED_JOB = "assets/runs/fine-tuning-job.json"


def watch(caller: Caller, shown: JobId | None, compared: list[JobId]) -> dict[str, Any]:
    """Every job, with the details of the one that is shown: by default the newest."""
    queue = caller.services.job_queue
    if not (jobs := queue.jobs()):
        return {"jobs": []}
    job = next((other for other in jobs if other.id == shown), jobs[0])
    with queue.store(writing=False) as store:
        listed = [
            asdict(other) | {"pace": store.pace(other), "rental": queue.rental(other)}
            for other in jobs
        ]
        curves = [
            store.curves(other.id) | {"id": other.id, "name": other.name}
            for other in jobs
            if other.id in (job.id, *compared)
        ]
    result = job_result(job, queue.folder(job.id), jobs)
    return {
        "jobs": listed,
        "shown": job.id,
        "inputs": _inputs(queue.folder(job.id)),
        "stopping": queue.is_stopping(job),
        "afresh": queue.would_start_afresh(job),
        "curves": curves,
        "log": queue.log(job.id),
        "result": result and _shown_result(result),
    }


@needs_no_room
def recorded_job(caller: Caller) -> Any:
    """What `watch` gave for a real job, for those who may not train."""
    return json.loads(paths.bundled(RECORDED_JOB).read_bytes())


def _inputs(folder: Path) -> str:
    if not folder.is_dir():
        return ""
    recipe = read_bundle(folder)
    sources = ", ".join(without_copy_folders(data["source"]) for data in recipe["data"])
    return f"Base: {recipe['base']}. Data: {sources}."


def _shown_result(made: JobResult) -> dict[str, Any]:
    manifest = made.manifest
    result: dict[str, Any] = {
        "scores": manifest.scores,
        "deleted": not made.is_stored,
        "adoptable": made.is_stored and can_be_adopted(manifest),
        "role": manifest.role,
    }
    if comparison := manifest.comparison:
        result |= {
            "verdict": [comparison.verdict, VERDICTS[comparison.verdict]],
            "against": manifest.recipe.get("compare_with"),
            "rows": comparison_rows(comparison),
            "notes": comparison_notes(comparison),
        }
    return result


def act(
    caller: Caller,
    job_id: JobId,
    action: Literal["cancel", "resume", "rerun", "delete"],
    token: str = "",
) -> int | None:
    """Gives the id of any new job."""
    new_job: int | None = getattr(JobQueue(caller.services.hub_account(token)), action)(job_id)
    return new_job


def download_job(caller: Caller, job_id: JobId) -> str:
    with (queue := caller.services.job_queue).store(writing=False) as store:
        path, address = new_download(caller, f"{store.job(job_id).name} recipe", ".zip")
    zip_bundle(queue.folder(job_id), path)
    return address


CALLS: list[Any] = [watch, recorded_job, act, download_job]
