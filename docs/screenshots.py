"""Makes the pictures in the docs from the real app: `python -m docs.screenshots`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from tests.web.driving import Server, chromium, wait_until_saved

IMAGES = Path(__file__).parent / "images"


def main():
    with TemporaryDirectory() as home, Server(Path(home)) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 860})

        def shoot(name, height):
            page.mouse.move(0, 0)
            page.wait_for_timeout(1200)
            clip = {"x": 0, "y": 0, "width": 1280, "height": height}
            page.screenshot(path=IMAGES / f"{name}.png", clip=clip)

        def find(text):
            page.keyboard.type(f"/{text}\n")

        page.goto(server.url)
        page.locator("#tag-viewer mark").first.wait_for()
        page.get_by_role("button", name="Drug safety").click()
        page.locator("#tag-viewer", has_text="Rhabdomyolysis").wait_for()
        shoot("tag", 778)

        page.set_viewport_size({"width": 1280, "height": 720})
        page.get_by_role("tab", name="Curate").click()
        page.get_by_text("Try it on examples").click()
        page.locator("#curate mark").first.wait_for()
        for key in ["Enter"] * 5 + ["d", "i"]:
            page.keyboard.press(key)
        page.keyboard.type("MESH:D002289\n")
        wait_until_saved(page)
        shoot("curate", 710)

        page.keyboard.press("f")
        page.locator(".heading h2", has_text="Drug safety").wait_for()
        find("pneumonia")
        page.keyboard.type("2p")
        page.locator("dialog .place").first.wait_for()
        shoot("everywhere", 710)

        page.keyboard.press("Escape")
        page.locator("#curate .entry", has_text="Infection").click()
        page.locator(".heading h2", has_text="Infection").wait_for()
        page.locator("#curate mark", has_text="mice").first.click()
        page.keyboard.type("xf")
        page.get_by_role("button", name="Consistency").click()
        page.locator("#curate tbody tr").first.wait_for()
        shoot("consistency", 350)


if __name__ == "__main__":
    main()
