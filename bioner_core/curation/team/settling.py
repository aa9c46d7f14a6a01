"""What a reviewer needs beyond the editor: who said what, and settling all disputes alike."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import uuid4

from bioner_core.curation.decisions import Decision, Key, read_decisions
from bioner_core.curation.edits import Change
from bioner_core.curation.everywhere import save_batch
from bioner_core.curation.project import Project
from bioner_core.curation.team.comments import Comment, read_comments
from bioner_core.curation.team.disputes import Comparison, Dispute, content_of, shifted
from bioner_core.curation.team.merging import MERGER
from bioner_core.errors import InputError
from bioner_core.text.plurals import counted
from bioner_core.text.words import spellings

_UNSETTLED = """SELECT document, comparison FROM settlements JOIN progress USING (document)
    WHERE layer = ?1 AND status != 'finished' AND (?2 IS NULL OR document = ?2)"""


@dataclass(frozen=True, slots=True)
class Settlement:
    comparison: Comparison
    changed_by: list[str]
    """The curators who have reopened or changed their work since it was merged."""
    comments: list[Comment]
    kinds: list[int]
    """For each dispute, a number that it shares with those like it."""


def read_settlement(project: Project, document: int) -> Settlement | None:
    """None until the document is merged, and always in a curator's own layer."""
    query = "SELECT comparison, changed_by FROM settlements WHERE document = ?"
    for stored, changed_by in project.rows(query, document):
        comparison, text = Comparison.model_validate_json(stored), project.text(document)
        numbers: dict[object, int] = {}
        kinds = [
            numbers.setdefault((spellings(text[each.start : each.end])[0], _readings(each)), index)
            for index, each in enumerate(comparison.disputes)
        ]
        comments = read_comments(project, document)
        return Settlement(comparison, json.loads(changed_by), comments, kinds)
    return None


@dataclass(frozen=True, slots=True)
class SettledAlike:
    places: int
    documents: int


def settle_alike(
    project: Project, document: int, start: int, *, whole_project: bool, dry_run: bool = False
) -> SettledAlike:
    """Settles every untouched dispute that is like the settled one at `start`, in the same way.

    Disputes are alike if they have the same words and the same readings, whoever holds each.
    It is one step in this document's undo history.
    """
    with project.transaction(writing=not dry_run):
        example = _Example(project, document, start)
        changes: dict[int, list[Change]] = {}
        places = 0
        for other, stored in project.rows(
            _UNSETTLED, project.layer, None if whole_project else document
        ):
            for at_dispute in example.changes_in(other, Comparison.model_validate_json(stored)):
                changes.setdefault(other, []).extend(at_dispute)
                places += 1
        if places and not dry_run:
            label = f"Settled “{example.words[:60]}” in {counted(places, 'more place')}"
            save_batch(project, uuid4().hex, changes, document, "do", label, original=True)
    return SettledAlike(places, len(changes))


class _Example:
    """A settled dispute, and how to settle another in the same way."""

    def __init__(self, project: Project, document: int, start: int) -> None:
        settlement = read_settlement(project, document)
        disputes = settlement.comparison.disputes if settlement else []
        dispute = next((dispute for dispute in disputes if dispute.start == start), None)
        decisions = read_decisions(project, document)
        if not dispute or any(_is_open(decisions, key) for key in dispute.keys):
            raise InputError("Settle a dispute first. Then the same can be done for all like it.")
        query = "SELECT * FROM decisions WHERE document = ? AND layer = ? AND author != ?"
        by_hand = map(Key.of_row, project.rows(query, document, project.layer, MERGER))
        self._outcome = [
            decisions[key]
            for key in by_hand
            if key.start < dispute.end and dispute.start < key.end
            if decisions[key].status == "accepted"
        ]
        # The reviewer's own mention may reach past what the curators marked.
        self._start = min([start, *(mention.start for mention in self._outcome)])
        self._end = max([dispute.end, *(mention.end for mention in self._outcome)])
        self._project, self._dispute, self._readings = project, dispute, _readings(dispute)
        self.words = spellings(project.text(document)[self._start : self._end])[0]

    def changes_in(self, document: int, comparison: Comparison) -> Iterator[list[Change]]:
        """For each untouched dispute in the document that is like this one."""
        length = self._dispute.end - self._dispute.start
        candidates = [
            dispute
            for dispute in comparison.disputes
            if dispute.end - dispute.start == length and _readings(dispute) == self._readings
        ]
        if not candidates:
            return
        text, decisions = self._project.text(document), read_decisions(self._project, document)
        for dispute in candidates:
            shift = dispute.start - self._dispute.start
            words = text[max(0, self._start + shift) : self._end + shift]
            is_untouched = all(_is_open(decisions, key) for key in dispute.keys)
            if is_untouched and spellings(words)[0] == self.words:
                yield self._changes(dispute, shift, decisions)

    def _changes(
        self, dispute: Dispute, shift: int, decisions: dict[Key, Decision]
    ) -> list[Change]:
        wanted = {
            key: decisions[key].model_copy(update={"status": "rejected", "how": "repeated"})
            for key in dispute.keys
        }
        for mention in (shifted(mention, shift) for mention in self._outcome):
            here = decisions.get(mention.key)
            if mention.key in wanted or not here:
                # A note, a doubt and an imported mention's origin each belong to one place.
                local = {"note": "", "doubt": False, "origin": here and here.origin}
                wanted[mention.key] = mention.model_copy(update=local | {"how": "repeated"})
        return [Change(before=decisions.get(key), after=after) for key, after in wanted.items()]


def _is_open(decisions: dict[Key, Decision], key: Key) -> bool:
    return key in decisions and decisions[key].status == "open"


def _readings(dispute: Dispute) -> frozenset[tuple[str, ...]]:
    return frozenset(
        tuple(content_of(mention, origin_at=dispute.start) for mention in side.mentions)
        for side in dispute.sides
    )
