"""Reading JATS, and the inline markup that all papers share."""

import io
from dataclasses import replace

import pandas
import pytest

from bioner_core import Mention
from bioner_core.errors import InputError
from tests.formats.helpers import cells, export, parse, parts

ARTICLE = """<article xmlns:mml="http://www.w3.org/1998/Math/MathML">
<front><journal-meta><journal-title-group><journal-title>Joint Letters</journal-title></journal-title-group></journal-meta>
<article-meta><article-id pub-id-type="pmid">42</article-id><article-id pub-id-type="pmc">7</article-id>
<article-id pub-id-type="doi">10.9999/joint.42</article-id>
<title-group><article-title>Gout in <italic>Mus musculus</italic></article-title></title-group>
<contrib-group><contrib contrib-type="author"><name><surname>Röe</surname><given-names>Ann</given-names></name></contrib></contrib-group>
<pub-date pub-type="epub"><year>2021</year></pub-date>
<abstract><sec><title>Aim</title><p>To ease gout.</p></sec></abstract></article-meta></front>
<body><sec><title>Patients and methods</title><sec><title>Results of the pilot</title>
<p>Doses are in <xref ref-type="table" rid="t1">Table 1</xref>.</p><p>Nobody
left.</p></sec></sec>
<sec sec-type="conclusions"><title>What it means</title><p>It works.</p></sec></body>
<back><ack><title>Thanks</title><p>To the mice.</p></ack><ref-list><title>References</title>
<ref><element-citation><name><surname>Poe</surname><given-names>B</given-names></name><article-title>Old remedies</article-title><year>2004</year></element-citation></ref>
</ref-list></back>
<floats-group><table-wrap id="t1"><label>Table 1</label><caption><p>Doses.</p></caption><table>
<thead><tr><th rowspan="2">Drug</th><th>Dose</th></tr><tr><th>mg</th></tr></thead>
<tbody><tr><td>Colchicine</td><td>0.5</td></tr></tbody></table></table-wrap></floats-group>
<sub-article article-type="decision-letter"><body><p>Accept.</p></body></sub-article>
</article>"""


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-16", "\r\n"), ("iso-8859-1", "\r")]
)
def test_an_article_has_its_sections_tables_and_ids(encoding, ending):
    content = f'<?xml version="1.0" encoding="{encoding}"?>\n{ARTICLE}'.replace("\n", ending)
    (document,), notices = parse(content.encode(encoding), "a.xml")
    assert [part for part in parts(document) if part[0] != "table_cell"] == [
        ("title", "title", "Gout in Mus musculus"),
        ("abstract", "abstract", "To ease gout."),
        ("heading", "methods", "Patients and methods"),
        ("heading", "methods", "Results of the pilot"),
        ("paragraph", "methods", "Doses are in Table 1."),
        ("caption", "methods", "Table 1 Doses."),
        ("paragraph", "methods", "Nobody left."),
        ("heading", "discussion", "What it means"),
        ("paragraph", "discussion", "It works."),
        ("heading", "other", "Thanks"),
        ("paragraph", "other", "To the mice."),
        ("heading", "references", "References"),
        ("reference", "references", "Poe B. Old remedies. 2004"),
    ]
    assert cells(document) == {
        (0, 0): "Drug",
        (0, 1): "Dose",
        (1, 1): "mg",
        (2, 0): "Colchicine",
        (2, 1): "0.5",
    }
    assert document.id == "42"
    assert document.meta == {
        "pmid": "42",
        "pmcid": "PMC7",
        "doi": "10.9999/joint.42",
        "year": "2021",
        "journal": "Joint Letters",
        "authors": ["Röe, Ann"],
    }
    assert "The peer review of 42 (1 letter) is left out." in notices[-1]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('Warfarin<sup><xref ref-type="bibr">12</xref>,<xref ref-type="bibr">13</xref></sup> helps', "Warfarin [12,13] helps"),
        ('thrombosis.<xref ref-type="bibr"><sup>15</sup></xref>', "thrombosis. [15]"),
        ('aspirin<xref ref-type="bibr">3</xref> helps', "aspirin 3 helps"),
        ("aspirin<sup>3,4</sup> helps", "aspirin [3,4] helps"),
        ("Ca<sup>2+</sup> and CO<sub>2</sub>", "Ca2+ and CO2"),
        ("CO\n  <sub>2</sub> and\n  <sup>13</sup>C", "CO2 and 13C"),
        ("<sc>l</sc>-arginine", "L-arginine"),
        ("10<sup>6</sup> cells", "10⁶ cells"),
        ("<sup>13</sup>C-urea", "13C-urea"),
        ("BRAF<sup>V600E</sup>", "BRAFV600E"),
        ("rate<inline-formula><mml:math><mml:mi>k</mml:mi></mml:math></inline-formula>of", "rate k of"),
        ("NF-<inline-formula><mml:math><mml:mi>κ</mml:mi></mml:math></inline-formula>B", "NF-κB"),
    ],
)  # fmt: skip
def test_no_mark_or_formula_fuses_with_a_word(markup, text):
    (document,), _ = parse(ARTICLE.replace("It works.", markup), "a.nxml")
    assert ("paragraph", "discussion", text) in parts(document)


def test_a_set_gives_each_article_and_names_one_without_a_body():
    bare = "<article><front><article-meta><title-group><article-title>Asthma</article-title></title-group></article-meta></front></article>"
    documents, notices = parse(f"<pmc-articleset>{ARTICLE}{bare}</pmc-articleset>", "set.xml")
    assert [document.id for document in documents] == ["42", "set-2"]
    assert "set-2 has no full text" in notices[-1]


def test_an_article_that_is_cut_off_is_refused_with_its_line():
    with pytest.raises(InputError, match=r"a\.nxml, line \d+"):
        parse(ARTICLE[:-200], "a.nxml")


@pytest.mark.parametrize("format", ["jsonl", "parquet", "bioc-xml", "bioc-json"])
def test_an_export_keeps_the_sections_and_the_source(format):
    (document,), _ = parse(ARTICLE, "a.nxml")
    content, losses = export([document], format)
    (again,), _ = parse(content, format=format)
    assert (again.passages, again.meta, losses) == (document.passages, document.meta, [])


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_a_table_names_each_mentions_section_and_keeps_the_source(format):
    (paper,), _ = parse(ARTICLE, "a.nxml")
    start = paper.text.index("Colchicine")
    paper = replace(paper, mentions=[Mention(start, start + 10, "Chemical")])
    content, _ = export([paper], format)
    (again,), _ = parse(content, f"a.{format}")
    assert (again.meta, again.mentions[0].meta) == (paper.meta, {})
    table = (pandas.read_csv if format == "csv" else pandas.read_excel)(io.BytesIO(content))
    assert table[["section", "document_year"]].values.tolist() == [["methods", 2021]]
