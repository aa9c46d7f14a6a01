"""A job's first process. It runs the training through accelerate, and outlives any crash of that.

It then starts the next job, so the queue moves on with no server running.
"""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import psutil

from bioner_core.learning.jobs.local import STOP_FILE, WORKER, LocalRunner
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.models.devices import usable_cores

_STOPPED = (
    "Training stopped with no message. The log may say why. If the computer ran out of memory, "
    "lower batch_subwords; otherwise, resume it."
)


def launch_command(folder: Path, devices: list[str]) -> list[str]:
    """With a configuration of its own, so that the user's for accelerate does not apply."""
    gpus = [device.removeprefix("cuda:") for device in devices if device.startswith("cuda")]
    # Our numbers count only the GPUs that the user has left visible.
    if gpus and (visible := os.environ.get("CUDA_VISIBLE_DEVICES")):
        gpus = [visible.split(",")[int(number)] for number in gpus]
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    configuration = {
        "compute_environment": "LOCAL_MACHINE",
        "distributed_type": "MULTI_GPU" if len(gpus) > 1 else "NO",
        "num_processes": len(devices),
        "use_cpu": devices == ["cpu"],
        "gpu_ids": ",".join(gpus) or None,
        "main_process_port": port,
        "mixed_precision": "no",
    }
    (path := folder / "accelerate.json").write_text(json.dumps(configuration))
    threads = max(1, usable_cores() // len(devices))
    options = ["--config_file", str(path), "--num_cpu_threads_per_process", str(threads)]
    return [sys.executable, "-m", "accelerate.commands.launch", *options, "-m", WORKER, str(folder)]


def main(folder: Path) -> None:
    queue, job_id = JobQueue(), int(folder.name)
    # The lowest priority, so that the app stays quick for curators.
    psutil.Process().nice(getattr(psutil, "IDLE_PRIORITY_CLASS", 19))
    if hasattr(signal, "SIGHUP"):
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
    # This waits for the transaction that started it.
    with queue.store() as store:
        devices = store.job(job_id).devices
    environment = {
        "BIONER_DEVICE": devices[0].partition(":")[0],
        "OMP_WAIT_POLICY": "PASSIVE",
    }
    subprocess.run(launch_command(folder, devices), env=os.environ | environment, check=False)
    LocalRunner().stop(folder)
    with queue.store() as store:
        if (folder / STOP_FILE).exists():
            store.move(job_id, "running", "cancelled")
        else:
            store.move(job_id, "running", "failed", _STOPPED)
    queue.jobs()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
