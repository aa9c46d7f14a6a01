"""A full text's sections in a project: those that are finished, and those that are passed over.

A finished section is stored as a range of the text, so it does not depend on how outlines are made.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import BaseModel

from bioner_core.curation.project import Project, now
from bioner_core.curation.suggestions import Tagging
from bioner_core.documents import Document
from bioner_core.text.outline import Subheading, outline
from bioner_core.text.ranges import Range, difference, overlaps, union
from bioner_core.text.section_choice import ranges_outside


class SectionChange(BaseModel):
    """`before` and `after` are the type ids that it is finished with, or None while it is not."""

    start: int
    end: int
    before: tuple[int, ...] | None
    after: tuple[int, ...] | None


class FinishedSection(NamedTuple):
    start: int
    end: int
    types: tuple[int, ...]
    at: str


@dataclass(frozen=True, slots=True)
class SectionState:
    """A section of the outline, as the editor shows it."""

    start: int
    end: int
    title: str
    subheadings: list[Subheading]
    passed_over: bool
    finished_types: tuple[int, ...] | None
    """None unless the section itself was finished. Finishing its document leaves it None."""


def finished_sections(project: Project, document: int) -> list[FinishedSection]:
    query = """SELECT start, end, types, at FROM finished_sections
        WHERE document = ? AND layer = ? ORDER BY start"""
    return [
        FinishedSection(start, end, tuple(json.loads(types)), at)
        for start, end, types, at in project.rows(query, document, project.layer)
    ]


def partly_finished_count(project: Project) -> int:
    """The number of unfinished documents that have a finished section."""
    query = """SELECT count(DISTINCT document) FROM finished_sections
        LEFT JOIN progress USING (document, layer) WHERE layer = ? AND status IS NOT 'finished'"""
    return int(project.value(query, project.layer))


def ranges_of(sections: Iterable[FinishedSection]) -> list[Range]:
    return union((section.start, section.end) for section in sections)


def set_finished(
    project: Project, document: int, start: int, end: int, types: tuple[int, ...] | None
) -> None:
    """Finishes the range with these types, or reopens it. The rest of a wider one stays."""
    query = """DELETE FROM main.finished_sections
        WHERE document = ? AND layer = ? AND start < ? AND end > ?
        RETURNING start, end, types, at"""
    rows = [
        (*remainder, row["types"], row["at"])
        for row in project.rows(query, document, project.layer, end, start)
        for remainder in difference([(row["start"], row["end"])], [(start, end)])
    ]
    if types is not None:
        rows.append((start, end, json.dumps(types), now()))
    project.db.executemany(
        """INSERT INTO main.finished_sections (document, layer, start, end, types, at)
        VALUES (?, ?, ?, ?, ?, ?)""",
        [(document, project.layer, *row) for row in rows],
    )


def passed_over(project: Project, stored: Document, taggings: Iterable[Tagging]) -> list[Range]:
    """The sections that finishing the document leaves unlabelled.

    They are those that the project does not tag, or that the document's file had passed over,
    unless something has been suggested in them after all.
    """
    ranges = union([*ranges_outside(stored, project.settings.sections), *stored.unlabelled_ranges])
    if not ranges:
        return []
    suggested = union(
        (suggestion.key.start, suggestion.key.end)
        for tagging in taggings
        for suggestion in tagging.suggestions
    )
    sections = ((section.start, section.end) for section in outline(stored, ranges))
    return union(
        (start, end)
        for start, end in sections
        if overlaps(ranges, start, start + 1) and not overlaps(suggested, start, end)
    )


def section_states(
    stored: Document, passed_over_ranges: list[Range], finished: list[FinishedSection]
) -> list[SectionState]:
    cuts = [*passed_over_ranges, *((section.start, section.end) for section in finished)]
    states, waiting = [], finished[::-1]
    for section in outline(stored, cuts):
        while waiting and waiting[-1].end <= section.start:
            waiting.pop()
        is_finished = bool(waiting) and waiting[-1].start <= section.start
        states.append(
            SectionState(
                section.start,
                section.end,
                section.title,
                section.subheadings,
                passed_over=overlaps(passed_over_ranges, section.start, section.start + 1),
                finished_types=waiting[-1].types if is_finished else None,
            )
        )
    return states
