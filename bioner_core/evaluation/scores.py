"""Strict precision, recall and F1: a mention counts only with its exact span and type."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import starmap
from typing import Any

import numpy as np

from bioner_core.documents import Document, Mention
from bioner_core.entity_types import mapped_name
from bioner_core.errors import InputError
from bioner_core.evaluation.error_classes import ERROR_CLASSES, Key, classify_errors
from bioner_core.text.unlabelled import labelled_in_both

_RESAMPLES = 1000
Interval = tuple[float, float]
GOLD, PREDICTED, CORRECT = range(3)
"""The columns of a row of counts."""


@dataclass(frozen=True, slots=True)
class Score:
    """Scores run from 0 to 1. The intervals hold 95% of bootstrap resamples of the documents."""

    precision: float
    recall: float
    f1: float
    precision_interval: Interval
    recall_interval: Interval
    f1_interval: Interval
    gold: int
    predicted: int
    correct: int


@dataclass(frozen=True, slots=True)
class Report:
    overall: Score
    types: dict[str, Score]
    errors: dict[str, int]
    documents: int
    unscored_types: list[str] = field(default_factory=list)
    """Types that were predicted where the gold is not labelled for them."""

    def to_json(self) -> dict[str, Any]:
        report = asdict(self)
        overall: dict[str, Any] = report.pop("overall")
        return overall | report


def score_documents(
    pairs: Iterable[tuple[Document, Document]], *, type_map: Mapping[str, str] | None = None
) -> Report:
    """Score (gold, predicted) pairs, each only for the types that its gold is labelled for.

    Text that either of a pair has passed over is not scored.
    """
    rows, errors, unscored = _counted(pairs, type_map or {})
    if not rows:
        raise InputError("No gold document is labelled, so there is nothing to score.")
    report = counts_to_report(rows)
    return replace(report, errors=dict(errors), unscored_types=sorted(unscored - set(report.types)))


def counts_to_report(rows: list[Counter[tuple[str, int]]]) -> Report:
    """Each row has one document's counts, keyed by type and by `GOLD`, `PREDICTED` or `CORRECT`."""
    names = sorted({name for row in rows for name, _ in row})
    *by_type, overall = _scores(_matrix(rows, names))
    return Report(overall, dict(zip(names, by_type, strict=True)), {}, len(rows))


def paired_changes(
    gold: Sequence[Document], before: Sequence[Document], after: Sequence[Document]
) -> dict[str | None, Interval]:
    """The interval of the change in F1, by type and under None for all, on shared resamples."""
    sides = [_counted(zip(gold, predicted, strict=True), {})[0] for predicted in (before, after)]
    names = sorted({name for rows in sides for row in rows for name, _ in row})
    first, second = (_resampled(_matrix(rows, names)) for rows in sides)
    changes = _rates(second)[..., 2] - _rates(first)[..., 2]
    intervals = _intervals(changes[..., None], first + second)[:, 0].tolist()
    return dict(zip([*names, None], map(tuple, intervals), strict=True))


def _counted(
    pairs: Iterable[tuple[Document, Document]], type_map: Mapping[str, str]
) -> tuple[list[Counter[tuple[str, int]]], Counter[str], set[str]]:
    """Each document's counts, the errors by class, and the types predicted with no gold."""
    rows: list[Counter[tuple[str, int]]] = []
    errors = Counter(dict.fromkeys(ERROR_CLASSES, 0))
    unscored: set[str] = set()
    for gold, predicted in starmap(labelled_in_both, pairs):
        if gold.mentions is None:
            continue
        expected, found = _keys(gold.mentions, type_map), _keys(predicted.mentions or [], type_map)
        if gold.labelled_types is not None:
            labelled = {mapped_name(name, type_map) for name in gold.labelled_types}
            unscored.update(key.type for key in found if key.type not in labelled)
            expected, found = (
                {key for key in keys if key.type in labelled} for keys in (expected, found)
            )
        columns = enumerate((expected, found, expected & found))
        rows.append(Counter((key.type, column) for column, keys in columns for key in keys))
        errors.update(classify_errors(expected, found))
    return rows, errors, unscored


def _matrix(rows: list[Counter[tuple[str, int]]], names: list[str]) -> Any:
    """[documents, each type and then all, (gold, predicted, correct)]."""
    counts = np.zeros((len(rows), len(names) + 1, 3))
    positions = {name: index for index, name in enumerate(names)}
    for index, row in enumerate(rows):
        for (name, column), count in row.items():
            counts[index, positions[name], column] = count
    counts[:, -1] = counts.sum(axis=1)
    return counts


def _keys(mentions: Sequence[Mention], type_map: Mapping[str, str]) -> set[Key]:
    return {Key(tuple(mention.ranges), mapped_name(mention.type, type_map)) for mention in mentions}


def _resampled(counts: Any) -> Any:
    """Bootstrap totals. The seed is fixed, so counts of as many documents get the same draws."""
    random = np.random.default_rng(0)
    size, flat = len(counts), counts.reshape(len(counts), -1)
    draws = (
        np.bincount(random.integers(size, size=size), minlength=size) for _ in range(_RESAMPLES)
    )
    return np.stack([times @ flat for times in draws]).reshape(_RESAMPLES, -1, 3)


def _intervals(values: Any, resampled: Any) -> Any:
    # A resample that holds nothing of a rare type says nothing about it.
    empty = resampled[..., :2].sum(axis=-1, keepdims=True) == 0
    values = np.where(empty & ~empty.all(axis=0), np.nan, values)
    return np.nanpercentile(values, [2.5, 97.5], axis=0).transpose(1, 2, 0)


def _scores(counts: Any) -> list[Score]:
    resampled = _resampled(counts)
    intervals = _intervals(_rates(resampled), resampled).tolist()
    totals = counts.sum(axis=0)
    return [
        Score(*point, *map(tuple, interval), *map(int, total))
        for point, interval, total in zip(_rates(totals).tolist(), intervals, totals, strict=True)
    ]


def _rates(counts: Any) -> Any:
    """Precision, recall and F1, from counts whose last axis is gold, predicted and correct."""
    gold, predicted, correct = np.moveaxis(counts, -1, 0)
    divisors = np.stack([predicted, gold, (gold + predicted) / 2], axis=-1)
    return correct[..., None] / np.maximum(divisors, 0.5)
