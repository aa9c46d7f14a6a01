"""What a project's managers ask about its releases."""

from bioner_core.curation.team import releases
from bioner_core.curation.team.releases import Release
from bioner_core.curation.team.splits import SplitPlan
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room
from bioner_ui.web.curate.transfer_calls import Exported
from bioner_ui.web.files import new_download
from bioner_ui.web.markdown import markdown_to_html


@needs_no_room
def list_releases(caller: Caller, project_id: str) -> list[Release]:
    with caller.services.project(project_id) as project:
        return releases.releases(project)


def make_release(caller: Caller, project_id: str, name: str, plan: SplitPlan) -> Release:
    with caller.services.project(project_id) as project:
        return releases.make_release(project, name, plan)


@needs_no_room
def release_card(caller: Caller, project_id: str, name: str) -> str:
    """As HTML."""
    with caller.services.project(project_id) as project:
        return markdown_to_html(releases.release_card(project, name))


@needs_no_room
def download_release(
    caller: Caller, project_id: str, name: str, format: str, with_curators: bool = False
) -> Exported:
    notices: list[str] = []
    with caller.services.project(project_id) as project:
        path, address = new_download(caller, f"{project.settings.name} {name}", ".zip")
        count = releases.export_release(
            project, name, path, format, with_curators=with_curators, notify=notices.append
        )
    return Exported(download=address, documents=count, notices=notices)


@needs_no_room
def delete_release(caller: Caller, project_id: str, name: str) -> None:
    with caller.services.project(project_id) as project:
        releases.delete_release(project, name)


CALLS: Calls = [list_releases, make_release, release_card, download_release, delete_release]
