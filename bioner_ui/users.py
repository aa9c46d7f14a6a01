"""The people who may sign in with a password. The file holds only salted hashes."""

import hashlib
import re
import secrets
from typing import Literal

from itsdangerous import BadData, URLSafeTimedSerializer
from pydantic import BaseModel, Field, ValidationError

from bioner_core import paths
from bioner_core.errors import InputError

SESSION_SECONDS = 30 * 86_400
_MIN_PASSWORD_CHARS = 10


class _User(BaseModel):
    salt: str
    scrypt: str


class _Stored(BaseModel):
    format_version: Literal[1] = 1
    secret: str = Field(default_factory=secrets.token_hex)
    """Signs the sessions, which therefore outlast a restart."""
    users: dict[str, _User] = {}


class Users:
    def __init__(self) -> None:
        self._path = paths.home() / "users.json"
        try:
            stored = self._path.read_bytes() if self._path.exists() else b"{}"
            self._stored = _Stored.model_validate_json(stored)
        except ValidationError:
            problem = "It is damaged, or a newer BioNER Workbench saved it."
            raise InputError(problem, source=str(self._path)) from None

    def names(self) -> list[str]:
        return sorted(self._stored.users)

    def set_password(self, name: str, password: str) -> None:
        if not re.fullmatch(r"[\w.@-]{1,60}", name):
            raise InputError("A name takes letters, digits, . _ @ and -.")
        if len(password) < _MIN_PASSWORD_CHARS:
            raise InputError(f"A password needs {_MIN_PASSWORD_CHARS} characters or more.")
        salt = secrets.token_hex(16)
        self._stored.users[name] = _User(salt=salt, scrypt=_hashed(password, salt))
        self._write()

    def remove(self, name: str) -> None:
        if self._stored.users.pop(name, None) is None:
            raise InputError(f"There is no user {name!r}.")
        self._write()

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

    def _write(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with paths.replacing(self._path) as temporary:
            temporary.touch(0o600)
            temporary.write_text(self._stored.model_dump_json(indent=1), encoding="utf-8")


def _hashed(password: str, salt: str) -> str:
    typed = password.encode(errors="replace")
    return hashlib.scrypt(typed, salt=salt.encode(), n=2**14, r=8, p=5).hex()
