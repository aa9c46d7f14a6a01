"""A table with a row for each relation: a workbook's second sheet, or a CSV file of its own."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from bioner_core.documents import Document, Mention, Relation
from bioner_core.errors import InputError
from bioner_core.formats.json_records import to_score
from bioner_core.formats.losses import Losses
from bioner_core.formats.mention_rows import cell_to_curation, curation_to_cell
from bioner_core.formats.source import Source
from bioner_core.formats.table_rows import Row, heading, is_filled, named_cells, typed_id

# `head` and `tail` name the ends. Their texts and types are for people, and are not read back.
RELATION_COLUMNS = [
    *("document_id", "head_text", "type", "tail_text", "score"),
    *("head_type", "tail_type", "head", "tail", "curation"),
]
_NEEDED = ("document_id", "type", "head", "tail")


def document_to_relation_rows(document: Document, losses: Losses) -> list[list[Any]]:
    ends = relation_ends(document) if document.relations else {}
    rows = []
    for relation in document.relations:
        head_text, head_type = ends.get(relation.head, ("", ""))
        tail_text, tail_type = ends.get(relation.tail, ("", ""))
        rows.append(
            [
                *(document.id, head_text, relation.type, tail_text, relation.score),
                *(head_type, tail_type, relation.head, relation.tail),
                curation_to_cell(relation, "relations", losses),
            ]
        )
    return rows


def relation_ends(document: Document) -> dict[str, tuple[str, str]]:
    """The text and type for each mention id, and for each concept by its first mention."""
    mentions: list[Mention] = document.mentions or []
    by_concept = {
        concept_id: (mention.text, mention.type)
        for mention in reversed(mentions)
        for concept_id in mention.concept_ids or [mention.text]
    }
    return by_concept | {mention.id: (mention.text, mention.type) for mention in mentions}


def find_relation_columns(cells: list[str]) -> dict[str, int] | None:
    """Where each column is, if `cells` is the header of a table of relations."""
    headings = list(map(heading, cells))
    columns = {
        name: headings.index(heading(name))
        for name in RELATION_COLUMNS
        if heading(name) in headings
    }
    return columns if all(name in columns for name in _NEEDED) else None


def with_relation_rows(
    documents: Iterable[Document], rows: Iterable[Row], source: Source
) -> Iterator[Document]:
    """Give each document the relations that `rows`, with their header, hold for its id."""
    relations = _relations_by_document(rows, source)
    for document in documents:
        document_relations = relations.pop(document.id, None)
        yield replace(document, relations=document_relations) if document_relations else document
    for document_id in relations:
        source.notice(f"There is no document {document_id}, so its relations are left out.")


def _relations_by_document(rows: Iterable[Row], source: Source) -> dict[str, list[Relation]]:
    relations = defaultdict(list)
    columns: dict[str, int] = {}
    for line, cells in filter(is_filled, rows):
        if header := find_relation_columns(cells):
            columns = header
        elif columns:
            row = dict.fromkeys(RELATION_COLUMNS, "") | named_cells(cells, columns)
            with source.at(line, "In the sheet of relations"):
                relations[typed_id(row["document_id"])].append(_relation(row))
    return relations


def _relation(row: dict[str, str]) -> Relation:
    for name in ("type", "head", "tail"):
        if not row[name].strip():
            raise InputError(f"The row has no “{name}”.")
    score = row["score"].strip()
    return Relation(
        row["type"].strip(),
        typed_id(row["head"]),
        typed_id(row["tail"]),
        score=to_score(score) if score else None,
        meta=cell_to_curation(row["curation"]),
    )
