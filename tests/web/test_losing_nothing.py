import resource
import sys
from itertools import cycle
from random import Random

import pytest
from playwright.sync_api import expect

from tests.curation.helpers import exported, marked, shown
from tests.web.driving import PATIENCE_MS, open_curate, wait_until_saved
from tests.web.restarting import RestartingServer

linux_only = pytest.mark.skipif(
    sys.platform != "linux", reason="forks the server, and limits its files"
)
BOTH = marked("gout and asthma", ("gout", "Disease"), ("asthma", "Disease"), score=0.5)


@pytest.fixture(scope="module")
def mortal(tmp_path_factory):
    with RestartingServer(tmp_path_factory.mktemp("mortal")) as server:
        yield server


@linux_only
@pytest.mark.slow
def test_edits_made_while_the_server_is_away_outlast_the_page_too(page, curate, mortal):
    project = curate(BOTH, on=mortal)
    page.keyboard.press("Enter")
    wait_until_saved(page)
    mortal.kill()
    page.keyboard.press("3")
    expect(page.locator(".save-status")).to_have_text("Not saved")
    again = page.context.new_page()
    page.close()
    mortal.start()
    open_curate(again, mortal, project.id)
    expect(again.locator("#curate mark.confirmed")).to_have_count(2)
    with project:
        assert shown(project, 1) == [
            ("gout", "Disease", "accepted"),
            ("asthma", "Gene", "accepted"),
        ]


@linux_only
@pytest.mark.slow
def test_killed_50_times_in_the_middle_of_edits_it_keeps_every_saved_one(page, curate, mortal):
    project = curate(BOTH, on=mortal)
    # The page's own record: an edit leaves its storage when, and only when, it shows as saved.
    page.evaluate("""() => {
      const [set, remove] = [Storage.prototype.setItem, Storage.prototype.removeItem];
      Object.assign(window, { made: [], saved: [] });
      const note = (list, key) => key.startsWith("bioner:edit:") && list.push(key.split(":").at(-1));
      Storage.prototype.setItem = function (key, value) { note(made, key); set.call(this, key, value); };
      Storage.prototype.removeItem = function (key) { note(saved, key); remove.call(this, key); };
    }""")
    random, keys, caught_unsaved = Random(0), cycle("13456"), 0

    def stored():
        with project:
            assert project.value("PRAGMA integrity_check") == "ok"
            return [row[0] for row in project.rows("SELECT name FROM edits ORDER BY id")]

    for _ in range(50):
        count = page.evaluate("saved.length")
        page.keyboard.press(next(keys))
        page.wait_for_function("(count) => saved.length > count", arg=count)
        for _ in range(random.randint(1, 6)):
            page.keyboard.press(next(keys))
        page.wait_for_timeout(random.randint(0, 12))
        mortal.kill()
        made, saved = page.evaluate("[made, saved]")
        assert stored()[: len(saved)] == saved
        caught_unsaved += len(made) > len(saved)
        mortal.start()
    wait_until_saved(page)
    assert stored() == page.evaluate("made")
    assert caught_unsaved


@linux_only
@pytest.mark.slow
def test_a_full_disk_shows_not_saved_until_there_is_room(page, curate, mortal):
    project = curate(BOTH, on=mortal)
    limits = resource.prlimit(mortal.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(mortal.pid, resource.RLIMIT_FSIZE, (0, limits[1]))
    page.keyboard.press("x")
    expect(page.locator(".save-status")).to_have_text("Not saved")
    expect(page.get_by_role("alert").filter(has_text="The disk is full")).to_be_visible()
    resource.prlimit(mortal.pid, resource.RLIMIT_FSIZE, limits)
    wait_until_saved(page)
    with project:
        assert shown(project, 1) == [("asthma", "Disease", "open")]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "expected"), [("Keep mine", ["gout", "asthma"]), ("Keep the other", ["asthma"])]
)
def test_two_tabs_merge_different_edits_and_ask_about_the_same_mention(
    page, browser, server, curate, answer, expected
):
    project = curate(BOTH)
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE_MS)
        open_curate(other := context.new_page(), server, project.id)
        other.keyboard.press("x")
        wait_until_saved(other)
        page.keyboard.press("Enter")
        expect(page.locator(".save-status")).to_have_text("Not saved")
        page.get_by_role("button", name=answer).click()
        wait_until_saved(page)
        expect(page.locator("#curate mark")).to_have_text(expected)
        other.keyboard.press("Enter")
        wait_until_saved(other)
        expect(other.locator("#curate mark.confirmed")).to_have_text(expected)
    with project:
        assert [text for text, *_ in shown(project, 1)] == expected


@pytest.mark.slow
def test_a_fault_holds_up_no_later_edit_and_a_note_being_typed_outlasts_a_reload(
    page, server, curate
):
    project = curate(BOTH)
    with project:
        project.db.execute(
            """CREATE TRIGGER fault BEFORE INSERT ON decisions WHEN new.start = 0
            BEGIN SELECT raise(ABORT, 'broken'); END"""
        )
        page.keyboard.type("x3")
        alert = page.locator("#curate").get_by_role("alert")
        expect(alert).to_contain_text("a fault of its own")
        expect(alert).to_contain_text("Not saved: Rejected “gout”.")
        expect(page.locator(".entry .started")).to_be_visible()
        assert shown(project, 1) == [("gout", "Disease", "open"), ("asthma", "Gene", "accepted")]
        project.db.execute("DROP TRIGGER fault")
        page.get_by_role("button", name="Try again").click()
        wait_until_saved(page)
        expect(alert).to_have_count(0)

        page.keyboard.type("cask the author")
        open_curate(page, server)
        wait_until_saved(page)
        (mention,) = exported(project, unfinished=True)[0].mentions
        assert mention.meta["note"] == "ask the author"
