"""Telling the concept ids that a person chose, or imported, from those accepted in bulk.

A decision's `how` says how its mention was confirmed, and not how it got its ids. So the
document's history of edits is read to find out.
"""

import json
import sqlite3
from typing import Any

from bioner_core.curation.decisions import Key
from bioner_core.curation.edits import Edit
from bioner_core.curation.project import Project
from bioner_core.linking.scores import LIKELY_SCORE

# The editor's label for Finish in a document that is finished already.
_FINISHED_AGAIN = "Accepted its concepts"
_WITH_IDS = """SELECT decisions.*, origins.meta
    FROM decisions LEFT JOIN origins ON origins.id = origin
    WHERE decisions.document = ? AND layer = ? AND status = 'accepted' AND concept_ids != '[]'"""
# Undo and redo only bring back what one of these did.
_FIRST_HAND_EDITS = """SELECT edit FROM edits WHERE document = ? AND layer = ?
    AND (batch IS NOT NULL OR json_extract(edit, '$.kind') = 'do') ORDER BY id"""


def decisions_with_chosen_ids(project: Project, document: int) -> list[sqlite3.Row]:
    """The document's confirmed mentions, except those whose ids are a linker's guess."""
    rows = project.rows(_WITH_IDS, document, project.layer)
    in_bulk = _given_in_bulk(project, document) if rows else {}
    chosen = []
    for row in rows:
        ids = tuple(json.loads(row["concept_ids"]))
        if not in_bulk.get((Key.of_row(row), ids), _is_imported_guess(row, ids)):
            chosen.append(row)
    return chosen


def are_candidates(value: Any) -> bool:
    """Whether `meta["candidates"]` has our shape. Another tool may use that key differently."""
    return isinstance(value, list) and all(
        isinstance(candidate, dict) and "id" in candidate for candidate in value
    )


def _given_in_bulk(project: Project, document: int) -> dict[tuple[Key, tuple[str, ...]], bool]:
    """For each mention and its ids: whether the last edit that gave them to it was a Finish."""
    in_bulk = {}
    for (stored,) in project.rows(_FIRST_HAND_EDITS, document, project.layer):
        edit = Edit.model_validate_json(stored)
        is_finish = bool(edit.finished or edit.sections) or edit.label == _FINISHED_AGAIN
        for change in edit.changes:
            earlier_ids = change.before.concept_ids if change.before else ()
            if change.after and change.after.concept_ids != earlier_ids:
                in_bulk[change.key, change.after.concept_ids] = is_finish
    return in_bulk


def _is_imported_guess(row: sqlite3.Row, ids: tuple[str, ...]) -> bool:
    """Whether its file marks it as accepted in bulk, or gives its ids a linker's high score."""
    candidates = json.loads(row["meta"] or "{}").get("candidates")
    scores = {}
    if are_candidates(candidates):
        scores = {str(candidate["id"]): candidate.get("score") for candidate in candidates}
    given = [scores.get(concept_id) for concept_id in ids]
    is_sure = all(isinstance(score, int | float) and score >= LIKELY_SCORE for score in given)
    return is_sure or row["how"] == "bulk"
