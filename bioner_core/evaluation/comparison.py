"""Whether a new model beats the one that it started from, on documents that neither learnt from."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bioner_core.documents import Document
from bioner_core.entity_types import common_name
from bioner_core.evaluation.changes import Comparison, TypeChange
from bioner_core.evaluation.scores import Report, paired_changes, score_documents

_MIN_DOCUMENTS, _MIN_MENTIONS = 5, 30
# An interval that spans both signs and more than this could hide a large change either way.
_WIDEST_TO_CALL_EVEN = 0.1


def compare(
    base: str, gold: Sequence[Document], before: Sequence[Document], after: Sequence[Document]
) -> Comparison:
    """Scores an old and a new model's predictions, and says which is better, if it can tell."""
    if not gold:
        return Comparison(base=base, documents=0, verdict="too_few")
    reports = [score_documents(zip(gold, predicted, strict=True)) for predicted in (before, after)]
    intervals = paired_changes(gold, before, after)
    overall = _change(None, reports, intervals[None])
    low, high = overall.change_interval
    verdict = "better" if low > 0 else "worse" if high < 0 else "even"
    is_vague = verdict == "even" and high - low > _WIDEST_TO_CALL_EVEN
    if is_vague or len(gold) < _MIN_DOCUMENTS or overall.gold < _MIN_MENTIONS:
        verdict = "too_few"
    return Comparison(
        base=base,
        documents=len(gold),
        verdict=verdict,
        overall=overall,
        types={
            name: _change(name, reports, interval) for name, interval in intervals.items() if name
        },
        agreement=_agreement(gold, before, after),
    )


def _change(name: str | None, reports: list[Report], interval: tuple[float, float]) -> TypeChange:
    """One type's F1 in the two reports, or that of all types if `name` is None."""
    scores = [report.types.get(name) if name else report.overall for report in reports]
    before, after = (
        np.round([score.f1, *score.f1_interval] if score else [0] * 3, 4).tolist()
        for score in scores
    )
    return TypeChange(
        gold=max(score.gold for score in scores if score),
        before=before[0],
        before_interval=before[1:],
        after=after[0],
        after_interval=after[1:],
        change_interval=np.round(interval, 4).tolist(),
    )


def _agreement(
    gold: Sequence[Document], before: Sequence[Document], after: Sequence[Document]
) -> dict[str, float]:
    """For the types with no gold: the new model's F1 against the old one's mentions."""
    labelled = {common_name(name) for document in gold for name in document.labelled_types or []}
    old = [
        replace(
            document,
            labelled_types=[name for name in document.labelled_types or [] if name not in labelled],
        )
        for document in before
    ]
    scores = score_documents(zip(old, after, strict=True)).types
    return {name: round(score.f1, 4) for name, score in scores.items() if score.gold}
