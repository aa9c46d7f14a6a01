"""Linking one document's mentions together: species first, then genes, and variants last."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from bioner_core.documents import ConceptCandidate, Mention
from bioner_core.entity_types import common_name
from bioner_core.linking.candidates import KINDS, Gatherer
from bioner_core.linking.composites import readings_of_parts
from bioner_core.linking.concepts import bare_id
from bioner_core.linking.context import Context
from bioner_core.linking.evidence import Query
from bioner_core.linking.genes import says_family
from bioner_core.linking.index import Index, concept_to_entries
from bioner_core.linking.matching import exact_matches
from bioner_core.linking.memory import Memory
from bioner_core.linking.names import LONGEST_NAME, any_order, words_of
from bioner_core.linking.ranking import Fit, rank, species_probabilities
from bioner_core.linking.scores import MIN_SCORE
from bioner_core.linking.species import NamedSpecies
from bioner_core.linking.species_evidence import GeneContext
from bioner_core.linking.usage import Usage, bundled_usage
from bioner_core.linking.variants.genes import PlacedGene, variant_candidates
from bioner_core.linking.variants.index import VariantIndex

_MOST_CANDIDATES = 5
# The chance that a mention which reads as a list is one, and is parted in the right places.
_RIGHTLY_PARTED = 0.9
_NO_MEMORY = Memory()


@dataclass(frozen=True, slots=True)
class Link:
    ids: list[str]
    candidates: list[ConceptCandidate]
    name: str
    """The mention, with its abbreviations written out."""
    is_remembered: bool = False

    @property
    def concept_ids(self) -> list[str]:
        return self.ids

    @property
    def name_key(self) -> str:
        """The same for a name, its other spellings and its abbreviation."""
        return any_order(words_of(self.name))


class DocumentLinks:
    def __init__(
        self,
        text: str,
        mentions: list[Mention],
        indexes: Mapping[str, Index],
        memories: Mapping[str, Memory],
        min_score: float,
        gene_index: Index | None = None,
        usage: Mapping[str, Usage] | None = None,
    ) -> None:
        """`indexes` and `memories` are by the mentions' types, as those are written."""
        self._text, self._mentions, self._indexes = text, mentions, indexes
        self._memories, self._min_score, self._gene_index = memories, min_score, gene_index
        self._context = Context(text, mentions)
        self._in_full = cache(self._context.in_full)
        self.gatherer = Gatherer(self._context, bundled_usage() if usage is None else usage)
        self.kinds = {name: _kind_of(name, index) for name, index in indexes.items()}
        self._found: list[Link | None] = [None] * len(mentions)

    def all(self) -> list[Link | None]:
        """For each mention; None if its type has no vocabulary."""
        self._link_together(self._places("Species"))
        taxa = {}
        for at, mention in enumerate(self._mentions):
            is_species = "Species" in (self.kinds.get(mention.type), common_name(mention.type))
            if is_species and (ids := self._ids_at(at)):
                taxa[mention.end] = bare_id(ids[0])
        self.set_species(taxa)
        self._link_together(self._places(*(kind for kind in (*KINDS, "") if kind != "Species")))
        if variants := self._places("Variant"):
            self._link_variants(variants)
        return self._found

    def set_species(self, taxa: Mapping[int, str]) -> None:
        """Those of the document's species mentions, by where each ends."""
        with_species = {name for name, index in self._indexes.items() if index.has_species}
        if genes := [mention for mention in self._mentions if mention.type in with_species]:
            named = [(gene, self._in_full(gene.text)) for gene in genes]
            self.gatherer.genes = GeneContext(NamedSpecies(self._text, taxa), named)

    def query(self, mention: Mention) -> Query:
        text, index, genes = mention.text, self._indexes[mention.type], self.gatherer.genes
        name = self._in_full(text)
        short = text if name != text else self._context.short_form(text)
        if self.kinds[mention.type] == "Species":
            # `Escherichia coli (E. coli)` may have been written out already.
            fuller = self._context.with_genus(name)
            name = next((each for each in fuller if exact_matches(index, "Species", each)), name)
        before = genes.species.just_before(mention) if genes and index.has_species else ""
        return Query(mention.type, text, name, short, before)

    def _places(self, *kinds: str) -> list[int]:
        return [at for at, m in enumerate(self._mentions) if self.kinds.get(m.type) in kinds]

    def _ids_at(self, at: int) -> list[str]:
        """Those that the mention came with, or else those that it has been given."""
        link = self._found[at]
        return self._mentions[at].concept_ids or (link.ids if link else [])

    def _link_together(self, places: list[int]) -> None:
        queries = {at: self.query(self._mentions[at]) for at in places}
        distinct = dict.fromkeys(queries.values())
        for query in distinct:
            self.gatherer.note(self._indexes[query.type], self.kinds[query.type], query)
        links = {query: self._link(query) for query in distinct}
        for at, query in queries.items():
            # Each mention gets lists of its own, since callers may change them.
            link = links[query]
            self._found[at] = Link([*link.ids], [*link.candidates], link.name, link.is_remembered)

    def _link(self, query: Query) -> Link:
        fits = self._fits(query)
        chosen = fits[:1]
        if not any(fit.is_exact for fit in fits) and (parts := self._parts(query)):
            chosen, fits = parts, [*parts, *(fit._replace(probability=0) for fit in fits)]
        elif self.kinds[query.type] == "Gene" and says_family(query.name):
            chosen, fits = [], [fit._replace(probability=0) for fit in fits]
        candidates = [ConceptCandidate(fit.id, fit.name, round(fit.probability, 3)) for fit in fits]
        is_given = all(round(fit.probability, 3) >= self._min_score for fit in chosen)
        ids = [fit.id for fit in chosen] if is_given else []
        return self._remembered(query, Link(ids, _distinct(candidates, len(ids)), query.name))

    def _fits(self, query: Query) -> list[Fit]:
        index, memory = self._indexes[query.type], self._memories.get(query.type, _NO_MEMORY)
        return rank(self.gatherer.candidates(index, self.kinds[query.type], query, memory), memory)

    def _parts(self, query: Query) -> list[Fit]:
        """A concept for each of a composite's parts, if each has a probable one."""
        parts: dict[str, Fit] = {}
        are_symbols = self.kinds[query.type] in ("Gene", "CellLine", "Chemical")
        if len(query.name) > LONGEST_NAME:
            return []
        for readings in readings_of_parts(query.name, are_symbols=are_symbols):
            queries = [query._replace(text=each, name=each, short="") for each in readings]
            index, kind = self._indexes[query.type], self.kinds[query.type]
            # The first reading that is a name is the fullest.
            exact = [each for each in queries if exact_matches(index, kind, each.name)]
            fits = [fit for each in exact[:1] or queries for fit in self._fits(each)[:1]]
            best = max(fits, key=lambda fit: fit.probability, default=None)
            if not best or best.probability * _RIGHTLY_PARTED < MIN_SCORE:
                return []
            parts[best.id] = best._replace(probability=best.probability * _RIGHTLY_PARTED)
        return list(parts.values())

    def _remembered(self, query: Query, link: Link) -> Link:
        """A curator's choice for the name takes the place of the linker's."""
        index, memory = self._indexes[query.type], self._memories.get(query.type)
        if not (memory and (choices := memory.choices(words_of(link.name)))):
            return link
        moved = [self._in_other_species(query, concept_id) for concept_id in choices[0]]
        if any(each is not None for each in moved):
            # The choice was of the gene. Its species is for this document to tell.
            if len(moved) > 1 or not (orthologues := moved[0]):
                return link
            ids = [each.id for each in orthologues[:1] if (each.score or 0) >= self._min_score]
            return Link(ids, _distinct(orthologues, 1), link.name)
        first = [ConceptCandidate(*index.named(each), 1.0) for each in choices[0]]
        others = [ConceptCandidate(*index.named(each), 0) for ids in choices[1:] for each in ids]
        others += [ConceptCandidate(each.id, each.name, 0) for each in link.candidates]
        ids = [candidate.id for candidate in first]
        return Link(ids, _distinct(first + others, len(ids)), link.name, is_remembered=True)

    def _in_other_species(self, query: Query, gene_id: str) -> list[ConceptCandidate] | None:
        """A gene's orthologues, if the document names a likelier species than that gene's own."""
        index = self._indexes[query.type]
        genes = index.concepts(gene_id) if index.has_species else []
        if not (entries := concept_to_entries(genes[0]) if genes else []):
            return None
        choice = self.gatherer.species_of(index, query, entries[0])
        scored = zip(species_probabilities(choice, _NO_MEMORY), *choice, strict=True)
        ranked = sorted(scored, key=lambda species: -species[0])
        _, likeliest, evidence = ranked[0]
        if not evidence.named or (likeliest and likeliest.id == entries[0].id):
            return None
        return [
            ConceptCandidate(gene.id, gene.preferred_name, round(probability, 3))
            for probability, gene, _ in ranked
            if gene
        ]

    def _link_variants(self, places: list[int]) -> None:
        variants = [self._mentions[at] for at in places]
        genes = [self._placed_gene(at) for at in self._places("Gene")]
        found = variant_candidates(self._text, variants, genes, self._symbol_of)
        for at, mention, candidates in zip(places, variants, found, strict=True):
            ids = [each.id for each in candidates if (each.score or 0) >= self._min_score]
            # A curator's earlier choice is not used: the same change in another gene is another.
            self._found[at] = Link(
                ids, candidates, candidates[0].name if candidates else mention.text
            )

    def _placed_gene(self, at: int) -> PlacedGene:
        mention = self._mentions[at]
        ids = self._ids_at(at)
        symbol = self._indexes[mention.type].named(ids[0])[1] if len(ids) == 1 else ""
        return PlacedGene(mention.start, mention.end, symbol if len(symbol.split()) == 1 else "")

    def _symbol_of(self, word: str) -> str:
        """The word, if it is a gene's official symbol, letter for letter."""
        matches = exact_matches(self._gene_index, "Gene", word) if self._gene_index else {}
        return word if any(match.entry.preferred_name == word for match in matches.values()) else ""


def _kind_of(type_name: str, index: Index) -> str:
    """Whose conventions apply: its common type's, or else those that its vocabulary is made for."""
    if isinstance(index, VariantIndex):
        return "Variant"
    return next((kind for kind in (common_name(type_name), index.kind) if kind in KINDS), "")


def _distinct(candidates: list[ConceptCandidate], ids: int) -> list[ConceptCandidate]:
    first: dict[str, ConceptCandidate] = {}
    for candidate in candidates:
        first.setdefault(candidate.id, candidate)
    return list(first.values())[: max(_MOST_CANDIDATES, ids)]
