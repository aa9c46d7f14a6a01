"""Recall on GENIA's nested mentions: `sru-genia`, beside a flat tagger on the same encoder."""

from collections import Counter

import bioner_core
from benchmarks.common import dataset, figures
from bioner_core.evaluation.scores import score_documents
from training.experiments.common import trained

FLAT = {
    "method": "token",
    "base": "token-abstracts",
    "data": "genia/train",
    "keep_out": "genia/test",
    "held_out": 0,
    "epochs": 0.6,
    "frozen_layers": 2,
    "batch_subwords": 1024,
    "learning_rate": 2e-4,
    "attention_dropout": False,
}


def kinds(span, spans):
    """Which of “inner”, “outer”, and “nested” or “flat” the span is among `spans`."""
    others = [other for other in spans if other != span]
    inner = any(start <= span[0] and span[1] <= end for start, end, _ in others)
    outer = any(span[0] <= start and end <= span[1] for start, end, _ in others)
    names = [name for name, holds in (("inner", inner), ("outer", outer)) if holds]
    return [*names, "nested" if names else "flat"]


def spans_of(document):
    return {(mention.start, mention.end, mention.type) for mention in document.mentions}


if __name__ == "__main__":
    test = dataset("genia/test").documents
    taggers = {"flat": trained(FLAT, "genia-flat"), "sru-genia": bioner_core.load("sru-genia")}
    for name, tagger in taggers.items():
        pairs = list(zip(test, tagger.stream(test), strict=True))
        totals, recalled = Counter(), Counter()
        for gold, predicted in (map(spans_of, pair) for pair in pairs):
            for span in gold:
                totals.update(span_kinds := kinds(span, gold))
                if span in predicted:
                    recalled.update(span_kinds)
        recalls = (
            f"{kind} {100 * recalled[kind] / total:.1f} of {total:,}"
            for kind, total in sorted(totals.items())
        )
        print(f"{name}: {figures(score_documents(pairs))}; recall: {', '.join(recalls)}")
