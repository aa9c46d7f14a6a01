import pytest

from bioner_core.curation.workspace import Workspace


@pytest.fixture
def project():
    with Workspace().create("Test", model="") as opened:
        yield opened
