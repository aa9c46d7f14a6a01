import os
import subprocess
import sys
from contextlib import suppress
from tempfile import TemporaryDirectory
from uuid import uuid4

import psutil
import pytest

import bioner_core
from tests.bulk.helpers import in_one_process, joined, shards, start, wait_for, write_inputs

pytestmark = pytest.mark.slow


@pytest.fixture
def settings():
    """Ray's sockets need a shorter path than pytest's folders have."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        environment = {
            "RAY_TMPDIR": folder,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": uuid4().hex,
        }
        yield os.environ | environment | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}


@pytest.fixture
def cluster(settings):
    command = [sys.executable, "-m", "tests.bulk.ray_cluster"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=settings, **pipes) as process:
        settings["RAY_ADDRESS"] = process.stdout.readline().strip()
        assert settings["RAY_ADDRESS"].startswith("127.0.0.1:")
        yield process


def below(process, named):
    processes = []
    for child in psutil.Process(process.pid).children(recursive=True):
        with suppress(psutil.Error):
            if named in " ".join(child.cmdline()):
                processes.append(child)
    return processes


def test_two_nodes_give_the_single_process_output_though_a_worker_is_killed(
    bioner, tmp_path, tiny_model, cluster, settings
):
    inputs, out = write_inputs(tmp_path / "in", 4500), tmp_path / "out"
    options = ["--model", tiny_model, "-o", f"{out}/", "--engine", "ray", "--shard-size", 5]
    process = start(inputs, *options, env=settings)
    # A node's workers are its raylet's children.
    wait_for(
        lambda: len({worker.ppid() for worker in below(cluster, "ray::MapWorker")}) == 2, process
    )
    wait_for(lambda: shards(out), process)
    wait_for(lambda: below(cluster, "(_Actor)).submit"), process)[0].kill()
    # Of 900, so there was work left.
    assert len(shards(out)) < 800
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    assert joined(out) == in_one_process(bioner, inputs, tiny_model)
    assert not list(out.rglob("*.part"))


def test_without_a_cluster_a_private_one_writes_parquet_and_the_report(
    tmp_path, tiny_model, settings
):
    inputs, out = write_inputs(tmp_path / "in"), tmp_path / "out"
    expected = bioner_core.load(tiny_model).tag(bioner_core.read(inputs))
    (inputs / "z.jsonl").write_text("{")
    options = ["--model", tiny_model, "-o", f"{out}/", "--engine", "ray", "--to", "parquet"]
    process = start(inputs, *options, "--workers", 1, env=settings | {"RAY_ADDRESS": "local"})
    (raylet,) = wait_for(lambda: below(process, "--raylet_socket_name"), process)
    assert "--node_ip_address=127.0.0.1" in raylet.cmdline()
    # It would ask the clouds' metadata addresses.
    assert not below(process, "dashboard.py")
    errors = process.communicate()[1]
    assert "Documents tagged: 60," in errors
    assert bioner_core.read(out) == expected
    assert "z.jsonl, line 1" in (out / "_report.log").read_text()
