"""A run's record: what a method notes at each step, for the tabs that show it. Needs no torch.

It is JSON Lines: a header with `format_version` and `method`, then entries, each with its `step`.
"""

import gzip
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bioner_core import paths
from bioner_core.errors import InputError

FORMAT_VERSION = 1
RECORD_FILE = "record.jsonl"

Entry = dict[str, Any]


def open_record(path: Path, header: Entry, *, step: int) -> None:
    """Writes the header. A resumed run keeps its entries up to `step`, and repeats the rest."""
    path.parent.mkdir(parents=True, exist_ok=True)
    earlier = read_entries(path) if step and path.exists() else ()
    with paths.replacing(path) as temporary, temporary.open("wb") as file:
        file.write(_line({"format_version": FORMAT_VERSION} | header))
        file.writelines(_line(entry) for entry in earlier if entry["step"] <= step)


def add_entries(path: Path, step: int, entries: Iterable[Entry]) -> None:
    with path.open("ab") as file:
        file.write(b"".join(_line({"step": step} | entry) for entry in entries))


def _line(entry: Entry) -> bytes:
    return json.dumps(entry, separators=(",", ":")).encode() + b"\n"


def _parsed(path: Path) -> Iterator[Entry]:
    number = 1
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            # The last line of a live run, or of a killed one, may be unfinished.
            for line in (line for line in file if line.endswith(b"\n")):
                yield json.loads(line)
                number += 1
    except (ValueError, OSError, EOFError) as error:
        raise InputError(
            f"This record is damaged: {error}", source=path.name, line=number
        ) from None


def read_header(path: Path) -> Entry:
    header = next(_parsed(path), {})
    if header.get("format_version") != FORMAT_VERSION:
        raise InputError("A newer BioNER Workbench wrote this record. Upgrade to read it.")
    return header


def read_entries(path: Path) -> Iterator[Entry]:
    return (entry for entry in _parsed(path) if "step" in entry)


@dataclass(frozen=True, slots=True)
class RunListing:
    id: str
    kind: str
    name: str


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    kind: str
    """bundled, finished or unfinished."""
    path: Path
    header: Entry

    @property
    def listing(self) -> RunListing:
        return RunListing(self.id, self.kind, self.header["name"])


def list_runs(*methods: str, with_users_runs: bool = True) -> list[Run]:
    """The bundled runs of these methods, then perhaps the user's. An id outlasts the training."""
    home = paths.home()
    places = [("bundled", paths.bundled("assets/runs").glob("*.jsonl.gz"))]
    if with_users_runs:
        places += [
            ("finished", home.glob(f"models/[!.]*/{RECORD_FILE}")),
            ("unfinished", home.glob(f"jobs/*/checkpoints/*/{RECORD_FILE}")),
            ("unfinished", home.glob(f"runs/*/{RECORD_FILE}")),
        ]
    runs: dict[str, Run] = {}
    for kind, found in places:
        for path in sorted(found):
            try:
                header = read_header(path)
            except InputError:
                # One unreadable record, or one that has just moved, must not hide the others.
                continue
            run_id = path.name if kind == "bundled" else header["run"]
            if header["method"] in methods:
                runs.setdefault(run_id, Run(run_id, kind, path, header))
    return list(runs.values())
