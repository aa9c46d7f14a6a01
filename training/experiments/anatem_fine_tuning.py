"""Fine-tuning `zero-shot` on a few sentences of AnatEM, beside `token` on the same sentences.

Each run keeps its last checkpoint, since a user with 100 sentences has no development set.
"""

import bioner_core
from benchmarks.common import dataset, figures, scored
from bioner_core.learning.descriptions import descriptions_file
from bioner_core.learning.recipe import Data
from training.experiments.common import trained

TEST_SENTENCES = 1000
EPOCHS = {100: 6, 500: 3, 1000: 2}

if __name__ == "__main__":
    test = dataset(Data(source="anatem/test", most_documents=TEST_SENTENCES)).documents
    report = scored(bioner_core.load("zero-shot"), test, types=descriptions_file("anatem"))
    print(f"zero-shot, no sentences: {figures(report)}", flush=True)
    for sentences, epochs in EPOCHS.items():
        data = {"source": "anatem/train", "most_documents": sentences}
        shared = {
            "data": data,
            "held_out": 0,
            "epochs": epochs,
            "least_steps": 0,
            "compare": False,
            "descriptions": "anatem",
        }
        # A window is read once here and twice there, so the two take about as many steps.
        token = {"teachers": [], "batch_subwords": 256, "frozen_layers": 2, "learning_rate": 2e-4}
        for recipe, changes in (("fine-tune-described", {}), ("fine-tune", token)):
            tagger = trained(recipe, f"anatem-{recipe}-{sentences}", **shared | changes)
            report = scored(tagger, test)
            print(f"{tagger.manifest.base.name}, {sentences}: {figures(report)}", flush=True)
