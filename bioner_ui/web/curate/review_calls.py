"""What a project's reviewers ask: how far its curators agree, and help in settling the rest."""

from dataclasses import dataclass
from threading import Lock

from cachetools import LRUCache

from bioner_core.curation.project import Project
from bioner_core.curation.team import comments, merging, settling
from bioner_core.curation.team.agreement import (
    MODEL,
    Sway,
    agreement_stamp,
    project_agreement,
    still_to_mark,
    suggestion_sway,
)
from bioner_core.curation.team.comments import Comment
from bioner_core.curation.team.settling import SettledAlike
from bioner_core.evaluation.agreement.disagreements import Disagreement, DisagreementFilter
from bioner_core.evaluation.agreement.measuring import Agreement
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, Number, needs_no_room

_PAGE_DISAGREEMENTS = 50
_CONTEXT_CHARS = 60
_MAX_QUOTED_CHARS = 300
# Each click on a figure asks for its disagreements, which take seconds to find in a large project.
_MEASURED: LRUCache[object, tuple[Agreement, list[Disagreement]]] = LRUCache(4)
_MEASURED_LOCK = Lock()


def _measured(project: Project, *, with_model: bool) -> tuple[Agreement, list[Disagreement]]:
    without = still_to_mark(project)
    key = (project.path, with_model, without, agreement_stamp(project))
    with _MEASURED_LOCK:
        measured = _MEASURED.get(key)
    if not measured:
        measured = project_agreement(project, with_model=with_model, without=without)
        with _MEASURED_LOCK:
            _MEASURED[key] = measured
    return measured


@dataclass(frozen=True)
class AgreementView:
    agreement: Agreement
    sway: list[Sway]
    withheld: int
    """Documents that are left out, because the caller has yet to mark them."""


@needs_no_room
def agreement(caller: Caller, project_id: str, with_model: bool = False) -> AgreementView:
    project = caller.services.project(project_id, needs="reviewer")
    with project, project.transaction(writing=False):
        measured, _ = _measured(project, with_model=with_model)
        return AgreementView(measured, suggestion_sway(project), len(still_to_mark(project)))


@dataclass(frozen=True)
class ShownDisagreement:
    document: int
    name: str
    is_merged: bool
    """Whether it can be opened in the gold. It cannot while a third curator is still at work."""
    start: int
    end: int
    before: str
    text: str
    after: str
    curators: tuple[str, str]
    readings: tuple[list[str], list[str]]


@dataclass(frozen=True)
class DisagreementPage:
    total: int
    size: int
    disagreements: list[ShownDisagreement]


@needs_no_room
def disagreements(
    caller: Caller,
    project_id: str,
    behind: DisagreementFilter,
    with_model: bool = False,
    page: Number = 0,
) -> DisagreementPage:
    project = caller.services.project(project_id, needs="reviewer")
    with project, project.transaction(writing=False):
        _, found = _measured(project, with_model=with_model)
        found = [each for each in found if behind.admits(each)]
        # The model stands apart, and so is behind only the figures of its own pairs.
        if not behind.curators:
            found = [each for each in found if MODEL not in each.curators]
        listed = found[page * _PAGE_DISAGREEMENTS :][:_PAGE_DISAGREEMENTS]
        shown = [_shown(project, disagreement) for disagreement in listed]
    return DisagreementPage(len(found), _PAGE_DISAGREEMENTS, shown)


def _shown(project: Project, disagreement: Disagreement) -> ShownDisagreement:
    document, start, end = disagreement.document, disagreement.start, disagreement.end
    text, quoted_end = project.text(document), min(end, start + _MAX_QUOTED_CHARS)
    return ShownDisagreement(
        document=document,
        name=project.value("SELECT name FROM documents WHERE id = ?", document),
        is_merged=bool(project.value("SELECT 1 FROM settlements WHERE document = ?", document)),
        start=start,
        end=end,
        before=text[max(0, start - _CONTEXT_CHARS) : start],
        text=text[start:quoted_end],
        after=text[quoted_end : quoted_end + _CONTEXT_CHARS],
        curators=disagreement.curators,
        readings=disagreement.readings,
    )


def settle_alike(
    caller: Caller,
    project_id: str,
    document: Number,
    start: Number,
    whole_project: bool = False,
    dry_run: bool = False,
) -> SettledAlike:
    with caller.services.gold_desk(project_id) as project:
        return settling.settle_alike(
            project, document, start, whole_project=whole_project, dry_run=dry_run
        )


def add_comment(
    caller: Caller, project_id: str, document: Number, start: Number, end: Number, text: str
) -> list[Comment]:
    """Returns all of the document's comments."""
    with caller.services.gold_desk(project_id) as project:
        comments.add_comment(project, document, start, end, text)
        return comments.read_comments(project, document)


def answer_change(caller: Caller, project_id: str, document: Number, merge: bool) -> None:
    """A curator has changed merged work. The reviewer merges it again, or keeps the gold."""
    with caller.services.project(project_id, needs="reviewer") as project:
        (merging.merge_again if merge else merging.keep_gold)(project, document)


CALLS: Calls = [agreement, disagreements, settle_alike, add_comment, answer_change]
