"""Dividing the input into parts, and the parts into tasks for workers."""

import hashlib
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bioner_core.errors import InputError, Notify
from bioner_core.formats.listing import companions, document_files, expand_patterns, files_in

# Small files are grouped up to this, so that a folder of abstracts does not give a shard for each.
_PART_BYTES = 2_000_000
# Each task is about this fraction of a worker's remaining share, so tasks shrink towards the end.
_TASKS_PER_WORKER = 4


@dataclass(frozen=True)
class InputFile:
    path: str
    size: int
    sha256: str
    """Empty for a file that could not be opened."""


@dataclass(frozen=True)
class Part:
    """Files that are read in one go. Their documents are cut into shards, in order."""

    number: int
    files: tuple[InputFile, ...]

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


@dataclass(frozen=True)
class Task:
    """Read all of a part, and tag every `turns`th shard. Reading costs far less than tagging."""

    part: Part
    turn: int = 0
    turns: int = 1


def find_files(
    inputs: Iterable[str], output: Path, format: str | None, notify: Notify
) -> list[InputFile]:
    """The input files, each listed once, without the run's own shards."""
    names: list[str] = []
    for name in expand_patterns(inputs):
        if os.path.isdir(name):
            members = (
                member
                for member in files_in(Path(name))
                if not _is_own_shard(Path(name, member), output)
            )
            names += (
                os.path.join(name, member)
                for member in document_files(name, members, format, notify)
            )
        elif not os.path.isfile(name):
            exists = name == "-" or os.path.exists(name)
            problem = "A pipe cannot be read again to resume. Save it as a file."
            raise InputError(problem if exists else "There is no such file.", source=name)
        elif not _is_own_shard(Path(name), output):
            names.append(name)
    if not names:
        raise InputError("The input holds no file that can be read.")
    return [_hashed(Path(path)) for path in dict.fromkeys(map(os.path.abspath, names))]


def _is_own_shard(file: Path, output: Path) -> bool:
    return file.name.startswith("part-") and file.parent.resolve() == output.resolve()


def _hashed(path: Path) -> InputFile:
    digest = hashlib.sha256()
    try:
        for related in [path, *filter(Path.exists, map(path.with_name, companions(path.name)))]:
            with related.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    except PermissionError:
        return InputFile(str(path), 0, "")
    return InputFile(str(path), path.stat().st_size, digest.hexdigest())


def files_to_parts(files: Iterable[InputFile], *, first_number: int) -> Iterator[Part]:
    group: list[InputFile] = []
    size, number = 0, first_number
    for file in files:
        if group and size + file.size > _PART_BYTES:
            yield Part(number, tuple(group))
            group, size, number = [], 0, number + 1
        group.append(file)
        size += file.size
    if group:
        yield Part(number, tuple(group))


def parts_to_tasks(parts: Sequence[Part], workers: int) -> list[Task]:
    """A part is one task until little is left. Then it is shared, so the workers end together."""
    left = sum(part.size for part in parts)
    tasks: list[Task] = []
    for part in parts:
        share, left = part.size / (left or 1), left - part.size
        turns = min(workers, math.ceil(_TASKS_PER_WORKER * workers * share)) or 1
        tasks += (Task(part, turn, turns) for turn in range(turns))
    return tasks
