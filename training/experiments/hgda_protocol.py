"""HGDA's protocol: hold one domain out, meta-train on the others, and adapt to K sentences of it.

The defaults are the paper's, and need a GPU for days. `--reduced` is the recorded one, for a CPU.
Each result is kept as it comes, so a second run goes on, and `--domains` can share out the work.
"""

import argparse
import json
import sys
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import torch

from bioner_core import paths
from bioner_core.learning.base_model import load_base
from bioner_core.learning.datasets import Dataset, load_dataset, text_position
from bioner_core.learning.loop import Loop, make_accelerator
from bioner_core.learning.overlaps import HeldOutText
from bioner_core.learning.recipe import Data, Recipe, load_recipe, recipe_table
from bioner_core.learning.teachers import Teaching
from bioner_core.learning.training_setup import TrainingSetup
from bioner_core.methods.hgda.sentences import labelled_sentences
from bioner_core.methods.hgda.task import make_task
from training.experiments.common import trained_folder

RESULTS = Path(__file__).parents[2] / "assets/runs/hgda-protocol.json"
SIZES = (5, 10, 20, 50)
_NAMES = ("NCBI", "BC5CDR-disease", "BC5CDR-drug", "JNLPBA", "BC2GM", "LINNAEUS", "S800")
_DOMAINS = ("Disease", "Disease", "Chemical", "Gene", "Gene", "Species", "Species")
CORPORA = dict(zip(_NAMES, zip(_DOMAINS, load_recipe("hgda-paper").data, strict=True), strict=True))

VARIANTS = {
    "HGDA": {},
    "Uniform weights": {"weights": "uniform"},
    "HGDA-NEs": {"weights": "uniform", "entities_only": True},
    "MetaNER approximation": {"weights": "uniform", "adversarial": True},
    "Multi-task": {
        "weights": "uniform",
        "inner_steps": 0,
        "domain_weight": 0,
        "decoder": "per-domain",
    },
    "Fine-tuning": None,
}


@dataclass(frozen=True)
class Scale:
    name: str
    methods: dict
    """Each one's recipe, and its settings for meta-training, or None where it has none."""
    adapting: dict
    """For each K, the changes to that recipe."""
    draws: int
    meta_size: int | None = None
    """One K for every meta-training, in place of one meta-training for each K."""
    source_sentences: int | None = None
    test_sentences: int | None = None


PAPER = Scale(
    "paper",
    {name: ("hgda-paper", settings) for name, settings in VARIANTS.items() if settings is not None}
    | {f"{name}*": ("hgda-bert-paper", VARIANTS[name]) for name in ("HGDA", "HGDA-NEs")}
    | {"Fine-tuning": ("hgda-bert-paper", None)},
    adapting={size: {"epochs": 100, "decay": False} for size in SIZES},
    draws=20,
)
REDUCED = Scale(
    "reduced",
    {name: ("hgda-small", settings) for name, settings in VARIANTS.items()},
    adapting={
        size: {
            "epochs": epochs,
            "learning_rate": 3e-4,
            "head_learning_rate": 1e-2,
            "settings": {"batch_sentences": 13},
        }
        for size, epochs in zip(SIZES, (30, 30, 16, 10), strict=True)
    },
    draws=5,
    meta_size=10,
    source_sentences=1500,
    test_sentences=600,
)


def sources_without(domain, most_sentences=None):
    sources = []
    for name, (corpus_domain, data) in CORPORA.items():
        # JNLPBA's documents are abstracts, of about ten sentences. The others' are sentences.
        max_documents = most_sentences and most_sentences // (10 if name == "JNLPBA" else 1)
        if corpus_domain != domain:
            sources.append(data.model_copy(update={"most_documents": max_documents}))
    return sources


def meta_trained(scale, method, domain, size):
    recipe, settings = scale.methods[method]
    if settings is None:
        return recipe_table(recipe)["base"]
    size = scale.meta_size or size
    if settings.get("inner_steps") == 0:
        # As many sentences in a step as the others read.
        settings = settings | {"episodes": 16}
    name = f"hgda-{scale.name}-{list(scale.methods).index(method)}-{domain}-{size}"
    data = sources_without(domain, scale.source_sentences)
    summary = f"{method}, meta-trained on every domain but {domain}."
    return str(
        trained_folder(recipe, name, data=data, summary=summary, settings=settings | {"k": size})
    )


@cache
def documents_of(corpus, split, *, rare=False):
    data = CORPORA[corpus][1]
    source = data.source.replace("/train", f"/{split}")
    return load_dataset(data.model_copy(update={"source": source, "rare": rare}), print).documents


@cache
def scored_sentences(corpus, split, limit):
    sentences = labelled_sentences(documents_of(corpus, split), lambda notice: None)
    return sorted(sentences, key=lambda sentence: text_position(sentence.segments.text))[:limit]


@cache
def _drawable(corpus):
    test = HeldOutText(documents_of(corpus, "test"))
    return [
        document
        for document in documents_of(corpus, "train", rare=True)
        if not test.overlaps(document)
    ]


def drawn(corpus, size, draw):
    """The same for every method. Each sentence holds a mention."""
    return Random(f"{corpus} {size} {draw}").sample(_drawable(corpus), size)


def adapting_recipe(recipe, base, changes):
    table = recipe_table(recipe) | {"base": base, "evaluations": 1, "checkpoint_seconds": 1e9}
    settings = table["settings"] | {"stage": "adapt"} | changes.get("settings", {})
    return Recipe.model_validate(table | changes | {"settings": settings})


def adapted(recipe, base, documents):
    """A fresh network, trained in memory. Only frozen weights are shared with `base`."""
    if base.pretrained:
        frozen = {
            id(parameter): parameter
            for parameter in base.encoder.parameters()
            if not parameter.requires_grad
        }
        base = replace(base, pretrained=(deepcopy(base.encoder, frozen), base.subwords))
    torch.manual_seed(recipe.seed)
    datasets = [Dataset(Data(source="drawn"), documents)]
    setup = TrainingSetup(recipe, base, datasets, Teaching([], {}), lambda notice: None, [], {})
    task = make_task(setup, recipe.method_settings())
    accelerator, unused = make_accelerator(recipe), paths.home() / "unused"
    for _ in Loop(task, recipe, accelerator, checkpoint=unused, evaluate=dict).run():
        pass
    return task.network, accelerator


@torch.no_grad()
def scores(network, accelerator, sentences, entity_bias=0):
    """Precision, recall and F1, by exact match."""
    (domain,) = network.chains
    ordered, predicted_spans = sorted(sentences, key=len), []
    for first in range(0, len(ordered), 32):
        with accelerator.autocast():
            predicted_spans += network.model(ordered[first : first + 32], network.chains).spans(
                entity_bias
            )
    gold = [sentence.spans[domain] for sentence in ordered]
    right = sum(
        len(spans.keys() & gold_spans)
        for spans, gold_spans in zip(predicted_spans, gold, strict=True)
    )
    predicted, expected = sum(map(len, predicted_spans)), sum(map(len, gold))
    return [right / max(1, predicted), right / expected, 2 * right / (predicted + expected)]


def results_file(scale, method, corpus, size):
    name = f"{list(scale.methods).index(method)}-{corpus}-{size}.json"
    return paths.home() / "experiments" / f"hgda-{scale.name}" / name


def run(scale, domains):
    for domain, method, size in product(domains, scale.methods, SIZES):
        corpora = [
            corpus for corpus, (corpus_domain, _) in CORPORA.items() if corpus_domain == domain
        ]
        missing = [
            corpus for corpus in corpora if not results_file(scale, method, corpus, size).exists()
        ]
        if not missing:
            continue
        folder = meta_trained(scale, method, domain, size)
        recipe = adapting_recipe(scale.methods[method][0], folder, scale.adapting[size])
        base = load_base(recipe)
        for corpus in missing:
            test = scored_sentences(corpus, "test", scale.test_sentences)
            draws = [drawn(corpus, size, draw) for draw in range(scale.draws)]
            draw_scores = [scores(*adapted(recipe, base, documents), test) for documents in draws]
            (file := results_file(scale, method, corpus, size)).parent.mkdir(exist_ok=True)
            with paths.replacing(file) as temporary:
                temporary.write_text(json.dumps(draw_scores))
            print(
                f"{method}, {corpus}, K = {size}: {100 * np.mean(draw_scores, 0)[2]:.1f}",
                flush=True,
            )


def f1_scores(scale):
    """By method: [sizes, corpora, draws], from 0 to 100."""
    files = {
        method: [
            [results_file(scale, method, corpus, size) for corpus in CORPORA] for size in SIZES
        ]
        for method in scale.methods
    }
    if not all(file.exists() for rows in files.values() for row in rows for file in row):
        sys.exit("Other domains are still to run.")
    return {
        method: 100
        * np.array([[json.loads(file.read_text()) for file in row] for row in rows])[..., 2]
        for method, rows in files.items()
    }


def paired_difference(first, second):
    """The mean, and a 95% interval from resampling corpora and then their draws, in pairs."""
    differences, random = (first - second).transpose(1, 0, 2), np.random.default_rng(1)
    corpora, sizes, draws = differences.shape
    resampled = differences[random.integers(corpora, size=(10_000, corpora))]
    picks = random.integers(draws, size=(10_000, corpora, sizes, draws))
    means = np.take_along_axis(resampled, picks, axis=3).mean(axis=(1, 2, 3))
    return [
        round(float(value), 2) for value in (differences.mean(), *np.percentile(means, [2.5, 97.5]))
    ]


def summary(scale):
    f1 = f1_scores(scale)
    return {
        "format_version": 1,
        "scale": scale.name,
        "sizes": SIZES,
        "corpora": list(CORPORA),
        "f1": {method: values.round(1).tolist() for method, values in f1.items()},
        "hgda_minus": {
            method: paired_difference(f1["HGDA"], values)
            for method, values in f1.items()
            if method != "HGDA"
        },
    }


def report(results):
    print("Mean F1 over corpora, with its standard deviation over draws; K =", *SIZES)
    for method, f1 in results["f1"].items():
        by_draw = np.mean(f1, axis=1)
        print(
            f"{method:22}",
            *(f"{values.mean():5.1f} ± {values.std(ddof=1):.1f}" for values in by_draw),
        )
    for method, (mean, low, high) in results["hgda_minus"].items():
        print(f"HGDA less {method}: {mean:+.1f} ({low:+.1f} to {high:+.1f})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reduced", action="store_true")
    parser.add_argument("--domains", nargs="+", choices=sorted(set(_DOMAINS)))
    parser.add_argument("--word-vectors", help="BioWordVec, for the BiLSTM methods.")
    parser.add_argument("--record", action="store_true", help="Show them in the Hardness tab.")
    arguments = parser.parse_args()
    chosen = REDUCED if arguments.reduced else PAPER
    for name, (recipe_name, method_settings) in chosen.methods.items():
        if arguments.word_vectors and recipe_name == "hgda-paper":
            vectors = {"word_vectors": arguments.word_vectors}
            chosen.methods[name] = recipe_name, method_settings | vectors
    (paths.home() / "experiments").mkdir(parents=True, exist_ok=True)
    run(chosen, arguments.domains or dict.fromkeys(_DOMAINS))
    report(results := summary(chosen))
    if arguments.record:
        RESULTS.write_text(json.dumps(results) + "\n")
