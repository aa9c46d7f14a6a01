import pytest
from playwright.sync_api import expect

import bioner_core
from bioner_core.curation.chosen_ids import decisions_with_chosen_ids
from bioner_core.curation.workspace import Workspace
from tests.curation.helpers import add, exported, marked
from tests.linking.samples import ILLNESSES, saved, stored
from tests.web.driving import marks, open_curate, press, wait_until_saved

TEXT = "Multiple myeloma (MM), sore toe and malaise. MM, two tumours and sore toe came back."


@pytest.mark.slow
def test_mentions_are_linked_by_keyboard_and_the_ids_are_exported(server, page, curate, tmp_path):
    names = ("Multiple myeloma", "MM", "sore toe", "malaise", "two tumours")
    first = marked(TEXT, *((name, "Disease") for name in names), score=0.9)
    later = marked(
        "A sore toe, and kidney failure.",
        ("sore toe", "Disease"),
        ("kidney failure", "Disease"),
        score=0.9,
    )
    project, tab, keys = curate(first, later), page.locator("#curate"), page.keyboard
    press(tab, "Settings")
    press(tab, "Add a vocabulary…")
    tab.locator("dialog select").select_option("")
    tab.locator("dialog input[type=file]").set_input_files(saved(tmp_path, "Ills.csv", ILLNESSES))
    press(tab, "Add")
    expect(tab).to_contain_text("Added ills (11 concepts)")
    tab.get_by_label("Vocabulary for Disease").select_option("ills")
    press(tab, "Save settings")
    expect(tab).to_contain_text("Saved.")
    press(tab, "Documents")
    expect(tab.locator(".inspector")).to_contain_text("Suggested conceptMultiple Myeloma")
    tab.locator(".page").focus()
    keys.press("=")
    expect(tab.locator(".message")).to_contain_text("here and in 1 other place")
    keys.type("ipodagra")
    expect(tab.locator("dialog li.current")).to_contain_text("<b>Crystals</b> in a joint.")
    expect(tab.locator("dialog li.current a")).to_have_attribute(
        "href", "https://bioregistry.io/X:6"
    )
    tab.locator("dialog input[type=text]").click()
    keys.press("Enter")
    expect(tab.locator(".message")).to_contain_text("Linked “sore toe” to Gout")
    keys.press("-")
    expect(tab.locator(".message")).to_contain_text("no id")
    keys.press("i")
    for name, shown in (("breast cancer", "Breast"), ("ovarian cancer", "Ovarian")):
        keys.type(name)
        keys.press("Shift+Enter")
        expect(tab.get_by_role("button", name=f"{shown} Neoplasms ×")).to_be_visible()
    keys.press("Enter")
    expect(tab.locator(".message")).to_contain_text("Breast Neoplasms + Ovarian Neoplasms")
    keys.press("f")
    expect(tab.locator(".inspector")).to_contain_text("Suggested conceptGout")
    remembered, guessed = (label for _, label, _ in marks(page))
    assert remembered == "Disease ≈ Gout"
    # Which side of 0.9 this guess falls on changes with the linker's weights.
    assert guessed.replace("≈?", "≈") == "Disease ≈ Renal Insufficiency"
    tab.get_by_label("Concept ids").fill("X:9")
    keys.press("Enter")
    keys.type("j=f")
    expect(tab.locator(".message")).to_contain_text("Every document in this queue is finished")
    wait_until_saved(page)
    press(tab, "Consistency")
    tab.get_by_label("Concept for sore toe").select_option(label="Gout")
    press(tab, "Mend…")
    press(tab, "Apply")
    expect(tab).to_contain_text("Mended “sore toe” in 1 place")
    with Workspace(server.home).project(project.id) as opened:
        ids = [
            [mention.concept_ids for mention in document.mentions]
            for document in exported(opened, "pubtator")
        ]
    assert ids == [[["X:4"], ["X:4"], ["X:6"], [], ["X:1", "X:2"]], [["X:6"], ["X:3"]]]


def test_a_link_is_repeated_a_retype_clears_it_and_replacing_a_vocabulary_asks(
    page, curate, tmp_path
):
    document = marked(
        "Gout, myeloma and gout.", ("Gout", "Disease"), ("myeloma", "Disease"), score=0.9
    )
    project, tab = curate(document), page.locator("#curate")

    def add_vocabulary():
        press(tab, "Add a vocabulary…")
        tab.locator("dialog select").select_option("")
        tab.locator("dialog input[type=file]").set_input_files(
            saved(tmp_path, "Twice.csv", ILLNESSES)
        )
        press(tab, "Add")

    press(tab, "Settings")
    add_vocabulary()
    expect(tab.locator("dialog")).to_have_count(0)
    add_vocabulary()
    expect(tab.locator("dialog")).to_contain_text("There is a vocabulary “twice” already")
    tab.get_by_label("Replace it").check()
    press(tab, "Add")
    expect(tab.locator("dialog")).to_have_count(0)
    tab.get_by_label("Vocabulary for Disease").select_option("twice")
    press(tab, "Save settings")
    expect(tab).to_contain_text("Saved.")
    press(tab, "Documents")
    expect(tab.locator(".inspector")).to_contain_text("Suggested conceptGout")
    tab.locator(".page").focus()
    page.keyboard.type("=aj3")
    expect(tab.locator(".message")).to_contain_text("Retyped “gout” as Gene")
    wait_until_saved(page)
    with project:
        mentions = exported(project, unfinished=True)[0].mentions
    assert [
        (mention.type, mention.concept_ids, mention.meta["curation"]) for mention in mentions
    ] == [
        ("Disease", ["X:6"], "direct"),
        ("Disease", [], "suggested"),
        ("Gene", [], "direct"),
    ]


def test_a_new_project_has_ids_and_terms_and_finishing_accepts_only_likely_ids(
    server, page, app, tmp_path
):
    project = Workspace(server.home).project(
        server.call("create_project", name="With ids")["result"]
    )
    with project:
        names = (("Aspirin", "Chemical"), ("asthma", "Disease"))
        project.settings.model = ""
        add(project, marked("Aspirin eased asthma and zorbitis.", *names))

    def doubt_the_first(route):
        answer = route.fetch().json()
        if "suggest_concepts" in route.request.post_data:
            answer["result"]["suggested"][0] |= {"likely": False, "scores": [0.6]}
        route.fulfill(json=answer)

    # Which names the linker doubts changes with its weights, so one doubt is put into its answer.
    page.route("**/component_server/**", doubt_the_first)
    app.open_project(project.id)
    tab = page.locator("#curate")
    press(tab, "Settings")
    terms = saved(tmp_path, "terms.csv", "term,type,id\nzorbitis,Disease,X:1\n")
    tab.get_by_label("Terms file").set_input_files(terms)
    expect(tab).to_contain_text("1 term in use.")
    press(tab, "Documents")
    expect(tab.locator("mark.suggested")).to_have_text(["zorbitis"])
    expect(tab.locator("mark").first).to_have_attribute("data-label", "Chemical ≈?")
    expect(tab.locator("mark.suggested")).to_have_attribute("data-label", "Disease ≈ X:1")
    tab.locator("mark").first.click()
    expect(tab.locator(".inspector")).to_contain_text("MESH:D001241, score 0.60")
    page.keyboard.press("f")
    expect(tab.locator(".heading .finished")).to_be_visible()
    wait_until_saved(page)
    page.unroute_all(behavior="wait")
    with project:
        assert [mention.concept_ids for mention in exported(project)[0].mentions] == [
            [],
            ["MESH:D001249"],
            ["X:1"],
        ]


def test_a_resized_mention_loses_its_id_and_finish_teaches_the_project_none(server, page, app):
    project = Workspace(server.home).project(
        server.call("create_project", name="Resized")["result"]
    )
    with project:
        project.settings.model = ""
        add(project, marked("Lung cancer.", ("Lung cancer", "Disease"), score=0.9))
        add(project, marked("Asthma.", ("Asthma", "Disease")), mentions_are="finished")
    app.open_project(project.id)
    tab = page.locator("#curate")
    tab.locator("mark").first.click()
    page.keyboard.press("=")
    expect(tab.locator("mark")).to_have_attribute("data-label", "Disease = Lung Neoplasms")
    page.keyboard.press("w")
    expect(tab.locator(".inspector")).to_contain_text("Suggested conceptNeoplasms")
    tab.locator(".entry", has_text="Asthma").click()
    expect(tab.locator("mark")).to_have_attribute("data-label", "Disease ≈")
    tab.locator(".page").focus()
    page.keyboard.press("f")
    expect(tab.locator("mark")).to_have_text(["cancer"])
    wait_until_saved(page)
    with project:
        ids = [document.mentions[0].concept_ids for document in exported(project, unfinished=True)]
        assert (ids, decisions_with_chosen_ids(project, 2)) == ([[], ["MESH:D001249"]], [])


@pytest.mark.slow
def test_the_tag_tab_shows_and_downloads_ids(server, page, app, tmp_path):
    stored(tmp_path, "tagged", home=server.home, types=["Disease"])
    app.open_tag()
    page.locator("#tag-vocabulary input").click()
    page.get_by_role("option", name="Ids from tagged").click()
    page.locator("#tag-text textarea").fill("Aspirin caused kidney failure.")
    page.locator("#tag-button").click()
    expect(page.locator("#tag-table")).to_contain_text("Renal Insufficiency")
    with page.expect_download() as download:
        press(page, "Download")
    (document,) = bioner_core.read(download.value.path(), "csv")
    assert [mention.concept_ids for mention in document.mentions] == [["MESH:D001241"], ["X:3"]]


@pytest.mark.slow
def test_an_id_that_is_undone_after_a_reload_is_not_suggested(server, page):
    with Workspace(server.home).create("Undone id", model="", with_ids=True) as project:
        add(project, marked("Then zorbic itch came.", ("zorbic itch", "Disease"), score=0.9))
    open_curate(page, server, project.id)
    page.get_by_label("Concept ids").fill("MESH:D006073")
    page.keyboard.press("Enter")
    mark = page.locator("#curate mark")
    expect(mark).to_have_attribute("data-label", "Disease = Gout")
    wait_until_saved(page)
    open_curate(page, server, project.id)
    expect(mark).to_have_attribute("data-label", "Disease = Gout")
    page.keyboard.press("u")
    expect(mark).to_have_attribute("data-label", "Disease ?")
