"""Reviewers' comments on a place in a document. With the curators' notes they make its thread."""

from dataclasses import dataclass

from bioner_core.curation.project import Project, now
from bioner_core.documents import Document, Mention
from bioner_core.errors import InputError

LONGEST_COMMENT = 10_000


@dataclass(frozen=True, slots=True)
class Comment:
    start: int
    end: int
    author: str
    text: str
    at: str


def read_comments(project: Project, document: int) -> list[Comment]:
    query = """SELECT start, end, author, text, at FROM comments
        WHERE document = ? AND layer = ? ORDER BY id"""
    return [Comment(*row) for row in project.rows(query, document, project.layer)]


def add_comment(project: Project, document: int, start: int, end: int, text: str) -> None:
    if not 0 < len(text.strip()) <= LONGEST_COMMENT:
        raise InputError(f"A comment takes 1 to {LONGEST_COMMENT:,} characters.")
    with project.transaction():
        Document(project.text(document)).check(Mention(start, end, "any"))
        project.insert(
            "comments",
            layer=project.layer,
            document=document,
            start=start,
            end=end,
            author=project.curator,
            text=text.strip(),
            at=now(),
        )
