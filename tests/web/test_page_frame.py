"""What every tab shares."""

import pytest
from playwright.sync_api import expect

from tests.local_server import serving
from tests.web.driving import press

_WORDING = """async (lines) => {
  const { messages } = await import("/bioner/static/dom.js");
  return [...messages("error", lines).querySelectorAll("li")].map((line) => line.innerHTML);
}"""


@pytest.mark.slow
def test_a_reload_keeps_the_tab_commands_are_code_and_arrows_follow_dark_mode(page, server):
    page.goto(server.url)
    page.get_by_role("tab", name="Zero-shot").click()
    page.locator("#zero-shot .type-card").first.wait_for()
    page.reload()
    expect(page.locator("#zero-shot .type-card").first).to_be_visible()
    page.get_by_role("tab", name="Tag").click()
    expect(page.locator("#tag-viewer mark").first).to_be_visible()
    page.evaluate("document.body.classList.add('dark')")
    expect(page.get_by_label("number input for Lowest score")).to_have_css("color-scheme", "dark")
    assert page.evaluate(_WORDING, ["Run `bioner <b>`.", "“a `b` c” is taken."]) == [
        "Run <code>bioner &lt;b&gt;</code>.",
        "“a `b` c” is taken.",
    ]


@pytest.mark.slow
def test_a_dialog_opens_on_the_screen_in_a_frame_as_tall_as_its_content(page, server):
    frame = f'<iframe src="{server.url}" style="width: 100%; height: 4000px; border: 0"></iframe>'
    with serving(lambda request: (200, frame.encode(), ("Content-Type", "text/html"))) as space:
        page.goto(space.url)
        app = page.frame_locator("iframe")
        app.get_by_role("tab", name="Zero-shot").click()
        for button, scrolled in (("From the library", 0), ("Settings", 60)):
            app.locator("#zero-shot .type-card").first.wait_for()
            page.evaluate("(top) => scrollTo(0, top)", scrolled)
            press(app.locator("#zero-shot"), button)
            expect(app.locator("dialog")).to_have_css("opacity", "1")
            box = app.locator("dialog").bounding_box()
            assert 0 <= box["y"] < box["y"] + box["height"] <= page.viewport_size["height"]
            assert page.evaluate("scrollY") == scrolled
            expect(app.locator("dialog input").first).to_be_focused()
            page.keyboard.press("Escape")
        page.reload()
        expect(app.locator("#zero-shot .type-card").first).to_be_visible()
