"""`bioner adapt`: from a few labelled sentences to the recipe that makes a model of them."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bioner_core import paths
from bioner_core.documents import Document, EntityType
from bioner_core.entity_types import common_name
from bioner_core.errors import InputError, Notify
from bioner_core.formats.reading import with_labelled_types
from bioner_core.formats.types_file import write_types
from bioner_core.formats.writing import write
from bioner_core.learning.recipe import Recipe, load_recipe, recipe_table
from bioner_core.text.segments import segment
from bioner_core.text.unlabelled import labelled_part

STARTS = {"few-shot": "adapt", "zero-shot": "adapt-zero-shot", "default": "adapt-default"}
"""The models that adapting can start from, and the recipe for each."""
MIN_SENTENCES, USUAL_SENTENCES = 5, 50
_MIN_EPOCHS = 3
_EXAMPLE_CHARS = 120


@dataclass(frozen=True, slots=True)
class Examples:
    documents: list[Document]
    sentences: int
    mentions: dict[str, Counter[str]]
    """Each type's strings."""


def checked_examples(
    documents: Sequence[Document], notify: Notify, *, types: Sequence[str] | None = None
) -> Examples:
    """The labelled documents, for those of `types` that they mention. By default, for all."""
    labelled = [
        labelled_part(document)
        for document in with_labelled_types(list(documents))
        if document.labelled_types
    ]
    strings_by_type: dict[str, Counter[str]] = {}
    for document in labelled:
        for mention in document.mentions or []:
            if mention.type in (document.labelled_types or []):
                strings_by_type.setdefault(mention.type, Counter())[mention.text] += 1
    if not strings_by_type:
        raise InputError(
            f"No entity is marked in the examples. Give {MIN_SENTENCES} to {USUAL_SENTENCES} "
            "sentences, with every mention of the new type marked."
        )
    if types is not None:
        if not types or not strings_by_type.keys() >= set(types):
            raise InputError(
                f"Choose from the types that are marked: {', '.join(strings_by_type)}."
            )
        strings_by_type = {name: strings_by_type[name] for name in types}
    restricted = (_restricted_to(document, strings_by_type) for document in labelled)
    kept = [document for document in restricted if document.labelled_types]
    if unused := len(documents) - len(kept):
        notify(f"Documents that are not labelled for these types, and are not used: {unused:,}.")
    sentences = sum(len(segment(document).sentence_starts) for document in kept)
    if sentences < MIN_SENTENCES:
        raise InputError(
            f"Adapting needs at least {MIN_SENTENCES} labelled sentences, and there "
            f"{'is' if sentences == 1 else 'are'} {sentences}. Add {MIN_SENTENCES - sentences}."
        )
    if sentences > 2 * USUAL_SENTENCES:
        notify(
            f"With {sentences:,} sentences, the fine-tune recipe may do as well, and scores itself."
        )
    return Examples(kept, sentences, strings_by_type)


def _restricted_to(document: Document, types: Mapping[str, object]) -> Document:
    labelled = [name for name in document.labelled_types or [] if name in types]
    mentions = [mention for mention in document.mentions or [] if mention.type in labelled]
    return replace(document, mentions=mentions, relations=[], labelled_types=labelled)


def adapting_recipe(
    examples: Examples,
    folder: Path,
    *,
    name: str,
    start: str,
    described: Sequence[EntityType] = (),
) -> Recipe:
    """Its files are written in `folder`. A type with no description gets one from its examples."""
    if start not in STARTS:
        raise InputError(f"Adapting starts from one of {', '.join(STARTS)}, not {start!r}.")
    data, types = folder / "examples.jsonl", folder / "types.json"
    write(examples.documents, data)
    given = {common_name(entity_type.name): entity_type.description for entity_type in described}
    wordings = [
        EntityType(type_name, given.get(common_name(type_name)) or _description(type_name, strings))
        for type_name, strings in examples.mentions.items()
    ]
    types.write_bytes(write_types(wordings, "json"))
    # More sentences are read less often, so that the time stays about the same.
    epochs = recipe_table(STARTS[start])["epochs"] * min(1, USUAL_SENTENCES / examples.sentences)
    changes = {
        "name": name,
        "data": str(data),
        "descriptions": str(types),
        "epochs": max(_MIN_EPOCHS, round(epochs)),
        "summary": f"Adapted from {start} with {examples.sentences:,} sentences.",
    }
    return load_recipe(STARTS[start], changes=changes)


def _description(name: str, strings: Counter[str]) -> str:
    listed: list[str] = []
    for string, _ in strings.most_common():
        if len(", ".join([*listed, string])) <= _EXAMPLE_CHARS:
            listed.append(string)
    return f"{name}, such as {', '.join(listed)}." if listed else name


def best_start() -> str:
    return next(iter(measured_starts()))


def measured_starts() -> dict[str, float]:
    """Each start's F1 in `benchmarks.adapting`, the best first."""
    f1 = json.loads(paths.bundled("assets/runs/adapting.json").read_bytes())["f1"]
    return dict(sorted(f1.items(), key=lambda item: -item[1]))
