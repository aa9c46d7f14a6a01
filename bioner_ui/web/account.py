"""The line above the tabs, which says who you are here and how long your work lasts."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from bioner_core.curation.access import RoleError
from bioner_core.limits import Limits
from bioner_ui.users import Users
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room, router
from bioner_ui.web.hosting.mode import Logins
from bioner_ui.web.page import scripted


@dataclass(frozen=True)
class VisitorAccount:
    name: str
    """Empty, unless they have signed in and are not on the list of users."""
    logins: Logins
    idle_seconds: int
    """How long their workspace lasts without being used."""


@dataclass(frozen=True)
class SnapshotState:
    at: float | None
    problem: str


@dataclass(frozen=True)
class UserAccount:
    name: str
    logins: Logins
    snapshot: SnapshotState | None
    disk_is_wiped: bool
    """Whether a restart loses their work."""


@needs_no_room
def describe(caller: Caller) -> VisitorAccount | UserAccount:
    name, hosting = caller.identity.account.name, caller.hosting
    if caller.identity.is_visitor:
        return VisitorAccount(name, hosting.logins, Limits.from_environment().public_idle_seconds)
    if snapshots := hosting.snapshots:
        snapshot = SnapshotState(snapshots.last_at, snapshots.problem)
        return UserAccount(name, hosting.logins, snapshot, disk_is_wiped=False)
    return UserAccount(name, hosting.logins, snapshot=None, disk_is_wiped=hosting.on_space)


@dataclass(frozen=True)
class ListedToken:
    id: str
    label: str
    made_at: str


@needs_no_room
def list_tokens(caller: Caller) -> list[ListedToken]:
    tokens = Users().tokens_of(_signed_in_name(caller))
    return [ListedToken(token.id, token.label, token.made_at.isoformat()) for token in tokens]


@needs_no_room
def make_token(caller: Caller, label: Annotated[str, Field(min_length=1, max_length=60)]) -> str:
    return Users().make_token(_signed_in_name(caller), label)


@needs_no_room
def revoke_token(caller: Caller, token_id: str) -> None:
    Users().revoke_token(_signed_in_name(caller), token_id)


def _signed_in_name(caller: Caller) -> str:
    """A token that could make others would outlast being revoked."""
    account = caller.identity.account
    if not account.is_listed or account.by_token:
        raise RoleError("Sign in to the app to make or revoke tokens.")
    return account.name


CALLS: Calls = [describe, list_tokens, make_token, revoke_token]


def account_line() -> None:
    scripted("account.js", server_functions=[router(CALLS)], elem_id="account")
