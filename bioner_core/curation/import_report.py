"""What became of each document of an import."""

from dataclasses import dataclass, field
from typing import Literal, Self

from bioner_core.duplicates import Duplicate

Outcome = Literal["left out", "both kept", "replaced the earlier one"]


@dataclass(frozen=True)
class ImportedDuplicate:
    id: str
    opening: str
    """Its title, or else its first words."""
    source: str
    original_id: str
    original_source: str
    matched_by: str
    outcome: Outcome
    reason: str
    """Why it had that outcome, in a few words. Empty where that is obvious."""
    message: str
    """All of this as a sentence."""

    @classmethod
    def of(cls, duplicate: Duplicate, outcome: Outcome, reason: str) -> Self:
        explained = f"{outcome.capitalize()}: {reason}" if reason else outcome.capitalize()
        return cls(
            id=duplicate.id,
            opening=duplicate.title,
            source=duplicate.source,
            original_id=duplicate.original_id,
            original_source=duplicate.original_source,
            matched_by=duplicate.matched_by,
            outcome=outcome,
            reason=reason,
            message=f"{duplicate} {explained}.",
        )


@dataclass
class ImportReport:
    added: int = 0
    duplicate_rows: list[ImportedDuplicate] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    stopped: bool = False

    @property
    def duplicates(self) -> list[str]:
        """A sentence for each duplicate that was not added."""
        return [row.message for row in self.duplicate_rows if row.outcome == "left out"]
