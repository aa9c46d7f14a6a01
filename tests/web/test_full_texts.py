"""A full text in the editor and the Tag tab."""

from dataclasses import replace

import pytest
from gradio_client import Client
from playwright.sync_api import expect

import bioner_core
from bioner_core import Passage
from bioner_core.formats.jsonl import document_to_json
from tests.curation.helpers import exported
from tests.full_text import REFERENCES, between, marked_paper, paper
from tests.web.driving import drag_over, open_curate, wait_until_saved


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def expect_outline(page, *states, within="#curate"):
    expect(page.locator(f"{within} .outline .state")).to_have_text(list(states))


def stored(page, project):
    wait_until_saved(page)
    with project:
        return exported(project)[0]


def test_a_paper_is_finished_a_section_at_a_time_by_keyboard(page, curate):
    project = curate(marked_paper(score=0.8), "The next one.")
    expect(page.locator("#curate .passage-table tr")).to_have_count(3)
    expect(page.locator("#curate").get_by_role("heading", name="Dosing")).to_be_visible()
    expect_outline(page, "4 left", "2 left", "3 left", "passed over", "1 left")

    # Neither a section's last decision nor one J too many moves on, so F still finishes it.
    press(page, "Shift+J", "Enter", "x", "j", "f")
    expect_outline(page, "4 left", "✓", "3 left", "passed over", "1 left")
    document = stored(page, project)
    assert [mention.text for mention in document.mentions] == ["aspirin"]
    start, end = between("Methods", "Results")
    assert document.unlabelled_ranges == [(0, start), (end, len(document.text))]

    press(page, "u")
    expect_outline(page, "4 left", "0 left", "3 left", "passed over", "1 left")
    press(page, "y", "Shift+K", "j", "a")
    expect(page.locator("#curate .passed-over mark")).to_have_count(0)
    press(page, "f", "f", "f")
    expect(page.locator("#curate .marked-text")).to_have_text("The next one.")
    document = stored(page, project)
    assert (document.unlabelled_ranges, document.meta["curation"]) == ([REFERENCES], "finished")
    assert len(document.mentions) == len(marked_paper().mentions) - 1


def test_one_section_of_a_finished_paper_is_reopened_and_another_added(page, curate):
    project = curate(marked_paper(score=0.8))
    outline = page.locator("#curate .outline")
    cell = paper().text.index("Patients")
    drag_over(page, cell + 1, cell + 4)
    press(page, "4", "Shift+F")
    expect_outline(page, "✓", "✓", "✓", "passed over", "✓")
    assert cell in [mention.start for mention in stored(page, project).mentions]
    outline.get_by_role("button", name="References").click()
    page.get_by_role("button", name="Finish section").click()
    expect_outline(page, "✓", "✓", "✓", "✓", "✓")
    assert stored(page, project).unlabelled_ranges == []
    outline.get_by_role("button", name="Methods").click()
    page.get_by_role("button", name="Reopen section").click()
    expect_outline(page, "✓", "0 left", "✓", "✓", "✓")
    assert stored(page, project).unlabelled_ranges == [between("Methods", "Results")]


@pytest.mark.slow
def test_a_reload_returns_to_the_place(page, server, curate):
    document = marked_paper(score=0.8)
    text, passages = document.text, list(document.passages)
    for number in range(60):
        text += f"\n\nNote {number}. {'Nothing else was seen. ' * 20}"
        passages.append(Passage(text.rindex("Note"), len(text), "paragraph"))
    curate(replace(document, text=text, passages=passages))
    press(page, "Shift+J", "j")
    note = page.locator("#curate .passage", has_text="Note 40.")
    note.scroll_into_view_if_needed()
    page.wait_for_function('Object.values(localStorage).some((v) => /offset":\\d{5}/.test(v))')
    open_curate(page, server)
    expect(note).to_be_in_viewport()
    expect(page.locator("#curate mark.selected")).to_have_text("ibuprofen")
    expect(page.locator("#curate .outline [aria-current=true] .name")).to_have_text("Appendix")


@pytest.mark.slow
def test_the_tag_tab_shows_a_paper_and_tags_the_chosen_sections(page, server, tmp_path):
    bioner_core.write(paper(), path := tmp_path / "paper.jsonl")
    page.goto(server.url)
    page.locator("#tag-viewer mark").first.wait_for()
    expect(page.locator("#tag-sections")).to_be_hidden()
    page.locator("#tag-files input[type=file]").set_input_files(path)
    states = page.locator("#tag-viewer .outline .state")
    expect(states.nth(3)).to_have_text("not tagged")
    expect(page.locator("#tag-viewer th")).to_have_text(["Drug", "Patients", "Before", "After"])
    page.locator("#tag-sections").get_by_label("References").check()
    page.locator("#tag-sections").get_by_label("Methods").uncheck()
    page.get_by_role("button", name="Tag these sections").click()
    expect(states.nth(1)).to_have_text("not tagged")
    expect(page.locator("#tag-viewer .passage-reference mark", has_text="leukemia")).to_have_count(
        1
    )


def test_the_api_takes_a_paper_and_its_sections(server):
    client, texts = Client(server.url, verbose=False), [document_to_json(paper())]
    (usual,) = client.predict(texts=texts, api_name="/tag_many")
    assert usual["unlabelled_ranges"] == [list(REFERENCES)]
    (whole,) = client.predict(texts=texts, sections=["all"], api_name="/tag_many")
    assert "leukemia" in [mention["text"] for mention in whole["mentions"]]
