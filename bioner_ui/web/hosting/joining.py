"""The page that an invitation's link opens. There someone gets an account, and joins a project."""

from dataclasses import dataclass
from html import escape
from pathlib import Path
from string import Template
from urllib.parse import urlencode

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from bioner_core.curation.access import OWNER, NoProjectError
from bioner_core.curation.team import invitations
from bioner_core.curation.team.invitations import InvitationError
from bioner_core.curation.team.members import members
from bioner_core.curation.workspace import Workspace
from bioner_core.errors import BionerError
from bioner_ui.users import MIN_PASSWORD_CHARS, NameTakenError, Users
from bioner_ui.web.hosting import signing_in
from bioner_ui.web.hosting.mode import Hosting

JOIN_PATH = "/join"


@dataclass(frozen=True, slots=True)
class _Offer:
    token: str
    project: str
    role: str


async def answer(request: Request, hosting: Hosting, account: signing_in.Account) -> Response:
    """Only a POST changes anything, so a mail program that previews the link uses nothing up."""
    try:
        offer = await run_in_threadpool(_offer_of, request.query_params.get("invitation", ""))
    except BionerError as error:
        return _page(None, "closed", problem=str(error), status=404)
    form_kind = "signed-in" if account.name else hosting.logins
    if request.method != "POST" or form_kind == "hub":
        return _page(offer, form_kind, name=account.name)
    name, new_password = account.name, None
    try:
        if not name:
            async with request.form(max_files=0) as form:
                name, password = (
                    str(form.get("username", "")).strip(),
                    str(form.get("password", "")),
                )
            if name not in Users().names():
                new_password = password
            elif not await signing_in.is_right_password(request, hosting, name, password):
                raise NameTakenError(name)
        await run_in_threadpool(_join, offer.token, name, new_password, hosting)
    except BionerError as error:
        return _page(offer, form_kind, name=name, problem=str(error), status=400)
    joined = urlencode({"project": invitations.project_id_in(offer.token)})
    response = RedirectResponse(f"./?{joined}", 303)
    if account.name:
        return response
    return signing_in.with_session(response, request, hosting, Users().new_session(name))


def _offer_of(token: str) -> _Offer:
    try:
        with Workspace().project(invitations.project_id_in(token)) as project:
            role = invitations.find_invitation(project, token).role
            return _Offer(token, project.settings.name, role)
    except NoProjectError:
        raise InvitationError from None


def _join(token: str, name: str, new_password: str | None, hosting: Hosting) -> None:
    """If the account cannot be made, the invitation is not used up."""
    if new_password is not None and name.casefold() in _names_in_projects():
        raise NameTakenError(name)
    with Workspace().project(invitations.project_id_in(token)) as project, project.transaction():
        invitations.accept(project, token, name)
        if new_password is not None:
            Users().register(name, new_password)
        elif hosting.logins == "hub":
            Users().admit_from_hub(name)


def _names_in_projects() -> set[str]:
    """A new account with the name of a removed one would inherit its projects and its work."""
    workspace, names = Workspace(), {OWNER}
    for listing in workspace.projects(lambda notice: None):
        with workspace.project(listing.id) as project:
            team = members(project)
        names.update(member.name.casefold() for member in team if member.kind == "account")
    return names


def _page(
    offer: _Offer | None, form_kind: str, *, name: str = "", problem: str = "", status: int = 200
) -> Response:
    back_here = f"/{invitations.join_address(offer.token)}" if offer else "/"
    values = {
        "form_kind": form_kind,
        "heading": f"Join “{offer.project}”" if offer else "BioNER Workbench",
        "role": offer.role if offer else "",
        "name": name,
        "problem": problem,
        "min_password_chars": str(MIN_PASSWORD_CHARS),
        "hub_address": f"login/huggingface?{urlencode({'_target_url': back_here})}",
    }
    page = Template((Path(__file__).parent / "join.html").read_text(encoding="utf-8"))
    html = page.substitute({key: escape(value) for key, value in values.items()})
    # The address holds the invitation's secret.
    return HTMLResponse(
        html, status, {"referrer-policy": "no-referrer", "cache-control": "no-store"}
    )
