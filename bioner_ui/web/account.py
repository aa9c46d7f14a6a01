"""The line above the tabs, which says who you are here and how long your work lasts."""

from dataclasses import dataclass

from bioner_core.limits import Limits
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


CALLS: Calls = [describe]


def account_line() -> None:
    scripted("account.js", server_functions=[router(CALLS)], elem_id="account")
