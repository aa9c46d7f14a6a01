"""Counts the actions that turn `default`'s suggestions into BC5CDR's development gold.

A simulated curator works the real editor in Chromium. A click, a drag and a key are an action each.
The export must equal the gold at the end, or the count is not reported.
"""

import argparse
import io
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import bioner_core
from benchmarks.common import HELD_OUT_BC5CDR, dataset
from bioner_core.curation import exporting, tagging
from bioner_core.curation.importing import Importer
from bioner_core.curation.project_types import active_types
from bioner_core.curation.workspace import Workspace
from bioner_core.entity_types import COMMON_TYPES
from bioner_core.text.words import find_whole_words, word_ranges
from tests.web.driving import Server, chromium, click_on, drag_over, open_curate, wait_until_saved

MARKS = """() => [...document.querySelectorAll("#curate mark[data-label]")].map((mark) =>
  [...mark.dataset.key.split(/[-:]/).map(Number), mark.classList.contains("selected")])"""


class Curator:
    def __init__(self, page, types):
        self.page, self.types, self.actions = page, types, 0

    def press(self, key):
        self.actions += 1
        self.page.keyboard.press(key)

    def look(self):
        """The marks on the page, as (start, end, type id). It also notes which is selected."""
        marks = self.page.evaluate(MARKS)
        self.selected = next((tuple(mark[:3]) for mark in marks if mark[3]), None)
        return {tuple(mark[:3]) for mark in marks}

    def select(self, mark):
        while self.look() and self.selected != mark:
            self.actions += 1
            # Any key closes the small menu, which a simulated pointer cannot see to avoid.
            self.page.keyboard.press("Shift")
            click_on(self.page, (mark[0] + mark[1]) // 2)

    def curate(self, document):
        ids = {entity_type.name: entity_type.id for entity_type in self.types}
        gold = {(mention.start, mention.end, ids[mention.type]) for mention in document.mentions}
        edges = {edge for word in word_ranges(document.text) for edge in word}
        while (shown := self.look()) != gold:
            # In reading order. Adding a mention also clears the suggestions that it rivals.
            start, end, type_id = first = min(shown ^ gold)
            rivals = [
                mark
                for mark in gold - shown
                if mark[0] < end
                and start < mark[1]
                and (mark[2] == type_id or mark[:2] == first[:2])
            ]
            if adding := min(rivals, default=None):
                self.add(adding, exact=not edges >= {*adding[:2]})
            else:
                self.select(first)
                self.press("x")
            self.repeat_if_right(document.text, adding or first, gold, adding=bool(adding))
        self.press("f")

    def add(self, mark, *, exact):
        self.actions += 1
        self.page.keyboard.press("Shift")
        if exact:
            self.page.keyboard.down("Alt")
        drag_over(self.page, *mark[:2])
        self.page.keyboard.up("Alt")
        self.press(next(entity_type.key for entity_type in self.types if entity_type.id == mark[2]))

    def repeat_if_right(self, text, mark, gold, *, adding):
        """The curator can see the other places, and presses A only if it is right for them all."""
        shown = self.look()
        places = {(*place, mark[2]) for place in find_whole_words(text, text[mark[0] : mark[1]])}
        if adding:
            # Places that a longer mark overlaps, which the editor leaves alone.
            longer = {
                (start, end, type_id)
                for start, end, type_id in places
                for shown_start, shown_end, _ in shown
                if shown_start < end
                and start < shown_end
                and (shown_start < start or shown_end > end)
            }
            touched = places - shown - longer
        else:
            touched = places & shown
        if touched and all((place in gold) == adding for place in touched):
            self.press("a")


def replay(server, browser, documents, name, *, model):
    with Workspace(server.home).create(name, types=COMMON_TYPES[:2], model=model) as project:
        raw = (replace(document, mentions=None, labelled_types=None) for document in documents)
        Importer(project).add(raw, source="BC5CDR")
        tagger = bioner_core.load()
        while tagging.tag_next(project, lambda model: tagger):
            pass
        open_curate(page := browser.new_page(), server, project.id)
        curator = Curator(page, active_types(project))
        for document in documents:
            page.locator(".heading h2", has_text=document.id).wait_for()
            curator.curate(document)
        wait_until_saved(page)
        page.close()
        exporting.export(project, output := io.BytesIO(), "jsonl", unfinished=False, notify=print)
    for gold, exported in zip(
        documents, bioner_core.read(io.BytesIO(output.getvalue())), strict=True
    ):
        expected, actual = (
            {(mention.start, mention.end, mention.type) for mention in document.mentions}
            for document in (gold, exported)
        )
        if expected != actual:
            raise RuntimeError(f"Document {gold.id} differs from its gold: {expected ^ actual}")
    return curator.actions / len(documents)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--abstracts", type=int, help="replay only the first few")
    documents = dataset(HELD_OUT_BC5CDR).documents[: parser.parse_args().abstracts]
    mentions = sum(len(document.mentions) for document in documents) / len(documents)
    print(
        f"{len(documents)} abstracts, with {mentions:.1f} mentions each. Actions for each abstract:"
    )
    with TemporaryDirectory() as home, Server(Path(home)) as server, chromium() as browser:
        helped = replay(server, browser, documents, "Suggested", model="default")
        print(f"correcting default's suggestions: {helped:.1f}", flush=True)
        alone = replay(server, browser, documents, "Bare", model="")
    print(f"from nothing, with A for repeats: {alone:.1f} ({helped / alone:.2f} as many)")
    # A drag and a key for each mention, and one key to finish.
    plain = 2 * mentions + 1
    print(f"from nothing, one by one (worked out): {plain:.1f} ({helped / plain:.2f} as many)")


if __name__ == "__main__":
    main()
