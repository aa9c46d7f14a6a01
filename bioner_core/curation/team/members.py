"""A project's members. The first of them turns one curator's project into a team's."""

import re
from dataclasses import dataclass
from typing import Literal

from bioner_core.curation.access import TeamRole
from bioner_core.curation.blindness import LAYERED_TABLES
from bioner_core.curation.project import Project
from bioner_core.errors import InputError

MemberKind = Literal["account", "file", "model"]
"""Someone who signs in; a colleague whose work comes in files; or a model's output, likewise."""
_NAME = re.compile(r"[\w.@-]{1,60}")


@dataclass(frozen=True, slots=True)
class Member:
    name: str
    role: TeamRole
    kind: MemberKind
    has_left: bool
    """They can no longer open the project. Their finished work still counts."""
    layer: int

    @property
    def label(self) -> str:
        """A model's labels must never pass for a person's."""
        return f"{self.name} (model)" if self.kind == "model" else self.name


def members(project: Project) -> list[Member]:
    query = "SELECT name, role, kind, has_left, layer FROM members ORDER BY name COLLATE NOCASE"
    return [
        Member(name, role, kind, bool(has_left), layer)
        for name, role, kind, has_left, layer in project.rows(query)
    ]


def member_named(project: Project, name: str) -> Member:
    listed = members(project)
    for member in listed:
        if member.name == name:
            return member
    known = ", ".join(member.name for member in listed) or "none yet"
    raise InputError(f"“{name}” is not in this project's team. Members: {known}.")


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise InputError("A name takes 1 to 60 letters, digits, . _ @ and -, with no space.")


def join_as_manager(project: Project) -> None:
    """Makes a member of the manager who has the project open, who may only be an administrator.

    The first member takes the work so far as their own. What they have finished stays gold.
    """
    with project.transaction():
        is_first = not project.value("SELECT 1 FROM members")
        if not project.value("SELECT 1 FROM members WHERE name = ?", project.curator):
            layer = _new_member(project, project.curator, "manager", "account")
            if is_first:
                _hand_over_earlier_work(project, layer)


def add_member(project: Project, name: str, role: TeamRole, kind: MemberKind = "account") -> Member:
    """Or gives a member this role. One who has left comes back to their own work."""
    check_name(name)
    with project.transaction():
        if not project.value("SELECT 1 FROM members"):
            join_as_manager(project)
        same = [member for member in members(project) if member.name.casefold() == name.casefold()]
        if not same:
            _new_member(project, name, role, kind)
        elif (same[0].name, same[0].kind) != (name, kind):
            raise InputError(f"The team has another “{same[0].name}”. Choose another name.")
        else:
            set_role(project, name, role)
        return member_named(project, name)


def set_role(project: Project, name: str, role: TeamRole) -> None:
    if member_named(project, name).kind != "account" and role != "curator":
        raise InputError(f"{name} does not sign in, and so can only be a curator.")
    project.db.execute("UPDATE members SET role = ?, has_left = 0 WHERE name = ?", (role, name))


def remove_member(project: Project, name: str) -> None:
    """Their unfinished documents wait until a manager hands them on."""
    member_named(project, name)
    with project.transaction():
        project.db.execute("UPDATE members SET has_left = 1 WHERE name = ?", [name])
        # Or they could come back through a link of their own.
        project.db.execute("DELETE FROM invitations WHERE author = ?", [name])


def _new_member(project: Project, name: str, role: TeamRole, kind: MemberKind) -> int:
    layer = project.insert("layers", curator=f"member {name}")
    project.insert("members", name=name, layer=layer, role=role, kind=kind)
    return layer


def _hand_over_earlier_work(project: Project, layer: int) -> None:
    """Moves every document that was begun out of the gold's layer. Merging brings gold back."""
    scope = {"own": layer, "gold": project.layer}
    project.db.execute(
        """INSERT INTO assignments (document, layer)
        SELECT document, :own FROM progress WHERE layer = :gold AND status != 'new'""",
        scope,
    )
    for table in LAYERED_TABLES:
        project.db.execute(
            f"""UPDATE {table} SET layer = :own WHERE layer = :gold
            AND document IN (SELECT document FROM assignments)""",
            scope,
        )
    project.db.execute("INSERT INTO unmerged SELECT document FROM assignments")
