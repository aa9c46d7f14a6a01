"""What CSV, TSV and Excel exports hold besides the mentions."""

import csv
import io
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from bioner_core import ConceptCandidate, Document, Mention, Passage, Relation, read, write
from bioner_core.formats import FORMATS, WRITABLE
from bioner_core.formats.writing import export_losses
from tests import strategies
from tests.formats.helpers import export, parse


def marked(start, end, type_name, how):
    return Mention(start, end, type_name, meta={"curation": how})


CURATED = [
    Document(
        "Heparin for sepsis",
        id="a",
        mentions=[marked(0, 7, "Drug", "direct"), marked(12, 18, "Disease", "suggested")],
        labelled_types=[],
        meta={"curation": "unfinished"},
    ),
    Document(
        "Sepsis",
        id="b",
        mentions=[marked(0, 6, "Disease", "bulk")],
        labelled_types=["Disease", "Gene; protein"],
        meta={"curation": "finished"},
    ),
    Document("Nobody looked.", id="c", meta={"curation": "unfinished"}),
]
RELATED = Document(
    "Heparin for sepsis",
    id="7",
    mentions=[Mention(0, 7, "Drug"), Mention(12, 18, "Disease", concept_ids=["D1"])],
    relations=[
        Relation("treats", "T1", "T2", score=0.5, meta={"curation": "suggested"}),
        Relation("=with", "D2", "D1"),
    ],
)


@pytest.mark.parametrize("format", [name for name in FORMATS if FORMATS[name].holds_curation])
def test_unfinished_work_never_reads_back_as_gold(format):
    content, losses = export(CURATED, format)
    back = [replace(document, passages=[]) for document in read(io.BytesIO(content))]
    assert (back, losses) == (CURATED, [])


@pytest.mark.parametrize("format", ["pubtator", "conll", "brat"])
def test_a_format_that_cannot_mark_a_suggestion_leaves_it_out(format):
    unfinished = replace(CURATED[0], relations=[Relation("treats", "T1", "T2")])
    content, losses = export([unfinished], format)
    (back,), _ = parse(content)
    assert ([mention.text for mention in back.mentions], back.relations) == (["Heparin"], [])
    assert "left out 1 unconfirmed mention and 1 unconfirmed relation" in losses[0]


@pytest.mark.parametrize("format", ["pubtator", "conll"])
def test_an_untouched_unfinished_document_is_never_converted_into_empty_gold(format):
    only_suggested = replace(CURATED[0], mentions=CURATED[0].mentions[1:])
    content, losses = export([CURATED[2], CURATED[1], only_suggested], format)
    assert [document.text for document in parse(content)[0]] == ["Sepsis"]
    assert "left out 2 unfinished documents with nothing confirmed" in losses[1]
    assert CURATED[1].meta == {"curation": "finished"}


@given(st.lists(st.text(st.characters(codec="utf-8"), min_size=1), max_size=3))
def test_any_list_of_labelled_types_survives_a_table(types):
    document = Document("Sepsis", id="1", mentions=[], labelled_types=types)
    if not any("\0" in name for name in types):
        assert parse(export([document], "csv")[0], "a.csv")[0] == [document]


def test_tables_without_the_columns_of_curation_read_as_they_did():
    header = "document_id,start,end,text,type,score,concept_ids,mention_id,fragments,labelled"
    rows = [
        [*header.split(","), "document_text"],
        ["1", "0", "6", "Sepsis", "Disease", "0.5", "D1; D2", "T4", "", "yes", "Sepsis fell."],
    ]
    mention = Mention(0, 6, "Disease", id="T4", score=0.5, concept_ids=["D1", "D2"])
    expected = [Document("Sepsis fell.", id="1", mentions=[mention])]
    assert parse("\r\n".join(map(",".join, rows)), "a.csv") == (expected, [])
    workbook = Workbook()
    for row in (rows[0], [*rows[1][:-1], "Sepsis", " fell."]):
        workbook.active.append(row)
    workbook.save(content := io.BytesIO())
    assert parse(content.getvalue()) == (expected, [])


def test_a_workbook_has_a_sheet_of_relations_that_reads_back():
    content, losses = export([CURATED[0], RELATED], "xlsx")
    assert (parse(content), losses) == (([CURATED[0], RELATED], []), [])
    rows = list(load_workbook(io.BytesIO(content))["Relations"].values)
    assert rows[1][:5] == ("7", "Heparin", "treats", "sepsis", 0.5)
    assert load_workbook(io.BytesIO(export(CURATED, "xlsx")[0])).sheetnames == ["Mentions"]


def test_relations_never_move_to_another_document_with_the_same_id():
    content, (loss,) = export([replace(RELATED, relations=[]), RELATED], "xlsx")
    assert [document.relations for document in parse(content)[0]] == [[], []]
    assert "relations of a document whose id is repeated (2)" in loss


def test_relations_have_a_csv_file_of_their_own():
    content, losses = export([RELATED], "relations-csv")
    first, second = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert (first["head_text"], first["type"], first["tail"]) == ("Heparin", "treats", "T2")
    assert (second["type"], second["tail_text"], losses) == ("'=with", "sepsis", [])


@pytest.mark.parametrize("format", WRITABLE)
@settings(max_examples=10)
@given(strategies.documents())
def test_losses_are_known_before_an_export(format, document):
    assert export_losses([document, RELATED], format) == export([document, RELATED], format)[1]


@pytest.mark.parametrize("format", ["csv", "xlsx", "pubtator", "brat"])
def test_a_type_that_was_not_found_is_no_loss(format):
    tagged = replace(RELATED, relations=[], labelled_types=["Drug", "Disease", "Gene"])
    assert not [loss for loss in export_losses([tagged], format) if "types" in loss]


def test_a_format_that_makes_a_partly_labelled_document_look_whole_says_so():
    (loss,) = export_losses([replace(RELATED, relations=[], labelled_types=["Drug"])], "brat")[-1:]
    assert loss.endswith("not checked for some types, so it seems to have none (1): Disease.")


def test_each_id_has_its_name_and_any_score_in_the_same_order():
    def linked(*scores):
        candidates = [
            ConceptCandidate(f"D:{number}", f"name {number}", score)
            for number, score in enumerate(scores)
        ]
        ids = [candidate.id for candidate in reversed(candidates)]
        return Mention(0, 4, "Disease", concept_ids=ids, candidates=candidates)

    mentions = [linked(0.75), linked(0.5, 0.75), linked(None, None)]
    losses = write([Document("gout", mentions=mentions)], output := io.BytesIO(), "csv")
    rows = csv.DictReader(io.StringIO(output.getvalue().decode("utf-8-sig")))
    assert [(row["concept_names"], row["concept_scores"]) for row in rows] == [
        ("name 0", "0.75"),
        ("name 1; name 0", "0.75; 0.5"),
        ("name 1; name 0", ""),
    ]
    assert not losses


@pytest.mark.parametrize(
    ("ids", "scores", "read_back"),
    [("A; B", "0,5; 1.0", [("A", 0.5), ("B", 1)]), ("A; B", "0.5", []), ("A", "", [])],
)
def test_scores_are_read_back_where_each_id_has_one_and_names_never(ids, scores, read_back):
    header = "start,end,type,concept_ids,concept_names,concept_scores,document_text"
    (document,), _ = parse(f'{header}\n0,4,Disease,{ids},Stale,"{scores}",gout\n', "a.csv")
    expected = [ConceptCandidate(concept_id, "", score) for concept_id, score in read_back]
    assert document.mentions[0].candidates == expected


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_each_row_has_its_sentence_and_section(format):
    text = "On gout\nIt hurts. Aspirin\neased it."
    document = Document(
        text,
        id="paper",
        mentions=[Mention(3, 7, "Disease"), Mention(18, 25, "Chemical")],
        passages=[Passage(0, 7, "title"), Passage(8, len(text), "abstract")],
        meta={"pmid": "11", "doi": "10.1/x", "year": "2020"},
    )
    content, _ = export([document], format)
    table = (pd.read_csv if format == "csv" else pd.read_excel)(io.BytesIO(content))
    assert table[["section", "sentence"]].values.tolist() == [
        ["title", "On gout"],
        ["abstract", "Aspirin eased it."],
    ]
    assert read(io.BytesIO(content)) == [
        replace(document, passages=[], labelled_types=["Chemical", "Disease"])
    ]
