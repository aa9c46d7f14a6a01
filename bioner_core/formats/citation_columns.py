"""Which columns of a database's table hold a paper's ids, year, journal and authors."""

from collections.abc import Sequence

from bioner_core.formats.citations import (
    Citation,
    doi_addresses,
    find_doi,
    find_pmcid,
    find_pmid,
    find_year,
    split_authors,
    to_pmid,
)

# Each list is in order of preference, and spelt as `heading` gives it.
PMID_COLUMNS = ("pmid", "pubmedid", "medlinepmid", "idspmid")
_COLUMNS = {
    "pmid": PMID_COLUMNS,
    "pmcid": ("pmcid", "pmc", "idspmcid"),
    "doi": ("doi", "dois", "doilink"),
    "year": (
        *("year", "publicationyear", "pubyear", "publishedyear", "yearpublished"),
        *("publicationdate", "dateofpublication", "datepublished", "pubdate"),
    ),
    "journal": (
        *("journal", "journalbook", "journaltitle", "journalname", "sourcetitle"),
        *("publicationtitle", "containertitle", "periodicalfull", "secondarytitle", "publication"),
        *("primarylocationsourcedisplayname", "source"),
    ),
    "authors": (
        *("authors", "authornames", "author", "authorsprimary", "authorstring", "contributors"),
        *("authorshipsauthordisplayname", "firstauthors"),
    ),
    # These may hold a labelled id, as Zotero's “Extra” holds `PMID: 111`.
    "notes": ("extra", "accessionnumber", "an", "utuniquewosid", "ut", "url", "link"),
}
_WEB_OF_SCIENCE = {"pmid": "pm", "doi": "di", "year": "py", "journal": "so", "authors": "au"}


def find_citation_columns(headings: Sequence[str]) -> dict[str, list[int]]:
    """The columns for each part of a citation. Web of Science's tags count only beside `TI`."""
    found = {}
    for part, names in _COLUMNS.items():
        tag = _WEB_OF_SCIENCE.get(part) if "ti" in headings else None
        found[part] = [headings.index(name) for name in (*names, tag) if name and name in headings]
    # Alone, “source” is more likely to say where somebody got the text.
    if not found["year"] and not found["authors"]:
        found["journal"] = [column for column in found["journal"] if headings[column] != "source"]
    return found


def cells_to_citation(cells: Sequence[str], columns: dict[str, list[int]]) -> Citation:
    """A row's citation, from these columns. A missing value must be an empty cell by now."""
    filled = {
        part: [cells[column].strip() for column in places if cells[column].strip()]
        for part, places in columns.items()
    }
    notes = filled["notes"]
    return Citation(
        pmid=next(filter(None, map(to_pmid, filled["pmid"])), "") or find_pmid(notes),
        pmcid=find_pmcid([*filled["pmcid"], *notes]),
        doi=find_doi([*filled["doi"], *doi_addresses(notes)]),
        year=find_year(filled["year"]),
        journal="".join(filled["journal"][:1]),
        authors=split_authors("".join(filled["authors"][:1])),
    )
