import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.web.driving import Server, open_tab

# What shows that a tab has loaded.
TABS = {
    "Zero-shot": "#zero-shot mark",
    "Hardness": "#hardness .sentence, #hardness table",
    "Architectures": "#architectures table",
    "Train": "#train button",
}


def faults(page, screen):
    """axe's serious and critical faults, and any need to scroll sideways."""
    page.wait_for_timeout(500)
    found = [
        f"{screen}: {rule['id']}: {node['html'][:120]}"
        for rule in Axe().run(page).response["violations"]
        if rule["impact"] in ("serious", "critical")
        for node in rule["nodes"]
    ]
    is_too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    return found + [f"{screen} is wider than the window"] * is_too_wide


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (400, "dark")])
def test_no_tab_has_a_serious_fault(page, tmp_path, width, scheme):
    page.set_viewport_size({"width": width, "height": 860})
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    with Server(tmp_path) as server:
        page.goto(server.url)
        page.locator("#tag-viewer mark").first.wait_for()
        found = faults(page, "Tag")
        open_tab(page, "Curate")
        page.get_by_text("Try it on examples").wait_for()
        found += faults(page, "Projects")
        page.get_by_text("Try it on examples").click()
        page.locator("#curate mark").first.click()
        found += faults(page, "Editor")
        for tab, loaded in TABS.items():
            open_tab(page, tab)
            page.locator(loaded).first.wait_for()
            found += faults(page, tab)
        page.goto("about:blank")
    assert not found
