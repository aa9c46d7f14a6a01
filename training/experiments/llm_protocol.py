"""The four experiments on tagging with a language model.

On two cores, an English arm takes up to 25 minutes in bfloat16, and one with Chinese about an hour
in float32. `--base` and `--examples` scale them up.
"""

import argparse
from dataclasses import dataclass, replace

import bioner_core
from benchmarks.common import dataset, figures
from benchmarks.free_answers import Prewritten
from bioner_core import paths
from bioner_core.entity_types import COMMON_TYPES
from bioner_core.evaluation.scores import score_documents
from bioner_core.learning.descriptions import defined_types, read_descriptions
from bioner_core.learning.recipe import Data, load_recipe, recipe_table
from training.experiments.common import trained

DESCRIPTIONS = ["genia", "cmeee"]
GENIA, BIORED, CHEMICALS, CMEEE = load_recipe("llm-paper").data
TESTS = {
    "genia": Data(source="genia/test"),
    "biored": Data(source="biored/test"),
    "bc5cdr-chemical": Data(source="bc5cdr-pubtator/test", types=["Chemical"]),
    "ncbi-disease": Data(source="ncbi-disease-pubtator/test"),
    "cmeee": CMEEE.model_copy(update={"part": (CMEEE.part[1], 1)}),
}
_CMEEE_TEXTS_IN_AN_ABSTRACT = 8


@dataclass(frozen=True)
class Scale:
    base: str
    examples: int
    abstracts: int

    def train(self, recipe, name, data, **changes):
        name = f"llm-{self.base.rpartition('/')[2]}-{self.examples}-{name}"
        shared = {"data": data, "dev": [], "held_out": 0, "descriptions": DESCRIPTIONS}
        return trained(recipe, name, **shared | {"scripts": [], "evaluations": 1} | changes)

    def tagger(self, name, data, **settings):
        settings |= {"most_sentences": self.examples, "max_tokens": 2048}
        return self.train("llm", name, data, base=self.base, settings=settings)

    def gold(self, test):
        max_documents = self.abstracts * (_CMEEE_TEXTS_IN_AN_ABSTRACT if test == "cmeee" else 1)
        return dataset(TESTS[test].model_copy(update={"most_documents": max_documents}))

    def tagged(self, tagger, test):
        """The model is given the test set's types, with their definitions."""
        # Kept, because the experiments share arms.
        path = (
            paths.home() / "experiments" / tagger.manifest.name / f"{test}-{self.abstracts}.jsonl"
        )
        if not path.exists():
            gold = self.gold(test)
            types = defined_types(gold.types, read_descriptions(DESCRIPTIONS), COMMON_TYPES)
            bioner_core.write(tagger.tag(gold.documents, types=types), path)
        return bioner_core.read(path)

    def show(self, arm, test, predicted):
        report = score_documents(zip(self.gold(test).documents, predicted, strict=True))
        errors = ", ".join(f"{name} {count}" for name, count in report.errors.items())
        with_notices = sum(bool(document.notices) for document in predicted)
        print(
            f"{arm}, on {test}: {figures(report)}. Errors: {errors}. With notices: {with_notices}."
        )


def formats(scale):
    symbolic = scale.tagger("genia-symbolic", [GENIA], answers="symbolic")
    scale.show("Symbolic, constrained", "genia", scale.tagged(symbolic, "genia"))
    documents = scale.gold("genia").documents
    for written in ("symbolic", "html", "json"):
        free = Prewritten(scale.tagger(f"genia-{written}", [GENIA], answers=written), documents)
        for read in ("json", "json-strict") if written == "json" else (written,):
            scale.show(f"Free, {read}", "genia", free.with_settings(answers=read).tag(documents))


def selectors(scale):
    predicted = scale.tagged(scale.tagger("genia-symbolic", [GENIA], answers="symbolic"), "genia")
    scale.show("No selector", "genia", predicted)
    on_chat = recipe_table("selector-paper") | {"base": scale.base, "recompute": False}
    on_chat |= {"learning_rate": 5e-4, "head_learning_rate": 5e-4}
    on_chat |= {key: recipe_table("llm")[key] for key in ("frozen_layers", "lora_rank")}
    for arm, recipe, settings in (
        ("BERT-CLS", "selector", {}),
        # In batches of 8 at the recipe's learning rate, it may stay at chance.
        ("BERT-CLS-5x", "selector", {"examples": 5 * scale.examples, "batch_examples": 32}),
        ("LLM-CAUSAL", on_chat, {"verdict": "generated", "types_first": True}),
        ("LLM-CLS", on_chat, {"verdict": "head", "types_first": True}),
    ):
        settings = {"examples": scale.examples, "batch_examples": 8} | settings
        selector = scale.train(recipe, arm.lower(), [GENIA], epochs=1, settings=settings)
        scale.show(arm, "genia", selector.select(predicted))


def joint(scale):
    sources = {"genia": GENIA, "biored": BIORED, "bc5cdr-chemical": CHEMICALS}
    together = scale.tagger("joint", list(sources.values()))
    for test, data in sources.items():
        alone = scale.tagger(f"{test}-symbolic", [data], answers="symbolic")
        scale.show("One corpus", test, scale.tagged(alone, test))
        scale.show("Joint", test, scale.tagged(together, test))
    scale.show("Joint, by definition alone", "ncbi-disease", scale.tagged(together, "ncbi-disease"))


def bilingual(scale):
    """Only a check of the pipeline, unless the base reads Chinese."""
    # Chinese takes several times the tokens. Half is still more of it than the joint arm sees.
    halved = replace(scale, examples=scale.examples // 2)
    for arm, name, data, size in (
        ("English", "genia", [GENIA], scale),
        ("Chinese", "cmeee", [CMEEE], halved),
        ("Both", "both", [GENIA, CMEEE], scale),
    ):
        tagger = size.tagger(f"{name}-symbolic", data, answers="symbolic")
        for test in ("genia", "cmeee"):
            scale.show(arm, test, scale.tagged(tagger, test))


EXPERIMENTS = {
    experiment.__name__: experiment for experiment in (formats, selectors, joint, bilingual)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="+", choices=EXPERIMENTS)
    parser.add_argument("--base", default=recipe_table("llm")["base"])
    parser.add_argument("--examples", type=int, default=2000)
    parser.add_argument("--abstracts", type=int, default=30, help="Of each test set.")
    arguments = parser.parse_args()
    chosen = Scale(arguments.base, arguments.examples, arguments.abstracts)
    for experiment in arguments.experiments:
        print(f"{experiment}:")
        EXPERIMENTS[experiment](chosen)
