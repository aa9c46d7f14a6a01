"""Who a caller is, and what they have the right to do."""

from dataclasses import dataclass, field
from enum import Flag, auto

from bioner_core.errors import BionerError
from bioner_ui.web.hosting.signing_in import Account
from bioner_ui.web.hosting.visitors import Visitor


class Right(Flag):
    ANY_MODEL = auto()
    """Using trained models, folders on the server, the Hub, and language models' servers."""
    TRAIN = auto()
    """Using the queue of jobs, and changing the stored models and vocabularies."""


@dataclass(frozen=True, slots=True)
class Identity:
    """The computer's owner and listed users have every right. A public demo's visitor has none."""

    account: Account = field(default_factory=Account, repr=False)
    visitor: Visitor | None = None

    @property
    def is_visitor(self) -> bool:
        return self.visitor is not None

    def has(self, right: Right) -> bool:
        rights = Right(0) if self.is_visitor else ~Right(0)
        return right in rights

    def require(self, right: Right) -> None:
        if not self.has(right):
            raise BionerError("This demo does not allow that. Sign in, or install the app.")
