"""What the ranker knows besides a vocabulary: what is much written about, and what is a family."""

import math
from collections import Counter
from pathlib import Path

from bioner_core.linking.background import BACKGROUND_FILE, Background
from bioner_core.linking.compact.index import CompactIndex
from bioner_core.linking.names import words_of
from training.vocabularies import genes, species
from training.vocabularies.sources import Sources, key_of

COMMON_WORDS, MAX_PAPERS = 6000, 5000
MIN_PAPERS = 20


def write(sources: Sources, folder: Path) -> None:
    """`folder` holds the built vocabularies."""
    families = {
        key_of(text)
        for text, namespace, *_ in sources.rows("grounding_map.csv", ",")
        if namespace == "FPLX"
    }
    background = Background(
        prominence=_gene_prominence(sources, folder) | _species_prominence(sources, folder),
        word_counts=dict(_word_counts(folder).most_common(COMMON_WORDS)),
        families=sorted(families),
    )
    background.write(folder / BACKGROUND_FILE)


def _gene_prominence(sources: Sources, folder: Path) -> dict[str, float]:
    """A mouse gene is taken to be as well known as its human orthologue."""
    papers = genes.papers_by_gene(sources)
    bundled = {gene.id: gene for gene in CompactIndex(folder / "genes")}
    for mouse, human in genes.orthologues(sources, bundled, papers):
        papers[mouse.id] = papers[human.id]
    return {
        gene_id: round(math.log(count / MIN_PAPERS, MAX_PAPERS / MIN_PAPERS), 1)
        for gene_id, count in papers.items()
        if count > 1.5 * MIN_PAPERS and gene_id in bundled
    }


def _species_prominence(sources: Sources, folder: Path) -> dict[str, float]:
    taxa = {
        taxon.id.removeprefix("NCBITaxon:"): taxon for taxon in CompactIndex(folder / "species")
    }
    listed = species.in_mesh(sources, taxa)
    return {f"NCBITaxon:{number}": 1.0 for number, record in listed if record.is_descriptor}


def _word_counts(folder: Path) -> Counter[str]:
    """In how many concepts' names each word is."""
    counts = Counter[str]()
    for name in ("diseases", "genes"):
        for concept in CompactIndex(folder / name):
            names = " ".join([concept.name, *concept.synonyms])
            counts.update(sorted(set(words_of(names))))
    return counts
