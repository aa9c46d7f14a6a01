"""The versions of a project's guideline. Saving a changed `settings.guideline` adds one."""

from dataclasses import dataclass

from bioner_core.curation.project import Project


@dataclass(frozen=True)
class GuidelineVersion:
    version: int
    at: str
    """Empty for a guideline from before versions were kept."""
    text: str
    """In Markdown."""
    finished: int
    """How many documents in this layer were finished under it."""


def guideline_versions(project: Project) -> list[GuidelineVersion]:
    """Newest first."""
    query = """SELECT version, at, text, (SELECT count(*) FROM progress
            WHERE layer = ? AND status = 'finished' AND guideline = version)
        FROM guidelines ORDER BY version DESC"""
    return [GuidelineVersion(*row) for row in project.rows(query, project.layer)]
