import json

import pytest

import bioner_core
from bioner_core import Document, Mention, Passage, find_duplicates, without_duplicates
from bioner_core.curation.importing import Importer
from bioner_core.curation.workspace import Workspace
from bioner_core.formats.sections import abstract_to_document
from tests.curation.helpers import decide

TITLE = "Colchicine for gout in older adults"
ABSTRACT = "Colchicine eased pain in most of the forty patients, and two had diarrhoea."
OTHER = "Salbutamol opened airways within minutes among children."


def paper(title=TITLE, abstract=ABSTRACT, **meta):
    return abstract_to_document(meta.get("pmid") or meta.get("doi", "x"), title, abstract, meta)


def full_text(**meta):
    front = paper(**meta)
    text = f"{front.text} We gave it daily."
    body = Passage(len(front.text) + 1, len(text), "paragraph", meta={"section": "methods"})
    return Document(text, id=front.id, passages=[*front.passages, body], meta=meta)


@pytest.mark.parametrize(
    ("first", "second", "matched_by"),
    [
        (paper(pmid="1"), paper("Kolchizin", OTHER, pmid=1), "PMID"),
        (paper(doi="10.5/A"), paper(f"{TITLE}: a trial", "", doi="https://doi.org/10.5/a"), "DOI"),
        (
            paper(pmid="1", year="2020"),
            paper("COLCHICINE FOR GOÜT IN OLDER-ADULTS.", year="2021"),
            "title",
        ),
        (paper("Gout in cats"), paper("Gout in cats", f"{ABSTRACT} © A publisher."), "title"),
        (full_text(pmcid="PMC1"), full_text(pmcid="PMC1"), "PMC id"),
        (paper(pmid="1"), full_text(pmid="1"), None),
        (paper(pmid="1"), paper(pmid="2"), None),
        (paper(doi="10.5/a"), paper(doi="10.5/b"), None),
        (paper(year="2010"), paper(year="2020"), None),
        (
            paper(doi="10.5/supplement"),
            paper("Asthma at school", OTHER, doi="10.5/supplement"),
            None,
        ),
        (paper("The authors reply", ""), paper("The authors reply", ""), None),
        (Document(ABSTRACT, meta={"pmid": "1"}), Document(OTHER, meta={"pmid": "1"}), None),
    ],
)
def test_what_is_the_same_paper(first, second, matched_by):
    for pair in ([first, second], [second, first]):
        found = [duplicate.matched_by for duplicate in find_duplicates(pair)]
        assert found == ([matched_by] if matched_by else [])


def test_the_copy_that_stays_has_the_abstract_and_no_other_text_or_mention_is_lost():
    title_only, whole, translated = (
        paper(abstract="", pmid="1"),
        paper(pmid="1"),
        paper(abstract=OTHER, pmid="1"),
    )
    annotated = paper(pmid="1")
    annotated.mentions = [Mention(0, 10, "Chemical")]
    documents = [title_only, whole, paper(pmid="1"), title_only, translated, annotated]
    assert without_duplicates(documents) == [whole, translated, annotated]


def test_a_copy_without_ids_does_not_join_two_papers():
    first, second = paper(pmid="1"), paper(pmid="2")
    assert without_duplicates([first, paper(), second]) == [first, second]


@pytest.fixture
def exports(tmp_path):
    """PubMed's CSV has no abstracts. The other two differ by a copyright line."""
    (folder := tmp_path / "exports").mkdir()
    (folder / "1.csv").write_text(f"PMID,Title,DOI\n111,{TITLE},10.5/a\n222,Acne,\n")
    (folder / "2.ris").write_text(
        f"TY  - JOUR\nTI  - {TITLE}\nAB  - {ABSTRACT}\nDO  - 10.5/A\nER  -"
    )
    (folder / "3.bib").write_text(
        f"@article{{doe, title={{{TITLE}}}, abstract={{{ABSTRACT} © Us}}}}"
    )
    return folder


def imported(project, *files, **options):
    (importer := Importer(project, **options)).add_files(files)
    rows = importer.report.duplicate_rows
    return [(row.source, row.original_source, row.matched_by, row.outcome) for row in rows]


def names(project):
    return [name for (name,) in project.rows("SELECT name FROM documents ORDER BY id")]


def test_a_project_holds_each_paper_once(exports):
    with Workspace().create("P", model="") as project:
        assert imported(project, exports) == [
            ("2.ris", "1.csv", "DOI", "replaced the earlier one"),
            ("3.bib", "2.ris", "title", "left out"),
        ]
        assert names(project) == ["222", "10.5/A"]
        assert imported(project, exports / "3.bib", keep_duplicates=True) == [
            ("3.bib", "the project", "title", "both kept")
        ]


def test_a_duplicate_never_costs_a_curators_work(exports):
    with Workspace().create("P", model="") as project:
        imported(project, exports / "1.csv")
        decide(project, 1, "gout", "Disease")
        assert imported(project, exports / "2.ris")[0][-1] == "both kept"
        assert names(project) == ["111", "222", "10.5/A"]


def test_a_papers_sentences_are_not_duplicates(tmp_path):
    rows = [f"1,{TITLE},10.5/a,{sentence}" for sentence in ("Gout fell.", "Acne rose.")]
    (table := tmp_path / "rows.csv").write_text("\n".join(["pmid,title,doi,sentence", *rows]))
    with Workspace().create("P", model="") as project:
        assert (imported(project, table), len(names(project))) == ([], 2)


def test_the_command_lists_them_and_writes_one_copy(bioner, exports, tmp_path):
    status, printed, said = bioner("duplicates", exports, "--json", "-o", tmp_path / "one.jsonl")
    assert [(row["id"], row["original_id"], row["matched_by"]) for row in json.loads(printed)] == [
        ("10.5/A", "111", "DOI"),
        ("doe", "10.5/A", "title"),
    ]
    assert (status, "2 duplicates among 4 documents." in said) == (0, True)
    assert [document.id for document in bioner_core.read(tmp_path / "one.jsonl")] == [
        "222",
        "10.5/A",
    ]
    _, printed, said = bioner("convert", exports)
    assert (len(printed.splitlines()), "2 duplicate papers" in said) == (4, True)


def test_a_large_run_lists_them(bioner, exports, tmp_path, tiny_model):
    command = ("tag", exports, "--model", tiny_model, "--workers", 1, "-o", f"{tmp_path}/out/")
    assert "2 duplicate papers" in bioner(*command)[2]
    first, _ = (tmp_path / "out" / "_duplicates.log").read_text().splitlines()
    assert first == f"10.5/A in {exports / '2.ris'} has the same DOI as 111 in {exports / '1.csv'}."
    assert len(bioner_core.read(tmp_path / "out")) == 4
