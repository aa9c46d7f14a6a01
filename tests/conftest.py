import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test reads or writes the user's own projects, models or corpora."""
    home = tmp_path / "bioner-home"
    monkeypatch.setenv("BIONER_HOME", str(home))
    monkeypatch.delenv("BIONER_CORPORA", raising=False)
    return home
