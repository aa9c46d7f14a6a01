"""The jobs and their progress. The server, the command line and the jobs all write here."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any, Literal

from filelock import FileLock

from bioner_core.databases import migrate, storage_errors
from bioner_core.errors import InputError

Status = Literal["queued", "running", "done", "failed", "cancelled", "interrupted"]

# To change the tables, add a migration: released ones are never edited.
_VERSION_1 = """
-- `devices` is a JSON list. `runner` says where it runs. The recipe is a file in its folder.
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    title TEXT NOT NULL,
    project TEXT NOT NULL,
    runner TEXT NOT NULL,
    devices TEXT NOT NULL,
    status TEXT NOT NULL,
    failure TEXT NOT NULL DEFAULT '',
    queued_at REAL NOT NULL,
    started_at REAL,
    ended_at REAL
);

-- `dev_f1` is a JSON object, by data set. `at` is in seconds since 1970, as above.
CREATE TABLE progress (
    job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE,
    step INTEGER NOT NULL,
    steps INTEGER NOT NULL,
    loss REAL NOT NULL,
    subwords_per_second REAL NOT NULL,
    memory_bytes INTEGER NOT NULL,
    dev_f1 TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (job, step)
) WITHOUT ROWID;
"""
MIGRATIONS = [_VERSION_1]
_CURVE_POINTS = 300
_RECENT_REPORTS = 150


@dataclass(frozen=True, slots=True)
class Job:
    id: int
    name: str
    """The name of the model that it trains."""
    title: str
    project: str
    runner: str
    devices: list[str]
    status: Status
    failure: str
    queued_at: float
    started_at: float | None
    ended_at: float | None


@dataclass(frozen=True, slots=True)
class Pace:
    step: int
    steps: int
    subwords_per_second: float
    memory_bytes: int
    seconds_left: float | None


class JobStore:
    """One transaction. Get it from `opened`."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def jobs(self) -> list[Job]:
        """Newest first."""
        return list(map(_to_job, self._db.execute("SELECT * FROM jobs ORDER BY id DESC")))

    def job(self, job_id: int) -> Job:
        row = self._db.execute("SELECT * FROM jobs WHERE id = ?", [job_id]).fetchone()
        if row is None:
            raise InputError(f"There is no job {job_id}.")
        return _to_job(row)

    def being_made(self) -> set[str]:
        """The names of the models of the jobs that are running or waiting."""
        return {job.name for job in self.jobs() if job.status in ("queued", "running")}

    def add(self, name: str, title: str, project: str, runner: str, devices: list[str]) -> int:
        added = self._db.execute(
            """INSERT INTO jobs (name, title, project, runner, devices, status, queued_at)
            VALUES (?, ?, ?, ?, ?, 'queued', ?)""",
            (name, title, project, runner, json.dumps(devices), time.time()),
        )
        return added.lastrowid or 0

    def move(self, job_id: int, before: Status, after: Status, failure: str = "") -> bool:
        """Change the status if it is still `before`, so that of two processes the first wins."""
        stamp = {"queued": "queued_at", "running": "started_at"}.get(after, "ended_at")
        query = f"UPDATE jobs SET status = ?, failure = ?, {stamp} = ? WHERE id = ? AND status = ?"
        return self._db.execute(query, (after, failure, time.time(), job_id, before)).rowcount > 0

    def remove(self, job_id: int) -> None:
        self._db.execute("DELETE FROM jobs WHERE id = ?", [job_id])

    def report(
        self,
        job_id: int,
        *,
        step: int,
        steps: int,
        loss: float,
        subwords_per_second: float,
        memory_bytes: int,
        dev_f1: dict[str, float],
    ) -> None:
        # A resumed job repeats the steps since its checkpoint.
        self._db.execute("DELETE FROM progress WHERE job = ? AND step >= ?", (job_id, step))
        figures = (step, steps, loss, subwords_per_second, memory_bytes, json.dumps(dev_f1))
        self._db.execute(
            "INSERT INTO progress VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (job_id, *figures, time.time())
        )

    def has_trained(self, job: Job) -> bool:
        """Whether it has reported a step since it last started."""
        query = "SELECT 1 FROM progress WHERE job = ? AND at >= ?"
        return self._db.execute(query, (job.id, job.started_at)).fetchone() is not None

    def pace(self, job: Job) -> Pace | None:
        query = "SELECT * FROM progress WHERE job = ? ORDER BY step DESC LIMIT ?"
        if not (rows := self._db.execute(query, (job.id, _RECENT_REPORTS)).fetchall()):
            return None
        last, seconds_left = rows[0], None
        recent = [row for row in rows if row["at"] >= (job.started_at or 0)]
        if job.status == "running" and len(recent) > 1:
            seconds, steps = (last[key] - recent[-1][key] for key in ("at", "step"))
            seconds_left = (last["steps"] - last["step"]) * seconds / steps
        rate = median(row["subwords_per_second"] for row in rows)
        return Pace(last["step"], last["steps"], rate, last["memory_bytes"], seconds_left)

    def curves(self, job_id: int) -> dict[str, list[Any]]:
        """`loss` as (step, mean), thinned; `dev_f1` as (step, scores by data set)."""
        loss = """SELECT max(step), avg(loss) FROM progress WHERE job = ?
            GROUP BY step * ? / steps ORDER BY 1"""
        scored = "SELECT step, dev_f1 FROM progress WHERE job = ? AND dev_f1 != '{}' ORDER BY step"
        return {
            "loss": list(map(list, self._db.execute(loss, (job_id, _CURVE_POINTS)))),
            "dev_f1": [[step, json.loads(f1)] for step, f1 in self._db.execute(scored, [job_id])],
        }


@contextmanager
def opened(folder: Path, *, writing: bool = True) -> Iterator[JobStore]:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "jobs.sqlite"
    with (
        storage_errors("The list of jobs"),
        closing(sqlite3.connect(path, 30, isolation_level=None)) as connection,
    ):
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA foreign_keys = 1")
        with FileLock(folder / ".lock"):
            migrate(connection, MIGRATIONS, str(path))
        connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        with connection:
            yield JobStore(connection)


def _to_job(row: sqlite3.Row) -> Job:
    return Job(**dict(row) | {"devices": json.loads(row["devices"])})
