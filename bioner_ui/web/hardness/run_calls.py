"""Recorded runs, their episodes, and the protocol's results."""

from dataclasses import asdict, dataclass

from pydantic import BaseModel, NonNegativeInt

from bioner_core import paths
from bioner_core.curation.workspace import ProjectListing
from bioner_core.entity_types.colours import distinct_colours
from bioner_core.learning.records import RunListing
from bioner_core.limits import Limits
from bioner_core.methods.hgda import browsing
from bioner_core.methods.hgda.adapting import measured_starts
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room
from bioner_ui.web.identity import Right

_METHOD = "hgda"


@dataclass(frozen=True)
class HardnessOverview:
    runs: list[RunListing]
    projects: list[ProjectListing]
    may_train: bool
    starts: list[tuple[str, float]]
    """The models that adapting can start from, each with its measured F1, best first."""
    upload_bytes: int


@needs_no_room
def overview(caller: Caller) -> HardnessOverview:
    return HardnessOverview(
        runs=[run.listing for run in caller.services.runs(_METHOD)],
        projects=caller.services.managed_projects(),
        may_train=caller.identity.has(Right.TRAIN),
        starts=list(measured_starts().items()),
        upload_bytes=Limits.from_environment().upload_bytes,
    )


class _EpisodeFigures(BaseModel):
    step: int
    domain: str
    source: str
    tagging_loss: float
    domain_loss: float
    weights: list[float]
    density: float
    """The share of its query sentences' words that are in mentions."""


class EpisodeRow(_EpisodeFigures):
    place: int
    """Among the episodes of its step."""


class MetaTrainingRun(BaseModel):
    """The header of the run's record, and a row for each episode."""

    id: str
    kind: str
    name: str
    summary: str
    domains: list[str]
    colours: list[str]
    """One for each of the domains."""
    k: int
    episodes: int
    weights: str
    entities_only: bool
    domain_weight: float
    steps: int
    rows: list[EpisodeRow]
    progress: int
    """Grows while the run goes on, so the page knows when to redraw."""


@needs_no_room
def open_run(caller: Caller, run_id: str) -> MetaTrainingRun:
    run = caller.services.run(run_id, _METHOD)
    colours = distinct_colours(run.header["domains"])
    episodes = browsing.episodes_in_brief(run.path)
    added = {"colours": colours, "rows": episodes, "progress": len(episodes)}
    return MetaTrainingRun.model_validate(run.header | asdict(run.listing) | added)


class EpisodeSentence(BaseModel):
    text: str = ""
    """Empty if it is in a corpus that is not on this computer."""
    gold: list[tuple[int, int]]
    found: list[tuple[int, int]]


class Episode(_EpisodeFigures):
    support: list[EpisodeSentence]
    query: list[EpisodeSentence]
    missing_corpus: str = ""
    """The title of the corpus that must be fetched before the sentences can be shown."""


@needs_no_room
def open_episode(
    caller: Caller, run_id: str, step: NonNegativeInt, place: NonNegativeInt, fetch: bool = False
) -> Episode:
    if fetch:
        caller.identity.require(Right.TRAIN)
    return Episode.model_validate(
        browsing.read_episode(caller.services.run(run_id, _METHOD).path, step, place, fetch=fetch)
    )


class ProtocolResults(BaseModel):
    """The paper's protocol, as we ran it."""

    scale: str
    sizes: list[int]
    corpora: list[str]
    f1: dict[str, list[list[list[float]]]]
    """By method, then size, corpus and repeat."""
    hgda_minus: dict[str, list[float]]
    """By method: how far HGDA's F1 is above it, and the two ends of that difference's interval."""


class PublishedResults(BaseModel):
    source: str
    sizes: list[int]
    corpora: list[str]
    f1: dict[str, list[list[float]]]
    """By method, then size and corpus."""


@dataclass(frozen=True)
class HgdaResults:
    protocol: ProtocolResults
    published: PublishedResults


@needs_no_room
def results(caller: Caller) -> HgdaResults:
    folder = paths.bundled("assets/runs")
    return HgdaResults(
        ProtocolResults.model_validate_json((folder / "hgda-protocol.json").read_bytes()),
        PublishedResults.model_validate_json((folder / "hgda-published.json").read_bytes()),
    )


CALLS: Calls = [overview, open_run, open_episode, results]
