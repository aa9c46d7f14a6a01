import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from bioner_core import Document, Mention, Relation
from bioner_core.curation.exporting import finished_documents
from bioner_core.curation.workspace import Workspace
from bioner_core.methods.autorc.space import BASELINES, to_architecture
from tests.curation.helpers import marked
from tests.web.driving import press, wait_until_saved

LOADING_MS = 120_000
TEXT = "Celecoxib inhibited COX-2 in rats. Caffeine and ADORA2A were not studied."


def test_open_compare_edit_and_send_architectures(page, app):
    app.open("Architectures")
    tab = page.locator("#architectures")
    tab.get_by_label("Run").select_option("chemprot-search-1.jsonl.gz")
    press(tab, "Open R-BERT, trained")
    expect(tab.locator("figcaption")).to_contain_text("decides from c0, e1 and e2.")
    press(tab, "Compare BERT-entity, trained")
    expect(tab.locator(".diagram")).to_have_count(2)
    expect(tab.locator("th").first).to_have_text("4 differences")
    expect(tab.locator(".diagram").first.locator(".changed")).to_have_count(4)
    tab.locator(".decisions button", has_text="Positions").click()
    expect(tab.locator(".gtitle")).to_have_text(["Reward", "Positions"])

    tab.locator(".sides").get_by_role("button", name="Edit").first.click()
    tab.get_by_label("The first entity with the second entity").select_option("minus")
    expect(tab.locator(".diagram .changed")).to_have_text("e1−e2")
    with page.expect_download() as download:
        press(tab, "Export as JSON")
    edited = BASELINES["r-bert"] | {"e1_e2": "minus"}
    assert to_architecture(json.loads(Path(download.value.path()).read_text())) == edited
    press(tab, "Try it")
    expect(tab.locator(".relation-table")).to_contain_text("inhibits", timeout=LOADING_MS)
    press(tab, "Edit")
    press(tab, "Send to Train…")
    setting = page.locator(
        "#train .settings label", has=page.get_by_text("architecture", exact=True)
    )
    expect(setting).to_be_visible(timeout=LOADING_MS)
    assert json.loads(setting.locator("input").input_value()) == edited


@pytest.mark.slow
def test_the_tag_tab_finds_relations(page, app):
    app.open_tag()
    page.locator("#tag-relations input").click()
    page.get_by_role("option", name="With chemprot").click()
    page.locator("#tag-text textarea").fill(TEXT)
    page.locator("#tag-button").click()
    expect(page.locator("#tag-viewer tbody tr")).to_have_count(1, timeout=LOADING_MS)
    expect(page.locator("#tag-viewer mark").first).to_have_attribute(
        "data-label", "Chemical → inhibits COX-2"
    )


@pytest.mark.slow
def test_correct_relations_by_keyboard_with_undo(page, server, curate):
    spans = [(0, 9, "Chemical"), (20, 25, "Gene"), (35, 43, "Chemical"), (48, 55, "Gene")]
    project = curate(Document(TEXT, mentions=[Mention(*span) for span in spans]))
    tab = page.locator("#curate")
    press(tab, "Settings")
    tab.get_by_label("Suggested by").select_option("chemprot")
    press(tab, "Save settings")
    expect(tab).to_contain_text("Saved.")
    press(tab, "Documents")
    links = tab.locator(".link")
    expect(links).to_have_text(["CelecoxibinhibitsCOX-2"], timeout=LOADING_MS)

    def keys(pressed, expected):
        for key in pressed:
            page.keyboard.press(key)
        expect(links).to_have_text(expected)

    keys(",1", ["CelecoxibactivatesCOX-2"])
    expect(tab.locator("mark.related")).to_have_text(["Celecoxib", "COX-2"])
    keys("u", ["CelecoxibinhibitsCOX-2"])
    expect(tab.locator(".link.suggested")).to_have_count(1)
    keys(",x", [])
    keys("ujjj.j.4", ["CelecoxibinhibitsCOX-2", "Caffeineis an antagonist ofADORA2A"])
    tab.locator("mark", has_text="ADORA2A").click()
    keys("r", ["CelecoxibinhibitsCOX-2", "Caffeineis an antagonist ofADORA2A were"])
    keys("u", ["CelecoxibinhibitsCOX-2", "Caffeineis an antagonist ofADORA2A"])
    page.keyboard.press("f")
    expect(tab.locator(".link.confirmed")).to_have_count(2)
    wait_until_saved(page)
    with Workspace(server.home).project(project.id) as saved:
        (document,) = finished_documents(saved, for_relations=True)
    assert [(relation.type, relation.head, relation.tail) for relation in document.relations] == [
        ("CPR:4", "T1", "T2"),
        ("CPR:6", "T3", "T4"),
    ]
    launch = {"recipe": "fine-tune-relations", "project_id": project.id}
    assert server.call("check", tab="train", launch=launch)["result"]["mentions"] == {
        "CPR:4": [1, 0],
        "CPR:6": [1, 0],
    }


def test_a_relation_outlasts_edits_to_its_ends_and_a_second_type(page, curate):
    mentions = [Mention(0, 9, "Chemical"), Mention(20, 25, "Gene"), Mention(35, 43, "Chemical")]
    relations = [Relation("blocks", "T1", "T2"), Relation("binds", "T3", "T2")]
    project = curate(Document(TEXT, mentions=mentions, relations=relations))
    links = page.locator("#curate .link")
    page.keyboard.type("jx")
    expect(links).to_have_count(1)
    page.keyboard.press("ArrowRight")
    page.keyboard.type("1")
    expect(links).to_have_count(2)
    page.keyboard.type(".rj.")
    expected = [
        "Celecoxib inhibitedblocksCOX-2",
        "Celecoxib inhibitedbindsCOX-2",
        "CaffeinebindsCOX-2",
    ]
    expect(links).to_have_text(expected)
    page.keyboard.type("1")
    expect(page.locator(".inspector .message")).to_contain_text("is there already")
    page.keyboard.type("f")
    expect(page.locator(".heading .finished")).to_be_visible()
    wait_until_saved(page)
    with project:
        assert finished_documents(project)[0].relations == [
            *relations,
            Relation("binds", "T1", "T2"),
        ]


@pytest.mark.slow
def test_relations_between_concepts_are_curated_with_their_evidence(page, server, curate):
    harm = "Cisplatin caused hearing loss in six of the patients."
    text = f"We gave CDDP. {harm} Dexamethasone was given for nausea."
    concepts = {"CDDP": "C1", "Cisplatin": "C1", "hearing loss": "D1"}
    concepts |= {"Dexamethasone": "C2", "nausea": "D2"}
    document = marked(
        text, *((name, "Chemical" if id[0] == "C" else "Disease") for name, id in concepts.items())
    )
    for mention in document.mentions:
        mention.concept_ids = [concepts[mention.text]]
    document.relations = [Relation("Negative_Correlation", "D2", "C2"), Relation("Bind", "X", "Y")]
    project = curate(document)
    tab = page.locator("#curate")
    links = tab.locator(".links .link")
    cure = "Dexamethasonetreats or preventsnausea"
    expect(links).to_have_text([cure])
    expect(tab).to_contain_text("Not listed, and exported as imported: 1 relation.")
    press(tab, "Settings")
    tab.get_by_label("Suggested by").select_option("associations")
    press(tab, "Save settings")
    expect(tab).to_contain_text("Saved.")
    press(tab, "Documents")
    expect(links.first).to_have_text("Cisplatincauses or worsenshearing loss", timeout=LOADING_MS)
    page.keyboard.press(",")
    expect(tab.locator("mark.related")).to_have_text(["CDDP", "Cisplatin", "hearing loss"])
    assert "".join(tab.locator(".highlight").all_text_contents()) == harm
    page.keyboard.press("Enter")
    tab.locator(".link", has_text=re.compile(f"^{cure}$")).click()
    page.keyboard.press("x")
    expect(links.filter(has_text=cure)).to_have_count(0)
    page.keyboard.press("f")
    expect(page.locator(".heading .finished")).to_be_visible()
    wait_until_saved(page)
    with project:
        exported = finished_documents(project, for_relations=True)[0].relations
    assert exported[:2] == [
        Relation("Bind", "X", "Y"),
        Relation("Positive_Correlation", "C1", "D1"),
    ]
    assert all(relation.type != "Negative_Correlation" for relation in exported)
