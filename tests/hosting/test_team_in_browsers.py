"""Three people in three browsers, from an invitation to a release."""

import json
import zipfile
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from bioner_core.curation.workspace import Workspace
from bioner_ui.users import Users
from tests.curation.helpers import add, marked
from tests.web.driving import Server, marks, press, wait_until_saved

PASSWORD = "correct horse battery"
ASPIRIN, SEVERE_GOUT = ("Aspirin", "Chemical"), ("severe gout", "Disease")
DOCUMENTS = [
    marked(
        "Aspirin eased severe gout. Later, severe gout came back, with fever.",
        *(ASPIRIN, SEVERE_GOUT, ("fever", "Disease")),
        score=0.9,
        id="first",
    ),
    marked("Aspirin also eases severe gout.", ASPIRIN, SEVERE_GOUT, score=0.9, id="second"),
    marked("Aspirin is cheap.", ASPIRIN, score=0.9, id="third"),
]


def keys(page, *pressed):
    page.locator("#curate .page").focus()
    for key in pressed:
        page.keyboard.press(key)


def join(page, link, name):
    page.goto(link)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    press(page, "Join")
    expect(page.locator("#account")).to_contain_text(f"Signed in as {name}")


def expect_open(page, name):
    expect(page.locator("#curate .heading h2")).to_have_text(name)


@pytest.fixture
def people(browser):
    """A page each for the manager and two curators. The test fails if a script does."""
    faults = []
    with ExitStack() as stack:
        pages = []
        for _ in range(3):
            context = browser.new_context(viewport={"width": 1280, "height": 860})
            stack.callback(context.close)
            context.on("weberror", lambda error: faults.append(error.error.stack))
            pages.append(context.new_page())
        yield pages
    assert not faults


@pytest.mark.slow
def test_three_people_go_from_invitation_to_release(people, private_home, tmp_path):
    maya, ada, bob = people
    Users().set_password("maya", PASSWORD)
    with Workspace().create("Gout", model="") as project:
        project.settings.guideline = "Mark **diseases**. <script>alert(1)</script>"
        add(project, *DOCUMENTS)
    with Server(private_home) as server:
        maya.request.post(f"{server.url}/login", form={"username": "maya", "password": PASSWORD})
        maya.goto(f"{server.url}/?project={project.id}")
        press(maya, "Team")
        press(maya, "Invite…")
        maya.get_by_label("How many people").fill("2")
        press(maya, "Make a link")
        link = maya.get_by_label("Send this link").input_value()
        press(maya, "Close")
        for page, name in ((ada, "ada"), (bob, "bob")):
            join(page, link, name)
            expect(page.locator("#curate")).to_contain_text("Nothing is assigned to you yet")

        # Neither she nor the curators need look again.
        maya.get_by_label("Role of bob").wait_for()
        press(maya, "Share out…")
        press(maya, "Share out")
        expect(maya.locator("#curate dialog")).to_contain_text("Shared out 3 documents.")
        press(maya, "Close")

        # Ada takes the suggestions, marks the second “severe gout” too, and asks a question.
        expect_open(ada, "first")
        keys(ada, "g")
        expect(ada.locator("#curate .markdown strong")).to_have_text("diseases")
        expect(ada.locator("#curate .markdown")).to_contain_text("<script>")
        press(ada, "Close")
        keys(ada, "Enter", "Enter", "a", "c")
        ada.keyboard.type("Is it a disease?\n")
        for following in ("second", "third"):
            keys(ada, "f")
            expect_open(ada, following)
        keys(ada, "f")
        wait_until_saved(ada)

        # Bob sees none of that. He leaves out “severe”, and rejects “fever”.
        press(bob, "Documents")
        expect_open(bob, "first")
        assert [mark[2] for mark in marks(bob)] == ["suggested"] * 3
        assert bob.locator("#curate .bar button").all_inner_texts() == [
            *("Documents", "Consistency", "Summary")
        ]
        keys(bob, "Enter", "w", "a", "j", "j", "x", "f")
        expect_open(bob, "second")
        keys(bob, "Enter", "w", "f")
        expect_open(bob, "third")
        keys(bob, "f")
        wait_until_saved(bob)

        press(maya, "Team")
        press(maya, "Agreement")
        maya.get_by_role("button", name="F1 of all pairs: 46.2", exact=True).click()
        expect(maya.locator("#curate .disagreement")).to_have_count(4)
        maya.locator("#curate .disagreement button").first.click()
        expect_open(maya, "first")
        expect(maya.locator("#curate .side")).to_have_text(
            ["[adasevere goutDisease", "]bobgoutDisease"]
        )
        keys(maya, "f")
        expect(maya.locator("#curate .message")).to_contain_text("First settle the 3 open disputes")
        keys(maya, "]", "p")
        expect(maya.locator("#curate dialog")).to_contain_text("2 open disputes in 2 documents")
        press(maya, "Settle them")
        expect(maya.locator("#curate .thread")).to_have_text("ada Is it a disease?")
        keys(maya, "Shift+C")
        maya.keyboard.type("Symptoms count.\n")
        expect(maya.locator("#curate .thread")).to_contain_text("maya Symptoms count.")
        keys(maya, "[", "f")
        expect_open(maya, "second")
        keys(maya, "f")
        wait_until_saved(maya)

        # Bob changes his mind. The gold stands, and Maya is told.
        press(bob, "Reopen")
        wait_until_saved(bob)
        press(maya, "Team")
        press(maya, "People")
        expect(maya.locator("#curate .team")).to_contain_text("changed 1 document since merging")

        press(maya, "Releases")
        press(maya, "New release…")
        press(maya, "Release")
        press(maya, "Download…")
        maya.get_by_label("Add each curator's own layer").check()
        with maya.expect_download() as started:
            press(maya, "Download")
        started.value.save_as(tmp_path / "release.zip")
    with zipfile.ZipFile(tmp_path / "release.zip") as release:
        assert {"README.md", "guideline.md", "curators/ada.jsonl"} <= set(release.namelist())
        gold = map(json.loads, release.read("train.jsonl").splitlines())
    assert [[mention["text"] for mention in document["mentions"]] for document in gold] == [
        ["Aspirin", "gout", "gout", "fever"],
        ["Aspirin", "gout"],
        ["Aspirin"],
    ]
