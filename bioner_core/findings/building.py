"""Building an index from its parts. One that is kept on disk reads only the parts that changed."""

import hashlib
import json
import shutil
import time
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb
import pyarrow as pa

from bioner_core.documents import Document
from bioner_core.duplicates import DuplicateFinder, Paper
from bioner_core.errors import Notify
from bioner_core.findings import schema
from bioner_core.findings.concept_keys import ConceptKeys, FindIndex
from bioner_core.findings.document_rows import RowMaker
from bioner_core.findings.index import FindingsIndex, connect, index_errors
from bioner_core.limits import Limits
from bioner_core.passages import SECTIONS
from bioner_core.qualifying import RULES_VERSION
from bioner_core.release import RELEASE
from bioner_core.text.plurals import counted

Building = Generator[str, None, FindingsIndex]
"""Yields its progress, in words."""
_STEP_SECONDS = 0.5
_ABANDONED_SECONDS = 86_400
_MENTIONS_AT_ONCE = 50_000
_ROW_TABLES = ("documents", "sentences", "mentions", "relations")


@dataclass(frozen=True, slots=True)
class Part:
    """A file, or a project's document."""

    name: str
    stamp: str
    """It differs whenever the documents would."""
    read: Callable[[Notify], Iterable[Document]]


@dataclass(frozen=True, slots=True)
class Collection:
    parts: Sequence[Part]
    find_index: FindIndex
    """For the names of concepts."""
    relation_words: Mapping[str, str] = field(default_factory=dict)
    """A project's own wording, by relation type."""
    notices: Sequence[str] = ()
    """Of the whole collection. Each part may add its own as it is read."""


def build_in_memory(collection: Collection) -> Building:
    with index_errors():
        connection = connect(None)
        yield from _fill(connection, collection, None)
    return FindingsIndex(connection)


def build_in_folder(collection: Collection, folder: Path) -> Building:
    """A file is named by what it holds and never changes, so others can go on reading the last."""
    stamps = [(part.name, _stamp(part, collection)) for part in collection.parts]
    target = folder / f"{schema.FORMAT_VERSION}-{_digest([stamps, collection.notices])}.duckdb"
    folder.mkdir(parents=True, exist_ok=True)
    folder.touch()
    if index := _opened(target):
        return FindingsIndex(index)
    earlier_files = sorted(folder.glob(f"{schema.FORMAT_VERSION}-*.duckdb"), key=_modified)
    earlier = _opened(earlier_files[-1]) if earlier_files else None
    for abandoned in folder.glob("building-*"):
        if time.time() - _modified(abandoned) > _ABANDONED_SECONDS:
            shutil.rmtree(abandoned, ignore_errors=True)
    (workspace := folder / f"building-{uuid4().hex}").mkdir()
    try:
        with index_errors(), closing(connect(workspace / target.name)) as connection:
            yield from _fill(connection, collection, earlier)
        # On Windows it cannot replace an equal one that somebody has built and opened meanwhile.
        with suppress(PermissionError):
            (workspace / target.name).replace(target)
    finally:
        shutil.rmtree(workspace, ignore_errors=True)
        if earlier:
            earlier.close()
    with index_errors():
        built = FindingsIndex(connect(target, read_only=True))
    for outdated in folder.glob("*.duckdb"):
        if outdated != target:
            with suppress(OSError):
                outdated.unlink()
    return built


def _opened(path: Path) -> duckdb.DuckDBPyConnection | None:
    """None if it is missing or damaged, since it can be built again."""
    with suppress(duckdb.Error):
        if path.exists():
            connection = connect(path, read_only=True)
            connection.execute("SELECT count(*) FROM links")
            return connection
    return None


def _modified(path: Path) -> float:
    with suppress(FileNotFoundError):
        return path.stat().st_mtime
    return 0


def _stamp(part: Part, collection: Collection) -> str:
    max_pairs = Limits.from_environment().sentence_pairs
    settings = [RELEASE, RULES_VERSION, dict(collection.relation_words), max_pairs]
    return _digest([part.stamp, settings])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def _fill(
    connection: duckdb.DuckDBPyConnection,
    collection: Collection,
    earlier: duckdb.DuckDBPyConnection | None,
) -> Iterator[str]:
    connection.execute(schema.GIVEN_TABLES)
    stamps = {part.name: _stamp(part, collection) for part in collection.parts}
    kept = _copy_unchanged(earlier, connection, stamps) if earlier else {}
    keys = ConceptKeys(collection.find_index)
    maker = RowMaker(
        keys,
        collection.relation_words,
        first_document=_next_number(connection, "document"),
        first_sentence=_next_number(connection, "sentence"),
    )

    def store() -> None:
        rows = maker.take_rows()
        for name in _ROW_TABLES:
            _insert(connection, f"given_{name}", getattr(rows, name))
        _insert(connection, "given_concepts", keys.take_new_rows())

    part_rows, read, last_step = [], 0, time.monotonic()
    for position, part in enumerate(collection.parts):
        untagged, notices = kept.get(part.name, (0, []))
        for document in () if part.name in kept else part.read(notices.append):
            read += 1
            if document.mentions is None:
                untagged += 1
            else:
                maker.add(document, part.name)
            if len(maker.rows.mentions) + len(maker.rows.documents) >= _MENTIONS_AT_ONCE:
                store()
            if time.monotonic() - last_step > _STEP_SECONDS:
                yield f"Indexing: {counted(read, 'document')} so far"
                last_step = time.monotonic()
        part_rows.append((part.name, stamps[part.name], position, untagged, notices))
    store()
    _insert(connection, "parts", part_rows)
    _insert(connection, "notices", [(notice,) for notice in collection.notices])
    _insert(connection, "copies", list(_copies(connection).items()))
    sections = ", ".join(f"'{name}'" for name in SECTIONS)
    max_pairs = Limits.from_environment().sentence_pairs
    for statements in schema.DERIVATIONS:
        if time.monotonic() - last_step > _STEP_SECONDS:
            yield "Counting concepts and pairs"
            last_step = time.monotonic()
        connection.execute(statements.format(sections=sections, max_pairs=max_pairs))


def _copy_unchanged(
    earlier: duckdb.DuckDBPyConnection,
    connection: duckdb.DuckDBPyConnection,
    stamps: Mapping[str, str],
) -> dict[str, tuple[int, list[str]]]:
    """Copies their rows. Gives each such part's count of untagged documents, and its notices."""
    stored = earlier.execute("SELECT part, stamp, untagged, notices FROM parts").fetchall()
    kept = {
        part: (untagged, notices)
        for part, stamp, untagged, notices in stored
        if stamps.get(part) == stamp
    }
    earlier.register("kept", pa.table({"part": pa.array(list(kept), pa.string())}))
    documents = "SELECT document FROM given_documents SEMI JOIN kept USING (part)"
    conditions = {f"given_{name}": f"document IN ({documents})" for name in _ROW_TABLES}
    conditions["given_concepts"] = (
        f"key IN (SELECT key FROM given_mentions WHERE document IN ({documents}))"
    )
    for table, condition in conditions.items():
        distinct = "DISTINCT" if table == "given_concepts" else ""
        result = earlier.sql(f"SELECT {distinct} * FROM {table} WHERE {condition}")
        for batch in result.to_arrow_reader(_MENTIONS_AT_ONCE):
            _insert_arrow(connection, table, pa.Table.from_batches([batch]))
    return kept


def _next_number(connection: duckdb.DuckDBPyConnection, noun: str) -> int:
    query = f"SELECT coalesce(max({noun}) + 1, 0) FROM given_{noun}s"
    return int(connection.execute(query).fetchall()[0][0])


def _insert(
    connection: duckdb.DuckDBPyConnection, table: str, rows: Sequence[Sequence[Any]]
) -> None:
    if rows:
        columns = {f"c{n}": _array(cells) for n, cells in enumerate(zip(*rows, strict=True))}
        _insert_arrow(connection, table, pa.table(columns))


def _array(cells: Sequence[Any]) -> pa.Array:
    try:
        return pa.array(cells)
    except UnicodeEncodeError:
        return pa.array(list(map(_encodable, cells)))


def _encodable(cell: Any) -> Any:
    """Half of a surrogate pair becomes one question mark, so offsets still hold."""
    if isinstance(cell, list):
        return list(map(_encodable, cell))
    return cell.encode(errors="replace").decode() if isinstance(cell, str) else cell


def _insert_arrow(connection: duckdb.DuckDBPyConnection, table: str, rows: pa.Table) -> None:
    connection.register("new_rows", rows)
    connection.execute(f"INSERT INTO {table} SELECT * FROM new_rows")
    connection.unregister("new_rows")


def _copies(connection: duckdb.DuckDBPyConnection) -> dict[int, int]:
    """The first copy of each document that is a later one. Only those that share a key are read."""
    candidates = connection.execute(
        """WITH keyed AS (
            SELECT document, unnest(list_append(paper_keys, identity::TEXT)) AS key
            FROM given_documents
        )
        SELECT document, identity, paper FROM given_documents JOIN parts USING (part)
        WHERE document IN (SELECT document FROM keyed QUALIFY count(*) OVER (PARTITION BY key) > 1)
        ORDER BY position, document"""
    ).fetchall()
    finder, originals, by_identity = DuplicateFinder(), dict[int, int](), dict[int, int]()
    for document, identity, paper in candidates:
        fields = json.loads(paper)
        duplicate = finder.see(fields and Paper(*fields))
        earlier = by_identity.setdefault(identity, document)
        if earlier == document and duplicate:
            earlier = candidates[duplicate.original_position][0]
        if earlier != document:
            originals[document] = originals.get(earlier, earlier)
    return originals
