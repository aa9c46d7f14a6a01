import csv
import json
import re
import shutil
from threading import Event

import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from bioner_core import EntityType
from bioner_core.describing.type_sets import TypeSets
from tests import toy
from tests.local_server import serving
from tests.web.driving import choose, marks, press, tag_with
from tests.web.restarting import RestartingServer

LOADING_MS = 240_000
MARKUP = "<script>x</script> ${6*7} {{x}} <img src=x onerror=alert(1)>"


@pytest.fixture
def tab(app):
    return app.open_tag()


@pytest.fixture
def new_tab(page, server):
    page.goto(server.url)
    # An example is tagged as the page opens.
    expect(page.locator("#tag-viewer mark").first).to_be_visible()
    return page


def paste(page, text, timeout=None):
    page.locator("#tag-text textarea").fill(text)
    page.locator("#tag-button").click()
    expect(page.locator("#tag-viewer .marked-text").first).to_have_text(text, timeout=timeout)


def upload(page, **files):
    payloads = [
        {"name": name, "mimeType": "text/plain", "buffer": content}
        for name, content in files.items()
    ]
    page.locator("#tag-files input[type=file]").first.set_input_files(payloads)


def downloaded(page, button="Download"):
    """The name and the rows of a CSV file."""
    with page.expect_download() as download:
        press(page.locator("#tag-results"), button)
    with open(download.value.path(), encoding="utf-8-sig") as file:
        return download.value.suggested_filename, list(csv.DictReader(file))


def test_a_model_with_no_type_yet_says_where_to_give_it_one(tab):
    tag_with(tab, "few-shot", "Aspirin eased gout.")
    expect(tab.locator("#tag-status")).to_contain_text("few-shot has no type yet")


def test_pasted_text_is_marked_filtered_and_downloaded(tab):
    paste(tab, "🧬 Aspirin eased gout.")
    assert marks(tab, "#tag-viewer") == [("Aspirin", "Chemical", ""), ("gout", "Disease", "")]
    expect(tab.locator("#tag-table")).to_contain_text("Aspirin")
    expect(tab.locator("#tag-chart")).to_contain_text("1 · Disease")
    tab.locator("#tag-types").get_by_label("Chemical").uncheck()
    expect(tab.locator("#tag-viewer mark")).to_have_text(["gout"])
    assert [(row["text"], row["start"]) for row in downloaded(tab)[1]] == [("gout", "16")]
    tab.get_by_label("number input for Lowest score").fill("1")
    expect(tab.locator("#tag-viewer")).to_contain_text("No mentions.")
    for empty in ("#tag-table", "#tag-chart"):
        expect(tab.locator(empty)).to_be_hidden()
    tab.get_by_label("Reset to default value").click()
    expect(tab.locator("#tag-viewer mark")).to_have_text(["gout"])
    expect(tab.locator("#tag-table")).to_contain_text("gout")
    expect(tab.locator("#tag-chart")).to_contain_text("1 · Disease")


def test_ids_come_by_default_with_names_scores_and_credits_and_can_be_turned_off(tab):
    expect(tab.locator("#tag-table")).to_contain_text("MESH:")
    paste(tab, "Aspirin caused kidney failure.")
    expect(tab.locator("#tag-viewer mark").last).to_have_attribute(
        "title", re.compile(r"Renal Insufficiency \(MESH:D051437, id score [01]\.\d\d\)")
    )
    expect(tab.locator("#tag-table")).to_contain_text("Id score")
    expect(tab.locator("#tag-chart")).to_contain_text("Renal Insufficiency")
    _, (_, row) = downloaded(tab)
    assert (row["concept_ids"], row["concept_names"]) == ("MESH:D051437", "Renal Insufficiency")
    assert float(row["concept_scores"]) > 0.5
    expect(tab.locator("#tag-downloaded .messages")).to_have_count(0)
    tab.get_by_text("About the chosen models").click()
    expect(tab.locator("#tag-cards")).to_contain_text("Courtesy of the U.S. National Library")

    choose(tab, "vocabulary", "No concept ids")
    paste(tab, "Aspirin eased gout.")
    expect(tab.locator("#tag-table")).not_to_contain_text("Id score")
    assert [row["concept_ids"] for row in downloaded(tab)[1]] == ["", ""]


def test_terms_are_used_until_dropped_and_a_bad_file_leaves_the_earlier_ones(tab):
    def give(name, rows):
        file = {"name": name, "mimeType": "text/csv", "buffer": rows.encode()}
        fold_out.locator("input[type=file]").set_input_files(file)

    fold_out = tab.locator("#tag-terms")
    fold_out.get_by_text("Your own terms").click()
    give("mine.csv", "term,type,id\nward 7,Place,LAB:7\ngout,none,\n")
    expect(fold_out).to_contain_text("mine.csv has 1 term to mark, and 1 never to mark.")
    give("bad.csv", "term,type\nfever,Disease\ncough,\n")
    expect(fold_out.get_by_role("alert")).to_contain_text("bad.csv, line 3: “cough” has no type")
    expect(fold_out).to_contain_text("The terms in mine.csv are still in use.")
    tab.locator("#tag-text textarea").fill("Aspirin eased gout on Ward 7.")
    press(fold_out, "Tag with these terms")
    expect(tab.locator("#tag-viewer mark")).to_have_text(["Aspirin", "Ward 7"])
    expect(tab.locator("#tag-table")).to_contain_text("LAB:7")
    expect(tab.locator("#tag-status")).to_contain_text("and the terms in mine.csv")
    press(fold_out, "Stop using them")
    expect(fold_out).not_to_contain_text("mine.csv")
    tab.locator("#tag-button").click()
    expect(tab.locator("#tag-viewer mark")).to_have_text(["Aspirin", "gout"])


@pytest.mark.slow
def test_relations_are_downloaded_and_losses_are_told_first(tab):
    choose(tab, "relations", "With chemprot")
    paste(tab, "Celecoxib selectively inhibits COX-2.", LOADING_MS)
    expect(tab.locator("#tag-downloaded")).to_contain_text("relations (1)")
    _, (row,) = downloaded(tab, "Download the relations")
    assert {"Celecoxib", "COX-2"} <= set(row.values())
    choose(tab, "format", "Excel")
    expect(tab.get_by_role("button", name="Download the relations")).to_be_hidden()
    expect(tab.locator("#tag-downloaded")).not_to_contain_text("relations")


@pytest.mark.slow
def test_a_set_from_zero_shot_can_be_chosen_and_brings_its_model(new_tab, server, tiny_zero_shot):
    tab = new_tab
    tab.get_by_role("tab", name="Hardness").click()
    sets = TypeSets(server.home)
    harms = sets.create("Harms", [EntityType("Harm", toy.DESCRIPTIONS["Disease"])])
    with sets.changing(harms.id) as type_set:
        type_set.model = str(tiny_zero_shot)
    tab.get_by_role("tab", name="Tag").click()
    choose(tab, "set", "Set: Harms")
    expect(tab.locator("#tag-models .token")).to_have_text([str(tiny_zero_shot)])
    paste(tab, "We saw gout after aspirin.")
    assert marks(tab, "#tag-viewer") == [("gout", "Harm", "")]
    expect(tab.locator("#tag-status")).to_contain_text("for the set “Harms”")
    sets.delete(harms.id)


@pytest.mark.slow
def test_a_hanging_server_can_be_stopped_and_a_download_meanwhile_is_what_is_shown(tab):
    paste(tab, "Aspirin eased gout.")
    released = Event()
    with serving(lambda request: (released.wait(600) and 503, b"")) as hanging:
        tab.locator("#tag-models input").fill(f"mock@{hanging.url}/v1")
        tab.keyboard.press("Enter")
        tab.keyboard.press("Escape")
        tab.locator("#tag-text textarea").fill("Fever came back.")
        tab.locator("#tag-button").click()
        expect(tab.get_by_role("button", name="Stop")).to_be_visible()
        assert [row["text"] for row in downloaded(tab)[1]] == ["Aspirin", "gout"]
        press(tab, "Stop")
        expect(tab.locator("#tag-status")).to_contain_text("Stopped before any document")
        expect(tab.locator("#tag-results")).to_be_hidden()
        released.set()


@pytest.mark.slow
def test_a_page_that_outlives_a_restart_says_so_and_tags_again(page, private_home):
    with RestartingServer(private_home) as server:
        page.goto(server.url)
        expect(page.locator("#tag-viewer mark").first).to_be_visible(timeout=LOADING_MS)
        choose(page, "selector", "With selector")
        page.wait_for_timeout(2000)
        server.kill()
        server.start()
        page.locator("#tag-types").get_by_label("Chemical").uncheck()
        expect(page.locator("#tag-status")).to_contain_text("no longer has those results")
        paste(page, "Aspirin eased gout.", LOADING_MS)
        expect(page.locator("#tag-viewer")).to_contain_text("The selector removed nothing.")
        expect(page.locator(".toast-body.error")).to_have_count(0)


def test_markup_stays_text_and_an_unreadable_script_gets_a_notice(tab):
    paste(tab, f"{MARKUP} 阿司匹林缓解了痛风，患者很快出院了。")
    expect(tab.locator("#tag-viewer")).to_contain_text("reads only Latin")
    assert tab.locator("#tag-results :is(script, img[src=x])").count() == 0


@pytest.mark.slow
def test_two_models_stand_side_by_side_with_disagreements_and_cards(page, server, tiny_model):
    shutil.copytree(tiny_model, server.home / "models" / "tiny")
    page.goto(server.url)
    expect(page.locator("#tag-viewer mark").first).to_be_visible()
    page.locator("#tag-models input").click()
    expect(page.get_by_role("option", name="sru-genia")).to_have_accessible_description(
        re.compile("nested in one another")
    )
    page.get_by_role("option", name="tiny", exact=True).click()
    page.keyboard.press("Escape")
    page.locator("#tag-button").click()
    expect(page.locator("#tag-status")).to_contain_text("example, tagged with default and tiny")
    expect(page.locator("#tag-viewer h4")).to_have_count(2)
    paste(page, "We gave aspirin daily to mice.")
    first, second = (marks(page, f"#tag-viewer section:nth-child({number})") for number in (1, 2))
    assert first == [("aspirin", "Chemical", ""), ("mice", "Species", "disputed")]
    assert second[0] == first[0]
    choose(page, "model", "tiny")
    page.locator("#tag-types").get_by_label("Chemical").uncheck()
    expect(page.locator("#tag-viewer mark", has_text="aspirin")).to_have_count(0)
    name, rows = downloaded(page)
    assert name == "mentions-tiny.csv"
    assert [row["text"] for row in rows if row["text"]] == [
        text for text, *_ in marks(page, "#tag-viewer section:nth-child(2)")
    ]
    page.get_by_text("About the chosen models").click()
    for fact in ("biored/train", "toy.jsonl", "How it scores"):
        expect(page.locator("#tag-cards")).to_contain_text(fact)


@pytest.mark.slow
def test_files_are_paged_and_a_bad_one_is_named(tab):
    good = "\n".join(
        json.dumps({"id": f"d{number}", "text": "Aspirin helped."}) for number in range(12)
    )
    upload(tab, **{"good.jsonl": good.encode(), "scan.txt": b"\0\1"})
    expect(tab.locator("#tag-status")).to_contain_text("Tagged 12 documents")
    expect(tab.locator("#tag-status")).to_contain_text("scan.txt: This is a binary file")
    expect(tab.locator("#tag-viewer article")).to_have_count(10)
    tab.get_by_role("button", name="Next", exact=True).click()
    expect(tab.locator("#tag-viewer h3")).to_have_text(["Document d10", "Document d11"])
    paste(tab, "Now gout.")
    expect(tab.locator("#tag-files")).not_to_contain_text("scan")


@pytest.mark.slow
def test_a_long_run_shows_progress_and_stops_with_what_it_has(tab):
    text = "Aspirin eased the gout of most patients. " * 20
    upload(tab, **{"many.jsonl": "\n".join([json.dumps({"text": text})] * 3000).encode()})
    expect(tab.locator("#tag-status progress")).to_be_visible()
    tab.get_by_role("button", name="Stop").click()
    expect(tab.locator("#tag-status")).to_contain_text("Stopped after")
    expect(tab.locator("#tag-viewer article")).to_have_count(10)
    expect(tab.locator("#tag-downloaded")).to_contain_text("of the 3,000 documents")
    press(tab, "Next")
    expect(tab.locator("#tag-viewer h3").first).to_contain_text("11")
    expect(tab.locator("#tag-viewer h3").first).to_be_in_viewport()


def test_nothing_to_tag_says_what_to_do(tab):
    tab.locator("#tag-text textarea").fill(" ")
    tab.locator("#tag-button").click()
    expect(tab.locator("#tag-status")).to_contain_text("Paste some text")
    expect(tab.locator("#tag-results")).to_be_hidden()


def test_the_api(server):
    client = Client(server.url, verbose=False, analytics_enabled=False)
    assert set(client.view_api(return_format="dict")["named_endpoints"]) == {
        *("/tag", "/tag_many", "/analyse", "/link", "/relate", "/search_vocabulary"),
        *("/list_projects", "/add_to_project", "/export_project"),
    }
    document = client.predict("Fever.\r\nAspirin helped.", api_name="/tag")
    assert [(mention["start"], mention["text"]) for mention in document["mentions"]][-1] == (
        8,
        "Aspirin",
    )
    assert not any(
        mention.get("concept_ids") or mention.get("candidates") for mention in document["mentions"]
    )
    documents = client.predict(texts=["", "Aspirin helped."], model="token", api_name="/tag_many")
    assert [len(document["mentions"]) for document in documents] == [0, 1]
    with pytest.raises(AppError, match="no model 'nope'"):
        client.predict("gout", "nope", api_name="/tag")


@pytest.mark.slow
def test_an_sru_models_actions_can_be_stepped_through(app, server, tiny_sru):
    shutil.copytree(tiny_sru, server.home / "models" / "steps")
    page = app.open_tag()
    expect(page.get_by_text("How SRU-NER reads a sentence")).to_be_hidden()
    page.locator("#tag-models input").click()
    page.get_by_role("option", name="steps").click()
    page.keyboard.press("Escape")
    paste(page, "We gave aspirin daily.")
    expect(page.locator("#tag-viewer mark").last).to_have_attribute(
        "title", re.compile("as in Chemical.jsonl")
    )
    page.get_by_text("How SRU-NER reads a sentence").click()
    page.get_by_label("Step", exact=True).fill("3")
    expect(page.locator(".slots .pointer")).to_have_text("aspirin")
    expect(page.locator(".stepper .actions")).to_contain_text("Open Chemical")
