"""Scoring relations: one counts only with its type and the exact spans of both of its ends.

One between concept ids stands for their mentions that share a sentence. If none do, it is known by
the ids, so a model that relates mentions misses it.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import product

from bioner_core.documents import Document, Mention, Relation
from bioner_core.errors import InputError
from bioner_core.evaluation.scores import GOLD, Report, counts_to_report
from bioner_core.text.segments import segment
from bioner_core.text.unlabelled import labelled_in_both


def mention_relations(document: Document) -> Iterator[tuple[Mention, Mention, str]]:
    """Head, tail and type. One between concepts stands for their mentions that share a sentence."""
    for relation, pairs in _with_mention_pairs(document):
        yield from ((head, tail, relation.type) for head, tail in pairs)


def distant_relations(document: Document) -> list[Relation]:
    """Those between concepts whose mentions share no sentence."""
    return [relation for relation, pairs in _with_mention_pairs(document) if not pairs]


def _with_mention_pairs(
    document: Document,
) -> Iterator[tuple[Relation, list[tuple[Mention, Mention]]]]:
    """Each relation with its pair of mentions or, between concepts, their pairs in a sentence."""
    by_id = {mention.id: mention for mention in document.mentions or []}
    between_concepts = []
    for relation in document.relations:
        if relation.head in by_id and relation.tail in by_id:
            yield relation, [(by_id[relation.head], by_id[relation.tail])]
        else:
            between_concepts.append(relation)
    if not between_concepts:
        return
    starts = [start for start, _ in segment(document).sentence_ranges()]
    places: defaultdict[str, defaultdict[int, list[Mention]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for mention in by_id.values():
        for concept in mention.concept_ids:
            places[concept][bisect_right(starts, mention.start)].append(mention)
    for relation in between_concepts:
        heads, tails = places[relation.head], places[relation.tail]
        pairs = [
            (head, tail)
            for sentence in sorted(heads.keys() & tails.keys())
            for head, tail in product(heads[sentence], tails[sentence])
            if head is not tail
        ]
        yield relation, pairs


def score_relations(
    pairs: Iterable[tuple[Document, Document]],
    *,
    symmetric: bool = False,
    type_map: Mapping[str, str] | None = None,
) -> Report:
    """Micro-averaged over (gold, predicted) documents."""
    rows = []
    for both in (labelled_in_both(*pair) for pair in pairs):
        gold, predicted = (_keys(document, symmetric, type_map or {}) for document in both)
        columns = enumerate((gold, predicted, gold & predicted))
        rows.append(Counter((name, column) for column, keys in columns for _, name in keys))
    if not any(column == GOLD for row in rows for _, column in row):
        raise InputError("The gold holds no relation, so there is nothing to score.")
    return counts_to_report(rows)


def _keys(
    document: Document, symmetric: bool, type_map: Mapping[str, str]
) -> set[tuple[object, str]]:
    """What identifies each relation in scoring: its two spans, or its two ids, and its type."""
    ends = frozenset if symmetric else tuple
    keys: set[tuple[object, str]] = set()
    for relation, pairs in _with_mention_pairs(document):
        name = type_map.get(relation.type, relation.type)
        spans = [[(head.start, head.end), (tail.start, tail.end)] for head, tail in pairs]
        keys.update((ends(pair), name) for pair in spans)
        if not pairs:
            keys.add((ends([relation.head, relation.tail]), name))
    return keys
