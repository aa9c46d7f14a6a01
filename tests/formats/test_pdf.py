"""Reading PDFs. Layouts are analysed in this process, and the rest goes through the worker."""

import gzip
import random
from contextlib import suppress

import pypdfium2 as pdfium
import pytest

import bioner_core
from bioner_core.errors import InputError, LimitError
from bioner_core.formats.papers.pdf.analysis import pdf_to_document
from bioner_core.formats.papers.pdf.characters import typed_form
from bioner_core.limits import Limits
from tests.formats.helpers import cells, parse, parts
from tests.formats.typesetting import (
    CHARACTER_EMS,
    FULL_PAGE_IMAGE,
    LEFT,
    RIGHT,
    SIZE,
    lines,
    pdf,
    text,
    wrapped,
)

TITLE = "Colchicine shortens attacks of gout"
ABSTRACT = (
    "We gave colchicine or a placebo to ninety adults who had an attack of gout, and asked them "
    "each morning how much it hurt. Those on the drug were well two days sooner, though more of "
    "them had diarrhoea in the first week of the study."
)
INTRODUCTION = (
    "Gout is the commonest arthritis of older men, and its attacks keep many from their work. "
    "Colchicine has been given for it for centuries, yet few trials have said how much sooner an "
    "attack ends, and none has been run in the clinics of small towns, where most of the people "
    "who have it are seen by a doctor who has little time and no microscope."
)
METHODS = (
    "Each adult took two tablets a day for a week, and kept a diary of pain and of any other "
    "complaint. A nurse who did not know what the tablets were read the diaries, and rang those "
    "who had left a day blank, so that almost nothing was missing when the study ended in May."
)
RESULTS = (
    "The attacks were shorter with the drug than without it, in men and in women, and at every "
    "age that we looked at. Nobody left the study."
)
REFERENCES = [
    "1. Roe A. Gout in towns. Jt Lett 2001;3:1-9.",
    "2. Poe B. Old remedies. Jt Lett 2004;6:11-15.",
]


def furniture(number):
    head = text(LEFT, 40, "Joint Letters, doi:10.9999/joint.42", "I", 7)
    return head + text(295, 815, str(number), size=7)


def article():
    """Its paragraphs run on across a column and a page. The right column is drawn first."""
    introduction, methods = wrapped(INTRODUCTION), wrapped(METHODS)
    table = [("Group", "Adults", "Days"), ("Colchicine", "46", "3.1"), ("Placebo", "44", "5.2")]
    first = [
        lines(RIGHT, 230, introduction[4:]),
        text(RIGHT, 290, "2. Methods", "B", 10),
        lines(RIGHT, 305, methods[:3]),
        text(LEFT, 90, TITLE, "B", 16),
        text(LEFT, 115, "Ann Roe, Bo Poe and Cy Low", size=9),
        text(LEFT, 128, "Department of Rheumatology, University of Nowhere", "I", 7),
        text(LEFT, 65, "Original article", "I", 9),
        text(LEFT, 141, "Received 3 May 2020; accepted in June", size=6),
        text(LEFT, 155, "Abstract", "B", 10),
        lines(LEFT, 168, wrapped(ABSTRACT, 100)),
        text(LEFT, 230, "1. Introduction", "B", 10),
        lines(LEFT, 245, introduction[:4]),
    ]
    second = [
        text(LEFT, 80, "Figure 1. Pain on each day of the week.", size=7),
        lines(LEFT, 110, methods[3:]),
        text(LEFT, 160, "3. Results", "B", 10),
        lines(LEFT, 175, wrapped(RESULTS)),
        text(LEFT, 230, "Table 1. Length of an attack.", size=7),
        *(
            lines(LEFT + 80 * n, 245, column, size=7)
            for n, column in enumerate(zip(*table, strict=True))
        ),
        text(RIGHT, 80, "References", "B", 10),
        lines(RIGHT, 95, REFERENCES, size=7),
    ]
    return ["".join(page) + furniture(n) for n, page in enumerate([first, second], start=1)]


def analysed(*pages, **options):
    with pdfium.PdfDocument(pdf(*pages, **options)) as opened:
        return pdf_to_document(opened, Limits(), lambda notice: None)


def test_an_article_in_two_columns_is_read_in_order_without_its_furniture():
    (document,), notices = parse(gzip.compress(pdf(*article())), "gout.pdf.gz")
    assert [part for part in parts(document) if part[0] != "table_cell"] == [
        ("title", "title", TITLE),
        ("heading", "abstract", "Abstract"),
        ("abstract", "abstract", ABSTRACT),
        ("heading", "introduction", "1. Introduction"),
        ("paragraph", "introduction", INTRODUCTION),
        ("heading", "methods", "2. Methods"),
        ("paragraph", "methods", METHODS),
        ("caption", "methods", "Figure 1. Pain on each day of the week."),
        ("heading", "results", "3. Results"),
        ("paragraph", "results", RESULTS),
        ("caption", "results", "Table 1. Length of an attack."),
        ("heading", "references", "References"),
        *(("reference", "references", reference) for reference in REFERENCES),
    ]
    assert [cells(document)[1, column] for column in range(3)] == ["Colchicine", "46", "3.1"]
    assert [passage.meta["page"] for passage in document.passages[5:9]] == [1, 1, 2, 2]
    assert (document.id, document.meta["doi"], notices) == ("gout", "10.9999/joint.42", [])
    assert "Rheumatology" in document.meta["front_matter"]


def test_the_word_reference_on_a_cover_sheet_opens_no_reference_list():
    cover = text(LEFT, 200, "Reference:", "B", 10) + text(LEFT, 215, "JL 3357")
    listed = [
        words for _, name, words in parts(analysed(cover, *article())) if name == "references"
    ]
    assert listed == ["References", *REFERENCES]


def test_a_manuscripts_line_numbers_go():
    rows = wrapped(f"{INTRODUCTION} {METHODS}", 90)
    numbers = [str(number) for number in range(1, len(rows) + 1)]
    page = lines(30, 100, numbers, pitch=20) + lines(70, 100, rows, pitch=20)
    assert analysed(page).text == f"{INTRODUCTION} {METHODS}"


@pytest.mark.parametrize(
    ("head", "tail", "joined"),
    [
        ("aceta-", "minophen", "acetaminophen"),
        ("anti-", "TNF", "anti-TNF"),
        ("IL-", "6", "IL-6"),
        ("drug-", "induced", "drug-induced"),
        ("anti-", "inflammatory", "anti-inflammatory"),
        ("pre-", "and postnatal", "pre- and postnatal"),
        ("co-", "trimoxazole or co-trimoxazole", "co-trimoxazole or co-trimoxazole"),
    ],
)
def test_a_hyphen_at_a_lines_end_stays_only_if_the_word_has_it(head, tail, joined):
    opening, ending = "Those who were still in pain were then given", "for as long as it lasted."
    page = lines(LEFT, 100, [f"{opening} {head}", f"{tail} {ending}"])
    assert analysed(page).text == f"{opening} {joined} {ending}"


def test_a_citation_mark_is_set_apart_and_a_charge_is_not():
    page, x = "", LEFT
    for words, is_raised in [("Warfarin", 0), ("12,13", 1), (" does not bind Ca", 0), ("2+", 1)]:
        size = 5 if is_raised else SIZE
        page += text(x, 100 - 3 * is_raised, words, size=size)
        x += len(words) * size * CHARACTER_EMS
    assert analysed(page).text == "Warfarin [12,13] does not bind Ca2+"


@pytest.mark.parametrize(
    ("word", "font_name", "typed"),
    [
        ("in\ufb02ammation", "Times", "inflammation"),
        ("þ", "AdvP4C4E74", "+"),
        ("Guðmundur", "AdvTT5235d5a9", "Guðmundur"),
        ("a", "AdvGreekM", "α"),
        ("a", "Times", "a"),
    ],
)
def test_a_typesetters_glyph_becomes_the_character_that_it_shows(word, font_name, typed):
    assert typed_form(word, font_name) == typed


def test_a_stamp_up_the_margin_and_a_slanting_watermark_are_left_out():
    stamp = text(20, 500, "Downloaded on a Monday", turn="0 1 -1 0")
    watermark = text(100, 400, "For peer review", size=40, turn="0.7 0.7 -0.7 0.7")
    assert analysed(lines(LEFT, 100, wrapped(METHODS)) + stamp + watermark).text == METHODS


def test_a_page_that_is_only_an_image_is_named():
    (document,), notices = parse(pdf(lines(LEFT, 100, wrapped(METHODS)), FULL_PAGE_IMAGE), "a.pdf")
    assert document.text == METHODS
    assert notices == ["a.pdf: There is only an image, whose text is not read, on page 2."]


LOCK = f"/Encrypt <</Filter /Standard /V 1 /R 2 /P -4 /O <{'a' * 64}> /U <{'b' * 64}>>> /ID [<01> <01>]"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pdf(FULL_PAGE_IMAGE + "\n" + text(LEFT, 30, "Scanned on a Monday")), "may be a scan"),
        (pdf(*article(), trailer=LOCK), "locked with a password"),
        (pdf(*article())[:300], "damaged or cut off"),
        (b"<!DOCTYPE html><html><p>Sign in</p></html>", "web page, not the PDF"),
    ],
    ids=["scan", "locked", "cut off", "sign-in page"],
)
def test_a_pdf_that_cannot_be_read_says_why(content, message):
    with pytest.raises(InputError, match=f"a.pdf: .*{message}"):
        parse(content, "a.pdf")


@pytest.mark.parametrize(("limit", "value"), [("PAGES", 1), ("SECONDS", 0), ("MEMORY_BYTES", 1)])
def test_a_pdf_past_a_limit_is_refused(monkeypatch, limit, value):
    monkeypatch.setenv(f"BIONER_MAX_PDF_{limit}", str(value))
    with pytest.raises(LimitError, match=f"BIONER_MAX_PDF_{limit}"):
        parse(pdf(*article()), "a.pdf")


def test_a_bad_pdf_costs_only_itself_in_a_large_run(tmp_path):
    (papers := tmp_path / "papers").mkdir()
    (papers / "good.pdf").write_bytes(pdf(*article()))
    (papers / "scan.pdf").write_bytes(pdf(FULL_PAGE_IMAGE))
    summary = bioner_core.tag_files([papers], tmp_path / "out", workers=1, notify=print)
    assert (summary.documents, summary.failures) == (1, 1)
    assert "may be a scan" in summary.report.read_text()
    (document,) = bioner_core.read(tmp_path / "out")
    assert document.unlabelled_ranges == [(document.text.index("References"), len(document.text))]


def test_no_scattering_of_text_breaks_the_analysis():
    phrases = [
        *("Table 1.", "Figure 2", "References", "Methods", "Abstract", "1", "2", "3.", "A", "-"),
        *("anti-", "•", ".", "(", *wrapped(METHODS), *REFERENCES),
    ]
    for seed in range(60):
        pick = random.Random(seed).choice

        def phrase(pick=pick):
            place = pick([LEFT, LEFT + 12, 130, 210, RIGHT]), pick(range(30, 200, 5))
            turn = pick(["1 0 0 1"] * 9 + ["0 1 -1 0"])
            return text(*place, pick(phrases), pick("RRBI"), pick([5, 8, 8, 8, 18]), turn)

        pages = ["".join(phrase() for _ in range(pick([1, 3, 40]))) for _ in range(pick([1, 3]))]
        with suppress(InputError):
            assert all(words.strip() for _, _, words in parts(analysed(*pages))), seed
