"""The questions that the views ask of an open source."""

from typing import Annotated

from pydantic import Field

from bioner_core.errors import InputError
from bioner_core.findings import charts, counts
from bioner_core.findings.evidence import EvidencePage, Subject, find_evidence
from bioner_core.findings.filters import Filters
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room
from bioner_ui.web.explore.sources import FindingsSource, opened

Position = Annotated[int, Field(ge=0, lt=2**31)]
_PAGE_ROWS = 50


@needs_no_room
def list_pairs(
    caller: Caller,
    source: FindingsSource,
    filters: Filters,
    order: counts.PairOrder,
    offset: Position = 0,
) -> counts.PairPage:
    index = opened(caller, source).index
    return counts.count_pairs(index, filters, order=order, limit=_PAGE_ROWS, offset=offset)


@needs_no_room
def list_concepts(
    caller: Caller,
    source: FindingsSource,
    filters: Filters,
    order: counts.ConceptOrder,
    offset: Position = 0,
) -> counts.ConceptPage:
    index = opened(caller, source).index
    return counts.count_concepts(index, filters, order=order, limit=_PAGE_ROWS, offset=offset)


@needs_no_room
def show_evidence(
    caller: Caller,
    source: FindingsSource,
    filters: Filters,
    subject: Subject,
    offset: Position = 0,
    paper: Position | None = None,
) -> EvidencePage:
    index = opened(caller, source).index
    return find_evidence(index, filters, subject, offset=offset, paper=paper)


@needs_no_room
def show_heat_map(caller: Caller, source: FindingsSource, filters: Filters) -> charts.HeatMap:
    index = opened(caller, source).index
    if len(filters.types) != 2:
        raise InputError("A heat map needs two types.")
    return charts.heat_map(index, filters)


@needs_no_room
def show_network(
    caller: Caller, source: FindingsSource, filters: Filters, centre: str = ""
) -> charts.Network:
    return charts.network(opened(caller, source).index, filters, centre)


@needs_no_room
def show_years(caller: Caller, source: FindingsSource, filters: Filters) -> charts.YearCounts:
    return charts.count_years(opened(caller, source).index, filters)


CALLS: Calls = [list_pairs, list_concepts, show_evidence, show_heat_map, show_network, show_years]
