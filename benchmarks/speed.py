"""Characters a second, end to end, against a BERT-base pipeline, or another model, in one run."""

import argparse
import time
from statistics import median

from transformers import pipeline

import bioner_core
from benchmarks.common import dataset, machine
from bioner_core.models.devices import chosen_device
from bioner_core.text.sentences import sentence_ranges

ROUNDS = 3
# The two take turns, so that a busy moment slows both. The baseline gets fewer abstracts in a turn.
TURNS, OURS, BASELINE = 5, 30, 2


def round_rates(ours, baseline, documents, baseline_count):
    chars, seconds = [0, 0], [0.0, 0.0]
    for first in range(0, len(documents), OURS):
        for side, (work, count) in enumerate([(ours, OURS), (baseline, baseline_count)]):
            batch, started = documents[first : first + count], time.perf_counter()
            work(batch)
            seconds[side] += time.perf_counter() - started
            chars[side] += sum(len(document.text) for document in batch)
    return chars[0] / seconds[0], chars[1] / seconds[1]


def bert_pipeline(device):
    bert = pipeline("ner", "dslim/bert-base-NER", aggregation_strategy="simple", device=device)

    def baseline(documents):
        for document in documents:
            for start, end in sentence_ranges(document.text, document.passages):
                bert(document.text[start:end])

    return baseline


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--against", help="a model to time it against, in place of the pipeline")
    options, device = parser.parse_args(), chosen_device()
    documents, tagger = dataset("bc5cdr-pubtator/dev").documents, bioner_core.load(options.model)
    baseline = bioner_core.load(options.against).tag if options.against else bert_pipeline(device)
    baseline_count = OURS if options.against else BASELINE
    tagger.tag(documents[-2:]), baseline(documents[-1:])
    # Each round has abstracts of its own, so no cache has seen them.
    size = TURNS * OURS
    rounds = [documents[index * size : (index + 1) * size] for index in range(ROUNDS)]
    rates = [round_rates(tagger.tag, baseline, batch, baseline_count) for batch in rounds]
    print(f"{machine()}; on {device}")
    for ours, theirs in rates:
        print(f"{ours:,.0f} against {theirs:,.0f} characters a second: {ours / theirs:.3g} times")
    print(f"Median: {median(ours / theirs for ours, theirs in rates):.3g} times")


if __name__ == "__main__":
    main()
