"""How many actions it takes to settle two of IDP4's annotators, in the real editor.

A simulated reviewer settles every dispute as a third annotator marked that place, even where that
is neither side. A key and a drag are one action each, and reading is not counted.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.idp4 import TYPES, annotators_work
from bioner_core import Document, EntityType
from bioner_core.curation.decisions import read_decisions
from bioner_core.curation.importing import Importer
from bioner_core.curation.project_types import active_types
from bioner_core.curation.team.offline import import_work
from bioner_core.curation.team.progress import team_progress
from bioner_core.curation.team.settling import read_settlement
from bioner_core.curation.workspace import Workspace
from tests.web.driving import Server, chromium, drag_over, open_curate, wait_until_saved

SIDE_KEYS = "[]"
LOOK = """() => {
  const key = (mark) => mark.dataset.key.split(/[-:]/).map(Number);
  const all = (selector) => [...document.querySelectorAll(`#curate mark${selector}`)].map(key);
  return [all(".selected")[0] ?? null, all(".suggested"), all(".confirmed")];
}"""


class Reviewer:
    def __init__(self, page, types):
        self.page, self.actions, self.own_readings = page, 0, 0
        self.type_keys = {entity_type.id: entity_type.key for entity_type in types}

    def press(self, key):
        self.actions += 1
        self.page.keyboard.press(key)

    def mark(self, start, end, type_id):
        self.actions += 1
        # Any key closes the small menu, which a simulated pointer cannot see to avoid.
        self.page.keyboard.press("Shift")
        self.page.keyboard.down("Alt")
        drag_over(self.page, start, end)
        self.page.keyboard.up("Alt")
        self.press(self.type_keys[type_id])

    def settle(self, disputes, wanted_at):
        """`wanted_at` has the mentions that each dispute is to end with, by its start."""
        dispute_of = {key[:3]: dispute for dispute in disputes for key in dispute.keys}
        marked_by_hand = set()
        while True:
            selected, open_marks, confirmed = self.page.evaluate(LOOK)
            if not open_marks:
                self.own_readings += len(marked_by_hand)
                return self.press("f")
            if selected not in open_marks:
                # While any is open, this goes to the first dispute.
                self.press("f")
                continue
            dispute = dispute_of[tuple(selected)]
            wanted = wanted_at[dispute.start]
            sides = [{mention.key[:3] for mention in side.mentions} for side in dispute.sides]
            if wanted in sides:
                self.press(SIDE_KEYS[sides.index(wanted)])
                continue
            marked_by_hand.add(dispute.start)
            if tuple(selected) in wanted:
                self.press("Enter")
            elif missing := wanted - set(map(tuple, confirmed)) - set(map(tuple, open_marks)):
                self.mark(*min(missing))
            else:
                self.press("x")


def wanted_mentions(project, document, disputes, third):
    """The third annotator's mentions at each dispute, other than those that are merged already."""
    type_ids = {entity_type.name: entity_type.id for entity_type in active_types(project)}
    decisions = read_decisions(project, document)
    merged = {key[:3] for key, decision in decisions.items() if decision.status == "accepted"}
    # A drag leaves out white space at its ends, so a mention with any could never be marked.
    unused = {
        (mention.start, mention.end, type_ids[mention.type])
        for mention in third.mentions
        if mention.text == mention.text.strip()
    } - merged
    wanted = {}
    for dispute in disputes:
        here = {mark for mark in unused if mark[0] < dispute.end and dispute.start < mark[1]}
        wanted[dispute.start], unused = here, unused - here
    return wanted


def main():
    (first, ours), (second, theirs), (_, third), _ = annotators_work(
        only_agreement_study=True
    ).items()
    third_by_id = {document.id: document for document in third}
    with TemporaryDirectory() as home, Server(Path(home)) as server, chromium() as browser:
        types = [EntityType(name) for name in TYPES.values()]
        with Workspace(Path(home)).create("IDP4", types=types, model="") as project:
            Importer(project).add((Document(each.text, id=each.id) for each in ours), source="IDP4")
            project.settings.needs_review = True
            import_work(project, first, ours)
            import_work(project, second, theirs)
            page = browser.new_page()
            page.add_init_script(f"localStorage.setItem('bioner:view:{project.id}', '\"Settle\"')")
            open_curate(page, server, project.id)
            reviewer, disputes_seen = Reviewer(page, active_types(project)), 0
            for document, name in project.rows("SELECT id, name FROM documents ORDER BY id"):
                page.locator("#curate .heading h2").get_by_text(name, exact=True).wait_for()
                disputes = read_settlement(project, document).comparison.disputes
                wanted = wanted_mentions(project, document, disputes, third_by_id[name])
                reviewer.settle(disputes, wanted)
                disputes_seen += len(disputes)
            wait_until_saved(page)
            gold = team_progress(project).gold
    print(
        f"{first} and {second}: {gold} of {len(ours)} documents settled, {disputes_seen} disputes"
    )
    print(f"In {reviewer.own_readings} of them the reviewer took neither side.")
    print(f"{reviewer.actions} actions, {reviewer.actions / disputes_seen:.2f} for each dispute")


if __name__ == "__main__":
    main()
