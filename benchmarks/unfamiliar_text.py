"""Exact-span F1 on the development suite: text unlike the abstracts that taggers learn from.

The corpora and their samples are those of training/recipes/parts/unfamiliar-text.toml.
"""

import argparse
from dataclasses import replace
from statistics import mean

import bioner_core
from benchmarks.common import dataset, figures, machine, scored
from bioner_core import paths
from bioner_core.documents import Document
from bioner_core.evaluation.scores import score_documents
from bioner_core.learning.recipe import Data, recipe_table
from bioner_core.methods.token.tagger import TokenTagger
from bioner_core.models.encoders import load_encoder
from bioner_core.models.registry import find_model
from bioner_core.models.tagger import Tagger, as_tagger
from bioner_core.models.weights import HEAD_FILE, read_tensors

PART = paths.bundled("training/recipes") / "parts" / "unfamiliar-text.toml"
KINDS_OF_TEXT = {
    "cellfinder/all": "full texts on stem cells",
    "variome/all": "full texts on bowel cancer",
    "osiris/all": "variants",
    "cemp-part/all": "patents",
    "ppr-plants/all": "plants",
    "chebi-corpus/dev": "chemistry",
    "bioid/dev": "figure captions",
    "lct-trials/dev": "trials",
    "s800-revised/dev": "microbes and other organisms",
}
PLANTS = Data(
    source="ppr-plants/all",
    types=["Species"],
    type_map={"Plant": "Species"},
    complete=False,
    most_documents=60,
)


def suite() -> list[Data]:
    entries = recipe_table(str(PART))["dev"]
    dev = [Data(source=entry) if isinstance(entry, str) else Data(**entry) for entry in entries]
    by_source = {data.source: data for data in [*dev, PLANTS]}
    return [by_source[source] for source in KINDS_OF_TEXT]


def where_labelled(gold: Document, predicted: Document) -> Document:
    """Only the predictions that overlap a gold mention, for a corpus that marks part of a type."""
    mentions = [
        mention
        for mention in predicted.mentions or []
        if any(
            mention.start < expected.end and expected.start < mention.end
            for expected in gold.mentions or []
        )
    ]
    return replace(predicted, mentions=mentions)


def without(ingredient: str | None, model: str) -> Tagger:
    """The model with its weights unchanged, and that one thing withheld as it tags."""
    tagger, folder = as_tagger(bioner_core.load(model)), find_model(model)
    if not (ingredient and folder):
        return tagger
    encoder = load_encoder(folder, tagger.manifest)
    if ingredient == "name-lists":
        encoder.subwords.name_lists = None
    changes = {"mended-words": {"mend_words": False}, "voting": {"vote_weight": 0}}
    settings = tagger.manifest.settings | changes.get(ingredient, {})
    manifest = tagger.manifest.model_copy(update={"settings": settings})
    return TokenTagger(manifest, encoder, read_tensors(folder / HEAD_FILE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="default")
    parser.add_argument("--without", choices=["name-lists", "mended-words", "voting"])
    options = parser.parse_args()
    tagger = without(options.without, options.model)
    print(machine())
    scores = []
    for data in suite():
        documents = dataset(data).documents
        pairs = list(zip(documents, tagger.stream(documents), strict=True))
        if not data.complete:
            pairs = [(gold, where_labelled(gold, predicted)) for gold, predicted in pairs]
        report = score_documents(pairs)
        scores.append(report.overall.f1)
        size = f"{len(documents):,} documents, {report.overall.gold:,} mentions"
        print(
            f"{data.source}, {KINDS_OF_TEXT[data.source]} ({size}): {figures(report)}", flush=True
        )
    print(f"Mean F1: {100 * mean(scores):.2f}")
    print(f"BioRED's development set: {figures(scored(tagger, dataset('biored/dev').documents))}")


if __name__ == "__main__":
    main()
