"""The command line's cold start, and its time and memory on ten times the input. Linux only."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.common import dataset, machine

SMALL = 100


def run(*arguments):
    """Seconds and peak megabytes of one `bioner tag`."""
    command = [sys.executable, "-m", "bioner_ui.cli", "tag", *map(str, arguments)]
    started = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, env=os.environ | {"HF_HUB_OFFLINE": "1"}
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed.")
    return time.perf_counter() - started, usage.ru_maxrss / 1000


def main():
    print(machine())
    cold = median(run("--text", "Aspirin eased gout.")[0] for _ in range(5))
    print(f"Cold start: {cold:.2f} s (median of 5)")
    texts = [document.text for document in dataset("bc5cdr-pubtator/dev").documents[:SMALL]]
    shapes = {
        "abstracts.jsonl": lambda abstracts: "\n".join(
            json.dumps({"text": text}) for text in abstracts
        ),
        "one-document.txt": " ".join,
    }
    with TemporaryDirectory() as folder:
        for name, join in shapes.items():
            results = []
            for times in (1, 10):
                Path(folder, name).write_text(join(texts * times), encoding="utf-8")
                results.append(run(Path(folder, name)))
            (small_seconds, small_mb), (large_seconds, large_mb) = results
            print(
                f"{name}: {SMALL} abstracts {small_seconds:.1f} s, {small_mb:.0f} MB; "
                f"ten times as many {large_seconds:.1f} s, {large_mb:.0f} MB: "
                f"{large_seconds / small_seconds:.1f} times as long"
            )


if __name__ == "__main__":
    main()
