"""The Tag tab's state, without a browser."""

from threading import Event

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bioner_core import Document, EntityType, Mention, Relation
from bioner_core.errors import InputError
from bioner_ui.web.caller import Caller
from bioner_ui.web.hosting.mode import Hosting
from bioner_ui.web.tag.page_view import page_view
from bioner_ui.web.tag.pipeline import Choices
from bioner_ui.web.tag.results import Results, Selection
from bioner_ui.web.tag.running import run
from bioner_ui.web.tag.showing import show
from tests import toy
from tests.local_server import chat_server

TYPES = ["Chemical", "Gene"]
OWNER = Caller(Hosting())
_SCORES = st.floats(0, 1)


def related(chemical, gene, relation):
    """A document, with these scores."""
    mentions = [Mention(0, 7, "Chemical", score=chemical), Mention(17, 22, "Gene", score=gene)]
    relations = [Relation("inhibits", "T1", "T2", score=relation)]
    return Document("Aspirin inhibits COX-1.", mentions=mentions, relations=relations)


def results_of(**tagged):
    total = len(next(iter(tagged.values())))
    return Results(total=total, tagged=tagged, types=TYPES, relation_words={"inhibits": "inhibits"})


def tagged(documents, choices):
    results = Results()
    list(run(OWNER, lambda notify: documents, choices, results, Event()))
    return results


@given(st.lists(st.builds(related, _SCORES, _SCORES, _SCORES), min_size=1, max_size=25), st.data())
def test_the_pages_together_show_exactly_what_is_downloaded(documents, data):
    results = results_of(first=documents[::-1], second=documents)
    types, lowest = data.draw(st.lists(st.sampled_from(TYPES))), data.draw(_SCORES)
    pages = [
        Selection.from_controls(results, types, lowest, "second", page)
        for page in range(1, results.pages + 1)
    ]
    shown = [
        [[item.score for item in items[1]] for items in (document.mentions, document.relations)]
        for page in pages
        for document in page_view(page).documents
    ]
    downloaded = [
        [[item.score for item in items] for items in (document.mentions, document.relations)]
        for document in pages[0].documents()
    ]
    assert shown == downloaded
    assert all(score >= lowest for both in shown for scores in both for score in scores)


def test_the_lowest_score_drops_weak_relations_and_makes_no_disputes():
    results = results_of(sure=[related(0.99, 0.99, 0.6)], unsure=[related(0.99, 0.7, 0.95)])
    (shown,) = page_view(Selection.from_controls(results, TYPES, 0.9, None, 1)).documents
    assert [[mention.disputed for mention in found] for found in shown.mentions] == [
        [False] * 2,
        [False],
    ]
    assert shown.relations == [[], []]


def test_the_inputs_own_relations_are_left_out_with_a_notice(tiny_model):
    gold = Document("We saw gout after aspirin.", relations=[Relation("CID", "D001241", "D006073")])
    results = tagged([gold], Choices([str(tiny_model)]))
    assert results.tagged[str(tiny_model)][0].relations == []
    assert results.notices == ["Left out: 1 relation that the input already had."]


def test_a_set_serves_every_model_that_reads_descriptions(tiny_model, tiny_zero_shot):
    types = [EntityType("Harm", toy.DESCRIPTIONS["Disease"]), EntityType("")]
    set_id = OWNER.services.type_sets.create("Mine", types).id
    documents = [Document("We saw gout after aspirin.")]
    with chat_server("Harm: We saw [gout] after aspirin.") as (address, _):
        models = [str(tiny_zero_shot), f"mock@{address}", str(tiny_model)]
        results = tagged(documents, Choices(models, set_id=set_id))
    by_model = [
        [(mention.text, mention.type) for mention in results.tagged[model][0].mentions]
        for model in models
    ]
    assert by_model[:2] == [[("gout", "Harm")]] * 2
    assert ("gout", "Disease") in by_model[2]
    assert f"{tiny_model} reads no descriptions" in results.notices[-1]
    with OWNER.services.type_sets.changing(set_id) as type_set:
        type_set.at(0).description = ""
    with pytest.raises(InputError, match=r"“Mine” cannot be used\. “Harm” has no description"):
        tagged(documents, Choices(models[:1], set_id=set_id))


def test_a_negated_mention_says_so_in_the_text_and_in_the_table():
    results = tagged([Document("Cisplatin did not cause seizures.")], Choices(["default"]))
    _, _, view, _, table, *_ = show.__wrapped__(OWNER, results, results.types, 0, "", 1)
    (mentions,) = view["documents"][0]["mentions"]
    assert [mention["attributes"] for mention in mentions] == ["", "negated"]
    assert list(table["value"]["Attributes"]) == ["", "negated"]
