"""Characters a second, end to end, against a BERT-base pipeline in the same run."""

import time
from statistics import median

from transformers import pipeline

import bioner_core
from benchmarks.common import dataset, machine
from bioner_core.models.devices import chosen_device
from bioner_core.text.sentences import sentence_ranges

ROUNDS = 3
# The baseline gets fewer abstracts, so that both are timed for a similar while.
OURS, BASELINE = 150, 10


def rate(work, documents):
    started = time.perf_counter()
    work(documents)
    return sum(len(document.text) for document in documents) / (time.perf_counter() - started)


def main():
    documents = dataset("bc5cdr-pubtator/dev").documents
    tagger, device = bioner_core.load(), chosen_device()
    bert = pipeline("ner", "dslim/bert-base-NER", aggregation_strategy="simple", device=device)

    def baseline(own):
        for document in own:
            for start, end in sentence_ranges(document.text, document.passages):
                bert(document.text[start:end])

    tagger.tag(documents[-2:]), baseline(documents[-1:])
    # Each round has abstracts of its own, so no cache has seen them.
    rounds = [documents[index * OURS : (index + 1) * OURS] for index in range(ROUNDS)]
    rates = [(rate(tagger.tag, own), rate(baseline, own[:BASELINE])) for own in rounds]
    print(f"{machine()}; on {device}")
    for ours, theirs in rates:
        print(f"{ours:,.0f} against {theirs:,.0f} characters a second: {ours / theirs:.1f} times")
    print(f"Median: {median(ours / theirs for ours, theirs in rates):.1f} times")


if __name__ == "__main__":
    main()
