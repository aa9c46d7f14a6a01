"""What a hosted server does on the side, for as long as it runs."""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from bioner_core.limits import Limits
from bioner_ui.web.hosting.mode import Hosting
from bioner_ui.web.hosting.visitors import remove_expired, sample_project
from bioner_ui.web.sample_team import sample_team
from bioner_ui.web.services import MODELS

_SWEEP_SECONDS = 60


@contextmanager
def background_tasks(hosting: Hosting) -> Iterator[None]:
    """Removes expired workspaces and takes snapshots, until the block ends."""
    limits, stopped = Limits.from_environment(), Event()

    def repeat(task: Callable[[], None], seconds: float) -> None:
        while not stopped.wait(max(1, seconds)):
            task()

    repeated: list[tuple[Callable[[], None], float]] = []
    if hosting.public:
        # Warmed up now, so that the first visitor waits no longer than the rest.
        sample_project()
        sample_team()
        MODELS.get("default")
        repeated.append((remove_expired, min(_SWEEP_SECONDS, limits.public_idle_seconds)))
    if hosting.snapshots:
        repeated.append((hosting.snapshots.take, limits.snapshot_seconds))
        # Treated like Ctrl+C, so that a last snapshot is taken before a restart.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
    for task, seconds in repeated:
        Thread(target=repeat, args=(task, seconds), daemon=True).start()
    try:
        yield
    finally:
        stopped.set()
        if hosting.snapshots:
            hosting.snapshots.take()


def settle_on_zero_gpu() -> None:
    """ZeroGPU lends a GPU for seconds at a time, from each visitor's own quota.

    The bundled models need none, and a job could not keep one. So the app stays on the CPU.
    """
    if os.environ.get("SPACES_ZERO_GPU", "").lower() in ("1", "true"):
        import spaces

        os.environ["BIONER_DEVICE"] = "cpu"
        # Such a Space refuses to start unless some function is marked.
        spaces.GPU(lambda: None)
