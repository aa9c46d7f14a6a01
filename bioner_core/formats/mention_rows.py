"""A table with a row for each mention, as exports are. A document's first row has its text."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from bioner_core.documents import CURATION, ConceptCandidate, Document, Mention, Relation
from bioner_core.errors import InputError
from bioner_core.formats.attributes import (
    attributes_to_cell,
    cell_to_attributes,
    cell_to_scores,
    lift_qualifier_fields,
    scores_to_cell,
)
from bioner_core.formats.json_records import to_offset, to_score
from bioner_core.formats.losses import Losses
from bioner_core.formats.paper_columns import (
    CITATION_COLUMNS,
    PLACE_COLUMNS,
    cells_to_citation_meta,
    citation_to_cells,
    place_cells,
)
from bioner_core.formats.source import Source
from bioner_core.formats.table_rows import (
    Row,
    cell_to_list,
    column_names,
    heading,
    list_to_cell,
    named_cells,
    typed_id,
)
from bioner_core.formats.text_columns import TextColumns, UnreadText, quoted

_MENTION_COLUMNS = [
    *("start", "end", "text", "type", "score"),
    *("concept_ids", "concept_names", "concept_scores"),
    *("attributes", "attribute_scores"),
    *PLACE_COLUMNS,
    *("mention_id", "fragments", "curation"),
]
# The text comes last, because in Excel a long one runs on into the cells to its right.
_DOCUMENT_COLUMNS = [
    *("labelled", "labelled_types", "unlabelled_ranges"),
    *("document_curation", *CITATION_COLUMNS, "document_text"),
]
MENTION_COLUMNS = ["document_id", *_MENTION_COLUMNS, *_DOCUMENT_COLUMNS]
_TYPE_HEADINGS = ("type", "entitytype", "label")
_IF_NO_OFFSETS = (
    " A table with “start”, “end” and “type” is read as a row for each mention. "
    "If its rows are documents, rename the column “start”."
)


class _Row(NamedTuple):
    line: int
    cells: dict[str, str]
    others: dict[str, str]
    """The filled cells of columns that are not ours."""


@dataclass
class _Group:
    """The rows of one document."""

    id: str
    document_row: dict[str, str] | None = None
    """The row that gives the document's text."""
    rows: list[_Row] = field(default_factory=list)


def find_mention_columns(header: Sequence[str]) -> dict[str, int] | None:
    """Where each column is, if the table has offsets, types and a text."""
    headings = list(map(heading, header))
    columns = {
        name: headings.index(heading(name)) for name in MENTION_COLUMNS if heading(name) in headings
    }
    if types := [headings.index(name) for name in _TYPE_HEADINGS if name in headings]:
        columns["type"] = types[0]
    if not columns.keys() >= CITATION_COLUMNS.keys():
        # Ours only repeat what the document said. Another tool's are the mention's own fields.
        columns = {name: place for name, place in columns.items() if name not in PLACE_COLUMNS}
    text_columns = TextColumns.of(header)
    if text_columns.ids:
        columns["document_id"] = text_columns.ids[0]
    if "document_text" not in columns and text_columns.sections:
        columns.pop("text", None)
        columns["document_text"] = list(text_columns.sections.values())[-1]
    return columns if columns.keys() >= {"start", "end", "type", "document_text"} else None


def mention_rows_to_documents(
    rows: Iterable[Row], header: Sequence[str], source: Source
) -> Iterator[Document]:
    unread, is_export = UnreadText(), "document_text" in header
    for group in _groups(_named_rows(rows, header, unread)):
        if group.document_row or group.rows:
            yield _document(group, source, advice="" if is_export else _IF_NO_OFFSETS)
        else:
            source.notice(f"The row “{group.id[:60]}” has no text and no mention, and is passed.")
    if unread:
        source.tell_once(f"Not read as a document's text: {quoted(unread.columns())}.")


def _named_rows(rows: Iterable[Row], header: Sequence[str], unread: UnreadText) -> Iterator[_Row]:
    """Each row's cells by the names of our columns, with any other filled cells apart."""
    columns = find_mention_columns(header) or {}
    known, names = set(columns.values()), column_names(header)
    for line, cells in rows:
        others = {
            names[column] if column < len(names) else f"column {column + 1}": cell
            for column, cell in enumerate(cells)
            if cell.strip() and column not in known
        }
        for name, cell in others.items():
            unread.see(name, cell)
        yield _Row(line, dict.fromkeys(MENTION_COLUMNS, "") | named_cells(cells, columns), others)


def _groups(rows: Iterable[_Row]) -> list[_Group]:
    """Rows may have been sorted, so they are grouped by document id before any is used."""
    groups: list[_Group] = []
    latest: dict[str, _Group] = {}
    for row in rows:
        cells = row.cells
        document_id = typed_id(cells["document_id"])
        group = latest.get(document_id)
        has_document = bool(cells["document_text"].strip() or cells["labelled"].strip())
        if group is None or (has_document and _starts_new_document(cells, group)):
            groups.append(group := _Group(document_id))
            latest[document_id] = group
        if has_document:
            group.document_row = group.document_row or cells
        if any(cells[column].strip() for column in ("start", "end", "type")):
            group.rows.append(row)
    return groups


def _starts_new_document(row: dict[str, str], group: _Group) -> bool:
    """Other tools repeat the text on every row. Our exports fill `labelled` once a document."""
    if group.document_row is None:
        return False
    return bool(row["labelled"]) or row["document_text"] != group.document_row["document_text"]


def _document(group: _Group, source: Source, advice: str) -> Document:
    """`advice` follows any error in a mention."""
    if (document_row := group.document_row) is None:
        raise source.error(
            f"No row gives the “document_text” of document “{group.id}”.", group.rows[0].line
        )
    document = Document(document_row["document_text"], id=group.id)
    mentions = []
    for line, cells, others in group.rows:
        try:
            mentions.append(mention := _mention(cells, others))
            document.check(mention)
        except InputError as error:
            raise source.error(error.problem + advice, line) from None
        source.check_quotation(document.text, mention, line)
    is_labelled = bool(mentions) or document_row["labelled"].strip().lower() != "no"
    types = document_row["labelled_types"].strip()
    with source.at(None, f"Document {group.id}"):
        return replace(
            document,
            mentions=mentions if is_labelled else None,
            labelled_types=cell_to_list(types) if types else None,
            unlabelled_ranges=_cell_to_ranges(document_row["unlabelled_ranges"]),
            meta=cells_to_citation_meta(document_row)
            | cell_to_curation(document_row["document_curation"]),
        )


def _cell_to_ranges(cell: str) -> list[tuple[int, int]]:
    return [(int(start), int(end)) for start, end in re.findall(r"(\d+) (\d+)", cell)]


def _ranges_to_cell(ranges: list[tuple[int, int]]) -> str:
    return ";".join(f"{start} {end}" for start, end in ranges)


def _mention(row: dict[str, str], others: dict[str, str]) -> Mention:
    score = row["score"].strip()
    attributes = cell_to_attributes(row["attributes"])
    mention = Mention(
        to_offset(row["start"], "start"),
        to_offset(row["end"], "end"),
        row["type"].strip(),
        text=row["text"],
        id=typed_id(row["mention_id"]),
        score=to_score(score) if score else None,
        concept_ids=cell_to_list(row["concept_ids"]),
        candidates=_scored_ids(row),
        fragments=_cell_to_ranges(row["fragments"]),
        attributes=attributes,
        attribute_scores=cell_to_scores(row["attribute_scores"], attributes),
        meta=others | cell_to_curation(row["curation"]),
    )
    return lift_qualifier_fields(mention)


def _scored_ids(row: dict[str, str]) -> list[ConceptCandidate]:
    """The scores tell a linker's guess from a decision. Names are not read, as ids get edited."""
    ids, scores = cell_to_list(row["concept_ids"]), cell_to_list(row["concept_scores"])
    if len(ids) != len(scores):
        # Somebody has added or removed an id, so the choice is theirs.
        return []
    pairs = zip(ids, scores, strict=True)
    return [
        ConceptCandidate(concept_id, "", to_score(score)) for concept_id, score in pairs if score
    ]


def cell_to_curation(cell: str) -> dict[str, Any]:
    """The `meta` that a cell of curation stands for."""
    return {CURATION: cell.strip().lower()} if cell.strip() else {}


def curation_to_cell(
    owner: Document | Mention | Relation, what: str, losses: Losses, kept: Collection[str] = ()
) -> str:
    """The curation status. Other keys of `meta` count as losses, unless `kept` in other columns.

    `what` names the owner's kind in the notice, such as "mentions".
    """
    status = owner.meta.get(CURATION)
    fits = isinstance(status, str) and cell_to_curation(status) == {CURATION: status}
    written = {*kept, CURATION} if fits else kept
    losses.add_details(what, (key for key in owner.meta if key not in written))
    return str(status) if fits else ""


def document_to_mention_rows(document: Document, losses: Losses) -> list[list[Any]]:
    if typed_id(document.id) != document.id:
        losses.add("spaces or a final “.0” in a document id", document.id)
    no_mention = [None] * len(_MENTION_COLUMNS)
    citation = citation_to_cells(document)
    placed = zip(document.mentions, place_cells(document), strict=True) if document.mentions else ()
    rows = [_mention_cells(mention, place, losses) for mention, place in placed]
    first, *others = rows or [no_mention]
    types = document.labelled_types
    document_cells = [
        "no" if document.mentions is None else "yes",
        None if types is None else list_to_cell(types) or "[]",
        _ranges_to_cell(document.unlabelled_ranges),
        curation_to_cell(document, "documents", losses, kept=citation),
        *map(citation.get, CITATION_COLUMNS.values()),
        document.text,
    ]
    no_document = [None] * len(document_cells)
    return [
        [document.id, *first, *document_cells],
        *([document.id, *cells, *no_document] for cells in others),
    ]


def _mention_cells(mention: Mention, place: list[Any], losses: Losses) -> list[Any]:
    fragments = _ranges_to_cell(mention.fragments)
    return [
        *(mention.start, mention.end, mention.text, mention.type, mention.score),
        *_concept_cells(mention),
        *(attributes_to_cell(mention.attributes), scores_to_cell(mention.attribute_scores)),
        *place,
        *(mention.id, fragments, curation_to_cell(mention, "mentions", losses)),
    ]


def _concept_cells(mention: Mention) -> list[Any]:
    """Its ids, with a name and a score for each, in the same order. One score stays a number."""
    candidates = {candidate.id: candidate for candidate in mention.candidates}
    concepts = [candidates.get(concept_id) for concept_id in mention.concept_ids]
    ids = list_to_cell(mention.concept_ids)
    if not any(concepts):
        return [ids, None, None]
    names = [concept.name if concept else "" for concept in concepts]
    names_cell = list_to_cell(names) if any(names) else None
    scores = [concept.score if concept else None for concept in concepts]
    if len(scores) == 1 or all(score is None for score in scores):
        return [ids, names_cell, scores[0]]
    listed = list_to_cell(["" if score is None else str(score) for score in scores])
    return [ids, names_cell, listed]
