from dataclasses import replace

import pytest
from playwright.sync_api import expect

import bioner_core
from tests import toy
from tests.hgda.helpers import organ_sentences
from tests.web.driving import marks, press

JOB_MS = 240_000


def open_hardness(page, server, view):
    page.goto(server.url)
    page.get_by_role("tab", name="Hardness").click()
    press(tab := page.locator("#hardness"), view)
    return tab


def test_filter_sort_and_open_episodes(page, app):
    app.open("Hardness")
    press(tab := page.locator("#hardness"), "Episodes")
    expect(tab.locator(".plot .main-svg").first).to_be_visible()
    expect(tab.locator(".episode")).to_contain_text("does not come with the app")
    press(tab, "See a run that has its sentences")
    expect(tab.get_by_role("status")).to_contain_text("of 160 episodes")
    tab.get_by_label("Domain", exact=True).select_option("Gene")
    expect(tab.locator("tbody .type")).to_have_text(["Gene"] * 12)
    press(tab, "Loss")
    losses = [float(cell) for cell in tab.locator("tbody td:nth-child(5)").all_inner_texts()]
    assert losses == sorted(losses, reverse=True)
    (row := tab.locator("tbody tr").nth(2)).click()
    step = row.locator("td").first.inner_text()
    expect(tab.locator(".episode h2")).to_contain_text(f"Step {step}: Gene")
    expect(tab.locator(".episode .sentence")).to_have_count(6)
    assert {label.split()[0] for _, label, _ in marks(page, "#hardness .episode")} == {"Gene"}
    shares = [int(text[:-1]) for text in tab.locator(".rivals strong").all_inner_texts()]
    assert (len(shares), abs(sum(shares) - 100) <= 2) == (4, True)
    press(tab, "Results")
    expect(tab.locator(".verdict")).to_contain_text("hardness weights")
    expect(tab.locator(".gtitle")).to_have_text(
        ["Measured by us (± over draws)", "Reported by the paper"]
    )


@pytest.mark.slow
def test_score_a_file_and_send_its_hardest_to_curate(page, app, tmp_path):
    documents = organ_sentences(30)
    documents[7] = replace(documents[7], id="<b>seven</b>", mentions=[])
    bioner_core.write(documents, file := tmp_path / "organs.jsonl")
    app.open("Hardness")
    press(tab := page.locator("#hardness"), "Score my data")
    tab.get_by_label("Labelled file", exact=True).set_input_files(file)
    press(tab, "Score it")
    expect(tab.locator(".scored").first).to_contain_text("<b>seven</b>", timeout=JOB_MS)
    assert marks(page, "#hardness")[0][:2] == ("kidney", "Organ · model only")
    expect(tab).to_contain_text("From “organs.jsonl”")
    press(tab, "Next page")
    expect(tab.get_by_role("heading", name="Hardest first")).to_be_in_viewport()
    press(tab, "Send to Curate")
    expect(tab).to_contain_text("with 3 documents to check")
    page.get_by_role("tab", name="Curate").click()
    expect(page.locator("#curate .entry strong").first).to_have_text("<b>seven</b>")
    expect(page.locator("#curate .entry")).to_have_count(3)
    page.locator("#curate button.hard").click()
    expect(page.locator("#curate .highlight")).to_have_text(documents[7].text)

    page.get_by_role("tab", name="Hardness").click()
    tab.get_by_label("Data").select_option(label="Project: organs (30 finished)")
    expect(tab.locator(".scored")).to_have_count(0)
    expect(tab.get_by_role("button", name="Send to Curate")).to_have_count(0)

    press(tab, "Adapt")
    tab.get_by_label("Examples").select_option(label="A labelled file")
    tab.get_by_label("Labelled file", exact=True).set_input_files(
        toy.write_corpus(tmp_path / "two-types.jsonl", 20)
    )
    (unwanted := tab.get_by_label("Chemical:")).uncheck()
    drawn = unwanted.element_handle()
    press(tab, "Results")
    press(tab.locator(".bar"), "Adapt")
    page.wait_for_function("(box) => !box.isConnected", arg=drawn)
    expect(tab.get_by_label("Disease:")).to_be_checked()
    expect(unwanted).not_to_be_checked()


@pytest.mark.slow
def test_mark_sentences_on_the_spot_and_adapt(page, server):
    tab = open_hardness(page, server, "Adapt")
    tab.get_by_label("The new type", exact=True).fill("Organ")
    tab.get_by_label("Sentences", exact=True).fill(
        " ".join(document.text for document in organ_sentences(5))
    )
    press(tab, "Add them")
    expect(tab).to_contain_text("No entity is marked")
    for name in ("liver", "kidney", "heart", "spleen", "retina", "day"):
        tab.get_by_label("A name to mark").fill(name)
        page.keyboard.press("Enter")
    for _ in range(2):
        tab.locator("mark", has_text="day").first.click()
    tab = open_hardness(page, server, "Adapt")
    expect(tab).to_contain_text("5 sentences. Organ: 5 mentions.")
    tab.get_by_label("few-shot").check()
    tab.get_by_label("The model's name").fill("organs")
    press(tab, "Adapt")
    expect(tab.locator(".verdict")).to_have_text("The model is saved as organs.", timeout=JOB_MS)
    assert "organs" in server.call("list_projects")["result"]["models"]
