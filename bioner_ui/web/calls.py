"""The one route through which a scripted tab calls the server.

A call is a function that takes the `Caller` and then values that its annotations check. It returns
a dataclass or a plain value, which is sent as JSON. `declarations.py` tells the scripts the types.
"""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import Field, ValidationError, validate_call
from pydantic_core import to_jsonable_python

from bioner_core.databases import StorageError
from bioner_core.errors import BionerError
from bioner_ui.web.caller import Caller, handler
from bioner_ui.web.error_messages import EXPECTED_ERRORS, problem_text
from bioner_ui.web.hosting.fair_use import BusyError

Function = TypeVar("Function", bound=Callable[..., Any])
Calls = list[Callable[..., object]]
"""The functions that one tab's scripts may call."""
Number = Annotated[int, Field(ge=0, lt=2**53)]
"""An id or an offset, small enough for JavaScript to hold exactly."""
_NEED_NO_ROOM: set[Callable[..., Any]] = set()


def needs_no_room(function: Function) -> Function:
    """Marks a call that adds nothing to the workspace, and so works when a visitor's is full."""
    _NEED_NO_ROOM.add(function)
    return function


def router(functions: Calls) -> Callable[..., Any]:
    """The Gradio server function that passes each of a tab's messages to the call that it names."""
    checked = validate_call(config={"arbitrary_types_allowed": True})
    calls: dict[str, Any] = {function.__name__: checked(function) for function in functions}

    @handler
    def call(caller: Caller, message: dict[str, Any]) -> dict[str, Any]:
        """Always says how it went, since the page gets no word of an exception."""
        try:
            name = message.get("name") if isinstance(message, dict) else None
            if not (
                isinstance(name, str) and name in calls and isinstance(message.get("with"), dict)
            ):
                raise BionerError("The server does not know this request. Reload the page.")
            if message.get("signed_in") and caller.identity.is_visitor:
                raise BusyError("You are signed out. Sign in again in another tab to go on.")
            # One person's edits must not be saved as another's, who has signed in since.
            if (page_of := message.get("person")) and page_of != caller.identity.person.name:
                raise BusyError("Someone else has signed in since this page opened. Reload it.")
            if calls[name].__wrapped__ not in _NEED_NO_ROOM:
                caller.quota.check_room()
            return {
                "ok": True,
                "result": to_jsonable_python(calls[name](caller, **message["with"])),
            }
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            return {"ok": False, "error": f"The request is not valid. {place}: {problem['msg']}."}
        except Exception as error:
            return {
                "ok": False,
                "error": problem_text(error),
                "kind": type(error).__name__ if isinstance(error, EXPECTED_ERRORS) else "fault",
                "retry": isinstance(error, StorageError | OSError | BusyError),
            }

    return call
