"""The evidence for which species' gene a mention means, as a row of numbers for each species."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bioner_core.documents import Mention
from bioner_core.linking.index import Entry, Index
from bioner_core.linking.match_features import Match
from bioner_core.linking.species import HUMAN, MOUSE, RAT, NamedSpecies, model_organisms

# By convention TP53 is human, and Trp53 a rodent's.
_HUMAN_STYLE = re.compile(r"[A-Z]{2}[A-Z\d-]*")
_RODENT_STYLE = re.compile(r"[A-Z][a-z][a-z\d-]{1,6}")
_PREFIXES = {"h": HUMAN, "m": MOUSE, "r": RAT, "d": "7227", "z": "7955", "x": "8355"}
_PREFIXED = re.compile(r"([hmrdzx])[A-Z]")
# Signs of an experiment on mice, and of a study of people, that name no species.
_MOUSE_CUES = ("knockout", "knock-out", "-/-", "transgenic", "littermate", "embryo", "c57", "balb")
_HUMAN_CUES = ("polymorphism", "families", "cohort", "clinical", "cancer", "cell line", "xenograft")
# Yeasts, E. coli, fly, worm and Arabidopsis, which are often named as a tool or for a homologue.
_DISTANT = ("559292", "284812", "511145", "7227", "6239", "3702")
_MAX_NAMED_SPECIES = 6


class SpeciesEvidence(NamedTuple):
    """Each is from 0 to about 1. “It” is the species that the row is for."""

    human: float
    mouse: float
    rat: float
    model_organism: float
    """Or any other species for which the vocabulary has the gene."""
    distant: float
    named: float
    share: float
    share_by_name: float
    times_named: float
    most_named: float
    first_named: float
    in_title: float
    share_of_sentences: float
    """Of the species that are named in the same sentences as the gene."""
    just_before: float
    just_before_elsewhere: float
    prefix: float
    lacks_gene: float
    """The vocabulary has its genes, but not this one."""
    lacks_name: float
    """Its gene is a candidate only through another species' name."""
    same_case: float
    no_organism_named: float
    human_style: float
    rodent_style: float
    document_rodent_style: float
    mouse_cues: float
    human_cues: float


class SpeciesChoice(NamedTuple):
    genes: list[Entry | None]
    """For each species that it may be, its gene, if the vocabulary has that."""
    rows: list[SpeciesEvidence]


class GeneContext:
    def __init__(self, species: NamedSpecies, genes: Iterable[tuple[Mention, str]] = ()) -> None:
        """Each gene mention comes with its name, which a long form and its abbreviation share."""
        self.species = species
        self._before: defaultdict[str, set[str]] = defaultdict(set)
        sentences: defaultdict[str, set[int]] = defaultdict(set)
        texts = set()
        for mention, name in genes:
            self._before[name].add(species.just_before(mention))
            sentences[name].add(species.sentence_at(mention.start))
            texts.add(mention.text)
        self._beside = {
            name: Counter(
                taxon for number in numbers for taxon in species.in_sentence.get(number, ())
            )
            for name, numbers in sentences.items()
        }
        human, rodent = (
            sum(bool(style.fullmatch(text)) for text in texts)
            for style in (_HUMAN_STYLE, _RODENT_STYLE)
        )
        self._rodent_style = rodent / (human + rodent + 1)
        self._cues = [
            min(1, sum(cue in species.lowered for cue in cues) / 2)
            for cues in (_MOUSE_CUES, _HUMAN_CUES)
        ]
        self.likely_taxa = (HUMAN, MOUSE, *dict(species.counts.most_common(_MAX_NAMED_SPECIES)))

    def choice(
        self,
        index: Index,
        name: str,
        symbol: str,
        before: str,
        genes: Mapping[str, Entry],
        matches: Mapping[str, Match],
    ) -> SpeciesChoice:
        """`genes` are one gene's orthologues, by taxon; `matches` are the mention's, by id.

        `symbol` is the shortest way that the name is written, and `before` the species just before.
        """
        named, beside = self.species, self._beside.get(name) or Counter()
        counts, prefix = named.counts, _PREFIXED.match(symbol)
        top_count, total = max(counts.values(), default=0), counts.total()
        organisms = model_organisms().union(genes)

        def evidence(taxon: str) -> SpeciesEvidence:
            gene = genes.get(taxon)
            match = matches.get(gene.id) if gene else None
            return SpeciesEvidence(
                human=taxon == HUMAN,
                mouse=taxon == MOUSE,
                rat=taxon == RAT,
                model_organism=taxon in organisms,
                distant=taxon in _DISTANT,
                named=taxon in counts,
                share=counts[taxon] / (total or 1),
                share_by_name=named.counts_by_name[taxon] / (named.counts_by_name.total() + 1),
                times_named=math.log(1 + min(counts[taxon], 10), 11),
                most_named=counts[taxon] == top_count > 0,
                first_named=taxon == named.first,
                in_title=taxon in named.in_sentence.get(0, ()),
                share_of_sentences=beside[taxon] / (beside.total() + 0.5),
                just_before=taxon == before,
                just_before_elsewhere=taxon in self._before.get(name, ()),
                prefix=bool(prefix and _PREFIXES[prefix[1]] == taxon),
                lacks_gene=not gene and index.has_genes_of(taxon),
                lacks_name=bool(gene and not match),
                same_case=bool(match and match.features.same_case),
                no_organism_named=organisms.isdisjoint(counts),
                human_style=bool(_HUMAN_STYLE.fullmatch(symbol)),
                rodent_style=bool(_RODENT_STYLE.fullmatch(symbol)),
                document_rodent_style=self._rodent_style,
                mouse_cues=self._cues[0],
                human_cues=self._cues[1],
            )

        taxa = list(dict.fromkeys([*genes, *self.likely_taxa, *filter(None, [before])]))
        return SpeciesChoice(list(map(genes.get, taxa)), list(map(evidence, taxa)))
