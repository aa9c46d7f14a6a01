"""Sentences that a curator is asked to look at again, because a model finds their labels hard."""

from collections.abc import Iterable
from typing import NamedTuple

from bioner_core.curation.project import Project, text_hash


class HardPlace(NamedTuple):
    document_text: str
    start: int
    end: int
    hardness: float


def send_hard_sentences(project: Project, places: Iterable[HardPlace]) -> list[int]:
    """Replaces any that were sent before. Returns the ids of their documents, hardest first."""
    with project.transaction():
        project.db.execute("DELETE FROM hard_sentences")
        ids: dict[str, int | None] = {}
        for text, start, end, hardness in places:
            if text not in ids:
                id_query = "SELECT id FROM documents WHERE text_hash = ?"
                ids[text] = project.value(id_query, text_hash(text))
            if ids[text] is not None:
                columns = {"document": ids[text], "start": start, "end": end, "hardness": hardness}
                project.insert("hard_sentences", replace=True, **columns)
        query = "SELECT document FROM hard_sentences GROUP BY 1 ORDER BY max(hardness) DESC, 1"
        return [row[0] for row in project.rows(query)]


def hard_sentences(project: Project, document: int) -> list[tuple[int, int, float]]:
    """The start, end and hardness of each, hardest first."""
    query = "SELECT start, end, hardness FROM hard_sentences WHERE document = ? ORDER BY 3 DESC"
    return [tuple(row) for row in project.rows(query, document)]
