"""Applying one decision to every occurrence of a string in a project, as one undoable step."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal
from uuid import uuid4

from pydantic import BaseModel, Field

from bioner_core.curation import gold
from bioner_core.curation.decisions import Decision, Key, read_decision, read_decisions
from bioner_core.curation.edits import BY_AUTHOR, Change, Edit, save_edit
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import active_types
from bioner_core.curation.sections import finished_sections, passed_over, ranges_of
from bioner_core.curation.stored_documents import stored_document
from bioner_core.curation.suggestions import (
    KeyIndex,
    Suggestion,
    current_taggings,
    shown_suggestions,
)
from bioner_core.text.plurals import counted
from bioner_core.text.ranges import overlaps
from bioner_core.text.words import find_whole_words, spellings

_MAX_PREVIEWED_PLACES = 40
_CONTEXT_CHARS = 50
_UNDOABLE_MENDS = 20


class Rule(BaseModel):
    """The decision to make wherever `text` occurs as whole words."""

    text: str = Field(min_length=1, max_length=1000)
    status: Literal["accepted", "rejected"]
    type: int | None = Field(None, ge=0, lt=2**63)
    """A rejection with no type rejects the string as any type."""
    concept_ids: tuple[str, ...] = ()
    only_ids: bool = False
    """Give the ids to the confirmed mentions, in place of theirs, and mark nothing."""
    overrule: bool = False
    """Also change finished documents, and places where the curator decided otherwise."""


@dataclass(frozen=True, slots=True)
class Place:
    """One occurrence, as the preview shows it, with the text `before` and `after` it."""

    document: int
    name: str
    before: str
    text: str
    after: str
    was: list[int]
    """The types that it has now."""
    finished: bool


@dataclass
class Plan:
    changes: dict[int, list[Change]] = field(default_factory=dict)
    places: int = 0
    preview: list[Place] = field(default_factory=list)
    protected: int = 0
    """Places that only `overrule` would change."""
    inside_longer: int = 0
    """Places that are left alone, since they lie in a longer mention."""
    in_finished: int = 0
    """How many of the places that change are in finished documents."""
    other_ids: int = 0
    """Places that stay suggestions, since the curator has not seen the ids that they came with."""


@dataclass
class Reversal:
    """What undoing or redoing a batch changes, and what it leaves."""

    changes: dict[int, list[Change]] = field(default_factory=dict)
    changed_since: int = 0
    """The number of mentions that were changed again since, and so are left."""
    finished_since: int = 0
    """The number of documents that were finished since, wholly or in part, and so are left."""


def plan(project: Project, rule: Rule) -> Plan:
    """Works out what the rule would change, and changes nothing."""
    result = Plan()
    query = """SELECT id, name, text FROM documents JOIN texts ON id = document
        WHERE instr(text, ?) OR instr(text, ?) ORDER BY id"""
    forms = spellings(rule.text)
    for document, name, text in project.db.execute(query, (forms[0], forms[-1])):
        if spans := list(find_whole_words(text, rule.text)):
            _plan_document(project, rule, result, document, name, text, spans)
    return result


def _plan_document(
    project: Project,
    rule: Rule,
    result: Plan,
    document: int,
    name: str,
    text: str,
    spans: list[tuple[int, int]],
) -> None:
    """Adds to `result` what the rule does at these spans of one document."""
    decisions = read_decisions(project, document)
    gold_part = gold.read_gold(project, document)
    suggested = {}
    if sign_off := gold.read_sign_off(project, document):
        unlabelled = list(sign_off.passed_over)
    else:
        taggings = current_taggings(project, document)
        unlabelled = passed_over(project, stored_document(project, document), taggings)
        suggested = {
            key: suggestion
            for key, suggestion in shown_suggestions(taggings, decisions).items()
            if not gold.is_gold_at(gold_part, key.start, key.end)
        }
    rejected = {key for key, decision in decisions.items() if decision.status == "rejected"}
    on_screen = KeyIndex((decisions.keys() | suggested.keys()) - rejected)
    for start, end in spans:
        overlapping = on_screen.overlapping(start, end)
        finished = gold.is_gold_at(gold_part, start, end)
        if overlaps(unlabelled, start, end) and not (finished or overlapping):
            continue
        inside = [key for key in overlapping if start <= key.start and key.end <= end]
        exact = sorted(key for key in inside if key[:2] == (start, end) and not key.fragments)
        if len(inside) < len(overlapping) and not exact and not rule.only_ids:
            result.inside_longer += 1
            continue
        if _has_unseen_ids(rule, exact, decisions, suggested):
            result.other_ids += 1
            continue
        inner = [key for key in inside if key not in exact]
        changes = list(_changes(rule, (start, end), exact, inner, decisions, suggested))
        # A rejection of what nobody marked only stops later suggestions, and shows nothing.
        is_visible = any(
            change.key in overlapping or rule.status == "accepted" for change in changes
        )
        is_protected = finished or any(map(_reverses_decision, changes))
        if is_visible and is_protected and not rule.overrule:
            result.protected += 1
        elif changes and (is_visible or not finished):
            result.changes.setdefault(document, []).extend(changes)
            if is_visible:
                result.places += 1
            if finished:
                result.in_finished += 1
            if is_visible and len(result.preview) < _MAX_PREVIEWED_PLACES:
                place = Place(
                    document,
                    name,
                    before=text[max(0, start - _CONTEXT_CHARS) : start],
                    text=text[start:end],
                    after=text[end : end + _CONTEXT_CHARS],
                    was=[key.type for key in exact],
                    finished=finished,
                )
                result.preview.append(place)


def _reverses_decision(change: Change) -> bool:
    """Whether it rejects a confirmed mention, or confirms a rejected one."""
    if not (change.before and change.after):
        return False
    return change.before.status not in ("open", change.after.status)


def _has_unseen_ids(
    rule: Rule, exact: list[Key], decisions: dict[Key, Decision], suggested: dict[Key, Suggestion]
) -> bool:
    """Whether confirming the mention here would confirm a model's ids with it."""
    if rule.status != "accepted" or rule.only_ids:
        return False
    for key in (key for key in exact if key.type == rule.type and key in suggested):
        guessed, decision = tuple(suggested[key].concept_ids), decisions.get(key)
        is_untouched = not decision or (decision.status, decision.concept_ids) == ("open", guessed)
        if is_untouched and guessed not in ((), rule.concept_ids):
            return True
    return False


def _changes(
    rule: Rule,
    span: tuple[int, int],
    exact: list[Key],
    inner: list[Key],
    decisions: dict[Key, Decision],
    suggested: dict[Key, Suggestion],
) -> Iterator[Change]:
    """At one span. `exact` are the mentions with that very span, and `inner` those within it."""

    def decided(key: Key, status: str, like: Key) -> Decision:
        """`key` with this status, and the note and origin of `like`. Ids stay within a type."""
        carried = decisions[like].model_dump() if like in decisions else {}
        if not carried and like in suggested:
            carried = {"concept_ids": suggested[like].concept_ids, "origin": suggested[like].origin}
        if status == "accepted" and (like.type != key.type or not carried.get("concept_ids")):
            carried["concept_ids"] = rule.concept_ids
        return Decision.model_validate(
            carried | key._asdict() | {"status": status, "how": "repeated"}
        )

    wanted = {}
    if rule.only_ids:
        for key in exact:
            decision = decisions.get(key)
            if key.type == rule.type and decision and decision.status == "accepted":
                wanted[key] = decision.model_copy(update={"concept_ids": rule.concept_ids})
    elif rule.type is None:
        wanted = {key: decided(key, "rejected", key) for key in exact}
    else:
        target = Key(*span, rule.type)
        like = target
        if rule.status == "accepted" and target not in exact:
            # A relation that came with a rejected mention here returns with the new one.
            rejected = (
                key
                for key, decision in decisions.items()
                if key[:2] == span and decision.origin is not None
            )
            like = next(chain(exact, rejected), target)
        wanted[target] = decided(target, rule.status, like)
        if rule.status == "accepted":
            rivals = [key for key in exact + inner if key.is_rival_of(target)]
            wanted |= {key: decided(key, "rejected", key) for key in rivals}
    for key, after in wanted.items():
        before = decisions.get(key)
        if not before or (before.status, before.concept_ids) != (after.status, after.concept_ids):
            yield Change(before=before, after=after)


def apply(project: Project, rule: Rule, *, home: int | None = None) -> tuple[str, Plan]:
    """Returns the batch's name. The step joins the undo history of the document `home`."""
    batch = uuid4().hex
    with project.transaction():
        planned = plan(project, rule)
        label = f"“{rule.text[:60]}” in the whole project"
        if home is None:
            label = f"Mended “{rule.text[:60]}” in {counted(planned.places, 'place')}"
        save_batch(project, batch, planned.changes, home, "do", label, original=True)
    return batch, planned


def revert(
    project: Project, batch: str, *, home: int | None = None, redo: bool = False
) -> Reversal:
    """Undo or redo a batch. What was changed or finished since then stays as it is."""
    with project.transaction():
        reversal = _plan_reversal(project, batch, home=home, redo=redo)
        save_batch(
            project, batch, reversal.changes, home, "redo" if redo else "undo", "", original=False
        )
    return reversal


def last_mend(project: Project) -> tuple[str, str] | None:
    """The name and label of the latest undoable batch that was made from a report.

    Such a batch is in no document's undo history, so the report offers to undo it.
    """
    query = f"""SELECT batch, json_extract(edit, '$.label') FROM edits
        WHERE batch IS NOT NULL AND layer = ? AND {BY_AUTHOR} GROUP BY batch
        HAVING min(json_extract(edit, '$.kind') = 'elsewhere') ORDER BY max(id) DESC LIMIT ?"""
    with project.transaction(writing=False):
        for batch, label in project.rows(query, project.layer, project.curator, _UNDOABLE_MENDS):
            if _plan_reversal(project, batch, home=None, redo=False).changes:
                return batch, label
    return None


def _plan_reversal(project: Project, batch: str, *, home: int | None, redo: bool) -> Reversal:
    reversal, types = Reversal(), {entity_type.id for entity_type in active_types(project)}
    query = f"SELECT id, edit, at FROM edits WHERE batch = ? AND layer = ? AND {BY_AUTHOR}"
    for edit_id, stored, edited_at in project.rows(query, batch, project.layer, project.curator):
        edit, possible = Edit.model_validate_json(stored), []
        for done in edit.changes:
            change = done if redo else Change(before=done.after, after=done.before)
            current = read_decision(project, edit.document, change.key)
            if current == change.before and change.key.type in types:
                possible.append(change)
            elif current != change.after:
                reversal.changed_since += 1
        if not possible:
            continue
        if edit.document != home:
            allowed = _not_finished_since(project, edit.document, possible, edit_id, edited_at)
            if len(allowed) < len(possible):
                reversal.finished_since += 1
            possible = allowed
        if possible:
            reversal.changes[edit.document] = possible
    return reversal


def _not_finished_since(
    project: Project, document: int, changes: list[Change], edit_id: int, edited_at: str
) -> list[Change]:
    """The changes that lie in text which the curator has not finished since that edit."""
    if gold.was_finished_after(project, document, edit_id):
        return []
    sections = finished_sections(project, document)
    finished = ranges_of(section for section in sections if section.at > edited_at)
    return [
        change for change in changes if not overlaps(finished, change.key.start, change.key.end)
    ]


def save_batch(
    project: Project,
    batch: str,
    changes: dict[int, list[Change]],
    home: int | None,
    kind: Literal["do", "undo", "redo"],
    label: str,
    *,
    original: bool,
) -> None:
    """An edit for each document. `home` gets one even if nothing changes there, to undo it from."""
    documents = set(changes) if home is None else {*changes, home}
    for document in sorted(documents):
        edit = Edit(
            name=uuid4().hex,
            document=document,
            kind=kind if document == home else "elsewhere",
            label=label,
            changes=changes.get(document, []),
            batch=batch if original else None,
        )
        save_edit(project, edit)
