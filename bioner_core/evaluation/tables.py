"""Scores as a pandas table, for people to read."""

import pandas as pd

from bioner_core.evaluation.scores import Report


def score_table(report: Report) -> pd.DataFrame:
    """A row for each type and one for all, with scores in per cent."""
    scores = [*report.types.items(), ("All", report.overall)]
    return pd.DataFrame(
        {
            "Type": name,
            "Precision": round(100 * score.precision, 1),
            "Recall": round(100 * score.recall, 1),
            "F1": round(100 * score.f1, 1),
            "95% interval": "–".join(f"{100 * edge:.1f}" for edge in score.f1_interval),
            "Gold": score.gold,
            "Predicted": score.predicted,
        }
        for name, score in scores
    )
