"""What a recipe's data holds, and whether its models exist, before training starts."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from bioner_core.errors import InputError
from bioner_core.evaluation.concept_relations import concept_relations
from bioner_core.evaluation.relation_scores import mention_relations
from bioner_core.learning.datasets import Dataset, load_datasets
from bioner_core.learning.overlaps import HeldOutText
from bioner_core.learning.recipe import Recipe
from bioner_core.learning.recipe_models import check_models
from bioner_core.models.method_table import METHODS

_FEW_MENTIONS = 20


@dataclass(frozen=True, slots=True)
class DataCheck:
    documents: list[int]
    """For training, and held out."""
    mentions: dict[str, list[int]]
    notices: list[str]


def check_data(recipe: Recipe, being_made: Collection[str] = ()) -> DataCheck:
    """Data that cannot be used, such as a bad offset, is an error that names its file and line."""
    check_models(recipe.model_dump(), being_made)
    notices: list[str] = []
    train, dev = load_datasets(recipe, notices.append)
    train = [dataset for dataset in train if dataset.data.use == "labels"]
    relates = (
        METHODS[recipe.method].role == "relates" and recipe.settings.get("pairs") != "coreference"
    )
    count = _relation_counts if relates else _mention_counts
    if METHODS[recipe.method].relates_concepts:
        count = _concept_relation_counts
    train_counts, dev_counts = count(train), count(dev)
    if relates:
        types = sorted(train_counts)
    else:
        types = list(dict.fromkeys(name for dataset in train for name in dataset.types))
    if relates and not types:
        raise InputError("No document holds a relation between its mentions.")
    if few := [name for name in types if train_counts[name] < _FEW_MENTIONS]:
        listed = ", ".join(few[:10]) + (", …" if len(few) > 10 else "")
        unit = "relations" if relates else "mentions"
        notices.append(f"Under {_FEW_MENTIONS} {unit} to learn from: {listed}.")
    held_out = HeldOutText(document for dataset in dev for document in dataset.documents)
    documents = (document for dataset in train for document in dataset.documents)
    if not dev:
        notices.append("No document is held out, so the model will not be scored.")
    elif copies := sum(map(held_out.overlaps, documents)):
        notices.append(
            f"Training documents that share text with held-out ones, which flatters the score: "
            f"{copies:,}."
        )
    return DataCheck(
        [sum(len(dataset.documents) for dataset in part) for part in (train, dev)],
        {name: [train_counts[name], dev_counts[name]] for name in types},
        notices,
    )


def _relation_counts(datasets: list[Dataset]) -> Counter[str]:
    documents = (document for dataset in datasets for document in dataset.documents)
    return Counter(name for document in documents for *_, name in mention_relations(document))


def _concept_relation_counts(datasets: list[Dataset]) -> Counter[str]:
    documents = (document for dataset in datasets for document in dataset.documents)
    return Counter(name for document in documents for *_, name in set(concept_relations(document)))


def _mention_counts(datasets: list[Dataset]) -> Counter[str]:
    documents = (document for dataset in datasets for document in dataset.documents)
    return Counter(mention.type for document in documents for mention in document.mentions or [])
