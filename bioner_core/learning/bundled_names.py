"""The bundled vocabularies, as the name lists that a new encoder will read."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache

from bioner_core.linking.bundled import open_bundled
from bioner_core.linking.compact.index import CompactIndex
from bioner_core.linking.concepts import Concept
from bioner_core.models.name_lists import LONGEST_KEY, NameList, NameLists
from bioner_core.text.spelling import word_key

HUMAN_AND_MOUSE = ("9606", "10090")
BINOMIAL = re.compile(r"([A-Z])[a-z]+ ([a-z]{4,})")

_WORD = re.compile(r"[^\W_]+|\+")
_SYMBOL = re.compile(r"\S*(?:[A-Z]\S*[A-Z0-9]|[a-z][A-Z])\S*|[A-Z]+ \d+")
_LONGEST_SYMBOL = 12
# A longer chemical name is a formula in words, which its form gives away without any list.
_LONGEST_CHEMICAL = 32


@cache
def bundled_name_lists() -> NameLists:
    cached_key = lru_cache(200_000)(word_key)
    lists_by_key: defaultdict[str, int] = defaultdict(int)
    for name, name_list in _listed_names():
        key = "".join(map(cached_key, _WORD.findall(name)))
        if 1 < len(key) <= LONGEST_KEY and not key.isdigit():
            lists_by_key[key] |= name_list.value
    return NameLists.of_keys(lists_by_key)


def bundled_concepts(vocabulary: str) -> Iterator[Concept]:
    index = open_bundled(vocabulary)
    assert isinstance(index, CompactIndex)
    return iter(index)


def names_of(concept: Concept) -> list[str]:
    """As running text has them: MeSH writes `Carcinoma, Renal Cell`."""
    names = [concept.name, *concept.synonyms, *concept.related]
    return [" ".join(reversed(name.split(", "))) for name in names]


def is_symbol(name: str) -> bool:
    return len(name) <= _LONGEST_SYMBOL and bool(_SYMBOL.fullmatch(name))


def _listed_names() -> Iterator[tuple[str, NameList]]:
    for concept in bundled_concepts("default-chemicals"):
        for name in names_of(concept):
            if len(name) <= _LONGEST_CHEMICAL:
                yield name, NameList.CHEMICAL_SYMBOL if is_symbol(name) else NameList.CHEMICAL
    for concept in bundled_concepts("default-diseases"):
        for name in names_of(concept):
            yield name, NameList.DISEASE_SYMBOL if is_symbol(name) else NameList.DISEASE
    for concept in bundled_concepts("default-genes"):
        # Many of the fly's symbols are English words, so they count for no more than aliases.
        is_official = concept.species in HUMAN_AND_MOUSE
        yield concept.name, NameList.GENE_SYMBOL if is_official else NameList.GENE_OTHER_NAME
        for name in [*concept.synonyms, *concept.related]:
            yield name, NameList.GENE_OTHER_NAME
    for concept in bundled_concepts("default-species"):
        for name in names_of(concept):
            yield name, NameList.SPECIES
            if binomial := BINOMIAL.fullmatch(name):
                yield binomial[2], NameList.SPECIES_EPITHET
    for concept in bundled_concepts("default-cell-lines"):
        for name in names_of(concept):
            # Cellosaurus tells namesakes apart in brackets: `PC-3 [Human lung carcinoma]`.
            yield name.partition(" [")[0], NameList.CELL_LINE
