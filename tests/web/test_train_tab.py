import gzip
import json
import re
import shutil

import pytest
from playwright.sync_api import expect

import bioner_core
from bioner_core import paths
from bioner_core.curation.workspace import Workspace
from bioner_core.learning.jobs import queue as queue_module
from bioner_core.learning.jobs.queue import JobQueue
from bioner_core.learning.recipe import load_recipe
from bioner_core.models.packing import delete_model
from bioner_core.models.registry import find_model
from tests import toy
from tests.curation.helpers import add
from tests.jobs.helpers import Recorder, finish, step_of, store_copy, wait_for
from tests.web.driving import (
    Server,
    click_on,
    marks,
    open_curate,
    press,
    wait_until_saved,
)

JOB_MS = 240_000


@pytest.mark.slow
def test_correct_train_outlast_the_server_adopt_and_tag(page, tiny_model, private_home):
    # The project's finished documents call each disease a species, and the model does not.
    finished = toy.documents(70, seed=2)
    for document in finished:
        document.labelled_types = ["Chemical", "Disease", "Species"]
        for mention in (mention for mention in document.mentions if mention.type == "Disease"):
            mention.type = "Species"
    private_home.mkdir()
    with Workspace().create("Fevers", model=str(tiny_model)) as project:
        add(project, "We saw fever after aspirin.", "We saw fever after metformin.")
        add(project, *finished, mentions_are="finished")
    tab, queue = page.locator("#train"), JobQueue()
    with Server(private_home) as server:
        open_curate(page, server, project.id, after_example=True)
        expect(page.locator("#curate .marked-text mark")).to_have_text(["fever", "aspirin"])
        click_on(page, 8)
        page.keyboard.press("4")
        page.keyboard.press("f")
        expect(page.locator("#curate .marked-text")).to_contain_text("metformin")
        wait_until_saved(page)

        page.get_by_role("tab", name="Train").click()
        expect(tab).to_contain_text("71 of 72 documents finished")
        press(tab, "Any recipe")
        # The first form imports torch.
        tab.get_by_label("Base model").wait_for(timeout=JOB_MS)
        tab.get_by_label("Data", exact=False).first.select_option(f"project_id:{project.id}")
        tab.get_by_label("Base model").fill(str(tiny_model))
        tab.get_by_text("Training settings").click()
        for key, value in {
            "epochs": 12,
            "batch_subwords": 200,
            "learning_rate": 5e-3,
            "head_learning_rate": 0.1,
            "checkpoint_seconds": 0.3,
        }.items():
            tab.locator(".settings label").filter(has=page.get_by_text(key, exact=True)).locator(
                "input"
            ).fill(str(value))
        tab.get_by_label("New model's name").fill("a; b")
        press(tab, "Check the data and start…")
        expect(tab.locator(".messages.error")).to_contain_text("“name”")
        tab.get_by_label("New model's name").fill("token")
        press(tab, "Check the data and start…")
        expect(tab.locator(".messages.error")).to_contain_text("called token already")
        tab.get_by_label("New model's name").fill("fevers")
        press(tab, "Check the data and start…")
        expect(tab.locator("dialog")).to_contain_text("Species")
        press(tab, "Start")
        wait_for(lambda: queue.jobs() and step_of(queue, 1))
        page.goto(f"{server.url}/config")

    with server:
        page.goto(server.url)
        page.get_by_role("tab", name="Train").click()
        expect(tab.locator(".verdict")).to_have_text("The new model is better.", timeout=JOB_MS)
        expect(tab.locator(".plot .js-line")).to_have_count(2)
        press(tab, "Adopt it in “Fevers”")
        expect(tab.get_by_role("button", name="Go back to")).to_be_visible()
        page.get_by_role("tab", name="Curate").click()
        expect(page.locator("#curate .marked-text mark").first).to_have_attribute(
            "data-label", "Species"
        )
        assert marks(page)[1][:2] == ("metformin", "Chemical")

        page.get_by_role("tab", name="Train").click()
        press(tab, "Models")
        tab.locator("summary", has_text="fevers").click()
        expect(tab.locator("details[open]")).to_contain_text("Before and after")
        press(tab, "Delete…")
        press(tab, "Delete")
        expect(tab.locator("dialog")).to_contain_text("in use by the project “Fevers”")
        assert "fevers" in server.call("list_projects")["result"]["models"]
        page.goto(f"{server.url}/config")
    assert toy.mentions_found(bioner_core.load("fevers"), "We saw fever after aspirin.")[0] == (
        "fever",
        "Species",
    )


def setting(page, key):
    row = page.locator("#train .settings label", has=page.get_by_text(key, exact=True))
    return row.locator("input, select")


@pytest.mark.slow
def test_a_finished_job_offers_only_what_its_own_model_can_do(
    page, tiny_model, private_home, tmp_path, monkeypatch
):
    monkeypatch.setattr(queue_module, "LocalRunner", Recorder)
    queue, corpus = JobQueue(), toy.write_corpus(tmp_path / "gold.jsonl", 3)
    private_home.mkdir()
    with Workspace().create("Fevers", model="default") as project:
        for name, model in [("gone", tiny_model), ("start", "few-shot"), ("acts", "chemprot")]:
            recipe = toy.recipe("token", corpus, name=name)
            finish(queue, queue.add(recipe, title="toy", project=project.id), find_model(model))
    delete_model("gone", [])
    store_copy(find_model("chemprot"), "gone")
    tab = page.locator("#train")
    with Server(private_home) as server:
        page.goto(server.url)
        page.get_by_role("tab", name="Train").click()
        expect(tab.locator(".heading")).to_contain_text("Base: token. Data: gold.jsonl.")
        press(tab, "Adopt it as the relation model in “Fevers”")
        expect(tab).to_contain_text("Its model: default. Its relation model: acts")
        expect(tab.get_by_role("button", name="Go back to no relation model")).to_be_visible()
        for name, words in [("start", "saved as start"), ("gone", "has been deleted")]:
            tab.locator(".job button", has_text=name).click()
            expect(tab.locator(".outcome")).to_contain_text(words)
            expect(tab.locator(".outcome button")).to_have_count(0)
        expect(tab.locator(".outcome")).to_contain_text("toy.jsonl")
        page.goto(f"{server.url}/config")


def test_a_search_is_seen_to_finish_and_its_architecture_keeps_its_task_on_other_data(page, server):
    record = gzip.decompress(paths.bundled("assets/runs/span-search.jsonl.gz").read_bytes())
    (running := server.home / "runs" / "search").mkdir(parents=True)
    (running / "record.jsonl").write_bytes(record)
    page.goto(server.url)
    page.get_by_role("tab", name="Architectures").click()
    tab = page.locator("#architectures")
    tab.get_by_label("Run").select_option(label="Yours, unfinished: span-search")
    expect(tab).to_contain_text("This run has not finished.")
    (server.home / "models").mkdir(exist_ok=True)
    finished = running.rename(server.home / "models" / "span-search")
    expect(tab.get_by_label("Run").locator("option:checked")).to_have_text("Yours: span-search")
    expect(tab).not_to_contain_text("This run has not finished.")

    tab.locator(".sides").get_by_role("button", name="Edit").click()
    expect(tab.locator(".diagram")).to_contain_text("which type?")
    expect(tab.locator(".settings label", has_text="second entity")).to_have_count(0)
    shutil.rmtree(finished)
    press(tab, "Send to Train…")
    expect(setting(page, "architecture")).to_be_visible(timeout=JOB_MS)
    tab = page.locator("#train")
    expect(tab.locator("select").first).to_have_value("autorc-spans")
    assert json.loads(setting(page, "architecture").input_value())["use_e2"] is False

    tab.locator("select").first.select_option("chemprot")
    summary, kept_out = setting(page, "summary"), setting(page, "keep_out")
    expect(summary).to_have_value(load_recipe("chemprot").summary)
    tab.get_by_label("Data", exact=False).first.select_option("uploads")
    expect(summary).to_have_value("")
    expect(kept_out).to_have_value("[]")
    tab.get_by_label("Data", exact=False).first.select_option("own")
    expect(kept_out).to_have_value(re.compile("chemprot/test"))
