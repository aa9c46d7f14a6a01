"""The columns of a table of mentions that say where in which paper each one was found."""

from collections.abc import Iterator
from typing import Any

from bioner_core.documents import Document
from bioner_core.formats.table_rows import cell_to_list, list_to_cell, typed_id
from bioner_core.text.places import Places, excerpt_range
from bioner_core.text.words import one_line

PLACE_COLUMNS = ("section", "page", "sentence")
CITATION_COLUMNS = {
    f"document_{key}": key for key in ("pmid", "pmcid", "doi", "year", "journal", "authors")
}
"""Each column's key in the document's `meta`."""


def place_cells(document: Document) -> Iterator[list[Any]]:
    """For each mention: its section, the page on which its passage starts, and its sentence."""
    places = Places(document)
    for mention in document.mentions or []:
        whole = places.sentences[places.sentence_at(mention.start)]
        start, end = excerpt_range(whole, mention.start, mention.start)
        sentence = one_line(document.text[start:end])
        sentence = f"{'… ' if start > whole[0] else ''}{sentence}{' …' if end < whole[1] else ''}"
        yield [places.section_at(mention.start), places.page_at(mention.start), sentence]


def citation_to_cells(document: Document) -> dict[str, str]:
    """By key of `meta`, for the values that read back as they are."""
    cells = {}
    for column, key in CITATION_COLUMNS.items():
        value = document.meta.get(key)
        cell = list_to_cell(list(map(str, value))) if isinstance(value, list) else value
        if isinstance(cell, str) and cells_to_citation_meta({column: cell}) == {key: value}:
            cells[key] = cell
    return cells


def cells_to_citation_meta(row: dict[str, str]) -> dict[str, Any]:
    return {
        key: cell_to_list(cell) if key == "authors" else typed_id(cell)
        for column, key in CITATION_COLUMNS.items()
        if (cell := row.get(column, "").strip())
    }
