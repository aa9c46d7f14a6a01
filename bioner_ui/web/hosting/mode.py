"""Whom this server is for. That is settled once, as it starts."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from bioner_core.errors import BionerError
from bioner_core.maintenance.snapshots import Snapshots
from bioner_ui.users import Users

Logins = Literal["", "passwords", "hub"]
"""How users sign in, if at all."""
LOOPBACK = ("127.0.0.1", "localhost", "::1")
_BUCKET_MOUNT = Path("/data")


@dataclass(frozen=True, slots=True)
class Hosting:
    on_space: bool = False
    public: bool = False
    logins: Logins = ""
    snapshots: Snapshots | None = None

    @classmethod
    def from_environment(cls, *, public: bool = False) -> Self:
        on_space = bool(os.environ.get("SPACE_ID"))
        wanted = os.environ.get("BIONER_PUBLIC") or str(int(on_space))
        if wanted not in ("0", "1"):
            raise BionerError(f"BIONER_PUBLIC must be 1 or 0, not {wanted!r}.")
        folder = os.environ.get("BIONER_SNAPSHOTS")
        if not folder and on_space and _BUCKET_MOUNT.is_mount():
            folder = str(_BUCKET_MOUNT / "bioner-snapshots")
        snapshots = Snapshots(Path(folder).expanduser()) if folder else None
        # Restored first, since a snapshot may hold the users' passwords.
        if snapshots:
            snapshots.restore()
        on_hub = on_space and os.environ.get("OAUTH_CLIENT_ID")
        logins: Logins = ""
        if on_hub:
            logins = "hub"
        elif Users().names():
            logins = "passwords"
        return cls(on_space, public or wanted == "1", logins, snapshots)

    @property
    def is_personal(self) -> bool:
        """Whoever reaches it is the computer's owner."""
        return not (self.public or self.logins)

    def checked_host(self, host: str | None) -> str:
        usual = "0.0.0.0" if self.on_space else LOOPBACK[0]
        host = host or os.environ.get("GRADIO_SERVER_NAME") or usual
        if self.is_personal and host not in LOOPBACK:
            raise BionerError(
                f"Anyone who can reach {host} could read and change your projects. "
                "First add a login with `bioner users add NAME`, or serve a demo with --public."
            )
        return host


def listed_on_hub(name: str) -> bool:
    """By default, only the account that owns the Space."""
    listed = os.environ.get("BIONER_USERS") or os.environ.get("SPACE_AUTHOR_NAME", "")
    return name.casefold() in listed.casefold().replace(",", " ").split()
