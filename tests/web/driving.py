"""Starting the real app, and working its page. The benchmarks and screenshots use this too."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 120_000
"""For anything to show. It is long so that a busy machine fails no test."""
expect.set_options(timeout=PATIENCE_MS)


class Server:
    def __init__(self, home, *flags, **environment):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.home, self.url = home, f"http://127.0.0.1:{self.port}"
        self.flags = flags
        self.environment = os.environ | {
            "BIONER_HOME": str(home),
            "GRADIO_TEMP_DIR": str(home / "uploads"),
            **environment,
        }

    def start(self):
        self.process = self.launch()
        try:
            self.wait_until_up(lambda: self.process.poll() is None)
        except RuntimeError:
            # A slow one would otherwise outlive the tests.
            self.kill()
            raise

    def launch(self):
        command = ["-m", "bioner_ui.cli", "serve", "--host", "127.0.0.1", "--port", str(self.port)]
        return subprocess.Popen([sys.executable, *command, *self.flags], env=self.environment)

    def wait_until_up(self, is_alive):
        deadline = time.monotonic() + 600
        while is_alive() and time.monotonic() < deadline:
            try:
                # Far cheaper than a request, for which httpx would load its certificates each time.
                socket.create_connection(("127.0.0.1", self.port)).close()
                self.config = httpx.get(f"{self.url}/config", timeout=30).json()
                return
            except (OSError, httpx.HTTPError):
                time.sleep(0.05)
        raise RuntimeError("The server did not start.")

    def kill(self):
        self.process.kill()
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.kill()

    def call(self, name, /, *, tab="curate", client=httpx, headers=None, session="test", **values):
        """What a tab's script does."""
        components = self.config["components"]
        component = next(
            component["id"] for component in components if component["props"].get("elem_id") == tab
        )
        body = {"component_id": component, "fn_name": "call", "session_hash": session}
        address = f"{self.url}/gradio_api/component_server/"
        message = {"name": name, "with": values}
        return client.post(
            address, json=body | {"data": message}, headers=headers, timeout=PATIENCE_MS / 1000
        ).json()


@contextmanager
def chromium():
    """The system's Chromium, or else Playwright's own. The headless shell does far less work."""
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


def open_tab(page, name):
    """A narrow window keeps some tabs in a menu."""
    if (tab := page.get_by_role("tab", name=name)).is_visible():
        tab.click()
    else:
        page.locator(".overflow-menu > button").first.click()
        page.locator(".overflow-dropdown button", has_text=name).click()


def remember(page, server, key, value):
    """Puts it in the browser's storage, where the app looks for what was last open."""
    if not page.url.startswith(server.url):
        page.goto(f"{server.url}/bioner/static/app.css")
    page.evaluate(
        "([key, value]) => localStorage.setItem(key, value)", [f"bioner:{key}", json.dumps(value)]
    )


def open_curate(page, server, project_id=None, *, after_example=False):
    if project_id:
        remember(page, server, "project", project_id)
    page.goto(server.url)
    if after_example:
        # Gradio's own scripts can fail if the server dies while the Tag tab is still loading.
        page.locator("#tag-viewer mark").first.wait_for()
        page.wait_for_timeout(2000)
    page.get_by_role("tab", name="Curate").click()
    if project_id:
        page.locator("#curate .marked-text").wait_for()
        page.locator("#curate .page").focus()


def choose(page, menu, option):
    page.locator(f"#tag-{menu} input").click()
    page.get_by_role("option", name=option, exact=True).click()
    page.keyboard.press("Escape")


def tag_with(page, model, text):
    page.locator("#tag-models .token-remove").first.click()
    page.locator("#tag-models input").fill(model)
    page.keyboard.press("Enter")
    page.keyboard.press("Escape")
    page.locator("#tag-text textarea").fill(text)
    page.locator("#tag-button").click()
    page.locator("#tag-viewer", has_text=text[:20]).wait_for(timeout=PATIENCE_MS)


def press(tab, name):
    tab.get_by_role("button", name=name, exact=True).last.click()


def wait_until_saved(page):
    expect(page.locator("#curate .save-status")).to_have_text("Saved")


def marks(page, within="#curate"):
    """Each drawn mention as (text, label, first class)."""
    script = "(all) => all.map((m) => [m.textContent, m.dataset.label, m.classList[0] ?? ''])"
    return [tuple(mark) for mark in page.locator(f"{within} mark[data-label]").evaluate_all(script)]


_CHARACTER_BOX = """([point]) => {
  const root = document.querySelector("#curate .marked-text");
  let unit = Array.from(root.textContent).slice(0, point).join("").length;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && unit >= walker.currentNode.length) unit -= walker.currentNode.length;
  const range = document.createRange();
  range.setStart(walker.currentNode, unit);
  range.setEnd(walker.currentNode, unit + 1);
  const page = root.parentElement;
  const [view, before] = [page.getBoundingClientRect(), range.getBoundingClientRect()];
  if (before.top < view.top + 10 || before.bottom > view.bottom - 50) {
    page.scrollTop += before.top - view.top - view.height / 2;
  }
  const box = [...range.getClientRects()].at(-1);
  return { left: box.left, right: box.right, middle: (box.top + box.bottom) / 2 };
}"""


def drag_over(page, start, end):
    """Select the characters from `start` to `end` with the real mouse."""
    page.evaluate(_CHARACTER_BOX, [end - 1])
    first, last = (page.evaluate(_CHARACTER_BOX, [point]) for point in (start, end - 1))
    page.mouse.move(first["left"] + 0.5, first["middle"])
    page.mouse.down()
    page.mouse.move(last["right"] - 0.5, last["middle"], steps=2)
    page.mouse.up()


def click_on(page, point):
    box = page.evaluate(_CHARACTER_BOX, [point])
    page.mouse.click((box["left"] + box["right"]) / 2, box["middle"])
