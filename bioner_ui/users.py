"""The people who may sign in. Of their passwords, the file holds only salted hashes."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from filelock import FileLock
from itsdangerous import BadData, URLSafeTimedSerializer
from pydantic import BaseModel, Field, ValidationError

from bioner_core import paths
from bioner_core.curation.team.members import check_name
from bioner_core.errors import InputError

SESSION_SECONDS = 30 * 86_400
MIN_PASSWORD_CHARS = 10


class NameTakenError(InputError):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"The name “{name}” is taken. If it is yours, give its password. Or choose another."
        )


class _User(BaseModel):
    salt: str
    scrypt: str
    is_administrator: bool = True
    """Format 1 had no such field, and all of its users had an administrator's rights."""


class _Stored(BaseModel):
    format_version: Literal[1, 2] = 2
    secret: str = Field(default_factory=secrets.token_hex)
    """Signs the sessions, which therefore outlast a restart."""
    users: dict[str, _User] = {}
    hub_members: set[str] = set()
    """Hugging Face accounts that have accepted an invitation."""


class Users:
    def __init__(self) -> None:
        self._path = paths.home() / "users.json"
        self._stored = self._read()

    def names(self) -> list[str]:
        """Those with a password."""
        return sorted(self._stored.users)

    def is_administrator(self, name: str) -> bool:
        return name in self._stored.users and self._stored.users[name].is_administrator

    def set_password(self, name: str, password: str, *, administrator: bool | None = None) -> None:
        """By default a new user is an administrator, and any other stays what they are."""
        user = _with_password(name, password)
        with self._changing() as stored:
            if administrator is None:
                administrator = stored.users.get(name, user).is_administrator
            stored.users[name] = user.model_copy(update={"is_administrator": administrator})

    def register(self, name: str, password: str) -> None:
        """Adds someone who was invited. It never replaces an account."""
        user = _with_password(name, password).model_copy(update={"is_administrator": False})
        with self._changing() as stored:
            if name.casefold() in map(str.casefold, stored.users):
                raise NameTakenError(name)
            stored.users[name] = user

    def is_hub_member(self, name: str) -> bool:
        return name in self._stored.hub_members

    def admit_from_hub(self, name: str) -> None:
        with self._changing() as stored:
            stored.hub_members.add(name)

    def remove(self, name: str) -> None:
        with self._changing() as stored:
            if stored.users.pop(name, None) is None and name not in stored.hub_members:
                raise InputError(f"There is no user {name!r}.")
            stored.hub_members.discard(name)

    def is_password(self, name: str, password: str) -> bool:
        # An unknown name takes as long to refuse.
        user = self._stored.users.get(name, _User(salt="", scrypt=""))
        return secrets.compare_digest(_hashed(password, user.salt), user.scrypt)

    def new_session(self, name: str) -> str:
        """It ends when the password changes, since the salt does."""
        return self._signer().dumps([name, self._stored.users[name].salt])

    def of_session(self, session: str) -> str:
        """The name of the session's user, or "" if the session is not valid."""
        try:
            name, salt = self._signer().loads(session, max_age=SESSION_SECONDS)
        except BadData:
            return ""
        user = self._stored.users.get(name)
        return name if user and user.salt == salt else ""

    def _signer(self) -> URLSafeTimedSerializer:
        return URLSafeTimedSerializer(self._stored.secret)

    def _read(self) -> _Stored:
        try:
            return _Stored.model_validate_json(
                self._path.read_bytes() if self._path.exists() else b"{}"
            )
        except ValidationError:
            problem = "It is damaged, or a newer BioNER Workbench saved it."
            raise InputError(problem, source=str(self._path)) from None

    @contextmanager
    def _changing(self) -> Iterator[_Stored]:
        """Under a lock, since several people may accept an invitation at once."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._path.with_name(".users.lock")):
            self._stored = self._read()
            yield self._stored
            # An earlier release must refuse the file, or it would make everyone an administrator.
            self._stored.format_version = 2
            with paths.replacing(self._path) as temporary:
                temporary.touch(0o600)
                temporary.write_text(self._stored.model_dump_json(indent=1), encoding="utf-8")


def _with_password(name: str, password: str) -> _User:
    check_name(name)
    if len(password) < MIN_PASSWORD_CHARS:
        raise InputError(f"A password needs {MIN_PASSWORD_CHARS} characters or more.")
    salt = secrets.token_hex(16)
    return _User(salt=salt, scrypt=_hashed(password, salt))


def _hashed(password: str, salt: str) -> str:
    typed = password.encode(errors="replace")
    return hashlib.scrypt(typed, salt=salt.encode(), n=2**14, r=8, p=5).hex()
