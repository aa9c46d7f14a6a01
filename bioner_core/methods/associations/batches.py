"""Several stretches as one batch of named tensors, and the features that such a batch holds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from bioner_core.methods.associations.features import Bags, Features
from bioner_core.models.quantisation import Array
from bioner_core.models.torch_encoder import Batch


class Example(NamedTuple):
    features: Features
    """With rows in place of its terms' hashes."""
    vectors: Array
    possible: Array
    right: Array


def examples_to_batch(examples: Sequence[Example]) -> Batch:
    features = [example.features for example in examples]
    word_offsets = _offsets([len(example.vectors) for example in examples])
    concept_offsets = _offsets([len(one.numbers["concept"]) for one in features])
    meeting_offsets = _offsets([len(one.numbers["meeting"]) for one in features])
    bags = {"meetings": _joined([one.meetings for one in features], meeting_offsets)}
    for name in features[0].words:
        bags[f"words {name}"] = _joined([one.words[name] for one in features], word_offsets)
    for name in features[0].terms:
        bags[f"terms {name}"] = _joined([one.terms[name] for one in features], 0 * word_offsets)
    parts = {
        "vectors": [example.vectors for example in examples],
        "possible": [example.possible for example in examples],
        "right": [example.right for example in examples],
        "heads": [one.heads + shift for one, shift in zip(features, concept_offsets, strict=True)],
        "tails": [one.tails + shift for one, shift in zip(features, concept_offsets, strict=True)],
    }
    for name in features[0].numbers:
        parts[f"numbers {name}"] = [one.numbers[name] for one in features]
    arrays = {name: np.concatenate(listed) for name, listed in parts.items()}
    for name, joined in bags.items():
        arrays[name], arrays[f"starts of {name}"] = joined
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


def batch_to_features(batch: Batch) -> Features:
    def bags(name: str) -> Bags:
        return Bags(batch[name], batch[f"starts of {name}"])

    def names(group: str) -> list[str]:
        return [key.partition(" ")[2] for key in batch if key.startswith(f"{group} ")]

    return Features(
        {name: bags(f"words {name}") for name in names("words")},
        {name: bags(f"terms {name}") for name in names("terms")},
        {name: batch[f"numbers {name}"] for name in names("numbers")},
        batch["heads"],
        batch["tails"],
        bags("meetings"),
    )


def _offsets(sizes: Sequence[int]) -> Array:
    return np.cumsum([0, *sizes[:-1]])


def _joined(all_bags: Sequence[Bags], shifts: Array) -> Bags:
    firsts = _offsets([len(bags.items) for bags in all_bags])
    return Bags(
        np.concatenate([bags.items + shift for bags, shift in zip(all_bags, shifts, strict=True)]),
        np.concatenate([bags.starts + first for bags, first in zip(all_bags, firsts, strict=True)]),
    )
