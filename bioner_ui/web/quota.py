"""How much of the server a caller may use. Only a public demo's visitors are limited."""

from collections.abc import Callable
from dataclasses import dataclass

from bioner_core.errors import BionerError
from bioner_core.limits import Limits
from bioner_core.models.model import Model
from bioner_ui.web.hosting.fair_use import Lanes, Rate, Result
from bioner_ui.web.hosting.visitors import Visitor, check_disk, size_of

# Measured with the model `token`, on a Space's two cores.
_CHARS_PER_SECOND = 20_000
_NAMES_PER_SECOND = 200
# A visitor can save up this many minutes' allowance of work.
_SAVED_MINUTES = 3
# An address gets this many visitors' allowance: a class may share one, and a script may take any
# number of cookies.
_VISITORS_AT_AN_ADDRESS = 10

_REQUESTS = Rate("That is too many requests for a shared demo.")
_WORK = Rate("You have used your share of this demo's computer for now.")
_LANES = Lanes()


@dataclass(frozen=True, slots=True)
class Quota:
    """Each method raises a `BionerError` that names the limit, if the request is past it."""

    visitor: Visitor | None

    @property
    def is_limited(self) -> bool:
        return self.visitor is not None

    def check_size(self, chars: int, subject: str = "This request") -> None:
        if self.visitor:
            Limits.from_environment().check("public_request_chars", chars, subject)

    def check_room(self, added_bytes: int = 0) -> None:
        """Checks that the caller's workspace is not full, and can take so many bytes more."""
        if not self.visitor:
            return
        check_disk()
        limit = Limits.from_environment().public_workspace_bytes
        used = sum(size_of(self.visitor.folder / name) for name in ("projects", "type-sets"))
        if used + added_bytes > limit:
            raise BionerError(
                f"Your workspace is full: it may hold {limit:,} bytes. "
                "Download a project's backup, then delete that project."
            )

    def charge_request(self) -> None:
        if self.visitor:
            per_minute = Limits.from_environment().public_minute_requests
            _spend(self.visitor, _REQUESTS, 1, per_minute=per_minute, burst=per_minute)

    def charge_work(self, chars: int, *models: Model, linked_names: int = 0) -> float:
        """Charges for these models reading so much text. Returns the estimate, in seconds."""
        seconds = chars * sum(model.relative_work for model in models) / _CHARS_PER_SECOND
        seconds += linked_names / _NAMES_PER_SECOND
        if self.visitor:
            limits = Limits.from_environment()
            subject = f"This request, at about {round(seconds):,} seconds of work,"
            limits.check("public_request_seconds", round(seconds), subject)
            per_minute = limits.public_minute_seconds
            burst = max(_SAVED_MINUTES * per_minute, limits.public_request_seconds + 1)
            _spend(self.visitor, _WORK, seconds, per_minute=per_minute, burst=burst)
        return seconds

    def charge_linking(self, names: int) -> float:
        return self.charge_work(0, linked_names=names)

    def run_in_turn(self, seconds: float, work: Callable[[], Result]) -> Result:
        """Runs work that is estimated to take so long. Visitors' long work waits its turn."""
        if not self.visitor:
            return work()
        return _LANES.run(self.visitor.key or self.visitor.address, seconds, work)


def _spend(visitor: Visitor, rate: Rate, amount: float, *, per_minute: float, burst: float) -> None:
    """From the visitor's allowance, and from the one that all at their address share."""
    rate.spend(visitor.key or visitor.address, amount, per_minute=per_minute, burst=burst)
    share = amount / _VISITORS_AT_AN_ADDRESS
    rate.spend(f"all at {visitor.address}", share, per_minute=per_minute, burst=burst)
