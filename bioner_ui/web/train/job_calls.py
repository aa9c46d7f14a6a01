"""What the page asks of the queue."""

import json
from dataclasses import asdict
from typing import Annotated, Any, Literal

from pydantic import Field

from bioner_core import paths
from bioner_core.evaluation.changes import VERDICTS, comparison_notes, comparison_rows
from bioner_core.learning.jobs.bundle import zip_bundle
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.models.manifest import Manifest
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import needs_no_room
from bioner_ui.web.files import new_download

JobId = Annotated[int, Field(ge=0, lt=2**53)]
RECORDED_JOB = "assets/runs/fine-tuning-job.json"


def watch(caller: Caller, shown: JobId | None, compared: list[JobId]) -> dict[str, Any]:
    """Every job, with the details of the one that is shown: by default the newest."""
    queue = caller.job_queue
    if not (jobs := queue.jobs()):
        return {"jobs": []}
    job = next((own for own in jobs if own.id == shown), jobs[0])
    with queue.store(writing=False) as store:
        listed = [
            asdict(own) | {"pace": store.pace(own), "rental": queue.rental(own)} for own in jobs
        ]
        curves = [
            store.curves(own.id) | {"id": own.id, "name": own.name}
            for own in jobs
            if own.id in (job.id, *compared)
        ]
    made = (
        m.manifest for m in caller.models(role=None) if job.status == "done" and m.name == job.name
    )
    return {
        "jobs": listed,
        "shown": job.id,
        "curves": curves,
        "log": queue.log(job.id),
        "result": next(map(_result, made), None),
    }


@needs_no_room
def recorded_job(caller: Caller) -> Any:
    """What `watch` gave for a real job, for those who may not train."""
    return json.loads(paths.bundled(RECORDED_JOB).read_bytes())


def _result(manifest: Manifest) -> dict[str, Any]:
    result: dict[str, Any] = {"scores": manifest.scores}
    if comparison := manifest.comparison:
        result |= {
            "verdict": [comparison.verdict, VERDICTS[comparison.verdict]],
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
    new_job: int | None = getattr(JobQueue(caller.hub_account(token)), action)(job_id)
    return new_job


def download_job(caller: Caller, job_id: JobId) -> str:
    with (queue := caller.job_queue).store(writing=False) as store:
        path, address = new_download(caller, f"{store.job(job_id).name} recipe", ".zip")
    zip_bundle(queue.folder(job_id), path)
    return address


CALLS: list[Any] = [watch, recorded_job, act, download_job]
