"""Whether a saved model scores as its network did at the end of training.

Each recipe that users run on their own data gets a little of it, with its default settings.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import bioner_core
from benchmarks.common import anatem_documents, dataset, machine
from bioner_core.learning import training
from bioner_core.learning.recipe import Data, load_recipe
from bioner_core.models.manifest import Manifest


def anatomy(sentences):
    dev = dataset(Data(source="anatem/dev", rare=True, most_documents=400)).documents
    return anatem_documents(sentences), dev


def abstracts(corpus, count):
    parts = (("train", 12), ("dev", count))
    return [
        dataset(Data(source=f"{corpus}/{split}", most_documents=size)).documents
        for split, size in parts
    ]


RECIPES = {
    "fine-tune": lambda: anatomy(150),
    "fine-tune-described": lambda: anatomy(150),
    "fine-tune-relations": lambda: abstracts("chemprot", 60),
    "adapt": lambda: anatomy(20),
    "adapt-default": lambda: anatomy(20),
    "adapt-zero-shot": lambda: anatomy(20),
    "sru": lambda: abstracts("biored", 30),
    "selector": lambda: abstracts("biored", 30),
}


def trained_and_saved(recipe, folder):
    changes = {"name": "trial", "output": str(folder / "model"), "descriptions": "anatem"}
    changes |= {"evaluations": 1, "compare": False}
    for key, documents in zip(("data", "dev"), RECIPES[recipe](), strict=True):
        bioner_core.write(documents, file := folder / f"{key}.jsonl")
        changes[key] = str(file)
    reports = []
    model = training.train(
        load_recipe(recipe, changes=changes), notify=lambda notice: None, on_progress=reports.append
    )
    return reports[-1].dev_f1["dev.jsonl"], Manifest.read(model).scores[0].f1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="*", default=list(RECIPES))
    print(machine())
    for name in parser.parse_args().recipes:
        with TemporaryDirectory() as temporary:
            trained, saved = trained_and_saved(name, Path(temporary))
        print(f"{name}: F1 {100 * trained:.1f} trained, {100 * saved:.1f} saved", flush=True)
