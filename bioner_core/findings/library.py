"""Findings for programs and the command line."""

import os
import shutil
import weakref
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from bioner_core import paths
from bioner_core.entity_types import common_name
from bioner_core.errors import InputError, Notify, warn
from bioner_core.findings import tables
from bioner_core.findings.building import Collection, build_in_folder
from bioner_core.findings.counts import PairCount, count_concepts, count_pairs
from bioner_core.findings.filters import Filters
from bioner_core.findings.index import FindingsIndex
from bioner_core.findings.workbook import write_workbook
from bioner_core.formats.csv_table import write_rows
from bioner_core.progress import run_to_end
from bioner_core.text.section_choice import to_sections

if TYPE_CHECKING:
    import pandas as pd

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_ALL = 2**31
_OPTIONAL_COUNTS = ("Curated", "Imported", "Model", "Year", "Page")


def check_findings_file(target: Path) -> None:
    if target.suffix.lower() not in (".xlsx", *_SEPARATORS):
        raise InputError(f"{target} must end in .xlsx, or for the pairs alone in .csv or .tsv.")


class Findings:
    """The concepts and pairs of some documents. Each method takes the fields of `Filters`."""

    def __init__(self, collection: Collection, source: str, notify: Notify = warn) -> None:
        folder = Path(mkdtemp(prefix="bioner-findings-"))
        opened: list[FindingsIndex] = []
        self.close = weakref.finalize(self, _remove, opened, folder)
        self._index = run_to_end(build_in_folder(collection, folder))
        opened.append(self._index)
        self._source, self._notify = source, notify
        self.contents = self._index.contents()
        for notice in self.contents.notices:
            notify(notice)

    def concepts(self, **filters: Any) -> "pd.DataFrame":
        counts = count_concepts(self._index, self._checked(filters), limit=_ALL).concepts
        return _dataframe(tables.CONCEPT_COLUMNS, map(tables.concept_row, counts))

    def pairs(self, *, limit: int = _ALL, **filters: Any) -> "pd.DataFrame":
        pairs = count_pairs(self._index, self._checked(filters), limit=limit).pairs
        return _dataframe(tables.PAIR_COLUMNS, _pair_rows(pairs))

    def evidence(self, **filters: Any) -> "pd.DataFrame":
        checked = self._checked(filters)
        pairs = count_pairs(self._index, checked, limit=_ALL).pairs
        lines, _ = tables.evidence_lines(self._index, checked, pairs)
        return _dataframe(tables.EVIDENCE_COLUMNS, tables.evidence_rows(self._index, pairs, lines))

    def write(self, target: str | os.PathLike[str], **filters: Any) -> None:
        """A workbook, or the pairs alone if the name ends in `.csv` or `.tsv`."""
        check_findings_file(path := Path(target))
        checked = self._checked(filters)
        with paths.writing_whole(path) as output:
            if separator := _SEPARATORS.get(path.suffix.lower()):
                rows = _pair_rows(count_pairs(self._index, checked, limit=_ALL).pairs)
                plain = (list(map(tables.plain_cell, row)) for row in rows)
                write_rows(list(tables.PAIR_COLUMNS), plain, output, separator)
            else:
                for notice in run_to_end(
                    write_workbook(self._index, checked, output, self._source)
                ):
                    self._notify(notice)

    def _checked(self, given: dict[str, Any]) -> Filters:
        """A type or a relation that the documents lack is more likely a slip than a question."""
        if unknown := given.keys() - Filters.model_fields.keys():
            known = ", ".join(Filters.model_fields)
            raise InputError(f"There is no filter “{min(unknown)}”. Choose from {known}.")
        types = given.get("types") or ()
        types = [
            _one_of(common_name(name), self.contents.types, "type")
            for name in ([types] if isinstance(types, str) else types)
        ]
        if len(types) > 2:
            raise InputError("A pair has two ends, so give at most two types.")
        relation = given.get("relation") and _one_of(
            given["relation"], self.contents.relations, "relation"
        )
        sections = to_sections(given.get("sections"))
        try:
            return Filters.model_validate(
                given | {"types": types, "relation": relation or "", "sections": sections}
            )
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0]).replace("_", " ")
            raise InputError(
                f"The {name} cannot be {problem['input']!r}. {problem['msg']}."
            ) from None


def _one_of(name: str, choices: Sequence[str], noun: str) -> str:
    for choice in [name] if name in choices else choices:
        if choice.casefold() == name.strip().casefold():
            return choice
    listed = ", ".join(f"“{choice}”" for choice in choices) or "none"
    raise InputError(f"The documents have no {noun} “{name}”. They have {listed}.")


def _pair_rows(pairs: Iterable[PairCount]) -> Iterable[list[Any]]:
    return (row for pair in pairs for _, row in tables.pair_rows(pair))


def _dataframe(columns: Sequence[str], rows: Iterable[list[Any]]) -> "pd.DataFrame":
    import pandas as pd

    cells = [list(map(tables.plain_cell, row)) for row in rows]
    table = pd.DataFrame(cells, columns=list(columns))
    # A count that some rows lack would otherwise become a float.
    return table.astype({name: "Int64" for name in _OPTIONAL_COUNTS if name in columns})


def _remove(opened: list[FindingsIndex], folder: Path) -> None:
    for index in opened:
        index.close()
    shutil.rmtree(folder, ignore_errors=True)
