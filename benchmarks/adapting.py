"""`bioner adapt` on 20 AnatEM sentences, from each start, scored on the test set.

Every start gets the same draws, of sentences that hold a mention. `--record` stores the means,
from which the app makes its recommendation.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from statistics import mean, stdev
from tempfile import TemporaryDirectory

import bioner_core
from benchmarks.common import dataset, machine, scored
from bioner_core.learning.overlaps import HeldOutText
from bioner_core.learning.recipe import Data
from bioner_core.methods.hgda.adapting import STARTS

SENTENCES, DRAWS, TEST_SENTENCES = 20, 5, 1000
RESULTS = Path(__file__).parents[1] / "assets/runs/adapting.json"


def draws(count=DRAWS, seed="test"):
    test = HeldOutText(dataset("anatem/test").documents)
    sentences = dataset(Data(source="anatem/train", rare=True)).documents
    sentences = [sentence for sentence in sentences if not test.overlaps(sentence)]
    return [Random(f"{seed} {draw}").sample(sentences, SENTENCES) for draw in range(count)]


def adapted(examples, start, home):
    """The model, and the seconds that the whole command took."""
    bioner_core.write(examples, file := home / "examples.jsonl")
    command = [
        sys.executable,
        "-m",
        "bioner_ui.cli",
        "adapt",
        file,
        "--name",
        "x",
        "--start",
        start,
    ]
    started = time.perf_counter()
    subprocess.run(
        command, env=os.environ | {"BIONER_HOME": str(home)}, check=True, capture_output=True
    )
    seconds = time.perf_counter() - started
    return bioner_core.load(home / "models/x"), seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", action="store_true")
    arguments = parser.parse_args()
    test = dataset(Data(source="anatem/test", most_documents=TEST_SENTENCES)).documents
    print(machine())
    means, drawn = {}, draws()
    for start in STARTS:
        scores, times = [], []
        for examples in drawn:
            with TemporaryDirectory() as folder:
                tagger, seconds = adapted(examples, start, Path(folder))
            scores.append(100 * scored(tagger, test).overall.f1)
            times.append(seconds)
        means[start] = round(mean(scores), 1)
        print(
            f"{start}: F1 {means[start]} ± {stdev(scores):.1f}; at most {max(times):.0f} s",
            flush=True,
        )
    if arguments.record:
        RESULTS.write_text(json.dumps({"format_version": 1, "f1": means}) + "\n")
