"""The queue: one job at a time on each device, in the order that they came."""

import re
import shutil
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol

from bioner_core import paths
from bioner_core.errors import InputError, ModelError
from bioner_core.extras import require
from bioner_core.learning.jobs.bundle import copy_bundle, read_bundle, write_bundle
from bioner_core.learning.jobs.local import (
    CHECKPOINTS_FOLDER,
    LOG_FILE,
    NEW_MODEL_FOLDER,
    STOP_FILE,
    LocalRunner,
)
from bioner_core.learning.jobs.rental import Rental
from bioner_core.learning.jobs.rented import RentedRunner
from bioner_core.learning.jobs.results import keep_result
from bioner_core.learning.jobs.store import Job, JobStore, opened
from bioner_core.learning.recipe import Recipe
from bioner_core.learning.recipe_models import check_models
from bioner_core.models.devices import training_devices
from bioner_core.models.hub_account import HubAccount
from bioner_core.models.registry import is_bundled, trained_models_folder


class Runner(Protocol):
    """A place where jobs run. Each method gets the job's folder."""

    def start(self, folder: Path) -> None: ...
    def is_alive(self, folder: Path) -> bool: ...
    def stop(self, folder: Path) -> None: ...
    def discard(self, folder: Path) -> None: ...


LOCAL, RENTED = "local", "hugging-face"
RESUMABLE = ("failed", "cancelled", "interrupted")
_LOG_BYTES = 20_000
# Training sees a request to stop between two steps, but not while it scores or saves a model.
_CHECKPOINT_GRACE_SECONDS = 120


class JobQueue:
    def __init__(self, account: HubAccount | None = None) -> None:
        """The account is needed to start, stop and delete rented jobs."""
        rented = RentedRunner(account or HubAccount())
        self._runners: dict[str, Runner] = {LOCAL: LocalRunner(), RENTED: rented}
        self._folder = paths.home().resolve() / "jobs"

    def store(self, *, writing: bool = True) -> AbstractContextManager[JobStore]:
        return opened(self._folder, writing=writing)

    def folder(self, job_id: int) -> Path:
        return self._folder / str(job_id)

    def jobs(self) -> list[Job]:
        """All jobs, newest first. Marks any that died as interrupted, and starts those now due."""
        with self.store() as store:
            busy: set[tuple[str, str]] = set()
            for job in sorted(
                store.jobs(), key=lambda job: (job.status != "running", job.queued_at)
            ):
                runner, folder = self._runners[job.runner], self.folder(job.id)
                wanted = {(job.runner, device) for device in job.devices}
                if job.status == "running" and not runner.is_alive(folder):
                    store.move(job.id, "running", "interrupted")
                elif job.status in ("running", "queued"):
                    if job.status == "queued" and busy.isdisjoint(wanted):
                        self._start(store, job)
                    # Even if it waits: a job for two GPUs must not lose them to later ones.
                    busy |= wanted
            return store.jobs()

    def add(
        self,
        recipe: Recipe,
        *,
        title: str,
        devices: Sequence[str] = (),
        project: str = "",
        rental: Rental | None = None,
    ) -> int:
        """By default it runs on the first GPU, or else on the CPU."""
        devices = [rental.hardware.name] if rental else _checked_devices(devices)
        check_models(recipe.model_dump(), self.being_made())
        self._folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".adding-", dir=self._folder) as staging:
            (bundle := Path(staging, "job")).mkdir()
            write_bundle(recipe, bundle)
            return self._enqueue(bundle, recipe.name, title, project, devices, rental)

    def rerun(self, job_id: int) -> int:
        """From the start, on the same copy of the data, under a new name."""
        with self.store() as store:
            job = store.job(job_id)
        check_models(read_bundle(self.folder(job_id)), self.being_made())
        name = self.free_name(job.name)
        with TemporaryDirectory(prefix=".adding-", dir=self._folder) as staging:
            copy_bundle(self.folder(job_id), bundle := Path(staging, "job"), name=name)
            terms = self.rental(job)
            rental = terms and Rental(hardware=terms.hardware, hours=terms.hours)
            return self._enqueue(bundle, name, job.title, job.project, job.devices, rental)

    def rental(self, job: Job) -> Rental | None:
        return Rental.read(self.folder(job.id)) if job.runner == RENTED else None

    def resume(self, job_id: int) -> None:
        with self.store() as store:
            job = store.job(job_id)
            if job.status not in RESUMABLE:
                raise InputError(f"Job {job_id} is {job.status}, so it cannot be resumed.")
            if _is_taken(job.name, store):
                raise InputError(
                    f"Another model or job has taken the name {job.name}. Delete that first, or "
                    "run this job again, under a new name."
                )
            # Only its local processes: a rented job that still runs is followed again.
            self._runners[LOCAL].stop(self.folder(job_id))
            store.move(job_id, job.status, "queued")
            self._start_if_rented(store, job_id)
        self.jobs()

    def cancel(self, job_id: int) -> None:
        """A job that is training here writes a checkpoint first, so that resuming loses nothing."""
        folder = self.folder(job_id)
        with self.store() as store:
            job = store.job(job_id)
            may_be_billed = (job.runner, job.status) == (RENTED, "interrupted")
            if job.status not in ("queued", "running") and not may_be_billed:
                raise InputError(f"Job {job_id} is {job.status}, so there is nothing to cancel.")
            is_training = (job.runner, job.status) == (LOCAL, "running") and store.has_trained(job)
            if is_training:
                (folder / STOP_FILE).touch()
            else:
                self._runners[job.runner].stop(folder)
                store.move(job_id, job.status, "cancelled")
        if is_training:
            self._await_stop(job_id)
        self.jobs()

    def _await_stop(self, job_id: int) -> None:
        """Outside any transaction, since the job writes to the store until it ends."""
        runner, folder = self._runners[LOCAL], self.folder(job_id)
        # The stop file is removed if someone resumes or deletes the job meanwhile.
        is_asked = (folder / STOP_FILE).exists
        deadline = time.monotonic() + _CHECKPOINT_GRACE_SECONDS
        while is_asked() and runner.is_alive(folder) and time.monotonic() < deadline:
            time.sleep(0.2)
        with self.store() as store:
            if is_asked():
                runner.stop(folder)
                store.move(job_id, "running", "cancelled")

    def is_stopping(self, job: Job) -> bool:
        return job.status == "running" and (self.folder(job.id) / STOP_FILE).exists()

    def would_start_afresh(self, job: Job) -> bool:
        """Whether resuming has no checkpoint to go on from. A rented job's is not kept here."""
        folder = self.folder(job.id)
        is_saved = (
            any(folder.glob(f"{CHECKPOINTS_FOLDER}/*/*.pt")) or (folder / NEW_MODEL_FOLDER).exists()
        )
        return job.runner == LOCAL and job.status in RESUMABLE and not is_saved

    def delete(self, job_id: int) -> None:
        """With its data, checkpoint and log. A model that it made stays."""
        with self.store() as store:
            runner = self._runners[store.job(job_id).runner]
            runner.stop(self.folder(job_id))
            runner.discard(self.folder(job_id))
            store.remove(job_id)
        shutil.rmtree(self.folder(job_id), ignore_errors=True)
        self.jobs()

    def complete(self, job_id: int) -> None:
        """Mark the job done, and move its model among the user's trained models."""
        with self.store() as store:
            target = trained_models_folder() / (name := store.job(job_id).name)
            if target.exists():
                raise ModelError(f"Another model took the name {name}. Delete that, then resume.")
            target.parent.mkdir(parents=True, exist_ok=True)
            if store.move(job_id, "running", "done"):
                keep_result(self.folder(job_id))
                (self.folder(job_id) / NEW_MODEL_FOLDER).rename(target)
        # An attempt with other data or another base has left a run that will never finish.
        shutil.rmtree(self.folder(job_id) / CHECKPOINTS_FOLDER, ignore_errors=True)

    def log(self, job_id: int, *, max_bytes: int | None = _LOG_BYTES) -> str:
        path = self.folder(job_id) / LOG_FILE
        if not path.is_file():
            return ""
        with path.open("rb") as file:
            skipped = file.seek(max(0, path.stat().st_size - max_bytes) if max_bytes else 0)
            return ("…" if skipped else "") + file.read().decode(errors="replace")

    def being_made(self) -> set[str]:
        with self.store(writing=False) as store:
            return store.being_made()

    def check_name(self, name: str) -> None:
        """Raise an error if a new job could not have this name."""
        with self.store(writing=False) as store:
            _check_name(name, store)

    def free_name(self, wanted: str) -> str:
        with self.store(writing=False) as store:
            taken = {job.name for job in store.jobs()}
        stem = re.sub(r"-\d{1,3}$", "", wanted)[:70]
        names = (f"{stem}-{number}" if number > 1 else wanted for number in count(1))
        return next(name for name in names if name not in taken and not _is_a_model(name))

    def _enqueue(
        self,
        bundle: Path,
        name: str,
        title: str,
        project: str,
        devices: list[str],
        rental: Rental | None,
    ) -> int:
        if rental:
            rental.write(bundle)
        else:
            require("train", "Training")
        with self.store() as store:
            _check_name(name, store)
            job_id = store.add(name, title, project, RENTED if rental else LOCAL, devices)
            shutil.rmtree(self.folder(job_id), ignore_errors=True)
            bundle.rename(self.folder(job_id))
            self._start_if_rented(store, job_id)
        self.jobs()
        return job_id

    def _start_if_rented(self, store: JobStore, job_id: int) -> None:
        """At once, since only this process has the token."""
        if (job := store.job(job_id)).runner == RENTED:
            self._start(store, job)

    def _start(self, store: JobStore, job: Job) -> None:
        store.move(job.id, "queued", "running")
        try:
            self._runners[job.runner].start(self.folder(job.id))
        except OSError as error:
            store.move(job.id, "running", "failed", f"It could not be started: {error}")


def _check_name(name: str, store: JobStore) -> None:
    if _is_taken(name, store):
        raise InputError(f"A model or a job is called {name} already. Choose another name.")


def _is_taken(name: str, store: JobStore) -> bool:
    return name in store.being_made() or _is_a_model(name)


def _is_a_model(name: str) -> bool:
    return is_bundled(name) or (trained_models_folder() / name).exists()


def _checked_devices(wanted: Sequence[str]) -> list[str]:
    known = list(training_devices())
    if unknown := [device for device in wanted if device not in known]:
        raise InputError(f"There is no device {unknown[0]}. Devices: {', '.join(known)}.")
    if "cpu" in wanted and len(set(wanted)) > 1:
        raise InputError("A job runs on the CPU or on GPUs, not on both.")
    return sorted(set(wanted)) or known[:1]
