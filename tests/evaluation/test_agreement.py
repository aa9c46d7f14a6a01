import json
from dataclasses import replace
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score

import bioner_core
from bioner_core import Document, Mention, Relation
from tests.curation.helpers import marked

TEXT = "Aspirin eased severe gout, and BRCA1 deficiency was absent."
ASPIRIN, GOUT = ("Aspirin", "Chemical"), ("gout", "Disease")


def agree(**work):
    return bioner_core.agree(work, notify=lambda notice: None)


def test_exact_and_overlapping_spans_types_and_disputed_strings():
    ada = marked(TEXT, ASPIRIN, GOUT, ("BRCA1", "Gene"), ("absent", "Disease"))
    bob = marked(TEXT, ASPIRIN, ("severe gout", "Disease"), ("BRCA1", "Chemical"))
    agreement = agree(ada=[ada], bob=[bob])
    (pair,) = agreement.pairs
    assert (pair.f1, pair.overlap_f1) == (2 / 7, 4 / 7)
    assert [(score.type, score.f1, score.overlap_f1) for score in pair.types] == [
        ("Chemical", 2 / 3, 2 / 3),
        ("Disease", 0, 2 / 3),
        ("Gene", 0, 0),
    ]
    assert [each.types for each in agreement.confusions] == [("", "Disease"), ("Chemical", "Gene")]
    assert [each.text for each in agreement.disputed] == ["BRCA1", "absent", "severe gout"]
    assert agreement.pooled == pair


def test_no_overlap_is_zero_and_no_mention_is_a_sentence():
    assert agree(ada=[marked(TEXT, ASPIRIN)], bob=[marked(TEXT, GOUT)]).pooled.f1 == 0
    for other, reason in ((marked(TEXT), "Neither marked"), (marked("Other."), "No document")):
        pooled = agree(ada=[marked(TEXT)], bob=[other]).pooled
        assert (pooled.f1, pooled.kappa, reason in pooled.remark) == (None, None, True)


def test_only_what_both_finished_and_labelled_counts():
    texts = [f"{TEXT} {number}" for number in range(4)]
    ada = [marked(text, ASPIRIN, GOUT, ("BRCA1", "Gene")) for text in texts]
    bob = [
        marked(texts[0], GOUT, labelled_types=["Disease"]),
        marked(texts[1], ASPIRIN, unlabelled_ranges=[(14, len(TEXT))]),
        marked(texts[2], meta={"curation": "unfinished"}),
        Document(texts[3]),
    ]
    (pair,) = agree(ada=ada, bob=bob).pairs
    assert (pair.documents, pair.mentions, pair.f1, pair.kappa) == (2, 4, 1, 1)


def test_ids_count_where_both_gave_some_and_relations_by_their_ends():
    def linked(ids, *relations):
        document = marked(TEXT, ASPIRIN, GOUT, ("BRCA1", "Gene"))
        mentions = [
            replace(m, concept_ids=given) for m, given in zip(document.mentions, ids, strict=True)
        ]
        return [replace(document, mentions=mentions, relations=[Relation(*r) for r in relations])]

    ada = linked([["MESH:D001241"], ["D1"], ["672"]], ("treats", "T1", "T2"), ("binds", "T1", "T3"))
    bob = linked([["D001241"], ["D2"], []], ("treats", "T1", "T2"))
    pooled = agree(ada=ada, bob=bob).pooled
    assert (pooled.linked_mentions, pooled.same_ids, pooled.relation_f1) == (2, 0.5, 2 / 3)


MENTIONS = st.sets(
    st.tuples(st.integers(0, 40), st.integers(1, 12), st.sampled_from("AB")), max_size=8
).map(lambda found: [Mention(start, start + length, kind) for start, length, kind in found])


@settings(max_examples=25, derandomize=True, deadline=None)
@given(MENTIONS, MENTIONS, MENTIONS)
def test_the_order_of_curators_changes_nothing_and_kappa_is_over_characters(first, second, third):
    work = {
        name: [Document(TEXT, mentions=[*mentions, Mention(55, 58, "A")])]
        for name, mentions in zip("xyz", (first, second, third), strict=True)
    }
    results = [agree(**dict(order)).pooled for order in list(permutations(work.items()))[::3]]
    for figure in ("f1", "overlap_f1", "kappa"):
        assert getattr(results[0], figure) == pytest.approx(getattr(results[1], figure))
    labels = [
        [
            "".join(sorted({m.type for m in work[name][0].mentions if m.start <= offset < m.end}))
            for offset in range(len(TEXT))
        ]
        for name in "xy"
    ]
    assert agree(**work).pairs[0].kappa == pytest.approx(cohen_kappa_score(*labels))


def test_the_command_pairs_files_of_any_format_and_says_what_it_leaves_out(bioner, tmp_path):
    ada, bob = tmp_path / "ada.jsonl", tmp_path / "bob.xml"
    bioner_core.write([marked(TEXT, ASPIRIN, GOUT, id="1"), marked("Flu.", id="2")], ada)
    bioner_core.write([marked("Flu!", id="2"), marked(TEXT, ("gout", "disease"), id="x")], bob)
    status, output, errors = bioner("agree", ada, bob, "--json")
    (pair,) = json.loads(output)["pairs"]
    assert (status, pair["curators"], pair["documents"]) == (0, ["ada", "bob"], 1)
    assert (pair["f1"], "different texts under 1 id (2)" in errors) == (2 / 3, True)
    assert "ada and bob  1          66.7" in bioner("agree", ada, bob)[1]
    assert "two curators" in bioner("agree", ada)[2]
