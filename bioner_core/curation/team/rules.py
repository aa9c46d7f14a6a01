"""The two choices that a manager makes about how a team works."""

from dataclasses import dataclass

from bioner_core.curation.project import Project
from bioner_core.curation.team.assignments import draw_unaided_sample
from bioner_core.errors import InputError


@dataclass(frozen=True, slots=True)
class TeamRules:
    needs_review: bool
    unaided_share: float


def read_rules(project: Project) -> TeamRules:
    return TeamRules(project.settings.needs_review, project.settings.unaided_share)


def save_rules(
    project: Project, *, needs_review: bool | None = None, unaided_share: float | None = None
) -> None:
    """None leaves a rule as it is. Gold stays gold, and begun work keeps its suggestions."""
    if unaided_share is not None and not 0 <= unaided_share <= 1:
        raise InputError("The share of documents with no suggestions must be from 0 to 1.")
    with project.transaction():
        if project.settings.needs_review and needs_review is False:
            # Those that waited only for review become gold.
            project.db.execute(
                """INSERT OR IGNORE INTO unmerged SELECT document FROM settlements
                JOIN progress USING (document) WHERE layer = ? AND status != 'finished'""",
                [project.layer],
            )
        if needs_review is not None:
            project.settings.needs_review = needs_review
        if unaided_share is not None:
            project.settings.unaided_share = unaided_share
            draw_unaided_sample(project)
