"""A project holds one version of each PubMed record."""

import pytest

from bioner_core.curation.importing import Importer
from tests.curation.helpers import decide, finish, shown


def records(path, abstracts):
    articles = (
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article><ArticleTitle>A trial."
        f"</ArticleTitle><Abstract><AbstractText>{abstract}</AbstractText></Abstract></Article>"
        "</MedlineCitation></PubmedArticle>"
        for pmid, abstract in abstracts.items()
    )
    path.write_text(f"<PubmedArticleSet>{''.join(articles)}</PubmedArticleSet>")
    return path


def added(project, *files):
    (importer := Importer(project)).add_files(files)
    return importer.report


def texts(project):
    return [row[0] for row in project.rows("SELECT text FROM texts ORDER BY document")]


def test_a_revised_record_replaces_one_that_nobody_has_worked_on(project, tmp_path):
    (folder := tmp_path / "pubmed").mkdir()
    records(folder / "1.xml", {41: "Acne fell.", 42: "Gout rose."})
    records(folder / "2.xml", {41: "Acne stayed."})
    report = added(project, folder)
    assert texts(project) == ["A trial. Gout rose.", "A trial. Acne stayed."]
    assert any("41 was in the project" in row.message for row in report.duplicate_rows)
    assert not any("Both" in notice for notice in report.notices)


@pytest.mark.parametrize("work", ["decision", "finish"])
def test_a_revised_record_never_costs_a_curators_work(project, tmp_path, work):
    added(project, records(tmp_path / "1.xml", {41: "Acne fell."}))
    decide(project, 1, "Acne", "Disease") if work == "decision" else finish(project, 1)
    before = shown(project, 1)
    report = added(project, records(tmp_path / "2.xml", {41: "Acne stayed."}))
    assert (texts(project), shown(project, 1)) == (["A trial. Acne fell."], before)
    assert "41 is in the project with another text" in report.duplicates[0]


def test_rows_that_only_share_an_id_with_a_record_are_all_kept(project, tmp_path):
    (table := tmp_path / "rows.csv").write_text("id,title,abstract\n41,Notes.,One.\n41,Notes.,Two.")
    added(project, table, records(tmp_path / "1.xml", {41: "Acne fell."}))
    assert len(texts(project)) == 3


@pytest.mark.parametrize(
    ("columns", "cells", "kept"),
    [
        ("pmid,title,abstract", "31415926,A trial.", 1),
        ("PMID,Abstract", "31415926", 1),
        ("id,title,abstract", "31415926,A trial.", 2),
        ("pmid,title,sentence", "31415926,A trial.", 2),
    ],
)
def test_a_tables_pmid_with_a_revised_abstract_is_held_once(
    project, tmp_path, columns, cells, kept
):
    for outcome in ("fell", "stayed"):
        (table := tmp_path / "rows.csv").write_text(
            f"{columns}\n{cells},In most men acne {outcome}."
        )
        added(project, table)
    assert (len(texts(project)), texts(project)[-1][-7:]) == (kept, "stayed.")
