"""Which species a document speaks of, which decides whose genes it names."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from functools import cache

from bioner_core.documents import Mention
from bioner_core.linking.context import sentence_ends
from bioner_core.linking.names import Words, lexicon, words_of

HUMAN, MOUSE, RAT = "9606", "10090", "10116"
_WORD = re.compile(r"[a-z]+")
# What follows a species that is named only for a method or a reagent.
_AS_A_TOOL = re.compile(
    r" (?:(?:one|two|2|three)[- ]hybrid|serum albumin|artificial|anti|(?:mono|poly)clonal)"
)
_HUMAN_BY_NAME = ("human", "humans", "sapiens")


@cache
def _taxa_by_words() -> dict[Words, str]:
    species = lexicon()["species"].items()
    return {words_of(name): taxon for taxon, names in species for name in names}


def everyday_taxon(words: Words) -> str:
    """The number of the species that `patients`, `murine` or `yeast` means, or nothing."""
    return _taxa_by_words().get(words, "")


@cache
def _taxa_by_last_word() -> dict[str, list[tuple[str, str]]]:
    """For each last word, the species names that end in it and their taxa, longest first."""
    by_last_word: dict[str, list[tuple[str, str]]] = {}
    names = [
        (name.lower(), taxon) for taxon, listed in lexicon()["species"].items() for name in listed
    ]
    for name, taxon in sorted(names, key=lambda named: -len(named[0])):
        for form in (name, f"{name}s"):
            by_last_word.setdefault(_WORD.findall(form)[-1], []).append((form, taxon))
    return by_last_word


def in_genes_terms(taxon: str) -> str:
    """The taxon under which NCBI files this species' genes, which for some is a strain."""
    return str(lexicon()["strains"].get(taxon, taxon))


@cache
def model_organisms() -> frozenset[str]:
    return frozenset(map(in_genes_terms, lexicon()["species"]))


class NamedSpecies:
    """The species that a text names, as the taxon numbers under which their genes are filed."""

    def __init__(self, text: str, mentioned: Mapping[int, str]) -> None:
        """`mentioned` has the taxa of the document's species mentions, by where each ends."""
        taxa, by_name, endings = dict(mentioned), Counter[str](), _taxa_by_last_word()
        # Only ASCII letters are lowered, so that offsets stay as they are.
        self.lowered = lowered = text.encode("ascii", "replace").lower().decode()
        for word in _WORD.finditer(lowered):
            for name, taxon in endings.get(word[0], ()):
                if lowered.endswith(name, 0, word.end()) and not _AS_A_TOOL.match(
                    lowered, word.end()
                ):
                    taxa.setdefault(word.end(), taxon)
                    by_name[in_genes_terms(taxon)] += taxon != HUMAN or word[0] in _HUMAN_BY_NAME
                    break
        subjects = (end for end in sorted(taxa) if not _AS_A_TOOL.match(lowered, end))
        self._taxa = {end: in_genes_terms(taxa[end]) for end in subjects}
        self.counts = Counter(self._taxa.values())
        self.counts_by_name = by_name
        """Without the words for people, who are named in many a study of mice."""
        self.first = next(iter(self._taxa.values()), "")
        self._sentence_ends = sentence_ends(text)
        self.in_sentence: dict[int, set[str]] = {}
        for end, taxon in self._taxa.items():
            self.in_sentence.setdefault(self.sentence_at(end - 1), set()).add(taxon)

    def sentence_at(self, offset: int) -> int:
        return bisect_right(self._sentence_ends, offset)

    def just_before(self, mention: Mention) -> str:
        """As in `mouse Trp53`, whether or not the mention takes that word in."""
        for end in (mention.start + len(mention.text.partition(" ")[0]), mention.start - 1):
            if taxon := self._taxa.get(end):
                return taxon
        return ""
