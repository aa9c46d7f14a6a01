"""Real jobs, each started through accelerate. That takes seconds, so a test checks several things."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from unittest.mock import MagicMock

import psutil
import pytest
import torch

import bioner_core
from bioner_core.errors import InputError
from bioner_core.learning.jobs import queue as queue_module
from bioner_core.learning.jobs import rented_worker
from bioner_core.learning.jobs.bundle import read_bundle
from bioner_core.learning.jobs.local import SUPERVISOR, WORKER, processes_of, start_detached
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.jobs.results import JobResult, job_result
from bioner_core.learning.jobs.supervisor import launch_command
from bioner_core.learning.jobs.worker import failure_of
from bioner_core.models.manifest import Manifest
from bioner_core.models.registry import list_models, trained_models_folder
from tests import toy
from tests.autorc.helpers import documents as related_documents
from tests.jobs.helpers import (
    Recorder,
    add_toy,
    ended,
    finish,
    job_of,
    step_of,
    store_copy,
    wait_for,
)


@pytest.fixture
def queue():
    yield (queue := JobQueue())
    for job in queue.jobs():
        queue.delete(job.id)


@pytest.fixture
def runner(monkeypatch):
    recorder = Recorder()
    monkeypatch.setattr(queue_module, "LocalRunner", lambda: recorder)
    monkeypatch.setattr(
        queue_module, "training_devices", lambda: dict.fromkeys(["cuda:0", "cuda:1", "cpu"])
    )
    return recorder


def own_models():
    return [model.name for model in list_models() if not model.bundled]


@pytest.mark.slow
def test_a_cancel_writes_a_checkpoint_and_leaves_no_process_and_a_killed_job_resumes(
    queue, tiny_base, tmp_path
):
    # No checkpoint falls due by the clock. Each evaluation reports progress.
    job = add_toy(queue, tiny_base, tmp_path, epochs=40, evaluations=40, checkpoint_seconds=1e6)
    folder, reached = queue.folder(job), wait_for(lambda: step_of(queue, job))
    running = processes_of(folder)
    assert len(running) == 3
    queue.cancel(job)
    wait_for(
        lambda: (
            not any(process.is_running() and process.status() != "zombie" for process in running)
        ),
        5,
    )
    cancelled = job_of(queue, job)
    assert (cancelled.status, own_models()) == ("cancelled", [])
    assert not queue.would_start_afresh(cancelled)

    (tmp_path / "toy.jsonl").unlink()
    queue.resume(job)
    resumed = wait_for(lambda: re.search(r"Resuming at step (\d+) of", queue.log(job)))
    next(
        process
        for process in processes_of(folder)
        if WORKER in process.cmdline() and not process.children()
    ).kill()
    assert int(resumed[1]) >= reached
    assert "stopped with no message" in ended(queue, job).failure

    queue.resume(job)
    assert ended(queue, job).status == "done"
    assert toy.mentions_found(bioner_core.load("toy"), "We saw gout after aspirin.") == [
        ("gout", "Disease"),
        ("aspirin", "Chemical"),
    ]
    with queue.store() as store:
        losses = [loss for _, loss in store.curves(job)["loss"]]
    assert losses[-1] < losses[0] / 2
    # As the first release left a job.
    shutil.rmtree(folder / "result")
    assert job_result(job_of(queue, job), folder, queue.jobs()).is_stored


@pytest.mark.skipif(sys.platform == "win32", reason="It has no limit on a file's size.")
@pytest.mark.slow
def test_a_full_disk_and_a_diverging_loss_fail_with_their_reasons(
    queue, tiny_base, tmp_path, private_home
):
    # The first job's processes may write no file as large as a checkpoint, and nor may the next's.
    script = f"""
import resource, pathlib
from bioner_core.learning.jobs.queue import JobQueue
from tests.jobs.helpers import add_toy
resource.setrlimit(resource.RLIMIT_FSIZE, (150_000, 150_000))
base, folder = {str(tiny_base)!r}, pathlib.Path({str(tmp_path)!r})
add_toy(JobQueue(), base, folder, name="full")
add_toy(JobQueue(), base, folder, name="wild", learning_rate=1e30, checkpoint_seconds=60)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert [job.status for job in queue.jobs()] == ["queued", "running"]

    # Read without `jobs`, which would start the second job itself.
    def statuses():
        with queue.store(writing=False) as store:
            return [job.status for job in store.jobs()]

    wait_for(lambda: statuses() == ["failed", "failed"])
    wild, full = queue.jobs()
    assert ("disk is full" in full.failure, "diverged" in wild.failure) == (True, True)
    assert not list(private_home.rglob("*.safetensors")) + list(private_home.rglob("*.part"))


def test_a_supervisor_behind_a_launcher_ends_the_others_and_not_itself(tmp_path):
    """On Windows, a virtual environment's python.exe starts the real one with the same arguments."""
    launcher = "import subprocess, sys; subprocess.run([sys.executable, '-c', *sys.argv[1:]])"
    supervisor = """
import pathlib, sys
from bioner_core.learning.jobs.local import LocalRunner
LocalRunner().stop(pathlib.Path(sys.argv[-1]))
print("went on")
"""
    orphan = psutil.Popen(
        [sys.executable, "-c", "input()", WORKER, tmp_path], stdin=subprocess.PIPE
    )
    command = [sys.executable, "-c", launcher, supervisor, SUPERVISOR, tmp_path]
    with orphan:
        finished = subprocess.run(command, capture_output=True, text=True, check=False)
        assert (finished.returncode, finished.stdout) == (0, "went on\n")
        assert orphan.poll() is not None


def test_on_windows_a_job_gets_a_hidden_console(tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", 0x08000000, raising=False)
    monkeypatch.setattr(subprocess, "DETACHED_PROCESS", 0x00000008, raising=False)
    monkeypatch.setattr(subprocess, "Popen", started := MagicMock())
    start_detached(SUPERVISOR, tmp_path)
    assert started.call_args.kwargs["creationflags"] == subprocess.CREATE_NO_WINDOW


def test_a_job_that_cannot_stop_is_killed_and_says_that_it_starts_afresh(
    runner, queue, bioner, tiny_base, tmp_path, monkeypatch
):
    monkeypatch.setattr(queue_module, "_CHECKPOINT_GRACE_SECONDS", 0)
    job = add_toy(queue, tiny_base, tmp_path)
    figures = {"loss": 1, "subwords_per_second": 1, "memory_bytes": 1, "dev_f1": {}}
    with queue.store() as store:
        store.report(job, step=5, steps=9, **figures)
    queue.cancel(job)
    assert (job_of(queue, job).status, runner.alive) == ("cancelled", set())
    assert "starts from the beginning" in bioner("jobs", "resume", job)[2]


@pytest.mark.parametrize("command", ["check", "add"])
@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("base=defualt", "no base model “defualt”. Did you mean “default”?"),
        ("base=nobody/nothing", "no base model “nobody/nothing”"),
        ("teachers=tokn", "no model 'tokn'"),
        ("compare_with=chemprot", "chemprot finds relations"),
        ("name=token", "called token already"),
        ("name=toy", "called toy already"),
    ],
)
def test_a_missing_model_or_a_taken_name_is_refused_before_any_training(
    runner, queue, bioner, tiny_base, tmp_path, command, setting, message
):
    add_toy(queue, tiny_base, tmp_path)
    given = ["jobs", command, "fine-tune", f"--set=data={tmp_path / 'toy.jsonl'}", "--set=name=new"]
    status, _, errors = bioner(*given, f"--set={setting}")
    assert (status, message in errors, len(queue.jobs())) == (1, True, 1)
    # An earlier job is making this one.
    assert bioner(*given, "--set=base=toy")[0] == 0


def test_a_bundled_recipe_on_the_users_data_names_no_corpus(runner, queue, bioner, tmp_path):
    bioner_core.write(related_documents(), data := tmp_path / "mine.jsonl")
    given = ["chemprot", f"--set=data={data}", "--set=name=mine"]
    assert "treats" in bioner("jobs", "check", *given)[1]
    recipe = read_bundle(queue.folder(int(bioner("jobs", "add", *given)[1])))
    assert not recipe.keys() & {"summary", "notes", "dev", "keep_out"}


def test_a_model_that_an_unfinished_job_needs_is_not_deleted(
    runner, queue, bioner, tiny_model, tmp_path
):
    for name in ("start", "rival"):
        store_copy(tiny_model, name)
    job = add_toy(queue, "start", tmp_path, compare=True, compare_with="rival")
    queue.cancel(job)
    for name in ("start", "rival"):
        assert "in use by the cancelled job toy" in bioner("models", name, "--delete")[2]
    queue.resume(job)
    finish(queue, job, tiny_model)
    assert bioner("models", "start", "--delete")[0] == 0
    assert "no base model “start”" in bioner("jobs", "rerun", job)[2]


def test_a_job_keeps_its_own_result_when_another_model_takes_the_name(
    runner, queue, bioner, tiny_model, tiny_sru, tmp_path
):
    def result():
        return job_result(job_of(queue, job), queue.folder(job), queue.jobs())

    finish(queue, job := add_toy(queue, tiny_model, tmp_path), tiny_model)
    assert result() == JobResult(Manifest.read(tiny_model), is_stored=True)
    bioner("models", "toy", "--delete")
    store_copy(tiny_sru, "toy")
    assert result() == JobResult(Manifest.read(tiny_model), is_stored=False)

    # A job of the first release kept no result, so its model is known by its recipe.
    shutil.rmtree(queue.folder(job) / "result")
    assert result() is None
    manifest = Manifest.read(stored := trained_models_folder() / "toy")
    manifest.recipe = read_bundle(queue.folder(job))
    manifest.write(stored)
    assert result() == JobResult(manifest, is_stored=True)


def test_a_failure_names_the_users_file_and_not_the_jobs_copy():
    failure = failure_of(InputError("Not JSON.", source="data/12/gold.jsonl", line=3))
    assert failure == "gold.jsonl, line 3: Not JSON."
    assert "my/data/1/x" in failure_of(InputError("Not JSON.", source="my/data/1/x"))


@pytest.mark.skipif(sys.platform == "win32", reason="Rented machines run Linux.")
def test_a_rented_gpu_that_pytorch_cannot_use_fails_before_training(tmp_path, monkeypatch, capsys):
    (driver_tool := tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'Tesla T4, 470.82'\n")
    driver_tool.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("BIONER_DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit):
        rented_worker.main(tmp_path)
    (line,) = capsys.readouterr().out.splitlines()
    assert line.startswith(rented_worker.FAILURE)
    assert "cannot use the rented GPU (Tesla T4, driver 470.82)" in line


def test_each_device_has_one_job_at_a_time_in_order(runner, queue, tiny_base):
    def statuses():
        return [job.status for job in reversed(queue.jobs())]

    for name, devices in {
        "a": [],
        "b": ["cuda:0", "cuda:1"],
        "c": ["cuda:1"],
        "d": ["cpu"],
    }.items():
        queue.add(toy.recipe(tiny_base, "biored/train", name=name), title="toy", devices=devices)
    assert statuses() == ["running", "queued", "queued", "running"]
    runner.alive.remove(queue.folder(1))
    assert statuses() == ["interrupted", "running", "queued", "running"]
    queue.resume(1)
    queue.delete(2)
    assert statuses() == ["running", "running", "running"]
    for changes, devices, message in [
        ({"name": "a"}, [], "called a already"),
        ({"name": "token"}, [], "called token already"),
        ({}, ["cuda:7"], "no device cuda:7"),
        ({}, ["cpu", "cuda:0"], "not on both"),
    ]:
        with pytest.raises(InputError, match=message):
            queue.add(
                toy.recipe(tiny_base, "biored/train", **changes), title="toy", devices=devices
            )


def test_a_downloaded_job_repeats_elsewhere_and_no_text_reaches_a_shell(
    runner, bioner, tiny_base, tmp_path, monkeypatch
):
    odd = "$(touch x); `y` \"z\"\n'''"
    corpus = toy.write_corpus(tmp_path / "a $HOME; b.jsonl", 6)
    settings = [
        f"data={corpus}",
        "name=mine",
        f"base={tiny_base}",
        "teachers=[]",
        "max_steps=1",
        f"summary={odd}",
    ]
    arguments = ["fine-tune", *(part for setting in settings for part in ("--set", setting))]
    _, counts, warnings = bioner("jobs", "check", *arguments)
    assert (counts.split()[3], "Under 20 mentions" in warnings) == ("Documents", True)
    assert bioner("jobs", "add", *arguments)[1] == "1\n"
    assert bioner("jobs", "rerun", 1)[1] == "2\n"
    assert [line.split()[:3] for line in bioner("jobs")[1].splitlines()[1:]] == [
        ["2", "mine-2", "queued"],
        ["1", "mine", "running"],
    ]
    assert not any(
        word in " ".join(launch_command(JobQueue().folder(2), ["cpu"])) for word in ("mine", "$")
    )
    bioner("jobs", "export", 2, tmp_path / "job.zip")
    corpus.unlink()
    zipfile.ZipFile(tmp_path / "job.zip").extractall(tmp_path / "elsewhere")
    monkeypatch.chdir(tmp_path / "elsewhere")
    command = (tmp_path / "elsewhere/recipe.toml").read_text().splitlines()[1].split()[2:]
    assert bioner(*command)[0] == 0
    assert bioner_core.load("mine-2").manifest.summary == odd


def test_several_gpus_are_numbered_among_the_visible_ones(tmp_path, monkeypatch):
    from accelerate.commands.config.config_args import load_config_from_file

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6,7")
    launch_command(tmp_path, ["cuda:0", "cuda:2"])
    read = load_config_from_file(str(tmp_path / "accelerate.json"))
    assert (read.distributed_type.value, read.num_processes, read.gpu_ids) == (
        "MULTI_GPU",
        2,
        "4,7",
    )
