"""How far a team has come, for its managers."""

from collections import defaultdict
from dataclasses import dataclass
from statistics import median

from bioner_core.curation.access import TeamRole
from bioner_core.curation.project import Project
from bioner_core.curation.team.members import MemberKind, members


@dataclass(frozen=True, slots=True)
class MemberProgress:
    name: str
    role: TeamRole
    kind: MemberKind
    has_left: bool
    assigned: int
    finished: int
    seconds_per_document: float | None
    """The median working time of the documents that they finished in the editor."""
    hours_left: float | None
    last_finished_at: str | None


@dataclass(frozen=True, slots=True)
class TeamProgress:
    """Each document counts in one of the four stages, from `unassigned` to `gold`."""

    unassigned: int
    with_curators: int
    to_settle: int
    gold: int
    changed: int
    """Merged documents that a curator has reopened or changed since."""
    members: list[MemberProgress]


_STAGES = """SELECT CASE
        WHEN p.status = 'finished' THEN 'gold'
        WHEN d.id IN (SELECT document FROM settlements) THEN 'to_settle'
        WHEN d.id IN (SELECT document FROM assignments) THEN 'with_curators'
        ELSE 'unassigned' END, count(*)
    FROM documents d LEFT JOIN progress p ON p.document = d.id AND p.layer = ? GROUP BY 1"""
_WORK = """SELECT layer, status, seconds, finished_at
    FROM assignments LEFT JOIN progress USING (document, layer)"""


def team_progress(project: Project) -> TeamProgress:
    stages = dict.fromkeys(("unassigned", "with_curators", "to_settle", "gold"), 0)
    work = defaultdict(list)
    with project.transaction(writing=False):
        stages |= dict(map(tuple, project.rows(_STAGES, project.layer)))
        changed = project.value("SELECT count(*) FROM settlements WHERE changed_by != '[]'")
        for row in project.rows(_WORK):
            work[row["layer"]].append(row)
        listed = members(project)
    progress = []
    for member in listed:
        assigned = work[member.layer]
        finished = [row for row in assigned if row["status"] == "finished"]
        times = [row["seconds"] for row in finished if row["seconds"]]
        pace = median(times) if times else None
        progress.append(
            MemberProgress(
                *(member.name, member.role, member.kind, member.has_left),
                assigned=len(assigned),
                finished=len(finished),
                seconds_per_document=pace,
                hours_left=pace and pace * (len(assigned) - len(finished)) / 3600,
                last_finished_at=max((row["finished_at"] for row in finished), default=None),
            )
        )
    return TeamProgress(**stages, changed=changed, members=progress)
