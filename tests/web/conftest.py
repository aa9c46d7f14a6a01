from urllib.parse import urlsplit
from uuid import uuid4

import pytest

from bioner_core.curation.workspace import Workspace
from tests import ncbi
from tests.curation.helpers import add
from tests.local_server import serving
from tests.web.driving import Server, chromium, open_curate


@pytest.fixture(scope="package")
def ncbi_service():
    with serving(ncbi.answer) as service:
        yield service


@pytest.fixture(scope="package")
def server(tmp_path_factory, ncbi_service):
    with Server(tmp_path_factory.mktemp("served"), BIONER_EUTILS_URL=ncbi_service.url) as running:
        yield running


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def expected_hosts():
    return []


@pytest.fixture
def page(browser, expected_hosts):
    """Fails the test if a script fails, or if the page asks anything of another host."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 900}), []
    context.on("weberror", lambda error: faults.append(error.error.stack))
    allowed = (None, "127.0.0.1", *expected_hosts)
    context.on(
        "request",
        lambda request: urlsplit(request.url).hostname in allowed or faults.append(request.url),
    )
    for host in expected_hosts:
        context.route(f"https://{host}/**", lambda route: route.abort())
    yield context.new_page()
    context.close()
    assert not faults


@pytest.fixture
def curate(server, page):
    """Opens the editor on a new project with these documents, and gives the project."""

    def start(*documents, on=server):
        with Workspace(on.home).create(uuid4().hex[:8], model="") as project:
            add(project, *documents)
        open_curate(page, on, project.id, after_example=on is not server)
        return project

    return start
