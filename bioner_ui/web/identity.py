"""Who a caller is, and what they have the right to do."""

import hashlib
from dataclasses import dataclass, field
from enum import Flag, auto

from bioner_core.curation.access import Person, RoleError
from bioner_ui.web.hosting.signing_in import Account
from bioner_ui.web.hosting.visitors import Visitor


class Right(Flag):
    ANY_MODEL = auto()
    """Using trained models, folders on the server, the Hub, and language models' servers."""
    TRAIN = auto()
    """Using the queue of jobs, and changing the stored models and vocabularies."""


@dataclass(frozen=True, slots=True)
class Identity:
    """The computer's owner and administrators have every right. Members and visitors have none.

    What a member may do in a project depends on their role there: see `curation/access.py`.
    """

    account: Account = field(default_factory=Account, repr=False)
    visitor: Visitor | None = None

    @property
    def is_visitor(self) -> bool:
        return self.visitor is not None

    @property
    def is_member(self) -> bool:
        """Signed in, and no administrator."""
        return self.account.is_listed and not self.account.is_administrator

    @property
    def person(self) -> Person:
        """A visitor, like the computer's owner, is alone in their workspace and manages it."""
        if not self.account.is_listed:
            return Person()
        return Person(self.account.name, self.account.is_administrator)

    @property
    def member_key(self) -> str:
        """Names a member's private folders. It is hashed, since a name may be `..`."""
        return "member" + hashlib.sha256(self.account.name.encode()).hexdigest()[:24]

    def has(self, right: Right) -> bool:
        rights = Right(0) if self.is_visitor or self.is_member else ~Right(0)
        return right in rights

    def require(self, right: Right) -> None:
        if self.has(right):
            return
        if self.is_visitor:
            raise RoleError("This demo does not allow that. Sign in, or install the app.")
        raise RoleError("That is for this server's administrators.")
