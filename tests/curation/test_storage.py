"""Migrations that race, and backups of a damaged project."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Barrier

import pytest

from bioner_core import BionerError
from bioner_core.curation import schema, tagging
from bioner_core.curation.project import Project
from bioner_core.curation.workspace import Workspace, back_up
from bioner_core.databases import migrate
from tests.curation.helpers import add

COUNTER = [
    "CREATE TABLE runs (n); INSERT INTO runs VALUES (0);",
    "-- Once; no more.\nUPDATE runs SET n = n + 1;",
]


def test_a_migration_that_another_process_has_just_made_is_not_made_again(tmp_path):
    with (
        closing(sqlite3.connect(tmp_path / "old", isolation_level=None)) as slow,
        closing(sqlite3.connect(tmp_path / "old", isolation_level=None)) as quick,
    ):
        migrate(slow, COUNTER[:1], "")
        # Just as the one asks for the lock, the other does the whole migration.
        slow.set_trace_callback(lambda sql: "BEGIN" in sql and migrate(quick, COUNTER, ""))
        migrate(slow, COUNTER, "")
        assert slow.execute("SELECT n FROM runs").fetchall() == [(1,)]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_project_of_any_version_opens_in_several_places_at_once(tmp_path, version):
    with closing(sqlite3.connect(path := tmp_path / "old.sqlite", isolation_level=None)) as old:
        migrate(old, schema.MIGRATIONS[:version], "")
    barrier = Barrier(6)

    def opens_whole(_):
        barrier.wait()
        with Project(path) as project:
            return schema.has_our_tables(project.db)

    with ThreadPoolExecutor(barrier.parties) as pool:
        assert all(pool.map(opens_whole, range(barrier.parties)))


def test_whichever_page_is_damaged_a_good_backup_is_not_replaced_by_a_bad_one(tmp_path):
    with Workspace().create("P", model="") as project:
        add(project, "A long text. " * 1000, "A short one.")
        back_up(project, backup := tmp_path / "p.bioner")
        size = project.value("PRAGMA page_size")
    whole, good = project.path.read_bytes(), backup.read_bytes()
    for start in range(size, len(whole), size):
        # The first bytes of a long text's page chain it to the next, and are all that SQLite checks.
        project.path.write_bytes(whole[: start + 4] + b"\xff" * (size - 4) + whole[start + size :])
        with pytest.raises(BionerError, match="damaged"), project:
            back_up(project, backup)
        assert backup.read_bytes() == good
    assert not list(tmp_path.glob(".*"))


def test_a_backup_made_during_tagging_restores_with_its_queue(bioner, tmp_path):
    with Workspace().create("P") as project:
        add(project, "Gout.")
        back_up(project, backup := tmp_path / "p.bioner")
    assert "Still to be tagged: 1 document." in bioner("project", "restore", backup)[2]
    with Workspace().named("P (2)") as restored:
        assert tagging.waiting_count(restored) == 1


def test_a_backup_and_an_export_never_replace_each_other(bioner, project, tmp_path):
    add(project, "Gout.")
    backup, export = tmp_path / "p.bioner", tmp_path / "gold.jsonl"
    for _ in range(2):
        assert bioner("project", "backup", "Test", backup)[0] == 0
        assert bioner("project", "export", "Test", "--all", "-o", export)[0] == 0
    before = backup.read_bytes(), export.read_bytes()
    assert "is not a backup" in bioner("project", "backup", "Test", export)[2]
    assert "a project's backup" in bioner("project", "export", "Test", "--all", "-o", backup)[2]
    assert (backup.read_bytes(), export.read_bytes()) == before
