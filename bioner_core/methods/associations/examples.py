"""What a data set's relations teach about each pair of concepts."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from bioner_core.documents import Document
from bioner_core.entity_types import common_name
from bioner_core.evaluation.concept_relations import concept_keys, concept_relations
from bioner_core.learning.datasets import Dataset
from bioner_core.methods.associations.model import Reading
from bioner_core.methods.associations.pairs import in_reading_order
from bioner_core.methods.associations.settings import Signature
from bioner_core.models.quantisation import Array


def signature_counts(dataset: Dataset) -> Counter[Signature]:
    counts: Counter[Signature] = Counter()
    for document in dataset.documents:
        types = {
            key: common_name(mention.type)
            for mention in reversed(document.mentions or [])
            for key in concept_keys(mention)
        }
        counts.update(
            (types[head], types[tail], name)
            for head, tail, name in concept_relations(document)
            if head in types and tail in types and head != tail
        )
    return counts


def chosen_signatures(counts: Counter[Signature]) -> list[Signature]:
    """A relation is given in reading order, unless the data nearly always has it the other way."""
    signatures = set()
    for first, second, name in counts:
        head, tail = in_reading_order(first, second)
        is_reversed = counts[tail, head, name] > 9 * counts[head, tail, name]
        signatures.add((tail, head, name) if is_reversed else (head, tail, name))
    return sorted(signatures)


class Labeller:
    """Unlabelled is not negative: a data set rules out only the relations that it has somewhere."""

    def __init__(self, signatures: Iterable[Signature], names: Sequence[str]) -> None:
        self._names = names
        signatures = list(signatures)
        self._type_pairs = {in_reading_order(head, tail) for head, tail, _ in signatures}
        labelled = {name for *_, name in signatures}
        self._if_unrelated = [True, *(name not in labelled for name in names)]

    def right_labels(self, document: Document, reading: Reading) -> Array:
        """For each pair, the labels that agree with the gold: no relation, and then each type."""
        gold = defaultdict(set)
        for head, tail, name in concept_relations(document):
            gold[frozenset((head, tail))].add(name)
        rows = []
        for pair in reading.pairs:
            first, second = (reading.stretch.concepts[end] for end in (pair.head, pair.tail))
            if related := gold.get(frozenset((first.key, second.key))):
                rows.append([False, *(name in related for name in self._names)])
            elif (first.type, second.type) in self._type_pairs:
                rows.append(self._if_unrelated)
            else:
                rows.append([True] * len(self._if_unrelated))
        return np.array(rows)
