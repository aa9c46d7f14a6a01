"""A language model on a fixed sample of test abstracts: its selector, or its two decodings."""

import argparse
import time

from tqdm import tqdm

import bioner_core
from benchmarks.common import HELD_OUT_BC5CDR, dataset, figures, machine, record
from benchmarks.free_answers import Prewritten
from bioner_core.evaluation.scores import score_documents
from bioner_core.learning.measuring import to_measured
from bioner_core.learning.recipe import Data


def measured(label, work, gold, *, after_seconds=0):
    """What `work` found, its report, and its seconds for each abstract."""
    started = time.perf_counter()
    predicted = work()
    seconds = after_seconds + (time.perf_counter() - started) / len(gold)
    report = score_documents(zip(gold, predicted, strict=True))
    with_notices = sum(bool(document.notices) for document in predicted)
    print(
        f"{label}: {figures(report)}; {seconds:.2f} s each; {with_notices} with notices", flush=True
    )
    return predicted, report, seconds


def accuracy(model, gold, arguments):
    selector = bioner_core.load(arguments.selector)
    predicted, report, seconds = measured("Alone", lambda: model.tag(gold), gold)
    measured("With the selector", lambda: selector.select(predicted), gold, after_seconds=seconds)
    if arguments.record:
        record(arguments.model, [to_measured(report, arguments.test, "test")])


def decoding(model, gold, arguments):
    for size in arguments.batches:
        seconds = {}
        for name in ("constrained", "free"):
            tagger = model.with_settings(constrained=name == "constrained", sentences_at_once=size)
            *_, seconds[name] = measured(
                f"{name}, {size}", lambda tagger=tagger: tagger.tag(gold), gold
            )
        print(f"In batches of {size}: {seconds['free'] / seconds['constrained']:.1f} times as fast")


def quality(model, gold, arguments):
    """Their F1 alone, on more abstracts than there is time for in `decoding`."""
    for label, tagger in (("Constrained", model), ("Free", Prewritten(model, gold))):
        predicted = [tagger.tag([document])[0] for document in tqdm(gold, label)]
        report = score_documents(zip(gold, predicted, strict=True))
        with_notices = sum(bool(document.notices) for document in predicted)
        print(f"{label}: {figures(report)}; {with_notices} with notices")


MEASURES = {measure.__name__: measure for measure in (accuracy, decoding, quality)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("--model", default="llm")
    parser.add_argument("--selector", default="selector")
    parser.add_argument("--abstracts", type=int, default=100)
    parser.add_argument("--batches", nargs="+", type=int, default=[1, 16])
    corpus = parser.add_mutually_exclusive_group()
    corpus.add_argument("--test", default="bc5cdr-pubtator/test")
    corpus.add_argument("--dev", action="store_true", help="BC5CDR's held-out part, for tuning.")
    parser.add_argument("--record", action="store_true", help="Put the score on the model's card.")
    parsed = parser.parse_args()
    if parsed.dev and parsed.record:
        parser.error("Only a test score is recorded.")
    data = HELD_OUT_BC5CDR if parsed.dev else Data(source=parsed.test)
    sample = dataset(data.model_copy(update={"most_documents": parsed.abstracts})).documents
    loaded = bioner_core.load(parsed.model)
    loaded.tag("Aspirin eased gout.")
    print(machine())
    MEASURES[parsed.measure](loaded, sample, parsed)
