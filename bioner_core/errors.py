"""The errors and notices that users see. Front ends show their text, never a traceback."""

import warnings
from collections.abc import Callable


class BionerError(Exception):
    """Something the user can put right. The message names the cause and the next step."""


class InputError(BionerError, ValueError):
    """Input that cannot be used, with the file and line where they are known."""

    def __init__(self, problem: str, *, source: str | None = None, line: int | None = None) -> None:
        self.problem, self.source, self.line = problem, source, line
        place = ", ".join(filter(None, [source, f"line {line}" if line else None]))
        super().__init__(f"{place}: {problem}" if place else problem)


class LimitError(InputError):
    """Input past one of the stated limits."""


class ModelError(BionerError):
    """A model that cannot be found, loaded or trained."""


class BionerWarning(UserWarning):
    """Work went on, but something was doubtful, changed or left out."""


Notify = Callable[[str], None]
"""Receives notices, one sentence each. Front ends pass their own, to show them in place."""


def warn(notice: str) -> None:
    """The default `Notify`, for programs that pass none."""
    warnings.warn(notice, BionerWarning, stacklevel=2)
