"""What the editor and the queue ask for."""

import sqlite3
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from bioner_core.curation import everywhere, gold, tagging
from bioner_core.curation.attributes import (
    ImportedAttributes,
    guessed_attributes,
    imported_attributes,
)
from bioner_core.curation.decisions import Decision, Fragments, read_decisions
from bioner_core.curation.edits import ConflictError, Edit, read_progress, save_edit, undo_stacks
from bioner_core.curation.hard_sentences import hard_sentences
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import ProjectType
from bioner_core.curation.queue import Queue, QueueEntry, QueueFilter
from bioner_core.curation.relations import RelationKey, Status, read_relation_decisions
from bioner_core.curation.sections import (
    SectionState,
    finished_sections,
    passed_over,
    section_states,
)
from bioner_core.curation.settings_form import read_settings
from bioner_core.curation.stored_documents import stored_document
from bioner_core.curation.suggestions import current_taggings, shown_suggestions
from bioner_core.curation.team.assignments import is_unaided
from bioner_core.curation.team.settling import Settlement, read_settlement
from bioner_core.curation.touched_relations import TouchedRelation, touched_relations
from bioner_core.text.segments import segment
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, Number, needs_no_room
from bioner_ui.web.curate import relation_calls
from bioner_ui.web.error_messages import problem_text
from bioner_ui.web.page import DrawableText, drawable

_PAGE_DOCUMENTS = 50
_PREVIEWED_RELATIONS = 40


@dataclass(frozen=True)
class QueuePage:
    total: int
    offset: int
    size: int
    entries: list[QueueEntry]


@needs_no_room
def queue_page(
    caller: Caller,
    project_id: str,
    chosen: QueueFilter,
    page: Number | None = None,
    around: Number | None = None,
) -> QueuePage:
    """The page that is asked for, or else the one with the document `around`."""
    with caller.services.desk(project_id) as project, project.transaction(writing=False):
        queue = Queue(project, chosen)
        total = queue.count()
        if page is None:
            page = (0 if around is None else queue.count(before=around)) // _PAGE_DOCUMENTS
        offset = min(page, max(0, total - 1) // _PAGE_DOCUMENTS) * _PAGE_DOCUMENTS
        entries = queue.page(offset=offset, size=_PAGE_DOCUMENTS)
    return QueuePage(total=total, offset=offset, size=_PAGE_DOCUMENTS, entries=entries)


@dataclass(frozen=True)
class ShownSuggestion:
    start: int
    end: int
    type: int
    fragments: Fragments
    score: float | None
    concept_ids: list[str]
    origin: int | None
    model: str
    attribute_scores: dict[str, float]
    """Of the attributes that the rules suggest."""


@dataclass(frozen=True)
class DocumentView(DrawableText):
    """All that the editor needs to show and edit one document."""

    id: int
    name: str
    word_edges: list[int]
    """Each word's start and end, in order."""
    types: list[ProjectType]
    settings_revision: str
    decisions: list[Decision]
    suggestions: list[ShownSuggestion]
    notices: list[str]
    links: list[tuple[RelationKey, Status]]
    """The curator's decisions about relations."""
    imported_links: list[relation_calls.ImportedRelation]
    relation_phrases: list[relation_calls.RelationPhrase]
    sentences: list[tuple[int, int]]
    imported_attributes: dict[int, ImportedAttributes]
    """By a mention's origin."""
    hard: list[tuple[int, int, float]]
    """The start, end and hardness of each sentence that was sent from the Hardness tab."""
    sections: list[SectionState]
    finished: bool
    labelled_types: tuple[int, ...] | None
    revision: int
    waiting: bool
    """Whether it is still in the queue for tagging."""
    done: list[Edit]
    undone: list[Edit]
    guideline_version: int
    """The version that it was finished under, or 0."""
    is_unaided: bool
    """Whether the project hides its suggestions from this curator."""
    settlement: Settlement | None
    """In a team's gold: who said what."""


@needs_no_room
def open_document(
    caller: Caller,
    project_id: str,
    chosen: QueueFilter,
    document: Number | None = None,
    move: Literal["stay", "next", "previous", "unfinished"] = "stay",
) -> DocumentView | None:
    """A document, or its neighbour in the queue. "unfinished" wraps round to the start."""
    with caller.services.desk(project_id) as project:
        if move == "unfinished":
            if chosen.status in ("any", "finished"):
                chosen = chosen.model_copy(update={"status": "unfinished"})
            queue = Queue(project, chosen)
            document = queue.neighbour(document) or queue.neighbour(None)
        elif move != "stay" or document is None:
            document = Queue(project, chosen).neighbour(document, backwards=move == "previous")
        return None if document is None else _view(project, document)


def _view(project: Project, document_id: int) -> DocumentView:
    tagging.hurry(project, document_id)
    with project.transaction(writing=False):
        # Read with the suggestions, or one that was tagged just now could not be finished.
        waiting = tagging.is_waiting(project, document_id)
        document = stored_document(project, document_id)
        decisions = read_decisions(project, document_id)
        taggings = current_taggings(project, document_id)
        progress = read_progress(project, document_id)
        done, undone = undo_stacks(project, document_id)
        settings, hard = read_settings(project), hard_sentences(project, document_id)
        sign_off = gold.read_sign_off(project, document_id)
        settlement = read_settlement(project, document_id)
        # A reviewer must not finish a section that none of the curators has read.
        covered = sign_off or (settlement.comparison.sign_off if settlement else None)
        sections = section_states(
            document,
            list(covered.passed_over) if covered else passed_over(project, document, taggings),
            finished_sections(project, document_id),
        )
        suggestions = shown_suggestions(taggings, decisions)
        guessed = guessed_attributes(project, document, suggestions)
        given_attributes = imported_attributes(project, document_id)
        decided = read_relation_decisions(project, document_id)
        imported_relations = relation_calls.imported_relations(project, document_id, document)
        if settlement:
            # The merge has accepted, rejected or disputed each one that is no suggestion.
            imported_relations = [each for each in imported_relations if each.score is not None]
        unaided = is_unaided(project, document_id)
    segments = segment(document)
    return DocumentView(
        **vars(drawable(document, segments, (section.start for section in sections))),
        id=document_id,
        name=document.id,
        word_edges=list(chain.from_iterable(segments.words)),
        types=settings.types,
        settings_revision=settings.digest(),
        decisions=list(decisions.values()),
        suggestions=[
            ShownSuggestion(
                **key._asdict(),
                score=suggestion.score,
                concept_ids=suggestion.concept_ids,
                origin=suggestion.origin,
                model=suggestion.model,
                attribute_scores=guessed.get(key, {}),
            )
            for key, suggestion in suggestions.items()
        ],
        notices=list(dict.fromkeys(notice for tagged in taggings for notice in tagged.notices)),
        links=list(decided.items()),
        imported_links=imported_relations,
        relation_phrases=relation_calls.relation_phrases(settings),
        sentences=segments.sentence_ranges() if settings.relation_types else [],
        imported_attributes=given_attributes,
        hard=hard,
        sections=sections,
        finished=progress.status == "finished",
        labelled_types=sign_off.types if sign_off else None,
        revision=progress.revision,
        waiting=waiting and not unaided and not settlement,
        done=done,
        undone=undone,
        guideline_version=sign_off.guideline if sign_off else 0,
        is_unaided=unaided,
        settlement=settlement,
    )


@dataclass(frozen=True)
class Refusal:
    message: str
    conflict: bool
    """Whether another window changed the same thing first, so the curator may insist."""


@dataclass(frozen=True)
class SavedEdits:
    revisions: list[int]
    """The document's revision after each edit that was saved."""
    refusal: Refusal | None = None
    """Why the next one was not."""


def save(caller: Caller, project_id: str, edits: list[Edit]) -> SavedEdits:
    """Saves the edits in order, and stops at the first that is refused."""
    revisions: list[int] = []
    with caller.services.desk(project_id) as project:
        for edit in edits:
            try:
                revisions.append(save_edit(project, edit))
            except sqlite3.OperationalError:
                # Such as a full disk, which may pass: the page sends the edits again.
                raise
            except Exception as error:
                refusal = Refusal(problem_text(error), conflict=isinstance(error, ConflictError))
                return SavedEdits(revisions, refusal)
    return SavedEdits(revisions)


def remove_document(caller: Caller, project_id: str, document: Number) -> None:
    with caller.services.project(project_id) as project:
        project.remove_document(document)


@dataclass(frozen=True)
class EverywherePreview:
    """The counts are those of `everywhere.Plan`. Only the first places and relations are listed."""

    places: int
    preview: list[everywhere.Place]
    protected: int
    inside_longer: int
    in_finished: int
    other_ids: int
    relations: list[TouchedRelation]
    relation_count: int
    lost_relations: int


def preview_everywhere(caller: Caller, project_id: str, rule: everywhere.Rule) -> EverywherePreview:
    with caller.services.desk(project_id) as project, project.transaction(writing=False):
        plan = everywhere.plan(project, rule)
        relations = touched_relations(project, plan.changes)
    return EverywherePreview(
        places=plan.places,
        preview=plan.preview,
        protected=plan.protected,
        inside_longer=plan.inside_longer,
        in_finished=plan.in_finished,
        other_ids=plan.other_ids,
        relations=relations[:_PREVIEWED_RELATIONS],
        relation_count=len(relations),
        lost_relations=sum(relation.loses_end for relation in relations),
    )


@dataclass(frozen=True)
class AppliedBatch:
    batch: str
    places: int


def apply_everywhere(
    caller: Caller, project_id: str, rule: everywhere.Rule, home: Number | None = None
) -> AppliedBatch:
    with caller.services.desk(project_id) as project:
        batch, plan = everywhere.apply(project, rule, home=home)
    return AppliedBatch(batch=batch, places=plan.places)


@dataclass(frozen=True)
class LeftUnreverted:
    """The numbers of mentions and of documents that were left as they are."""

    changed_since: int
    finished_since: int


def revert_everywhere(
    caller: Caller, project_id: str, batch: str, home: Number | None = None, redo: bool = False
) -> LeftUnreverted:
    with caller.services.desk(project_id) as project:
        reversal = everywhere.revert(project, batch, home=home, redo=redo)
    return LeftUnreverted(
        changed_since=reversal.changed_since, finished_since=reversal.finished_since
    )


@needs_no_room
def last_mend(caller: Caller, project_id: str) -> tuple[str, str] | None:
    with caller.services.desk(project_id) as project:
        return everywhere.last_mend(project)


CALLS: Calls = [
    queue_page,
    open_document,
    relation_calls.suggest_links,
    save,
    remove_document,
    preview_everywhere,
    apply_everywhere,
    revert_everywhere,
    last_mend,
]
