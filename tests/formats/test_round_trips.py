import csv
import io
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from bioc import biocjson, biocxml
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

import bioner_core
from bioner_core import BionerError, Document, Mention, Passage, Relation
from bioner_core.formats import READABLE, WRITABLE
from bioner_core.formats.concept_ids import WRITTEN_AS
from bioner_core.formats.tags import spans_to_tags, tags_to_spans
from tests import strategies
from tests.formats.helpers import export, parse, spans
from tests.strategies import with_examples

BOTH_WAYS = [name for name in WRITABLE if name in READABLE]

# For each thing that a document holds: how to see it, and the words that may excuse its loss.
ASPECTS = {
    "text": (lambda document: document.text, ["line breaks", "control characters", "spacing"]),
    "id": (lambda document: document.id, ["document id"]),
    "meta": (lambda document: document.meta, ["fields of documents"]),
    "spans": (
        lambda document: sorted(
            (mention.ranges, mention.type) for mention in document.mentions or []
        ),
        [
            "discontinuous",
            "overlap",
            "white space",
            "line break",
            "spacing",
            "spaces in",
            "without a word",
        ],
    ),
    "scores": (
        lambda document: sorted(
            mention.score for mention in document.mentions or [] if mention.score is not None
        ),
        ["scores"],
    ),
    "concept ids": (
        lambda document: sorted(
            mention.concept_ids for mention in document.mentions or [] if mention.concept_ids
        ),
        ["concept id", "discontinuous", "mentions of white space"],
    ),
    "mention meta": (
        lambda document: sorted(
            str(item)
            for mention in document.mentions or []
            for item in mention.meta.items()
            if item[0] != WRITTEN_AS
        ),
        ["fields of mentions", "discontinuous", "mentions of white space"],
    ),
    "attributes": (
        lambda document: sorted(
            str(item) for mention in document.mentions or [] for item in mention.attributes.items()
        ),
        ["attributes", "mentions of white space"],
    ),
    "relations": (lambda document: document.relations, ["relation"]),
}


@pytest.mark.parametrize("format", BOTH_WAYS)
@with_examples(120)
@given(strategies.documents())
def test_a_format_round_trips_or_reports_the_loss(format, document):
    content, losses = export([document], format)
    if any("documents without a word" in loss for loss in losses):
        return
    (back,), _ = parse(content, format=format)
    for aspect, (view, excuses) in ASPECTS.items():
        if view(back) != view(document):
            assert any(excuse in loss for loss in losses for excuse in excuses), aspect
    if any(
        passage not in back.passages for passage in document.passages if passage.end > passage.start
    ):
        assert any("passages" in loss for loss in losses)


@pytest.mark.parametrize("format", ["jsonl", "parquet", "bioc-json", "bioc-xml"])
@given(strategies.documents().filter(lambda document: "\x0c" not in document.text))
def test_lossless_formats_lose_nothing(format, document):
    content, losses = export([document], format)
    (back,), notices = parse(content)
    back.mentions = sorted(back.mentions or [], key=lambda mention: mention.id)
    assert (back, losses, notices) == (document, [], [])


@pytest.mark.parametrize(
    "format", ["jsonl", "parquet", "bioc-json", "bioc-xml", "brat", "csv", "xlsx"]
)
def test_unlabelled_is_not_negative(format):
    documents = [
        Document("Nobody looked.", id="1"),
        Document("None here.", id="2", mentions=[]),
        Document("Gout.", id="3", mentions=[Mention(0, 4, "Disease")]),
    ]
    back = bioner_core.read(io.BytesIO(export(documents, format)[0]))
    assert [document.mentions for document in back] == [document.mentions for document in documents]
    assert [document.labelled_types for document in back] == [None, ["Disease"], ["Disease"]]


@given(st.lists(st.sampled_from(["O", "B-X", "I-X", "B-Y", "I-Y", "S-X", "E-X"]), max_size=12))
def test_tags_and_spans_convert_both_ways(tags):
    decoded = tags_to_spans(tags)
    assert tags_to_spans(spans_to_tags(decoded, len(tags))) == decoded
    assert sum(end - start for start, end, _ in decoded) == sum(tag != "O" for tag in tags)


CRLF = Document("Fever.\r\nAspirin helped.", id="1", mentions=[Mention(8, 15, "Chemical")])
NESTED = Document(
    "BRCA1 deficiency syndrome", id="1", mentions=[Mention(0, 5, "Gene"), Mention(0, 25, "Disease")]
)


def test_crlf_survives_bioc_xml():
    (back,), _ = parse(export([CRLF], "bioc-xml")[0])
    assert (back.text, back.mentions[0].text) == (CRLF.text, "Aspirin")


@pytest.mark.parametrize(("format", "library"), [("bioc-xml", biocxml), ("bioc-json", biocjson)])
def test_the_bioc_library_finds_our_passages_and_offsets(format, library):
    passages = [Passage(0, 5, "title"), Passage(6, 23, "abstract")]
    document = Document(
        "Gout. Colchicine works.", passages=passages, mentions=[Mention(6, 16, "Chemical")]
    )
    content, _ = export([document], format)
    opened = io.BytesIO(content) if library is biocxml else io.StringIO(content.decode())
    title, abstract = library.load(opened).documents[0].passages
    assert [(passage.offset, passage.text) for passage in (title, abstract)] == [
        (0, "Gout."),
        (6, "Colchicine works."),
    ]
    assert abstract.annotations[0].total_span.offset == 6
    assert spans(parse(content)[0][0]) == [(6, 16, "Chemical")]


@pytest.mark.parametrize("format", ["bioc-xml", "bioc-json", "brat", "jsonl"])
def test_nested_mentions_survive(format):
    assert spans(parse(export([NESTED], format)[0])[0][0]) == spans(NESTED)


def test_conll_lists_the_nested_mention_that_it_drops():
    content, losses = export([NESTED], "conll")
    assert b"BRCA1\tB-Disease" in content
    assert "Gene “BRCA1” at 0-5" in losses[0]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("anti-TNF therapy", ["anti\tO", "-\tO", "TNF\tB-Gene"]),
        ("anti hTNF", ["anti\tO", "h\tO", "TNF\tB-Gene"]),
    ],
)
def test_conll_cuts_a_token_at_a_mention(text, lines):
    start = text.index("TNF")
    content, _ = export([Document(text, mentions=[Mention(start, start + 3, "Gene")])], "conll")
    assert content.decode().splitlines()[2:5] == lines


@pytest.mark.parametrize("text", ["TNF(α), IL-6. " * 7, "TNF(α),IL-6," * 8])
def test_a_conll_export_reads_back_though_its_spaces_pass_the_limit(text, monkeypatch):
    monkeypatch.setenv("BIONER_MAX_DOCUMENT_CHARS", "100")
    starts = [start for start in range(len(text)) if text.startswith("IL-6", start)]
    document = Document(text, mentions=[Mention(start, start + 4, "Gene") for start in starts])
    content, losses = export([document], "conll")
    back, _ = parse(content)
    assert "".join(part.text for part in back).replace(" ", "") == text.replace(" ", "")
    assert [mention.text for part in back for mention in part.mentions] == ["IL - 6"] * len(starts)
    assert "that a text is one document" in losses[-1]


def test_brat_cuts_a_mention_at_a_line_break_and_joins_it_again(tmp_path):
    document = Document("lung\n  cancer", id="a", mentions=[Mention(0, 13, "Disease")])
    bioner_core.write([document], tmp_path / "out", "brat")
    assert (tmp_path / "out" / "a.ann").read_text() == "T1\tDisease 0 4;7 13\tlung cancer\n"
    assert bioner_core.read(tmp_path / "out")[0].mentions == document.mentions
    with pytest.raises(BionerError, match="is in use"):
        bioner_core.write([document], tmp_path / "out", "brat")


def test_brat_file_names_stay_inside_the_folder_and_apart(tmp_path):
    documents = [
        Document(f"Text {number}", id=name) for number, name in enumerate(["../x", "A", "a"])
    ]
    losses = bioner_core.write(documents, tmp_path / "out", "brat", notify=lambda notice: None)
    assert sorted(document.text for document in bioner_core.read(tmp_path / "out")) == [
        "Text 0",
        "Text 1",
        "Text 2",
    ]
    assert "../x is now" in losses[0]


FORMULA = Document("=1+1 @x", id="-7", mentions=[Mention(0, 4, "+Type")])


def test_csv_cells_that_look_like_formulas_stay_text():
    content, _ = export([FORMULA], "csv")
    _, row = csv.reader(io.StringIO(content.decode("utf-8-sig")))
    assert not any(cell.startswith(tuple("=+-@")) for cell in row)
    assert parse(content, "a.csv")[0] == [FORMULA]


def test_xlsx_cells_that_look_like_formulas_stay_text_and_a_long_text_is_whole():
    long = replace(FORMULA, text=FORMULA.text + " 🧬" * 30_000)
    content, losses = export([long], "xlsx")
    cells = [cell for row in load_workbook(io.BytesIO(content)).active.rows for cell in row]
    assert all(cell.data_type != "f" and len(str(cell.value)) <= 32_767 for cell in cells)
    assert (parse(content)[0], losses) == ([long], [])


def test_a_mention_table_may_be_sorted_in_a_spreadsheet():
    documents = [NESTED, replace(CRLF, id="2")]
    header, *rows = csv.reader(
        io.StringIO(export(documents, "csv")[0].decode("utf-8-sig"), newline="")
    )
    csv.writer(shuffled := io.StringIO()).writerows([header, rows[1], rows[2], rows[0]])
    back, _ = parse(shuffled.getvalue(), "a.csv")
    assert [(document.text, set(spans(document))) for document in back] == [
        (document.text, set(spans(document))) for document in documents
    ]


class Report(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.labels, self.text, self.inside = set(), [], "", False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.inside |= tag == "div"
        self.labels += [value for name, value in attributes if name == "data-label" and self.inside]

    def handle_endtag(self, tag):
        self.inside &= tag != "div"

    def handle_data(self, data):
        self.text += data * self.inside


@given(strategies.documents())
def test_the_html_report_shows_the_text_once_and_labels_every_mention(document):
    report = Report(export([document], "html")[0].decode())
    assert report.text == document.text
    # A mention that runs on into another paragraph has a label in each.
    labelled = Counter(label.partition(" · ")[0] for label in report.labels)
    expected = Counter(mention.type for mention in document.mentions for _ in mention.ranges)
    assert labelled >= expected
    assert labelled.keys() == expected.keys()


def test_markup_stays_text_in_the_html_report():
    evil = '"><script>x</script> ${6*7} {{x}}'
    document = Document(
        evil,
        id=evil,
        mentions=[Mention(0, 9, evil, concept_ids=[evil])],
        relations=[Relation(evil, "T1", evil)],
    )
    assert "script" not in Report(export([document], "html")[0].decode()).tags


def test_a_failed_write_leaves_the_old_file_and_gz_is_honoured(tmp_path):
    def failing():
        yield NESTED
        raise BionerError("stop")

    target = tmp_path / "out.pubtator.gz"
    bioner_core.write([NESTED], target)
    with pytest.raises(BionerError):
        bioner_core.write(failing(), target)
    assert [path.name for path in tmp_path.iterdir()] == [target.name]
    assert target.read_bytes()[:2] == b"\x1f\x8b"
    assert spans(bioner_core.read(target)[0]) == spans(NESTED)
