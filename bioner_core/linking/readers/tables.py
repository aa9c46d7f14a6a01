"""A table of ids, names and synonyms: CTD's, or a user's own CSV or spreadsheet."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from bioner_core.formats.csv_table import csv_rows
from bioner_core.formats.source import Source
from bioner_core.formats.table_rows import Row, typed_id
from bioner_core.linking.concepts import About, Concept
from bioner_core.linking.readers import ncbi

# CTD's header is the last of some thirty lines of comment.
_ROWS_ABOVE_HEADER = 60
_HEADINGS = {
    "parents": r"parents?(ids?)?",
    "other_ids": r"(alt|alternat\w+|other)\w*ids?|xrefs?|casrn",
    "synonyms": r"\w*(synonyms?|alias(es)?|abbreviations?|(other|alt\w*)names?)\d*",
    "definition": r"definition|description",
    "id": r"(?!parent)\w*(id|identifier|code|curie|accession)|cui",
    "name": r"\w*(name|label|term|symbol)",
}
_CTD_TYPES = {"diseaseid": "Disease", "chemicalid": "Chemical", "geneid": "Gene"}
_TAXON_HEADINGS = ("taxid", "taxonid", "taxonomyid")
_Columns = dict[str, list[int]]


def read_text(source: Source, about: About) -> Iterator[Concept]:
    rows = csv_rows(source, _columns, rows_above_header=_ROWS_ABOVE_HEADER)
    return _concepts(rows, source, about)


def read_workbook(source: Source, about: About) -> Iterator[Concept]:
    from bioner_core.formats.xlsx_table import read_sheets

    return read_sheets(source, _columns, lambda rows: _concepts(rows, source, about), "ids")


def _heading(cell: str) -> str:
    return re.sub(r"\(s\)|[\W_]", "", cell.lower())


def _columns(cells: list[str]) -> _Columns | None:
    """Each kind of column, with its indexes, best first. None unless this row is the header."""
    columns: _Columns = {}
    for index, heading in enumerate(map(_heading, cells)):
        if kind := next(
            (name for name, pattern in _HEADINGS.items() if re.fullmatch(pattern, heading)), None
        ):
            # A column that is called just that comes before a `parent name` or an `internal id`.
            indexes = columns.setdefault(kind, [])
            indexes.insert(0 if heading == kind else len(indexes), index)
    # Beside another id, a taxon's says only whose gene it is.
    columns.get("id", []).sort(key=lambda index: _heading(cells[index]) in _TAXON_HEADINGS)
    return columns if columns.keys() >= {"id", "name"} else None


def _concepts(rows: Iterable[Row], source: Source, about: About) -> Iterator[Concept]:
    filled = (row for row in rows if any(map(str.strip, row[1])))
    top = list(islice(filled, _ROWS_ABOVE_HEADER))
    for _, cells in top:
        if created := re.fullmatch(r"# Report created: (.+)", cells[0].strip()):
            about.version = created[1]
    header_indexes = (index for index, (_, cells) in enumerate(top) if _columns(cells))
    if (header_index := next(header_indexes, None)) is None:
        raise source.error(
            "No row names the columns “id” and “name”. Add that header, with “synonyms” if you "
            "have any. OBO, MeSH XML, CTD, gene_info and names.dmp are read too."
        )
    header = top[header_index][1]
    if ncbi.is_gene_header(header):
        # It has been through a spreadsheet or pandas, to cut it down.
        yield from ncbi.rows_to_genes(chain(top[header_index:], filled), source, about)
        return
    columns, is_ctd = _columns(header) or {}, header[0].startswith("#")
    if is_ctd and (kind := _CTD_TYPES.get(_heading(header[columns["id"][0]]))):
        about.types = [kind]
    concepts: dict[str, Concept] = {}
    for line, cells in chain(top[header_index + 1 :], filled):
        if cells == header or (is_ctd and cells[0].startswith("#")):
            continue
        if any(map(str.strip, cells[len(header) :])):
            raise source.error(
                "The row has more cells than the header. Put quotes round a cell that holds the "
                "separator, and part synonyms with |.",
                line,
            )
        # A row for each synonym is as common as a cell that holds them all.
        concept = _row_to_concept(cells, columns, "[|\n]" if is_ctd else "[|;\n]")
        known = concepts.setdefault(concept.id, concept)
        if not (concept.id and known.name):
            raise source.error(f"The row has no {'name' if concept.id else 'id'}.", line)
        if known is not concept:
            known.synonyms += filter(None, [concept.name, *concept.synonyms])
            known.other_ids += concept.other_ids
            known.definition = known.definition or concept.definition
    yield from concepts.values()


def _row_to_concept(cells: list[str], columns: _Columns, separator: str) -> Concept:
    def values(kind: str) -> list[str]:
        return [
            "".join(cells[column : column + 1]).strip() for column in columns.get(kind, [])
        ] or [""]

    def listed(kind: str) -> list[str]:
        parts = (part.strip() for cell in values(kind) for part in re.split(separator, cell))
        return list(filter(None, parts))

    return Concept(
        typed_id(values("id")[0]),
        values("name")[0],
        listed("synonyms"),
        definition=values("definition")[0],
        other_ids=listed("other_ids"),
        parents=listed("parents"),
    )
