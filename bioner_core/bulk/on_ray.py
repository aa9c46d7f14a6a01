"""The Ray engine: the tasks are a Ray Data set, and Ray places, retries and replaces workers."""

import logging
import os
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any
from unittest.mock import patch

from bioner_core.bulk.job import Job
from bioner_core.bulk.parts import Part, Task, parts_to_tasks
from bioner_core.bulk.pipeline import Pipeline
from bioner_core.bulk.worker import Worker
from bioner_core.errors import BionerError
from bioner_core.models.devices import thread_settings

try:
    import ray
    import ray.data
except ImportError:
    raise BionerError(
        "The Ray engine needs an extra. In the checkout, run: pip install '.[ray]'"
    ) from None

# So that a document which crashes every worker ends the run, and does not hold it for ever.
_RETRIES = 5
# No telemetry, and none of the errors that Ray Data logs about its own sound actors.
_QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_BACKEND_LOG_LEVEL": "fatal"}


class _Actor:
    def __init__(self, job: Job, tasks: list[Task]) -> None:
        self._worker, self._tasks = Worker(job), tasks

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[str]]:
        """Gives an error as a value, which Ray would otherwise wrap in tracebacks."""
        try:
            for index in batch["item"]:
                self._worker.do(self._tasks[index])
        except (BionerError, OSError) as error:
            return {"error": [str(error)]}
        return {"error": [""]}


def run(job: Job, pipeline: Pipeline, parts: Sequence[Part], workers: int | None) -> None:
    with _quietly(), _connected():
        resources = ray.cluster_resources()
        is_served = bool(pipeline.tagger.sending_notice)
        on_cpus = is_served or os.environ.get("BIONER_DEVICE", "").lower() == "cpu"
        gpus = 0 if on_cpus else int(resources.get("GPU", 0))
        workers = workers or (1 if is_served else gpus or int(resources.get("CPU", 0)) or 1)
        tasks = parts_to_tasks(parts, workers)
        size = min(workers, len(tasks))
        settings = job.limits | thread_settings(1) | {"BIONER_DEVICE": "cuda" if gpus else "cpu"}
        numbers = ray.data.from_items(list(range(len(tasks))), override_num_blocks=len(tasks))
        numbers.context.enable_progress_bars = False
        results = numbers.map_batches(
            _Actor,
            fn_constructor_args=(job, tasks),
            batch_size=1,
            compute=ray.data.ActorPoolStrategy(
                min_size=1, max_size=size, initial_size=size, max_tasks_in_flight_per_actor=1
            ),
            num_cpus=1,
            num_gpus=min(gpus, 1),
            memory=pipeline.worker_bytes,
            runtime_env={"env_vars": settings},
            max_task_retries=_RETRIES,
        )
        for result in results.iter_batches(batch_size=None):
            if errors := [error for error in result["error"] if error]:
                raise BionerError(errors[0])


@contextmanager
def _quietly() -> Iterator[None]:
    with (
        patch.dict(os.environ, _QUIET | dict(os.environ)),
        # Ray prints the deaths of workers, and standard output is for results.
        redirect_stdout(sys.stderr),
        warnings.catch_warnings(),
    ):
        # Retries have no named argument yet.
        warnings.filterwarnings("ignore", "`ray_remote_args` is deprecated")
        yield


@contextmanager
def _connected() -> Iterator[None]:
    """Connects to the program's cluster, `RAY_ADDRESS`, one that runs here, or else a new one."""
    was_connected = ray.is_initialized()
    address = os.environ.get("RAY_ADDRESS") or "auto"
    try:
        if not was_connected:
            _connect(address)
        yield
    except (ray.exceptions.RayError, ConnectionError) as error:
        reason = str(error).strip().rpartition("\n")[2]
        raise BionerError(f"Ray failed: {reason} Run the command again to go on.") from None
    finally:
        if not was_connected:
            ray.shutdown()


def _connect(address: str) -> None:
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address != "local":
        try:
            ray.init(address, **quiet)
            return
        except ConnectionError:
            if address != "auto":
                raise
    with kept_on_this_machine():
        ray.init("local", include_dashboard=False, **quiet)


@contextmanager
def kept_on_this_machine() -> Iterator[None]:
    """For starting a cluster that listens on the loopback address and calls nobody.

    Ray's API server asks the clouds' metadata addresses where it runs, even with usage statistics
    and the dashboard off. No setting stops that, and nothing here needs that server.
    """
    settings = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    with (
        patch.dict(os.environ, settings),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
    ):
        yield
