"""A search's record, in the shape that the Architectures tab draws. Needs no torch."""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from bioner_core.learning.records import Entry, read_entries

_MAX_CHART_POINTS = 100


@dataclass(frozen=True, slots=True)
class Use:
    """What an architecture classifies, and the recipes that search for and train one for that."""

    title: str
    search_recipe: str
    recipe: str
    changes: dict[str, Any]


def _finalist_settings(summary: str) -> dict[str, Any]:
    """The changes that turn a small search's recipe into the training that its finalists get."""
    return {"summary": summary, "learning_rate": 5e-4, "warmup": 0.1, "decay": True, "keep": "best"}


USES = {
    "directed": Use("relations", "autorc-chemprot", "chemprot", {}),
    "symmetric": Use("symmetric relations", "autorc-chemprot", "chemprot", {"pairs": "symmetric"}),
    "coreference": Use(
        "coreference",
        "autorc-coreference",
        "autorc-coreference",
        _finalist_settings("Finds the mentions that stand for the same concept."),
    ),
    "spans": Use(
        "finding mentions",
        "autorc-spans",
        "autorc-spans",
        _finalist_settings("Finds mentions by classifying spans of words."),
    ),
}
"""By a record's `use`, which for a relation model is its setting `pairs`."""


def search_in_brief(path: Path) -> dict[str, Any]:
    stat = path.stat()
    return _summarise(path, (stat.st_size, stat.st_mtime_ns))


@lru_cache(maxsize=4)
def _summarise(path: Path, version: tuple[int, int]) -> dict[str, Any]:
    """`version` is only a cache key, so that a record that has grown is read again.

    `rows` are means over groups of consecutive children. Each architecture has its best trial.
    """
    by_kind: dict[str, list[Entry]] = {"child": [], "estimate": [], "trained": []}
    for entry in read_entries(path):
        by_kind[entry["kind"]].append(entry)
    children = by_kind["child"]
    size = max(1, math.ceil(len(children) / _MAX_CHART_POINTS))
    rows = []
    for first in range(0, len(children), size):
        group = children[first : first + size]
        decisions = zip(*(child["probabilities"] for child in group), strict=True)
        rows.append(
            {
                "child": first + len(group),
                "step": group[-1]["step"],
                "reward": round(float(np.mean([child["reward"] for child in group])), 4),
                "probabilities": [
                    np.mean(decision, axis=0).round(3).tolist() for decision in decisions
                ],
            }
        )
    best: dict[str, Entry] = {}
    for entry in sorted(by_kind["trained"], key=lambda entry: -entry["f1"]):
        best.setdefault(f"{entry['origin']} {entry['architecture']}", entry)
    return {
        "rows": rows,
        "progress": sum(map(len, by_kind.values())),
        "estimates": sorted(by_kind["estimate"], key=lambda entry: -entry["f1"]),
        "trained": list(best.values()),
    }
