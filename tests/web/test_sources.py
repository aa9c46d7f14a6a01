"""Searching PubMed, and the list of duplicates, in the Tag tab and in a project's import."""

import pytest
from playwright.sync_api import expect

from tests.web.driving import press

TITLE = "Colchicine for <b gout ${6*7} in older adults"


@pytest.fixture
def exports(tmp_path):
    abstract = "Colchicine eased pain in most of the forty patients."
    (tmp_path / "a.ris").write_text(
        f"TY  - JOUR\nTI  - {TITLE}\nAB  - {abstract}\nDO  - 10.5/a\nER  -"
    )
    (tmp_path / "b.csv").write_text(
        f"Title,Abstract,DOI\n{TITLE},{abstract} © Us,10.5/A\nAcne,It itches.,"
    )
    return [tmp_path / "a.ris", tmp_path / "b.csv"]


@pytest.mark.slow
def test_the_tag_tab_counts_a_search_before_it_fetches_and_lists_duplicates(
    page, app, ncbi_service, exports
):
    ncbi_service.requests.clear()
    app.open_tag()
    press(page, "Or fetch from PubMed…")
    page.get_by_label("Search PubMed").fill("cancer")
    press(page, "Fetch and tag")
    expect(page.locator("dialog")).to_contain_text("12,345 records found")
    assert [request.path for request in ncbi_service.requests] == ["/esearch.fcgi"]
    page.get_by_label("Records to fetch").fill("2")
    page.get_by_label("Take the full text").check()
    press(page, "Fetch and tag")
    status = page.locator("#tag-status")
    expect(status).to_contain_text("Tagged 2 documents")
    expect(status).to_contain_text("2 has only its abstract")
    expect(page.locator("#tag-viewer")).to_contain_text("Colchicine helped too.")

    page.locator("#tag-files input[type=file]").set_input_files(exports)
    status.get_by_text("1 duplicate, left out").click()
    expect(status.locator("tbody tr")).to_contain_text(f"{TITLE}10.5/A in b.csv10.5/ain a.risDOI")
    expect(status).to_contain_text("Tagged 2 documents")


def test_an_import_takes_a_search_and_lists_duplicates(page, curate, exports):
    with curate("Some text.") as project:
        press(page, "Add documents")
        page.get_by_label("Upload files").set_input_files(exports)
        page.get_by_label("Search PubMed").fill("gout")
        page.keyboard.press("Enter")
        expect(page.locator("dialog")).to_contain_text("3 records found")
        press(page, "Add")
        report = page.get_by_role("dialog", name="Added 5 documents")
        expect(report.locator("tbody tr")).to_contain_text("DOILeft out")
        assert project.value("SELECT count(*) FROM documents") == 6
