"""The REST API's addresses and status codes."""

import io
import json
from collections.abc import Callable
from functools import partial
from textwrap import shorten
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, FastAPI, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.security import HTTPBearer

from bioner_core.curation.access import NoProjectError, RoleError
from bioner_core.databases import StorageError
from bioner_core.errors import BionerError, LimitError
from bioner_core.extras import MissingExtraError
from bioner_core.formats import FORMATS, WRITABLE
from bioner_core.release import RELEASE
from bioner_ui.web.caller import context_of, identify
from bioner_ui.web.error_messages import problem_text
from bioner_ui.web.hosting.fair_use import BusyError
from bioner_ui.web.rest import operations, shapes
from bioner_ui.web.rest.page import reference_page

REST_ROUTE = "/api/v1"
Answer = TypeVar("Answer")
_STATUS_CODES: dict[type[Exception], int] = {
    RoleError: 403,
    NoProjectError: 404,
    operations.NotFoundError: 404,
    LimitError: 413,
    BusyError: 429,
    MissingExtraError: 501,
    StorageError: 503,
    OSError: 503,
    BionerError: 400,
}
_PROBLEMS = {
    400: "The input cannot be used.",
    401: "The server has logins, and the request has no valid token.",
    403: "The caller may not do that.",
    404: "There is no such project or vocabulary.",
    413: "The request is past a limit.",
    422: "A field is missing, unknown or of the wrong kind.",
    429: "A public demo's allowance is used up for now.",
}
# Proxies refuse an answer whose headers are too long.
_MAX_NOTICES, _MAX_NOTICE_CHARS = 8, 300


class _Runner:
    """Runs an operation for the caller whom the gate has identified, under their limits."""

    def __init__(self, request: Request) -> None:
        self._caller = identify(request)

    def __call__(self, operation: Callable[..., Answer], *values: Any, **named: Any) -> Answer:
        return context_of(self._caller).run(operation, self._caller, *values, **named)


Run = Annotated[_Runner, Depends()]
_routes = APIRouter(
    responses={
        status: {"model": shapes.Problem, "description": words}
        for status, words in _PROBLEMS.items()
    },
    # The gate checks the token. This only declares it, for OpenAPI.
    dependencies=[Depends(HTTPBearer(auto_error=False))],
)
_post_for_documents = partial(_routes.post, response_model_exclude_unset=True)


@_post_for_documents("/tag")
def tag(run: Run, request: shapes.TagRequest) -> shapes.Documents:
    """Find the mentions in texts, and if asked their concept ids, negation and relations."""
    return run(operations.tag, request)


@_post_for_documents("/link")
def link(run: Run, request: shapes.LinkRequest) -> shapes.Documents:
    """Give concept ids to the mentions that documents have."""
    return run(operations.link, request)


@_post_for_documents("/relate")
def relate(run: Run, request: shapes.RelateRequest) -> shapes.Documents:
    """Find relations among the mentions that documents have."""
    return run(operations.relate, request)


@_routes.get("/models")
def list_models(run: Run) -> list[shapes.ListedModel]:
    """List the models that the caller may use."""
    return run(operations.list_models)


@_routes.get("/vocabularies")
def list_vocabularies(run: Run) -> list[shapes.ListedVocabulary]:
    """List the vocabularies."""
    return run(operations.list_vocabularies)


@_routes.get("/vocabularies/{vocabulary}/search")
def search_vocabulary(
    run: Run, vocabulary: str, q: Annotated[str, Query(description="A name or an id.")]
) -> list[shapes.FoundConcept]:
    """List the concepts that best fit a name, best first."""
    return run(operations.search_vocabulary, vocabulary, q)


@_routes.get("/projects")
def list_projects(run: Run) -> list[shapes.ListedProject]:
    """List the caller's projects."""
    return run(operations.list_projects)


@_routes.post("/projects/{project}/documents")
def add_to_project(run: Run, project: str, request: shapes.AddRequest) -> shapes.Added:
    """Add documents to a project, given by its name or id. It is for the project's managers."""
    return run(operations.add_to_project, project, request)


@_routes.get("/projects/{project}/export", response_class=Response)
def export_project(
    run: Run,
    project: str,
    format: Annotated[str, Query(description=f"One of {', '.join(WRITABLE)}.")] = "jsonl",
    unfinished: Annotated[bool, Query(description="Also what is not finished.")] = False,
) -> Response:
    """Export a project as a file. The header X-Notices lists, in JSON, what the file lacks."""
    output, format = io.BytesIO(), format.lower() or "jsonl"
    notices = run(operations.export_project, project, output, format, unfinished=unfinished)
    shortened = [shorten(notice, _MAX_NOTICE_CHARS) for notice in notices[:_MAX_NOTICES]]
    if left := len(notices) - len(shortened):
        shortened.append(f"And {left:,} more.")
    headers = {
        "content-disposition": f'attachment; filename="export{FORMATS[format].suffixes[0]}"',
        "x-notices": json.dumps(shortened),
    }
    return Response(output.getvalue(), media_type="application/octet-stream", headers=headers)


def _refusal(request: Request, error: Exception) -> Response:
    codes = (code for kind, code in _STATUS_CODES.items() if isinstance(error, kind))
    return JSONResponse({"detail": problem_text(error)}, next(codes, 500))


def _invalid(request: Request, error: Exception) -> Response:
    """FastAPI's own answer is a list, and quotes the input however long it is."""
    assert isinstance(error, RequestValidationError)
    problem = error.errors()[-1]
    detail = f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}."
    if request.method == "POST" and "json" not in request.headers.get("content-type", ""):
        detail = "Send JSON, with the header Content-Type: application/json."
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, 422)


def rest_app() -> FastAPI:
    # FastAPI's own pages would load their scripts from another site.
    app = FastAPI(title="BioNER Workbench", version=RELEASE, docs_url=None, redoc_url=None)
    app.include_router(_routes)
    for kind in (BionerError, OSError, Exception):
        app.add_exception_handler(kind, _refusal)
    app.add_exception_handler(RequestValidationError, _invalid)

    @app.get("/health")
    async def health() -> shapes.Health:
        """Say that the server is up. It needs no token."""
        return shapes.Health(status="ok", release=RELEASE)

    @app.get("/docs", include_in_schema=False)
    def docs(request: Request) -> HTMLResponse:
        address = str(request.url.replace(query="")).removesuffix("/docs")
        needs_token = identify(request).identity.account.is_listed
        return HTMLResponse(reference_page(app.openapi(), address, needs_token=needs_token))

    return app
