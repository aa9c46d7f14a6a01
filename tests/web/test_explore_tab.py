"""The Explore tab, and the walk-through in docs/adverse-effects.md, which is read from the page."""

import re
import shlex
from pathlib import Path
from uuid import uuid4

import pandas as pd
import pytest
from playwright.sync_api import expect

import bioner_core
from bioner_core import Relation
from bioner_core.findings.sources import sample_documents
from tests.findings.helpers import written
from tests.web.driving import press, wait_until_saved

ROOT = Path(__file__).parents[2]
WALK_THROUGH = (ROOT / "docs/adverse-effects.md").read_text("utf-8")
PROMISED_ROWS = re.findall(
    r"^\| (\w+) \| ([\w ]+) \| ([\w ]+) \| (\d+) \|$", WALK_THROUGH, flags=re.MULTILINE
)
DEAFENS = "[Cisplatin|C|D002945] caused [hearing loss|D|D034381]."


def explore(app, source=None):
    app.open("Explore")
    tab = app.page.locator("#explore")
    tab.locator(".split[aria-busy=false]").wait_for()
    if source:
        tab.get_by_label("Documents to explore").select_option(label=source)
    return tab


def pair_row(tab, first, second):
    return tab.locator(".listing tbody tr", has_text=re.compile(rf"^{first}.*{second}"))


def shared_count(tab, first, second):
    return pair_row(tab, first, second).locator("td.shared")


def assert_has_promised_rows(workbook):
    pairs = pd.read_excel(workbook, "Pairs")[
        ["From", "Relation", "To", "Same sentence"]
    ].values.tolist()
    assert [row for row in PROMISED_ROWS if [*row[:3], int(row[3])] not in pairs] == []
    evidence = pd.read_excel(workbook, "Evidence").set_index("Sentence")
    only_in_a_pdf = evidence.loc["Eleven children reported tinnitus after cisplatin."]
    assert only_in_a_pdf[["Section", "Page", "Year", "DOI"]].tolist() == [
        "results",
        1,
        2021,
        "10.5555/invented.hearing",
    ]
    assert not evidence["To"].isin(["Seizures"]).any()


@pytest.mark.slow
def test_from_pdfs_and_a_ris_file_to_a_table_with_evidence(app, page, tmp_path):
    assert len(PROMISED_ROWS) == 2
    app.open_tag()
    files = sorted(path for path in (ROOT / "docs/review").rglob("*") if path.is_file())
    page.locator("#tag-files input[type=file]").set_input_files(files)
    expect(page.locator("#tag-explore")).to_contain_text("8 documents")
    press(page, "Explore these results")
    tab = page.locator("#explore")
    expect(tab.locator(".bar")).to_contain_text("6 documents")
    press(tab, "Pairs")
    for drug, relation, effect, documents in PROMISED_ROWS:
        expect(pair_row(tab, drug, effect)).to_contain_text(relation)
        expect(shared_count(tab, drug, effect)).to_have_text(documents)

    pair_row(tab, "Simvastatin", "Myalgia").locator(".ratio").click()
    expect(tab.locator(".evidence mark").first).to_have_text(re.compile("simvastatin", re.I))
    tab.get_by_label("Search by name").fill("seizures")
    expect(tab.locator(".findings")).to_contain_text("No pairs")
    press(tab, "Concepts")
    expect(tab.locator(".evidence mark[data-label=negated]")).to_have_text("seizures")
    tab.get_by_label("Search by name").fill("")
    press(tab, "Pairs")

    with page.expect_download() as download:
        press(tab, "Download")
    download.value.save_as(workbook := tmp_path / "findings.xlsx")
    assert_has_promised_rows(workbook)

    press(tab, "Correct in a project…")
    tab.get_by_label("Name of the new project").fill(name := uuid4().hex[:8])
    press(tab, "Create")
    expect(tab.get_by_label("Documents to explore").locator("option:checked")).to_have_text(name)
    case_report = tab.locator(".evidence blockquote", has_text="A woman with ovarian cancer")
    tab.locator(".evidence button", has_text="Open in the editor").first.wait_for()
    shared_count(tab, "Cisplatin", "Hearing Loss").get_by_role("button").click()
    press(case_report, "Open in the editor")
    expect(page.locator("#curate mark.selected")).to_have_text("hearing loss")
    page.keyboard.press("x")
    expect(page.locator("#curate mark", has_text="hearing loss")).to_have_count(0)
    wait_until_saved(page)
    app.open("Explore")
    expect(tab.locator(".evidence header")).to_contain_text("in 3 documents")
    expect(shared_count(tab, "Cisplatin", "Hearing Loss")).to_have_text("3")


def test_the_walk_throughs_command_gives_the_same_table(bioner, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (command,) = re.findall(r"^bioner (findings .+)", WALK_THROUGH, flags=re.MULTILINE)
    arguments = [ROOT / word if word.startswith("docs/") else word for word in shlex.split(command)]
    assert bioner(*arguments)[0] == 0
    assert_has_promised_rows("findings.xlsx")


@pytest.mark.slow
def test_every_view_of_the_sample_leads_to_evidence(app):
    tab = explore(app, "A sample of invented abstracts")
    expect(tab.locator(".bar")).to_contain_text(f"{len(sample_documents())} documents")
    evidence = tab.locator(".evidence header")
    for view, target in [
        ("Heat map", "button.square"),
        ("Network", ".knot"),
        ("Years", ".column"),
        ("Concepts", "td:nth-last-child(3) button.count"),
    ]:
        press(tab, view)
        tab.locator(target).first.wait_for()
        tab.locator(".split[aria-busy=false]").wait_for()
        count = tab.locator(target).nth(3).inner_text()
        tab.locator(target).nth(3).click()
        expect(tab.locator(target).nth(3)).to_have_class(re.compile("chosen"))
        expect(evidence).to_contain_text(f"in {count} document")
    tab.get_by_label("Search by name").fill("warfarin")
    expect(evidence).to_contain_text("Warfarin")
    press(tab, "Its network")
    expect(tab.locator(".centre")).to_have_text("Warfarin")
    tab.locator(".partner .plain", has_text="Stroke").click()
    expect(tab.locator(".centre")).to_have_text("Stroke")


def test_a_folders_relations_are_in_plain_words_and_its_text_stays_text(app, tmp_path):
    hostile = "<img src=x onerror=alert(1)> ${6*7}"

    def causes(**fields):
        return Relation("Positive_Correlation", "D034381", "D002945", **fields)

    documents = [
        written(DEAFENS, causes(score=0.8), id="guess", year="2001"),
        written(f"🧬 {DEAFENS}", causes(meta={"curation": "direct"}), id=hostile, year="2020"),
        written(f"{DEAFENS} [{hostile}|C] cured [gout|D|D006073].", id="none"),
    ]
    bioner_core.write(documents, tmp_path / "part.jsonl")
    tab = explore(app)
    press(tab, "Open…")
    tab.get_by_label("large run's folder").fill(str(tmp_path))
    press(tab, "Open")
    expect(tab.locator(".bar")).to_contain_text("3 documents")
    press(tab, "Pairs")
    row = pair_row(tab, "Cisplatin", "Hearing Loss")
    expect(row.locator("td")).to_have_text(
        ["Cisplatin", "causes or worsens✓1 of 2", "Hearing Loss", "2", "3", "1.0×"]
    )
    expect(tab.locator(".listing")).to_contain_text(hostile)
    row.locator(".relation").click()
    expect(tab.locator(".evidence h3")).to_have_text([f"Document {hostile}", "Document guess"])
    expect(tab.locator(".evidence .remarks b")).to_have_text(["✓ curated", "model 0.80"])
    expect(tab.locator(".evidence mark").first).to_have_text("Cisplatin")
    tab.get_by_label("Lowest score").select_option(label="No model's guesses")
    expect(row.locator(".relation")).to_have_text("causes or worsens✓ 1")
    tab.get_by_label("Last year").select_option("2001")
    expect(row.locator("td.shared")).to_have_text("1")
    expect(row.locator(".relation")).to_have_count(0)


def test_a_deleted_project_cannot_be_explored_and_leaves_no_index(server):
    project = server.call("create_project", name="Short-lived")["result"]
    source = {"kind": "project", "name": project}
    step = server.call("open_findings", tab="explore", source=source)["result"]
    while step["token"]:
        step = server.call("advance", tab="explore", token=step["token"])["result"]
    assert list(server.home.glob(f"cache/findings/project-{project}-*/*.duckdb"))
    server.call("delete_project", project_id=project)
    assert not list(server.home.glob(f"cache/findings/project-{project}-*"))
    answer = server.call("list_concepts", tab="explore", source=source, filters={}, order="name")
    assert "no longer exists" in answer["error"]
