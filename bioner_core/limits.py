"""Limits on input. Each is a setting: `document_chars` is `BIONER_MAX_DOCUMENT_CHARS`."""

import os
from contextvars import ContextVar
from dataclasses import dataclass, fields

from bioner_core.errors import BionerError, LimitError


@dataclass(frozen=True, slots=True)
class Limits:
    document_chars: int = 2_000_000
    upload_bytes: int = 200_000_000
    unpacked_bytes: int = 1_000_000_000
    pdf_pages: int = 500
    pdf_seconds: int = 60
    pdf_memory_bytes: int = 1_000_000_000
    public_request_chars: int = 50_000
    public_request_seconds: int = 30
    public_minute_requests: int = 600
    public_minute_seconds: int = 20
    public_workspace_bytes: int = 20_000_000
    public_idle_seconds: int = 4 * 3600
    snapshot_seconds: int = 120
    types: int = 50
    sentence_pairs: int = 2500
    server_seconds: int = 120

    @classmethod
    def from_environment(cls) -> "Limits":
        if narrowed := NARROWED.get():
            return narrowed
        settings = {}
        for limit in fields(cls):
            variable = _variable(limit.name)
            if value := os.environ.get(variable):
                if not value.isdecimal():
                    raise BionerError(f"{variable} must be a whole number, not {value!r}.")
                settings[limit.name] = int(value)
        return cls(**settings)

    def as_environment(self) -> dict[str, str]:
        """The limits that differ from their defaults, as environment variables."""
        changed = (
            limit.name for limit in fields(self) if getattr(self, limit.name) != limit.default
        )
        return {_variable(name): str(getattr(self, name)) for name in changed}

    def check(self, limit: str, size: int, subject: str, *, source: str | None = None) -> None:
        """Refuse `subject` ("Document 7", "The upload") if `size` is past the named limit."""
        maximum = getattr(self, limit)
        if size > maximum:
            unit = limit.rpartition("_")[2].replace("chars", "characters")
            remedy = "install the app" if NARROWED.get() else f"raise {_variable(limit)}"
            raise LimitError(
                f"{subject} is over the limit of {maximum:,} {unit}. Split it, or {remedy}.",
                source=source,
            )


NARROWED: ContextVar[Limits | None] = ContextVar("narrowed_limits", default=None)
"""In place of the settings, while work is done for a public demo's visitor."""


def _variable(limit: str) -> str:
    return f"BIONER_MAX_{limit.upper()}"
