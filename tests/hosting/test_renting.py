import json

import pytest
import tomli_w
from playwright.sync_api import expect

import bioner_core
from bioner_core.learning.jobs.local import LocalRunner
from bioner_core.learning.jobs.queue import JobQueue
from tests import toy
from tests.hosting.hub import TOKEN, USER
from tests.jobs.helpers import ended, job_of, step_of, wait_for
from tests.web.driving import Server, press


@pytest.fixture
def recipe_file(tiny_base, tmp_path):
    def write(**changes):
        recipe = toy.recipe(tiny_base, toy.write_corpus(tmp_path / "toy.jsonl"), **changes)
        table = recipe.model_dump(mode="json", exclude_unset=True, exclude_none=True)
        (path := tmp_path / "toy.toml").write_text(tomli_w.dumps(table))
        return path

    return write


def assert_no_token(hub, home):
    stored = [path for path in (*home.rglob("*"), *hub.folder.rglob("*")) if path.is_file()]
    assert [path for path in stored if TOKEN.encode() in path.read_bytes()] == []
    assert TOKEN not in json.dumps([job.spec for job in hub.jobs])


@pytest.mark.slow
def test_a_gpu_is_rented_from_the_page_and_its_model_comes_back(
    hub, page, private_home, recipe_file
):
    with Server(private_home, **hub.environment()) as server:
        page.goto(server.url)
        page.get_by_role("tab", name="Train").click()
        press(tab := page.locator("#train"), "Any recipe")
        # The first form imports torch.
        tab.get_by_label("New model's name").wait_for(timeout=240_000)
        tab.locator("select").first.select_option("")
        tab.get_by_label("Recipe file", exact=True).set_input_files(recipe_file(name="rented"))
        expect(tab.get_by_label("New model's name")).to_have_value("rented")
        tab.get_by_label("Where it runs").select_option("rented")
        for token, shown in (("hf_wrong", "wrong or has expired"), (TOKEN, "US$0.60 an hour")):
            tab.get_by_label("Hugging Face token").fill(token)
            page.keyboard.press("Tab")
            expect(tab).to_contain_text(shown)
        tab.get_by_label("Time limit").fill("2")
        press(tab, "Check the data and start…")
        for words in ("at most US$1.20", f"The account {USER} pays", "toy.jsonl"):
            expect(tab.locator("dialog")).to_contain_text(words)
        assert (hub.jobs, hub.buckets()) == ([], [])
        press(tab, "Rent it")
        expect(tab.locator(".verdict")).to_contain_text("saved as rented", timeout=240_000)
        expect(tab.locator(".plot svg").first).to_be_visible()
        expect(tab.locator(".log")).to_contain_text("Step ")
        assert TOKEN not in page.evaluate("JSON.stringify(localStorage)")
        cheaper = {"launch": {"hardware": "t4-small"}, "token": TOKEN, "agreed_usd": 0.5}
        assert "price has changed" in server.call("start", tab="train", **cheaper)["error"]
    ((spec, *_),) = [vars(job).values() for job in hub.jobs]
    assert (spec["flavor"], spec["timeoutSeconds"]) == ("t4-small", 7200)
    assert bioner_core.load("rented").tag(toy.documents(3))[0].mentions
    assert hub.buckets() == []
    assert_no_token(hub, private_home)


@pytest.mark.slow
def test_a_rented_job_is_refound_cancelled_and_resumed_from_its_checkpoint(
    hub, on_hub, private_home, recipe_file
):
    queue = JobQueue()
    adding = ["jobs", "add", recipe_file(epochs=5000, checkpoint_seconds=0), "--rent", "t4-small"]
    refused = on_hub(*adding, typed="n\n")
    assert ("at most US$0.60" in refused.stderr, queue.jobs()) == (True, [])
    job_id = int(on_hub(*adding, "--yes").stdout)
    wait_for(lambda: step_of(queue, job_id))

    LocalRunner().stop(queue.folder(job_id))
    assert job_of(queue, job_id).status == "interrupted"
    on_hub("jobs", "resume", job_id, "--yes")
    wait_for(lambda: queue.log(job_id, max_bytes=None).count("Following") == 2)
    assert "wrong or has expired" in on_hub("jobs", "cancel", job_id, HF_TOKEN="hf_no").stderr
    assert (len(hub.jobs), job_of(queue, job_id).status) == (1, "running")
    on_hub("jobs", "cancel", job_id)
    assert (hub.jobs[0].ended["stage"], job_of(queue, job_id).status) == ("CANCELED", "cancelled")

    on_hub("jobs", "resume", job_id, "--yes")
    wait_for(lambda: len(hub.jobs) == 2 and "Resuming at step" in hub.jobs[1].log.read_text())
    hub.end(1, "ERROR", "Job timeout")
    assert "Job timeout" in ended(queue, job_id).failure
    assert_no_token(hub, private_home)
    on_hub("jobs", "delete", job_id)
    assert (hub.buckets(), queue.jobs()) == ([], [])


@pytest.mark.slow
def test_a_failure_there_is_explained_here(on_hub, recipe_file, tmp_path):
    recipe = recipe_file()
    (tmp_path / "toy.jsonl").write_text(
        '{"text": "Gout.", "mentions": [{"start": 0, "end": 99, "type": "X"}]}'
    )
    job = ended(
        JobQueue(), int(on_hub("jobs", "add", recipe, "--rent", "cpu-basic", "--yes").stdout)
    )
    assert (job.status, "toy.jsonl, line 1" in job.failure) == ("failed", True)


@pytest.mark.slow
def test_a_model_is_pushed_in_private_and_loaded_back(hub, on_hub, tiny_model):
    name = on_hub("models", tiny_model, "--push", "toy").stdout.strip()
    assert (name, hub.repos[f"{USER}/toy"].private) == (f"hf:{USER}/toy", True)
    text = toy.documents(1)[0].text
    tagged = json.loads(on_hub("tag", "--model", name, "--text", text).stdout)
    (expected,) = bioner_core.load(tiny_model).tag(text)
    assert (
        [mention["text"] for mention in tagged["mentions"]]
        == [mention.text for mention in expected.mentions]
        != []
    )
    hub.repos[f"{USER}/toy"].private = False
    assert "is public" in on_hub("models", tiny_model, "--push", "toy").stderr
