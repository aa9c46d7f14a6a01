import shutil
import time

from bioner_core.learning.jobs.local import NEW_MODEL_FOLDER
from bioner_core.models.manifest import Manifest
from bioner_core.models.registry import trained_models_folder
from tests import toy


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.1)
    return result


def job_of(queue, job_id):
    return next(job for job in queue.jobs() if job.id == job_id)


def ended(queue, job_id):
    wait_for(lambda: job_of(queue, job_id).status not in ("queued", "running"))
    return job_of(queue, job_id)


def step_of(queue, job_id):
    job = job_of(queue, job_id)
    assert job.status in ("queued", "running"), queue.log(job_id)
    with queue.store(writing=False) as store:
        return pace.step if (pace := store.pace(job)) else 0


def add_toy(queue, base, folder, **changes):
    corpus = toy.write_corpus(folder / "toy.jsonl")
    recipe = toy.recipe(base, corpus, **{"checkpoint_seconds": 0} | changes)
    return queue.add(recipe, title="toy")


def store_copy(model, name, **changes):
    """Makes it one of the user's own models."""
    folder = shutil.copytree(model, trained_models_folder() / name)
    Manifest.read(folder).model_copy(update={"name": name, **changes}).write(folder)


def finish(queue, job_id, model):
    """As if the running job had trained this model."""
    shutil.copytree(model, queue.folder(job_id) / NEW_MODEL_FOLDER)
    queue.complete(job_id)


class Recorder:
    """A runner that runs nothing."""

    def __init__(self):
        self.alive = set()

    def start(self, folder):
        self.alive.add(folder)

    def is_alive(self, folder):
        return folder in self.alive

    def stop(self, folder):
        self.alive.discard(folder)

    def discard(self, folder):
        pass
