"""Gold ids as the linker is fitted and measured on them, and a vocabulary that lacks a concept."""

import re
from dataclasses import replace

from bioner_core.entity_types import common_name
from bioner_core.learning.datasets import load_documents
from bioner_core.linking.index import Index

FAMILY = "family"
"""A key of `Mention.meta`, for what a corpus marks as a family of genes."""


def gold_documents(source):
    """With the common type names, and plain ids."""

    def plain(mention):
        written = re.sub(r"\(Tax:\d+\)|Taxonomy:", "", ",".join(mention.concept_ids))
        is_variant = common_name(mention.type) == "Variant"
        ids = mention.concept_ids if is_variant else re.findall(r"[^,;|+\s]+", written)
        return replace(
            mention,
            type=common_name(mention.type),
            concept_ids=[
                concept_id for concept_id in dict.fromkeys(ids) if concept_id not in ("-", "-1")
            ],
            meta={FAMILY: True} if mention.type == "FamilyName" else {},
        )

    return [
        replace(document, mentions=list(map(plain, document.mentions or [])))
        for document in load_documents(source, lambda notice: None)
    ]


def in_vocabulary(index, concept_id):
    """The id as the vocabulary writes it, which for one of OMIM's is MeSH's. Nothing, if absent."""
    return next((concept.id for concept in index.concepts(concept_id)), "")


class Without(Index):
    """A vocabulary as it would be if it lacked some concepts."""

    def __init__(self, index, *concept_ids):
        super().__init__(index.kind)
        self._index, self._ids = index, concept_ids
        self.tallies, self.has_species = index.tallies, index.has_species

    def has_genes_of(self, taxon):
        return self._index.has_genes_of(taxon)

    def exact(self, keys, limit, species=()):
        return self._others(self._index.exact(keys, limit, species))

    def similar(self, words, limit):
        # Its names would have left room for others.
        return self._others(self._index.similar(words, 2 * limit))[:limit]

    def with_id(self, concept_id):
        return self._others(self._index.concepts(concept_id))

    def _others(self, items):
        return [item for item in items if item.id not in self._ids]
