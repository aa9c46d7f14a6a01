import shutil

import pytest

from bioner_core import BionerError, BionerWarning, Document
from bioner_core.curation.workspace import Workspace
from bioner_core.describing.type_sets import TypeSets
from bioner_core.maintenance.snapshots import Snapshots
from bioner_core.models.registry import trained_models_folder
from tests.curation.helpers import add


def names():
    return [(project.name, project.documents) for project in Workspace().projects()]


@pytest.fixture
def snapshots(tmp_path):
    (started := Snapshots(tmp_path / "bucket")).restore()
    with Workspace().create("First", model="") as project:
        add(project, Document("Gout."))
        # While it is open, so that the document is in the log alone.
        started.take()
    return started


def test_a_wiped_disk_gets_back_all_up_to_the_last_snapshot(
    snapshots, private_home, tmp_path, tiny_model
):
    TypeSets().create("Organs")
    shutil.copytree(tiny_model, trained_models_folder() / "tiny")
    snapshots.take()
    taken = snapshots.last_at
    names(), snapshots.take()
    assert snapshots.last_at == taken
    Workspace().create("Too late")
    shutil.rmtree(private_home)
    (again := Snapshots(tmp_path / "bucket")).restore()
    assert (names(), again.last_at) == ([("First", 1)], taken)
    assert [type_set.name for type_set in TypeSets().listed()] == ["Organs"]
    assert len([*trained_models_folder().glob("tiny/*")]) == len([*tiny_model.iterdir()])


@pytest.mark.parametrize("damage", ["cut listing", "cut file", "missing file"])
def test_a_half_written_snapshot_is_never_restored(snapshots, private_home, tmp_path, damage):
    before = set((tmp_path / "bucket").rglob("*"))
    Workspace().create("Second")
    with Workspace().named("First") as project:
        add(project, Document("Asthma."))
    snapshots.take()
    listing, content, _ = sorted(set((tmp_path / "bucket").rglob("*")) - before)
    harmed = listing if damage == "cut listing" else content
    harmed.unlink() if damage == "missing file" else harmed.write_bytes(harmed.read_bytes()[:-20])
    shutil.rmtree(private_home)
    with pytest.warns(BionerWarning, match="incomplete"):
        Snapshots(tmp_path / "bucket").restore()
    assert names() == [("First", 1)]


def test_with_no_whole_snapshot_nothing_starts_that_would_prune_them(
    snapshots, private_home, tmp_path
):
    shutil.rmtree(tmp_path / "bucket" / "contents")
    shutil.rmtree(private_home)
    with pytest.raises(BionerError, match="is whole"):
        Snapshots(tmp_path / "bucket").restore(lambda notice: None)


def test_a_disk_that_survived_is_left_as_it_is_and_old_snapshots_go(snapshots, tmp_path):
    for number in range(12):
        with Workspace().named("First") as project:
            add(project, Document(f"Text {number}."))
        snapshots.take()
    assert len([*(tmp_path / "bucket" / "contents").iterdir()]) == 10
    Workspace().delete(project.id)
    Snapshots(tmp_path / "bucket").restore()
    assert names() == []


def test_a_damaged_project_keeps_its_last_copy_and_the_rest_go_on(
    snapshots, private_home, tmp_path
):
    next(Workspace().folder.glob("*.sqlite")).write_bytes(b"no database" * 500)
    Workspace().create("Second")
    with pytest.warns(BionerWarning, match="cannot be copied"):
        snapshots.take()
    shutil.rmtree(private_home)
    Snapshots(tmp_path / "bucket").restore()
    assert names() == [("First", 1), ("Second", 0)]


def test_one_damaged_page_does_not_replace_the_good_copy_even_after_a_restart(
    snapshots, private_home, tmp_path
):
    path = next(Workspace().folder.glob("*.sqlite"))
    path.write_bytes(path.read_bytes()[:-4096] + b"\xff" * 4096)
    (restarted := Snapshots(tmp_path / "bucket")).restore()
    with pytest.warns(BionerWarning, match="cannot be copied"):
        restarted.take()
    shutil.rmtree(private_home)
    Snapshots(tmp_path / "bucket").restore()
    with Workspace().named("First") as project:
        assert (project.value("PRAGMA integrity_check"), project.text(1)) == ("ok", "Gout.")
