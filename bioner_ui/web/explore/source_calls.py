"""Choosing what to explore, and downloading its findings."""

from dataclasses import dataclass

from bioner_core.curation import improving
from bioner_core.curation.gold import MentionsAre
from bioner_core.curation.importing import Importer
from bioner_core.entity_types.colours import type_colour
from bioner_core.findings.filters import Filters
from bioner_core.findings.index import Contents
from bioner_core.findings.preparing import USUAL_RELATER
from bioner_core.findings.workbook import write_workbook
from bioner_core.limits import Limits
from bioner_core.paths import writing_whole
from bioner_ui.web import long_work
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room
from bioner_ui.web.explore.sources import (
    FindingsSource,
    given_documents,
    may_open_folders,
    open_source,
    opened,
)
from bioner_ui.web.files import new_download


@dataclass(frozen=True, slots=True)
class SourceChoices:
    projects: list[tuple[str, str]]
    """Each one's id and name."""
    may_open_folders: bool
    upload_bytes: int


@dataclass(frozen=True, slots=True)
class SourceOverview:
    title: str
    contents: Contents
    colours: list[tuple[str, str]]
    """Each type, with its colour."""
    is_teams_gold: bool


@dataclass(frozen=True, slots=True)
class WrittenWorkbook:
    address: str
    notices: list[str]


@needs_no_room
def list_sources(caller: Caller) -> SourceChoices:
    # Looking would create a workspace for every visitor who merely opens the tab.
    visitor = caller.identity.visitor
    has_workspace = not visitor or visitor.has_folder
    projects = caller.services.workspace.projects(lambda notice: None) if has_workspace else []
    return SourceChoices(
        projects=[(project.id, project.name) for project in projects],
        may_open_folders=may_open_folders(caller),
        upload_bytes=Limits.from_environment().upload_bytes,
    )


@needs_no_room
def open_findings(caller: Caller, source: FindingsSource) -> long_work.WorkStep[SourceOverview]:
    def work() -> long_work.Work[SourceOverview]:
        found = yield from open_source(caller, source)
        contents = found.index.contents()
        colours = [(name, found.colours.get(name) or type_colour(name)) for name in contents.types]
        return SourceOverview(found.title, contents, colours, found.is_teams_gold)

    return long_work.begin(caller, work())


@needs_no_room
def download_findings(
    caller: Caller, source: FindingsSource, filters: Filters
) -> long_work.WorkStep[WrittenWorkbook]:
    found = opened(caller, source)

    def work() -> long_work.Work[WrittenWorkbook]:
        path, address = new_download(caller, f"findings-{found.title}", ".xlsx")
        with writing_whole(path) as output:
            notices = yield from write_workbook(found.index, filters, output, found.title)
        return WrittenWorkbook(address, notices)

    return long_work.begin(caller, work())


def keep_as_project(caller: Caller, source: FindingsSource, name: str) -> str:
    """A new project with the Tag tab's results, or with uploaded files. Gives its id."""
    caller.services.workspace.check_may_add()
    documents = given_documents(caller, source, lambda notice: None)
    mentions_are: MentionsAre = "suggestions" if source.kind == "tagged" else "auto"
    with caller.services.workspace.create(name, with_ids=True) as project:
        Importer(project, mentions_are).add(documents, source=source.model or "Explore")
        # So that the relations which the tab has shown can be corrected too.
        if not any(document.relations for document in documents):
            improving.adopt(project, USUAL_RELATER)
        return project.id


CALLS: Calls = [list_sources, open_findings, download_findings, keep_as_project]
