from random import Random

import bioner_core
from bioner_core import Document, Mention, Relation
from bioner_core.learning import training
from bioner_core.learning.datasets import load_datasets
from bioner_core.methods.autorc.task import make_task
from tests import toy

FRAMES = {
    "treats": "Here {0} eased {1}.",
    "causes": "We saw {1} after {0}.",
    "": "Then {0} and {1} came back.",
}


def related(frame, chemical="aspirin", disease="gout", name=""):
    text = frame.format(chemical, disease)
    mentions = [
        Mention(start := text.index(word), start + len(word), kind, concept_ids=[word])
        for word, kind in ((chemical, "Chemical"), (disease, "Disease"))
    ]
    return Document(text, mentions=mentions, relations=[Relation(name, "T1", "T2")] * bool(name))


def documents(count=90):
    random, generated = Random(0), []
    for number in range(count):
        name, frame = random.choice(list(FRAMES.items()))
        words = (random.choice(names) for names in toy.NAMES.values())
        generated.append(related(f"{frame} Case {number}.", *words, name))
    return generated


def recipe(base, folder, settings=(), **changes):
    bioner_core.write(documents(), data := folder / "related.jsonl")
    table = {"method": "autorc", "epochs": 8, "learning_rate": 3e-3, "head_learning_rate": 1e-2}
    all_settings = {"batch_pairs": 8, "architecture": "r-bert"} | dict(settings)
    return toy.recipe(base, data, **table | {"settings": all_settings} | changes)


SEARCH = {
    "architecture": "search",
    "child_batches": 2,
    "controller_rate": 0.01,
    "search_warmup": 1,
    "candidates": 3,
    "finalists": 2,
    "baselines": ["r-bert"],
    "random_search": 1,
    "final_epochs": 2,
    "trials": 2,
    "trial_rates": [3e-3, 1e-3],
    "trial_batches": [16],
}


def task_of(recipe):
    datasets, dev = load_datasets(recipe, id)
    setup = training._set_up(recipe, datasets, id)
    setup.dev = dev
    return make_task(setup, recipe.method_settings())
