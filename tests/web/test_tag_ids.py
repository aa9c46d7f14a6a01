"""Concept ids and a user's terms in the Tag tab, without a browser."""

import json
from dataclasses import replace

import pytest

from bioner_core import Document, Mention
from bioner_core.documents import ConceptCandidate
from bioner_core.errors import InputError
from bioner_core.limits import Limits
from bioner_ui.web.caller import Caller
from bioner_ui.web.hosting.mode import Hosting
from bioner_ui.web.hosting.visitors import Visitor
from bioner_ui.web.identity import Identity
from bioner_ui.web.tag.chart import commonest_chart
from bioner_ui.web.tag.pipeline import Choices, Pipeline
from bioner_ui.web.tag.results import Results, Selection
from bioner_ui.web.tag.tables import CONCEPT_COLUMNS, commonest_rows, mention_rows
from bioner_ui.web.tag.vocabularies import default_ids, id_choices, vocabularies_card
from tests.linking.samples import saved, stored
from tests.web.test_tag_selection import OWNER, tagged

DEFAULTS = default_ids()[1].split()


@pytest.fixture
def uploads(tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    return tmp_path


def linked_mentions(text, choices):
    (document,) = tagged([Document(text)], choices).tagged[choices.models[0]]
    return [(mention.text, mention.type, mention.concept_ids) for mention in document.mentions]


def linked(start, end, *concepts):
    """Each concept is an id, a name and a score. Candidates come likeliest first."""
    candidates = sorted(
        (ConceptCandidate(*concept) for concept in concepts), key=lambda candidate: -candidate.score
    )
    ids = [concept_id for concept_id, _, _ in concepts]
    return Mention(start, end, "Disease", score=1, concept_ids=ids, candidates=candidates)


def test_a_stored_vocabulary_takes_the_place_of_the_bundled_ones_for_its_types(tmp_path):
    stored(tmp_path, "ills", types=["Disease"])
    stored(tmp_path, "untyped")
    offered = dict(id_choices(OWNER.services.vocabularies()))

    def ids_with(label):
        choices = Choices(["default"], vocabularies=offered[label].split())
        return [ids for _, _, ids in linked_mentions("Aspirin caused kidney failure.", choices)]

    assert ids_with("With concept ids") == [["MESH:D001241"], ["MESH:D051437"]]
    assert ids_with("Ids from ills") == [["MESH:D001241"], ["X:3"]]
    assert ids_with("Ids from untyped") == [[], ["X:3"]]
    assert ids_with("No concept ids") == [[], []]


def test_only_the_bundled_vocabularies_in_use_are_credited(tmp_path):
    stored(tmp_path, "default-cell-lines")
    _, vocabularies, sources = vocabularies_card(OWNER.services.vocabularies())
    holdings = {name: holds for name, _, holds in vocabularies["rows"]}
    assert holdings["default-cell-lines"].startswith("own.csv, of version 20")
    credited = [source for source, *_ in sources["rows"]]
    assert (credited.count("MeSH"), "Cellosaurus" in credited) == (1, False)


def test_the_table_and_the_chart_keep_each_id_with_its_name_and_score():
    mentions = [
        linked(0, 3, ("X:1", "<b>Kidney injury", 0.9)),
        linked(5, 22, ("X:1", "<b>Kidney injury", 0.6), ("X:2", "Ear injury", 0.8)),
        linked(24, 27),
        linked(29, 32),
    ]
    documents = [Document("AKI, kidney/ear injury, Flu, flu", mentions=mentions)]
    assert mention_rows(documents)[CONCEPT_COLUMNS].to_numpy().tolist()[1:3] == [
        ["<b>Kidney injury + Ear injury", "X:1 + X:2", "0.60 + 0.80"],
        ["", "", ""],
    ]
    assert commonest_rows(documents, limit=2)[["name", "count"]].to_numpy().tolist() == [
        ["<b>Kidney injury", 2],
        ["Flu", 2],
    ]
    assert json.loads(commonest_chart(documents).plot)["data"][0]["hovertext"] == [
        "&lt;b&gt;Kidney injury<br>X:1<br>mean id score 0.75",
        "Flu<br>no id",
        "Ear injury<br>X:2<br>mean id score 0.80",
    ]


def test_a_visitors_limit_on_work_counts_tagging_and_linking_together(monkeypatch):
    visitor = Caller(Hosting(public=True), Identity(visitor=Visitor("", "linking visitor")))
    monkeypatch.setenv("BIONER_MAX_PUBLIC_REQUEST_SECONDS", "3")
    documents, choices = [Document("x" * Limits().public_request_chars)], Choices(["default"])
    Pipeline(visitor, documents, choices, Results())
    with pytest.raises(InputError, match="about 4 seconds of work"):
        Pipeline(visitor, documents, replace(choices, vocabularies=DEFAULTS), Results())


def test_terms_overrule_any_tagger_and_are_linked_and_shown_like_the_rest(uploads, tiny_model):
    rows = "term,type,id\ngout,none,\nward 7,Place,LAB:7\nibuprofen,chemical,\n"
    choices = Choices([str(tiny_model)], terms_upload=str(saved(uploads, "mine.csv", rows)))
    text = "We saw gout after ibuprofen. Ward 7"
    assert linked_mentions(text, replace(choices, vocabularies=DEFAULTS)) == [
        ("ibuprofen", "Chemical", ["MESH:D007052"]),
        ("Ward 7", "Place", ["LAB:7"]),
    ]
    results = tagged([Document(text)], choices)
    (shown,) = Selection.from_controls(results, results.types, 0, None, 1).documents()
    assert ([mention.text for mention in shown.mentions], results.is_linked) == (
        ["ibuprofen", "Ward 7"],
        True,
    )


def test_a_term_that_the_selector_removes_is_marked_and_not_listed_as_removed(uploads, monkeypatch):
    def remove_all(documents):
        return [replace(document, mentions=[]) for document in documents]

    monkeypatch.setattr(OWNER.services.selector("selector"), "select", remove_all)
    upload = str(saved(uploads, "mine.csv", "term,type\ngout,Disease\n"))
    choices = Choices(["default"], selector="selector", terms_upload=upload)
    results = tagged([Document("Aspirin eased gout.")], choices)
    assert [mention.text for mention in results.tagged["default"][0].mentions] == ["gout"]
    assert [removal.mention.text for removal in results.removed["default"][0]] == ["Aspirin"]


def test_a_run_is_refused_rather_than_made_without_terms_that_have_gone(uploads):
    choices = Choices(["default"], terms_upload=str(uploads / "mine.csv"))
    with pytest.raises(InputError, match=r"mine\.csv, under “Your own terms”: .* no longer there"):
        linked_mentions("Gout.", choices)
