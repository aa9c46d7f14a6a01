"""The tab's one component, and the one route through which its page calls the server."""

from dataclasses import asdict, is_dataclass
from typing import Any

from pydantic import BaseModel, ValidationError, validate_call

from bioner_core.curation.project import StorageError
from bioner_core.errors import BionerError
from bioner_ui.web.caller import Caller, handler
from bioner_ui.web.curate import editor_calls, project_calls
from bioner_ui.web.page import scripted

CALLS = {
    function.__name__: validate_call(config={"arbitrary_types_allowed": True})(function)
    for function in [*project_calls.CALLS, *editor_calls.CALLS]
}


@handler
def call(caller: Caller, message: dict[str, Any]) -> dict[str, Any]:
    """Always says how it went, since the page gets no word of an exception."""
    try:
        name = message.get("name") if isinstance(message, dict) else None
        if (
            not isinstance(name, str)
            or name not in CALLS
            or not isinstance(message.get("with"), dict)
        ):
            raise BionerError("The server does not know this request. Reload the page.")
        return {"ok": True, "result": _to_json(CALLS[name](caller, **message["with"]))}
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join(map(str, problem["loc"]))
        return {"ok": False, "error": f"The request is not valid. {place}: {problem['msg']}."}
    except (BionerError, OSError) as error:
        return {
            "ok": False,
            "error": str(error),
            "retry": isinstance(error, StorageError | OSError),
        }


def _to_json(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    if isinstance(value, dict):
        return {key: _to_json(item) for key, item in value.items()}
    if isinstance(value, list) and value and not isinstance(value[0], int):
        return [_to_json(item) for item in value]
    return value


def curate_tab() -> None:
    scripted("curate/main.js", server_functions=[call], elem_id="curate")
