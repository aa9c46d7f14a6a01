from uuid import uuid4

import pytest

from bioner_core.curation.workspace import Workspace
from tests import ncbi
from tests.curation.helpers import add
from tests.local_server import serving
from tests.web.driving import Server, chromium, open_curate
from tests.web.windows import App, Window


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


@pytest.fixture(scope="package")
def spare_windows():
    """Holds the window that tests share, while none is using it."""
    return []


@pytest.fixture
def page(request, browser, expected_hosts):
    """Fails the test if a script fails, or if the page asks anything of another host.

    It is new and blank, unless the test uses `app`.
    """
    is_shared = "app" in request.fixturenames
    spares = request.getfixturevalue("spare_windows") if is_shared else []
    window = spares.pop() if spares else Window(browser, expected_hosts)
    server = request.getfixturevalue("server") if is_shared else None
    failures = request.session.testsfailed
    yield window.page
    has_passed = request.session.testsfailed == failures and not window.faults
    if is_shared and has_passed and window.shows(server):
        window.tidy()
        spares.append(window)
    else:
        window.context.close()
    assert not window.faults


@pytest.fixture
def app(server, page):
    """Opens tabs with no reload. A test that leaves the page unfit for others must close it."""
    return App(page, server)


@pytest.fixture
def curate(server, page, app):
    """Opens the editor on a new project with these documents, and gives the project."""

    def start(*documents, on=server):
        with Workspace(on.home).create(uuid4().hex[:8], model="") as project:
            add(project, *documents)
        if on is server:
            app.open_project(project.id)
        else:
            open_curate(page, on, project.id, after_example=True)
        return project

    return start
