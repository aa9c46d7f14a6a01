"""MeSH's diseases, with Mondo's and the Disease Ontology's names, and Mondo's own diseases."""

import re
from collections import Counter, defaultdict

from bioner_core.linking.concepts import Concept
from bioner_core.linking.names import any_order, words_of
from training.vocabularies.sources import Sources, owners_of_names

BRANCHES = ("C", "F03")
HUMAN_DISEASE = "MONDO:0700096"
MAX_WORDS = 8
# Mondo's templates, which no author writes.
TEMPLATE = re.compile(r"caused by mutation|\((?:disease|disorder|morphologic)|disease or disorder")
# Mondo tells these apart, where MeSH files them together.
GENERAL_WORDS = dict.fromkeys(("cancer", "carcinoma", "tumor"), "neoplasm") | {
    "disorder": "disease"
}
# A heading with more than this many descriptors under it is a class, and no stand-in for one.
MAX_DESCENDANTS = 25


def concepts(sources: Sources) -> list[Concept]:
    mesh, descendants = _mesh(sources)
    owners = owners_of_names(mesh.values(), _key)
    mondo = {
        mondo_id: term
        for mondo_id, term in sources.json("MONDO-ontology-*.json").items()
        if not term["deprecated"] and HUMAN_DISEASE in term["ancestors"]
    }
    older = {f"MONDO:{term['id']}": term for term in sources.json("mondo.json")}
    doid = {term["id"]: term for term in sources.json("doid.json")}
    mondo_concepts, in_mesh = {}, {}
    for mondo_id, term in mondo.items():
        old = older.get(mondo_id, {})
        twins = [doid[key] for code in _xrefs(old, "DOID") if (key := f"DOID:{code}") in doid]
        names = [name for twin in (old, *twins) for name in _names(twin)]
        omim = [f"OMIM:{code}" for code in _xrefs(old, "OMIM")]
        concept = Concept(mondo_id, term["label"], term.get("synonyms", []), names, other_ids=omim)
        mondo_concepts[mondo_id] = concept
        codes = [code for twin in (old, *twins) for code in _xrefs(twin, "MESH")]
        if target := _same_in_mesh(concept, [mesh[code] for code in codes if code in mesh], owners):
            in_mesh[mondo_id] = target
    unmatched = []
    for mondo_id, concept in mondo_concepts.items():
        # Where MeSH has a name, it says what that name means.
        names, related = (
            [name for name in listed if _is_written(name) and _key(name) not in owners]
            for listed in ([concept.name, *concept.synonyms], concept.related)
        )
        if target := in_mesh.get(mondo_id):
            target.synonyms += names
            target.related += related
            target.other_ids += [mondo_id, *concept.other_ids]
        elif target := _covering(concept, mondo[mondo_id]["ancestors"], in_mesh, descendants):
            target.related += names + related
            target.other_ids += concept.other_ids
        elif concept.name in names:
            concept.synonyms, concept.related = names[1:], related
            unmatched.append(concept)
    for term in doid.values():
        for target in filter(None, map(mesh.get, _xrefs(term, "MESH")[:1])):
            target.related += [name for name in _names(term) if _key(name) not in owners]
    for concept in mesh.values():
        concept.other_ids = list(dict.fromkeys(concept.other_ids))
    return [*mesh.values(), *unmatched]


def _mesh(sources: Sources) -> tuple[dict[str, Concept], Counter[str]]:
    """By code; and how many descriptors lie under each, by id."""
    records = [record for record in sources.mesh if record.is_under(*BRANCHES)]
    mesh = {record.code: record.to_concept() for record in records}
    at_place = {
        tree: record.code for record in records if record.is_descriptor for tree in record.trees
    }
    below = defaultdict(set)
    for tree, code in at_place.items():
        if parent := at_place.get(tree.rpartition(".")[0]):
            mesh[code].parents = sorted({*mesh[code].parents, f"MESH:{parent}"})
        while tree := tree.rpartition(".")[0]:
            below[f"MESH:{at_place.get(tree)}"].add(code)
    return mesh, Counter({mesh_id: len(codes) for mesh_id, codes in below.items()})


def _same_in_mesh(
    concept: Concept, referred: list[Concept], owners: dict[str, list[Concept]]
) -> Concept | None:
    """By its name, or else its cross-reference, or else its synonyms other than abbreviations."""
    if len(named := owners.get(_key(concept.name), [])) == 1:
        return named[0]
    spelt_out = (name for name in concept.synonyms if not name.isupper())
    shared = [owner for name in spelt_out for owner in owners.get(_key(name), [])]
    return next(iter(referred), None) or max(shared, key=shared.count, default=None)


def _covering(
    concept: Concept, ancestors: dict[str, int], in_mesh: dict[str, Concept], descendants: Counter
) -> Concept | None:
    """The heading that MeSH files a form of a disease under, such as a stage or a site of it.

    It is the nearest one that is narrow, or whose name the form's name holds.
    """
    written = [_general_words(name) for name in (concept.name, *concept.synonyms)]
    choices = []
    for ancestor, distance in ancestors.items():
        if (heading := in_mesh.get(ancestor)) and distance <= 3:
            names = map(_general_words, (heading.name, *heading.synonyms))
            held = [len(name) for name in names if any(name <= words for words in written)]
            is_narrow = descendants[heading.id] <= MAX_DESCENDANTS
            if (held and (is_narrow or max(held) > 1)) or (is_narrow and distance == 1):
                choices.append((not held, distance, descendants[heading.id], heading.id, heading))
    return min(choices, key=lambda choice: choice[:4])[-1] if choices else None


def _general_words(name: str) -> set[str]:
    return {GENERAL_WORDS.get(word, word) for word in words_of(name)}


def _xrefs(term: dict, namespace: str) -> list[str]:
    return [xref["id"] for xref in term.get("xrefs", []) if xref["namespace"] == namespace]


def _names(term: dict) -> list[str]:
    return [name for name in (term.get("name", ""), *term.get("synonyms", [])) if _is_written(name)]


def _is_written(name: str) -> bool:
    return 0 < len(name.split()) <= MAX_WORDS and not TEMPLATE.search(name)


def _key(name: str) -> str:
    return any_order(words_of(name))
