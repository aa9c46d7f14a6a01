"""A section that is passed over is not tagged, and is never taken as having no mention."""

import io
import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bioner_core
from bioner_core import BionerError, Document, Passage, Terms
from bioner_core.evaluation.scores import score_documents
from bioner_core.formats import FORMATS, WRITABLE
from bioner_core.learning.datasets import load_datasets
from bioner_core.learning.recipe import Data, Recipe
from bioner_core.methods.hgda.sentences import labelled_sentences
from bioner_core.text import ranges
from bioner_core.text.unlabelled import labelled_part, without_unlabelled_text
from tests import strategies
from tests.full_text import REFERENCES, between, marked_paper, paper

any_ranges = st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)), max_size=5)
ROUND_TRIPS = [name for name in WRITABLE if FORMATS[name].reader]


def positions(some_ranges):
    return {position for start, end in some_ranges for position in range(start, end)}


def texts(document):
    return [mention.text for mention in document.mentions]


@given(any_ranges, any_ranges, st.integers(0, 30))
def test_ranges_behave_as_sets_of_positions(first, second, start):
    first, second = ranges.union(first), ranges.union(second)
    assert positions(ranges.complement(first, 30)) == set(range(30)) - positions(first)
    assert positions(ranges.difference(first, second)) == positions(first) - positions(second)
    assert ranges.overlaps(first, start, start + 3) == bool(
        positions(first) & positions([(start, start + 3)])
    )


@given(strategies.documents(), any_ranges)
def test_leaving_text_out_keeps_exactly_the_mentions_outside_it(document, chosen):
    length = len(document.text)
    passed_over = ranges.union((min(start, length), min(end, length)) for start, end in chosen)
    document = replace(document, unlabelled_ranges=passed_over)
    outside = [
        mention.text
        for mention in document.mentions
        if positions(passed_over).isdisjoint(range(mention.start, mention.end))
    ]
    assert len(labelled_part(document).text) == length
    assert texts(labelled_part(document)) == outside
    assert texts(without_unlabelled_text(document)) == outside


def test_references_are_tagged_only_when_asked_for(default):
    (usual,) = default.tag(paper())
    assert (usual.text, usual.unlabelled_ranges) == (paper().text, [REFERENCES])
    assert "diabetes" in texts(usual)
    assert "leukemia" not in texts(usual)
    (whole,) = default.tag(usual, sections="all")
    assert "leukemia" in texts(whole)
    assert whole.unlabelled_ranges == []


def test_only_the_chosen_sections_are_tagged(default):
    (tagged,) = default.tag(paper(), sections=["Methods"])
    start, end = between("Methods", "Results")
    assert texts(tagged) == ["aspirin", "ibuprofen"]
    assert tagged.unlabelled_ranges == [(0, start), (end, len(tagged.text))]


def test_a_choice_that_does_not_fit_a_document_is_told(default):
    plain, sectioned = default.tag(["Aspirin eased gout.", paper()], sections="discussion")
    assert texts(plain) == ["Aspirin", "gout"]
    assert "no sections to choose from" in plain.notices[0]
    assert (sectioned.mentions, sectioned.unlabelled_ranges) == ([], [(0, len(paper().text))])
    assert "none of the chosen sections" in sectioned.notices[0]
    with pytest.raises(BionerError, match=r"no section “method”\. Choose from title"):
        default.tag(paper(), sections="method")


def test_the_references_of_a_bioc_full_text_are_known(default):
    passages = [
        Passage(0, 5, "paragraph", meta={"section_type": "INTRO"}),
        Passage(6, 15, "ref", meta={"section_type": "REF"}),
    ]
    (tagged,) = default.tag(Document("Gout. Leukemia.", passages=passages))
    assert tagged.unlabelled_ranges == [(6, 15)]


def test_terms_follow_the_same_sections(default):
    terms = Terms([("Roe", "Author"), ("Dosing", "Topic")])
    for document in (paper(), *default.tag(paper())):
        assert {"Roe", "Dosing"} & set(texts(terms.applied(document))) == {"Dosing"}
    assert "Roe" in texts(terms.applied(*default.tag(paper(), sections="all")))


def test_the_command_takes_sections_for_a_file_and_for_shards(bioner, tmp_path):
    bioner_core.write(paper(), source := tmp_path / "paper.jsonl")
    _, output, _ = bioner("tag", source, "--sections", "methods", "--sections", "title,other")
    tagged = [mention["text"] for mention in json.loads(output)["mentions"]]
    assert tagged == ["Aspirin", "gout", "aspirin", "ibuprofen", "diabetes"]
    run = ("tag", source, "-o", f"{tmp_path / 'run'}/", "--workers", "1")
    assert bioner(*run, "--sections", "other,methods,title")[0] == 0
    assert texts(*bioner_core.read(tmp_path / "run")) == tagged
    status, _, errors = bioner(*run)
    assert status != 0
    assert "sections" in errors


@pytest.mark.parametrize("format", ROUND_TRIPS)
def test_no_format_reads_back_references_as_having_no_mention(format):
    notices = []
    bioner_core.write(marked_paper(), file := io.BytesIO(), format, notify=notices.append)
    (back,) = bioner_core.read(io.BytesIO(file.getvalue()), notify=lambda notice: None)
    assert texts(back) == texts(marked_paper())
    assert "Morphine" not in labelled_part(back).text
    if FORMATS[format].holds_curation:
        assert (back.text, back.unlabelled_ranges) == (paper().text, [REFERENCES])
    else:
        assert any("passed over" in notice and "offsets move" in notice for notice in notices)


def test_a_range_outside_the_text_is_refused_with_its_line():
    record = b'{"text": "Gout", "mentions": [], "unlabelled_ranges": [[2, 9]]}'
    with pytest.raises(BionerError, match=r"line 1.*unlabelled range at 2-9 lies outside"):
        bioner_core.read(io.BytesIO(record), "jsonl")


def test_text_that_either_side_passed_over_is_not_scored():
    part, whole = marked_paper(), marked_paper(passed_over=[])
    for pair in ((part, whole), (whole, part)):
        overall = score_documents([pair]).overall
        assert (overall.f1, overall.gold) == (1, len(part.mentions))


def test_gold_in_references_is_scored_against_a_model(bioner, tmp_path):
    bioner_core.write(gold := marked_paper(passed_over=[]), path := tmp_path / "gold.jsonl")
    _, output, _ = bioner("evaluate", path, "--model", "default", "--json")
    assert json.loads(output)["gold"] == len(gold.mentions)


def test_nothing_is_learnt_from_text_that_was_passed_over(tmp_path):
    bioner_core.write(marked_paper(), path := tmp_path / "gold.jsonl")
    recipe = Recipe(name="new", method="token", base="default", data=[Data(source=str(path))])
    (dataset,), _ = load_datasets(recipe, print)
    (document,) = dataset.documents
    assert "Morphine" not in document.text
    assert texts(document) == texts(marked_paper())
    sentences = [sentence.segments.text for sentence in labelled_sentences([marked_paper()], print)]
    assert "Nobody had diabetes." in sentences
    assert not any("Morphine" in sentence for sentence in sentences)
