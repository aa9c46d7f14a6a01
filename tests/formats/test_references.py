"""The exports of databases and reference managers. Every record here is invented."""

import io
from contextlib import suppress
from random import Random

import pytest
import xlwt

from bioner_core import BionerError
from bioner_core.formats.citations import split_authors
from tests.formats.helpers import export, parse
from tests.formats.reference_exports import ABSTRACT, CITATION, EXPORTS, PUBMED_TEXT, TITLE


@pytest.mark.parametrize("format", EXPORTS)
@pytest.mark.parametrize(
    ("encoding", "ending"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r"), ("cp1252", "\n")],
)
def test_a_record_is_a_document_with_its_citation(format, encoding, ending):
    formats = []
    content = EXPORTS[format].replace("\n", ending).encode(encoding)
    (first, second), notices = parse(content, "export.txt", on_format=formats.append)
    assert formats[-1] == format
    assert (first.id, first.text) == ("31415926", f"{TITLE} {ABSTRACT}")
    assert [passage.type for passage in first.passages] == ["title", "abstract"]
    assert {key: first.meta.get(key) for key in CITATION} == CITATION
    assert (second.id, second.text) == ("10.5555/asthma", "Asthma")
    assert all("no abstract" in notice or "Windows-1252" in notice for notice in notices)
    assert "/Users/jo" not in str(first.meta)


@pytest.mark.parametrize("format", [*EXPORTS, "pubmed-text"])
def test_a_damaged_export_never_gives_a_traceback(format):
    content, random = EXPORTS.get(format, PUBMED_TEXT).encode(), Random(0)
    outcomes = set()
    for _ in range(120):
        start = random.randrange(len(content))
        junk = random.choice([b"", b"\n", b"\n\n", b'"', b"{", b"}", b"\\", b"$", b"\x81"])
        damaged = content[:start] + junk + content[start + random.choice([0, 9, 9999]) :]
        with suppress(BionerError):
            outcomes.add(len(parse(damaged, format=format)[0]))
    assert outcomes


@pytest.mark.parametrize("format", ["ris", "bibtex", "endnote", "wos", "cochrane"])
def test_exports_that_were_joined_end_to_end_are_all_read(format):
    documents, _ = parse(f"\ufeff{EXPORTS[format]}\n" * 2)
    assert [document.id for document in documents] == ["31415926", "10.5555/asthma"] * 2


def ris(*lines):
    return parse("\n".join(["TY  - JOUR", "T1  - Gout", *lines, "ER  - "]), "a.ris")[0][0]


@pytest.mark.parametrize(
    ("lines", "pmid"),
    [
        (["DB  - Scopus", "C2  - 123"], "123"),
        (["DB  - Embase", "DB  - Medline", "AN  - 999", "C5  - 123"], "123"),
        (["DB  - Ovid MEDLINE(R)", "ID  - 123"], "123"),
        (["AN  - CN-0999", "C3  - PUBMED 123,EMBASE 999"], "123"),
        (["AN  - 999", "N1  - NLM UID: 888. PMID: NLM123."], "123"),
        (["AN  - MEDLINE:123"], "123"),
        (["ID  - 999", "AN  - 888", "C2  - 777"], None),
        (["N1  - Comment in: Joint Notes. 2020. PMID: 999"], None),
    ],
)
def test_a_number_is_the_pmid_only_where_its_database_says_so(lines, pmid):
    assert ris(*lines).meta.get("pmid") == pmid


def test_ris_loses_no_part_of_an_abstract():
    document = ris("AB  - One.", "MS - multiple sclerosis.", "AB  - Two.", "KW  - a", "KW  - b")
    assert document.text == "Gout One. MS - multiple sclerosis. Two."
    assert document.meta["KW"] == ["a", "b"]


def test_ris_without_its_endings_is_read_whole_with_a_warning():
    documents, notices = parse("TY - JOUR\nTI - Gout\nAB - A.\nTY - JOUR\nTI - Acne\nAB - B")
    assert [document.text for document in documents] == ["Gout A.", "Acne B"]
    assert notices == ["file, line 4: The last record has no ER line, so the file may be cut off."]


def test_html_in_an_abstract_goes_but_a_comparison_stays():
    document = ris(
        "AB  - <h4>Aim</h4>CO<inf>2</inf> &amp; 10<sup>6</sup> <i>E. coli</i>, a<b and c>d, R&D"
    )
    assert document.text == "Gout Aim CO2 & 10⁶ E. coli, a<b and c>d, R&D"


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"TNF-$\alpha$ and IL-1{\textbeta} rose 5\%", "TNF-α and IL-1β rose 5%"),
        (
            r"Ca$^{2+}$ and H$_2$O in 10$^6$ cells at 37$^\circ$C",
            "Ca2+ and H2O in 10⁶ cells at 37°C",
        ),
        (r"{Costs} rose 5% from $5 to $10 (~2 & more)", "Costs rose 5% from $5 to $10 (~2 & more)"),
        (r"\mbox{BRCA1} in {\it E.~coli}, p{\textless}0.05", "BRCA1 in E. coli, p<0.05"),
        (
            r"Sj\"ogren, Beh\c{c}et, Stra\ss e, \unheardof x",
            r"Sjögren, Behçet, Straße, \unheardof x",
        ),
        ("{" * 3000 + "deep" + "}" * 3000, "deep"),
    ],
    ids=range(6),
)
def test_latex_becomes_text_and_none_is_lost(latex, text):
    assert parse(f"@article{{a, title = {{{latex}}}}}")[0][0].text == text


def test_a_broken_bibtex_entry_is_named_and_costs_only_itself():
    content = "@article{a, title={Gout}}\n@article{b,\ntitle={Acne,\n}\n@article{c, title={Flu}}"
    with pytest.raises(BionerError, match=r"line 2: The entry “@article\{b,” lacks a brace"):
        parse(content)
    documents, _ = parse(content, on_bad_document=lambda error: None)
    assert [document.id for document in documents] == ["a", "c"]


def test_bibtex_abbreviations_cannot_multiply_past_the_limit():
    doubling = [f"@string{{s{n + 1} = s{n} # s{n}}}" for n in range(40)]
    with pytest.raises(BionerError, match="over the limit"):
        parse("\n".join(['@string{s0 = "gout"}', *doubling]), "a.bib")


def test_pubmeds_abstract_text_gives_title_and_abstract_alone():
    documents, _ = parse(PUBMED_TEXT, "abstract-gout-set.txt")
    assert [(document.id, document.text) for document in documents] == [
        (
            "31415926",
            "[Colchicine for gout]. BACKGROUND: It eased pain in 2. 5 days. RESULTS: CT was clear.",
        ),
        ("222", "Asthma. Salbutamol helped. So did rest."),
        ("333", "Fever. Fever is common."),
        ("444", "A letter."),
    ]
    meta = documents[0].meta
    assert (meta["journal"], meta["year"], meta["pmcid"]) == ("Joint Notes", "2021", "PMC777")
    assert meta["authors"] == ["Doe J", "van der Roe KL Jr", "Gout Study Group"]


def test_pubmeds_summary_text_gives_titles():
    content = "1: Doe J, Roe K. Does E. coli cause gout? Joint Notes. 2021 Mar;4(2):1-5. doi:\n10.5555/x. PMID: 111; PMCID: PMC7.\n"
    (document,), _ = parse(content, "summary.txt")
    assert (document.id, document.text) == ("111", "Does E. coli cause gout?")
    assert (document.meta["doi"], document.meta["journal"]) == ("10.5555/x", "Joint Notes")


def test_medline_records_without_a_pmid_stay_apart():
    documents, _ = parse("OWN - ERIC\nTI  - Gout\nAB  - A.\n\nOWN - ERIC\nTI  - Acne\nAB  - B.\n")
    assert [document.text for document in documents] == ["Gout A.", "Acne B."]


def test_web_of_sciences_old_workbook_is_read():
    workbook = xlwt.Workbook()
    sheet = workbook.add_sheet("savedrecs")
    header = ["Article Title", "Abstract", "Publication Year", "Pubmed Id"]
    for row, cells in enumerate([header, ["Gout", "It hurts.", 2021, 31415926]]):
        for column, value in enumerate(cells):
            sheet.write(row, column, value)
    workbook.save(content := io.BytesIO())
    (document,), _ = parse(content.getvalue(), "savedrecs.xls")
    assert (document.id, document.text, document.meta["year"]) == (
        "31415926",
        "Gout It hurts.",
        "2021",
    )
    with pytest.raises(BionerError, match="damaged"):
        parse(content.getvalue()[:700], "savedrecs.xls")


@pytest.mark.parametrize(
    ("cell", "authors"),
    [
        ("Doe J, Roe KL.", ["Doe J", "Roe KL."]),
        ("Doe, J., van Roe, K.L.", ["Doe, J.", "van Roe, K.L."]),
        ("Doe, Jane", ["Doe, Jane"]),
        ("Doe, Jane and Roe, Kim", ["Doe, Jane", "Roe, Kim"]),
    ],
)
def test_authors_in_one_cell_are_parted(cell, authors):
    assert split_authors(cell) == authors


def test_a_pmid_that_is_the_id_is_no_loss_in_an_export():
    documents, _ = parse("pmid,title,abstract\n111,Gout,It hurts.", "a.csv")
    assert export(documents, "pubtator")[1] == []


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ('<?xml version="1.0"?><mods><title>Gout</title></mods>', "XML"),
        ("<rdf:RDF>\n <bib:Article/></rdf:RDF>", "XML"),
        (r"{\rtf1\ansi Gout}", "RTF"),
        ("% Draft\n\\documentclass{article}", "LaTeX"),
    ],
)
def test_markup_is_never_read_as_a_plain_text_unless_asked(content, kind):
    with pytest.raises(BionerError, match=kind):
        parse(content, "refs.txt")
    assert parse(content, "refs.txt", "text")[0][0].text == content


def test_an_unknown_list_of_references_gets_a_warning():
    _, (notice,) = parse("Gout\nABSTRACT: It hurts.\n\nAcne\nABSTRACT: It itches.", "scopus.txt")
    assert "looks like a list of references" in notice


@pytest.mark.parametrize(
    "text",
    [
        "PT Eval done.\nAU drops were given.\n",
        "RT was given.\nT1 tumours shrank.\n",
        "1. Aspirin. 2020 was a bad year.\n\nGout rose.\n\nSee PMID: 111",
        "<b>Aspirin</b> eased gout in @home(n=3) trials.",
        "# Our model\n\nPlease cite:\n```\n@article{a,\n title={Gout}}\n```",
    ],
)
def test_prose_that_resembles_a_reference_stays_prose(text):
    assert parse(text, "note.txt")[0][0].text == text
