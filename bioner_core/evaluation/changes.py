"""What a comparison of two models found, as a manifest stores it and as users read it."""

from pydantic import BaseModel

VERDICTS = {
    "better": "The new model is better.",
    "worse": "The new model is worse.",
    "even": "There is no clear difference.",
    "too_few": "There are too few documents to tell.",
}
BIAS_WARNING = (
    "Gold that was made by correcting a model's suggestions favours that model, since a curator "
    "tends to accept its choices and to overlook what it missed."
)


class TypeChange(BaseModel):
    """F1 from 0 to 1, with 95% intervals."""

    gold: int
    before: float
    before_interval: tuple[float, float]
    after: float
    after_interval: tuple[float, float]
    change_interval: tuple[float, float]


class Comparison(BaseModel):
    """A model against its base, on held-out documents."""

    base: str
    documents: int
    verdict: str
    overall: TypeChange | None = None
    types: dict[str, TypeChange] = {}
    agreement: dict[str, float] = {}


def comparison_rows(comparison: Comparison) -> list[tuple[str, ...]]:
    """A header, then a row for each type and one for all, in per cent."""

    def figure(value: float, interval: tuple[float, float], sign: str = "") -> str:
        low, high = (f"{100 * edge:{sign}.1f}" for edge in interval)
        return f"{100 * value:{sign}.1f} ({low} to {high})"

    changes = comparison.types | ({"All types": comparison.overall} if comparison.overall else {})
    rows = [
        (
            name,
            f"{change.gold:,}",
            figure(change.before, change.before_interval),
            figure(change.after, change.after_interval),
            figure(change.after - change.before, change.change_interval, "+"),
        )
        for name, change in changes.items()
    ]
    return [("Type", "Mentions", "F1 before", "F1 after", "Change"), *rows]


def comparison_notes(comparison: Comparison) -> list[str]:
    if not comparison.documents:
        return [f"No document was held out, so it was not compared with {comparison.base}."]
    held_out = f"Held-out documents: {comparison.documents:,}."
    notes = [f"Against {comparison.base}, with 95% intervals. {held_out}"]
    if comparison.agreement:
        listed = ", ".join(f"{name} {100 * f1:.0f}" for name, f1 in comparison.agreement.items())
        notes.append(f"On the types with no gold, the two agree with an F1 of: {listed}.")
    return [*notes, BIAS_WARNING]
