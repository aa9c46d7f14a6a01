"""Recorded searches, and trying a relation model on a sentence."""

from dataclasses import asdict, dataclass
from typing import Annotated

from pydantic import BaseModel, Field

from bioner_core.documents import Document
from bioner_core.entity_types.colours import type_colour
from bioner_core.learning.records import RunListing
from bioner_core.methods.autorc import space
from bioner_core.methods.autorc.browsing import USES, Use, search_in_brief
from bioner_core.methods.autorc.space import Architecture, Choice
from bioner_core.models.manifest import MeasuredScore
from bioner_core.text.segments import segment
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room, router
from bioner_ui.web.identity import Right
from bioner_ui.web.page import DrawableText, drawable, scripted
from bioner_ui.web.relations import DrawableRelation, drawable_relations, relation_words

_METHODS = ("autorc", "autorc-spans")
_MAX_TRIED_CHARS = 3000


@dataclass(frozen=True)
class ListedRelationModel:
    name: str
    architecture: Architecture | str
    use: str
    scores: list[MeasuredScore]


@dataclass(frozen=True)
class ArchitecturesOverview:
    runs: list[RunListing]
    models: list[ListedRelationModel]
    decisions: dict[str, tuple[Choice, ...]]
    """The search space: each decision, with its choices."""
    uses: dict[str, Use]
    not_for_spans: list[str]
    """The decisions that need two entities."""
    baselines: dict[str, Architecture]
    format_version: int
    """Of an exported architecture."""
    may_train: bool


@needs_no_room
def overview(caller: Caller) -> ArchitecturesOverview:
    return ArchitecturesOverview(
        runs=[run.listing for run in caller.services.runs(*_METHODS)],
        models=[
            ListedRelationModel(
                name=model.name,
                architecture=model.manifest.settings["architecture"],
                use=model.manifest.settings["pairs"],
                scores=model.manifest.scores,
            )
            for model in caller.services.models("relates")
            if model.manifest.method == "autorc"
        ],
        decisions=space.DECISIONS,
        uses=USES,
        not_for_spans=list(space.ONE_ENTITY),
        baselines=space.BASELINES,
        format_version=space.FORMAT_VERSION,
        may_train=caller.identity.has(Right.TRAIN),
    )


class SearchRow(BaseModel):
    """Means over a run of consecutive child networks, of which `child` is the last."""

    child: int
    step: int
    reward: float
    probabilities: list[list[float]]
    """The controller's, for each decision and choice."""


class ScoredArchitecture(BaseModel):
    origin: str
    architecture: Architecture
    f1: float


class TrainedArchitecture(ScoredArchitecture):
    rate: float
    batch: int
    warmup_epochs: float


class SearchRun(BaseModel):
    """The header of the search's record, and a summary of its entries."""

    id: str
    kind: str
    name: str
    summary: str
    use: str
    choices: dict[str, list[Choice]]
    size: int
    """The number of architectures in its search space."""
    seed: int
    examples: int
    warm_steps: float
    steps: int
    data: list[str]
    rows: list[SearchRow]
    estimates: list[ScoredArchitecture]
    """Scored with the shared weights."""
    trained: list[TrainedArchitecture]
    progress: int
    """Grows while the search goes on, so the page knows when to redraw."""


@needs_no_room
def open_run(caller: Caller, run_id: str) -> SearchRun:
    run = caller.services.run(run_id, *_METHODS)
    return SearchRun.model_validate(run.header | asdict(run.listing) | search_in_brief(run.path))


@dataclass(frozen=True)
class TriedMention:
    ranges: list[tuple[int, int]]
    type: str
    colour: str


@dataclass(frozen=True)
class TriedText(DrawableText):
    mentions: list[TriedMention]
    relations: list[DrawableRelation]
    notices: list[str]


@needs_no_room
def try_model(
    caller: Caller, model: str, text: Annotated[str, Field(max_length=_MAX_TRIED_CHARS)]
) -> TriedText:
    """The default model finds the mentions, and `model` relates them."""
    relater, tagger = caller.services.relation_model(model), caller.services.tagger("default")
    seconds = caller.quota.charge_work(len(text), tagger, relater)
    (document,) = caller.quota.run_in_turn(seconds, lambda: relater.relate(tagger.tag(text)))
    return TriedText(
        **vars(drawable(document, segment(Document(text)))),
        mentions=[
            TriedMention(mention.ranges, mention.type, type_colour(mention.type))
            for mention in document.mentions or []
        ],
        relations=drawable_relations(document, relation_words(relater)),
        notices=document.notices,
    )


CALLS: Calls = [overview, open_run, try_model]


def architectures_tab() -> None:
    scripted("architectures/main.js", server_functions=[router(CALLS)], elem_id="architectures")
