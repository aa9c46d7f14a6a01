"""The one rule for what is gold, and for which types. Import, edits and export all ask here.

- A mention or relation is a decision if a person made or confirmed it. Any other is a suggestion.
- A document is gold once it is finished, and only for the types that it was finished with.
- So is a finished section of a full text. Finishing a document leaves out the sections that were
  passed over, such as its references, unless each is finished by itself.
- A finished document or section changes only by an action that names it.
- Where a file cannot tell a suggestion from a decision, it gets no suggestion.
"""

import json
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from bioner_core.curation.project import Project, now
from bioner_core.curation.sections import FinishedSection, finished_sections, ranges_of
from bioner_core.documents import (
    CURATION,
    FINISHED,
    PARTLY_FINISHED,
    SUGGESTED,
    UNFINISHED,
    Document,
    Mention,
    Relation,
)
from bioner_core.linking.scores import LIKELY_SCORE, named_ids
from bioner_core.text.ranges import Range, complement, difference, overlaps

MentionsAre = Literal["auto", "suggestions", "confirmed", "finished"]
"""How the curator wants a file's mentions taken. "auto" goes by the file's scores and marks."""

_CURATORS_MARKS = ("direct", "repeated", "bulk", "imported")


class SignOff(BaseModel, frozen=True):
    """A curator's statement that a document has every mention of these types."""

    types: tuple[int, ...]
    passed_over: tuple[Range, ...] = ()
    """The parts of the text that it says nothing of."""
    guideline: int = 0
    """The guideline's version at the time, or 0 if none is on record."""
    at: str = Field(default_factory=now)


def read_sign_off(project: Project, document: int, *, reopened: bool = False) -> SignOff | None:
    """None unless the document is finished or, with `reopened`, once was."""
    query = """SELECT types, passed_over, guideline, finished_at FROM progress
        WHERE document = ? AND layer = ?
        AND (status = 'finished' OR ? AND finished_at IS NOT NULL)"""
    for types, passed_over, guideline, at in project.rows(query, document, project.layer, reopened):
        return SignOff(
            types=json.loads(types), passed_over=json.loads(passed_over), guideline=guideline, at=at
        )
    return None


def read_gold(project: Project, document: int) -> SignOff | None:
    """What the document's sign-off and its finished sections say together. None if nothing is.

    It is gold only for the types that all of them were finished with.
    """
    sign_off, sections = read_sign_off(project, document), finished_sections(project, document)
    if not sections:
        return sign_off
    unfinished = sign_off.passed_over if sign_off else [(0, len(project.text(document)))]
    statements: list[SignOff | FinishedSection] = list(sections)
    if sign_off:
        statements.insert(0, sign_off)
    shared_types = set.intersection(*(set(statement.types) for statement in statements))
    return SignOff(
        types=tuple(type_id for type_id in statements[0].types if type_id in shared_types),
        passed_over=tuple(difference(unfinished, ranges_of(sections))),
        guideline=sign_off.guideline if sign_off else 0,
        at=min(statement.at for statement in statements),
    )


def is_gold_at(sign_off: SignOff | None, start: int, end: int) -> bool:
    """Whether this span lies in finished text. `sign_off` is from `read_gold`."""
    return sign_off is not None and not overlaps(sign_off.passed_over, start, end)


def gold_document_ids(project: Project) -> list[int]:
    """Those that are finished, or have a finished section."""
    query = """SELECT document FROM progress WHERE layer = ?1 AND status = 'finished'
        UNION SELECT document FROM finished_sections WHERE layer = ?1 ORDER BY document"""
    return [document for (document,) in project.rows(query, project.layer)]


def mark_finished(project: Project, document: int, sign_off: SignOff) -> None:
    types, passed_over = json.dumps(sign_off.types), json.dumps(sign_off.passed_over)
    project.db.execute(
        """INSERT INTO main.progress
        (layer, document, status, types, passed_over, guideline, finished_at)
        VALUES (?1, ?2, 'finished', ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
        SET status = 'finished', types = ?3, passed_over = ?4, guideline = ?5, finished_at = ?6""",
        (project.layer, document, types, passed_over, sign_off.guideline, sign_off.at),
    )


def mark_started(project: Project, document: int) -> None:
    """For a document that is imported with some of its sections finished."""
    project.insert("progress", layer=project.layer, document=document, status="started")


def was_finished_after(project: Project, document: int, edit_id: int) -> bool:
    """Whether the document is finished now, and was finished later than that edit."""
    query = """SELECT 1 FROM edits JOIN progress USING (document, layer)
        WHERE document = ? AND layer = ? AND status = 'finished'
        AND id > ? AND json_extract(edit, '$.finished')"""
    return bool(project.value(query, document, project.layer, edit_id))


def is_signed_off(project: Project, type_id: int | None) -> bool:
    """Whether any curator's finished document or section is gold for this type."""
    query = """SELECT 1 FROM progress, json_each(types) WHERE status = 'finished' AND value = ?1
        UNION ALL SELECT 1 FROM finished_sections, json_each(types) WHERE value = ?1 LIMIT 1"""
    return bool(project.value(query, type_id))


def is_suggestion(mention: Mention, mentions_are: MentionsAre = "auto") -> bool:
    """A scored mention is a suggestion, unless its mark or `mentions_are` says otherwise."""
    mark = mention.meta.get(CURATION)
    if mentions_are == "suggestions" or mark == SUGGESTED:
        return True
    return mentions_are == "auto" and mention.score is not None and mark not in _CURATORS_MARKS


def has_doubtful_ids(mention: Mention) -> bool:
    """Whether a linker gave its ids, with too low a score for Finish to accept them."""
    # A linker gives its first candidate. Any other was a person's choice.
    if not mention.candidates or mention.candidates[0].id not in mention.concept_ids:
        return False
    scores = (named.score for named in named_ids(mention))
    return any(score is not None and score < LIKELY_SCORE for score in scores)


def suggested_relations(document: Document) -> list[Relation]:
    """Those with a score, since confirming a relation removes its score."""
    return [relation for relation in document.relations if relation.score is not None]


def has_stale_mark(document: Document) -> bool:
    """Whether it is marked as finished, but a model has tagged it again since."""
    marked = document.meta.get(CURATION) == FINISHED
    return marked and any(map(is_suggestion, document.mentions or []))


def is_said_finished(document: Document, mentions_are: MentionsAre) -> bool:
    """Whether the file or the curator calls it finished. `is_finished` decides if it is."""
    marked = document.meta.get(CURATION) == FINISHED
    return mentions_are == "finished" or (mentions_are == "auto" and marked)


def is_finished(document: Document, mentions_are: MentionsAre) -> bool:
    """Whether a file's document enters a project as finished."""
    if document.mentions is None or document.meta.get(CURATION) in (UNFINISHED, PARTLY_FINISHED):
        return False
    has_suggestion = any(is_suggestion(mention, mentions_are) for mention in document.mentions)
    return is_said_finished(document, mentions_are) and not has_suggestion


def finished_ranges(document: Document, mentions_are: MentionsAre) -> list[Range]:
    """The sections that are finished as an unfinished document enters a project from a file."""
    if document.meta.get(CURATION) != PARTLY_FINISHED or mentions_are not in ("auto", "finished"):
        return []
    ranges = complement(document.unlabelled_ranges, len(document.text))
    has_suggestion = any(
        is_suggestion(mention, mentions_are) and overlaps(ranges, mention.start, mention.end)
        for mention in document.mentions or []
    )
    return [] if has_suggestion or not document.labelled_types else ranges


def only_decisions(document: Document) -> Document:
    """Without suggested mentions, their relations, and suggested relations."""
    left_out = {mention.id for mention in document.mentions or [] if is_suggestion(mention)}
    mentions = None
    if document.mentions is not None:
        mentions = [mention for mention in document.mentions if mention.id not in left_out]
    relations = [
        relation
        for relation in document.relations
        if relation.score is None and left_out.isdisjoint((relation.head, relation.tail))
    ]
    return replace(document, mentions=mentions, relations=relations)
