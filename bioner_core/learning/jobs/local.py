"""Running a job on this machine. Its processes are known by its folder in their command lines."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from threading import Thread

import psutil

LOG_FILE, NEW_MODEL_FOLDER, CHECKPOINTS_FOLDER = "log.txt", "model", "checkpoints"
STOP_FILE = "stop"
"""Asks training to write a checkpoint and end. Windows has no signal that could ask that."""
_MODULES = [f"{__package__}.{name}" for name in ("supervisor", "worker", "follower")]
SUPERVISOR, WORKER, FOLLOWER = _MODULES


class LocalRunner:
    def start(self, folder: Path) -> None:
        (folder / STOP_FILE).unlink(missing_ok=True)
        start_detached(SUPERVISOR, folder)

    def is_alive(self, folder: Path) -> bool:
        return bool(processes_of(folder))

    def stop(self, folder: Path) -> None:
        """Kill the job's processes until none is left, as one may start another meanwhile."""
        # The supervisor calls this too. On Windows, a virtual environment's python.exe is its
        # parent, has its command line, and takes it along when it is killed.
        spared = [psutil.Process(), *psutil.Process().parents()]
        while processes := [process for process in processes_of(folder) if process not in spared]:
            for process in list(processes):
                with suppress(psutil.NoSuchProcess):
                    processes += process.children(recursive=True)
                    process.kill()
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            psutil.wait_procs(processes, timeout=0.2)

    def discard(self, folder: Path) -> None:
        """Nothing to do: a local job keeps nothing outside its folder."""


def start_detached(module: str, folder: Path, *, secret: str = "") -> None:
    """The secret goes to its standard input, where no list of processes shows it."""
    # A job works in its own folder, and a checkout need not be installed.
    import_paths = [str(Path(__file__).parents[3]), *filter(None, [os.environ.get("PYTHONPATH")])]
    environment = {"PYTHONPATH": os.pathsep.join(import_paths), "PYTHONUTF8": "1"}
    environment["PYTHONUNBUFFERED"] = "1"
    environment["BIONER_HOME"] = str(folder.parents[1])
    if corpora := os.environ.get("BIONER_CORPORA"):
        environment["BIONER_CORPORA"] = str(Path(corpora).expanduser().absolute())
    with (folder / LOG_FILE).open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", module, folder],
            stdin=subprocess.PIPE,
            stdout=log,
            stderr=log,
            cwd=folder,
            env=os.environ | environment,
            # Out of Ctrl+C's reach. A new session would also escape its low priority on Linux.
            process_group=0 if os.name == "posix" else None,
            # On Windows, a hidden console, which its children share. With none at all, the first
            # child would open a window, whose closing would end the job.
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    assert process.stdin
    with suppress(BrokenPipeError), process.stdin:
        process.stdin.write(secret.encode())
    Thread(target=process.wait, daemon=True).start()


def processes_of(folder: Path) -> list[psutil.Process]:
    """Found by command line: a stored process id could be reused, and would miss an orphan."""
    endings = [[module, str(folder)] for module in _MODULES]
    processes = []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            if (process := psutil.Process(pid)).cmdline()[-2:] in endings:
                processes.append(process)
    return processes
