"""Around the editor: creating a project, getting text in, the queue and the other views."""

import pytest
from playwright.sync_api import expect

from bioner_core.curation import tagging
from bioner_core.curation.settings_form import read_settings
from bioner_core.curation.workspace import Workspace, back_up
from tests.curation.helpers import add, add_type, finish, marked
from tests.web.driving import marks


def click(page, name, within="#curate"):
    page.locator(within).get_by_role("button", name=name, exact=True).click()


def test_a_new_project_takes_text_and_files_and_is_tagged_in_the_background(page, curate):
    curate("Another project.")
    click(page, "New project")
    page.keyboard.type("Gout <i>study</i>\n")
    click(page, "Add your first documents")
    page.get_by_label("Paste text").fill("Aspirin eased gout.\n\nAspirin eased gout.")
    page.get_by_label("A blank line starts").check()
    files = {"b.txt": b"TNF rose.", "b.ann": b"T1\tGene 0 3\tTNF", "empty.csv": b""}
    payloads = [
        {"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()
    ]
    page.get_by_label("Upload files").set_input_files(payloads)
    click(page, "Add", "dialog")
    report = page.get_by_role("dialog", name="Added 2 documents")
    expect(report).to_contain_text("empty.csv: The file is empty")
    expect(report).to_contain_text("1 duplicate, left out")
    click(page, "Close", "dialog")
    expect(page.locator("#curate mark.suggested")).to_have_text(["Aspirin", "gout"])
    page.get_by_label("Search", exact=True).fill("tnf")
    expect(page.locator(".entry")).to_have_count(1)
    page.locator(".entry").click()
    expect(page.locator("#curate mark.confirmed")).to_have_text(["TNF"])
    click(page, "Remove…")
    click(page, "Remove", "dialog")
    expect(page.locator(".footer")).to_contain_text("0 documents")
    page.get_by_label("Search", exact=True).fill("")
    expect(page.locator(".entry")).to_contain_text(["Aspirin"])


@pytest.mark.slow
def test_consistency_is_mended_and_the_summary_counts_it(page, curate):
    project = curate(
        marked("gout one", ("gout", "Disease")),
        marked("gout two", ("gout", "Disease")),
        "gout three",
    )
    with project:
        finish(project, 3)
    click(page, "Consistency")
    expect(page.locator("#curate tbody .type")).to_have_text(["Disease × 2", "Unmarked × 1"])
    click(page, "Mend…")
    expect(page.locator("dialog")).to_contain_text("1 place, in a finished document")
    click(page, "Apply", "dialog")
    expect(page.locator("#curate .view")).to_contain_text("Every string is treated the same way")
    click(page, "Summary")
    for figure in ("1 of 3", "Disease 3"):
        expect(page.locator("#curate .view")).to_contain_text(figure)
    click(page, "Consistency")
    click(page, "Undo")
    expect(page.locator("#curate tbody .type")).to_have_text(["Disease × 2", "Unmarked × 1"])


def test_settings_backup_delete_and_restore(page, curate):
    curate(marked("gout", ("gout", "Disease")))
    click(page, "Settings")
    page.get_by_label("Project name").fill("Renamed")
    page.get_by_label("Guideline").fill("Mark <b>whole</b> names.")
    page.locator("#curate").get_by_label("Type name").nth(1).fill("Illness")
    click(page, "Add a type")
    page.keyboard.type("Assay")
    click(page, "Save settings")
    expect(page.locator("#curate .view").first).to_contain_text("Saved.")
    with page.expect_download() as download:
        click(page, "Download a backup")
    click(page, "Delete…")
    click(page, "Delete", "dialog")
    expect(page.locator("dialog")).to_have_count(0)
    expect(page.locator("#curate option", has_text="Renamed")).to_have_count(0)

    if page.locator("#curate nav").count():
        click(page, "Settings")
    page.get_by_role("button", name="Restore a backup").click()
    page.get_by_label("Backup file").set_input_files(download.value.path())
    click(page, "Restore", "dialog")
    expect(page.locator(".toolbar .type").last).to_have_text("Assay7")
    assert marks(page) == [("gout", "Illness", "confirmed")]
    click(page, "Guideline")
    expect(page.locator("dialog .markdown")).to_have_text("Mark <b>whole</b> names.")


@pytest.mark.slow
def test_unsaved_settings_are_shown_and_not_lost_unasked(page, curate):
    curate("Some text.")
    click(page, "Settings")
    page.get_by_label("Guideline").fill("Mark whole names.")
    expect(page.get_by_text("Not saved yet.")).to_be_in_viewport()
    click(page, "Summary")
    click(page, "Cancel", "dialog")
    expect(page.get_by_label("Guideline")).to_have_value("Mark whole names.")
    click(page, "Summary")
    click(page, "Discard", "dialog")
    expect(page.locator("#curate .figures")).to_be_visible()
    expect(page.get_by_role("button", name="Summary")).to_be_focused()


def test_settings_saved_in_another_window_are_shown_merged_or_asked_about(page, curate):
    with curate("Some text.") as project:
        project.settings.guideline = "First."
        click(page, "Settings")
        expect(page.get_by_label("Guideline")).to_have_value("First.")
        project.settings.guideline = "Theirs."
        add_type(project, "Assay")
        page.get_by_label("Guideline").fill("Mine.")
        page.locator("#curate").get_by_label("Type name").first.fill("Drug")
        click(page, "Save settings")
        expect(page.locator("dialog")).to_contain_text("the guideline changed in another")
        click(page, "Keep the other", "dialog")
        expect(page.locator("#curate .view").first).to_contain_text("Saved.")
        expect(page.locator("#curate").get_by_label("Type name").last).to_have_value("Assay")
        saved = read_settings(project)
    assert (saved.guideline, saved.types[0].name) == ("Theirs.", "Drug")


@pytest.mark.slow
def test_an_import_is_stopped_and_a_restored_project_goes_on_tagging(page, curate, tmp_path):
    with curate("Some text.") as project:
        click(page, "Add documents")
        page.get_by_label("Paste text").fill("Never added.")
        # The import waits in the browser until the request to stop it has been answered.
        held = []
        page.route(
            "**/component_server/**",
            lambda route: (
                held.append(route)
                if "add_documents" in route.request.post_data
                else route.continue_()
            ),
        )
        click(page, "Add", "dialog")
        with page.expect_response(
            lambda response: "stop_adding" in (response.request.post_data or "")
        ):
            click(page, "Stop", "dialog")
        held[0].continue_()
        expect(page.get_by_role("dialog", name="Stopped after 0 documents")).to_be_visible()
        assert project.value("SELECT count(*) FROM documents") == 1
    click(page, "Close", "dialog")

    with Workspace().create("Half tagged") as other:
        add(other, "Aspirin eased gout.")
        tagging.queue_all(other, "absent")
        back_up(other, tmp_path / "half.bioner")
    click(page, "Settings")
    click(page, "Restore a backup…")
    page.get_by_label("Backup file").set_input_files(tmp_path / "half.bioner")
    click(page, "Restore", "dialog")
    expect(page.get_by_role("dialog", name="Restored")).to_contain_text("1 document waited")
    expect(page.locator("#curate mark.suggested")).to_have_text(["Aspirin", "gout"])
