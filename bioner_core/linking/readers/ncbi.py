"""NCBI's genes (`gene_info`) and species (`names.dmp`)."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from bioner_core.formats.source import Source
from bioner_core.formats.table_rows import Row
from bioner_core.linking.concepts import About, Concept
from bioner_core.linking.names import lexicon

_GENE_COLUMNS = ("tax_id", "geneid", "symbol", "synonyms", "description")
_HEADER_STARTS = ("#tax_id", "#format:")
_NOT_NAMES = ("authority", "type material")
_LOOSE_NAMES = ("includes", "in-part", "blast name")


def read_genes(source: Source, about: About) -> Iterator[Concept]:
    # Older files separate the header's names with spaces.
    rows = (
        (number, line.split() if line.lower().startswith(_HEADER_STARTS) else line.split("\t"))
        for number, line in source.lines()
    )
    return rows_to_genes(rows, source, about)


def is_gene_header(cells: list[str]) -> bool:
    return {*_gene_columns(cells)} >= {*_GENE_COLUMNS}


def _gene_columns(cells: list[str]) -> list[str]:
    columns = (re.sub(r"^#(format:)?\s*", "", cell.strip().lower()) for cell in cells)
    named = [re.sub(r"\s+", "_", column).replace("gene_id", "geneid") for column in columns]
    return named[1:] if cells[0].lower() == "#format:" else named


def rows_to_genes(rows: Iterable[Row], source: Source, about: About) -> Iterator[Concept]:
    about.types = ["Gene"]
    columns: list[str] = []
    for number, cells in rows:
        is_first = not columns and is_gene_header(cells)
        if is_first or cells[0].lower().startswith(_HEADER_STARTS):
            columns = _gene_columns(cells)
            if lacking := [name for name in _GENE_COLUMNS if name not in columns]:
                raise source.error(f"The header lacks {', '.join(lacking)}.", number)
        elif columns and any(map(str.strip, cells)) and not cells[0].startswith("#"):
            cells = ["" if cell == "-" else cell for cell in map(str.strip, cells)]
            row = dict(zip(columns, cells, strict=False))
            if not (row.keys() >= {*_GENE_COLUMNS} and row["geneid"].isdecimal()):
                raise source.error("The row is not a gene. The file may be cut off.", number)
            about.version = max(about.version, row.get("modification_date", ""))
            # NCBI's placeholder for a gene that has no record yet.
            if row["symbol"] != "NEWENTRY":
                yield _gene(row)


def _gene(row: dict[str, str]) -> Concept:
    def names(*columns: str) -> list[str]:
        listed = (name for column in columns for name in row.get(column, "").split("|"))
        return [name for name in dict.fromkeys(listed) if name not in ("", row["symbol"])]

    return Concept(
        f"NCBIGene:{row['geneid']}",
        row["symbol"],
        names("synonyms", "description", "full_name_from_nomenclature_authority"),
        names("other_designations", "locustag"),
        definition=row["description"],
        species=row["tax_id"],
    )


def read_species(source: Source, about: About) -> Iterator[Concept]:
    about.types = ["Species"]
    for taxon, rows in groupby(_name_rows(source), key=lambda row: row[0]):
        concept = Concept(f"NCBITaxon:{taxon}", "", list(lexicon()["species"].get(taxon, [])))
        for _, name, _, kind in rows:
            if kind == "scientific name":
                concept.name = name
                genus, _, epithet = name.partition(" ")
                # Papers write E. coli, which the file does not.
                if epithet.isalpha():
                    concept.related.append(f"{genus[0]}. {epithet}")
            elif kind not in _NOT_NAMES:
                (concept.related if kind in _LOOSE_NAMES else concept.synonyms).append(name)
        if concept.name or concept.synonyms:
            concept.name = concept.name or concept.synonyms.pop()
            yield concept


def _name_rows(source: Source) -> Iterator[list[str]]:
    """Each row of `names.dmp`: the taxon's id, a name, its unique form, and the name's class."""
    for number, line in source.lines():
        if line.strip():
            cells = [cell.strip() for cell in line.split("\t|")][:4]
            taxon, name, unique_name, name_class = cells if len(cells) == 4 else [""] * 4
            if not (taxon.isdecimal() and name and name_class):
                raise source.error(
                    "The row is not a taxon's name. The file may be cut off.", number
                )
            yield [taxon, name, unique_name, name_class.lower()]
