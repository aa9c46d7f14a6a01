"""A table's text is never passed over in silence, whatever its headers, suffix or quotes."""

import csv
import io
import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from bioner_core import BionerError, EntityType
from bioner_core.formats.types_file import read_types
from tests import strategies
from tests.formats.helpers import parse

TITLE, ABSTRACT = "Heparin in sepsis", "It did not lower mortality in any group."
WHOLE = f"{TITLE} {ABSTRACT}"


def texts(content, name="a.csv", **options):
    return [document.text for document in parse(content, name, **options)[0]]


def workbook(*sheets):
    book = Workbook(write_only=True)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def saved(kind, header, row):
    if kind == "xlsx":
        return workbook([header, row])
    if kind == "jsonl":
        return json.dumps(dict(zip(header, row, strict=True)))
    if kind == "parquet":
        return pd.DataFrame([row], columns=header).to_parquet()
    separator = "," if kind == "csv" else "\t"
    return f"{separator.join(header)}\r\n{separator.join(row)}\r\n"


@pytest.mark.parametrize("kind", ["csv", "tsv", "txt", "xls", "xlsx", "jsonl", "parquet"])
@pytest.mark.parametrize(
    "header",
    [
        ["pmid", "title", "abstractText"],
        ["PMID", "ArticleTitle", "Abstracts"],
        ["Medline PMID", "TI", "AB"],
        ["NCT Number", "Study Title", "Brief Summary"],
        ["Record ID", "Title (English)", "Description"],
    ],
    ids=" ".join,
)
def test_title_and_abstract_are_read_under_other_names_and_a_notice_names_them(header, kind):
    (document,), (notice,) = parse(saved(kind, header, ["42", TITLE, ABSTRACT]), f"a.{kind}")
    assert (document.id, document.text) == ("42", WHOLE)
    assert notice == f"a.{kind}: The text is read from “{header[1]}” and “{header[2]}”."


def test_plain_headers_need_no_notice():
    table = f"PMID,Title,Abstract,Authors\n1,{TITLE},{ABSTRACT},Ito K; Berg L; Diaz M\n"
    assert parse(table, "a.csv")[1] == []


def test_an_abstract_and_a_text_are_both_read_but_not_twice():
    table = "title,abstract,text\nA.,Brief.,Long.\nB.,Brief.,Brief. Long.\nC.,NA,Long.\n"
    assert texts(table) == ["A. Brief. Long.", "B. Brief. Long.", "C. Long."]


@pytest.mark.parametrize("kind", ["csv", "xlsx", "jsonl"])
@pytest.mark.parametrize("column", ["Findings", "Author summary", "source_text"])
def test_text_under_an_unknown_name_is_kept_and_named(kind, column):
    (document,), (notice,) = parse(saved(kind, ["Title", column], [TITLE, ABSTRACT]), f"a.{kind}")
    assert (document.text, document.meta) == (TITLE, {column: ABSTRACT})
    assert f"No abstracts were found. Kept as extra fields, and not tagged: “{column}”" in notice


def test_warnings_on_rows_do_not_crowd_out_the_notice_on_columns():
    notices = parse(
        "id,text,remark\n" + "".join(f"{number},,{ABSTRACT}\n" for number in range(30))
    )[1]
    assert sum("“remark”" in notice for notice in notices) == 1


def test_a_title_beside_the_text_of_json_is_named_and_a_pmid_is_its_id():
    (document,), (notice,) = parse(json.dumps({"pmid": 7, "title": TITLE, "text": ABSTRACT}))
    assert (document.id, document.text) == ("7", ABSTRACT)
    assert "not tagged: “title”" in notice


def test_a_table_of_mentions_keeps_its_other_columns():
    table = f"pmid,abstract,start,end,label,remark\n7,{TITLE},0,7,Drug,{ABSTRACT}\n"
    (document,), (notice,) = parse(table, "a.csv")
    assert (document.id, document.mentions[0].meta) == ("7", {"remark": ABSTRACT})
    assert "“remark”" in notice


def test_a_long_text_above_the_header_is_named():
    _, notices = parse(f"1,{ABSTRACT * 6}\n2,Summary\n3,Sepsis\n", "a.csv")
    assert notices[0].startswith("a.csv, line 1: The row comes before the header")


def test_the_placeholder_for_a_missing_abstract_is_no_text():
    assert texts(f"Title,Abstract\n{TITLE},[No abstract available]\n") == [TITLE]


def test_a_row_gets_its_own_id_or_else_one_that_names_its_file():
    table = "id,pmid,doi,text\nS1,,,a\nS2,22,,b\n,NA,10.1/c,c\n\n,,,d\n"
    documents, _ = parse(table, "folder/march.csv")
    assert [document.id for document in documents] == ["S1", "22", "10.1/c", "march-4"]
    documents, notices = parse(workbook([["text"], ["a"]], [["text"], ["b"]]), "may.xlsx")
    assert ([document.id for document in documents], notices) == (["may-1", "may-2"], [])


def test_a_pmid_that_a_spreadsheet_formatted_is_mended_or_named():
    table = "pmid;text\n12,345,678;a\n1.234.000;b\n9\u00a0876;c\n3,88E+07;d\n"
    documents, (notice,) = parse(table, "a.csv")
    assert [document.id for document in documents][:3] == ["12345678", "1234000", "9876"]
    assert "line 5: A spreadsheet may have rounded the id" in notice


def test_columns_with_one_name_or_none_are_all_kept():
    (document,), _ = parse("text,,year,year\na,b,c,d\n", "a.csv")
    assert document.meta == {"column 2": "b", "year": "c", "year 4": "d"}


def test_a_code_fence_is_no_row():
    assert (
        texts("```csv\nid,text\n1,a\n```\n")
        == texts('```json\n{"text": "a"}\n```', "a.json")
        == ["a"]
    )


def test_a_workbook_with_only_a_header_is_refused():
    with pytest.raises(BionerError, match="No documents"):
        parse(workbook([["id", "text"]]))


def test_web_of_sciences_id_column_holds_keywords():
    table = "PT\tTI\tID\tAB\tPM\tUT\nJ\tA\tRISK\tB\t5\tWOS:8\t\nJ\tC\tRISK\tD\t\tWOS:9\t\n"
    assert [document.id for document in parse(table, "savedrecs.txt")[0]] == ["5", "WOS:9"]


@pytest.mark.parametrize(
    "prose",
    [
        f"Title\t{TITLE}\nAbstract\t{ABSTRACT}\n",
        f"Background, summary, and outlook\n{ABSTRACT}, we found.\n",
        f"Abstract\n{ABSTRACT}\n",
        f"{ABSTRACT * 5}\nid\ttext\n1\tSepsis\n",
    ],
)
def test_prose_that_resembles_a_table_stays_one_document(prose):
    assert texts(prose, "a.txt") == [prose]


def test_a_table_whose_last_column_resembles_tags_is_a_table():
    assert texts("id\ttext\tgroup\n" + "1\tSepsis\tO\n" * 9, "a.tsv") == ["Sepsis"] * 9


@pytest.mark.parametrize(
    ("separator", "cells"),
    [
        ("\t", ['"Open to the end', "Plain.", 'A tube of 8"', "Last."]),
        ("\t", ['"Cold" sores', 'An 8" tube', '"Never closed']),
        (",", ["First.", '"Cold" sores', "Plain.", '"Hot" flushes']),
    ],
)
def test_a_stray_quote_is_part_of_its_own_row(separator, cells):
    rows = [f"{number}{separator}{cell}\n" for number, cell in enumerate(cells)]
    documents, notices = parse(f"id{separator}text\n{''.join(rows)}", "a.csv")
    assert ([document.text for document in documents], notices) == (cells, [])


def test_among_commas_a_quote_that_is_never_closed_is_named():
    documents, (notice,) = parse('id,text\n1,"Open\n2,Plain\n3,"Last, quoted"\n', "a.csv")
    assert [document.text for document in documents] == ['"Open', "Plain", "Last, quoted"]
    assert notice.startswith("a.csv, line 2: A quote is not closed")


def test_a_translation_does_not_displace_the_column_that_it_translates():
    assert texts("title_en,title\nGout,Gicht\n") == ["Gicht"]


def test_lines_that_one_quoted_cell_swallows_are_named():
    documents, (notice,) = parse('id,text\n1,"Open\n2,Plain\n3,Tube of 8"\n4,Last\n', "a.csv")
    assert len(documents) == 2
    assert notice.startswith("a.csv, line 2: A quoted cell runs on to line 4")


def test_the_first_quoted_cell_of_a_tabbed_file_may_come_late():
    table = "id\ttext\n" + "1\tPlain.\n" * 50 + '2\t"Two\nlines, ""quoted"""\n'
    assert texts(table, "a.txt")[-1] == 'Two\nlines, "quoted"'


@given(st.lists(strategies.texts.filter(str.strip), min_size=1), st.sampled_from(",;\t|"))
def test_any_text_that_a_csv_writer_quoted_comes_back(cells, separator):
    # With a tab in it too, a cell of several lines cannot be told from rows with stray quotes.
    cells = [cell.replace("\t", " ") if separator == "\t" else cell for cell in cells]
    writer = csv.writer(table := io.StringIO(), delimiter=separator)
    writer.writerows([("id", "text"), *enumerate(cells)])
    assert texts(table.getvalue(), format="csv") == cells


def test_a_bad_row_costs_only_itself():
    table = b'id,text\n1,a\n2,\x81\n3,"b\nc"\n4,"Cold", "hot" sores\n5,d\n6,"cut'
    failures = []
    assert texts(table, on_bad_document=failures.append) == ["a", "b\nc", "d"]
    assert sorted(failure.line for failure in failures) == [3, 6, 8]


@pytest.mark.parametrize(
    "content",
    [
        b"Name,Descriptions\nAssay,A lab test\n",
        b"Names\nEntity type;Definition;Colour\nAssay;A lab test;light blue\n",
        b'```json\n{"Assay": "A lab test"}\n```\n',
        b'[{"Label": "Assay", "Descriptions": "A lab test"}]',
        workbook([["My types"], ["Type", "Meaning"], ["Assay", "A lab test"]]),
    ],
    ids=range(5),
)
def test_a_types_files_descriptions_are_read_under_other_names(tmp_path, content):
    (tmp_path / "types").write_bytes(content)
    assert read_types(tmp_path / "types") == [EntityType("Assay", "A lab test")]


@pytest.mark.parametrize(
    "content", ["name,about\nAssay,A lab test\n", '[{"name": "Assay", "about": "A lab test"}]']
)
def test_descriptions_under_an_unknown_name_are_named(tmp_path, content):
    (tmp_path / "types").write_text(content)
    with pytest.raises(BionerError, match=r"^mine.csv, line .*If “about” holds the descriptions"):
        read_types(tmp_path / "types", name="mine.csv")


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("a.csv", 'id,text\n1,"Open quote here\n2,ends with 5"\n'),
        ("a.tsv", 'text\n"Open quote here\nends with 5"\n'),
    ],
)
def test_even_one_swallowed_row_is_named(name, table):
    _, (notice,) = parse(table, name)
    assert "line 2: A quoted cell runs on to line 3" in notice


def test_a_second_paragraph_with_a_comma_is_no_row():
    assert parse('id,text\n1,"It fell.\nIn most cases, it rose."\n', "a.csv")[1] == []


def test_a_tabbed_text_file_with_a_column_of_ids_is_a_table():
    rows = f"1\t{TITLE}\n2\t{ABSTRACT}\n"
    assert texts(f"PMID\tSnippet\n{rows}", "a.txt") == [TITLE, ABSTRACT]
    with pytest.raises(BionerError, match="No column is named"):
        texts(f"PMID\tFinding\n{rows}", "a.txt")
    assert texts(note := "ID\t1234\nReason\tFever for 3 days\n", "a.txt") == [note]


def test_a_row_that_leaves_one_title_column_empty_takes_the_other():
    table = f"Title,Article Title,Abstract\n,{TITLE},{ABSTRACT}\n{TITLE},Other,{ABSTRACT}\n"
    assert texts(table) == [WHOLE, WHOLE]


@pytest.mark.parametrize("period", ["2019,2021", "May 2019,June 2021"])
def test_a_table_of_studies_with_a_start_and_an_end_is_told_what_to_rename(period):
    with pytest.raises(BionerError, match="rename the column “start”"):
        texts(f"id,title,abstract,start,end,type\n1,{TITLE},{ABSTRACT},{period},RCT\n")
