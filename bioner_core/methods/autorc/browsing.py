"""A search's record, in the shape that the Architectures tab draws. Needs no torch."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from bioner_core.learning.records import Entry, read_entries

_POINTS = 100


@dataclass(frozen=True, slots=True)
class Use:
    """What an architecture classifies, and the recipes that search for and train one for that."""

    title: str
    search_recipe: str
    recipe: str
    changes: dict[str, Any]


def _as_a_finalist(summary: str) -> dict[str, Any]:
    """Turns a small search's recipe into the training that its finalists get."""
    return {"summary": summary, "learning_rate": 5e-4, "warmup": 0.1, "decay": True, "keep": "best"}


USES = {
    "directed": Use("relations", "autorc-chemprot", "chemprot", {}),
    "symmetric": Use("symmetric relations", "autorc-chemprot", "chemprot", {"pairs": "symmetric"}),
    "coreference": Use(
        "coreference",
        "autorc-coreference",
        "autorc-coreference",
        _as_a_finalist("Finds the mentions that stand for the same concept."),
    ),
    "spans": Use(
        "finding mentions",
        "autorc-spans",
        "autorc-spans",
        _as_a_finalist("Finds mentions by classifying spans of words."),
    ),
}
"""By a record's `use`, which for a relation model is its setting `pairs`."""


def search_in_brief(path: Path) -> dict[str, Any]:
    stat = path.stat()
    return _brief(path, (stat.st_size, stat.st_mtime_ns))


@lru_cache(maxsize=4)
def _brief(path: Path, version: tuple[int, int]) -> dict[str, Any]:
    """`rows` are means over runs of children. Each architecture is listed with its best trial."""
    kinds: dict[str, list[Entry]] = {"child": [], "estimate": [], "trained": []}
    for entry in read_entries(path):
        kinds[entry["kind"]].append(entry)
    children, size = kinds["child"], max(1, -(-len(kinds["child"]) // _POINTS))
    rows = []
    for first in range(0, len(children), size):
        run = children[first : first + size]
        decisions = zip(*(own["probabilities"] for own in run), strict=True)
        rows.append(
            {
                "child": first + len(run),
                "step": run[-1]["step"],
                "reward": round(float(np.mean([own["reward"] for own in run])), 4),
                "probabilities": [np.mean(own, axis=0).round(3).tolist() for own in decisions],
            }
        )
    best: dict[str, Entry] = {}
    for entry in sorted(kinds["trained"], key=lambda own: -own["f1"]):
        best.setdefault(f"{entry['origin']} {entry['architecture']}", entry)
    return {
        "rows": rows,
        "progress": sum(map(len, kinds.values())),
        "estimates": sorted(kinds["estimate"], key=lambda own: -own["f1"]),
        "trained": list(best.values()),
    }
