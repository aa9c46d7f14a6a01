"""Every request passes here first. It learns who is calling, and refuses what they may not do."""

import hashlib
import re
import secrets
from collections.abc import Callable
from functools import partial

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bioner_core.errors import BionerError
from bioner_core.limits import Limits
from bioner_ui.web.caller import Caller
from bioner_ui.web.hosting import joining, signing_in, visitor_requests
from bioner_ui.web.hosting.fair_use import BusyError
from bioner_ui.web.hosting.mode import LOOPBACK, Hosting
from bioner_ui.web.hosting.visitor_requests import MAX_BODY_BYTES, UPLOAD_PATH, Claims, check_file
from bioner_ui.web.hosting.visitors import Visitor, visitors_limits
from bioner_ui.web.identity import Identity

_COOKIE = "bioner-visitor"
# Gradio asks itself for the last of these as it starts.
_BEFORE_SIGNING_IN = re.compile(
    r"/(login/\w+|bioner/static/(sign_in|font)\.css|static/fonts/IBMPlexSans/[\w-]+\.woff2"
    r"|api/v1/health|gradio_api/startup-events)"
)
_WITH_JSON = re.compile(r"/gradio_api/(?!upload$).*")
_NEW_EVENT = re.compile(rb'\{"event_id":\s*"(\w+)"\}')
_CHALLENGE = {"www-authenticate": "Bearer"}
_READING = ("GET", "HEAD")


class Gate:
    def __init__(self, app: ASGIApp, hosting: Hosting) -> None:
        self._app, self._hosting, self._claims = app, hosting, Claims()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close"})
        try:
            app = await self._admit(Request(scope, receive))
        except HTTPException as error:
            app = JSONResponse({"detail": error.detail}, error.status_code, error.headers)
        except BionerError as error:
            app = JSONResponse({"detail": str(error)}, 429 if isinstance(error, BusyError) else 403)
        return await app(scope, receive, send)

    async def _admit(self, request: Request) -> ASGIApp:
        """Returns the app or the ready response that is to answer the request."""
        hosting, path = self._hosting, request.scope["path"]
        if hosting.is_personal:
            # With no login, any page that the owner has open could otherwise act as them.
            from_elsewhere = request.headers.get("sec-fetch-site") == "cross-site"
            if from_elsewhere and request.method not in _READING:
                raise HTTPException(403, "Another site's page may not use this app.")
            # Another site can point its own name at this machine, and then counts as the same.
            if request.url.hostname not in LOOPBACK:
                raise HTTPException(
                    403, "Open this app at localhost, or add a login with `bioner users add NAME`."
                )
            request.state.caller = Caller(hosting, by_mcp=_is_mcp(request))
            return self._app
        account = await signing_in.account_of(request, hosting)
        if (request.method, path, hosting.logins) == ("POST", "/login", "passwords"):
            _check_length(request, MAX_BODY_BYTES)
            return await signing_in.sign_in(request, hosting)
        if (request.method, path) == ("POST", "/sign-out"):
            return signing_in.sign_out(request, hosting)
        if path == "/sign-in" and hosting.logins:
            return signing_in.sign_in_page(hosting)
        if path == joining.JOIN_PATH and hosting.logins:
            _check_length(request, MAX_BODY_BYTES)
            return await joining.answer(request, hosting, account)
        if account.is_listed:
            return await self._admit_user(request, account)
        if signing_in.bearer_token(request):
            # Served as a visitor, its owner would not learn that it has been revoked.
            raise HTTPException(
                401, "That token is not valid. Make another in the app.", _CHALLENGE
            )
        if hosting.public:
            return await self._admit_visitor(request, account)
        if _BEFORE_SIGNING_IN.fullmatch(path):
            return self._app
        if path.startswith("/api/"):
            raise HTTPException(401, "Send a token: Authorization: Bearer TOKEN.", _CHALLENGE)
        if path != "/":
            raise HTTPException(401, "Sign in first.")
        problem = account.name and f"{account.name} is not on this Space's list of users."
        return signing_in.sign_in_page(hosting, problem)

    async def _admit_user(self, request: Request, account: signing_in.Account) -> ASGIApp:
        caller = request.state.caller = Caller(self._hosting, Identity(account), _is_mcp(request))
        owner = f"user {account.name}"
        if account.is_administrator:
            return await self._passed_on(request, owner, lambda path: None)
        # A member, like a visitor, can reach only the page's own routes and their own uploads.
        uploads = caller.services.uploads
        visitor_requests.check_route(request, uploads)
        if request.method == "POST":
            max_bytes = Limits.from_environment().upload_bytes
            _check_length(request, max_bytes)
            if request.scope["path"] == UPLOAD_PATH:
                return await visitor_requests.receive_uploads(request, uploads, max_bytes)
        return await self._passed_on(request, owner, partial(check_file, uploads=uploads))

    async def _admit_visitor(self, request: Request, account: signing_in.Account) -> ASGIApp:
        cookie, path = request.cookies.get(_COOKIE), request.scope["path"]
        # Hashed, since the key is in folder names that the page sees, which must hide the cookie.
        key = hashlib.sha256(cookie.encode()).hexdigest()[:32] if cookie else ""
        visitor = Visitor(key, signing_in.address_of(request, self._hosting))
        # Someone who has signed in but is not listed keeps their name, and nothing else.
        identity = Identity(signing_in.Account(account.name), visitor)
        caller = request.state.caller = Caller(self._hosting, identity, _is_mcp(request))
        uploads = visitor.uploads if key else None
        visitor_requests.check_route(request, uploads)
        if request.method == "POST":
            caller.quota.charge_request()
            is_upload = path == UPLOAD_PATH
            max_bytes = visitors_limits().upload_bytes if is_upload else MAX_BODY_BYTES
            _check_length(request, max_bytes)
            if is_upload:
                return await visitor_requests.receive_uploads(request, visitor.uploads, max_bytes)
        new_cookie = ""
        if path in ("/", "/config") and not cookie:
            flags = signing_in.cookie_flags(request, self._hosting)
            new_cookie = f"{_COOKIE}={secrets.token_hex(16)}; Max-Age=2592000; {flags}"
        return await self._passed_on(request, key, partial(check_file, uploads=uploads), new_cookie)

    async def _passed_on(
        self, request: Request, owner: str, check_path: Callable[[str], None], new_cookie: str = ""
    ) -> ASGIApp:
        """Passes the request to Gradio, if the sessions and events that it names are `owner`'s."""
        has_json = request.method == "POST" and _WITH_JSON.fullmatch(request.scope["path"])
        # Reading the body uses it up, so it is kept and replayed to Gradio.
        unread = [await request.body()] if has_json else []
        message = visitor_requests.read_message(b"".join(unread), check_path)
        self._claims.claim(owner, visitor_requests.named_ids(request, message))

        async def answer(scope: Scope, receive: Receive, send: Send) -> None:
            async def replayed() -> Message:
                return {"type": "http.request", "body": unread.pop()} if unread else await receive()

            async def watched(sent: Message) -> None:
                if new_cookie and sent["type"] == "http.response.start":
                    MutableHeaders(scope=sent).append("set-cookie", new_cookie)
                if has_json and (event := _NEW_EVENT.fullmatch(sent.get("body", b""))):
                    self._claims.claim(owner, [event[1].decode()])
                await send(sent)

            await self._app(scope, replayed, watched)

        return answer


def _is_mcp(request: Request) -> bool:
    return str(request.scope["path"]).startswith("/gradio_api/mcp")


def _check_length(request: Request, max_bytes: int) -> None:
    if "transfer-encoding" in request.headers:
        raise HTTPException(411, "The request must give its length.")
    if int(request.headers.get("content-length", 0)) > max_bytes:
        raise HTTPException(413, f"The request is over the limit of {max_bytes:,} bytes.")
