"""`chemprot` on ChemProt's test abstracts, with their gold mentions: its F1, or its speed."""

import argparse
import time
from dataclasses import replace
from statistics import median

import bioner_core
from benchmarks.common import dataset, figures, machine, p95, record
from bioner_core.evaluation.relation_scores import score_relations
from bioner_core.learning.measuring import to_measured

TIMED_ABSTRACTS = 60


def accuracy(model, gold, *, on_card):
    predicted = model.relate(replace(document, relations=[]) for document in gold)
    print(figures(report := score_relations(zip(gold, predicted, strict=True))))
    if on_card:
        record("chemprot", [to_measured(report, "chemprot/test", "test")])


def speed(model, gold):
    times = []
    for document in gold[:TIMED_ABSTRACTS]:
        started = time.perf_counter()
        model.relate(document)
        times.append(time.perf_counter() - started)
    print(f"{machine()}: median {median(times):.2f} s, 95th percentile {p95(times):.2f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=["accuracy", "speed"])
    parser.add_argument("--record", action="store_true", help="Put the score on the model's card.")
    arguments = parser.parse_args()
    loaded, test = bioner_core.load("chemprot"), dataset("chemprot/test").documents
    if arguments.measure == "speed":
        speed(loaded, test)
    else:
        accuracy(loaded, test, on_card=arguments.record)
