"""Variants as a vocabulary, so that they are chosen, searched and named as any other is."""

import re
from collections.abc import Collection

from bioner_core.linking.concepts import Concept
from bioner_core.linking.index import Entry, Index
from bioner_core.linking.names import Words
from bioner_core.linking.variants.notation import Change, in_three_letters, read_change

_GENE_FIRST = re.compile(r"([A-Z][A-Za-z\d-]{1,14})[: ] *(.+)", re.DOTALL)
_GLUED_GENE = re.compile(r"([A-Z][A-Za-z\d]{2,9}?)-?(\(?[A-Z]\d+[A-Z]\)?)")


def change_to_concept(change: Change, gene: str = "") -> Concept:
    """`HGVS:BRAF:p.V600E`, or `HGVS:p.V600E` for an unknown gene, or `dbSNP:rs334`."""
    if change.form.startswith("rs"):
        return Concept(f"dbSNP:{change.form}", change.form)
    parts = ["HGVS", gene, change.form]
    return Concept(":".join(filter(None, parts)), f"{gene} {in_three_letters(change.form)}".strip())


def read_with_gene(text: str) -> tuple[Change | None, str]:
    """With any gene that the text itself begins with, as it is written there."""
    for pattern in (_GENE_FIRST, _GLUED_GENE):
        if parts := pattern.fullmatch(text.strip()):
            rest, whole = read_change(parts[2]), read_change(text)
            # In `Arg 64 Trp`, the first word is no gene.
            if rest and (not whole or whole.form == rest.form):
                return rest, parts[1]
    return read_change(text), ""


class VariantIndex(Index):
    """It lists no names: `concepts` reads an id, or a change as people write it."""

    def __init__(self) -> None:
        super().__init__("Variant")

    def exact(self, keys: Collection[str], most: int, species: Collection[str] = ()) -> list[Entry]:
        return []

    def similar(self, words: Words, most: int) -> list[Entry]:
        return []

    def with_id(self, concept_id: str) -> list[Concept]:
        change, gene = read_with_gene(concept_id.removeprefix("HGVS:"))
        return [change_to_concept(change, gene)] if change else []
