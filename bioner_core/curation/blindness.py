"""Blind work, by construction: a member's connection does not hold what they may not see.

SQLite looks for a name among a connection's temporary views before its tables. So these views
narrow every query, including one that forgets to name a layer. They cannot be written to. The few
statements that write a layer's rows name `main.` before the table, and nothing else may.
"""

import sqlite3

from bioner_core.curation.access import Seat

LAYERED_TABLES = (
    *("decisions", "links", "progress", "finished_sections", "edits"),
    *("remembered_documents", "remembered_concepts", "comments"),
)
"""Their rows each belong to one layer and one document."""
SHARED_TABLES = (
    *("settings", "guidelines", "entity_types", "layers"),
    *("assignments", "tagging_queue", "unmerged"),
)
"""They say nothing of anyone's decisions. Any table that is named nowhere here appears empty."""

# In this SQL, `t` is the table that a view narrows, and {document} its column with a document's id.
_ASSIGNED = "EXISTS (SELECT 1 FROM main.assignments WHERE document = {document} AND layer = {own})"
_AIDED = _ASSIGNED.replace("{own}", "{own} AND NOT unaided")
_MERGED = "EXISTS (SELECT 1 FROM main.settlements WHERE document = {document})"
# A reviewer waits for a document's curators, and stays blind to one that they must still finish.
_OPEN_TO_REVIEW = f"""NOT EXISTS (SELECT 1 FROM main.assignments a
    WHERE a.document = {{document}} AND (a.layer = {{own}} OR NOT {_MERGED})
    AND NOT EXISTS (SELECT 1 FROM main.progress
        WHERE (document, layer, status) = (a.document, a.layer, 'finished')))"""
# An imported mention is known to a curator if it is suggested to them, or is their own.
_KNOWN_ORIGIN = """(EXISTS (SELECT 1 FROM main.decisions
        WHERE (document, layer, origin) = (o.document, {own}, o.id))
    OR EXISTS (SELECT 1 FROM taggings JOIN main.suggestions ON tagging = taggings.id
        WHERE (taggings.document, origin) = (o.document, o.id)))"""
# Imported relations are someone else's decisions, unless the document's mentions are all known.
_OWN_DETAILS = f"""CASE WHEN NOT instr(details, '"relations"')
    OR (SELECT min({_KNOWN_ORIGIN}) FROM main.origins o WHERE o.document = t.document)
    THEN details ELSE json_remove(details, '$.relations') END"""
# The queue's order comes from all suggestions, and would hint at those that are hidden.
_HAS_HIDDEN_TAGGINGS = """EXISTS (SELECT 1 FROM main.taggings
    WHERE document = t.id AND id NOT IN (SELECT id FROM taggings WHERE document = t.id))"""
_SUGGESTIONS = """SELECT * FROM main.suggestions t
    WHERE EXISTS (SELECT 1 FROM taggings WHERE id = t.tagging)"""
_TABLES = "SELECT name FROM main.sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'"


def narrow(db: sqlite3.Connection, seat: Seat) -> None:
    """Hides from this connection all that the seat's desk does not show."""
    if seat.desk == "whole":
        return
    # Or else SQLite would make a temporary file for each connection.
    db.execute("PRAGMA temp_store = MEMORY")
    views = _own_views() if seat.desk == "own" else _gold_views()
    visible = _ASSIGNED if seat.desk == "own" else _OPEN_TO_REVIEW
    for table in LAYERED_TABLES:
        views[table] = ("*", f"t.layer = {seat.layer}")
    selects = {
        table: f"SELECT {columns} FROM main.{table} t WHERE {condition} AND {visible}".format(
            document="t.id" if table == "documents" else "t.document", own=seat.own_layer or 0
        )
        for table, (columns, condition) in views.items()
    }
    selects["suggestions"] = _SUGGESTIONS
    for (table,) in db.execute(_TABLES).fetchall():
        if table not in SHARED_TABLES:
            select = selects.get(table, f"SELECT * FROM main.{table} WHERE 0")
            db.execute(f"CREATE TEMP VIEW {table} AS {select}")


def _own_views() -> dict[str, tuple[str, str]]:
    """Each table's columns and condition, for a member who sees their own work alone."""
    ranks = (
        f"iif({_HAS_HIDDEN_TAGGINGS}, -1, {rank}) AS {rank}"
        for rank in ("uncertainty", "disagreement")
    )
    is_known = _KNOWN_ORIGIN.replace("o.document", "t.document").replace("o.id", "t.id")
    return {
        "documents": (f"id, name, opening, text_hash, {', '.join(ranks)}", "1"),
        "texts": (f"document, text, {_OWN_DETAILS} AS details", "1"),
        "taggings": ("*", f"NOT may_echo AND {_AIDED}"),
        "origins": ("*", is_known),
    }


def _gold_views() -> dict[str, tuple[str, str]]:
    """For a reviewer. In a merged document, the curators' readings take the place of a model's."""
    unchanged = ("documents", "texts", "origins", "hard_sentences", "settlements")
    return dict.fromkeys(unchanged, ("*", "1")) | {"taggings": ("*", f"NOT {_MERGED}")}


def is_worked_on(db: sqlite3.Connection, document: int) -> bool:
    """Whether anyone has finished any of it, so that a model may have learnt their decisions."""
    query = """SELECT 1 FROM main.progress WHERE document = ?1 AND finished_at IS NOT NULL
        UNION ALL SELECT 1 FROM main.finished_sections WHERE document = ?1"""
    return bool(db.execute(query, [document]).fetchone())
