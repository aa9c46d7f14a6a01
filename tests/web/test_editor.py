"""The editor, by keyboard and by mouse."""

import pytest
from playwright.sync_api import expect

import bioner_core
from bioner_core import Document, Mention
from bioner_core.curation.edits import undo_stacks
from tests.curation.helpers import add_type, exported, marked, shown
from tests.web.driving import click_on, drag_over, marks, open_curate, wait_until_saved


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def stored_spans(page, project):
    wait_until_saved(page)
    with project:
        return [
            (mention.start, mention.end, mention.type)
            for mention in exported(project, unfinished=True)[0].mentions or []
        ]


def test_a_document_curated_by_keyboard_alone_exports_exactly_those_edits(page, server, curate):
    text = "Aspirin and rest eased acute gout in mice given IL-6 or hTNF, but not renal failure."
    suggested = [
        ("Aspirin", "Chemical"),
        ("rest", "Disease"),
        ("gout", "Disease"),
        ("mice", "Gene"),
        ("IL-6 or", "Gene"),
    ]
    curate(marked(text, *suggested, score=0.8, id="A"), "The next one.")
    press(page, "i")
    page.keyboard.type("MESH:D001241, CHEBI:15365\n")
    press(page, "Enter", "x", "q", "d", "j", "4", "j", "e", "c")
    page.keyboard.type("as in <b>Table 1</b>\n")
    press(page, "ArrowRight", "ArrowRight", "Shift+W", "3", "/")
    page.keyboard.type("renal\n")
    press(page, "Shift+ArrowRight", "1", "u", "y", "2")
    wait_until_saved(page)
    before = marks(page)

    open_curate(page, server)
    expect(page.locator("#curate mark")).to_have_count(6)
    assert marks(page) == before
    press(page, "f")
    expect(page.locator("#curate .marked-text")).to_have_text("The next one.")
    page.get_by_role("button", name="Export").press("Enter")
    with page.expect_download() as download:
        page.locator("dialog").get_by_role("button", name="Download").press("Enter")
    (document,) = bioner_core.read(download.value.path())
    direct = {"curation": "direct"}
    assert [
        (mention.text, mention.type, mention.concept_ids, mention.meta)
        for mention in document.mentions
    ] == [
        ("Aspirin", "Chemical", ["MESH:D001241", "CHEBI:15365"], direct),
        ("acute gout", "Disease", [], direct | {"doubt": True}),
        ("mice", "Species", [], direct),
        ("IL-6", "Gene", [], direct | {"note": "as in <b>Table 1</b>"}),
        ("TNF", "Gene", [], direct),
        ("renal failure", "Disease", [], direct),
    ]


@pytest.mark.slow
def test_100_keys_pressed_20_ms_apart_all_arrive_in_order(page, curate):
    project = curate(marked("gout", ("gout", "CellLine"), score=0.5))
    names = ["Chemical", "Disease", "Gene", "Species", "Variant"]
    page.keyboard.type("12345" * 20, delay=20)
    wait_until_saved(page)
    with project:
        assert [edit.label.split()[-1] for edit in undo_stacks(project, 1)[0]] == names * 20
        assert shown(project, 1) == [("gout", "Variant", "accepted")]


def test_keys_typed_while_the_next_document_loads_go_to_that_document(page, curate):
    project = curate(
        *(marked(f"gout {number}", ("gout", "Disease"), score=0.5) for number in range(3))
    )
    page.keyboard.type("fxf3f")
    expect(page.locator(".inspector .message")).to_contain_text(
        "Every document in this queue is finished"
    )
    with project:
        exported_mentions = [
            [(mention.type, mention.meta["curation"]) for mention in document.mentions]
            for document in exported(project)
        ]
    assert exported_mentions == [[("Disease", "bulk")], [], [("Gene", "direct")]]


@pytest.mark.slow
def test_undo_outlasts_a_reload_and_takes_back_a_finish(page, server, curate):
    curate(marked("gout and asthma", ("gout", "Disease"), ("asthma", "Disease"), score=0.5))
    press(page, "x", "f")
    wait_until_saved(page)
    open_curate(page, server)
    expect(page.locator("#curate mark.confirmed")).to_have_text(["asthma"])
    press(page, "Control+z", "Control+z")
    expect(page.locator("#curate mark.suggested")).to_have_text(["gout", "asthma"])


def test_a_selection_after_an_emoji_counts_code_points_and_snaps_to_words(page, curate):
    project = curate("🧬 BRCA1 loss\r\nof 𝛼 hTNF")
    drag_over(page, 3, 6)
    page.locator(".menu").get_by_role("button", name="Gene").click()
    page.keyboard.down("Alt")
    drag_over(page, 20, 23)
    page.keyboard.up("Alt")
    press(page, "3")
    assert stored_spans(page, project) == [(2, 7, "Gene"), (20, 23, "Gene")]


def test_a_word_after_crossing_and_discontinuous_mentions_has_the_right_offsets(page, curate):
    text = "breast and ovarian cancer gene BRCA1"
    mentions = [
        Mention(0, 25, "Disease", fragments=[(0, 6), (19, 25)]),
        Mention(11, 25, "Disease"),
        Mention(19, 30, "Gene"),
    ]
    project = curate(Document(text, mentions=mentions))
    assert page.locator("#curate .marked-text").text_content() == text
    drag_over(page, 31, 36)
    press(page, "3")
    assert stored_spans(page, project) == [
        (0, 25, "Disease"),
        (11, 25, "Disease"),
        (19, 30, "Gene"),
        (31, 36, "Gene"),
    ]
    subjects = set()
    for _ in range(3):
        click_on(page, 21)
        subjects.add(page.locator(".subject strong").text_content())
    assert subjects == {"breast … cancer", "ovarian cancer", "cancer gene"}


def test_markup_in_a_text_a_type_and_a_name_is_shown_as_typed(page, curate):
    markup = "<script>x</script> ${6*7} {{x}}"
    curate(marked(markup, ("${6*7}", markup), id=markup))
    assert marks(page) == [("${6*7}", markup, "confirmed")]
    for place in (".marked-text", ".heading h2", ".entry strong"):
        expect(page.locator(f"#curate {place}")).to_have_text(markup)
    expect(page.locator(".toolbar .type").last).to_contain_text(markup)
    assert page.locator("#curate script").count() == 0


def test_marking_all_takes_whole_words_and_one_undo_takes_them_back(page, curate):
    project = curate(marked("AR binds; AR falls in ARDS.", ("AR", "Gene"), score=0.5))
    press(page, "a")
    assert stored_spans(page, project) == [(0, 2, "Gene"), (10, 12, "Gene")]
    press(page, "u")
    assert marks(page) == [("AR", "Gene", "suggested")]


def test_a_rejection_is_repeated_although_the_selection_has_moved_on(page, curate):
    mentions = [Mention(start, start + 4, "Disease", score=0.5) for start in (0, 5, 10)]
    curate(Document("rest gout Rest", mentions=mentions))
    press(page, "x", "a")
    assert marks(page) == [("gout", "Disease", "suggested")]


def test_a_decision_goes_to_the_whole_project_after_a_preview(page, curate):
    project = curate("AR binds.", "Less AR here.", "ARDS.")
    press(page, "ArrowRight", "3", "p")
    expect(page.locator("dialog .place")).to_contain_text(["Less AR here."])
    press(page, "Enter")
    expect(page.locator(".inspector .message")).to_contain_text("Changed 1 place")
    with project:
        assert shown(project, 2) == [("AR", "Gene", "accepted")]
        press(page, "u")
        expect(page.locator(".inspector .message")).to_contain_text("Undone")
        assert (len(shown(project, 1)), shown(project, 2)) == (1, [])


def test_a_repeat_leaves_contrary_decisions_and_a_shrunk_mention_frees_what_it_covered(
    page, curate
):
    text = "Gout and asthma. Aspirin, Aspirin, Aspirin."
    spans = [(0, 4), (9, 15), (17, 24), (26, 33), (35, 42)]
    kinds = ["Disease"] * 2 + ["Chemical"] * 3
    mentions = [Mention(*span, kind, score=0.5) for span, kind in zip(spans, kinds, strict=True)]
    project = curate(Document(text, mentions=mentions))
    press(page, *"rr")
    assert marks(page)[0] == ("Gout and asthma", "Disease", "confirmed")
    press(page, *"eejjjjxkk", "Enter", "a")
    expect(page.locator(".inspector .message")).to_contain_text("you decided otherwise: 1 place")
    wait_until_saved(page)
    with project:
        assert [(text, status) for text, _, status in shown(project, 1)] == [
            ("Gout", "accepted"),
            ("asthma", "open"),
            *[("Aspirin", "accepted")] * 2,
        ]


def test_one_document_is_finished_by_a_double_click_or_by_f_after_a_filter(page, curate):
    project = curate("One.", "Two.", "Three.", "Four.")
    text, finish = page.locator("#curate .marked-text"), page.locator("[data-command=finish]")
    box = finish.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    for clicks in (1, 2):
        page.mouse.down(click_count=clicks)
        page.mouse.up(click_count=clicks)
        expect(text).to_have_text("Two.")
    status = page.get_by_label("Status", exact=True)
    status.focus()
    status.select_option("unlinked")
    with project:
        # The page has not shown this type, so the document is not finished for it.
        add_type(project, "Unseen")
    press(page, "f")
    expect(page.locator(".heading .finished")).to_be_visible()
    expect(status).to_have_value("unlinked")
    wait_until_saved(page)
    with project:
        assert [
            (document.text, len(document.labelled_types)) for document in exported(project)
        ] == [
            ("One.", 6),
            ("Two.", 6),
        ]


def test_the_help_overlay_opens_and_gives_the_keys_back(page, curate):
    curate("gout")
    press(page, "?")
    expect(page.locator("dialog")).to_contain_text("Shrink at the end")
    press(page, "Escape", "ArrowRight", "2")
    assert marks(page) == [("gout", "Disease", "confirmed")]


def test_a_note_typed_while_the_server_is_slow_is_not_taken_for_commands(page, curate):
    curate("The first one.", marked("Aspirin eased gout.", ("Aspirin", "Chemical"), score=0.8))
    held = []
    page.route("**/component_server*/**", lambda route: held.append(route), times=1)
    with page.expect_request("**/component_server*/**"):
        press(page, "n")
    page.keyboard.type("cfix\n")
    held[0].continue_()
    expect(page.get_by_placeholder("Note (C)")).to_have_value("fix", timeout=10_000)
    expect(page.get_by_placeholder("Note (C)")).not_to_be_focused()
    expect(page.locator("#curate mark")).to_have_count(1)
