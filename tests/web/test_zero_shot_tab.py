import json
import re
from uuid import uuid4

import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError
from playwright.sync_api import expect

from bioner_core import EntityType
from bioner_core.curation.workspace import Workspace
from bioner_core.describing.type_sets import TypeSets
from tests import toy
from tests.curation.helpers import add
from tests.local_server import chat_server
from tests.web.driving import marks, press

TEXT = "We saw gout after aspirin."
DRUGS, DISEASES = toy.DESCRIPTIONS.values()


@pytest.fixture
def tab(server, app, tiny_zero_shot):
    """The tab, on a set whose one type, Disease, is described as if it were a drug."""
    sets = TypeSets(server.home)
    with sets.changing(sets.create(uuid4().hex, [EntityType("Disease", DRUGS)]).id) as type_set:
        type_set.model = str(tiny_zero_shot)
    tab = app.open_type_set(type_set.id)
    tab.get_by_label("Text", exact=True).fill(TEXT)
    expect(tab.locator(".preview mark")).to_have_text(["aspirin"])
    return tab


@pytest.mark.slow
def test_rewording_changes_the_mentions_and_the_score_and_can_be_undone(tab, tmp_path):
    press(tab, "Score")
    tab.get_by_label("Labelled file", exact=True).set_input_files(
        toy.write_corpus(tmp_path / "gold.jsonl", 60, seed=4)
    )
    press(tab, "Score this wording")
    expect(tab.locator(".verdict")).to_have_text(re.compile(r"F1 1?\d\.\d$"))

    tab.get_by_label("Description").fill(DISEASES)
    press(tab, "Score this wording")
    expect(tab.locator(".verdict")).to_contain_text(re.compile(r"F1 (100|9\d)\.\dup"))
    expect(tab.locator(".outcome .wording")).to_have_text([DISEASES, DRUGS])
    expect(tab.locator(".outcome")).to_contain_text("the first 50 of 60 documents")
    gained, lost = (
        tab.locator(".outcome details").nth(number).locator("mark").all_text_contents()
        for number in (0, 1)
    )
    assert set(gained) >= set(toy.NAMES["Disease"])
    assert set(lost) >= set(toy.NAMES["Chemical"])
    expect(tab.locator(".outcome")).to_contain_text("of “gold.jsonl”")

    # The gold's type changes while the server has yet to answer.
    held = []
    tab.page.route("**/component_server*/**", lambda route: held.append(route), times=1)
    press(tab, "Score this wording")
    expect(tab.locator("progress")).to_be_visible()
    tab.get_by_label("Its name in the gold").select_option("Chemical")
    expect(tab.locator("progress")).to_be_hidden()
    with tab.page.expect_response("**/component_server*/**"):
        held[0].continue_()
    expect(tab.locator(".outcome")).to_be_empty()
    press(tab, "Score this wording")
    expect(tab.locator(".outcome")).to_contain_text("of “Chemical”")
    expect(tab.locator(".verdict")).to_contain_text("down")
    press(tab, "Preview")
    expect(tab.locator(".preview mark")).to_have_text(["gout"])

    tab.page.reload()
    expect(tab.get_by_label("Description")).to_have_value(DISEASES)
    press(tab, "History")
    press(tab, "Restore")
    expect(tab.get_by_label("Description")).to_have_value(DRUGS)


def open_set(tab, server):
    return TypeSets(server.home).read(tab.get_by_label("Set of types").input_value())


def saved(tab):
    expect(tab.locator(".save-status")).to_have_text("Saved")


def test_edits_from_a_stale_window_merge_or_ask_and_a_deleted_set_can_return(tab, server):
    sets, set_id = TypeSets(server.home), open_set(tab, server).id
    description = tab.get_by_label("Description")
    with sets.changing(set_id) as elsewhere:
        elsewhere.at(0).name, elsewhere.at(0).description = "Ill", DISEASES
    tab.get_by_label("Switched on").uncheck()
    expect(description).to_have_value(DISEASES)
    stored = sets.read(set_id).at(0)
    assert (stored.name, stored.description, stored.enabled) == ("Ill", DISEASES, False)

    for theirs, answer, kept in (("one", "Keep the other", "one"), ("two", "Keep mine", "mine")):
        with sets.changing(set_id) as elsewhere:
            elsewhere.at(0).description = theirs
        description.fill("mine")
        expect(tab.get_by_role("alert").first).to_contain_text(f"changed it to “{theirs}”")
        assert sets.read(set_id).at(0).description == theirs
        press(tab, answer)
        saved(tab)
        expect(description).to_have_value(kept)
        assert sets.read(set_id).at(0).description == kept
    assert {"one", "two"} <= {wording.text for wording in sets.read(set_id).at(0).wordings}

    press(tab, "Settings")
    with sets.changing(set_id) as elsewhere:
        elsewhere.name = uuid4().hex
    tab.locator("dialog").get_by_label("Name", exact=True).fill(name := uuid4().hex)
    press(tab, "Save")
    expect(tab.locator("dialog")).to_contain_text(f"changed the name to “{elsewhere.name}”")
    press(tab, "Save")
    expect(tab.get_by_label("Set of types").locator("option:checked")).to_have_text(name)

    sets.delete(set_id)
    description.fill("typed after it went")
    press(tab, "Save it again")
    saved(tab)
    assert sets.find(name).at(0).description == "typed after it went"
    sets.delete(sets.find(name).id)
    description.fill("again")
    press(tab, "Close it")
    saved(tab)
    expect(tab.get_by_label("Set of types")).not_to_contain_text(name)


def test_a_fault_holds_up_no_other_edit_and_a_double_click_removes_one_type(tab, server):
    faults = []

    def fail_to_save_the_name(route):
        if route.request.post_data_json["data"]["with"].get("changed") != {"name": "Boom"}:
            return route.continue_()
        faults.append(route)
        return route.fulfill(json={"ok": False, "error": "A fault.", "kind": "fault"})

    tab.page.route("**/component_server*/**", fail_to_save_the_name)
    tab.get_by_label("Type name").fill("Boom")
    expect(tab.get_by_role("alert").first).to_contain_text("is not saved. A fault.")
    tab.get_by_label("Description").fill(DISEASES)
    expect(tab.locator(".preview mark")).to_have_text(["gout"])
    assert len(faults) == 1
    tab.get_by_label("Type name").fill("Ill")
    saved(tab)
    expect(tab.locator(".messages.error")).to_have_count(0)

    for count in (2, 3):
        press(tab, "Add a type")
        expect(tab.locator(".type-card")).to_have_count(count)
    box = tab.get_by_role("button", name="Remove").first.bounding_box()
    tab.page.mouse.dblclick(box["x"] + 20, box["y"] + 10, delay=100)
    saved(tab)
    assert [entry.removed for entry in open_set(tab, server).types] == [True, False, False]


def test_a_type_that_cannot_be_used_says_why_and_the_others_go_on(tab):
    press(tab, "Add a type")
    card = tab.locator(".type-card").nth(1)
    for name, description, problem in [
        ("<b>x</b>", "", "“<b>x</b>” has no description"),
        ("Long", "gout " * 160, "“Long” is too long"),
        ("disease", DISEASES, "Two types are named “disease”"),
    ]:
        card.get_by_label("Type name").fill(name)
        card.get_by_label("Description").fill(description)
        expect(card.locator(".problem")).to_contain_text(problem)
    expect(card).to_contain_text("Room for 147 more")
    card.get_by_label("Type name").fill("<i>Ill</i>")
    expect(tab.locator(".preview mark")).to_have_text(["gout", "aspirin"])
    assert marks(tab.page, "#zero-shot")[0][1] == "<i>Ill</i>"
    tab.get_by_label("Switched on").first.uncheck()
    expect(tab.locator(".preview mark")).to_have_text(["gout"])
    press(card, "Remove")
    expect(tab.locator(".preview mark")).to_have_count(0)
    tab.get_by_text("1 removed type").click()
    press(tab, "Bring back <i>Ill</i>")
    expect(tab.locator(".preview mark")).to_have_text(["gout"])


def test_drafting_the_library_import_and_export(tab, tmp_path):
    press(tab, "Draft from examples")
    tab.get_by_label("Five examples").fill("gout\nWe saw ###fever###.")
    press(tab, "Write a draft")
    expect(tab.get_by_label("The draft")).to_have_value(
        "Diseases and disorders, by name or abbreviation, such as gout and fever."
    )
    with chat_server(f"Description: {DISEASES}") as (address, _):
        tab.get_by_label("Written by").select_option("served")
        tab.get_by_placeholder("http://").fill(address)
        tab.get_by_placeholder("llama").fill("mock")
        press(tab, "Write a draft")
        expect(tab.get_by_label("The draft")).to_have_value(DISEASES)
    press(tab, "Use this draft")
    expect(tab.locator(".preview mark")).to_have_text(["gout"])

    press(tab, "From the library")
    tab.get_by_label("Search").fill("elisa")
    tab.locator(".library .check:visible").click()
    press(tab, "Add")
    (tmp_path / "more.csv").write_text("name\tdescription\nPill\twe gave 5 µg\n", "cp1252")
    press(tab, "Import")
    tab.get_by_label("Types file").set_input_files(tmp_path / "more.csv")
    press(tab.locator("dialog"), "Import")
    expect(tab.locator(".type-card")).to_have_count(3)
    expect(tab.get_by_role("dialog", name="Imported")).to_contain_text("Windows-1252")
    press(tab, "Close")
    press(tab, "Export")
    with tab.page.expect_download() as download:
        press(tab, "Download")
    assert [
        entity_type["name"] for entity_type in json.loads(download.value.path().read_text())
    ] == [
        "Disease",
        "Assay",
        "Pill",
    ]


def test_types_go_to_a_project_and_its_finished_documents_score_them(tab, server):
    with Workspace(server.home).create(name := uuid4().hex[:8], model="") as project:
        add(project, "Here metformin eased asthma.")
    page = tab.page
    page.get_by_role("tab", name="Curate").click()
    page.locator("#curate .bar select").wait_for()
    page.get_by_role("tab", name="Zero-shot").click()
    tab.get_by_label("Preview on").select_option(project.id)
    expect(tab.locator(".preview mark")).to_have_text(["metformin"])
    tab.get_by_label("Description").fill(DISEASES)
    press(tab, "Send to a project")
    tab.locator("dialog select").select_option(project.id)
    press(tab, "Send")
    press(tab, "Close")
    page.get_by_role("tab", name="Curate").click()
    expect(page.locator("#curate .marked-text mark")).to_have_text(["asthma"])
    page.locator("#curate .page").focus()
    page.keyboard.press("f")
    expect(page.locator("#curate .finished").first).to_be_visible()
    page.get_by_role("tab", name="Zero-shot").click()
    press(tab, "Score")
    tab.locator(".panel select").first.select_option(label=f"Project: {name} (1 finished)")
    press(tab, "Score this wording")
    expect(tab.locator(".verdict")).to_contain_text("F1 100.0")


def test_the_api_takes_types_but_never_a_path(server, tiny_zero_shot, tmp_path):
    client = Client(server.url, verbose=False, analytics_enabled=False)
    types = [{"name": "Ill", "description": DISEASES}]
    document = client.predict(TEXT, str(tiny_zero_shot), types, api_name="/tag")
    assert [(mention["text"], mention["type"]) for mention in document["mentions"]] == [
        ("gout", "Ill")
    ]
    with pytest.raises(AppError, match="must be a list"):
        client.predict(
            TEXT,
            str(tiny_zero_shot),
            toy.write_types(tmp_path / "t.json", toy.DESCRIPTIONS),
            api_name="/tag",
        )
