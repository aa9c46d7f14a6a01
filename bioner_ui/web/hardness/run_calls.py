"""Recorded runs, their episodes, and the protocol's results."""

import json
from typing import Any

from pydantic import NonNegativeInt

from bioner_core import paths
from bioner_core.entity_types.colours import distinct_colours
from bioner_core.limits import Limits
from bioner_core.methods.hgda import browsing
from bioner_core.methods.hgda.adapting import measured_starts
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import needs_no_room
from bioner_ui.web.identity import Right

_METHOD = "hgda"


@needs_no_room
def overview(caller: Caller) -> dict[str, Any]:
    return {
        "runs": [run.listing for run in caller.services.runs(_METHOD)],
        "projects": caller.services.workspace.projects(lambda notice: None),
        "may_train": caller.identity.has(Right.TRAIN),
        "starts": list(measured_starts().items()),
        "upload_bytes": Limits.from_environment().upload_bytes,
    }


@needs_no_room
def open_run(caller: Caller, run_id: str) -> dict[str, Any]:
    run = caller.services.run(run_id, _METHOD)
    colours = distinct_colours(run.header["domains"])
    episodes = browsing.episodes_in_brief(run.path)
    return (
        run.header | run.listing | {"colours": colours, "rows": episodes, "progress": len(episodes)}
    )


@needs_no_room
def open_episode(
    caller: Caller, run_id: str, step: NonNegativeInt, place: NonNegativeInt, fetch: bool = False
) -> dict[str, Any]:
    if fetch:
        caller.identity.require(Right.TRAIN)
    return browsing.read_episode(
        caller.services.run(run_id, _METHOD).path, step, place, fetch=fetch
    )


@needs_no_room
def results(caller: Caller) -> dict[str, Any]:
    return {
        name: json.loads(paths.bundled(f"assets/runs/hgda-{name}.json").read_bytes())
        for name in ("protocol", "published")
    }


CALLS: list[Any] = [overview, open_run, open_episode, results]
