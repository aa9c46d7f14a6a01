"""`bioner adapt` on 20 sentences, from each start. Every start gets the same draws.

`unseen` has three of MedMentions' types that no start has learnt, and scores whole development
abstracts. `--record` stores its means, which choose the default start. `unseen-test` scores test
abstracts instead, and `anatomy` scores AnatEM's test sentences.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean, pstdev
from tempfile import TemporaryDirectory

import bioner_core
from benchmarks.common import dataset, machine, scored
from bioner_core.learning.overlaps import HeldOutText
from bioner_core.learning.recipe import Data
from bioner_core.methods.hgda.adapting import STARTS

SENTENCES, TEST_SENTENCES, TEST_ABSTRACTS = 20, 1000, 200
UNSEEN_TYPES = {"T031": "BodySubstance", "T097": "Profession", "T168": "Food"}
RESULTS = Path(__file__).parents[1] / "assets/runs/adapting.json"


def anatomy():
    """Each type's name, its sentences to draw from, and the documents to score."""
    held_out = HeldOutText(dataset("anatem/test").documents)
    sentences = dataset(Data(source="anatem/train", rare=True)).documents
    test = dataset(Data(source="anatem/test", most_documents=TEST_SENTENCES)).documents
    yield "Anatomy", [sentence for sentence in sentences if not held_out.overlaps(sentence)], test


def unseen(*, is_test=False):
    """The starts learnt other types from the first part, and nothing from the rest."""
    for code, name in UNSEEN_TYPES.items():
        of_type = {"source": "medmentions/dev", "types": [name], "type_map": {code: name}}
        sentences = dataset(Data(**of_type, part=(0, 0.8), rare=True)).documents
        abstracts = (
            {"source": "medmentions/test", "most_documents": TEST_ABSTRACTS}
            if is_test
            else {"part": (0.8, 1)}
        )
        yield name, sentences, dataset(Data(**of_type | abstracts)).documents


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


def main():
    tasks = {"unseen": unseen, "unseen-test": partial(unseen, is_test=True), "anatomy": anatomy}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=tasks)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--start", action="append", choices=STARTS, help="By default, each.")
    parser.add_argument("--record", action="store_true")
    options = parser.parse_args()
    if options.record and options.task != "unseen":
        parser.error("Only the unseen types choose the start.")
    print(machine())
    types = list(tasks[options.task]())
    for start in options.start or STARTS:
        means = []
        for name, sentences, test in types:
            scores, times = [], []
            for draw in range(options.draws):
                examples = Random(f"test {draw}").sample(sentences, SENTENCES)
                with TemporaryDirectory() as folder:
                    tagger, seconds = adapted(examples, start, Path(folder))
                report = scored(tagger, test)
                scores.append(100 * report.overall.f1)
                times.append(seconds)
            means.append(mean(scores))
            print(
                f"{start}, {name} ({report.overall.gold} mentions in {len(test)} documents): "
                f"F1 {means[-1]:.1f} ± {pstdev(scores):.1f}; at most {max(times):.0f} s",
                flush=True,
            )
        print(f"{start}: mean F1 {mean(means):.1f}")
        if options.record:
            results = json.loads(RESULTS.read_bytes())
            results["f1"][start] = round(mean(means), 1)
            RESULTS.write_text(json.dumps(results) + "\n")


if __name__ == "__main__":
    main()
