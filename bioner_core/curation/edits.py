"""Saving edits. Each carries the state before it too, so none can overwrite unseen work."""

from dataclasses import dataclass
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from bioner_core.curation.access import OWNER
from bioner_core.curation.decisions import (
    Decision,
    Key,
    read_decision,
    read_decisions,
    write_decision,
)
from bioner_core.curation.gold import SignOff, mark_finished, read_sign_off
from bioner_core.curation.project import Project, now
from bioner_core.curation.project_types import active_types
from bioner_core.curation.relations import (
    RelationChange,
    read_relation_decisions,
    write_relation_decision,
)
from bioner_core.curation.sections import (
    SectionChange,
    finished_sections,
    passed_over,
    set_finished,
)
from bioner_core.curation.stored_documents import stored_document
from bioner_core.curation.suggestions import current_taggings
from bioner_core.documents import Document, Mention
from bioner_core.errors import BionerError, InputError
from bioner_core.text.ranges import Range, union

BY_AUTHOR = f"author IN (?, '{OWNER}')"
"""SQL for the edits that one person may undo. Those from before there were logins are anyone's."""
_UNDO_DEPTH = 300
# A longer pause is a break, and does not count towards the pace.
_MAX_PAUSE_SECONDS = 120


class ConflictError(BionerError):
    """The same mention was changed from somewhere else first."""


class Change(BaseModel):
    """None stands for no decision."""

    before: Decision | None
    after: Decision | None

    @model_validator(mode="after")
    def _one_mention(self) -> Self:
        if len({decision.key for decision in (self.before, self.after) if decision}) != 1:
            raise ValueError("a change is to one mention")
        return self

    @property
    def key(self) -> Key:
        return next(decision.key for decision in (self.before, self.after) if decision)


class Edit(BaseModel):
    """One undoable step in one document."""

    name: str = Field(min_length=1, max_length=100)
    """Unique, and made up by the sender, so that an edit which is sent twice counts once."""
    document: int = Field(ge=0, lt=2**63)
    kind: Literal["do", "undo", "redo", "elsewhere"] = "do"
    """"elsewhere" is part of a batch that began in another document, and is undone there."""
    label: str = Field(default="", max_length=300)
    changes: list[Change] = []
    links: list[RelationChange] = []
    """Changes to relations."""
    sections: list[SectionChange] = []
    """Sections that it finishes, or opens again."""
    finished: bool | None = None
    """Finishes the document, or opens it again."""
    types: list[int] | None = None
    """The type ids on screen when finishing. The project may have gained others meanwhile."""
    passed_over: list[Range] | None = None
    """Likewise, the sections that were shown as passed over."""
    sign_off: SignOff | None = None
    """Filled in when the edit is saved, for undo and redo."""
    batch: str | None = None
    """Shared by the edits of one project-wide change, which are undone together."""
    seconds: float = Field(default=0, ge=0)
    insist: bool = False
    """The curator has seen the conflict, and wants this version."""


@dataclass(frozen=True, slots=True)
class Progress:
    status: str = "new"
    revision: int = 0


def read_progress(project: Project, document: int) -> Progress:
    query = "SELECT status, revision FROM progress WHERE document = ? AND layer = ?"
    rows = project.rows(query, document, project.layer)
    return Progress(*rows[0]) if rows else Progress()


def save_edit(project: Project, edit: Edit) -> int:
    """Save it whole, unless it is saved already. Returns the document's revision."""
    with project.transaction():
        if not project.value("SELECT 1 FROM edits WHERE name = ?", edit.name):
            _apply(project, edit)
        return read_progress(project, edit.document).revision


def _apply(project: Project, edit: Edit) -> None:
    document = Document(project.text(edit.document))
    types = [entity_type.id for entity_type in active_types(project) if entity_type.id]
    if rivals := _unseen_rivals(project, edit):
        if not edit.insist:
            quoted = document.text[rivals[0].start : rivals[0].end][:60]
            raise ConflictError(f"“{quoted}” was changed in another tab or window.")
        rejections = [
            Change(before=rival, after=rival.model_copy(update={"status": "rejected"}))
            for rival in rivals
            if rival.status == "accepted"
        ]
        edit = edit.model_copy(update={"changes": [*rejections, *edit.changes]})
    for change in edit.changes:
        key = change.key
        document.check(Mention(key.start, key.end, "any", fragments=list(key.fragments)))
        if key.type not in types:
            raise InputError("The mention's type is no longer one of the project's.")
        current = read_decision(project, edit.document, key)
        if current not in (change.before, change.after) and not edit.insist:
            quoted = document.text[key.start : key.end][:60]
            raise ConflictError(f"“{quoted}” was changed in another tab or window.")
        write_decision(project, edit.document, key, change.after)
    _apply_relation_changes(project, edit, document)
    for start, end in edit.passed_over or []:
        document.check(Mention(start, end, "any"))
    for section in edit.sections:
        document.check(Mention(section.start, section.end, "any"))
        finished_types = None
        if section.after is not None:
            finished_types = tuple(type_id for type_id in types if type_id in section.after)
        set_finished(project, edit.document, section.start, section.end, finished_types)
    sign_off = _sign_off_of(project, edit, types)
    status = read_progress(project, edit.document).status
    if project.seat.desk == "own" and (status == "finished" or edit.finished):
        project.insert("unmerged", replace=True, document=edit.document)
    if edit.finished is not None:
        status = "finished" if edit.finished else "started"
    elif status == "new" and edit.kind != "elsewhere":
        status = "started"
    project.db.execute(
        """INSERT INTO main.progress (layer, document, status, revision, seconds)
        VALUES (:layer, :document, :status, 1, :seconds) ON CONFLICT DO UPDATE
        SET status = :status, revision = revision + 1, seconds = seconds + :seconds""",
        {
            "layer": project.layer,
            "document": edit.document,
            "status": status,
            "seconds": min(edit.seconds, _MAX_PAUSE_SECONDS),
        },
    )
    if edit.finished and sign_off:
        mark_finished(project, edit.document, sign_off)
    project.insert(
        "edits",
        name=edit.name,
        layer=project.layer,
        document=edit.document,
        batch=edit.batch,
        edit=edit.model_copy(update={"sign_off": sign_off}).model_dump_json(),
        author=project.curator,
        at=now(),
    )


def _unseen_rivals(project: Project, edit: Edit) -> list[Decision]:
    """What another window made of a mention that this edit retypes or resizes.

    Both windows reject the old mention, so no one change conflicts. The result has that rejection,
    and any mention that was accepted in its place.
    """
    afters = [change.after for change in edit.changes if change.after]
    if len({after.status for after in afters}) < 2:
        return []
    stored = read_decisions(project, edit.document)
    added = [new for new in afters if new.status == "accepted" and stored.get(new.key) != new]
    gone = [
        old
        for change in edit.changes
        if (old := change.after) and old.status == "rejected"
        if stored.get(old.key) == old != change.before
        and any(_may_replace(new.key, old.key) for new in added)
    ]
    own_keys = {change.key for change in edit.changes}
    successors = [
        decision
        for key, decision in stored.items()
        if key not in own_keys
        and decision.status == "accepted"
        and any(_may_replace(key, old.key) for old in gone)
    ]
    return gone + successors


def _may_replace(new: Key, old: Key) -> bool:
    """The same span with another type, or the same type with a span that overlaps."""
    overlaps = new.start < old.end and old.start < new.end
    return (new.start, new.end) == (old.start, old.end) or (overlaps and new.type == old.type)


def _apply_relation_changes(project: Project, edit: Edit, document: Document) -> None:
    decided = read_relation_decisions(project, edit.document) if edit.links else {}
    for change in edit.links:
        for span in (change.link.head, change.link.tail):
            document.check(Mention(*span, "any"))
        if decided.get(change.link) not in (change.before, change.after) and not edit.insist:
            quoted = document.text[slice(*change.link.head)][:60]
            raise ConflictError(f"A relation of “{quoted}” was changed in another tab or window.")
        write_relation_decision(project, edit.document, change.link, change.after)


def _sign_off_of(project: Project, edit: Edit, active: list[int]) -> SignOff | None:
    """What the edit signs off, or withdraws. Undo and redo bring one back, and make no new one."""
    if edit.finished is None:
        return None
    if not edit.finished:
        return read_sign_off(project, edit.document)
    if edit.kind in ("undo", "redo"):
        done, undone = undo_stacks(project, edit.document)
        replayed = done if edit.kind == "undo" else undone
        recorded = replayed[-1].sign_off if replayed else None
        if earlier := recorded or read_sign_off(project, edit.document, reopened=True):
            return earlier
    # A section that was finished before the project gained a type was not checked for it.
    seen = set(active if edit.types is None else edit.types).intersection(
        *(section.types for section in finished_sections(project, edit.document))
    )
    unlabelled = edit.passed_over
    if unlabelled is None:
        taggings = current_taggings(project, edit.document)
        unlabelled = passed_over(project, stored_document(project, edit.document), taggings)
    return SignOff(
        types=tuple(type_id for type_id in active if type_id in seen),
        passed_over=tuple(union(unlabelled)),
        guideline=project.settings.guideline_version,
    )


def undo_stacks(project: Project, document: int) -> tuple[list[Edit], list[Edit]]:
    """The edits that can be undone, and those that can be redone, each with the next one last.

    They are rebuilt from the stored edits, so they outlast a reload or a restart.
    """
    query = f"""SELECT edit FROM edits WHERE document = ? AND layer = ? AND {BY_AUTHOR}
        ORDER BY id DESC LIMIT ?"""
    done: list[Edit] = []
    undone: list[Edit] = []
    for row in reversed(project.rows(query, document, project.layer, project.curator, _UNDO_DEPTH)):
        edit = Edit.model_validate_json(row["edit"])
        if edit.kind == "do":
            done.append(edit)
            undone.clear()
        elif edit.kind == "undo" and done:
            undone.append(done.pop())
        elif edit.kind == "redo" and undone:
            done.append(undone.pop())
    return done, undone
