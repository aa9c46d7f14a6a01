"""Vocabularies as lists of names to swap into training text. Each name is a document."""

import re
from collections import defaultdict
from pathlib import Path

from bioner_core.documents import Document, Mention
from bioner_core.learning.corpus_layouts.pieces import filled_lines

# Branches of MeSH's tree whose names are what the common types mean. Proteins, nucleic acids and
# disease processes are left out, as the corpora do not mark them as chemicals or diseases.
_MESH_BRANCHES = {
    "Chemical": re.compile(r"D0[1-4]\.|D10\.|D12\.125\."),
    "Disease": re.compile(r"C(?!22|23\.550|23\.300)\d\d\.|F03\."),
    "Species": re.compile(r"B0[134]\."),
}
_MESH_NOT_CHEMICAL = re.compile(r"D08|D12\.(?!125)|D13\.444")


def _name(text: str, type_name: str) -> Document:
    return Document(text, mentions=[Mention(0, len(text), type_name)])


def read_mesh_names(tree_numbers: Path) -> list[Document]:
    numbers_by_name = defaultdict(list)
    for _, name, number in (row.split("\t") for row in filled_lines(tree_numbers)):
        numbers_by_name[name].append(number)
    names = []
    for name, numbers in numbers_by_name.items():
        kinds = [kind for kind, branch in _MESH_BRANCHES.items() if any(map(branch.match, numbers))]
        if len(kinds) != 1 or " and " in name or any(map(_MESH_NOT_CHEMICAL.match, numbers)):
            continue
        # MeSH writes “Carcinoma, Renal Cell” for renal cell carcinoma.
        in_prose = " ".join(reversed(name.split(", ")))
        if kinds != ["Species"]:
            names.append(
                _name(re.sub(r"\b[A-Z][a-z]+", lambda word: word[0].lower(), in_prose), kinds[0])
            )
        elif re.fullmatch(r"[A-Z][a-z]+ [a-z]+", name):
            names += [_name(name, "Species"), _name(re.sub(r"[a-z]+ ", ". ", name), "Species")]
    return names


def read_obo_diseases(ontology: Path) -> list[Document]:
    names: set[str] = set()
    for term in "\n".join(filled_lines(ontology)).split("[Term]")[1:]:
        if "is_obsolete: true" not in term:
            found = re.findall(r'^name: (.+)|^synonym: "(.+?)" EXACT', term, re.MULTILINE)
            names.update(re.sub(r" \([a-z ]+\)$", "", label or synonym) for label, synonym in found)
    # Billing codes' wordings, such as “Gout, unspecified”, never occur in running text.
    plain = re.compile(r"(?!.*\b(?:NOS|or|and|with|other|unspecified)\b)\w[\w' -]{3,50}", re.I)
    return [_name(name, "Disease") for name in sorted(names) if plain.fullmatch(name)]
