from itertools import pairwise

import pytest

from bioner_core.curation.importing import Importer
from bioner_core.curation.workspace import Workspace
from bioner_core.fetching import pubmed
from tests.local_server import serving


def records(request):
    """Every id but 404 exists, and 7 has no abstract. They come in another order."""
    articles = [
        f"<PubmedArticle><MedlineCitation><PMID>{pmid}</PMID><Article>"
        f"<ArticleTitle>Title {pmid}.</ArticleTitle>"
        + "<Abstract><AbstractText>Text.</AbstractText></Abstract>" * (pmid != "7")
        + "</Article></MedlineCitation></PubmedArticle>"
        for pmid in reversed(request.form["id"].split(","))
        if pmid != "404"
    ]
    return 200, f"<PubmedArticleSet>{''.join(articles)}</PubmedArticleSet>".encode()


@pytest.fixture
def fetch(monkeypatch):
    monkeypatch.setattr(pubmed, "_FIRST_PAUSE_SECONDS", 0)
    monkeypatch.delenv("NCBI_API_KEY", raising=False)

    def fetch(answer, ids):
        failures = []
        with serving(answer) as server:
            monkeypatch.setenv("BIONER_EUTILS_URL", server.url)
            documents = list(
                pubmed.fetch(ids, notify=lambda notice: None, on_failure=failures.append)
            )
        return [document.id for document in documents], failures, server.requests

    return fetch


def test_ids_as_people_paste_them():
    text = "\ufeffPMID\r\n12, PMID: 034;12\nhttps://pubmed.ncbi.nlm.nih.gov/56/ 78.0 PMC9"
    assert pubmed.parse_ids(text) == (["12", "34", "56", "78"], ["PMC9"])


def test_ids_go_in_batches_of_200_at_under_3_requests_a_second(fetch):
    wanted = [str(number) for number in range(1, 451)]
    ids, failures, requests = fetch(records, wanted)
    assert (ids, failures) == ([i for i in wanted if i != "404"], ["PubMed has no record 404."])
    assert [len(request.form["id"].split(",")) for request in requests] == [200, 200, 50]
    # A slow machine can only lengthen the whole, though it may bring two arrivals closer.
    assert sum(b.time - a.time for a, b in pairwise(requests)) > 0.35


def test_a_busy_service_and_a_cut_off_answer_are_tried_again(fetch):
    answers = iter([(429, b""), (503, b""), (200, b"<PubmedArticleSet><Pub")])
    ids, failures, requests = fetch(lambda request: next(answers, None) or records(request), ["1"])
    assert (ids, failures, len(requests)) == (["1"], [], 4)


def test_a_refusal_lists_the_ids_and_never_the_key(fetch, monkeypatch):
    monkeypatch.setenv("NCBI_API_KEY", "secret")
    ids, (failure,), (request,) = fetch(lambda request: (400, b""), ["1", "2"])
    assert (ids, request.form["api_key"]) == ([], "secret")
    assert (
        failure
        == "PubMed refused the request (it answered 400 Bad Request). Check NCBI_API_KEY. These ids were not fetched: 1, 2"
    )


def test_a_project_lists_duplicates_failures_and_records_without_an_abstract(monkeypatch):
    with serving(records) as server, Workspace().create("P") as project:
        monkeypatch.setenv("BIONER_EUTILS_URL", server.url)
        Importer(project).add_pubmed("1")
        (importer := Importer(project)).add_pubmed("1 7 404 oops")
        assert project.text(2) == "Title 7."
    report = importer.report
    assert (report.added, report.duplicates) == (1, ["1 is in the project already."])
    assert report.failures == ["“oops” is not a PubMed id.", "PubMed has no record 404."]
    assert report.notices == ["7 has no abstract. Its title is its text."]
