"""What CSV and Excel files share: a row a document, or a row a mention.

Exports have a row for each mention. The document's text stands once, on its first row.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

from bioner_core.documents import Document, Mention
from bioner_core.errors import InputError
from bioner_core.formats.json_records import to_offset, to_score
from bioner_core.formats.losses import Losses
from bioner_core.formats.sections import abstract_to_document
from bioner_core.formats.source import Source

COLUMNS = [
    *("document_id", "start", "end", "text", "type", "score", "concept_ids"),
    *("mention_id", "fragments", "labelled", "document_text"),
]
ROWS_ABOVE_HEADER = 30
Row = tuple[int, list[str]]
"""A row's number and its cells."""
HeaderFinder = Callable[[list[str]], Sized | None]
"""Gives the columns that it knows, if the cells are a header."""

_NAMES = {
    "document_id": ("document_id", "doc_id", "pmid", "pubmed_id", "id"),
    "text": ("text", "abstract", "abstract_text", "abstract_note", "sentence", "body", "content"),
    "title": ("title", "article_title"),
    "type": ("type", "entity_type", "label"),
}


def find_columns(cells: list[str]) -> dict[str, int] | None:
    """Where each known column is, if `cells` is a header."""
    names = [re.sub(r"[\s_-]+", "_", cell.strip().lower()) for cell in cells]
    columns = {}
    for column in [*COLUMNS, "title"]:
        if found := [name for name in _NAMES.get(column, (column,)) if name in names]:
            columns[column] = names.index(found[0])
    return columns if columns.keys() & {"text", "title", "document_text"} else None


def rows_to_documents(rows: Iterable[Row], source: Source) -> Iterator[Document]:
    filled = (row for row in rows if any(map(str.strip, row[1])))
    top = list(islice(filled, ROWS_ABOVE_HEADER))
    found = [find_columns(cells) or {} for _, cells in top]
    if not any(found):
        first = ", ".join(top[0][1])[:100] if top else ""
        raise source.error(
            "No column is named “text”, “abstract” or “title”. "
            f"Add a header row with one of them. The first row is: {first}"
        )
    # A line above the header may begin with “Title”, too; the header is the fullest match.
    index = max(range(len(top)), key=lambda i: len(found[i]) if i < 5 or not any(found[:i]) else 0)
    (line, header), columns = top[index], found[index]
    for column in columns.values():
        if [cell.strip().lower() for cell in header].count(header[column].strip().lower()) > 1:
            raise source.error(f"Two columns are named “{header[column]}”. Rename one.", line)
    body = (row for row in chain(top[index + 1 :], filled) if row[1] != header)
    if columns.keys() >= {"start", "end", "type"}:
        return _from_mention_rows(body, columns, source)
    return _from_document_rows(body, header, columns, source)


def _named(cells: list[str], columns: dict[str, int]) -> dict[str, str]:
    return {name: cells[index] if index < len(cells) else "" for name, index in columns.items()}


def typed_id(cell: str) -> str:
    """A spreadsheet that holds ids as numbers may save 17 as `17.0`."""
    return re.sub(r"^(\d+)[.,]0+$", r"\1", cell.strip())


def _from_document_rows(
    rows: Iterable[Row], header: list[str], columns: dict[str, int], source: Source
) -> Iterator[Document]:
    columns = {k: v for k, v in columns.items() if k in ("document_id", "title", "text")} | (
        {"text": columns["document_text"]} if "document_text" in columns else {}
    )
    for line, cells in rows:
        if any(map(str.strip, cells[len(header) :])):
            with source.one_document(line):
                raise InputError(
                    f"The row has {len(cells)} cells, and the header {len(header)}. "
                    "Put quotes round a text that holds the separator."
                )
            continue
        row = _named(cells, columns)
        meta = {
            name.strip() or f"column {index + 1}": cell
            for index, (name, cell) in enumerate(zip(header, cells, strict=False))
            if cell.strip() and index not in columns.values()
        }
        title, text = row.get("title", ""), row.get("text", "")
        document = abstract_to_document(typed_id(row.get("document_id", "")), title, text, meta)
        if not document.text.strip():
            source.notice("The row has no text. It is kept, as an empty document.", line)
        yield document if "title" in columns else replace(document, passages=[])


@dataclass
class _Group:
    id: str
    text: str | None = None
    labelled: bool = True
    rows: list[tuple[int, dict[str, str]]] = field(default_factory=list)


def _from_mention_rows(
    rows: Iterable[Row], columns: dict[str, int], source: Source
) -> Iterator[Document]:
    """Rows may have been sorted, so they are grouped by document id before any is used."""
    if "document_text" not in columns and "text" in columns:
        columns["document_text"] = columns.pop("text")
    groups: list[_Group] = []
    latest: dict[str, _Group] = {}
    for line, cells in rows:
        row = _named(cells, columns)
        name, text = typed_id(row.get("document_id", "")), row.get("document_text", "")
        group = latest.get(name)
        states_document = bool(text or row.get("labelled"))
        repeats = group and group.text == text and not row.get("labelled")
        if group is None or (states_document and group.text is not None and not repeats):
            groups.append(group := _Group(name))
            latest[name] = group
        if states_document:
            group.text, group.labelled = text, row.get("labelled", "").strip().lower() != "no"
        if any(row[column].strip() for column in ("start", "end", "type")):
            group.rows.append((line, row))
    for group in groups:
        if group.text is None and not group.rows:
            source.notice(f"The row “{group.id[:60]}” has no text and no mention, and is passed.")
            continue
        document = Document(group.text or "", id=group.id)
        mentions = []
        for line, row in group.rows:
            with source.at(line):
                if group.text is None:
                    raise InputError(f"No row gives the “document_text” of document {group.id}.")
                mentions.append(mention := _mention(row))
                document.check(mention)
                source.check_quotation(document.text, mention, line)
        yield replace(document, mentions=mentions if mentions or group.labelled else None)


def _mention(row: dict[str, str]) -> Mention:
    score = row.get("score", "").strip()
    return Mention(
        to_offset(row["start"], "start"),
        to_offset(row["end"], "end"),
        row["type"].strip(),
        text=row.get("text", ""),
        id=typed_id(row.get("mention_id", "")),
        score=to_score(score) if score else None,
        concept_ids=_concept_ids(row.get("concept_ids", "")),
        fragments=[
            (int(a), int(b)) for a, b in re.findall(r"(\d+) (\d+)", row.get("fragments", ""))
        ],
    )


def _concept_ids(cell: str) -> list[str]:
    if re.fullmatch(r'\["(?:[^"\\]|\\["\\nrt])*"(?:, "(?:[^"\\]|\\["\\nrt])*")*\]', cell):
        return list(json.loads(cell, strict=False))
    return [typed_id(part) for part in cell.split(";") if part.strip()]


def document_to_rows(document: Document, losses: Losses) -> list[list[Any]]:
    if typed_id(document.id) != document.id:
        losses.add("spaces or a final “.0” in a document id", document.id)
    rows = [
        [document.id, *_mention_cells(mention), None, None] for mention in document.mentions or []
    ]
    rows = rows or [[document.id, *[None] * (len(COLUMNS) - 1)]]
    rows[0][-2:] = ["no" if document.mentions is None else "yes", document.text]
    return rows


def _mention_cells(mention: Mention) -> list[Any]:
    ids = "; ".join(mention.concept_ids)
    if _concept_ids(ids) != mention.concept_ids:
        ids = json.dumps(mention.concept_ids, ensure_ascii=False)
    fragments = ";".join(f"{start} {end}" for start, end in mention.fragments)
    return [
        *(mention.start, mention.end, mention.text, mention.type, mention.score),
        *(ids, mention.id, fragments),
    ]
