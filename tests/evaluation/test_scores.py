import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from seqeval import metrics

import bioner_core
from bioner_core import Document, Mention
from bioner_core.evaluation.changes import Comparison, comparison_notes
from bioner_core.evaluation.pairing import pair_by_text
from bioner_core.evaluation.scores import score_documents
from bioner_core.evaluation.tag_scores import seqeval_scores

TAGS = st.sampled_from(["O", "O", "B-X", "I-X", "B-Y", "I-Y"])


def labelled(*spans, types=None, text="x" * 60):
    return Document(text, mentions=[Mention(*span) for span in spans], labelled_types=types)


def from_tags(sentences):
    conll = "\n".join("".join(f"word\t{tag}\n" for tag in tags) for tags in sentences)
    documents = bioner_core.read(io.BytesIO(conll.encode()), "conll")
    for document in documents:
        document.labelled_types = ["X", "Y"]
    return documents


@given(st.lists(st.lists(st.tuples(TAGS, TAGS), min_size=1, max_size=8), min_size=1, max_size=4))
def test_the_span_scorer_agrees_with_seqeval(sentences):
    gold, predicted = (
        [[pair[side] for pair in sentence] for sentence in sentences] for side in (0, 1)
    )
    pairs = list(zip(from_tags(gold), from_tags(predicted), strict=True))
    ours, by_tokens = score_documents(pairs).overall, seqeval_scores(pairs, type_map={})
    for name in ("precision", "recall", "f1"):
        reference = getattr(metrics, f"{name}_score")(gold, predicted, zero_division=0)
        assert getattr(ours, name) == pytest.approx(reference) == by_tokens[name]


def test_each_wrong_prediction_falls_into_the_first_class_that_fits():
    gold = labelled((0, 5, "A"), (10, 15, "A"), (12, 20, "B"), (30, 35, "A"), (50, 55, "A"))
    predicted = labelled((0, 5, "B"), (10, 14, "A"), (31, 36, "B"), (35, 40, "A"), (50, 55, "A"))
    report = score_documents([(gold, predicted)])
    assert report.errors == {"type": 1, "span": 1, "type_and_span": 1, "spurious": 1, "missed": 4}
    assert (report.overall.correct, report.types["A"].recall) == (1, 0.25)


def test_only_labelled_types_and_documents_are_scored():
    predicted = labelled((0, 5, "Disease"), (10, 15, "Gene"))
    gold = labelled((0, 5, "SpecificDisease"), types=["SpecificDisease"])
    report = score_documents([(gold, predicted), (Document(gold.text), predicted)])
    assert (report.overall.f1, report.documents, report.unscored_types) == (1, 1, ["Gene"])
    assert (
        score_documents(
            [(labelled((0, 5, "Ill")), predicted)], type_map={"Ill": "Disease"}
        ).overall.recall
        == 1
    )


def test_a_discontinuous_mention_is_not_its_whole_span():
    gold = Document("x" * 9, mentions=[Mention(0, 9, "A", fragments=[(0, 2), (7, 9)])])
    assert score_documents([(gold, labelled((0, 9, "A"), text=gold.text))]).overall.f1 == 0


def test_intervals_match_the_binomial_and_narrow_with_more_documents():
    gold = labelled((0, 5, "A"))
    pairs = [(gold, gold), (gold, labelled())]
    assert score_documents(pairs * 50).overall.recall_interval == pytest.approx(
        (0.4, 0.6), abs=0.02
    )
    assert score_documents(pairs * 800).overall.recall_interval == pytest.approx(
        (0.475, 0.525), abs=0.006
    )


def test_predictions_are_paired_by_text_and_a_missing_one_counts_as_missed():
    gold = [labelled((0, 1, "A"), text=text) for text in ("a\nb", "c", "d")]
    notices = []
    pairs = list(pair_by_text(gold, [gold[1], labelled((0, 1, "A"), text="a b")], notices.append))
    assert score_documents(pairs).overall.correct == 2
    assert "count as missed" in notices[0]


def test_a_comparison_on_no_documents_promises_no_figures():
    notes = comparison_notes(Comparison(base="token", documents=0, verdict="too_few"))
    assert notes == ["No document was held out, so it was not compared with token."]
