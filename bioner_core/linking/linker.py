"""Giving mentions their concept ids."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from bioner_core.documents import ConceptCandidate, Document, Mention
from bioner_core.entity_types import common_name
from bioner_core.errors import Notify, warn
from bioner_core.linking.composites import readings_of_parts
from bioner_core.linking.concepts import NO_CONCEPT, bare_id
from bioner_core.linking.context import Context
from bioner_core.linking.index import Index
from bioner_core.linking.memory import Memory
from bioner_core.linking.names import any_order, words_of
from bioner_core.linking.ranking import Fit, rank, to_candidates, with_implied
from bioner_core.linking.store import Vocabulary

ANY_TYPE = ""
_MOST_CANDIDATES = 5
_PART_ODDS = 1.0


@dataclass(frozen=True, slots=True)
class Link:
    ids: list[str]
    candidates: list[ConceptCandidate]
    name: str
    """The mention, with its abbreviations written out."""
    is_remembered: bool = False

    @property
    def name_key(self) -> str:
        """The same for a name, its other spellings and its abbreviation."""
        return any_order(words_of(self.name))


@dataclass
class Linker:
    indexes: Mapping[str, Index]
    """By type, as `type_key` gives it."""
    memories: Mapping[str, Memory] = field(default_factory=dict)

    def index_for(self, type_name: str) -> Index | None:
        return (
            self.indexes.get(type_name)
            or self.indexes.get(type_key(type_name))
            or self.indexes.get(ANY_TYPE)
        )

    def own_ids(self, type_name: str, concept_id: str) -> list[str]:
        """Of the concepts that its vocabulary knows by this id, which may be another source's."""
        index = self.index_for(type_name)
        return [own.id for own in index.concepts(concept_id)] if index else []

    def links(self, text: str, mentions: list[Mention]) -> list[Link | None]:
        """None for a mention whose type has no vocabulary."""
        context, found = Context(text, mentions), dict[int, Link | None]()
        # Species first, since the genes depend on them.
        for at in sorted(range(len(mentions)), key=lambda own: not _is_species(mentions[own])):
            link = found[at] = self._link(mention := mentions[at], context)
            for taxon in (mention.concept_ids or (link.ids if link else []))[:1] * _is_species(
                mention
            ):
                context.add_species(mention.end, bare_id(taxon))
        return [found[at] for at in range(len(mentions))]

    def _link(self, mention: Mention, context: Context) -> Link | None:
        if not (index := self.index_for(mention.type)):
            return None
        memory = self.memories.get(mention.type) or Memory()
        species = context.species_of(mention) if index.has_species else {}
        name = context.in_full(mention.text)
        fits = rank(index, name, memory, species)
        if species and name != mention.text and not (fits and fits[0].is_exact):
            # A gene's symbol is surer than its long form, which authors word as they like.
            short = rank(index, mention.text, memory, species)
            fits = short if short and short[0].is_exact else fits
        fits = with_implied(index, name, context.implied, fits)
        candidates = to_candidates(fits, _MOST_CANDIDATES)
        if choices := memory.choices(words_of(name)):
            chosen = [index.named(own) for own in choices[0]]
            first = [ConceptCandidate(*own, round(1 / len(chosen), 3)) for own in chosen]
            others = [ConceptCandidate(*index.named(own), 0) for ids in choices[1:] for own in ids]
            rest = [replace(own, score=0) for own in candidates]
            return Link([own.id for own in first], _distinct(first + others + rest), name, True)
        best = [own for own in fits[:1] if own.odds > 0]
        if not (best and best[0].is_exact) and (parts := _parts(index, name, memory, species)):
            shares = [ConceptCandidate(own.id, own.name, round(1 / len(parts), 3)) for own in parts]
            best, candidates = parts, _distinct(shares + [replace(c, score=0) for c in candidates])
        return Link([own.id for own in best], candidates, name)

    def linked(self, document: Document, *, replacing: bool = False) -> Document:
        if not (mentions := document.mentions):
            return document
        changed = []
        for mention, link in zip(mentions, self.links(document.text, mentions), strict=True):
            if link and _is_decided(mention) and not replacing:
                mention = replace(mention, candidates=link.candidates)
            elif link:
                meta = {key: value for key, value in mention.meta.items() if key != NO_CONCEPT}
                mention = replace(
                    mention, concept_ids=link.ids, candidates=link.candidates, meta=meta
                )
            changed.append(mention)
        return replace(document, mentions=changed)


def _is_decided(mention: Mention) -> bool:
    """It has ids, or a curator has said that it has none."""
    return bool(mention.concept_ids or mention.meta.get(NO_CONCEPT))


def _is_species(mention: Mention) -> bool:
    return common_name(mention.type) == "Species"


def _distinct(candidates: list[ConceptCandidate]) -> list[ConceptCandidate]:
    first: dict[str, ConceptCandidate] = {}
    for own in candidates:
        first.setdefault(bare_id(own.id), own)
    return list(first.values())[: max(_MOST_CANDIDATES, sum(own.score > 0 for own in candidates))]


def _parts(index: Index, name: str, memory: Memory, species: Mapping[str, float]) -> list[Fit]:
    """A concept for each of a composite's parts, if each has a good one."""
    parts = {}
    for readings in readings_of_parts(name):
        fits = [fit for own in readings for fit in rank(index, own, memory, species)[:1]]
        # The first reading that is a name is the fullest.
        best = next(
            (own for own in fits if own.is_exact), max(fits, key=lambda own: own.odds, default=None)
        )
        if not best or best.odds < _PART_ODDS:
            return []
        parts[best.id] = best
    return list(parts.values()) if len(parts) > 1 else []


def type_key(type_name: str) -> str:
    return common_name(type_name).casefold()


def linker_of(chosen: Iterable[tuple[str, Vocabulary]], notify: Notify = warn) -> Linker:
    """Each vocabulary comes with a type, or with none to serve its own. A type's first is used."""
    indexes: dict[str, Index] = {}
    for type_name, vocabulary in sorted(chosen, key=lambda own: not own[0]):
        keys = list(map(type_key, [type_name] if type_name else vocabulary.types or [ANY_TYPE]))
        if all(key in indexes for key in keys):
            notify(
                f"{vocabulary.name} is not used, as another vocabulary serves its types. Give each "
                "a type of its own, or join their files with `bioner vocabularies add`."
            )
        for key in keys:
            indexes.setdefault(key, vocabulary.open())
    return Linker(indexes)


def stream_links(
    linker: Linker, documents: Iterable[Document], notify: Notify, *, replacing: bool = False
) -> Iterator[Document]:
    """At the end, it says which mentions it left as they were."""
    passed, kept, total = defaultdict[str, int](int), 0, 0
    for document in documents:
        for mention in document.mentions or []:
            total += 1
            if not linker.index_for(mention.type):
                passed[mention.type] += 1
            else:
                kept += _is_decided(mention) and not replacing
        yield linker.linked(document, replacing=replacing)
    if passed:
        listed = ", ".join(f"{name} ({count:,})" for name, count in passed.items())
        notify(f"Mentions of types that have no vocabulary, which are not linked: {listed}.")
    if kept:
        notify(
            "Mentions that had ids, or a curator's “no id”, and keep that unless you ask to "
            f"replace them: {kept:,}."
        )
    if not total:
        notify("The input holds no mention to link. Tag it first.")
