"""Which concepts a mention stands for, and what they are called."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from bioner_core.documents import Mention
from bioner_core.entity_types import common_name
from bioner_core.linking.concepts import bare_id
from bioner_core.linking.index import Index
from bioner_core.linking.names import MAX_NAME_CHARS, run_together, words_of
from bioner_core.linking.scores import NamedId, named_ids
from bioner_core.text.words import one_line

FindIndex = Callable[[str], Index | None]
"""Gives an entity type's vocabulary, if it has one."""
KEY_SEPARATOR = "\x1f"

# Corpora leave these prefixes out. A bare number is NCBI's only for the type that is named.
_BARE_IDS = (
    (re.compile(r"[CD]\d{6}(?:\d{3})?"), "", "MESH:"),
    (re.compile(r"rs\d+"), "", "dbSNP:"),
    (re.compile(r"\d+"), "Gene", "NCBIGene:"),
    (re.compile(r"\d+"), "Species", "NCBITaxon:"),
)


class ConceptRow(NamedTuple):
    key: str
    type: str
    id: str
    name: str
    """If empty, it is called as it is most often written."""
    searchable_name: str
    synonyms: list[str]
    """The vocabulary's, as `searchable` gives them."""


class ConceptKeys:
    """A concept's key is its type and its id. With no id, it is its type and its folded name."""

    def __init__(self, find_index: FindIndex) -> None:
        self._find_index = find_index
        self._keys: dict[tuple[str, str, str], str] = {}
        self._without_ids: set[tuple[str, str]] = set()
        self._new_rows: list[ConceptRow] = []

    def of_id(self, type_name: str, concept_id: str, name: str = "") -> str:
        """`name` is the one that came with the mention, perhaps from the user's own vocabulary."""
        known_as = (type_name, concept_id, name)
        if known_as not in self._keys:
            entity_type = common_name(type_name)
            full_id = _with_prefix(concept_id.strip(), entity_type)
            index = self._find_index(type_name)
            concepts = index.concepts(full_id) if index else []
            synonyms = []
            if concepts:
                if bare_id(concepts[0].id) == bare_id(full_id):
                    full_id = concepts[0].id
                name = name or concepts[0].name
                synonyms = sorted(set(map(searchable, concepts[0].synonyms)))
            key = self._keys[known_as] = KEY_SEPARATOR.join([entity_type, bare_id(full_id)])
            self._new_rows.append(
                ConceptRow(key, entity_type, full_id, name, searchable(name), synonyms)
            )
        return self._keys[known_as]

    def of_name(self, mention: Mention, in_full: str) -> str:
        """`in_full` is its text, with the abbreviations that the document defines written out."""
        entity_type = common_name(mention.type)
        key = KEY_SEPARATOR.join([entity_type, "", _folded(in_full[:MAX_NAME_CHARS])])
        # An abbreviation is often the commonest spelling, and its long form is the better name.
        name = one_line(in_full[:MAX_NAME_CHARS]) if in_full != mention.text else ""
        if (key, name) not in self._without_ids:
            self._without_ids.add((key, name))
            self._new_rows.append(ConceptRow(key, entity_type, "", name, searchable(name), []))
        return key

    def take_new_rows(self) -> list[ConceptRow]:
        rows, self._new_rows = self._new_rows, []
        return rows


def concept_ids_of(mention: Mention) -> list[NamedId]:
    """PubTator3 describes a variant in several fields, which are one concept and not several."""
    named = named_ids(mention)
    fields = dict(concept.id.partition(":")[::2] for concept in named)
    if "tmVar" not in fields:
        return named
    if "RS#" in fields:
        return [NamedId(f"rs{fields['RS#']}", "", None)]
    gene = f";Gene:{fields['CorrespondingGene']}" if "CorrespondingGene" in fields else ""
    return [NamedId(f"{fields['tmVar']}{gene}", "", None)]


def variant_fields(ids: str) -> list[str]:
    """Those of PubTator3's fields that identify a variant. A relation names only some of them."""
    return [field for field in ids.split(";") if field.startswith(("tmVar:", "HGVS:", "RS#:"))]


def _with_prefix(concept_id: str, entity_type: str) -> str:
    for pattern, only_type, prefix in _BARE_IDS:
        if only_type in ("", entity_type) and pattern.fullmatch(concept_id):
            return prefix + concept_id
    return concept_id


@lru_cache(50_000)
def _folded(name: str) -> str:
    return run_together(words_of(name)) or name.casefold()


@lru_cache(50_000)
def searchable(name: str) -> str:
    """Without case, accents or hyphens, so that a search for `il6` finds `IL-6`."""
    words = ("".join(words_of(word)) for word in name[:MAX_NAME_CHARS].split())
    return " ".join(filter(None, words))
