"""A table with a row for each mention, as exports are. A document is stated on its first row."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from bioner_core.documents import CURATION, Document, Mention, Relation
from bioner_core.formats.json_records import to_offset, to_score
from bioner_core.formats.losses import Losses
from bioner_core.formats.source import Source
from bioner_core.formats.table_rows import Row, cell_to_list, list_to_cell, named_cells, typed_id

_MENTION_COLUMNS = [
    *("start", "end", "text", "type", "score", "concept_ids", "mention_id", "fragments"),
    "curation",
]
# The text comes last, because in Excel a long one runs on into the cells to its right.
_DOCUMENT_COLUMNS = ["labelled", "labelled_types", "document_curation", "document_text"]
MENTION_COLUMNS = ["document_id", *_MENTION_COLUMNS, *_DOCUMENT_COLUMNS]


@dataclass
class _Group:
    id: str
    statement: dict[str, str] | None = None
    """The row that gives the document's text."""
    rows: list[tuple[int, dict[str, str]]] = field(default_factory=list)


def mention_rows_to_documents(
    rows: Iterable[Row], columns: dict[str, int], source: Source
) -> Iterator[Document]:
    if "document_text" not in columns and "text" in columns:
        columns["document_text"] = columns.pop("text")
    for group in _groups(rows, columns):
        if group.statement or group.rows:
            yield _document(group, source)
        else:
            source.notice(f"The row “{group.id[:60]}” has no text and no mention, and is passed.")


def _groups(rows: Iterable[Row], columns: dict[str, int]) -> list[_Group]:
    """Rows may have been sorted, so they are grouped by document id before any is used."""
    groups: list[_Group] = []
    latest: dict[str, _Group] = {}
    for line, cells in rows:
        row = dict.fromkeys(MENTION_COLUMNS, "") | named_cells(cells, columns)
        document_id = typed_id(row["document_id"])
        group = latest.get(document_id)
        states_document = bool(row["document_text"] or row["labelled"])
        if group is None or (states_document and _states_another(row, group)):
            groups.append(group := _Group(document_id))
            latest[document_id] = group
        if states_document:
            group.statement = group.statement or row
        if any(row[column].strip() for column in ("start", "end", "type")):
            group.rows.append((line, row))
    return groups


def _states_another(row: dict[str, str], group: _Group) -> bool:
    """Other tools repeat the text on every row. Our exports fill `labelled` once a document."""
    if group.statement is None:
        return False
    return bool(row["labelled"]) or row["document_text"] != group.statement["document_text"]


def _document(group: _Group, source: Source) -> Document:
    if (statement := group.statement) is None:
        raise source.error(
            f"No row gives the “document_text” of document {group.id}.", group.rows[0][0]
        )
    document = Document(statement["document_text"], id=group.id)
    mentions = []
    for line, row in group.rows:
        with source.at(line):
            mentions.append(mention := _mention(row))
            document.check(mention)
            source.check_quotation(document.text, mention, line)
    is_labelled = bool(mentions) or statement["labelled"].strip().lower() != "no"
    types = statement["labelled_types"].strip()
    return replace(
        document,
        mentions=mentions if is_labelled else None,
        labelled_types=cell_to_list(types) if types else None,
        meta=cell_to_curation(statement["document_curation"]),
    )


def _mention(row: dict[str, str]) -> Mention:
    score = row["score"].strip()
    return Mention(
        to_offset(row["start"], "start"),
        to_offset(row["end"], "end"),
        row["type"].strip(),
        text=row["text"],
        id=typed_id(row["mention_id"]),
        score=to_score(score) if score else None,
        concept_ids=cell_to_list(row["concept_ids"]),
        fragments=[(int(a), int(b)) for a, b in re.findall(r"(\d+) (\d+)", row["fragments"])],
        meta=cell_to_curation(row["curation"]),
    )


def cell_to_curation(cell: str) -> dict[str, Any]:
    """The `meta` that a cell of curation stands for."""
    return {CURATION: cell.strip().lower()} if cell.strip() else {}


def curation_to_cell(owner: Document | Mention | Relation, what: str, losses: Losses) -> str:
    """The one extra field that a table holds. The others of `what` ("mentions") are lost."""
    mark = owner.meta.get(CURATION)
    fits = isinstance(mark, str) and cell_to_curation(mark) == {CURATION: mark}
    losses.add_details(what, (key for key in owner.meta if not (fits and key == CURATION)))
    return str(mark) if fits else ""


def document_to_mention_rows(document: Document, losses: Losses) -> list[list[Any]]:
    if typed_id(document.id) != document.id:
        losses.add("spaces or a final “.0” in a document id", document.id)
    no_mention = [None] * len(_MENTION_COLUMNS)
    first, *others = [_mention_cells(m, losses) for m in document.mentions or []] or [no_mention]
    types = document.labelled_types
    statement = [
        "no" if document.mentions is None else "yes",
        None if types is None else list_to_cell(types) or "[]",
        curation_to_cell(document, "documents", losses),
        document.text,
    ]
    no_statement = [None] * len(statement)
    return [
        [document.id, *first, *statement],
        *([document.id, *cells, *no_statement] for cells in others),
    ]


def _mention_cells(mention: Mention, losses: Losses) -> list[Any]:
    fragments = ";".join(f"{start} {end}" for start, end in mention.fragments)
    return [
        *(mention.start, mention.end, mention.text, mention.type, mention.score),
        *(list_to_cell(mention.concept_ids), mention.id, fragments),
        curation_to_cell(mention, "mentions", losses),
    ]
