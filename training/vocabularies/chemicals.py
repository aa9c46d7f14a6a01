"""MeSH's chemicals, with ChEBI's names for them, and ChEBI's own where MeSH has none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from bioner_core.linking.concepts import Concept
from bioner_core.linking.names import run_together, words_of
from bioner_core.linking.rewordings import rewordings, without_salts
from training.vocabularies.sources import Sources, key_of, owners_of_names

# Longer names are systematic ones that texts seldom spell out, and they would double the size.
LONGEST_SYNONYM, LONGEST_CHEBI_NAME = 56, 36
# `Trp53 protein, mouse` is a gene's.
GENE_PRODUCT = re.compile(r"\b(?:proteins?|RNA|microRNA|miRNA)\b.*, [A-Za-z]| protein$")
SAME_SUBSTANCE = ("is_conjugate_acid_of", "is_conjugate_base_of", "is_tautomer_of")
SYNONYM = re.compile(r'synonym: "(.+)" (?:EXACT|RELATED) (\w*) ?\[')
# ChEBI tells the forms of a substance apart, where texts and MeSH do not.
FORM = re.compile(r"\(\d*[+-]\)$| (?:atom|zwitterion|anion|cation|molecular entity)$")
INORGANIC_FORMULA = re.compile(r"(?:(?!C[^a-z]|R[^a-z]|R$)[A-Z][a-z]?\d?){2,3}")
MIN_TELLING_LETTERS = 7


def concepts(sources: Sources) -> list[Concept]:
    mesh = {
        record.code: record.to_concept()
        for record in sources.mesh
        if record.is_under("D") and (record.is_descriptor or not GENE_PRODUCT.search(record.name))
    }
    _name_parents_of_salts(list(mesh.values()))
    owners, chebi = owners_of_names(mesh.values()), _chebi(sources)
    in_mesh = _chebi_to_mesh(sources, chebi, mesh, owners)
    unmatched = []
    for code, concept in chebi.items():
        # Where MeSH has a name, it says what that name means.
        names, related = (
            [name for name in listed if key_of(name) not in owners]
            for listed in ([concept.name, *concept.synonyms], concept.related)
        )
        if target := in_mesh.get(code):
            target.synonyms += names
            target.related += related
            target.other_ids.append(concept.id)
        elif concept.name in names and len(concept.name) <= LONGEST_CHEBI_NAME:
            concept.synonyms, concept.related = (
                [name for name in listed if len(name) <= LONGEST_CHEBI_NAME]
                for listed in (names[1:], related)
            )
            unmatched.append(concept)
    for concept in mesh.values():
        concept.synonyms, concept.related = (
            [name for name in listed if len(name) <= LONGEST_SYNONYM]
            for listed in (concept.synonyms, concept.related)
        )
    return [*mesh.values(), *unmatched]


def _name_parents_of_salts(mesh: list[Concept]) -> None:
    """MeSH files some drugs under their usual salt: sildenafil under `Sildenafil Citrate`."""
    owners = owners_of_names(mesh)
    # A descriptor comes before a supplementary record.
    for concept in sorted(mesh, key=lambda concept: not concept.id.startswith("MESH:D")):
        words = words_of(concept.name)
        parent = without_salts(words)
        if (
            parent != words
            and parent == words[: len(parent)]
            and (key := run_together(parent)) not in owners
        ):
            name = concept.name.rsplit(maxsplit=len(words) - len(parent))[0]
            if key_of(name) == key:
                concept.synonyms.append(name)
                owners[key] = [concept]


def _chebi(sources: Sources) -> dict[str, Concept]:
    """Today's entries, with the synonyms of an older release. By number."""
    chebi = {
        row["id"].removeprefix("CHEBI:"): Concept(row["id"], row["label"])
        for row in sources.records("chebi-*.labels.tsv")
    }
    concept = None
    with sources.open("chebi.obo") as lines:
        for line in lines:
            if line.startswith("id: "):
                concept = chebi.get(line.strip().removeprefix("id: CHEBI:"))
            elif concept and line.startswith("name: "):
                concept.synonyms.append(line.removeprefix("name: ").strip())
            elif concept and (match := SYNONYM.match(line)):
                name, kind = match[1].replace("\\", ""), match[2]
                if kind in ("INN", "BRAND_NAME"):
                    concept.synonyms.append(name)
                elif kind in ("", "IUPAC_NAME") or (
                    kind == "FORMULA" and INORGANIC_FORMULA.fullmatch(name)
                ):
                    concept.related.append(name)
    return chebi


def _chebi_to_mesh(
    sources: Sources,
    chebi: dict[str, Concept],
    mesh: dict[str, Concept],
    owners: dict[str, list[Concept]],
) -> dict[str, Concept]:
    """The MeSH concept for each ChEBI number, by the most reliable evidence that it has."""
    matched: dict[str, Concept] = {}

    def named(key: str) -> Concept | None:
        holders = owners.get(key, [])
        preferred = [concept for concept in holders if key_of(concept.name) == key]
        return next(iter(preferred or holders)) if len(preferred or holders) == 1 else None

    def match(code: str, target: Concept | None) -> None:
        if target and code in chebi:
            matched.setdefault(code, target)

    for code, concept in chebi.items():
        match(code, named(key_of(concept.name)))
    for code, mesh_code in _cross_references(sources):
        match(code, mesh.get(mesh_code))
    for code, concept in chebi.items():
        if code not in matched:
            keys = dict.fromkeys(map(key_of, concept.synonyms + concept.related))
            targets = [named(key) for key in keys if len(key) >= MIN_TELLING_LETTERS]
            if votes := Counter(target.id for target in targets if target).most_common(1):
                match(code, mesh[votes[0][0].removeprefix("MESH:")])
    for code, concept in chebi.items():
        if code not in matched:
            plain = words_of(FORM.sub("", concept.name))
            for words in (plain, *rewordings("Chemical", plain)) if plain else ():
                match(code, named(run_together(words)))
    forms = [
        (entry["id"].removeprefix("CHEBI:"), other.removeprefix("CHEBI:"))
        for entry in sources.json("chebi.json")
        for relation in SAME_SUBSTANCE
        for other in entry.get("relations", {}).get(relation, [])
    ]
    # Twice, to reach an acid from its second anion.
    for code, other in forms * 2:
        match(code, matched.get(other))
    return matched


def _cross_references(sources: Sources) -> Iterator[tuple[str, str]]:
    """ChEBI's number and MeSH's code: as curated, or by a shared CAS or PubChem number."""
    for _, mesh_code, _, source, other_id, _ in sources.rows("mesh_mappings.tsv"):
        if source == "CHEBI":
            yield other_id.removeprefix("CHEBI:"), mesh_code
    by_cas = {cas: mesh_code for mesh_code, cas in sources.rows("mesh_cas_mappings.tsv")}
    for cas, code in sources.rows("cas_to_chebi.tsv"):
        if cas in by_cas:
            yield code, by_cas[cas]
    by_compound = defaultdict(list)
    for compound, mesh_code in sources.rows("pubchem_mesh_map.tsv"):
        by_compound[compound].append(mesh_code)
    for code, compound, *_ in sources.rows("chebi_to_pubchem.tsv"):
        if len(by_compound.get(compound, [])) == 1:
            yield code, by_compound[compound][0]
