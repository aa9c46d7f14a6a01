"""A finished section is gold. A section that is open, or was passed over, is unlabelled."""

from dataclasses import replace
from uuid import uuid4

import pytest

from bioner_core import BionerError, Terms
from bioner_core.curation import everywhere, gold, tagging
from bioner_core.curation.consistency import find_inconsistencies
from bioner_core.curation.edits import Edit, read_progress, save_edit
from bioner_core.curation.exporting import finished_documents
from bioner_core.curation.project_types import active_types
from bioner_core.curation.sections import (
    SectionChange,
    finished_sections,
    ranges_of,
    set_finished,
)
from bioner_core.curation.workspace import Workspace
from bioner_core.text.unlabelled import labelled_part
from tests.curation.helpers import add, add_type, decide, exported, finish, shown, type_id
from tests.full_text import REFERENCES, between, marked_paper, paper

METHODS = between("Methods", "Results")
LENGTH = len(paper().text)
ALL_BUT_METHODS = [(0, METHODS[0]), (METHODS[1], LENGTH)]


def finish_section(project, section, *, reopening=False):
    types = None if reopening else [entity_type.id for entity_type in active_types(project)]
    change = SectionChange(start=section[0], end=section[1], before=None, after=types)
    save_edit(project, Edit(name=uuid4().hex, document=1, sections=[change]))


def texts(document):
    return [mention.text for mention in document.mentions]


def tag_all(project, model):
    while tagging.tag_next(project, lambda name: model):
        pass


@pytest.fixture
def half_done(project):
    """In Methods, one suggestion is confirmed and the section is finished. Results has begun."""
    add(project, marked_paper(score=0.9))
    decide(project, 1, "ibuprofen", "Chemical")
    decide(project, 1, "asthma", "Disease")
    finish_section(project, METHODS)
    return project


def test_finishing_a_paper_leaves_its_references_unlabelled(project):
    add(project, paper())
    finish(project, 1)
    assert exported(project)[0].unlabelled_ranges == [REFERENCES]
    finish_section(project, REFERENCES)
    assert exported(project)[0].unlabelled_ranges == []


def test_a_finished_section_is_gold_and_the_rest_is_not(half_done):
    notices = []
    for document in (*finished_documents(half_done), *exported(half_done, notices=notices)):
        assert (document.text, texts(document)) == (paper().text, ["ibuprofen"])
        assert document.unlabelled_ranges == ALL_BUT_METHODS
    assert notices == ["Unfinished documents, whose finished sections are in the export: 1."]
    (whole,) = exported(half_done, unfinished=True)
    assert {"asthma", "diabetes"} < set(texts(whole))
    assert texts(labelled_part(whole)) == ["ibuprofen"]
    finish_section(half_done, METHODS, reopening=True)
    with pytest.raises(BionerError, match="No document"):
        finished_documents(half_done)


@pytest.mark.parametrize("unfinished", [False, True])
@pytest.mark.parametrize("format", ["jsonl", "bioc-xml", "csv"])
def test_finished_sections_come_back_from_an_export(half_done, format, unfinished):
    with Workspace().create("Again", model="") as again:
        add(again, *exported(half_done, format, unfinished=unfinished))
        assert read_progress(again, 1).status == "started"
        assert ranges_of(finished_sections(again, 1)) == [METHODS]
        finish(again, 1)
        # With no suggestions to check, the other sections do not become gold by the way.
        assert (exported(again)[0].unlabelled_ranges == ALL_BUT_METHODS) != unfinished


@pytest.mark.parametrize("format", ["pubtator", "brat", "conll"])
def test_a_format_that_cannot_mark_sections_gets_only_the_finished_ones(half_done, format):
    (document,) = exported(half_done, format, unfinished=True)
    assert texts(document) == ["ibuprofen"]
    assert "gout" not in document.text


def test_a_file_keeps_what_it_passed_over_and_what_it_labelled(project):
    whole = marked_paper(passed_over=[])
    add(project, marked_paper(), replace(whole, text=f"{whole.text} "), mentions_are="finished")
    assert [document.unlabelled_ranges for document in exported(project)] == [[REFERENCES], []]


def test_a_section_is_gold_only_for_the_types_that_it_was_finished_with(half_done):
    add_type(half_done, "Device")
    finish(half_done, 1)
    assert "Device" not in exported(half_done)[0].labelled_types


def test_a_project_tags_the_sections_that_it_is_set_to(project, default):
    project.settings.model = "default"
    add(project, paper(), "An abstract on gout.")
    tagging.use_terms(project, Terms([("Roe", "Species")]))
    tag_all(project, default)
    assert {"leukemia", "Roe"}.isdisjoint(text for text, _, _ in shown(project, 1))
    tagging.use_sections(project, "references")
    assert tagging.waiting_count(project) == 1
    tag_all(project, default)
    found = {text for text, _, _ in shown(project, 1)}
    assert {"leukemia", "Roe"} < found
    assert "gout" not in found
    finish(project, 1)
    assert exported(project)[0].unlabelled_ranges == [(0, REFERENCES[0]), (REFERENCES[1], LENGTH)]


def test_a_project_wide_decision_leaves_finished_and_passed_over_sections(half_done):
    rule = everywhere.Rule(text="aspirin", status="accepted", type=type_id(half_done, "Chemical"))
    batch, plan = everywhere.apply(half_done, rule)
    assert (plan.places, plan.protected) == (3, 1)
    finish_section(half_done, (0, METHODS[0]))
    reversal = everywhere.revert(half_done, batch)
    assert (len(reversal.changes[1]), reversal.finished_since) == (1, 1)


def test_only_finished_text_counts_as_left_bare(half_done):
    decide(half_done, 1, "aspirin", "Chemical")
    (found,) = find_inconsistencies(half_done)
    assert [treatment.places for treatment in found.treatments] == [1, 1]


def test_reopening_part_of_a_finished_range_keeps_the_rest(half_done):
    start, end = METHODS
    set_finished(half_done, 1, start + 5, start + 9, None)
    assert gold.read_gold(half_done, 1).passed_over == (
        (0, start),
        (start + 5, start + 9),
        (end, LENGTH),
    )
