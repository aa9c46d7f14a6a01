import io
import pickle
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

import bioner_core
from bioner_core import BionerError, Document, Relation, Terms, read_terms
from bioner_core.linking.scores import named_ids
from tests.curation.helpers import marked
from tests.linking.samples import saved

CLEAN = "term,type,id\nZorbamab,Chemical,MINE:1\nSjögren,Disease,\nSTAR,none,\n"
ROWS = [("Zorbamab", "Chemical", "MINE:1"), ("Sjögren", "Disease", ""), ("STAR", "none", "")]


def applied(rows, text, *entities):
    return [
        (mention.text, mention.type)
        for mention in Terms(rows).applied(marked(text, *entities)).mentions
    ]


@pytest.mark.parametrize(
    ("term", "text", "expected"),
    [
        ("zorbamab", "Zorbamab, ZORBAMAB and anti-zorbamab.", ["Zorbamab", "ZORBAMAB", "zorbamab"]),
        ("IL-6", "IL6, il 6 and IL‐6, but not IL-61, IL-6R or sIL-6.", ["IL6", "il 6", "IL‐6"]),
        ("TNF-alpha", "TNFα rose.", ["TNFα"]),
        ("lung cancer", "lung\r\ncancer, not lung. Cancer", ["lung\r\ncancer"]),
        ("WAS", "WAS was rare.", ["WAS"]),
        ("Gout", "gout, not gouty.", ["gout"]),
        ("C++ (x)", "🧬 C++ (x)", ["C++ (x)"]),
        ("痛风", "患有痛风的人", ["痛风"]),
    ],
)
def test_a_term_is_marked_as_whole_words_however_it_is_hyphenated(term, text, expected):
    assert applied([(term, "Thing")], text) == [(string, "Thing") for string in expected]


def test_terms_overrule_the_mentions_within_and_across_them_but_not_round_them():
    rows = [("insulin", "Chemical"), ("zorb kinase", "Gene"), ("STAR", "none")]
    text = "Insulin resistance, STAR, a zorb kinase assay and the STAR gene."
    entities = [("Insulin resistance", "Disease"), ("STAR", "Gene"), ("kinase assay", "Gene")]
    assert applied(rows, text, *entities, ("STAR gene", "Gene")) == [
        ("Insulin resistance", "Disease"),
        ("Insulin", "Chemical"),
        ("zorb kinase", "Gene"),
        ("STAR gene", "Gene"),
    ]


def test_a_longer_term_that_is_never_marked_shields_a_shorter_one():
    rows = [("lead", "Chemical"), ("lead to", "none")]
    assert applied(rows, "Lead may lead to harm.") == [("Lead", "Chemical")]


def test_a_terms_id_survives_linking_and_a_term_without_one_is_linked():
    terms = Terms([("aspirin", "chemical", "MINE:1"), ("podagra", "DISEASE"), ("gout", "Disease")])
    (document,) = bioner_core.link(terms.applied(Document("Aspirin eased gout.")), notify=print)
    aspirin, gout = document.mentions
    assert (aspirin.type, aspirin.score) == ("Chemical", 1)
    assert named_ids(aspirin) == [("MINE:1", "aspirin", 1)]
    assert gout.concept_ids == ["MESH:D006073"]


def test_a_relation_goes_only_with_a_mention_that_is_gone():
    entities = ("Aspirin", "Chemical"), ("STAR", "Gene"), ("gout", "Disease")
    relations = [Relation("treats", "T1", "T3"), Relation("binds", "T1", "T2")]
    document = replace(marked("Aspirin, STAR, gout.", *entities), relations=relations)
    terms = Terms([("aspirin", "Chemical"), ("STAR", "none")])
    assert terms.applied(document).relations == relations[:1]


@given(st.lists(st.sampled_from(["il", "6", "-", " ", "α", "x", "é", ".", "🧬"]), max_size=30))
def test_applying_twice_changes_nothing_more(pieces):
    terms = Terms([("IL-6", "Gene", "1"), ("il", "Thing"), ("α x", "none"), ("é", "Thing")])
    once = terms.applied(Document("".join(pieces), mentions=[]))
    assert terms.applied(once) == once
    assert all(
        first.end <= second.start
        for first, second in zip(once.mentions, once.mentions[1:], strict=False)
    )


def test_synonyms_and_several_ids_are_read_and_any_other_column_is_named():
    content = b"term,type,id,Synonyms,MeSH ID\nzorbamab,Chemical,L:1; L:2,ZB-1|Zorba,D1\n"
    terms = read_terms(content, (notices := []).append)
    mentions = terms.applied(Document("Zorba is ZB1.")).mentions
    assert [mention.concept_ids for mention in mentions] == [["L:1", "L:2"]] * 2
    assert "and not “MeSH ID”" in notices[0]


def workbook():
    book = Workbook()
    for row in (["My terms"], ["Term", "Type", "ID"], *ROWS):
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        "My terms\n\nID;Entity Type;Name\nMINE:1;chemicals; Zorbamab \n;;\n;DISEASE;Sjögren\n;None.;STAR\n;none;STAR".encode(),
        workbook(),
    ],
    ids=["clean", "Windows", "Unicode text", "untidy", "Excel"],
)
def test_a_terms_file_reads_the_same_however_it_was_saved(tmp_path, content):
    terms = read_terms(saved(tmp_path, "terms", content), print)
    assert terms.rows == read_terms(content, print).rows == ROWS
    assert Terms(terms.rows).rows == pickle.loads(pickle.dumps(terms)).rows == ROWS


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("Zorbamab,Chemical\n", "line 1: No row names the columns"),
        ("term,type\n", "holds no term"),
        ("term,type\ngout,Disease\nasthma,\n", "line 3: “asthma” has no type"),
        ("term,type\n,Disease\n", "line 2: The row has no term"),
        ("term,type\n2,4-D,Chemical\n", "line 2: .*more cells"),
        (
            "term,type,id\ngout,Disease,1\nGout,Disease,2\n",
            "line 3: .*listed already, as Disease 1",
        ),
        ("term,type\ngout,Disease\ngout,none\n", "line 3: .*listed already"),
        ("term,type,id\ngout,none,1\n", "line 2: .*cannot have an id"),
        (f"term,type\n{'a' * 301},Gene\n", "line 2: .*limit of 300"),
    ],
    ids=range(9),
)
def test_a_bad_terms_file_is_refused_with_its_line(content, problem):
    with pytest.raises(BionerError, match=f"mine.csv.*{problem}"):
        read_terms(content.encode(), name="mine.csv")
