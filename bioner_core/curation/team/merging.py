"""Bringing curators' finished work into the layer of gold.

A document is merged once all of its curators have finished it. What they agree on is confirmed,
and the rest is left open for a reviewer. With nothing open it is gold at once, unless the project
asks for review. A merge never changes a decision that a person made in the gold's layer.

One curator's gold is provisional: it follows their work, and gives way to a second opinion. Any
other gold stands. If a curator changes it afterwards, the reviewer is told.
"""

import json
from collections.abc import Mapping

from bioner_core.curation import gold
from bioner_core.curation.decisions import NO_ID, Decision, read_decisions, write_decision
from bioner_core.curation.project import Project, now
from bioner_core.curation.relations import (
    concept_types,
    read_relation_decisions,
    write_relation_decision,
)
from bioner_core.curation.team.disputes import (
    Comparison,
    FinishedWork,
    compare,
    with_shared_anchors,
)
from bioner_core.curation.team.held_relations import GivenRelations, HeldMention, held_relations
from bioner_core.curation.team.members import Member, members
from bioner_core.errors import InputError

MERGER = ""
"""The author of the rows that a merge writes. The next merge replaces only those."""
# Few, so that a curator's edit never waits long for the lock.
_DOCUMENTS_AT_ONCE = 10
_Work = Mapping[str, FinishedWork | None]
"""By each of a document's curators. It is None for one who has not finished."""


def merge_waiting(project: Project) -> None:
    """Brings the gold up to date. Each edit of finished work has listed its document for this."""
    while project.value("SELECT 1 FROM unmerged LIMIT 1"):
        with project.transaction():
            team = members(project)
            for (document,) in project.rows("SELECT * FROM unmerged LIMIT ?", _DOCUMENTS_AT_ONCE):
                _bring_up_to_date(project, document, _work_on(project, document, team))
                project.db.execute("DELETE FROM unmerged WHERE document = ?", [document])


def merge_again(project: Project, document: int) -> None:
    """Reopens the gold, with the curators' work as it is now. The reviewer's decisions stay."""
    with project.transaction():
        work = _work_on(project, document, members(project))
        if unfinished := [name for name, finished in work.items() if not finished]:
            raise InputError(f"This must wait until {' and '.join(unfinished)} finish it again.")
        if not work:
            raise InputError("No curator has this document, so there is nothing to merge.")
        _merge(project, document, work, may_finish=False)


def keep_gold(project: Project, document: int) -> None:
    """The reviewer has seen that the curators' work changed, and leaves the gold as it is."""
    with project.transaction():
        basis = _basis_of(_work_on(project, document, members(project)))
        query = "UPDATE settlements SET basis = ?, changed_by = '[]' WHERE document = ?"
        project.db.execute(query, (json.dumps(basis), document))


def _bring_up_to_date(project: Project, document: int, work: _Work) -> None:
    rows = project.rows(
        "SELECT basis, is_provisional FROM settlements WHERE document = ?", document
    )
    stored_basis, was_provisional = rows[0] if rows else ("{}", False)
    is_provisional = was_provisional and not _was_edited(project, document)
    is_ready = bool(work) and all(work.values())
    if is_ready and (is_provisional or not gold.read_sign_off(project, document)):
        may_finish = not project.settings.needs_review and not _was_edited(project, document)
        _merge(project, document, work, may_finish=may_finish)
    elif rows or is_ready:
        then = json.loads(stored_basis)
        changed_by = [
            name
            for name, digest in _basis_of(work).items()
            # Provisional gold expects more opinions, so a new one is no news.
            if digest != then.get(name) and (name in then or not is_provisional)
        ]
        project.db.execute(
            """INSERT INTO settlements (document, basis, comparison, is_provisional, changed_by)
            VALUES (?1, '{}', '{}', 0, ?2) ON CONFLICT DO UPDATE SET changed_by = ?2""",
            (document, json.dumps(changed_by)),
        )


def _was_edited(project: Project, document: int) -> bool:
    """Whether a reviewer has worked on the gold since the document was first merged."""
    query = """SELECT 1 FROM edits JOIN settlements USING (document)
        WHERE document = ? AND layer = ? AND at > first_merged_at"""
    return bool(project.value(query, document, project.layer))


def _basis_of(work: _Work) -> dict[str, str | None]:
    return {name: finished.digest() if finished else None for name, finished in work.items()}


def _work_on(project: Project, document: int, team: list[Member]) -> _Work:
    query = "SELECT layer FROM assignments WHERE document = ?"
    layers = {layer for (layer,) in project.rows(query, document)}
    return {
        member.label: finished_work(project.in_layer(member.layer), document)
        for member in team
        if member.layer in layers
    }


def finished_work(project: Project, document: int) -> FinishedWork | None:
    if not gold.read_sign_off(project, document):
        return None
    mentions = {
        key: decision
        for key, decision in read_decisions(project, document).items()
        if decision.status == "accepted"
    }
    sign_off = gold.read_gold(project, document)
    assert sign_off
    given = GivenRelations.read(project, document)
    confirmed = [
        HeldMention(
            *(key.start, key.end, sorted(set(decision.concept_ids) - {NO_ID})),
            given.mention_ids.get(decision.origin or 0, ""),
        )
        for key, decision in sorted(mentions.items())
    ]
    held = held_relations(project, given, confirmed, concept_types(project))
    return FinishedWork(mentions, held.accepted, held.rejected, sign_off, held.concept_pairs)


def _merge(project: Project, document: int, given: _Work, *, may_finish: bool) -> None:
    work = with_shared_anchors({name: finished for name, finished in given.items() if finished})
    agreed, comparison = compare(work)
    merger = project.in_layer(project.layer, author=MERGER)
    for table in ("decisions", "links"):
        query = f"DELETE FROM {table} WHERE document = ? AND layer = ? AND author = ?"
        project.db.execute(query, (document, project.layer, MERGER))
    fits_earlier_decisions = _write_mentions(merger, document, agreed, comparison)
    _write_relations(merger, document, work)
    is_undisputed = not comparison.disputes and not comparison.relation_disputes
    is_gold = may_finish and is_undisputed and fits_earlier_decisions
    project.db.execute(
        """INSERT INTO progress (layer, document, status, revision) VALUES (?, ?, 'started', 1)
        ON CONFLICT DO UPDATE SET status = 'started', revision = revision + 1""",
        (project.layer, document),
    )
    query = "DELETE FROM finished_sections WHERE document = ? AND layer = ?"
    project.db.execute(query, (document, project.layer))
    if is_gold and comparison.sign_off:
        gold.mark_finished(project, document, comparison.sign_off)
    project.db.execute(
        """INSERT INTO settlements (document, basis, comparison, is_provisional, first_merged_at)
        VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO UPDATE
        SET basis = ?2, comparison = ?3, is_provisional = ?4, changed_by = '[]'""",
        (
            *(document, json.dumps(_basis_of(work))),
            *(comparison.model_dump_json(exclude_defaults=True), is_gold and len(work) == 1),
            now(),
        ),
    )


def _write_mentions(
    merger: Project, document: int, agreed: list[Decision], comparison: Comparison
) -> bool:
    """Returns whether the decisions that people had made in the gold say the same."""
    by_hand = read_decisions(merger, document)
    merged = {mention.key: mention for mention in agreed}
    fits = all(
        (decision.status == "accepted") == (key in merged) for key, decision in by_hand.items()
    )
    for dispute in comparison.disputes:
        for mention in (mention for side in dispute.sides for mention in side.mentions):
            unsettled = {"status": "open", "note": "", "doubt": False}
            merged.setdefault(mention.key, mention.model_copy(update=unsettled))
    for key, decision in merged.items():
        if key not in by_hand:
            write_decision(merger, document, key, decision)
    return fits


def _write_relations(merger: Project, document: int, work: Mapping[str, FinishedWork]) -> None:
    """A disputed relation gets no row, and so stays open."""
    by_hand = read_relation_decisions(merger, document)
    held = [finished.relations for finished in work.values()]
    rejected = {link for finished in work.values() for link in finished.rejected_relations}
    for link in set.intersection(*held) - by_hand.keys():
        write_relation_decision(merger, document, link, "accepted")
    for link in rejected.difference(*held, by_hand):
        write_relation_decision(merger, document, link, "rejected")
