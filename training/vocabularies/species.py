"""NCBI's taxa that biomedical texts are likely to name, with their common names and acronyms."""

import re
from collections.abc import Iterator

from bioner_core.linking.concepts import Concept
from training.vocabularies.sources import Sources, key_of, split_cell

RANKS = ("species", "subspecies", "genus", "family", "order", "class", "phylum", "superkingdom")
VIRUSES = "9"
# Bacteria, mammals, primates, rodents and viruses. NCBI's other divisions are too large to be kept
# whole: of them, a taxon is kept if it has a common name, or if MeSH has it, or has its
# genus while the older taxonomy has it too.
WHOLE_DIVISIONS = ("0", "2", "5", "6", VIRUSES)
NAMES = (
    *("scientific name", "equivalent name", "synonym", "genbank synonym", "anamorph"),
    *("genbank anamorph", "teleomorph", "common name", "genbank common name", "acronym"),
    "genbank acronym",
)
LOOSE_NAMES = ("includes", "blast name")
# A strain, an isolate, an unnamed species, or a name with its author.
UNWRITTEN = re.compile(
    r"\b(?:sp|str|cf|aff|strain|isolate|clone|uncultured|unclassified)\b|[(\"/:]"
)
BINOMIAL = re.compile(r"([A-Z])[a-z]+ ([a-z]+)")
ACRONYM_AFTER_VIRUS = re.compile(r"virus,? ([A-Z]{2,5}V)$")
MAX_NAME_CHARS, LONGEST_NUMBER = 50, re.compile(r"\d{3}")


def concepts(sources: Sources) -> list[Concept]:
    taxa, wanted, written, older = {}, set(), set(), set()
    for row in sources.records("ncbi-taxonomy-*.tsv"):
        number, name, common = row["tax_id"], row["scientific_name"], row["common_name"]
        taxa[number] = Concept(f"NCBITaxon:{number}", name, [common] if common else [])
        is_virus = row["division"] == VIRUSES and row["rank"] != "strain"
        if (row["rank"] in RANKS or is_virus or common) and _is_written(name):
            written.add(number)
            if common or row["division"] in WHOLE_DIVISIONS:
                wanted.add(number)
    for row in sources.records("animal-synonyms-*.tsv"):
        if (number := row["id"].removeprefix("NCBITaxon:")) in written:
            taxa[number].synonyms += [row["label"], *split_cell(row["synonyms"])]
            wanted.add(number)
    for number, name, kind in _older_names(sources):
        if (taxon := taxa.get(number)) and _is_written(name):
            (taxon.synonyms if kind in NAMES else taxon.related).append(name)
            # As in `human papillomavirus HPV`.
            taxon.related += ACRONYM_AFTER_VIRUS.findall(name)
            older.add(number)
            if number in written and "common" in kind:
                wanted.add(number)
    genera = set()
    for number, record in in_mesh(sources, taxa):
        taxon = taxa[number]
        wanted.add(number)
        taxon.related += [name for name in (record.name, *record.terms) if ", " not in name]
        if record.is_descriptor:
            genera.add(taxon.name.partition(" ")[0])
            # Papers write E. coli. Only the well-known get this: the rest would make it ambiguous.
            binomials = map(BINOMIAL.fullmatch, (taxon.name, record.name))
            taxon.related += [f"{name[1]}. {name[2]}" for name in binomials if name]
    wanted |= {
        number for number in written & older if taxa[number].name.partition(" ")[0] in genera
    }
    return [taxa[number] for number in wanted]


def in_mesh(sources: Sources, taxa: dict[str, Concept]):
    """The taxa that MeSH has a record for, with that record."""
    merged = {old.strip(): new.strip() for old, new, _ in sources.rows("merged.dmp", "|")}
    by_name = {name: number for number, taxon in taxa.items() for name in taxon.synonyms}
    by_name |= {taxon.name: number for number, taxon in taxa.items()}
    for record in sources.mesh:
        if record.is_under("B"):
            numbers = [current for old in record.taxa if (current := merged.get(old, old)) in taxa]
            named = [
                candidate
                for candidate in numbers
                if key_of(taxa[candidate].name) == key_of(record.name)
            ]
            if number := next(iter(named or numbers), by_name.get(record.name)):
                yield number, record


def _older_names(sources: Sources) -> Iterator[tuple[str, str, str]]:
    with sources.open("names.dmp") as lines:
        for line in lines:
            number, name, _, kind = line.removesuffix("\t|\n").split("\t|\t")
            if kind in NAMES or kind in LOOSE_NAMES:
                yield number, name, kind


def _is_written(name: str) -> bool:
    return len(name) <= MAX_NAME_CHARS and not (
        UNWRITTEN.search(name) or LONGEST_NUMBER.search(name)
    )
