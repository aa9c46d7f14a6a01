import gc
import os
from functools import partial
from pathlib import Path

# Before any library reads it: no test may reach the Hub.
os.environ["HF_HUB_OFFLINE"] = "1"
# Tiny models are slower on several threads, above all when tests run side by side.
os.environ["OMP_NUM_THREADS"] = "1"
# By default, the collector would walk all of PyTorch and Gradio again and again.
gc.set_threshold(50_000, 20, 20)

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

import bioner_core
from tests import toy, toy_chat

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.register_profile("quick", settings.get_profile("seeded"), max_examples=25)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keeps a file's tests on one worker, and with them all that share the app's server."""
    for item in items:
        shares_server = "server" in item.fixturenames and not item.get_closest_marker("slow")
        group = "server" if shares_server else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test reads or writes the user's own projects, models or corpora."""
    home = tmp_path / "bioner-home"
    monkeypatch.setenv("BIONER_HOME", str(home))
    monkeypatch.delenv("BIONER_CORPORA", raising=False)
    for name in ("SPACE_ID", "BIONER_PUBLIC", "BIONER_SNAPSHOTS", "HF_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    return home


@pytest.fixture(scope="session")
def made_once(tmp_path_factory):
    """Gives the path that `make(home)` returns. Only the first worker to ask for it makes it."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent

    def path_of(name, make):
        home, record = shared / name, shared / f"{name}.path"
        with FileLock(shared / f"{name}.lock"), pytest.MonkeyPatch.context() as patch:
            if not record.exists():
                home.mkdir(exist_ok=True)
                patch.setenv("BIONER_HOME", str(home))
                record.write_bytes(bytes(make(home)))
        return Path(os.fsdecode(record.read_bytes()))

    return path_of


@pytest.fixture(scope="session")
def default():
    return bioner_core.load("default")


@pytest.fixture(scope="session")
def tiny_base(made_once):
    """An untrained BERT, as the Hub would give it."""
    return made_once("tiny-base", toy.save_bert)


@pytest.fixture(scope="session")
def tiny_model(tiny_base, made_once):
    """A real token model that knows the toy chemicals and diseases."""
    return made_once(
        "token",
        lambda home: toy.train(tiny_base, toy.write_corpus(home / "toy.jsonl"), name="tiny"),
    )


@pytest.fixture(scope="session")
def tiny_sru(tiny_base, made_once):
    return made_once("sru", partial(toy.train_sru, tiny_base))


@pytest.fixture(scope="session")
def tiny_zero_shot(tiny_base, made_once):
    """It tells the two toy types apart by their descriptions."""
    return made_once("zero-shot", partial(toy.train_zero_shot, tiny_base))


@pytest.fixture(scope="session")
def tiny_chat(made_once):
    """An untrained chat model, as the Hub would give it."""
    return made_once("tiny-chat", toy_chat.save_chat)


@pytest.fixture(scope="session")
def tiny_llm(tiny_chat, made_once):
    """A real adapter, which knows a few sentences by heart."""
    return made_once("llm", partial(toy_chat.train_llm, tiny_chat))


@pytest.fixture(scope="session")
def tiny_selector(made_once):
    return made_once("selector", toy_chat.train_selector)


@pytest.fixture
def bioner(capfd):
    """Runs the command line in this process. Gives its exit status, output and errors."""
    from bioner_ui.cli import main

    def run(*arguments):
        try:
            main([str(argument) for argument in arguments])
            status = 0
        except SystemExit as exit:
            status = exit.code
        return status, *capfd.readouterr()

    return run
