"""Recorded searches, and trying a relation model on a sentence."""

from typing import Annotated, Any

from pydantic import Field

from bioner_core.documents import Document
from bioner_core.entity_types.colours import type_colour
from bioner_core.methods.autorc import space
from bioner_core.methods.autorc.browsing import USES, search_in_brief
from bioner_core.text.segments import segment
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import needs_no_room, router
from bioner_ui.web.identity import Right
from bioner_ui.web.page import drawable, scripted
from bioner_ui.web.relations import drawable_relations, relation_words

_METHODS = ("autorc", "autorc-spans")
_MOST_TRIED_CHARS = 3000


@needs_no_room
def overview(caller: Caller) -> dict[str, Any]:
    return {
        "runs": [run.listing for run in caller.services.runs(*_METHODS)],
        "models": [
            {
                "name": m.name,
                "architecture": m.manifest.settings["architecture"],
                "use": m.manifest.settings["pairs"],
                "scores": m.manifest.scores,
            }
            for m in caller.services.models("relates")
        ],
        "decisions": space.DECISIONS,
        "uses": USES,
        "not_for_spans": list(space.ONE_ENTITY),
        "baselines": space.BASELINES,
        "format_version": space.FORMAT_VERSION,
        "may_train": caller.identity.has(Right.TRAIN),
    }


@needs_no_room
def open_run(caller: Caller, run_id: str) -> dict[str, Any]:
    run = caller.services.run(run_id, *_METHODS)
    return run.header | run.listing | search_in_brief(run.path)


@needs_no_room
def try_model(
    caller: Caller, model: str, text: Annotated[str, Field(max_length=_MOST_TRIED_CHARS)]
) -> dict[str, Any]:
    """`default` finds the mentions."""
    relater, tagger = caller.services.relation_model(model), caller.services.tagger("default")
    seconds = caller.quota.charge_work(len(text), tagger, relater)
    (document,) = caller.quota.run_in_turn(seconds, lambda: relater.relate(tagger.tag(text)))
    return drawable(document, segment(Document(text))) | {
        "mentions": [
            {"ranges": own.ranges, "type": own.type, "colour": type_colour(own.type)}
            for own in document.mentions or []
        ],
        "relations": drawable_relations(document, relation_words(relater)),
        "notices": document.notices,
    }


CALLS: list[Any] = [overview, open_run, try_model]


def architectures_tab() -> None:
    scripted("architectures/main.js", server_functions=[router(CALLS)], elem_id="architectures")
