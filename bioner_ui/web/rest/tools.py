"""The REST API's operations, as endpoints of Gradio and so as MCP tools. Tagging is in tag/api.py.

Gradio makes each tool's description from its docstring.
"""

import io
from typing import Any, TypeVar

from gradio.events import api as api_endpoint
from pydantic import BaseModel, ValidationError
from pydantic_core import to_jsonable_python

from bioner_core.errors import InputError
from bioner_ui.web.caller import Caller, handler
from bioner_ui.web.hosting.fair_use import MAX_HEAVY_REQUESTS
from bioner_ui.web.rest import operations, shapes
from bioner_ui.web.tag.api import as_answer, tag, tag_many

Request = TypeVar("Request", bound=BaseModel)
_CALLS_AT_ONCE = MAX_HEAVY_REQUESTS + 4


@handler
def analyse(
    caller: Caller, text: str, model: str = "default", relation_model: str = "associations"
) -> dict[str, Any]:
    """Find a text's biomedical entities, with their concept ids, negation and relations.

    Args:
        text: The text, such as an abstract.
        model: The model that finds mentions.
        relation_model: The model that finds relations. Leave it empty for none.
    """
    fields = {"text": text, "model": model, "relate": relation_model, "link": True, "qualify": True}
    return _json(caller, operations.tag(caller, _request(shapes.TagRequest, **fields)))


@handler
def link(caller: Caller, documents: list[dict[str, Any]]) -> dict[str, Any]:
    """Give concept ids, such as MeSH's and NCBI Gene's, to the mentions that documents have.

    Args:
        documents: Each has a `text`, and `mentions` with `start`, `end` and `type`.
    """
    return _json(caller, operations.link(caller, _request(shapes.LinkRequest, documents=documents)))


@handler
def relate(
    caller: Caller, documents: list[dict[str, Any]], model: str = "associations"
) -> dict[str, Any]:
    """Find relations among the mentions that documents have.

    Args:
        documents: Each has a `text`, and `mentions` with `start`, `end` and `type`.
        model: A relation model's name.
    """
    request = _request(shapes.RelateRequest, documents=documents, model=model)
    return _json(caller, operations.relate(caller, request))


@handler
def search_vocabulary(caller: Caller, vocabulary: str, query: str) -> dict[str, Any]:
    """List the concepts that best fit a name, with their ids.

    Args:
        vocabulary: Such as default-diseases, default-chemicals or default-genes.
        query: A name or an id.
    """
    concepts = operations.search_vocabulary(caller, str(vocabulary), str(query))
    return _json(caller, {"concepts": concepts})


@handler
def list_projects(caller: Caller) -> dict[str, Any]:
    """List the caller's curation projects."""
    return _json(caller, {"projects": operations.list_projects(caller)})


@handler
def add_to_project(
    caller: Caller, project: str, documents: list[str | dict[str, Any]]
) -> dict[str, Any]:
    """Add documents to a curation project. Any mentions in them become suggestions.

    Args:
        project: Its name or id.
        documents: Texts, or documents with an `id` and a `text`.
    """
    # A language model's mentions have no scores, and must not pass for a person's decisions.
    request = _request(shapes.AddRequest, documents=documents, mentions_are="suggestions")
    return _json(caller, operations.add_to_project(caller, str(project), request))


@handler
def export_project(caller: Caller, project: str, unfinished: bool = False) -> dict[str, Any]:
    """Give a curation project's finished documents, as JSON Lines.

    Args:
        project: Its name or id.
        unfinished: Whether to add the unfinished ones, with their suggestions marked as such.
    """
    output = io.BytesIO()
    notices = operations.export_project(
        caller, str(project), output, "jsonl", unfinished=unfinished is True
    )
    return _json(caller, {"content": output.getvalue().decode(), "notices": notices})


def _request(shape: type[Request], **fields: Any) -> Request:
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        problem = error.errors()[-1]
        raise InputError(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from None


def _json(caller: Caller, value: BaseModel | dict[str, Any]) -> dict[str, Any]:
    plain = value.model_dump(exclude_unset=True) if isinstance(value, BaseModel) else value
    record: dict[str, Any] = to_jsonable_python(plain)
    return as_answer(caller, record)


def add_endpoints() -> None:
    """To the app that is being built."""
    for endpoint in (
        *(tag, tag_many, analyse, link, relate, search_vocabulary),
        *(list_projects, add_to_project, export_project),
    ):
        # Unqueued, an MCP call arrives as itself, and not as a request from the server.
        api_endpoint(endpoint, queue=False, concurrency_limit=_CALLS_AT_ONCE, concurrency_id="api")
