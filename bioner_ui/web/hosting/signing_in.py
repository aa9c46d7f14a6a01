"""Signing in: with a password on one's own server, or with Hugging Face on a Space."""

import base64
import time
from contextlib import suppress
from html import escape
from pathlib import Path
from string import Template
from typing import NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from bioner_ui.users import SESSION_SECONDS, TOKEN_PREFIX, Users
from bioner_ui.web.hosting.fair_use import BusyError, Rate
from bioner_ui.web.hosting.mode import Hosting, listed_on_hub

_COOKIE = "bioner-user"
_TRIES = Rate("There have been too many tries.")
_TRIES_A_MINUTE = 10


class Account(NamedTuple):
    name: str = ""
    is_listed: bool = False
    """Whether they may use this server as more than a visitor."""
    hub_token: str = ""
    is_administrator: bool = False
    by_token: bool = False


def address_of(request: Request, hosting: Hosting) -> str:
    """The client's IP address. On a Space, only a header has it, since a proxy connects."""
    forwarded = request.headers.get("x-forwarded-for", "") if hosting.on_space else ""
    return forwarded.partition(",")[0][:50] or (request.client.host if request.client else "")


def cookie_flags(request: Request, hosting: Hosting) -> str:
    if hosting.on_space:
        # A Space is shown in another site's frame, where only such a cookie is kept.
        return "Path=/; HttpOnly; Secure; SameSite=None; Partitioned"
    flags = "Path=/; HttpOnly; SameSite=Lax"
    return f"{flags}; Secure" if request.url.scheme == "https" else flags


def bearer_token(request: Request) -> str:
    """Only one of ours. A client of a Space may send its Hugging Face token in the same header."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    is_ours = scheme.lower() == "bearer" and token.strip().startswith(TOKEN_PREFIX)
    return token.strip() if is_ours else ""


def _account_of_token(token: str, hosting: Hosting) -> Account:
    """It has whatever rights its owner has now."""
    users = Users()
    name = users.owner_of_token(token)
    if name and hosting.logins == "hub":
        is_administrator = listed_on_hub(name)
        is_listed = is_administrator or users.is_hub_member(name)
    else:
        is_administrator, is_listed = users.is_administrator(name), name in users.names()
    return Account(name, is_listed, is_administrator=is_administrator, by_token=True)


async def account_of(request: Request, hosting: Hosting) -> Account:
    if hosting.logins and (token := bearer_token(request)):
        return _account_of_token(token, hosting)
    if hosting.logins == "hub":
        # Gradio's routes for OAuth leave this in a signed cookie.
        granted = request.session.get("oauth_info") or {}
        if granted.get("expires_at", 0) < time.time():
            return Account()
        name = granted["userinfo"]["preferred_username"]
        is_administrator = listed_on_hub(name)
        is_listed = is_administrator or Users().is_hub_member(name)
        return Account(name, is_listed, granted["access_token"], is_administrator)
    if hosting.logins != "passwords":
        return Account()
    users = Users()
    name = users.of_session(request.cookies.get(_COOKIE, ""))
    scheme, _, encoded = request.headers.get("authorization", "").partition(" ")
    if not name and scheme.lower() == "basic":
        with suppress(ValueError):
            claimed, _, password = base64.b64decode(encoded).decode().partition(":")
            name = claimed if await is_right_password(request, hosting, claimed, password) else ""
    return Account(name, bool(name), is_administrator=users.is_administrator(name))


async def is_right_password(request: Request, hosting: Hosting, name: str, password: str) -> bool:
    address, rate = address_of(request, hosting), _TRIES_A_MINUTE
    _TRIES.spend(address, 1, per_minute=rate, burst=rate)
    is_right = await run_in_threadpool(Users().is_password, name, password)
    if is_right:
        # Refunded, since a program sends its password with every request.
        _TRIES.spend(address, -1, per_minute=rate, burst=rate)
    return is_right


def sign_in_page(hosting: Hosting, problem: str = "", status: int = 200) -> Response:
    page = Template((Path(__file__).parent / "sign_in.html").read_text(encoding="utf-8"))
    return HTMLResponse(page.substitute(logins=hosting.logins, problem=escape(problem)), status)


async def sign_in(request: Request, hosting: Hosting) -> Response:
    """Its route and fields are Gradio's, so that `gradio_client` can sign in too."""
    async with request.form(max_files=0) as form:
        name, password = str(form.get("username", "")).strip(), str(form.get("password", ""))
    from_page = "text/html" in request.headers.get("accept", "")
    try:
        is_right = await is_right_password(request, hosting, name, password)
        problem, status = "The name or the password is wrong.", 401
    except BusyError as error:
        is_right, problem, status = False, str(error), 429
    if not is_right:
        refusal = JSONResponse({"detail": problem}, status)
        return sign_in_page(hosting, problem, status) if from_page else refusal
    response = RedirectResponse("./", 303) if from_page else JSONResponse({"success": True})
    return with_session(response, request, hosting, Users().new_session(name))


def sign_out(request: Request, hosting: Hosting) -> Response:
    if hosting.logins == "hub":
        request.session.clear()
    return with_session(RedirectResponse("./", 303), request, hosting, "")


def with_session(response: Response, request: Request, hosting: Hosting, session: str) -> Response:
    flags = f"Max-Age={SESSION_SECONDS if session else 0}; {cookie_flags(request, hosting)}"
    response.headers.append("set-cookie", f"{_COOKIE}={session}; {flags}")
    return response
