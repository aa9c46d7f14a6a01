"""How soon the editor draws, saves and opens, in Chromium, in a project of 10,000 abstracts."""

import textwrap
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import dataset, machine, p95
from bioner_core import Document, Mention
from bioner_core.curation.importing import Importer
from bioner_core.curation.workspace import Workspace
from bioner_core.formats.papers.builder import BODY_SECTIONS, Cell, PaperBuilder
from bioner_core.limits import Limits
from bioner_core.text.words import word_ranges
from tests.web.driving import Server, chromium, open_curate

ABSTRACTS, DOCUMENTS_TIMED = 10_000, 40
FULL_TEXT_CHARS, FULL_TEXT_MENTIONS = 100_000, 2000
EDIT_KEYS = ("Enter", "x", "3", "d", "u")

# Each time runs from the key's own timestamp. "Drawn" is after the next frame has been painted.
TIMER = """() => addEventListener("keydown", (event) => {
  const since = () => performance.now() - event.timeStamp;
  const painted = () => new Promise((done) =>
    requestAnimationFrame(() => setTimeout(() => done(since()))));
  const when = (node, holds) => new Promise((done, fail) => {
    setTimeout(() => fail(new Error(`${event.key} changed nothing`)), 5000);
    const observer = new MutationObserver(() => holds() && (observer.disconnect(), done()));
    observer.observe(node, { childList: true });
  });
  const [status, page] = [".save-status", "#curate .page"].map((s) => document.querySelector(s));
  window.timing = Promise.all(event.key === "f"
    ? [when(page, () => true).then(painted)]
    : [painted(), when(status, () => status.textContent === "Saved").then(since)]);
}, { capture: true })"""


def timed(page, key):
    page.keyboard.press(key)
    return page.evaluate("timing")


def abstracts(count=ABSTRACTS):
    """BC5CDR's abstracts, each numbered to make it distinct. Their mentions become suggestions."""
    originals = [
        document
        for document in dataset("bc5cdr-pubtator/dev").documents
        if len(document.mentions) >= 6
    ]
    for number, document in enumerate(islice(cycle(originals), count)):
        yield replace(document, id=str(number), text=f"{document.text} ({number})")


def with_mentions(document):
    words = word_ranges(document.text)
    chosen = words[:: len(words) // FULL_TEXT_MENTIONS][:FULL_TEXT_MENTIONS]
    return replace(document, mentions=[Mention(start, end, "Disease") for start, end in chosen])


def long_paragraph():
    """The hardest text to lay out."""
    text = " ".join(document.text for document in islice(abstracts(), 200))[:FULL_TEXT_CHARS]
    return with_mentions(Document(text))


def paper():
    """As long, with an outline and a table of 200 cells in each section."""
    text = long_paragraph().text
    paragraphs = iter(textwrap.wrap(text, 1000))
    builder = PaperBuilder(Limits())
    builder.title("A long paper")
    for section in BODY_SECTIONS:
        builder.heading(section.capitalize(), 1)
        for number, paragraph in enumerate(islice(paragraphs, 24)):
            if number % 4 == 0:
                builder.heading(paragraph[:30], 2)
            builder.paragraph(paragraph)
        builder.table([[Cell(f"{row}.{column}") for column in range(8)] for row in range(25)])
    return with_mentions(builder.document("paper"))


def main():
    with TemporaryDirectory() as home, Server(Path(home)) as server, chromium() as browser:

        def opened(name, documents):
            with Workspace(Path(home)).create(name, model="") as project:
                Importer(project, "suggestions").add(documents, source="gold")
            open_curate(page := browser.new_page(), server, project.id)
            page.evaluate(TIMER)
            return page

        page, edits, openings = opened("Abstracts", abstracts()), [], []
        for _ in range(DOCUMENTS_TIMED):
            edits += [timed(page, key) for key in EDIT_KEYS]
            openings += timed(page, "f")
        page.close()
        edits_by_name = {"10,000 abstracts": edits}
        for name, document in (("One long paragraph", long_paragraph()), ("A paper", paper())):
            page, edits_by_name[name] = opened(name, [document]), []
            # Past the title, since the selection pauses at the end of a section.
            page.locator("#curate mark").nth(10).click()
            for _ in range(DOCUMENTS_TIMED // 2):
                edits_by_name[name] += [timed(page, key) for key in EDIT_KEYS]
                page.keyboard.press("j")
            page.close()
    print(f"{machine()}; 95th percentiles")
    for name, times in edits_by_name.items():
        drawn, saved = zip(*times, strict=True)
        print(f"{name}, {len(times)} edits: drawn {p95(drawn):.0f} ms, saved {p95(saved):.0f} ms")
    print(
        f"Finishing, and drawing the next document, {len(openings)} times: {p95(openings):.0f} ms"
    )


if __name__ == "__main__":
    main()
