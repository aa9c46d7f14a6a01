"""The columns of a table of mentions that say where in which paper each one was found."""

from bisect import bisect_right
from typing import Any

from bioner_core.documents import Document, Mention
from bioner_core.formats.table_rows import cell_to_list, list_to_cell, typed_id
from bioner_core.passages import section_of

PLACE_COLUMNS = ("section", "page")
CITATION_COLUMNS = {
    f"document_{key}": key for key in ("pmid", "pmcid", "doi", "year", "journal", "authors")
}
"""Each column's key in the document's `meta`."""


class Places:
    def __init__(self, document: Document) -> None:
        self._passages = sorted(document.passages, key=lambda passage: passage.start)

    def cells(self, mention: Mention) -> list[Any]:
        """The section of its passage, and the page on which that starts."""
        index = bisect_right(self._passages, mention.start, key=lambda passage: passage.start)
        if not index or self._passages[index - 1].end <= mention.start:
            return [None, None]
        passage = self._passages[index - 1]
        page = passage.meta.get("page")
        return [section_of(passage), page if isinstance(page, int) else None]


def citation_to_cells(document: Document) -> dict[str, str]:
    """By key of `meta`, for the values that read back as they are."""
    cells = {}
    for column, key in CITATION_COLUMNS.items():
        value = document.meta.get(key)
        cell = list_to_cell(list(map(str, value))) if isinstance(value, list) else value
        if isinstance(cell, str) and cells_to_citation({column: cell}) == {key: value}:
            cells[key] = cell
    return cells


def cells_to_citation(row: dict[str, str]) -> dict[str, Any]:
    return {
        key: cell_to_list(cell) if key == "authors" else typed_id(cell)
        for column, key in CITATION_COLUMNS.items()
        if (cell := row.get(column, "").strip())
    }
