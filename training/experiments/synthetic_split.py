"""BC5CDR in two halves, one labelled for chemicals and one for diseases, scored on both types.

The base has never seen BC5CDR, as `token` has. Each run keeps its last checkpoint.
"""

from benchmarks.common import dataset, figures, scored
from training.experiments.common import trained

CHEMICALS = {"source": "bc5cdr-pubtator/train", "part": [0, 0.5], "types": ["Chemical"]}
DISEASES = {"source": "bc5cdr-pubtator/train", "part": [0.5, 1], "types": ["Disease"]}
RECIPE = {
    "method": "sru",
    "base": "intfloat/e5-small-v2",
    "layers": 4,
    "held_out": 0,
    "epochs": 2,
    "batch_subwords": 512,
    "learning_rate": 3e-4,
    "attention_dropout": False,
    "settings": {"pack_sentences": False},
}
RUNS = {
    "both": ([CHEMICALS, DISEASES], {}),
    "naive-pooling": ([CHEMICALS, DISEASES], {"naive_pooling": True}),
    "chemicals": ([CHEMICALS], {}),
    "diseases": ([DISEASES], {}),
}

if __name__ == "__main__":
    test = dataset("bc5cdr-pubtator/test").documents
    for name, (data, settings) in RUNS.items():
        report = scored(trained(RECIPE, f"split-{name}", data=data, settings=settings), test)
        print(f"{name}: {figures(report)}", flush=True)
