"""Browser windows for tests. Loading the app takes seconds, so most tests share one window."""

import json
from urllib.parse import urlsplit

from playwright.sync_api import expect

from bioner_core import paths
from tests.web.driving import PATIENCE_MS, choose, press, remember

_VIEWPORT = {"width": 1280, "height": 900}
_TIDY = """() => {
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
  localStorage.clear();
  scrollTo(0, 0);
}"""


class Window:
    """A page that notes each script that fails, and each request to an unexpected host."""

    def __init__(self, browser, expected_hosts=()):
        self.faults = []
        self.context = context = browser.new_context(viewport=_VIEWPORT)
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: self.faults.append(error.error.stack))
        allowed = (None, "127.0.0.1", *expected_hosts)
        context.on(
            "request",
            lambda request: (
                urlsplit(request.url).hostname in allowed or self.faults.append(request.url)
            ),
        )
        for host in expected_hosts:
            context.route(f"https://{host}/**", lambda route: route.abort())
        self.page = context.new_page()

    def shows(self, server):
        """Whether it has that server's app loaded, in its only page."""
        return self.context.pages == [self.page] and self.page.url == f"{server.url}/"

    def tidy(self):
        self.page.unroute_all(behavior="ignoreErrors")
        self.page.set_viewport_size(_VIEWPORT)
        self.page.evaluate(_TIDY)


class App:
    """Opens the app's tabs in a page that an earlier test may have used."""

    def __init__(self, page, server):
        self.page, self._server = page, server

    def open(self, name):
        """The tab is as the last test left it."""
        if self.page.url != f"{self._server.url}/":
            self.page.goto(self._server.url)
        self.page.get_by_role("tab", name=name, exact=True).click()

    def open_project(self, project_id):
        page = self.page
        remember(page, self._server, "project", project_id)
        was_drawn = page.locator("#curate .bar").count()
        self.open("Curate")
        if was_drawn:
            # As when another tab sends documents to a project.
            page.evaluate("dispatchEvent(new Event('bioner:project-changed'))")
        expect(page.locator("#curate .bar select[aria-label=Project]")).to_have_value(project_id)
        page.locator("#curate .marked-text").wait_for()
        page.locator("#curate .page").focus()

    def open_type_set(self, set_id):
        # The tab reads the list of sets as it comes into view.
        self.open("Tag")
        self.open("Zero-shot")
        tab = self.page.locator("#zero-shot")
        # Choosing the open set again would redraw the tab while the test types.
        if (menu := tab.get_by_label("Set of types")).input_value() != set_id:
            menu.select_option(set_id)
        self.page.wait_for_function(
            "(id) => localStorage['bioner:type-set']?.includes(id)", arg=set_id
        )
        tab.get_by_label("Preview on").select_option(index=0)
        return tab

    def open_tag(self):
        """With the usual choices, its menus read afresh, and an example tagged."""
        page = self.page
        if page.url != f"{self._server.url}/":
            self.open("Tag")
            page.locator("#tag-viewer mark").first.wait_for()
            return page
        self.open("Curate")
        self.open("Tag")
        self._restore_choices()
        # The first example is the one that a page opens with, so it would not show a new run.
        example = json.loads(paths.bundled("assets/examples.json").read_bytes())[-1]
        press(page, example["name"])
        expect(page.locator("#tag-viewer")).to_contain_text(example["title"])
        self._restore("format", "CSV")
        return page

    def _restore_choices(self):
        page = self.page
        while (fold_outs := page.locator("button.label-wrap.open:visible")).count():
            fold_outs.first.click()
        if (models := page.locator("#tag-models .token")).all_inner_texts() != ["default"]:
            for left in reversed(range(models.count())):
                models.locator(".token-remove").first.click()
                expect(models).to_have_count(left)
            choose(page, "models", "default (token)")
        self._restore("relations", "No relations")
        self._restore("selector", "No selector")
        self._restore("vocabulary", "With concept ids")

    def _restore(self, menu, usual):
        field = self.page.locator(f"#tag-{menu} input")
        if field.is_visible() and field.input_value() != usual:
            choose(self.page, menu, usual)
