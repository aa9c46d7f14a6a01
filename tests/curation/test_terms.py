"""A project's own terms."""

import pytest

import bioner_core
from bioner_core.curation import tagging
from bioner_core.curation.edits import ConflictError
from bioner_core.linking.terms import Terms
from tests.curation.helpers import add, decide, marked, shown


def tag_waiting(project):
    while tagging.tag_next(project, bioner_core.load):
        pass


def test_terms_are_suggested_with_no_model_and_change_no_decision(project, bioner, tmp_path):
    add(project, "A sore knee, and a sore toe.", marked("A toe.", ("toe", "Gene"), score=0.5))
    decide(project, 1, "sore toe", "Disease", "rejected")
    (path := tmp_path / "terms.csv").write_text("term,type\nknee,Organ\nsore toe,Disease\ntoe,none")
    assert bioner("project", "set", "Test", "--terms", path)[0] == 0
    add(project, "Another knee.")
    tag_waiting(project)
    knee = [("knee", "Organ", "open")]
    assert [shown(project, number) for number in (1, 2, 3)] == [
        knee,
        [("toe", "Gene", "open")],
        knee,
    ]

    path.write_text("term,type\nhip,Organ\nelbow,")
    assert "line 3" in bioner("project", "set", "Test", "--terms", path)[2]
    assert (project.settings.terms_summary.count, shown(project, 1)) == (3, knee)
    assert bioner("project", "set", "Test", "--terms", "none")[0] == 0
    assert shown(project, 1) == []


def test_terms_overrule_a_models_suggestions_until_they_are_removed(project):
    project.settings.model = "default"
    add(project, "Aspirin eased gout.")
    tag_waiting(project)
    before = shown(project, 1)
    tagging.use_terms(project, Terms([("aspirin", "none"), ("gout", "Gene")]))
    add(project, "Aspirin caused gout.")
    tag_waiting(project)
    assert shown(project, 1) == shown(project, 2) == [("gout", "Gene", "open")] != before
    tagging.use_terms(project, Terms())
    tag_waiting(project)
    assert shown(project, 1) == before


def test_terms_that_another_window_saved_are_not_replaced_unasked(project):
    seen = project.settings.terms_summary.revision
    tagging.use_terms(project, Terms([("knee", "Organ"), ("hip", "Organ")]), seen=seen)
    with pytest.raises(ConflictError):
        tagging.use_terms(project, Terms([("toe", "Organ")]), seen=seen)
    assert project.settings.terms_summary.count == 2
