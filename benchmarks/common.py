"""What the benchmarks share. Run each from the checkout's root, as `python -m benchmarks.NAME`."""

import platform
import re
from pathlib import Path
from random import Random

import numpy as np

from bioner_core.documents import Document, Mention
from bioner_core.evaluation.scores import score_documents
from bioner_core.learning.datasets import load_dataset
from bioner_core.learning.overlaps import HeldOutText
from bioner_core.learning.recipe import Data
from bioner_core.models.card import write_card
from bioner_core.models.devices import usable_cores
from bioner_core.models.manifest import Manifest
from bioner_core.models.registry import find_model

HELD_OUT_BC5CDR = Data(source="bc5cdr-pubtator/dev", part=(0.7, 1))
"""The share of BC5CDR's development set that the bundled models did not train on."""


def jnlpba_genes(split):
    """Its spans are longer than BioRED's: `IL-2 gene`, `human TNF receptor`."""
    type_map = dict.fromkeys(("protein", "DNA", "RNA"), "Gene")
    return dataset(Data(source=f"jnlpba/{split}", types=["Gene"], type_map=type_map))


def anatem_documents(sentences, *, seed=0):
    """A random sample of AnatEM's training sentences, five to a document, none in its test set."""
    test = HeldOutText(dataset("anatem/test").documents)
    usable = [
        sentence for sentence in dataset("anatem/train").documents if not test.overlaps(sentence)
    ]
    drawn, documents = Random(seed).sample(usable, sentences), []
    for first in range(0, sentences, 5):
        text, mentions = "", []
        for sentence in drawn[first : first + 5]:
            mentions += [
                Mention(len(text) + mention.start, len(text) + mention.end, mention.type)
                for mention in sentence.mentions
            ]
            text += sentence.text + " "
        documents.append(Document(text.rstrip(), mentions=mentions, labelled_types=["Anatomy"]))
    return documents


def dataset(data):
    return load_dataset(Data(source=data) if isinstance(data, str) else data, lambda notice: None)


def p95(values):
    return float(np.percentile(values, 95))


def machine():
    info = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = re.search(r"model name\s*: (.*)", info)
    features = [flag for flag in ("avx2", "avx512f", "avx512_vnni", "avx_vnni") if flag in info]
    return (
        f"{name[1] if name else platform.processor()}, {usable_cores()} cores, {' '.join(features)}"
    )


def scored(tagger, documents, **options):
    return score_documents(zip(documents, tagger.stream(documents, **options), strict=True))


def figures(report):
    overall = report.overall
    low, high = (100 * edge for edge in overall.f1_interval)
    by_type = ", ".join(f"{name} {100 * score.f1:.1f}" for name, score in report.types.items())
    return (
        f"P {100 * overall.precision:.1f}, R {100 * overall.recall:.1f}, "
        f"F1 {100 * overall.f1:.2f} ({low:.1f}–{high:.1f}); {by_type}"
    )


def record(model, scores):
    """Put test scores on a model's card, in place of any on the same data."""
    manifest = Manifest.read(folder := find_model(model))
    replaced = {(score.data, score.split) for score in scores}
    manifest.scores = scores + [
        score for score in manifest.scores if (score.data, score.split) not in replaced
    ]
    manifest.write(folder)
    write_card(manifest, folder)
