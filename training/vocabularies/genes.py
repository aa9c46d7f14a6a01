"""Human, mouse and fruit fly genes, by their numbers in NCBI Gene."""

import ast
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing

from bioner_core.linking.concepts import Concept
from training.vocabularies.sources import Sources, key_of, owners_of_names, split_cell

HUMAN, MOUSE, FLY = "9606", "10090", "7227"
NCBI_ID = "NCBI Gene ID(supplied by NCBI)"
MGI_ID = "Mouse genome database ID(supplied by MGI)"
UNIPROT_ID = "UniProt ID(supplied by UniProt)"
MESH_PROTEIN = re.compile(r"(\S+) protein(?:, (human|mouse))?")
PROTEIN_BRANCHES = ("D06.472.699", "D08.811", "D12")
MAX_NAME_CHARS = 60
# Names of clones, predictions and placeholders.
UNWRITTEN = re.compile(
    r"^(?:LOC\d+|Gm\d+|\w+Rik|[A-Z]{1,2}\d{5,}|(?:FLJ|MGC|DKFZp?|CG|CT)\w*\d{4,}\S*|RP\d+-\S+)$"
    r"|^(?:Dmel|BcDNA|anon-|l\(\d\)|CG\d+|RIKEN|EG:|BG:)|-P[A-Z]$|LOW QUALITY"
    r"|\b(?:uncharacterized|predicted gene|hypothetical|expressed sequence|cDNA|DNA segment)\b"
)
FIELD = re.compile(r"""(\w+)=('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|\d+)""")
MIN_PAPERS = 3


def concepts(sources: Sources) -> list[Concept]:
    genes, papers = _human(sources), papers_by_gene(sources)
    for row in _rows_of_2016(sources):
        names = [row["Symbol"], *split_cell(row["Aliases"], ", "), row["description"]]
        if (species := row["tax_id"]) != HUMAN:
            new = Concept(f"NCBIGene:{row['GeneID']}", row["Symbol"], species=species)
            genes.setdefault(new.id, new)
        if gene := genes.get(f"NCBIGene:{row['GeneID']}"):
            gene.synonyms += names
            gene.related += split_cell(row["other_designations"])
    for gene, name in _protein_names(sources, genes):
        gene.synonyms.append(name)
    for gene in genes.values():
        gene.related += [part for name in gene.synonyms for part in _parts_of(name)]
    for mouse, human in orthologues(sources, genes, papers):
        # The linker finds a gene's orthologues by its symbol, which differs for a few: Trp53.
        mouse.synonyms.append(human.name.capitalize())
        human.synonyms.append(mouse.name)
    kept = []
    for gene in genes.values():
        gene.synonyms, gene.related = (
            [name for name in names if len(name) <= MAX_NAME_CHARS and not UNWRITTEN.search(name)]
            for names in (gene.synonyms, gene.related)
        )
        if gene.species == HUMAN and papers[gene.id] < MIN_PAPERS:
            gene.synonyms, gene.related = [name for name in gene.synonyms if " " not in name], []
        if gene.synonyms or not UNWRITTEN.search(gene.name):
            kept.append(gene)
    return kept


def _human(sources: Sources) -> dict[str, Concept]:
    genes = {}
    for row in sources.records("hgnc_entries.tsv"):
        if row["Status"] == "Approved" and row[NCBI_ID]:
            symbols = split_cell(f"{row['Alias symbols']},{row['Previous symbols']}", ",")
            names = [row["Approved name"].strip('"'), *symbols]
            gene = Concept(f"NCBIGene:{row[NCBI_ID]}", row["Approved symbol"], names, species=HUMAN)
            genes[gene.id] = gene
    query = """SELECT gene_id, symbol, gene_name, gene_type, group_concat(alias_symbol, '|')
        FROM genes JOIN gene_info USING (_id) JOIN genetype USING (_id) JOIN alias USING (_id)
        GROUP BY _id"""
    for number, symbol, name, gene_type, aliases in _query(sources, query):
        if gene_type == "protein-coding":
            new = Concept(f"NCBIGene:{number}", symbol, species=HUMAN)
            genes.setdefault(new.id, new)
        if gene := genes.get(f"NCBIGene:{number}"):
            gene.synonyms += [name, *sorted(split_cell(aliases))]
    return genes


def _protein_names(sources: Sources, genes: dict[str, Concept]) -> Iterator[tuple[Concept, str]]:
    """What MeSH and FamPlex call a gene's protein, which NCBI's lists often lack: podocin."""
    by_symbol = {(gene.species, gene.name.casefold()): gene for gene in genes.values()}
    by_name = owners_of_names(gene for gene in genes.values() if gene.species == HUMAN)
    by_id = {}
    for row in sources.records("hgnc_entries.tsv"):
        if gene := genes.get(f"NCBIGene:{row[NCBI_ID]}"):
            by_id[row["HGNC ID"]] = gene
            for protein in split_cell(row[UNIPROT_ID], ","):
                by_id.setdefault(f"UP:{protein}", gene)
    mapped = {row[1]: by_id.get(f"{row[3]}:{row[4]}") for row in sources.rows("mesh_mappings.tsv")}
    for record in sources.mesh:
        gene = mapped.get(record.code)
        if not gene and record.is_descriptor and record.is_under(*PROTEIN_BRANCHES):
            # `Factor VIII` is also `Coagulation Factor VIII`, which is the full name of F8.
            keys = [key_of(name) for name in (record.name, *record.terms) if " " in name]
            owners = {owner.id: owner for key in keys for owner in by_name.get(key, [])}
            gene = owners.popitem()[1] if len(owners) == 1 and record.name[-1] != "s" else None
        if not gene and (named := MESH_PROTEIN.fullmatch(record.name)):
            gene = by_symbol.get((MOUSE if named[2] == "mouse" else HUMAN, named[1].casefold()))
        for name in (record.name, *record.terms) if gene else ():
            plain = re.sub(r"(?: protein)?(?:, (?:human|mouse))?$", "", name)
            if ", " not in plain:
                yield gene, plain
    for text, source, code, *_ in sources.rows("grounding_map.csv", ","):
        if gene := by_id.get(f"{source}:{code}"):
            yield gene, text


def _parts_of(name: str) -> list[str]:
    """Names hold older ones: `NPHS2 stomatin family member, podocin`, `sialophorin (CD43)`."""
    without_brackets = re.sub(r" \([^()]*\)", "", name)
    last = re.fullmatch(r".+, ([a-z]{5,}in)", without_brackets)
    return [without_brackets, *(last.groups() if last else ())]


def papers_by_gene(sources: Sources) -> Counter[str]:
    """How many papers NCBI lists for each human gene."""
    query = "SELECT gene_id, count(*) FROM genes JOIN pubmed USING (_id) GROUP BY _id"
    return Counter({f"NCBIGene:{number}": count for number, count in _query(sources, query)})


def orthologues(
    sources: Sources, genes: dict[str, Concept], papers: Counter[str]
) -> list[tuple[Concept, Concept]]:
    """Each mouse gene with its human one; of several, with the one that has the most papers."""
    pairs = sorted(_listed_orthologues(sources, genes), key=lambda pair: papers[pair[1].id])
    return list({mouse.id: (mouse, human) for mouse, human in pairs}.values())


def _listed_orthologues(
    sources: Sources, genes: dict[str, Concept]
) -> Iterator[tuple[Concept, Concept]]:
    mice = {gene.name: gene for gene in genes.values() if gene.species == MOUSE}
    symbols = {
        f"MGI:{row['ID']}": [row["symbol"], *split_cell(row["synonyms"].replace(",", ";"), ";")]
        for row in sources.records("mgi_entries.tsv")
    }
    current = {names[0] for names in symbols.values()}
    for row in sources.records("hgnc_entries.tsv"):
        if human := genes.get(f"NCBIGene:{row[NCBI_ID]}"):
            for mgi_id in split_cell(row[MGI_ID], ","):
                symbol, *former = symbols.get(mgi_id, [""])
                names = [symbol, *(name for name in former if name not in current)]
                if mouse := next(filter(None, map(mice.get, names)), None):
                    yield mouse, human


def _query(sources: Sources, query: str) -> list[tuple]:
    address = f"{sources.path('org.Hs.eg.sqlite').resolve().as_uri()}?immutable=1"
    with closing(sqlite3.connect(address, uri=True)) as database:
        return database.execute(query).fetchall()


def _rows_of_2016(sources: Sources) -> Iterator[dict[str, str]]:
    """The files are Python modules. They are read as text, and never run."""
    tables = (f"{HUMAN}_All", f"{MOUSE}_All", f"{MOUSE}_ProteinCoding", f"{FLY}_ProteinCoding")
    for table in tables:
        with sources.open(f"genes_NCBI_{table}.py") as lines:
            for line in lines:
                fields = FIELD.findall(line.partition(", map_location=")[0])
                row = {name: _literal(value) for name, value in fields}
                if row.get("Status") == "live":
                    yield row


def _literal(value: str) -> str:
    if value.isdecimal():
        return value
    return ast.literal_eval(value) if "\\" in value else value[1:-1]
