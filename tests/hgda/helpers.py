import bioner_core
from bioner_core.learning import training
from bioner_core.learning.datasets import load_datasets
from bioner_core.methods.hgda.task import make_task
from tests import toy

META = {"k": 4, "iterations": 12, "episodes": 3, "inner_steps": 2, "dev_episodes": 1, "dropout": 0}


def meta_recipe(base, folder, settings=(), **changes):
    table = {"method": "hgda", "epochs": 1, "settings": META | dict(settings)}
    return toy.recipe(base, toy.write_corpus(folder / "toy.jsonl"), **table | changes)


def task_of(recipe, notify=lambda notice: None):
    setup = training._set_up(recipe, load_datasets(recipe, notify)[0], notify)
    task = make_task(setup, recipe.method_settings())
    task.network.eval()
    return task


ORGANS = ["liver", "kidney", "heart", "spleen", "retina", "thyroid gland"]
FRAMES = [
    "A biopsy of the {} was taken on day {}.",
    "Scans showed that the {} had shrunk by {} percent.",
    "The drug built up in the {} within {} hours.",
]


def organ_sentences(count=12):
    documents = []
    for number in range(count):
        organ = ORGANS[number % len(ORGANS)]
        text = FRAMES[number // 2 % len(FRAMES)].format(organ, number + 2)
        mention = bioner_core.Mention(start := text.index(organ), start + len(organ), "Organ")
        documents.append(bioner_core.Document(text, id=f"s{number}", mentions=[mention]))
    return documents
