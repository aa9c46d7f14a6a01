"""The local engine: a process for each core, since the Python part of tagging holds the GIL."""

import multiprocessing
import os
import signal
import threading
import warnings
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from multiprocessing.connection import Connection
from unittest.mock import patch

import psutil

from bioner_core.bulk.job import Job
from bioner_core.bulk.parts import Part, Task, parts_to_tasks
from bioner_core.bulk.pipeline import Pipeline
from bioner_core.bulk.worker import Worker
from bioner_core.errors import BionerError, BionerWarning
from bioner_core.models.devices import chosen_device, thread_settings, usable_cores

# A process needs about a shard to work on. With fewer, threads use the other cores.
_BYTES_FOR_A_DOCUMENT = 1500

_worker: Worker


def run(job: Job, pipeline: Pipeline, parts: Sequence[Part], workers: int | None) -> None:
    """Tags the parts in this process, or in a pool of new ones."""
    workers = workers or _worker_count(job, pipeline, parts)
    tasks = parts_to_tasks(parts, workers)
    if workers == 1:
        worker = Worker(job, pipeline)
        for task in tasks:
            worker.do(task)
        return
    context = multiprocessing.get_context("spawn")
    watched, lifeline = context.Pipe(duplex=False)
    with ProcessPoolExecutor(workers, context, _start, (job, watched)) as pool:
        try:
            # The processes start here, and their libraries read these as they load.
            with patch.dict(os.environ, thread_settings(max(1, usable_cores() // workers))):
                futures = [pool.submit(_do, task) for task in tasks]
            for future in as_completed(futures):
                future.result()
        except BrokenProcessPool:
            raise BionerError(
                "A worker was killed, perhaps for want of memory. "
                "Run the command again to go on, with fewer --workers if it happens again."
            ) from None
        finally:
            lifeline.close()


def _worker_count(job: Job, pipeline: Pipeline, parts: Sequence[Part]) -> int:
    if pipeline.tagger.sending_notice or chosen_device() != "cpu":
        return 1
    shards = sum(part.size for part in parts) // (job.shard_documents * _BYTES_FOR_A_DOCUMENT)
    fit_in_memory: int = psutil.virtual_memory().available // pipeline.worker_bytes
    return max(1, min(usable_cores(), shards, fit_in_memory))


def _start(job: Job, lifeline: Connection) -> None:
    global _worker
    _worker = Worker(job)
    # The main process has already shown the model's warnings, and it handles Ctrl-C.
    warnings.simplefilter("ignore", BionerWarning)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_when_cut, args=(lifeline,), daemon=True).start()


def _exit_when_cut(lifeline: Connection) -> None:
    """Exit when the main process does, even if it is killed. A task could run on for an hour."""
    with suppress(EOFError, OSError):
        lifeline.recv()
    os._exit(1)


def _do(task: Task) -> None:
    _worker.do(task)
