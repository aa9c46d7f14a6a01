"""Two windows change one project's settings, and neither loses its work."""

import json

import pytest

from bioner_core import BionerError, EntityType
from bioner_core.curation.described_types import describe_types, types_for
from bioner_core.curation.edits import ConflictError
from bioner_core.curation.project_types import ProjectType, active_types, save_types
from bioner_core.curation.settings import RelationType, TermsSummary
from bioner_core.curation.settings_form import read_settings, save_settings
from bioner_core.curation.workspace import Workspace, back_up
from tests.curation.helpers import add_type, type_id


@pytest.fixture
def window(project):
    """Opens Settings. Gives the form, and the function that saves it."""

    def open_settings():
        seen = read_settings(project)
        form = seen.model_copy(deep=True)
        return form, lambda keep=None: save_settings(Workspace(), project, seen, form, keep)

    return open_settings


def test_changes_to_different_settings_merge(project, window):
    (first, save_first), (second, save_second) = window(), window()
    second.guideline, second.vocabularies = "Whole names.", {1: "drugs"}
    second.types[0].description = "Any drug."
    second.types[-1] = ProjectType(name="Assay")
    second.relation_types = [RelationType(name="treats")]
    save_second()
    first.name, first.vocabularies = "Renamed", {2: "illnesses"}
    first.types[0].name = "Drug"
    first.types += [ProjectType(name="Organ"), ProjectType(name="Assay")]
    first.relation_types = [RelationType(name="causes")]
    save_first()
    merged = read_settings(project)
    assert (merged.name, merged.guideline) == ("Renamed", "Whole names.")
    assert (merged.types[0].name, merged.types[0].description) == ("Drug", "Any drug.")
    assert [entity_type.name for entity_type in merged.types[4:]] == ["Variant", "Organ", "Assay"]
    assert {relation_type.name for relation_type in merged.relation_types} == {"treats", "causes"}
    assert merged.vocabularies == {1: "drugs", 2: "illnesses"}


def test_saving_an_untouched_stale_form_changes_nothing(project, window):
    _, save = window()
    add_type(project, "Assay")
    project.settings.model = "adopted"
    revision = read_settings(project).digest()
    save()
    assert read_settings(project).digest() == revision


@pytest.mark.parametrize(("keep", "expected"), [("mine", ("Mine.", 6)), ("theirs", ("Theirs.", 5))])
def test_a_change_to_the_same_setting_asks_and_saves_nothing_until_answered(
    project, window, keep, expected
):
    (mine, save_mine), (theirs, save_theirs) = window(), window()
    theirs.guideline = "Theirs."
    del theirs.types[-1]
    save_theirs()
    mine.name, mine.guideline, mine.types[-1].description = "Renamed", "Mine.", "Reworded."
    with pytest.raises(ConflictError, match="the guideline, the type “CellLine” changed"):
        save_mine()
    assert project.settings.name == "Test"
    save_mine(keep)
    saved = read_settings(project)
    assert (saved.name, (saved.guideline, len(saved.types))) == ("Renamed", expected)


def test_a_guideline_whose_line_ends_the_form_changed_is_no_conflict(project):
    project.settings.guideline = "One.\r\nTwo."
    seen = read_settings(project).model_copy(update={"guideline": "One.\nTwo."})
    save_settings(Workspace(), project, seen, seen.model_copy(update={"guideline": "Three."}))
    assert project.settings.guideline == "Three."


def test_two_relation_types_of_one_name_are_refused(window):
    form, save = window()
    form.relation_types = [RelationType(name="treats"), RelationType(name="treats", words="cures")]
    with pytest.raises(BionerError, match="name of its own"):
        save()


def test_a_types_file_updates_the_visible_type_and_not_a_removed_namesake(
    project, bioner, tmp_path
):
    add_type(project, "gene")
    save_types(project, active_types(project)[:-1])
    visible = type_id(project, "Gene")
    (path := tmp_path / "types.json").write_text(
        json.dumps([{"name": "gene", "description": "New."}])
    )
    assert bioner("project", "set", "Test", "--types", path)[0] == 0
    assert [(entity_type.id, entity_type.description) for entity_type in active_types(project)] == [
        (visible, "New.")
    ]


def test_a_models_own_description_serves_a_type_that_has_none(project):
    types = [
        ProjectType(name="organ"),
        ProjectType(name="Drug", description="Ours."),
        ProjectType(name="Bare"),
    ]
    save_types(project, types)
    learnt = [EntityType("Organ", "A body part."), EntityType("Drug", "The model's.")]
    expected = [EntityType("organ", "A body part."), EntityType("Drug", "Ours.")]
    assert types_for(project, "adapted", learnt) == expected
    describe_types(project, expected[1:], "adapted")
    assert types_for(project, "adapted", learnt) == expected[1:]
    project.settings.model = "adapted"
    assert types_for(project, "adapted", learnt) == expected


def test_settings_are_read_as_the_release_wrote_them(project):
    released = {
        "default_ids": "yes",
        "described_types": "[3, 1]",
        "earlier_models": '["default", ["relates", ""]]',
        "vocabularies": '{"2": "mesh", "3": ""}',
        "about_terms": '{"count":2,"revision":"ab"}',
        "relation_types": '[{"name": "treats", "words": "cures"}]',
    }
    project.db.executemany("REPLACE INTO settings VALUES (?, ?)", released.items())
    settings = project.settings
    expected = {
        "uses_default_vocabularies": True,
        "described_type_ids": (3, 1),
        "earlier_models": ("default", ("relates", "")),
        "vocabularies": {2: "mesh", 3: ""},
        "terms_summary": TermsSummary(count=2, revision="ab"),
        "relation_types": (RelationType(name="treats", words="cures"),),
    }
    for name, value in expected.items():
        assert getattr(settings, name) == value
        setattr(settings, name, value)
    stored = dict(map(tuple, project.rows("SELECT key, value FROM settings")))
    assert stored["default_ids"] == released.pop("default_ids")
    released["relation_types"] = '[{"name": "treats", "words": "cures", "joins_concepts": false}]'
    for key, text in released.items():
        assert json.loads(stored[key]) == json.loads(text)


def test_a_misspelt_or_damaged_setting_is_an_error(project):
    with pytest.raises(AttributeError):
        project.settings.guidelines = "Whole names."
    project.db.execute("REPLACE INTO settings VALUES ('vocabularies', '[1')")
    with pytest.raises(BionerError, match="“vocabularies” is damaged"):
        read_settings(project)


def test_a_restored_backup_keeps_a_relation_type_that_is_named_by_an_address(project, tmp_path):
    types = (RelationType(name="http://purl.obolibrary.org/obo/RO_0002606"),)
    project.settings.relation_types = types
    back_up(project, tmp_path / "test.bioner")
    with Workspace().restore(tmp_path / "test.bioner") as restored:
        assert restored.settings.relation_types == types
