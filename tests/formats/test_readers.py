"""Files that other tools write, and the same files as people really save them."""

import gzip
import io
import json
import zipfile

import pytest
from openpyxl import Workbook

from bioner_core import EntityType, Relation
from bioner_core.formats.reading import read
from bioner_core.formats.types_file import read_types
from tests.formats.helpers import export, parse, spans

TEXT = "Aspirin eased gout."
DRUG = [(0, 7, "Drug")]
PUBTATOR = (
    "7|t|A12G and TNF-α\n7|a|Both rose.\n"
    "7\t0\t4\tA12G\tDNAMutation\tc|SUB|A|12|G\tRSID:1\n"
    "7\t9\t14\tTNF-α\tGene\n"
    "7\t15\t19\tBoth\tDisease\tD1|D2\n"
    "7\tAssociation\tD001241\tD005334\tNovel\n\n"
)
MEDLINE = "PMID- 1\nTI  - Gout in\n      winter.\nAB  - It rose.\nAU  - A\nAU  - B\n\nPMID- 2\nTI  - A letter.\n"
PUBMED = """<?xml version="1.0"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article>
<ArticleTitle>CO<sub>2</sub> and <i>E. coli</i>.</ArticleTitle><Abstract>
<AbstractText Label="AIM">To see.</AbstractText><AbstractText Label="RESULT">It
   grew.</AbstractText></Abstract></Article>
<CommentsCorrectionsList><CommentsCorrections><PMID>99</PMID></CommentsCorrections></CommentsCorrectionsList>
</MedlineCitation></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>2</PMID><Book><BookTitle>A book.</BookTitle></Book>
</BookDocument></PubmedBookArticle></PubmedArticleSet>"""
SAMPLES = {
    "a.pubtator": PUBTATOR,
    "a.nbib": MEDLINE,
    "a.xml": PUBMED,
    "a.conll": "Aspirin\tB-Drug\neased\tO\n\nGout\tB-Disease\n",
    "a.csv": 'id,title,abstract\n1,Gout.,"It rose, then fell."\n2,Asthma.,It fell.\n',
    "a.jsonl": '{"text": "Gout.", "mentions": [{"start": 0, "end": 4, "type": "D"}]}\n{"text": "B"}\n',
}
SAVINGS = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no final line break": str.rstrip,
    "blank lines after": lambda text: text + "\n \n\n",
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_reads_the_same_however_it_is_saved_and_named(name, saving):
    clean, _ = parse(SAMPLES[name], name)
    assert parse(SAVINGS[saving](SAMPLES[name]), name.upper())[0] == clean
    assert parse(SAVINGS[saving](SAMPLES[name]), "standard input")[0] == clean


@pytest.mark.parametrize(
    "table",
    [
        "id;title;abstract\n1;Gout.;It rose, then fell.\n2;Asthma.;It fell.\n",
        "PMID\tTitle\tAbstract\n1.0\tGout.\tIt rose, then fell.\n2.0\tAsthma.\tIt fell.\n",
        'My export, March\n,,\n ID , TITLE , Abstract \n1,Gout.,"It rose, then fell."\n,,\n\n2,Asthma.,It fell.\n',
        'sep=;\n"abstract";"id";"title"\n"It rose, then fell.";"1";"Gout."\n"It fell.";"2";"Asthma."\n',
    ],
)
def test_tables_as_spreadsheets_save_them(table):
    documents = parse(table, "a.csv")[0]
    for document in documents:
        assert document.meta.pop("pmid", document.id) == document.id
    assert documents == parse(SAMPLES["a.csv"], "a.csv")[0]


def test_a_table_of_one_column_keeps_its_commas_and_a_tsv_its_quotes():
    assert parse("text\nIt rose, then fell.\n", "a.csv")[0][0].text == "It rose, then fell."
    assert parse('id\ttext\n1\t"Silent" gout\n', "a.tsv")[0][0].text == '"Silent" gout'


def test_a_workbook_with_a_title_numbers_and_a_second_sheet():
    workbook = Workbook()
    for row in (["Abstracts"], [], ["PMID", "Abstract", "Year"], [17.0, TEXT, 2020]):
        workbook.active.append(row)
    workbook.create_sheet("Notes").append(["remember milk"])
    workbook.save(content := io.BytesIO())
    (document,), notices = parse(content.getvalue())
    assert (document.id, document.text) == ("17", TEXT)
    assert document.meta == {"Year": "2020", "year": "2020", "pmid": "17"}
    assert "“Notes”" in notices[0]


def test_pubtator_keeps_relations_pipes_extra_columns_and_mentions_without_ids():
    (document,), notices = parse(PUBTATOR)
    assert [mention.concept_ids for mention in document.mentions] == [
        ["c|SUB|A|12|G"],
        [],
        ["D1", "D2"],
    ]
    assert document.relations == [
        Relation("Association", "D001241", "D005334", meta={"novel": "Novel"})
    ]
    assert (export([document], "pubtator"), notices) == ((PUBTATOR.encode(), []), [])


def test_pubtator_reports_a_mention_whose_text_differs():
    (document,), notices = parse("1|t|TNF-α\n1|a|\n1\t0\t5\tTNF-a\tGene\n", "x.txt")
    assert (document.text, document.mentions[0].text) == ("TNF-α", "TNF-α")
    assert notices[0].startswith("x.txt, line 3: The mention at 0-5 is given as “TNF-a”")


def test_pubtator_needs_no_blank_line_and_a_titles_last_space_counts():
    documents, _ = parse("1|t|One \n1|a|Gout\n1\t5\t9\tGout\tD\n2|t|Two\n2|a|More")
    assert (documents[0].mentions[0].text, documents[1].mentions) == ("Gout", [])
    assert parse("1|t|Raw\n1|a|text\n")[0][0].mentions is None


def test_a_repeated_id_is_kept_with_a_warning():
    documents, notices = parse('{"id": 1, "text": "a"}\n{"id": "1", "text": "b"}')
    assert len(documents) == 2
    assert "id 1 is repeated" in notices[0]


def annotation(offset, text, **infons):
    location = {"offset": offset, "length": len(text.encode())}
    return {"id": "1", "infons": {"type": "Gene", **infons}, "text": text, "locations": [location]}


@pytest.mark.parametrize("offset", [10, 11])
def test_bioc_offsets_may_count_bytes_or_characters(offset):
    passage = {"offset": 0, "text": "TNF-α and IL-6", "annotations": [annotation(offset, "IL-6")]}
    (document,), notices = parse(
        json.dumps({"documents": [{"id": "1", "passages": [passage]}]}, indent=1)
    )
    assert (spans(document), notices) == ([(10, 14, "Gene")], [])


def test_bioc_passages_may_all_start_at_zero_or_hold_sentences():
    passages = [
        {"offset": 0, "text": "Title."},
        {
            "offset": 0,
            "sentences": [
                {"offset": 0, "text": "TNF rose.", "annotations": [annotation(0, "TNF")]}
            ],
        },
    ]
    (document,), _ = parse(json.dumps({"id": "1", "passages": passages}))
    assert (document.text, spans(document)) == ("Title. TNF rose.", [(7, 10, "Gene")])


def test_pubtator3():
    roles = {"role1": {"identifier": "7124"}, "role2": {"identifier": "MESH:D1"}}
    record = {
        "id": 5,
        "passages": [
            {
                "offset": 0,
                "text": "TNF",
                "annotations": [annotation(0, "TNF", identifier=7124, valid=True)],
            }
        ],
        "relations": [{"infons": {"type": "Association", **roles}}],
    }
    (document,), _ = parse(json.dumps({"PubTator3": [record]}))
    assert (document.mentions[0].concept_ids, document.mentions[0].meta) == (
        ["7124"],
        {"valid": True},
    )
    assert document.relations == [Relation("Association", "7124", "MESH:D1")]


def test_brat_keeps_fragments_ids_notes_relations_and_events_even_without_arguments(tmp_path):
    lines = [
        "T1\tDisease 0 6;19 25\tbreast cancer",
        "N1\tReference T1 MESH:D1\tbreast cancer",
        "#1\tAnnotatorNotes T1\ttwo words",
        "T2\tDisease 11 25\tovarian cancer",
        "A1\tNegated T2",
        "R1\tWith Arg1:T1 Arg2:T2",
        "E1\tOnset:T2 Theme:T1",
        "E2\tDisease:T1 ",
    ]
    (tmp_path / "a.txt").write_text("breast and ovarian cancer")
    (tmp_path / "a.ann").write_text("\n".join(lines))
    (document,) = read(tmp_path / "a.ann")
    assert read(tmp_path / "a.txt") == read(tmp_path) == [document]
    assert document.mentions[0].fragments == [(0, 6), (19, 25)]
    assert "\n".join(lines).encode() in zipfile.ZipFile(
        io.BytesIO(export([document], "brat")[0])
    ).read("a.ann")


@pytest.mark.parametrize(
    "tags", ["B-X I-X O B-X", "I-X I-X O I-X", "B-X E-X O S-X", "B-X L-X O U-X", "b-X i-X o b-X"]
)
def test_conll_schemes(tags):
    rows = [f"{word} NN {tag}" for word, tag in zip("abcd", tags.split(), strict=True)]
    (document,), _ = parse("\n".join(["-DOCSTART- -X- O", "", *rows]), "a.conll")
    assert spans(document) == [(0, 3, "X"), (6, 7, "X")]


def test_conll_with_bare_tags_in_a_tsv_file():
    assert spans(parse("mice\tB\nran\tO\n.\tO\n", "a.tsv")[0][0]) == [(0, 4, "Entity")]


def test_a_pubmed_update_file_with_rarer_elements():
    content = """<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>3</PMID><Article><Journal>
    <JournalIssue><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate></JournalIssue>
    </Journal><ArticleTitle>Gout.</ArticleTitle></Article>
    <OtherAbstract Language="fre"><AbstractText>La goutte.</AbstractText></OtherAbstract>
    <OtherAbstract><AbstractText>It hurts.</AbstractText></OtherAbstract></MedlineCitation>
    </PubmedArticle><DeleteCitation><PMID>1</PMID><PMID>2</PMID></DeleteCitation></PubmedArticleSet>"""
    (document,), notices = parse(content)
    assert (document.text, document.meta) == ("Gout. It hurts.", {"pmid": "3", "year": "1998"})
    assert notices == ["file: Deletions of records, not applied: 2. PubMed withdrew 1, 2."]


def test_pubmed_xml():
    (article, book), notices = parse(PUBMED)
    assert (article.id, article.text) == ("1", "CO2 and E. coli. To see. It grew.")
    assert [passage.meta.get("label") for passage in article.passages] == [None, "AIM", "RESULT"]
    assert (book.id, book.text) == ("2", "A book.")
    assert notices == ["file: 2 has no abstract. Its title is its text."]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("2 × 10<sup>5</sup> cells, 10<sup>−3</sup> M", "2 × 10⁵ cells, 10⁻³ M"),
        ("10<sup><i>6</i></sup>, 10<b><sup>7</sup></b>, 10 <sup>8</sup>", "10⁶, 10⁷, 10 ⁸"),
        ("10 <sup>18</sup>F scans in 2010 <sup>3</sup>", "10 18F scans in 2010 3"),
        ("<i>10</i><sup>4</sup> and 10<sup>2.5</sup>", "10⁴ and 10^2.5"),
        ("B<sub>12</sub>, Mg<sup>2+</sup>, CD8<sup>+</sup>, m<sup>2</sup>", "B12, Mg2+, CD8+, m2"),
        ("NO<sub>3</sub><sup>-</sup>, Cr<sub>2</sub><sup>4</sup>", "NO3-, Cr24"),
        (
            "<math><semantics><mrow><msup><mn>10</mn><mn>9</mn></msup><mo>+</mo><mfrac><mn>1</mn>"
            "<mn>4</mn></mfrac></mrow><annotation>10^9</annotation></semantics></math> more",
            "10⁹+1/4 more",
        ),
    ],
)
def test_markup_is_dropped_unless_that_would_make_another_number(markup, text):
    assert parse(PUBMED.replace("To see.", markup))[0][0].text.endswith(f". {text} It grew.")


def test_medline():
    (first, second), notices = parse("\n" + MEDLINE, "pubmed-set.txt")
    assert (first.text, first.meta, second.text) == (
        "Gout in winter. It rose.",
        {"pmid": "1", "authors": ["A", "B"], "AU": ["A", "B"]},
        "A letter.",
    )
    assert "2 has no abstract" in notices[0]


def test_a_foreign_record_gives_its_own_title_and_the_english_abstract():
    xml = """<PubmedArticleSet xmlns:mml="http://www.w3.org/1998/Math/MathML"><PubmedArticle>
    <MedlineCitation><PMID>1</PMID><Article><ArticleTitle>[Not Available].</ArticleTitle>
    <VernacularTitle>La goutte.</VernacularTitle></Article>
    <OtherAbstract><AbstractText Label="UNLABELLED">Less <mml:math>
      <mml:mi>CO</mml:mi>
      <mml:mn>2</mml:mn>
    </mml:math> was made.</AbstractText></OtherAbstract>
    </MedlineCitation></PubmedArticle></PubmedArticleSet>"""
    text = (
        "PMID- 1\nTI  - [Not Available].\nTT  - La goutte.\nOAB - Less CO2 was made.\nOABL- eng\n"
    )
    for content in (xml, text):
        (document,), notices = parse(content)
        assert (document.text, notices) == ("La goutte. Less CO2 was made.", [])
        assert "label" not in document.passages[1].meta


def studio(*annotations, **data):
    return [{"id": 3, "data": data or {"text": TEXT}, "annotations": list(annotations)}]


def region(start, end, text):
    return {
        "id": "r",
        "type": "labels",
        "value": {"start": start, "end": end, "text": text, "labels": ["Drug"]},
    }


@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "label": [[0, 7, "Drug"]]},
        {"data": TEXT, "labels": [[0, 7, "Drug"]]},
        {
            "text": TEXT,
            "entities": [{"id": 4, "label": "Drug", "start_offset": 0, "end_offset": 7}],
            "relations": [],
        },
        {
            "text": TEXT,
            "spans": [{"start": 0, "end": 7, "label": "Drug"}],
            "tokens": [],
            "answer": "accept",
        },
        {"Text": TEXT, "Mentions": [{"Start": "0", "End": 7.0, "Type": "Drug"}]},
        studio({"result": [region(0, 7, "Aspirin")]}, {"was_cancelled": True, "result": []}),
        studio(
            {"result": [region(0, 7, "Aspirin"), {"type": "choices"}]},
            url="https://example.org/a/long/address",
            body=TEXT,
        ),
    ],
)
def test_other_tools_labels_never_vanish(record):
    (document,), _ = parse(json.dumps(record), "export.jsonl")
    assert (document.text, spans(document)) == (TEXT, DRUG)


def test_doccano_relations_join_its_numbered_entities():
    entities = [
        {"id": number, "label": "X", "start_offset": number, "end_offset": number + 1}
        for number in (1, 2)
    ]
    record = {
        "text": TEXT,
        "entities": entities,
        "relations": [{"from_id": 1, "to_id": 2, "type": "r"}],
    }
    (document,), _ = parse(json.dumps(record))
    assert [document.relations[0].head, document.relations[0].tail] == [
        mention.id for mention in document.mentions
    ]


def test_only_prodigys_accepted_examples_are_gold():
    span = [{"start": 0, "end": 7, "label": "Drug"}]
    records = [
        {"text": TEXT, "answer": "accept"},
        {"text": TEXT, "spans": span, "answer": "reject"},
    ]
    (accepted, rejected), notices = parse("\n".join(map(json.dumps, records)))
    assert (accepted.mentions, rejected.mentions, rejected.meta["spans"]) == ([], None, span)
    assert "line 2" in notices[0]


def test_prodigys_answers_to_other_questions_are_not_gold():
    span = [{"start": 0, "end": 7, "label": "Drug"}]
    records = [
        {"text": TEXT, "answer": "accept", "_view_id": "ner", "spans": span},
        {"text": TEXT, "answer": "accept", "_view_id": "classification", "label": "Trial"},
        {"text": TEXT, "answer": "accept", "_view_id": "ner_manual", "spans": span},
    ]
    (teach, classified, manual), (notice,) = parse("\n".join(map(json.dumps, records)))
    assert (teach.mentions, classified.mentions, spans(manual)) == (None, None, [(0, 7, "Drug")])
    assert (teach.meta["spans"], "one span only" in notice) == (span, True)


def test_label_studio_tells_of_spans_that_are_not_labels():
    result = {"type": "taxonomy", "value": {"start": 0, "end": 7, "taxonomy": [["Drug"]]}}
    (document,), (notice,) = parse(json.dumps(studio({"result": [result]})))
    assert (document.meta["other_results"], "not Labels" in notice) == ([result], True)


def test_label_studio_may_count_utf16_units():
    (document,), _ = parse(
        json.dumps(studio({"result": [region(3, 8, "BRCA1")]}, text="🧬 BRCA1 loss"))
    )
    assert spans(document) == [(2, 7, "Drug")]


def test_plain_text_is_unchanged():
    text = "[Case report]\r\n\r\nVitamin B\nHepatitis B\n"
    (document,), _ = parse(text, "notes.txt")
    assert (document.id, document.text, document.mentions) == ("notes", text, None)
    assert len(parse(text, format="lines")[0]) == 3


@pytest.mark.parametrize(
    "content",
    [
        '[{"name": "Assay", "description": "A test, in a lab."}]',
        "\ufeffMy types\r\nDescription;Name\r\nA test, in a lab.;Assay\r\n;\r\n",
        '```csv\nname,definition\nAssay,"A test, in a lab."\n```\n',
        '[{"name": "Assay", "definition": "A test, in a lab."}]',
    ],
)
def test_a_types_file(tmp_path, content):
    (tmp_path / "types").write_bytes(content.encode())
    assert read_types(tmp_path / "types") == [EntityType("Assay", "A test, in a lab.")]
