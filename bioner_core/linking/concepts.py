"""A vocabulary's entry, and its id."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from urllib.parse import quote

NO_CONCEPT = "no_concept"
"""The key of `Mention.meta` that records a curator's decision that the mention has no id."""
# Corpora write these ids bare, and vocabularies with a prefix.
_OPTIONAL_PREFIX = re.compile(
    r"^(?:mesh|msh|ncbi_?gene|ncbi_?taxon|taxon|cellosaurus|do|dbsnp):(?=.)"
)
_CURIE = re.compile(r"[A-Za-z][\w.]*:\S+")


@dataclass(slots=True)
class Concept:
    id: str
    name: str
    synonyms: list[str] = field(default_factory=list)
    related: list[str] = field(default_factory=list)
    """Names that mean something near it. They count for less."""
    definition: str = ""
    other_ids: list[str] = field(default_factory=list)
    parents: list[str] = field(default_factory=list)
    species: str = ""
    """A gene's, by its number in NCBI's taxonomy."""


@dataclass
class About:
    """What a file says of itself. Its reader fills this in."""

    version: str = ""
    types: list[str] = field(default_factory=list)
    """The entity types that it is for. Empty stands for any."""


@lru_cache(100_000)
def bare_id(concept_id: str) -> str:
    """The same for `MESH:D001241` and `D001241`."""
    return _OPTIONAL_PREFIX.sub("", concept_id.strip().casefold()).replace("cvcl:", "cvcl_")


def page_address(concept_id: str) -> str:
    """The URL of the concept's page, or "" for an id that is in no registry."""
    if concept_id.startswith("HGVS:"):
        return ""
    curie = re.sub("^CVCL_", "cellosaurus:", concept_id)
    return f"https://bioregistry.io/{quote(curie, safe=':')}" if _CURIE.fullmatch(curie) else ""
