"""How far a project has come, how fast, and how good each model's suggestions were."""

from dataclasses import dataclass
from statistics import median

from bioner_core.curation.project import Project


@dataclass(frozen=True, slots=True)
class ModelRecord:
    """How a model's latest suggestions fared in the finished documents."""

    model: str
    suggested: int
    kept: int
    kept_in_bulk: int
    missed: int
    """Confirmed mentions, of types that it finds, that it did not suggest."""


@dataclass(frozen=True, slots=True)
class Summary:
    documents: int
    finished: int
    started: int
    doubts: int
    mentions: dict[str, int]
    seconds_per_document: float | None
    """The median working time of the documents that were finished in the editor."""
    hours_left: float | None
    models: list[ModelRecord]


def summarise(project: Project) -> Summary:
    layer = project.layer
    with project.transaction(writing=False):
        total = project.value("SELECT count(*) FROM documents")
        progress = project.rows("SELECT status, seconds FROM progress WHERE layer = ?", layer)
        mentions = project.rows(
            """SELECT name, count(*) FROM decisions JOIN entity_types ON id = type
            WHERE layer = ? AND status = 'accepted' GROUP BY id ORDER BY position""",
            layer,
        )
        doubts = project.value(
            "SELECT count(*) FROM decisions WHERE layer = ? AND doubt AND status != 'rejected'",
            layer,
        )
        models = _model_records(project)
    times = [row["seconds"] for row in progress if row["status"] == "finished"]
    pace = median(seconds for seconds in times if seconds) if any(times) else None
    return Summary(
        documents=total,
        finished=len(times),
        started=sum(row["status"] == "started" for row in progress),
        doubts=doubts,
        mentions={row[0]: row[1] for row in mentions},
        seconds_per_document=pace,
        hours_left=pace * (total - len(times)) / 3600 if pace else None,
        models=models,
    )


def _model_records(project: Project) -> list[ModelRecord]:
    rows = project.db.execute(
        """WITH latest AS (
            SELECT max(t.id) AS id, document, model, t.types, p.types AS labelled
            FROM taggings t JOIN progress p USING (document)
            WHERE layer = :layer AND status = 'finished' GROUP BY document, model
        ), judged AS (
            SELECT model, count(*) AS suggested, count(x.how) AS kept, total(x.how = 'bulk') AS bulk
            FROM latest l JOIN suggestions s ON s.tagging = l.id
            LEFT JOIN decisions x ON x.document = l.document AND x.layer = :layer
                AND (x.start, x.end, x.type, x.fragments) = (s.start, s.end, s.type, s.fragments)
                AND x.status = 'accepted'
            WHERE x.how IS NOT NULL OR s.type IN (SELECT value FROM json_each(l.labelled))
            GROUP BY model
        ), confirmed AS (
            SELECT model, count(*) AS mentions FROM latest l JOIN decisions x USING (document)
            WHERE layer = :layer AND status = 'accepted'
                AND x.type IN (SELECT value FROM json_each(l.types))
            GROUP BY model
        )
        SELECT model, suggested, kept, CAST(bulk AS INTEGER), max(coalesce(mentions, 0) - kept, 0)
        FROM judged LEFT JOIN confirmed USING (model) ORDER BY model""",
        {"layer": project.layer},
    )
    return [ModelRecord(*row) for row in rows]
