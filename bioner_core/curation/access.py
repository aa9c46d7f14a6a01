"""Who may open a project, in what role, and in whose layer. This is decided here and nowhere else.

A project has one layer of gold, which export and training use. While it has no team, its
administrators work in that layer. In a team, each member has a layer of their own.
"""

import sqlite3
from dataclasses import dataclass
from typing import Literal, get_args

from bioner_core.errors import BionerError, InputError

OWNER = "owner"
"""Whoever uses the app with no login. It also names the layer of gold, in every project."""

TeamRole = Literal["curator", "reviewer", "manager"]
"""Each may do all that those before it may."""
TEAM_ROLES: tuple[TeamRole, ...] = get_args(TeamRole)

Desk = Literal["whole", "gold", "own"]
"""What a connection sees: everything; the gold, where it can be settled; or one member's work."""
WantedDesk = Desk | Literal["widest"]
"""Or whichever of the last two shows the most that this person may see."""


class RoleError(BionerError):
    """The caller's role does not allow it."""


class NoProjectError(InputError):
    """Also for someone who is not a member, who is not told that the project exists."""

    def __init__(self) -> None:
        super().__init__("This project no longer exists, or you are not one of its members.")


@dataclass(frozen=True, slots=True)
class Person:
    name: str = OWNER
    is_administrator: bool = True
    """An administrator manages every project, whether a member of it or not."""


@dataclass(frozen=True, slots=True)
class Seat:
    """Where one person sits in one project."""

    role: TeamRole
    desk: Desk
    layer: int
    """The layer that they read and write."""
    own_layer: int | None
    """None unless they are a member."""


def is_at_least(role: TeamRole, needed: TeamRole) -> bool:
    return TEAM_ROLES.index(role) >= TEAM_ROLES.index(needed)


def seat_of(db: sqlite3.Connection, person: Person, wanted: WantedDesk, needs: TeamRole) -> Seat:
    """Raises an error unless the person has the role that `needs` and the desk call for."""
    query = "SELECT role, layer FROM members WHERE name = ? AND kind = 'account' AND NOT has_left"
    role, own_layer = db.execute(query, [person.name]).fetchone() or (None, None)
    if person.is_administrator:
        role = "manager"
    if role is None:
        raise NoProjectError
    has_team = bool(db.execute("SELECT 1 FROM members").fetchone())
    may_review = is_at_least(role, "reviewer")
    desk: Desk
    if not has_team or wanted == "whole":
        desk = "whole"
    elif wanted == "gold" or own_layer is None or (wanted == "widest" and may_review):
        desk = "gold"
    else:
        desk = "own"
    if desk != "own" and needs == "curator":
        needs = "reviewer"
    if not is_at_least(role, needs):
        raise RoleError(f"That is for this project's {needs}s, and you are a {role} in it.")
    layer = own_layer if own_layer and desk == "own" else gold_layer(db)
    return Seat(role, desk, layer, own_layer)


def gold_layer(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT id FROM layers WHERE curator = ?", [OWNER]).fetchone()[0])
