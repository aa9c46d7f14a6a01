"""What became of each document of an import."""

from dataclasses import dataclass, field
from typing import Literal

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
    message: str
    """All of this as a sentence, with the reason for the outcome."""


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
