"""Documents as a pandas DataFrame, with a row for each mention or for each relation."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any, Literal

from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.evaluation.concept_relations import stated_evidence
from bioner_core.formats.paper_columns import PLACE_COLUMNS, place_cells
from bioner_core.formats.python_tables import IndexLabel
from bioner_core.formats.relation_rows import relation_ends

if TYPE_CHECKING:
    import pandas as pd

_MENTION_COLUMNS = [
    *("document", "start", "end", "text", "type", "score", "concept_ids", "concept_names"),
    *("negated", "uncertain", "attributes", *PLACE_COLUMNS, "id"),
]
_RELATION_COLUMNS = [
    *("document", "head_text", "type", "tail_text", "score"),
    *("head_type", "tail_type", "head", "tail", "evidence"),
]


def to_dataframe(
    documents: Document | Iterable[Document], rows: Literal["mentions", "relations"] = "mentions"
) -> "pd.DataFrame":
    """Its column `document` has the document's id, or its label in a tagged Series's index."""
    # Imported here, so that tagging does not pay for loading it.
    import pandas as pd

    if rows not in ("mentions", "relations"):
        raise InputError(f"The rows are “mentions” or “relations”, not {rows!r}.")
    rows_of = _mention_rows if rows == "mentions" else _relation_rows
    table = []
    for document in [documents] if isinstance(documents, Document) else documents:
        if not isinstance(document, Document):
            raise InputError("A table needs Documents, as `tag` and `read` give them.")
        label = document.id.label if isinstance(document.id, IndexLabel) else document.id
        table += [[label, *row] for row in rows_of(document)]
    columns = _MENTION_COLUMNS if rows == "mentions" else _RELATION_COLUMNS
    return pd.DataFrame(table, columns=columns).astype({"score": float})


def _mention_rows(document: Document) -> Iterator[list[Any]]:
    for mention, place in zip(document.mentions or [], place_cells(document), strict=True):
        names = {candidate.id: candidate.name for candidate in mention.candidates}
        yield [
            *(mention.start, mention.end, mention.text, mention.type, mention.score),
            list(mention.concept_ids),
            [names.get(concept_id, "") for concept_id in mention.concept_ids],
            *(mention.is_negated, mention.is_uncertain, dict(mention.attributes)),
            *(*place, mention.id),
        ]


def _relation_rows(document: Document) -> Iterator[list[Any]]:
    ends = relation_ends(document)
    for relation in document.relations:
        head_text, head_type = ends.get(relation.head, (relation.head, ""))
        tail_text, tail_type = ends.get(relation.tail, (relation.tail, ""))
        yield [
            *(head_text, relation.type, tail_text, relation.score),
            *(head_type, tail_type, relation.head, relation.tail),
            [document.text[start:end] for start, end in stated_evidence(relation)],
        ]
