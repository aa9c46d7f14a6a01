"""A user's account on Hugging Face. Its token is held in memory, and never written or shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from bioner_core.errors import BionerError

if TYPE_CHECKING:
    from huggingface_hub import HfApi

_ADVICE = {
    401: "The token is wrong or has expired.",
    402: "The account needs credit, or a paid plan.",
    403: "The token lacks the right to do this, or is another account's.",
}


class HubError(BionerError):
    """Hugging Face refused, or could not be reached."""

    def __init__(self, message: str, *, may_pass: bool = False) -> None:
        super().__init__(message)
        self.may_pass = may_pass


@dataclass(frozen=True, slots=True)
class HubAccount:
    token: str = field(default="", repr=False)

    @classmethod
    def of_this_computer(cls) -> Self:
        from huggingface_hub import get_token

        return cls(get_token() or "")

    def checked_token(self) -> str:
        if not (self.token.isascii() and self.token.isprintable() and self.token):
            raise HubError(
                "This needs a Hugging Face token that may write. Give one, or run `hf auth login`."
            )
        return self.token

    @contextmanager
    def api(self) -> Iterator["HfApi"]:
        """Whatever goes wrong within the block is explained."""
        from huggingface_hub import HfApi

        try:
            yield HfApi(token=self.checked_token())
        except BionerError:
            raise
        except Exception as error:
            # Its client raises many kinds, from HTTP to validation and its own storage layer.
            status = getattr(getattr(error, "response", None), "status_code", 0)
            reason = getattr(error, "server_message", None) or str(error).strip().partition("\n")[0]
            message = f"Hugging Face could not do that ({reason}). {_ADVICE.get(status, '')}"
            may_pass = status == 429 or not 400 <= status < 500
            raise HubError(message.replace(self.token, "…").strip(), may_pass=may_pass) from None
