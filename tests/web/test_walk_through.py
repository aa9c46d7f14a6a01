"""Follows docs/walk-through.md. Its commands, keys and output are read from the page itself."""

import re
import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect

import bioner_core
from tests.web.driving import Server, open_curate, press, wait_until_saved

DOCS = Path(__file__).parents[2] / "docs"
STEPS = re.split(r"^## \d\. ", (DOCS / "walk-through.md").read_text("utf-8"), flags=re.MULTILINE)
_, ADD, CORRECT, IMPROVE, EXPORT = STEPS
ABSTRACTS = 8


def blocks(step, language):
    return re.findall(rf"```{language}\n(.*?)```", step, flags=re.DOTALL)


@pytest.fixture
def follow(bioner, tmp_path, monkeypatch):
    """Runs a step's commands, and checks the output that it shows. Gives the messages."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/abstracts.csv").write_bytes((DOCS / "abstracts.csv").read_bytes())

    def run(step):
        printed = messages = ""
        for command in "".join(blocks(step, "sh")).splitlines():
            status, output, errors = bioner(*shlex.split(command.removeprefix("bioner ")))
            assert status == 0, f"{command}: {errors}"
            printed, messages = printed + output, messages + errors
        for shown in blocks(step, "text"):
            assert " ".join(shown.split()) in " ".join(printed.split())
        return messages

    return run


def correct_in_the_editor(page, home):
    assert blocks(CORRECT, "sh") == ["bioner serve --open\n"]
    with Server(home) as server:
        open_curate(page, server)
        page.locator("#curate mark[data-label*='≈']").first.wait_for()
        page.locator("#curate mark", has_text="patients").first.click()
        for keys, purpose in re.findall(r"^\| (`.+`) \| (.+) \|$", CORRECT, flags=re.MULTILINE):
            for key in re.findall(r"`(.+?)`", keys):
                page.keyboard.type("\n" if key == "Enter" else key.lower())
            if "**Apply**" in purpose:
                page.locator("dialog .place").first.wait_for()
                press(page.locator("dialog"), "Apply")
                expect(page.locator("dialog[open]")).to_have_count(0)
                # Until the document has been read again, typed words would count as keys.
                expect(page.locator("#curate .message")).to_contain_text("in the project")
        for document in bioner_core.read(DOCS / "abstracts.csv")[1:]:
            expect(page.locator("#curate .marked-text")).to_contain_text(document.text[:25])
            page.locator("#curate mark[data-label*='≈']").first.wait_for()
            page.keyboard.press("f")
        page.locator("#curate .badge.finished").wait_for()
        wait_until_saved(page)
        page.goto("about:blank")


@pytest.mark.slow
def test_the_walk_through_does_what_it_says(follow, page, private_home):
    follow(ADD)
    correct_in_the_editor(page, private_home)

    assert "too few" in follow(IMPROVE).lower()
    (tagged,) = bioner_core.load("pilot-1").tag(re.findall(r'--text "(.+)"', IMPROVE))
    types_by_text = {mention.text: mention.type for mention in tagged.mentions}
    assert types_by_text["dark urine"] == "Disease"
    assert "patients" not in types_by_text

    follow(EXPORT)
    for file in re.findall(r"-o (\S+)", EXPORT):
        documents = bioner_core.read(file)
        assert len(documents) == ABSTRACTS
        mentions = [mention for document in documents for mention in document.mentions]
        assert not [mention for mention in mentions if mention.text.lower() == "patients"]
        assert [mention.type for mention in mentions if mention.text == "dark urine"] == [
            "Disease"
        ] * 3
        assert ["MESH:D006073"] in [
            mention.concept_ids for mention in mentions if mention.text == "gout"
        ]
