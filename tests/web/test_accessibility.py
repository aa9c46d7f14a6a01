"""axe on each view and dialog, wide and narrow, light and dark."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from bioner_core.curation.workspace import Workspace
from bioner_ui.users import Users
from tests.curation.helpers import add, marked
from tests.linking.samples import stored
from tests.web.driving import Server, open_curate, open_tab, press

pytestmark = pytest.mark.slow

LOADING_MS = 240_000
# Colours depend on the theme and layout on the width, so two of the four pairs try all of both.
LOOKS = [(400, False), (1280, True)]
_FAULTS = """async ([selector, isDark]) => {
  document.body.classList.toggle("dark", isDark);
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  for (const own of document.getAnimations()) if (own instanceof CSSTransition) own.finish();
  const dialog = document.querySelector("dialog[open]");
  const { violations } = await axe.run(dialog ?? selector, { resultTypes: ["violations"] });
  // Gradio's container cuts off what is too wide, so the window itself never scrolls.
  const frame = dialog ?? document.querySelector(".gradio-container") ?? document.documentElement;
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`))
    .concat(frame.scrollWidth > frame.clientWidth ? ["it is too wide"] : []);
}"""


class Audit:
    """Gathers axe's serious and critical faults, and anything too wide for the window."""

    def __init__(self, page):
        self.page, self.faults, self.within = page, [], "html"

    def open(self, name):
        open_tab(self.page, name)
        self.within = f"#{name.lower()}"
        return self.page.locator(self.within)

    def look(self, screen, shown=None):
        """`shown` selects something that is there once the screen has loaded."""
        page = self.page
        if shown:
            page.locator(self.within).locator(shown).first.wait_for(timeout=LOADING_MS)
        # Explore dims a view while the next one loads.
        page.locator("#explore .split[aria-busy=true]:visible").wait_for(state="detached")
        if not page.evaluate("'axe' in window"):
            page.evaluate(Axe().axe_script)
        for width, is_dark in LOOKS:
            page.set_viewport_size({"width": width, "height": 860})
            page.emulate_media(color_scheme="dark" if is_dark else "light")
            faults = page.evaluate(_FAULTS, [self.within, is_dark])
            self.faults += [f"{screen} at {width}: {fault}" for fault in faults]

    def view(self, button, shown):
        press(self.page.locator(self.within), button)
        self.look(button, shown)

    def dialogs(self, *buttons):
        for button in buttons:
            self.view(button, "dialog[open]")
            self.page.keyboard.press("Escape")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One of its own, since the first view of Curate needs a workspace with no project."""
    with Server(tmp_path_factory.mktemp("audited")) as running:
        yield running


@pytest.fixture
def audit(page):
    return Audit(page)


def test_the_tag_tab_and_the_frame(audit, page, server):
    page.goto(server.url)
    page.locator("#tag-viewer mark").first.wait_for(timeout=LOADING_MS)
    page.locator("#tag-models input").click()
    page.get_by_role("option", name="sru", exact=True).click()
    page.keyboard.press("Escape")
    page.locator("#tag-text textarea").fill("Aspirin eased gout.")
    page.locator("#tag-button").click()
    page.get_by_text("How SRU-NER reads").click(timeout=LOADING_MS)
    page.get_by_text("Your own terms").click()
    page.get_by_text("About the chosen models").click()
    audit.look("Tag", "#tag-cards table")
    assert not audit.faults


def test_curate(audit, page, server, tmp_path):
    page.goto(server.url)
    page.get_by_role("tab", name="Curate").wait_for()
    tab = audit.open("Curate")
    audit.look("Welcome", ".empty")
    audit.dialogs("New project", "Restore a backup")

    stored(tmp_path, "ills", home=server.home, types=["Disease"])
    with Workspace(server.home).create("Audited", model="") as project:
        add(project, marked("Gout and aspirin.", ("Gout", "Disease"), score=0.9))
        add(project, marked("gout " * 20, ("gout", "Gene")), marked("gout", ("gout", "Disease")))
    open_curate(page, server, project.id)
    press(tab, "Settings")
    tab.get_by_label("Vocabulary for Disease").select_option("ills")
    press(tab, "Add a relation type")
    page.keyboard.type("treats")
    audit.look("Settings")
    audit.dialogs("Add a vocabulary…", "Delete…")
    press(tab, "Save settings")
    expect(tab).to_contain_text("Saved.")
    audit.view("Summary", ".figures")
    audit.view("Consistency", "table")
    audit.dialogs("Mend…")
    press(tab, "Documents")
    tab.locator("mark").first.click()
    audit.look("Editor", "text=Suggested concept")
    page.keyboard.press("i")
    audit.look("Concepts", "li.current")
    tab.get_by_label("Search for a concept").fill("qqqq")
    audit.look("No concept", "text=Nothing fits")
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    audit.look("Keys", ".keys")
    page.keyboard.press("Escape")
    audit.dialogs("Guideline")
    press(tab, "Export")
    audit.view("Download", ".error")
    page.keyboard.press("Escape")
    press(tab, "Add documents")
    tab.get_by_text("Options for files").click()
    audit.look("Add documents")
    tab.get_by_label("Paste text").fill("Again.\n\n" * 20)
    tab.get_by_label("A blank line starts").check()
    audit.view("Add", "details.duplicates")
    assert not audit.faults


def test_the_other_tabs(audit, page, server):
    page.goto(server.url)
    page.get_by_role("tab", name="Zero-shot").wait_for()
    audit.open("Zero-shot")
    audit.look("Zero-shot", "mark")
    audit.view("Score", "text=Its name in the gold")
    audit.dialogs("New set", "Settings", "Import", "Export", "Send to a project")
    audit.dialogs("From the library", "Draft from examples", "History")

    audit.open("Hardness")
    audit.look("Episodes", "table")
    audit.view("Score my data", "text=Score it")
    audit.view("Adapt", ".starts")
    audit.view("Results", ".gtitle")

    tab = audit.open("Architectures")
    audit.look("Search", ".gtitle")
    press(tab.locator(".bar"), "Edit")
    audit.look("Edit", "text=Your architecture")
    audit.view("Try it", ".relation-table")

    tab = audit.open("Train")
    audit.look("Improve", "text=Learn from your corrections")
    press(tab, "Any recipe")
    tab.get_by_text("Training settings").click(timeout=LOADING_MS)
    audit.look("Any recipe")
    press(tab, "Models")
    tab.locator(".models summary").first.click()
    audit.look("Models")
    audit.dialogs("Import a model")
    assert not audit.faults


def test_a_public_demo_and_signing_in(audit, page, private_home):
    Users().set_password("ada", "a long enough password")
    with Server(private_home, "--public") as server:
        page.goto(server.url)
        page.locator("#tag-viewer mark").first.wait_for(timeout=LOADING_MS)
        audit.open("Train")
        audit.within = "html"
        audit.look("A recorded run", "#train .verdict")
        page.get_by_role("link", name="Sign in").first.click()
        page.get_by_label("Name", exact=True).fill("ada")
        page.get_by_label("Password").fill("wrong")
        page.keyboard.press("Enter")
        audit.look("A wrong password", "[role=alert]:not(:empty)")
    assert not audit.faults


def test_explore(audit, page, server):
    page.goto(server.url)
    page.get_by_role("tab", name="Explore").wait_for()
    tab = audit.open("Explore")
    audit.look("Pairs", ".evidence article")
    tab.get_by_label("Second type").select_option("Gene")
    audit.look("Relations", ".evidence .kinds")
    audit.view("Concepts", ".spellings")
    audit.view("Heat map", ".heat-map")
    audit.view("Network", ".network")
    audit.view("Years", ".years")
    audit.dialogs("Open…")
    assert not audit.faults
