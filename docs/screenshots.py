"""Makes the pictures in the docs from the real app: `python -m docs.screenshots`."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import jnlpba_genes
from bioner_core import EntityType
from bioner_core.curation.importing import Importer
from bioner_core.curation.workspace import Workspace
from tests.web.driving import Server, chromium, press, tag_with, wait_until_saved

IMAGES = Path(__file__).parent / "images"
NESTED = "We found that the IL-2 receptor alpha gene promoter binds NF-kappa B in Jurkat T cells."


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
        page.set_viewport_size({"width": 1280, "height": 1400})
        page.get_by_role("button", name="Drug safety").click()
        page.locator("#tag-viewer", has_text="Rhabdomyolysis").wait_for()
        shoot("tag", 1290)

        page.set_viewport_size({"width": 1280, "height": 800})
        page.get_by_role("tab", name="Curate").click()
        page.get_by_text("Try it on examples").click()
        page.locator("#curate mark[data-label*='≈']").first.wait_for()
        for key in ["="] * 3 + ["Enter", "d"]:
            page.keyboard.press(key)
        wait_until_saved(page)
        shoot("curate", 790)

        page.keyboard.press("f")
        page.locator(".heading h2", has_text="Drug safety").wait_for()
        find("pneumonia")
        page.keyboard.type("2p")
        page.locator("dialog .place").first.wait_for()
        shoot("everywhere", 790)

        page.keyboard.press("Escape")
        page.locator("#curate .entry", has_text="Infection").click()
        page.locator(".heading h2", has_text="Infection").wait_for()
        page.locator("#curate mark", has_text="mice").first.click()
        page.keyboard.type("xf")
        page.get_by_role("button", name="Consistency").click()
        page.locator("#curate tbody tr").first.wait_for()
        shoot("consistency", 350)

        page.set_viewport_size({"width": 1280, "height": 860})
        page.get_by_role("tab", name="Explore").click()
        page.locator("#explore").get_by_label("Documents to explore").select_option(index=0)
        page.locator("#explore .evidence article", has_text="hearing loss").first.wait_for()
        shoot("explore", 840)

        page.get_by_role("tab", name="Zero-shot").click()
        page.locator("#zero-shot mark").first.wait_for()
        shoot("zero-shot", 860)

        page.get_by_role("tab", name="Hardness").click()
        page.locator("#hardness").get_by_label("Run").select_option("invented.jsonl.gz")
        page.locator("#hardness .sentence").first.wait_for()
        shoot("hardness", 860)

        page.get_by_role("tab", name="Architectures").click()
        press(page.locator("#architectures"), "Compare R-BERT, trained")
        shoot("architectures", 860)

        page.get_by_role("tab", name="Tag").click()
        tag_with(page, "sru-genia", NESTED)
        page.get_by_text("How SRU-NER reads a sentence").click()
        page.locator(".stepper input").fill("5")
        page.mouse.move(0, 0)
        page.wait_for_timeout(1200)
        top = page.locator("#tag-viewer").bounding_box()
        stepper = page.locator(".stepper").bounding_box()
        scrolled, height = page.evaluate("scrollY"), stepper["y"] + stepper["height"] - top["y"]
        clip = {"x": 0, "y": top["y"] + scrolled - 10, "width": 1280, "height": height + 34}
        page.screenshot(path=IMAGES / "sru.png", clip=clip, full_page=True)

        with Workspace(Path(home)).create("JNLPBA genes", types=[EntityType("Gene")]) as project:
            Importer(project, "finished").add(
                jnlpba_genes("train").documents[:100], source="JNLPBA"
            )
        page.get_by_role("tab", name="Train").click()
        page.locator("#train select").select_option(project.id)
        page.get_by_role("button", name="Improve from this project").click()
        page.locator("#train .verdict").wait_for(timeout=900_000)
        page.evaluate("scrollTo(0, 0)")
        shoot("train", 800)


if __name__ == "__main__":
    main()
