import pytest
from playwright.sync_api import expect

from bioner_core.curation.exporting import finished_documents
from bioner_core.curation.workspace import Workspace
from tests.curation.helpers import marked
from tests.web.driving import marks, press, wait_until_saved

TEXT = "No gout or fever was seen. Sepsis followed."


@pytest.mark.slow
def test_define_set_and_confirm_attributes(page, server, curate):
    names = ["gout", "fever", "Sepsis"]
    project = curate(marked(TEXT, *((name, "Disease") for name in names), score=0.9))
    tab = page.locator("#curate")
    press(tab, "Settings")
    press(tab, "Add an attribute")
    tab.get_by_label("Attribute name").last.fill("severity")
    tab.get_by_label("Choices").last.fill("mild, severe")
    press(tab, "Save settings")
    expect(tab).to_contain_text("Saved.")
    press(tab, "Documents")
    tab.locator("mark").first.click()

    def labels_after(*keys):
        for key in keys:
            page.keyboard.press(key)
        # The label goes on with a sign for its concept.
        return [label.removeprefix("Disease").rstrip("≈? ") for _, label, _ in marks(page)]

    expect(tab.locator(".attributes [aria-pressed=true]")).to_have_text("negated?!")
    assert labels_after("j", "!", "j", "$", "$") == [" · negated", "", " · severity: severe"]
    assert labels_after("u")[2] == " · severity: mild"
    page.keyboard.press("f")
    wait_until_saved(page)
    with Workspace(server.home).project(project.id) as stored:
        (document,) = finished_documents(stored)
    assert [(mention.attributes, mention.attribute_scores) for mention in document.mentions] == [
        ({"negated": True}, {}),
        ({"negated": False}, {}),
        ({"severity": "mild"}, {}),
    ]
