"""A run's output folder: its shards and report, and in `.run/` its plan, receipts and ids."""

import json
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import IO, Any, BinaryIO

from bioner_core.bulk.duplicate_papers import noted_duplicates
from bioner_core.bulk.job import Job
from bioner_core.bulk.parts import InputFile, Part, files_to_parts
from bioner_core.bulk.repeats import PartIds, repeats_notice
from bioner_core.errors import BionerError, Notify
from bioner_core.formats import NATIVE
from bioner_core.formats.listing import RUN_DUPLICATES, RUN_REPORT
from bioner_core.paths import remove_unfinished, replacing
from bioner_core.release import RELEASE
from bioner_core.text.plurals import counted

FORMAT_VERSION = 1
_PLAN = ".run/plan.json"
_SHARD = re.compile(rf"part-(\d+)-\d+\.(?:{'|'.join(NATIVE)})")
# What must not change within a run, and the words for it.
_FIXED = {
    "hashes": "model or selector, or other terms, vocabularies, sections, filters or --qualify",
    "types": "set of types",
    "input_format": "input format",
    "output_format": "output format",
    "shard_documents": "shard size",
}


@dataclass
class Receipt:
    """The record of what reading a part gave.

    A shard has a receipt only if tagging left documents out, and it counts those as negative.
    """

    documents: int = 0
    shards: int = 0
    failures: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    barren_files: list[str] = field(default_factory=list)
    """The files that gave no document."""


@dataclass(frozen=True)
class RunSummary:
    """Counts for the whole folder, with what earlier runs wrote there."""

    documents: int
    shards: int
    failures: int
    """Documents and files that were not tagged. The report lists them."""
    warnings: int
    report: Path


class RunFolder:
    def __init__(self, job: Job) -> None:
        self._job, self.path = job, Path(job.output)
        self.plan_file = self.path / _PLAN
        self._records = self.plan_file.parent

    @contextmanager
    def held(self) -> Iterator[None]:
        """Lock the folder, so that only one run writes to it at a time."""
        # It is slow to import, and every command loads this module.
        from filelock import FileLock, Timeout

        if self.path.is_file():
            raise BionerError(f"{self.path} is a file. Name a folder for the shards.")
        if not self.plan_file.exists() and any(
            any(self.path.glob(f"*.{suffix}")) for suffix in NATIVE
        ):
            raise BionerError(
                f"{self.path} has files that would pass for shards. Name a new or empty folder."
            )
        self._records.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._records / "lock").acquire(blocking=False)
        except Timeout:
            raise BionerError(f"Another run is writing to {self.path}.") from None
        with lock:
            yield
            remove_unfinished(self.path)
            remove_unfinished(self._records)

    def plan(self, files: Sequence[InputFile], notify: Notify) -> list[Part]:
        """Earlier parts keep their numbers, and new files follow. What is outdated is deleted."""
        job, given = json.loads(json.dumps(asdict(self._job))), {file.path: file for file in files}
        plan = {"format_version": FORMAT_VERSION, "release": RELEASE}
        plan |= {key: job[key] for key in (*_FIXED, "limits")}
        earlier, parts = self._earlier_plan(plan), []
        # Other limits, or another release's readers, may admit other documents.
        reads_alike = all(earlier[key] == plan[key] for key in ("limits", "release"))
        shard_counts, outdated = self.shard_counts(), []
        for number, stored in enumerate(earlier.get("parts", [])):
            old = [InputFile(**file) for file in stored]
            part = Part(number, tuple(given.pop(file.path) for file in old if file.path in given))
            parts.append(part)
            receipt = self._receipt_if_finished(part, shard_counts)
            now = {file.path: file for file in part.files}
            changed = [file.path for file in old if now.get(file.path) != file]
            for path in changed:
                if path in now:
                    notify(f"{path} has changed, so it is tagged again.")
                else:
                    self._check_was_barren(path, receipt)
                    notify(f"{path} gave no document, and is gone. It is taken out of the report.")
            if changed or not (reads_alike or (receipt and not receipt.failures)):
                outdated.append(part)
        # Only now, so that a refusal has deleted nothing.
        for part in outdated:
            self._delete_part(part)
        parts += files_to_parts(given.values(), first_number=len(parts))
        _write_json(
            plan | {"parts": [list(map(asdict, part.files)) for part in parts]}, self.plan_file
        )
        return parts

    def _earlier_plan(self, plan: dict[str, Any]) -> dict[str, Any]:
        """The plan of the run to resume, or else `plan`. A run with other options is refused."""
        # An earlier run that wrote nothing, perhaps for a mistake in its command, is ignored.
        if not self.plan_file.exists() or not self.shard_counts():
            for record in self._records.glob("part-*"):
                record.unlink()
            return plan
        earlier: dict[str, Any] = _read_json(self.plan_file)
        if earlier["format_version"] > FORMAT_VERSION:
            raise BionerError(f"A newer BioNER Workbench began {self.path}. Upgrade to go on.")
        for key, words in _FIXED.items():
            if earlier[key] != plan[key]:
                raise BionerError(
                    f"{self.path} holds a run with another {words}. "
                    "Give the same options to go on, or name another folder."
                )
        return earlier

    def _check_was_barren(self, path: str, receipt: Receipt | None) -> None:
        """An input may be missing only if it gave no document. Otherwise another run was meant."""
        if os.path.exists(path) or not (receipt and path in receipt.barren_files):
            raise BionerError(
                f"{self.path} holds a run on {path}, which is not among the inputs. "
                "Give the same inputs to go on, or name another folder."
            )

    def _delete_part(self, part: Part) -> None:
        for folder in (self._records, self.path):
            for path in folder.glob(f"{_name(part)}[-.]*"):
                path.unlink()

    def shard(self, part: Part, index: int) -> Path:
        return self.path / f"{_name(part, index)}.{self._job.output_format}"

    def save_receipt(self, receipt: Receipt, part: Part, index: int | None = None) -> None:
        path = self._records / f"{_name(part, index)}.json"
        if index is None or receipt.failures:
            _write_json(asdict(receipt), path)
        else:
            path.unlink(missing_ok=True)

    def save_ids(self, ids: PartIds, part: Part) -> None:
        with durably(self._records / f"{_name(part)}.ids") as file:
            file.write(ids.to_bytes())

    def save_papers(self, papers: IO[bytes], part: Part) -> None:
        papers.seek(0)
        with durably(self._records / f"{_name(part)}.papers") as file:
            shutil.copyfileobj(papers, file)

    def list_duplicates(self) -> str | None:
        """Writes their list if there are any, and returns a notice of it."""
        listing, count = self.path / RUN_DUPLICATES, 0
        with durably(listing) as file:
            for duplicate in noted_duplicates(sorted(self._records.glob("part-*.papers"))):
                count += 1
                file.write(_log_line(str(duplicate)))
        if not count:
            listing.unlink()
            return None
        papers = counted(count, "duplicate paper")
        return f"The input has {papers}, and every copy is tagged. See {listing}"

    def repeats_notice(self) -> str | None:
        return repeats_notice(list(self._records.glob("part-*.ids")))

    def shard_counts(self) -> Counter[int]:
        """By the part's number."""
        matches = map(_SHARD.fullmatch, os.listdir(self.path))
        return Counter(int(match[1]) for match in matches if match)

    def _receipt_if_finished(self, part: Part, shard_counts: Counter[int]) -> Receipt | None:
        path = self._records / f"{_name(part)}.json"
        receipt = Receipt(**_read_json(path)) if path.exists() else None
        return receipt if receipt and shard_counts[part.number] >= receipt.shards else None

    def unfinished(self, parts: Sequence[Part]) -> list[Part]:
        shard_counts = self.shard_counts()
        return [part for part in parts if not self._receipt_if_finished(part, shard_counts)]

    def write_report(self, warnings: Sequence[str]) -> RunSummary:
        receipts = [
            Receipt(**_read_json(path)) for path in sorted(self._records.glob("part-*.json"))
        ]
        failures = [failure for receipt in receipts for failure in receipt.failures]
        warnings = [*warnings, *(warning for receipt in receipts for warning in receipt.warnings)]
        lines = [f"Not tagged: {failure}" for failure in failures] + [
            f"Warning: {warning}" for warning in warnings
        ]
        with durably(report := self.path / RUN_REPORT) as file:
            for line in lines:
                file.write(_log_line(line))
        documents = sum(receipt.documents for receipt in receipts)
        shards = self.shard_counts().total()
        return RunSummary(documents, shards, len(failures), len(warnings), report)


def earlier_shard_size(output: Path) -> int | None:
    has_begun = (output / _PLAN).is_file() and any(output.glob("part-*"))
    return _read_json(output / _PLAN).get("shard_documents") if has_begun else None


@contextmanager
def durably(path: Path) -> Iterator[BinaryIO]:
    """The file appears whole or not at all, even if the power fails."""
    with replacing(path) as temporary, temporary.open("wb") as file:
        yield file
        file.flush()
        os.fsync(file.fileno())


def _log_line(message: str) -> bytes:
    return " ".join(message.splitlines()).encode(errors="backslashreplace") + b"\n"


def _name(part: Part, index: int | None = None) -> str:
    return f"part-{part.number:06d}" + ("" if index is None else f"-{index:06d}")


def _write_json(record: dict[str, Any], path: Path) -> None:
    with durably(path) as file:
        file.write(json.dumps(record).encode())


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        raise BionerError(f"{path} is damaged, so the run cannot go on in this folder.") from None
