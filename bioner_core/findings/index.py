"""An index that is ready for questions, and what it holds."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from bioner_core.databases import StorageError
from bioner_core.limits import Limits
from bioner_core.models.devices import usable_cores
from bioner_core.passages import SECTIONS
from bioner_core.text.plurals import counted

# DuckDB moves what does not fit to a folder beside the index.
_MEMORY = "700MB"
_ROWS_AT_ONCE = 2000


def connect(path: Path | None, *, read_only: bool = False) -> duckdb.DuckDBPyConnection:
    """With no path, the index is in memory. DuckDB is not to download extensions."""
    settings: dict[str, Any] = {
        "autoinstall_known_extensions": False,
        "autoload_known_extensions": False,
        "threads": min(4, usable_cores()),
    }
    settings |= {"memory_limit": _MEMORY} if path else {"temp_directory": ""}
    connection = duckdb.connect(str(path or ":memory:"), read_only=read_only, config=settings)
    connection.execute("SET enable_progress_bar = false")
    return connection


@contextmanager
def index_errors() -> Iterator[None]:
    try:
        yield
    except (duckdb.IOException, duckdb.OutOfMemoryException, duckdb.FatalException) as error:
        cause = str(error).splitlines()[0]
        raise StorageError(f"The index of findings cannot be used ({cause}).") from error


@dataclass(frozen=True, slots=True)
class Contents:
    """What there is to choose from, before any filter."""

    documents: int
    """Copies of one paper count once."""
    concepts: int
    types: list[str]
    """The commonest first."""
    usual_types: list[str]
    """The two whose pairs are shown first."""
    relations: list[str]
    """In plain words."""
    sections: list[str]
    years: list[int]
    """Those that some document has, in order."""
    notices: list[str]


class FindingsIndex:
    """It never changes, and any number of threads may ask it at once."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def close(self) -> None:
        self._connection.close()

    def stream(self, query: str, **values: Any) -> Iterator[tuple[Any, ...]]:
        """The query takes the values that it names, as `$name`."""
        named = {name: values[name] for name in re.findall(r"\$(\w+)", query)}
        with index_errors(), self._connection.cursor() as cursor:
            cursor.execute(query, named)
            while batch := cursor.fetchmany(_ROWS_AT_ONCE):
                yield from batch

    def rows(self, query: str, **values: Any) -> list[tuple[Any, ...]]:
        return list(self.stream(query, **values))

    def column(self, query: str, **values: Any) -> list[Any]:
        return [row[0] for row in self.stream(query, **values)]

    def value(self, query: str, **values: Any) -> Any:
        return next(iter(self.column(query, **values)), None)

    def contents(self) -> Contents:
        types = self.column(
            """SELECT type FROM mentions JOIN concepts USING (concept)
            GROUP BY type ORDER BY count(*) DESC, type"""
        )
        sections = self.column("SELECT DISTINCT section::TEXT FROM mentions")
        return Contents(
            documents=self.value("SELECT count(*) FROM papers"),
            concepts=self.value("SELECT count(*) FROM concepts"),
            types=types,
            usual_types=self._usual_types(),
            relations=self.column("SELECT DISTINCT words FROM relations ORDER BY words"),
            sections=[name for name in SECTIONS if name in sections],
            years=self.column("SELECT DISTINCT year FROM papers WHERE year NOT NULL ORDER BY year"),
            notices=list(self._notices()),
        )

    def _usual_types(self) -> list[str]:
        """Chemicals with diseases, or else the commonest two. Most species are only “patients”."""
        rows = self.rows(
            """SELECT a.type, b.type FROM links
            JOIN concepts a ON a.concept = first JOIN concepts b ON b.concept = second
            WHERE NOT is_negated GROUP BY a.type, b.type
            ORDER BY (a.type, b.type) = ('Chemical', 'Disease') DESC, 'Species' IN (a.type, b.type),
                a.type = b.type, count(*) DESC, a.type, b.type LIMIT 1"""
        )
        return list(rows[0]) if rows else []

    def _notices(self) -> Iterator[str]:
        yield from self.column("SELECT notice FROM notices")
        yield from dict.fromkeys(
            self.column("SELECT unnest(notices) FROM (FROM parts ORDER BY position)")
        )
        if untagged := self.value("SELECT sum(untagged) FROM parts"):
            yield f"Left out: {counted(untagged, 'document')} that no model has tagged yet."
        if copied := self.value("SELECT count(*) FROM documents WHERE copy = 2"):
            yield (
                f"Counted once: {counted(copied, 'paper')} with several copies, "
                "such as a PDF and its abstract."
            )
        if unplaced := self.value("SELECT sum(unplaced_relations) FROM given_documents"):
            yield (
                f"Left out: {counted(unplaced, 'relation')} with an end that is not among "
                "the document's mentions."
            )
        if crowded := self.value("SELECT count(*) FROM crowded_sentences"):
            yield (
                f"Not counted as shared: {counted(crowded, 'sentence')} whose concepts make more "
                f"than {Limits.from_environment().sentence_pairs:,} pairs."
            )
