"""What the page asks of the queue."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from bioner_core import paths
from bioner_core.curation.access import RoleError
from bioner_core.curation.improving import can_be_adopted
from bioner_core.evaluation.changes import VERDICTS, comparison_notes, comparison_rows
from bioner_core.learning.jobs.bundle import read_bundle, without_copy_folders, zip_bundle
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.jobs.rental import Rental
from bioner_core.learning.jobs.results import JobResult, job_result
from bioner_core.learning.jobs.store import Job, Pace
from bioner_core.models.manifest import MeasuredScore
from bioner_core.models.method_table import Role
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room
from bioner_ui.web.files import new_download

JobId = Annotated[int, Field(ge=0, lt=2**53)]
RECORDED_JOB = "assets/runs/fine-tuning-job.json"


@dataclass(frozen=True)
class ListedJob(Job):
    pace: Pace | None
    rental: Rental | None


@dataclass(frozen=True)
class Curves:
    id: int
    name: str
    loss: list[tuple[int, float]]
    dev_f1: list[tuple[int, dict[str, float]]]
    """At each step that was evaluated, the F1 on each dataset."""


@dataclass(frozen=True)
class ShownResult:
    """The last four fields are None unless the model was compared with an earlier one."""

    scores: list[MeasuredScore]
    deleted: bool = False
    adoptable: bool = False
    role: Role = "tags"
    verdict: tuple[str, str] | None = None
    """Its key in `VERDICTS`, and its wording."""
    against: str | None = None
    rows: list[tuple[str, ...]] | None = None
    notes: list[str] | None = None


@dataclass(frozen=True)
class JobsView:
    """Every job. The other fields are the details of the one that is `shown`."""

    jobs: list[ListedJob]
    curves: list[Curves]
    shown: int | None = None
    inputs: str = ""
    stopping: bool = False
    afresh: bool = False
    """Whether resuming would start again from the first step."""
    log: str = ""
    result: ShownResult | None = None


@dataclass(frozen=True)
class RecordedJob(JobsView):
    about: str = ""


def watch(caller: Caller, shown: JobId | None, compared: list[JobId]) -> JobsView:
    """By default the newest job is shown. The curves of the jobs in `compared` are added to its."""
    queue = caller.services.improving_queue
    if not (jobs := caller.services.jobs()):
        return JobsView(jobs=[], curves=[])
    job = next((other for other in jobs if other.id == shown), jobs[0])
    with queue.store(writing=False) as store:
        listed = [
            ListedJob(**asdict(other), pace=store.pace(other), rental=queue.rental(other))
            for other in jobs
        ]
        curves = [
            Curves(other.id, other.name, **store.curves(other.id))
            for other in jobs
            if other.id in (job.id, *compared)
        ]
    result = job_result(job, queue.folder(job.id), jobs)
    return JobsView(
        jobs=listed,
        curves=curves,
        shown=job.id,
        inputs=_inputs(queue.folder(job.id)),
        stopping=queue.is_stopping(job),
        afresh=queue.would_start_afresh(job),
        log=queue.log(job.id),
        result=_shown_result(result) if result else None,
    )


@needs_no_room
def recorded_job(caller: Caller) -> RecordedJob:
    """What `watch` gave for a real job, for those who may not train."""
    return TypeAdapter(RecordedJob).validate_json(paths.bundled(RECORDED_JOB).read_bytes())


def _inputs(folder: Path) -> str:
    if not folder.is_dir():
        return ""
    recipe = read_bundle(folder)
    sources = ", ".join(without_copy_folders(data["source"]) for data in recipe["data"])
    return f"Base: {recipe['base']}. Data: {sources}."


def _shown_result(made: JobResult) -> ShownResult:
    manifest = made.manifest
    result = ShownResult(
        scores=manifest.scores,
        deleted=not made.is_stored,
        adoptable=made.is_stored and can_be_adopted(manifest),
        role=manifest.role,
    )
    if not (comparison := manifest.comparison):
        return result
    return replace(
        result,
        verdict=(comparison.verdict, VERDICTS[comparison.verdict]),
        against=manifest.recipe.get("compare_with"),
        rows=comparison_rows(comparison),
        notes=comparison_notes(comparison),
    )


def act(
    caller: Caller,
    job_id: JobId,
    action: Literal["cancel", "resume", "rerun", "delete"],
    token: str = "",
) -> int | None:
    """Returns the id of the new job, if the action makes one."""
    if action == "cancel" and caller.identity.is_member:
        if not any(job.id == job_id for job in caller.services.jobs()):
            raise RoleError("A job can be cancelled by its project's managers.")
        caller.services.improving_queue.cancel(job_id)
        return None
    new_job: int | None = getattr(JobQueue(caller.services.hub_account(token)), action)(job_id)
    return new_job


def download_job(caller: Caller, job_id: JobId) -> str:
    queue = caller.services.job_queue
    with queue.store(writing=False) as store:
        path, address = new_download(caller, f"{store.job(job_id).name} recipe", ".zip")
    zip_bundle(queue.folder(job_id), path)
    return address


CALLS: Calls = [watch, recorded_job, act, download_job]
