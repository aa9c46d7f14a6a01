"""The people who may sign in. Of their passwords and tokens, the file holds only hashes."""

import hashlib
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Literal

from filelock import FileLock
from itsdangerous import BadData, URLSafeTimedSerializer
from pydantic import BaseModel, Field, ValidationError

from bioner_core import paths
from bioner_core.curation.team.members import check_name
from bioner_core.errors import InputError

SESSION_SECONDS = 30 * 86_400
MIN_PASSWORD_CHARS = 10
TOKEN_PREFIX = "bioner_"
_MAX_TOKENS_EACH = 20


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


class Token(BaseModel):
    id: str
    owner: str
    label: str
    made_at: datetime
    sha256: str
    """A token is random and long, so it needs no salt and no slow hash."""


class _Stored(BaseModel):
    format_version: Literal[1, 2] = 2
    secret: str = Field(default_factory=secrets.token_hex)
    """Signs the sessions, which therefore outlast a restart."""
    users: dict[str, _User] = {}
    hub_members: set[str] = set()
    """Hugging Face accounts that have accepted an invitation."""
    tokens: list[Token] = []

    def revoke_tokens_of(self, name: str) -> None:
        self.tokens = [token for token in self.tokens if token.owner != name]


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
            # Whoever knew the old password could have made them.
            stored.revoke_tokens_of(name)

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
            stored.revoke_tokens_of(name)

    def tokens_of(self, name: str) -> list[Token]:
        return [token for token in self._stored.tokens if token.owner == name]

    def make_token(self, name: str, label: str) -> str:
        """Returns the token, which cannot be had again."""
        secret = TOKEN_PREFIX + secrets.token_urlsafe(32)
        token = Token(
            id=secrets.token_hex(8),
            owner=name,
            label=label,
            made_at=datetime.now(UTC),
            sha256=_token_hash(secret),
        )
        with self._changing() as stored:
            if len(self.tokens_of(name)) >= _MAX_TOKENS_EACH:
                raise InputError(f"You may have {_MAX_TOKENS_EACH} tokens. Revoke one first.")
            stored.tokens.append(token)
        return secret

    def revoke_token(self, name: str, token_id: str) -> None:
        with self._changing() as stored:
            stored.tokens = [
                token for token in stored.tokens if (token.owner, token.id) != (name, token_id)
            ]

    def owner_of_token(self, secret: str) -> str:
        """Empty if the token is not valid."""
        owners = {token.sha256: token.owner for token in self._stored.tokens}
        return owners.get(_token_hash(secret), "")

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


def _token_hash(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _hashed(password: str, salt: str) -> str:
    typed = password.encode(errors="replace")
    return hashlib.scrypt(typed, salt=salt.encode(), n=2**14, r=8, p=5).hex()
