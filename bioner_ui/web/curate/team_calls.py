"""What a project's managers ask: about its members, their documents and their files."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, Field

from bioner_core.curation.access import TeamRole
from bioner_core.curation.team import assignments, invitations, members, offline
from bioner_core.curation.team.assignments import SharedOut, Sharing
from bioner_core.curation.team.invitations import Invitation
from bioner_core.curation.team.offline import WorkReport
from bioner_core.curation.team.progress import TeamProgress, team_progress
from bioner_core.curation.team.rules import TeamRules, read_rules, save_rules
from bioner_core.errors import InputError
from bioner_core.formats import FORMATS, format_function
from bioner_core.formats.writing import write
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, Number, needs_no_room
from bioner_ui.web.curate.transfer_calls import Exported
from bioner_ui.web.files import new_download
from bioner_ui.web.identity import Right
from bioner_ui.web.tag.running import read_uploads


@dataclass(frozen=True)
class TeamOverview:
    progress: TeamProgress
    invitations: list[Invitation]
    rules: TeamRules
    may_invite: bool
    """False where nobody can sign in to this workspace."""


@needs_no_room
def team_overview(caller: Caller, project_id: str) -> TeamOverview:
    with caller.services.project(project_id) as project:
        return TeamOverview(
            progress=team_progress(project),
            invitations=invitations.open_invitations(project),
            rules=read_rules(project),
            may_invite=caller.identity.account.is_listed,
        )


def invite(caller: Caller, project_id: str, role: TeamRole, places: Number = 1) -> str:
    """Returns the link, relative to the app's address."""
    with caller.services.project(project_id) as project:
        if caller.identity.is_visitor:
            caller.identity.require(Right.TRAIN)
        if not caller.hosting.logins:
            raise InputError(
                "Nobody can sign in here yet. Add a login with `bioner users add NAME`."
            )
        return invitations.join_address(invitations.invite(project, role, places=places))


def withdraw_invitation(caller: Caller, project_id: str, invitation: Number) -> None:
    with caller.services.project(project_id) as project:
        invitations.withdraw(project, invitation)


def set_role(caller: Caller, project_id: str, member: str, role: TeamRole) -> None:
    with caller.services.project(project_id) as project:
        members.set_role(project, member, role)


def remove_member(caller: Caller, project_id: str, member: str) -> None:
    with caller.services.project(project_id) as project:
        members.remove_member(project, member)


def share_out(caller: Caller, project_id: str, sharing: Sharing) -> SharedOut:
    with caller.services.project(project_id) as project, project.transaction():
        if project.curator in sharing.curators:
            members.join_as_manager(project)
        return assignments.share_out(project, sharing)


def hand_on(
    caller: Caller,
    project_id: str,
    member: str,
    takers: list[str],
    most: Annotated[int, Field(ge=1)] | None = None,
) -> SharedOut:
    with caller.services.project(project_id) as project, project.transaction():
        if project.curator in takers:
            members.join_as_manager(project)
        return assignments.hand_on(project, member, takers, most=most)


def change_rules(
    caller: Caller,
    project_id: str,
    needs_review: bool | None = None,
    unaided_share: Annotated[float, Field(ge=0, le=1)] | None = None,
) -> None:
    """Each is sent alone, so that one window cannot undo another's change to the other."""
    with caller.services.project(project_id) as project:
        save_rules(project, needs_review=needs_review, unaided_share=unaided_share)


class WorkUpload(BaseModel):
    member: str
    uploads: list[str] = Field(min_length=1)
    by_model: bool = False
    replacing: bool = False


def import_work(caller: Caller, project_id: str, work: WorkUpload) -> WorkReport:
    notices: list[str] = []
    with caller.services.project(project_id) as project:
        documents = read_uploads(caller, work.uploads, notices.append)
        caller.quota.check_size(sum(len(document.text) for document in documents))
        report = offline.import_work(
            project, work.member, documents, by_model=work.by_model, replacing=work.replacing
        )
    return WorkReport(report.imported, report.notices + notices)


@needs_no_room
def download_texts(caller: Caller, project_id: str, member: str, format: str) -> Exported:
    format_function(format, "writer")
    with caller.services.project(project_id) as project:
        documents = offline.texts_to_do(project, member)
        name = f"{project.settings.name} for {member}"
    path, address = new_download(caller, name, FORMATS[format].suffixes[0])
    notices: list[str] = []
    write(documents, path, format, notify=notices.append)
    return Exported(download=address, documents=len(documents), notices=notices)


CALLS: Calls = [
    *(team_overview, invite, withdraw_invitation, set_role, remove_member),
    *(share_out, hand_on, change_rules, import_work, download_texts),
]
