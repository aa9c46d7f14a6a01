import time

from tests import toy


def wait_for(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.1)
    return found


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
