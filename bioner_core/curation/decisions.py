"""What a curator has decided about a mention. A mention is known by its span and its type."""

import json
import sqlite3
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field

from bioner_core.curation.project import Project, now
from bioner_core.documents import Attributes

Fragments = tuple[tuple[int, int], ...]
NO_ID = "-"
"""In place of concept ids: the curator has decided that there is none."""


class Key(NamedTuple):
    """What identifies a mention in its document. `type` is a type's id."""

    start: int
    end: int
    type: int
    fragments: Fragments = ()

    @classmethod
    def of_row(cls, row: sqlite3.Row) -> "Key":
        stored = row["fragments"]
        fragments = () if stored == "[]" else tuple(map(tuple, json.loads(stored)))
        return cls(row["start"], row["end"], row["type"], fragments)

    def columns(self) -> dict[str, Any]:
        return self._asdict() | {"fragments": json.dumps(self.fragments)}

    def is_rival_of(self, other: "Key") -> bool:
        """Whether they are rival readings: one span with two types, or one type with two spans."""
        same_span = (self.start, self.end) == (other.start, other.end)
        overlap = self.start < other.end and other.start < self.end
        return self != other and overlap and (same_span or self.type == other.type)


class Decision(BaseModel, frozen=True):
    """Retyping or resizing a mention rejects it, and accepts another."""

    start: int
    end: int
    type: int
    fragments: Fragments = ()
    status: Literal["open", "accepted", "rejected"]
    """"open" is a suggestion that has only a note, a doubt, ids or attributes so far."""
    how: Literal["direct", "repeated", "bulk", "imported"] = "direct"
    """"repeated" was copied from another place with the same text; "bulk" came from Finish."""
    note: str = ""
    doubt: bool = False
    concept_ids: tuple[str, ...] = ()
    attributes: Attributes = {}
    """They overrule those that the mention was imported with. False clears one."""
    origin: int | None = Field(None, ge=0, lt=2**63)
    """For an imported mention, its row in the table `origins`."""

    @property
    def key(self) -> Key:
        return Key(self.start, self.end, self.type, self.fragments)


def read_decisions(project: Project, document: int) -> dict[Key, Decision]:
    query = "SELECT * FROM decisions WHERE document = ? AND layer = ?"
    decisions = map(_from_row, project.rows(query, document, project.layer))
    return {decision.key: decision for decision in decisions}


_AT_KEY = "document = ? AND layer = ? AND start = ? AND end = ? AND type = ? AND fragments = ?"


def read_decision(project: Project, document: int, key: Key) -> Decision | None:
    values = (document, project.layer, *key.columns().values())
    rows = project.rows(f"SELECT * FROM decisions WHERE {_AT_KEY}", *values)
    return _from_row(rows[0]) if rows else None


def write_decision(project: Project, document: int, key: Key, decision: Decision | None) -> None:
    if decision is None:
        values = (document, project.layer, *key.columns().values())
        project.db.execute(f"DELETE FROM main.decisions WHERE {_AT_KEY}", values)
        return
    columns = decision.model_dump() | key.columns()
    columns["concept_ids"] = json.dumps(decision.concept_ids)
    columns["attributes"] = json.dumps(decision.attributes)
    project.insert(
        "decisions",
        replace=True,
        layer=project.layer,
        document=document,
        author=project.curator,
        at=now(),
        **columns,
    )


def _from_row(row: sqlite3.Row) -> Decision:
    parsed = {name: json.loads(row[name]) for name in ("fragments", "concept_ids", "attributes")}
    return Decision(**{**row, **parsed})
