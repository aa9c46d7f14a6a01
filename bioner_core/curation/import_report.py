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
    """For the outcome, in a few words, where it does not go without saying."""
    message: str
    """All of this as a sentence."""

    @classmethod
    def of(cls, duplicate: Duplicate, outcome: Outcome, reason: str) -> Self:
        return cls(
            *(duplicate.id, duplicate.title, duplicate.source),
            *(duplicate.original_id, duplicate.original_source, duplicate.matched_by),
            *(outcome, reason),
            f"{duplicate} {': '.join(filter(None, [outcome.capitalize(), reason]))}.",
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
