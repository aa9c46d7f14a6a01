"""The queue: which documents a curator works through, and in what order."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field

from bioner_core.curation.concepts import vocabulary_names
from bioner_core.curation.project import Project

# In this SQL, `d` is a document and `p` the curator's progress in it.
_ORDERS = {
    "file": "0.0",
    "uncertain": "-d.uncertainty",
    "disagreement": "-d.disagreement",
    "hard": "-(SELECT coalesce(max(hardness), 0) FROM hard_sentences WHERE document = d.id)",
}
_STATUS = "coalesce(p.status, 'new')"
_DOUBTED = """d.id IN (SELECT document FROM decisions
    WHERE layer = :layer AND doubt AND status != 'rejected')"""
_OUTDATED = "p.status = 'finished' AND p.guideline < (SELECT max(version) FROM guidelines)"
_UNSETTLED = "p.status != 'finished' AND EXISTS (SELECT 1 FROM settlements WHERE document = d.id)"
_CHANGED = "EXISTS (SELECT 1 FROM settlements WHERE document = d.id AND changed_by != '[]')"
_SHOWN_STATUS = f"""CASE WHEN {_CHANGED} THEN 'changed' WHEN {_UNSETTLED} THEN 'unsettled'
    ELSE {_STATUS} END"""
# A confirmed mention lacks ids. If any type has a vocabulary, only those types count.
_UNLINKED = """EXISTS (SELECT 1 FROM decisions
    WHERE document = d.id AND layer = :layer AND status = 'accepted' AND concept_ids = '[]'
    AND (:linked = '[]' OR type IN (SELECT value FROM json_each(:linked))))"""
_FOUND = r"""(d.name LIKE :search ESCAPE '\'
    OR EXISTS (SELECT 1 FROM texts WHERE document = d.id AND text LIKE :search ESCAPE '\'))"""
# `current_taggings` and `shown_suggestions`, in SQL so that a large project is filtered at once.
# `s` is a suggestion, and `r` a decision or a newer suggestion that may be its rival.
_CURRENT_TAGGINGS = """SELECT max(id) FROM taggings WHERE document = d.id
    GROUP BY CASE WHEN model NOT IN (SELECT value FROM json_each(:successive)) THEN model END"""
_RIVALS = """r.start < s.end AND s.start < r.end
    AND (r.type = s.type OR (r.start, r.end) = (s.start, s.end))
    AND NOT EXISTS (SELECT 1 FROM suggestions
        WHERE (tagging, start, end, type) = (s.tagging, r.start, r.end, r.type))"""
_SUGGESTED = f"""EXISTS (SELECT 1 FROM suggestions s
    WHERE tagging IN ({_CURRENT_TAGGINGS}) AND s.type = :type
    AND NOT EXISTS (SELECT 1 FROM decisions r WHERE r.document = d.id AND r.layer = :layer
        AND ((r.start, r.end, r.type) = (s.start, s.end, s.type)
            OR r.status = 'accepted' AND {_RIVALS}))
    AND NOT EXISTS (SELECT 1 FROM taggings newer JOIN suggestions r ON r.tagging = newer.id
        WHERE newer.id > s.tagging AND newer.id IN ({_CURRENT_TAGGINGS})
        AND s.type IN (SELECT value FROM json_each(newer.types))
        AND r.type IN (SELECT id FROM entity_types WHERE active) AND {_RIVALS}))"""
_CONFIRMED_OR_SUGGESTED = f"""(
    EXISTS (SELECT 1 FROM decisions WHERE document = d.id AND layer = :layer AND type = :type
        AND (status = 'accepted' OR status = 'open' AND {_STATUS} != 'finished'))
    OR {_STATUS} != 'finished' AND {_SUGGESTED})"""


class QueueFilter(BaseModel):
    search: str = Field("", max_length=1000)
    status: Literal[
        "any",
        "unfinished",
        "new",
        "started",
        "finished",
        "hard",
        "unlinked",
        "outdated",
        "unsettled",
        "changed",
    ] = "any"
    """"outdated" was finished under an earlier guideline. The last two are for a team's gold."""
    type: int | None = Field(None, ge=0, lt=2**63)
    doubted: bool = False
    order: Literal["file", "uncertain", "disagreement", "hard"] = "file"


@dataclass(frozen=True, slots=True)
class QueueEntry:
    id: int
    name: str
    opening: str
    status: str
    doubted: bool


class Queue:
    def __init__(self, project: Project, chosen: QueueFilter) -> None:
        self._project, self._rank = project, _ORDERS[chosen.order]
        conditions = [
            (chosen.status == "unfinished", f"{_STATUS} != 'finished'"),
            (chosen.status in ("new", "started", "finished"), f"{_STATUS} = :status"),
            (chosen.status == "hard", "d.id IN (SELECT document FROM hard_sentences)"),
            (chosen.status == "unlinked", _UNLINKED),
            (chosen.status == "outdated", _OUTDATED),
            (chosen.status == "unsettled", f"({_UNSETTLED} OR {_CHANGED})"),
            (chosen.status == "changed", _CHANGED),
            (chosen.doubted, _DOUBTED),
            (bool(chosen.search.strip()), _FOUND),
            (chosen.type is not None, _CONFIRMED_OR_SUGGESTED),
        ]
        self._matching = (
            "FROM documents d LEFT JOIN progress p ON p.document = d.id AND p.layer = :layer WHERE "
            + (" AND ".join(condition for wanted, condition in conditions if wanted) or "1")
        )
        self._values = {
            "layer": project.layer,
            "status": chosen.status,
            "type": chosen.type,
            "successive": json.dumps(project.settings.successive_models),
            "linked": json.dumps(list(vocabulary_names(project))),
            "search": "%" + re.sub(r"[%_\\]", r"\\\g<0>", chosen.search.strip()) + "%",
        }

    def count(self, *, before: int | None = None) -> int:
        """How many match, or how many of them come before a document."""
        ahead = "" if before is None else f"AND {self._beside('<')}"
        return int(self._rows(f"SELECT count(*) {self._matching} {ahead}", here=before)[0][0])

    def page(self, *, offset: int, size: int) -> list[QueueEntry]:
        rows = self._rows(
            f"""SELECT d.id, d.name, d.opening, {_SHOWN_STATUS}, {_DOUBTED} {self._matching}
            ORDER BY {self._rank}, d.id LIMIT :size OFFSET :offset""",
            size=size,
            offset=offset,
        )
        return [
            QueueEntry(document, name, opening, status, bool(doubted))
            for document, name, opening, status, doubted in rows
        ]

    def neighbour(self, document: int | None, *, backwards: bool = False) -> int | None:
        """The next one after a document, which need not match any more; or else the first."""
        sign, direction = ("<", "DESC") if backwards else (">", "ASC")
        beyond = "" if document is None else f"AND {self._beside(sign)}"
        order = f"ORDER BY {self._rank} {direction}, d.id {direction}"
        rows = self._rows(f"SELECT d.id {self._matching} {beyond} {order} LIMIT 1", here=document)
        return rows[0][0] if rows else None

    def _beside(self, sign: str) -> str:
        """SQL for being before (`<`) or after (`>`) the document `:here` in the queue's order."""
        place = f"{self._rank}, d.id"
        return f"({place}) {sign} (SELECT {place} FROM documents d WHERE d.id = :here)"

    def _rows(self, query: str, **values: Any) -> list[Any]:
        return self._project.db.execute(query, self._values | values).fetchall()
