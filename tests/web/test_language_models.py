import shutil

import pytest
from playwright.sync_api import expect

from tests.local_server import chat_server
from tests.web.driving import marks, tag_with


@pytest.mark.slow
def test_tag_with_a_language_model_filter_it_and_edit_its_types(
    page, app, server, tiny_llm, tiny_selector
):
    for folder in (tiny_llm, tiny_selector):
        shutil.copytree(folder, server.home / "models" / folder.name)
    tag_with(app.open_tag(), "tiny-llm", "We saw lung cancer.")
    assert [mark[:2] for mark in marks(page, "#tag-viewer")] == [
        ("lung cancer", "Disease"),
        ("lung", "Disease"),
    ]
    page.locator("#tag-selector input").click()
    page.get_by_role("option", name="With tiny-selector").click()
    page.locator("#tag-button").click()
    expect(page.locator("#tag-viewer mark.removed")).to_have_text("lung")
    expect(page.locator("#tag-viewer .removals")).to_contain_text("“lung cancer” is likelier")

    page.get_by_text("What the language model reads and writes").click()
    prompt, answer = (page.locator(".exchange pre").nth(side) for side in (0, 1))
    expect(answer).to_have_text("Disease: We saw [[lung] cancer].")
    definitions = page.locator("#tag-definitions textarea")
    assert definitions.input_value().startswith("Chemical: A drug")
    definitions.fill("<b>Organ</b>: A part of the body.\n\nTool")
    page.get_by_role("button", name="Tag with these").click()
    expect(prompt).to_contain_text("Types: <b>Organ</b>, Tool\n<b>Organ</b>: A part of the body.")


@pytest.mark.slow
def test_a_served_model_says_where_the_text_goes(page, app):
    with chat_server("Disease: [Gout] flared.") as (address, _):
        tag_with(app.open_tag(), f"tiny@{address}", "Gout flared.")
    expect(page.locator("#tag-status")).to_contain_text(f"it is sent to {address}")
    assert marks(page, "#tag-viewer")[0][:2] == ("Gout", "Disease")
