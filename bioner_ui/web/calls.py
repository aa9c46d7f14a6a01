"""The one route through which a scripted tab calls the server."""

from collections.abc import Callable, Iterable
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError, validate_call

from bioner_core.databases import StorageError
from bioner_core.errors import BionerError
from bioner_ui.web.caller import Caller, handler
from bioner_ui.web.error_messages import EXPECTED_ERRORS, problem_text
from bioner_ui.web.hosting.fair_use import BusyError

Call = TypeVar("Call", bound=Callable[..., Any])
_NEED_NO_ROOM: set[Callable[..., Any]] = set()


def needs_no_room(function: Call) -> Call:
    """Marks a call that stores nothing, and so still works once a visitor's workspace is full."""
    _NEED_NO_ROOM.add(function)
    return function


def router(functions: Iterable[Callable[..., Any]]) -> Callable[..., Any]:
    """Each function takes the `Caller`, then values that its annotations check."""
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
            if calls[name].__wrapped__ not in _NEED_NO_ROOM:
                caller.quota.check_room()
            return {"ok": True, "result": to_json(calls[name](caller, **message["with"]))}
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


def to_json(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        return {field.name: to_json(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: to_json(item) for key, item in value.items()}
    if isinstance(value, list) and value and not isinstance(value[0], int):
        return [to_json(item) for item in value]
    return value
