"""Opening the source files, and the parts of them that several vocabularies draw on."""

import csv
import gzip
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from bioner_core.linking.concepts import Concept
from bioner_core.linking.names import run_together, words_of


class MeshRecord(NamedTuple):
    code: str
    name: str
    terms: list[str]
    trees: list[str]
    """A descriptor's places in the tree; for a supplementary record, those of its headings."""
    taxa: list[str]

    @property
    def is_descriptor(self) -> bool:
        return self.code.startswith("D")

    def is_under(self, *branches: str) -> bool:
        return any(tree.startswith(branches) for tree in self.trees)

    def to_concept(self) -> Concept:
        return Concept(f"MESH:{self.code}", self.name, list(self.terms))


@dataclass
class Sources:
    folder: Path

    def path(self, pattern: str) -> Path:
        """The last file that fits: the newest, where names hold dates. It may be gzipped."""
        paths = sorted([*self.folder.glob(pattern), *self.folder.glob(f"{pattern}.gz")])
        if not paths:
            raise SystemExit(
                f"{self.folder} has no {pattern}. See training/vocabularies/README.md."
            )
        return paths[-1]

    def open(self, pattern: str) -> TextIO:
        path = self.path(pattern)
        return (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8")

    def json(self, pattern: str) -> Any:
        with self.open(pattern) as file:
            return json.load(file)

    def rows(self, pattern: str, delimiter: str = "\t") -> Iterator[list[str]]:
        with self.open(pattern) as file:
            yield from csv.reader(file, delimiter=delimiter)

    def records(self, pattern: str) -> Iterator[dict[str, str]]:
        """The rows of a table with a header, and with no quoting."""
        with self.open(pattern) as file:
            yield from csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")

    @cached_property
    def mesh(self) -> list[MeshRecord]:
        descriptors = {
            code: MeshRecord(code, name, split_cell(terms), split_cell(trees), split_cell(taxa))
            for code, name, terms, trees, taxa in self.rows("mesh_id_label_mappings.tsv")
        }
        records = list(descriptors.values())
        for code, name, terms, headings in self.rows("mesh_supp_id_label_mappings.tsv"):
            known = filter(None, map(descriptors.get, headings.split(",")))
            trees = [tree for heading in known for tree in heading.trees]
            records.append(MeshRecord(code, name, split_cell(terms), trees, []))
        return records


def split_cell(cell: str, separator: str = "|") -> list[str]:
    return [part for written in cell.split(separator) if (part := written.strip())]


def key_of(name: str) -> str:
    return run_together(words_of(name))


def owners_of_names(concepts: Iterable[Concept], key=key_of) -> dict[str, list[Concept]]:
    """For each key, the concepts that have such a name."""
    owners = defaultdict(list)
    for concept in concepts:
        for name_key in dict.fromkeys(map(key, [concept.name, *concept.synonyms])):
            owners[name_key].append(concept)
    return dict(owners)
