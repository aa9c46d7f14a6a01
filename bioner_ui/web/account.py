"""The line above the tabs, which says who you are here and how long your work lasts."""

from typing import Any

from bioner_core.limits import Limits
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import needs_no_room, router
from bioner_ui.web.page import scripted


@needs_no_room
def describe(caller: Caller) -> dict[str, Any]:
    hosting, snapshots = caller.hosting, caller.hosting.snapshots
    described: dict[str, Any] = {"name": caller.identity.account.name, "logins": hosting.logins}
    if caller.identity.is_visitor:
        return described | {"idle_seconds": Limits.from_environment().public_idle_seconds}
    if snapshots:
        return described | {"snapshot": {"at": snapshots.last_at, "problem": snapshots.problem}}
    return described | {"disk_is_wiped": hosting.on_space}


CALLS: list[Any] = [describe]


def account_line() -> None:
    scripted("account.js", server_functions=[router(CALLS)], elem_id="account")
