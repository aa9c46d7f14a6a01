import json
import re
import sys
import tomllib
from types import SimpleNamespace

import pytest
from huggingface_hub import SpaceCard
from playwright.sync_api import expect

from bioner_core.curation.workspace import Workspace
from bioner_core.models.devices import chosen_device
from bioner_ui.space import stage
from bioner_ui.web.background_tasks import settle_on_zero_gpu
from tests.hosting.hub import USER
from tests.hosting.installing import CHECKOUT, Environment, ServerElsewhere
from tests.hosting.oauth import signing_in_service
from tests.web.driving import press, wait_until_saved


@pytest.fixture(scope="module")
def space(tmp_path_factory):
    """Built in a Space's order: the requirements with no file beside them, and then the files."""
    folder = tmp_path_factory.mktemp("space")
    stage(folder / "app")
    (alone := folder / "requirements.txt").write_bytes(
        (folder / "app/requirements.txt").read_bytes()
    )
    settings = SpaceCard.load(folder / "app/README.md").data
    environment = Environment(folder / "environment")
    environment.pip("install", "--requirement", alone, f"gradio[oauth,mcp]>={settings.sdk_version}")
    command = [environment.bin / "python", settings.app_file]
    variables = {"SYSTEM": "spaces", "SPACE_ID": f"{USER}/demo", "SPACE_AUTHOR_NAME": USER}
    with (
        signing_in_service() as service,
        ServerElsewhere(
            folder / "home", command, folder=folder / "app", **variables, **service.environment
        ) as server,
    ):
        server.service = service
        yield server


@pytest.fixture
def expected_hosts():
    """Outside the Hub's frame, Gradio draws the Hub's header on a Space."""
    return ["fonts.googleapis.com", "huggingface.co"]


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    return page.locator(f"#{name.lower()}")


@pytest.mark.slow
def test_a_visitor_uses_every_tab(space, page, tmp_path):
    page.goto(space.url)
    expect(page.locator("#account")).to_contain_text("private and temporary")
    page.locator("#tag-viewer mark").first.wait_for()
    (notes := tmp_path / "notes.txt").write_text("Colchicine eased gout.")
    page.locator("#tag-files input[type=file]").set_input_files(notes)
    expect(page.locator("#tag-viewer mark").first).to_have_text("Colchicine")

    tab = open_tab(page, "Curate")
    tab.locator(".marked-text mark").first.wait_for()
    for finished in (1, 2):
        tab.locator(".page").focus()
        page.keyboard.press("f")
        expect(tab.get_by_text("✓ Finished")).to_have_count(finished)
    wait_until_saved(page)
    with page.expect_download() as download:
        press(tab, "Download it")
    Workspace().restore(download.value.path())
    assert [(project.name, project.finished) for project in Workspace().projects()] == [
        ("Sample", 2)
    ]

    open_tab(page, "Zero-shot").locator("mark").first.wait_for()
    tab = open_tab(page, "Hardness")
    tab.locator(".plot svg").first.wait_for()
    press(tab, "Score my data")
    tab.get_by_label("Labelled file", exact=True).wait_for()
    tab.locator("select").select_option(label="Project: Sample (2 finished)")
    press(tab, "Score it")
    tab.locator("mark").first.wait_for(timeout=60_000)
    open_tab(page, "Architectures").locator(".plot svg").first.wait_for()

    tab = open_tab(page, "Train")
    expect(tab).to_contain_text("Visitors cannot train here")
    tab.locator(".plot svg").first.wait_for()
    with page.expect_download() as download:
        press(tab, "Download the recipe")
    assert tomllib.loads(download.value.path().read_text())["method"] == "token"
    assert not (space.home / "projects").exists()


@pytest.mark.slow
def test_only_those_on_the_list_gain_by_signing_in(space, page):
    account = page.locator("#account")
    page.goto(space.url)
    for space.service.name, shown in (("eve", "eve is not on"), (USER.upper(), "Signed in as ADA")):
        page.locator("#tag-viewer mark").first.wait_for()
        account.get_by_role("link", name="Sign in").click()
        expect(account).to_contain_text(shown)
        page.locator("#tag-viewer mark").first.wait_for()
        if is_listed := "Signed in" in shown:
            expect(account).to_contain_text("No storage bucket")
            press(open_tab(page, "Curate"), "Try it on examples")
            page.locator("#curate .marked-text").wait_for()
        expect(open_tab(page, "Train")).to_contain_text(
            "Any recipe" if is_listed else "cannot train"
        )
        press(account, "Sign out")
        expect(account.get_by_role("link", name="Sign in")).to_be_visible()
    page.locator("#tag-viewer mark").first.wait_for()
    assert [project.name for project in Workspace(space.home).projects()] == ["Examples"]


def test_deploying_sends_the_program_and_nobodys_data(hub, on_hub):
    Workspace().create("Patients")
    deployed = on_hub("deploy", f"{USER}/demo", "--user", "ada", "--user", "bo", "--bucket", "kept")
    assert deployed.stdout.strip() == f"{hub.url}/spaces/{USER}/demo", deployed.stderr
    sent = hub.repos[f"{USER}/demo"].files
    parts = ("assets", "bioner_core", "bioner_ui", "training/recipes")
    program = {
        path.relative_to(CHECKOUT).as_posix()
        for part in parts
        for path in (CHECKOUT / part).rglob("*.*")
        if not re.search(r"__pycache__|/\.|py\.typed|\.d\.ts", str(path.relative_to(CHECKOUT)))
    }
    assert sent.keys() == program | {"app.py", "LICENSE", "README.md", "requirements.txt"}
    assert b"hf_oauth: true" in sent["README.md"]
    settings = json.dumps(dict(hub.settings))
    assert all(value in settings for value in ('"ada,bo"', f'"{USER}/kept"', '"/data"'))


@pytest.mark.slow
def test_an_organisations_space_admits_its_deployer_and_keeps_its_other_volumes(hub, on_hub):
    other = {"type": "dataset", "source": "lab/corpus", "mountPath": "/corpus"}
    hub.settings.append(("volumes", {"volumes": [other]}))
    deployed = on_hub("deploy", "lab/demo", "--bucket", "kept")
    assert deployed.returncode == 0, deployed.stderr
    settings = dict(hub.settings)
    assert settings["variables"] == {"key": "BIONER_USERS", "value": USER}
    assert [volume["mountPath"] for volume in settings["volumes"]["volumes"]] == [
        "/corpus",
        "/data",
    ]


def test_on_zero_gpu_a_function_is_marked_and_the_cpu_is_used(monkeypatch):
    marked = []
    monkeypatch.setitem(sys.modules, "spaces", SimpleNamespace(GPU=marked.append))
    monkeypatch.setenv("SPACES_ZERO_GPU", "true")
    monkeypatch.setenv("BIONER_DEVICE", "cuda")
    settle_on_zero_gpu()
    assert (len(marked), chosen_device()) == (1, "cpu")
