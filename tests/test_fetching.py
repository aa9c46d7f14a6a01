import json
from itertools import pairwise

import pytest

import bioner_core
from bioner_core import BionerError
from bioner_core.curation.importing import Importer
from bioner_core.curation.workspace import Workspace
from bioner_core.fetching import eutils, pubmed
from tests import ncbi
from tests.local_server import serving


@pytest.fixture
def service(monkeypatch):
    """It gives the answers in `first`, and then those of a healthy NCBI. It is not waited for."""
    monkeypatch.setattr(eutils, "_FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setattr(eutils._PACE, "wait", lambda has_key: None)
    monkeypatch.delenv("NCBI_API_KEY", raising=False)
    first = []
    with serving(lambda request: (first and first.pop(0)) or ncbi.answer(request)) as server:
        monkeypatch.setenv("BIONER_EUTILS_URL", server.url)
        server.first = first
        yield server


def fetched(ids, **options):
    notices = []
    return bioner_core.fetch(ids, notify=notices.append, **options), notices


def test_ids_as_people_paste_them():
    text = (
        "\ufeffPMID\r\n12, PMID: 034;12\nhttps://pubmed.ncbi.nlm.nih.gov/56/ 78.0 pmc9 PMC 10 "
        "PMCID: PMC11.2 https://pmc.ncbi.nlm.nih.gov/articles/PMC12/ PMCID: 13 oops"
    )
    pmcids = ["PMC9", "PMC10", "PMC11", "PMC12", "PMC13"]
    assert pubmed.parse_ids(text) == (["12", "34", "56", "78", *pmcids], ["oops"])


def test_ids_go_in_batches_of_200_at_under_3_requests_a_second(service, monkeypatch):
    monkeypatch.setattr(eutils, "_PACE", eutils._Pace())
    documents, notices = fetched(range(8, 458))
    assert [int(document.id) for document in documents] == [n for n in range(8, 458) if n != 404]
    assert notices == ["PubMed has no record 404."]
    assert [len(request.form["id"].split(",")) for request in service.requests] == [200, 200, 50]
    # A slow machine can only lengthen the whole, though it may bring two arrivals closer.
    assert sum(b.time - a.time for a, b in pairwise(service.requests)) > 0.35


def test_a_busy_service_and_a_cut_off_answer_are_tried_again(service):
    service.first += [(429, b""), (503, b""), (200, b"<PubmedArticleSet><Pub")]
    assert (fetched("1")[0][0].id, len(service.requests)) == ("1", 4)


def test_a_refusal_lists_the_ids_and_never_the_key(service, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "secret")
    service.first.append((400, b"secret is wrong"))
    with pytest.raises(BionerError) as refusal:
        fetched([1, 2])
    assert [request.form["api_key"] for request in service.requests] == ["secret"]
    assert str(refusal.value) == (
        "PubMed refused the request (it answered 400 Bad Request). Check NCBI_API_KEY. "
        "These ids were not fetched: 1, 2"
    )


@pytest.mark.parametrize("ids", [["PMC11", "PMC22"], ["1", "2"]])
def test_a_full_text_comes_where_there_is_one_and_a_word_where_there_is_not(service, ids):
    (whole, withheld), (notice,) = fetched(ids, full_text=ids[0] == "1")
    assert ("Colchicine" in whole.text, "Aspirin" in withheld.text) == (True, True)
    assert notice.startswith(f"{ids[1]} has only its abstract: its publisher does not let PMC")
    assert (service.requests[-1].form["db"], len(service.requests[-1].form["id"])) == ("pmc", 5)


def test_papers_that_pmc_lacks(service):
    documents, notices = fetched("3 PMC99", full_text=True)
    assert [document.id for document in documents] == ["3"]
    assert notices == ["3 has only its abstract: it is not in PMC.", "PMC has no record PMC99."]


def test_a_search_counts_and_downloads_nothing(service):
    service.first.append(
        (200, b"<eSearchResult><ERROR>Search Backend failed</ERROR></eSearchResult>")
    )
    found = bioner_core.search_pubmed("gout & zzz", limit=2)
    assert (found.count, found.ids, found.warnings) == (
        3,
        ["1", "2"],
        ["PubMed does not know “zzz”."],
    )
    assert {request.path for request in service.requests} == {"/esearch.fcgi"}
    assert service.requests[-1].form["term"] == "gout & zzz"
    for query, limit, message in [
        ("((", 1, "Invalid query"),
        (" ", 1, "Give"),
        ("a", 10_000, "9,999"),
    ]:
        with pytest.raises(BionerError, match=message):
            bioner_core.search_pubmed(query, limit=limit)


def test_the_command_tells_the_count_and_asks_before_a_large_download(service, bioner):
    assert bioner("fetch", "--search", "cancer", "--count")[:2] == (0, "12345\n")
    status, _, said = bioner("fetch", "--search", "cancer")
    assert (status, "12,345 records" in said, "--max 9999" in said) == (1, True, True)
    assert {request.path for request in service.requests} == {"/esearch.fcgi"}
    status, lines, said = bioner("fetch", "--search", "cancer", "--max", 2)
    assert [json.loads(line)["id"] for line in lines.splitlines()] == ["1", "2"]
    assert (status, "Fetching the best 2." in said) == (0, True)


def test_the_command_keeps_what_came_before_a_failure(service, bioner, tmp_path):
    (ids := tmp_path / "ids.txt").write_text("\n".join(map(str, range(1, 202))), "utf-16")
    service.first += [None, (400, b""), (400, b"")]
    status, _, said = bioner("fetch", ids, "-o", output := tmp_path / "out.jsonl")
    assert (status, len(bioner_core.read(output)), "not fetched: 201" in said) == (1, 200, True)
    assert bioner("fetch", 5, "-o", output)[0] == 1
    assert len(bioner_core.read(output)) == 200


def test_a_project_lists_duplicates_failures_and_records_without_an_abstract(service):
    with Workspace().create("P") as project:
        Importer(project).add_pubmed("1")
        (importer := Importer(project)).add_pubmed("1 7 404 oops PMC11")
        assert (project.text(2), "Colchicine" in project.text(3)) == ("Title 7.", True)
    report = importer.report
    assert (report.added, report.duplicates) == (2, ["1 is in the project already."])
    assert report.failures == ["“oops” is not a PubMed or PMC id.", "PubMed has no record 404."]
    assert report.notices == ["7 has no abstract. Its title is its text."]


def test_a_search_fills_a_project(service, bioner):
    bioner("project", "create", "P")
    status, printed, _ = bioner("project", "add", "P", "--search", "gout", "--no-tag")
    assert (status, printed) == (0, "Added: 3. Duplicates: 0. Failures: 0.\n")
