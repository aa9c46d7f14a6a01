"""What the editor and the queue ask for."""

import sqlite3
from dataclasses import replace
from itertools import chain
from typing import Annotated, Any, Literal

from pydantic import Field

from bioner_core.curation import everywhere, gold, relation_suggestions, relations, tagging
from bioner_core.curation.decisions import read_decisions
from bioner_core.curation.edits import ConflictError, Edit, read_progress, save_edit, undo_stacks
from bioner_core.curation.hard_sentences import hard_sentences
from bioner_core.curation.project import Project
from bioner_core.curation.queue import Queue, QueueFilter
from bioner_core.curation.sections import finished_sections, passed_over, section_states
from bioner_core.curation.settings_form import read_settings
from bioner_core.curation.stored_documents import stored_document
from bioner_core.curation.suggestions import current_taggings, shown_suggestions
from bioner_core.curation.touched_relations import touched_relations
from bioner_core.documents import Mention
from bioner_core.text.segments import segment
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import needs_no_room
from bioner_ui.web.error_messages import problem_text
from bioner_ui.web.page import drawable

Number = Annotated[int, Field(ge=0, lt=2**53)]
_PAGE_DOCUMENTS = 50
_PREVIEWED_RELATIONS = 40


@needs_no_room
def queue_page(
    caller: Caller,
    project_id: str,
    chosen: QueueFilter,
    page: Number | None = None,
    around: Number | None = None,
) -> dict[str, Any]:
    """The page that is asked for, or else the one with the document `around`."""
    with caller.services.project(project_id) as project, project.transaction(writing=False):
        queue = Queue(project, chosen)
        total = queue.count()
        if page is None:
            page = (0 if around is None else queue.count(before=around)) // _PAGE_DOCUMENTS
        offset = min(page, max(0, total - 1) // _PAGE_DOCUMENTS) * _PAGE_DOCUMENTS
        entries = queue.page(offset=offset, size=_PAGE_DOCUMENTS)
    return {"total": total, "offset": offset, "size": _PAGE_DOCUMENTS, "entries": entries}


@needs_no_room
def open_document(
    caller: Caller,
    project_id: str,
    chosen: QueueFilter,
    document: Number | None = None,
    move: Literal["stay", "next", "previous", "unfinished"] = "stay",
) -> dict[str, Any] | None:
    """A document, or its neighbour in the queue. "unfinished" goes round to the start."""
    with caller.services.project(project_id) as project:
        if move == "unfinished":
            unfinished = chosen.status in ("any", "finished")
            queue = Queue(
                project,
                chosen.model_copy(update={"status": "unfinished"}) if unfinished else chosen,
            )
            document = queue.neighbour(document) or queue.neighbour(None)
        elif move != "stay" or document is None:
            document = Queue(project, chosen).neighbour(document, backwards=move == "previous")
        return None if document is None else _view(project, document)


def _view(project: Project, document_id: int) -> dict[str, Any]:
    waiting = tagging.hurry(project, document_id)
    with project.transaction(writing=False):
        document = stored_document(project, document_id)
        decisions = read_decisions(project, document_id)
        taggings = current_taggings(project, document_id)
        progress = read_progress(project, document_id)
        done, undone = undo_stacks(project, document_id)
        settings, hard = read_settings(project), hard_sentences(project, document_id)
        sign_off = gold.read_sign_off(project, document_id)
        sections = section_states(
            document,
            list(sign_off.passed_over) if sign_off else passed_over(project, document, taggings),
            finished_sections(project, document_id),
        )
        decided = relations.read_relation_decisions(project, document_id)
        query = "SELECT mention_id, id FROM origins WHERE document = ?"
        origins = dict(map(tuple, project.rows(query, document_id))) if document.relations else {}
    segments = segment(document)
    return drawable(document, segments, (section.start for section in sections)) | {
        "id": document_id,
        "name": document.id,
        "word_edges": list(chain.from_iterable(segments.words)),
        "types": settings.types,
        "settings_revision": settings.revision,
        "decisions": list(decisions.values()),
        "suggestions": [
            s.key._asdict()
            | {"score": s.score, "concept_ids": s.concept_ids, "origin": s.origin, "model": s.model}
            for s in shown_suggestions(taggings, decisions).values()
        ],
        "notices": list(dict.fromkeys(n for t in taggings for n in t.notices)),
        "links": [list(item) for item in decided.items()],
        "imported_links": [
            {
                "head": origins[own.head],
                "tail": origins[own.tail],
                "type": own.type,
                "score": own.score,
            }
            for own in document.relations
            if own.head in origins and own.tail in origins
        ],
        "hard": hard,
        "sections": sections,
        "finished": progress.status == "finished",
        "labelled_types": sign_off and list(sign_off.types),
        "revision": progress.revision,
        "waiting": waiting,
        "done": done,
        "undone": undone,
    }


def suggest_links(
    caller: Caller, project_id: str, document: Number, mentions: list[tuple[Number, Number, str]]
) -> list[Any]:
    """The relations between the page's own mentions, and the model's notices."""
    with caller.services.project(project_id) as project:
        stored, name = stored_document(project, document), project.settings.relation_model
    seconds = caller.quota.charge_work(
        len(stored.text), model := caller.services.relation_model(name)
    )
    marked = replace(stored, mentions=[Mention(*own) for own in mentions])
    return list(
        caller.quota.run_in_turn(
            seconds, lambda: relation_suggestions.suggest_relations(model, marked)
        )
    )


def save(caller: Caller, project_id: str, edits: list[Edit]) -> dict[str, Any]:
    """In order, up to the first that is refused. Gives each saved edit's revision."""
    revisions: list[int] = []
    with caller.services.project(project_id) as project:
        for edit in edits:
            try:
                revisions.append(save_edit(project, edit))
            except sqlite3.OperationalError:
                # Such as a full disk, which may pass: the page sends the edits again.
                raise
            except Exception as error:
                is_conflict = isinstance(error, ConflictError)
                refusal = {"message": problem_text(error), "conflict": is_conflict}
                return {"revisions": revisions, "refusal": refusal}
    return {"revisions": revisions}


def remove_document(caller: Caller, project_id: str, document: Number) -> None:
    with caller.services.project(project_id) as project:
        project.remove_document(document)


def preview_everywhere(caller: Caller, project_id: str, rule: everywhere.Rule) -> dict[str, Any]:
    with caller.services.project(project_id) as project, project.transaction(writing=False):
        plan = everywhere.plan(project, rule)
        relations = touched_relations(project, plan.changes)
    shown = ("places", "preview", "protected", "inside_longer", "in_finished", "other_ids")
    return {key: getattr(plan, key) for key in shown} | {
        "relations": relations[:_PREVIEWED_RELATIONS],
        "relation_count": len(relations),
        "lost_relations": sum(relation.loses_end for relation in relations),
    }


def apply_everywhere(
    caller: Caller, project_id: str, rule: everywhere.Rule, home: Number | None = None
) -> dict[str, Any]:
    with caller.services.project(project_id) as project:
        batch, plan = everywhere.apply(project, rule, home=home)
    return {"batch": batch, "places": plan.places}


def revert_everywhere(
    caller: Caller, project_id: str, batch: str, home: Number | None = None, redo: bool = False
) -> dict[str, int]:
    with caller.services.project(project_id) as project:
        reversal = everywhere.revert(project, batch, home=home, redo=redo)
    return {"changed_since": reversal.changed_since, "finished_since": reversal.finished_since}


@needs_no_room
def last_mend(caller: Caller, project_id: str) -> tuple[str, str] | None:
    with caller.services.project(project_id) as project:
        return everywhere.last_mend(project)


CALLS: list[Any] = [
    *(queue_page, open_document, suggest_links, save, remove_document),
    *(preview_everywhere, apply_everywhere, revert_everywhere, last_mend),
]
