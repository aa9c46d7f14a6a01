"""Linking one document's mentions together: species first, then genes, and variants last."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from bioner_core.documents import ConceptCandidate, Mention
from bioner_core.entity_types import common_name
from bioner_core.linking.candidates import KINDS, CandidateGenerator
from bioner_core.linking.composites import readings_of_parts
from bioner_core.linking.concepts import bare_id
from bioner_core.linking.context import Context
from bioner_core.linking.evidence import Query
from bioner_core.linking.genes import says_family
from bioner_core.linking.index import Index, concept_to_entries
from bioner_core.linking.matching import exact_matches
from bioner_core.linking.memory import Memory
from bioner_core.linking.names import MAX_NAME_CHARS, any_order, words_of
from bioner_core.linking.ranking import RankedConcept, rank, species_probabilities
from bioner_core.linking.scores import MIN_SCORE
from bioner_core.linking.species import NamedSpecies
from bioner_core.linking.species_evidence import GeneContext
from bioner_core.linking.usage import Usage, bundled_usage
from bioner_core.linking.variants.genes import PlacedGene, variant_candidates
from bioner_core.linking.variants.index import VariantIndex

_MAX_CANDIDATES = 5
# The probability that a mention which reads as a list is one, and is split in the right places.
_SPLIT_PROBABILITY = 0.9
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
        self.generator = CandidateGenerator(
            self._context, bundled_usage() if usage is None else usage
        )
        self.kinds = {name: _kind_of(name, index) for name, index in indexes.items()}
        self._links: list[Link | None] = [None] * len(mentions)

    def all(self) -> list[Link | None]:
        """A link for each mention, or None if its type has no vocabulary."""
        self._link_together(self._positions_of_kinds("Species"))
        taxa = {}
        for position, mention in enumerate(self._mentions):
            is_species = "Species" in (self.kinds.get(mention.type), common_name(mention.type))
            if is_species and (ids := self._ids_at(position)):
                taxa[mention.end] = bare_id(ids[0])
        self.set_species(taxa)
        self._link_together(
            self._positions_of_kinds(*(kind for kind in (*KINDS, "") if kind != "Species"))
        )
        if variants := self._positions_of_kinds("Variant"):
            self._link_variants(variants)
        return self._links

    def set_species(self, taxa: Mapping[int, str]) -> None:
        """Set the taxa of the document's species mentions, keyed by each mention's end offset."""
        with_species = {name for name, index in self._indexes.items() if index.has_species}
        if genes := [mention for mention in self._mentions if mention.type in with_species]:
            named = [(gene, self._in_full(gene.text)) for gene in genes]
            self.generator.genes = GeneContext(NamedSpecies(self._text, taxa), named)

    def query(self, mention: Mention) -> Query:
        """What to look the mention up by: its name in full, its short form, and any species."""
        text, index, genes = mention.text, self._indexes[mention.type], self.generator.genes
        name = self._in_full(text)
        short = text if name != text else self._context.short_form(text)
        if self.kinds[mention.type] == "Species":
            # `Escherichia coli (E. coli)` may have been written out already.
            fuller = self._context.with_genus(name)
            name = next((form for form in fuller if exact_matches(index, "Species", form)), name)
        before = genes.species.just_before(mention) if genes and index.has_species else ""
        return Query(mention.type, text, name, short, before)

    def _positions_of_kinds(self, *kinds: str) -> list[int]:
        return [
            position
            for position, mention in enumerate(self._mentions)
            if self.kinds.get(mention.type) in kinds
        ]

    def _ids_at(self, position: int) -> list[str]:
        """The ids that the mention came with, or else those that linking has given it."""
        link = self._links[position]
        return self._mentions[position].concept_ids or (link.ids if link else [])

    def _link_together(self, positions: list[int]) -> None:
        queries = {position: self.query(self._mentions[position]) for position in positions}
        distinct = dict.fromkeys(queries.values())
        for query in distinct:
            self.generator.note(self._indexes[query.type], self.kinds[query.type], query)
        links = {query: self._link(query) for query in distinct}
        for position, query in queries.items():
            # Each mention gets lists of its own, since callers may change them.
            link = links[query]
            self._links[position] = Link(
                [*link.ids], [*link.candidates], link.name, link.is_remembered
            )

    def _link(self, query: Query) -> Link:
        """The best concept, or one for each part of a composite. A gene family gets none."""
        ranked = self._ranked(query)
        chosen = ranked[:1]
        if not any(concept.is_exact for concept in ranked) and (parts := self._linked_parts(query)):
            chosen = parts
            ranked = [*parts, *(concept._replace(probability=0) for concept in ranked)]
        elif self.kinds[query.type] == "Gene" and says_family(query.name):
            chosen, ranked = [], [concept._replace(probability=0) for concept in ranked]
        candidates = [
            ConceptCandidate(concept.id, concept.name, round(concept.probability, 3))
            for concept in ranked
        ]
        is_given = all(round(concept.probability, 3) >= self._min_score for concept in chosen)
        ids = [concept.id for concept in chosen] if is_given else []
        return self._remembered(query, Link(ids, _distinct(candidates, len(ids)), query.name))

    def _ranked(self, query: Query) -> list[RankedConcept]:
        index, memory = self._indexes[query.type], self._memories.get(query.type, _NO_MEMORY)
        return rank(self.generator.candidates(index, self.kinds[query.type], query, memory), memory)

    def _linked_parts(self, query: Query) -> list[RankedConcept]:
        """A concept for each of a composite's parts, if each has a probable one."""
        parts: dict[str, RankedConcept] = {}
        are_symbols = self.kinds[query.type] in ("Gene", "CellLine", "Chemical")
        if len(query.name) > MAX_NAME_CHARS:
            return []
        for readings in readings_of_parts(query.name, are_symbols=are_symbols):
            queries = [query._replace(text=reading, name=reading, short="") for reading in readings]
            index, kind = self._indexes[query.type], self.kinds[query.type]
            # The first reading that is a name is the fullest.
            exact = [
                part_query for part_query in queries if exact_matches(index, kind, part_query.name)
            ]
            ranked = [
                concept
                for part_query in exact[:1] or queries
                for concept in self._ranked(part_query)[:1]
            ]
            best = max(ranked, key=lambda concept: concept.probability, default=None)
            if not best or best.probability * _SPLIT_PROBABILITY < MIN_SCORE:
                return []
            parts[best.id] = best._replace(probability=best.probability * _SPLIT_PROBABILITY)
        return list(parts.values())

    def _remembered(self, query: Query, link: Link) -> Link:
        """A curator's choice for the name takes the place of the linker's."""
        index, memory = self._indexes[query.type], self._memories.get(query.type)
        if not (memory and (choices := memory.choices(words_of(link.name)))):
            return link
        moved = [self._in_other_species(query, concept_id) for concept_id in choices[0]]
        if any(candidates is not None for candidates in moved):
            # The choice was of the gene. Its species is for this document to tell.
            if len(moved) > 1 or not (orthologues := moved[0]):
                return link
            ids = [gene.id for gene in orthologues[:1] if (gene.score or 0) >= self._min_score]
            return Link(ids, _distinct(orthologues, 1), link.name)
        first = [ConceptCandidate(*index.named(concept_id), 1.0) for concept_id in choices[0]]
        others = [
            ConceptCandidate(*index.named(concept_id), 0)
            for ids in choices[1:]
            for concept_id in ids
        ]
        others += [
            ConceptCandidate(candidate.id, candidate.name, 0) for candidate in link.candidates
        ]
        ids = [candidate.id for candidate in first]
        return Link(ids, _distinct(first + others, len(ids)), link.name, is_remembered=True)

    def _in_other_species(self, query: Query, gene_id: str) -> list[ConceptCandidate] | None:
        """A gene's orthologues, if the document names a likelier species than that gene's own."""
        index = self._indexes[query.type]
        genes = index.concepts(gene_id) if index.has_species else []
        if not (entries := concept_to_entries(genes[0]) if genes else []):
            return None
        choice = self.generator.species_of(index, query, entries[0])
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

    def _link_variants(self, positions: list[int]) -> None:
        variants = [self._mentions[position] for position in positions]
        genes = [self._placed_gene(position) for position in self._positions_of_kinds("Gene")]
        variant_lists = variant_candidates(self._text, variants, genes, self._symbol_of)
        for position, mention, candidates in zip(positions, variants, variant_lists, strict=True):
            ids = [
                candidate.id
                for candidate in candidates
                if (candidate.score or 0) >= self._min_score
            ]
            # A curator's earlier choice is not reused, as the same change in another gene differs.
            self._links[position] = Link(
                ids, candidates, candidates[0].name if candidates else mention.text
            )

    def _placed_gene(self, position: int) -> PlacedGene:
        mention = self._mentions[position]
        ids = self._ids_at(position)
        symbol = self._indexes[mention.type].name_of(ids[0]) if len(ids) == 1 else ""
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


def _distinct(candidates: list[ConceptCandidate], id_count: int) -> list[ConceptCandidate]:
    """The first few different candidates: the usual number, or `id_count` if that is more."""
    first: dict[str, ConceptCandidate] = {}
    for candidate in candidates:
        first.setdefault(candidate.id, candidate)
    return list(first.values())[: max(_MAX_CANDIDATES, id_count)]
