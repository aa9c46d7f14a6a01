"""Links by which people join a project. Only a hash of each link's secret is stored."""

import hashlib
import secrets
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from bioner_core.curation.access import TeamRole, is_at_least
from bioner_core.curation.project import Project, now
from bioner_core.curation.team.members import add_member, join_as_manager, members
from bioner_core.errors import InputError

VALID_DAYS = 7
MOST_PLACES = 100


class InvitationError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "This invitation has been used, withdrawn or mistyped, or has expired. "
            "Ask the project's manager for a new link."
        )


@dataclass(frozen=True, slots=True)
class Invitation:
    id: int
    role: TeamRole
    places: int
    """How many more people may join with it."""
    expires_at: str


def invite(project: Project, role: TeamRole, *, places: int = 1) -> str:
    """Returns the token for the link, which cannot be looked up again."""
    if not 0 < places <= MOST_PLACES:
        raise InputError(f"A link is for 1 to {MOST_PLACES} people.")
    token = f"{project.id}.{secrets.token_hex(16)}"
    expiry = datetime.now(UTC) + timedelta(days=VALID_DAYS)
    with project.transaction():
        join_as_manager(project)
        project.insert(
            "invitations",
            token_hash=_hashed(token),
            role=role,
            places=places,
            expires_at=expiry.isoformat(timespec="seconds"),
            author=project.curator,
        )
    return token


def join_address(token: str) -> str:
    """Relative to the web app's own address."""
    return f"join?invitation={token}"


def project_id_in(token: str) -> str:
    return token.partition(".")[0]


_OPEN = "SELECT id, role, places, expires_at FROM invitations WHERE places > 0 AND expires_at > ?"


def open_invitations(project: Project) -> list[Invitation]:
    return [Invitation(*row) for row in project.rows(f"{_OPEN} ORDER BY id", now())]


def find_invitation(project: Project, token: str) -> Invitation:
    for row in project.rows(f"{_OPEN} AND token_hash = ?", now(), _hashed(token)):
        return Invitation(*row)
    raise InvitationError


def withdraw(project: Project, invitation_id: int) -> None:
    project.db.execute("DELETE FROM invitations WHERE id = ?", [invitation_id])


def accept(project: Project, token: str, name: str) -> None:
    """A member who has that role already, or a higher one, keeps it and uses up no place."""
    with project.transaction():
        invitation = find_invitation(project, token)
        for member in members(project):
            is_in = (member.name, member.kind, member.has_left) == (name, "account", False)
            if is_in and is_at_least(member.role, invitation.role):
                return
        add_member(project, name, invitation.role)
        project.db.execute(
            "UPDATE invitations SET places = places - 1 WHERE id = ?", [invitation.id]
        )


def _hashed(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()
