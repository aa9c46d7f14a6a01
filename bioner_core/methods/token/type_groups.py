"""Which of a new model's types may overlap, learnt from its data.

A word has one type at most within a group. A new type must not take words from the types that the
model had, unless the data says that it should: `tumour` can be Anatomy, and a Disease as before.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations

from bioner_core.documents import Document

Pair = frozenset[str]


def group_types(
    known_groups: Sequence[Sequence[str]], new_types: Iterable[str], documents: Sequence[Document]
) -> list[list[str]]:
    """Each new type joins the first group whose types the documents show it to keep clear of."""
    labelled_lists = {tuple(document.labelled_types or []) for document in documents}
    together = {frozenset(pair) for names in labelled_lists for pair in combinations(names, 2)}
    exclusive = together - {pair for document in documents for pair in _overlapping(document)}
    groups = [list(group) for group in known_groups if group]
    for name in new_types:
        for group in groups:
            if all(frozenset((name, member)) in exclusive for member in group):
                group.append(name)
                break
        else:
            groups.append([name])
    return groups


def _overlapping(document: Document) -> set[Pair]:
    pairs = set()
    last_ends: dict[str, int] = {}
    for mention in sorted(document.mentions or [], key=lambda mention: mention.start):
        open_types = (name for name, end in last_ends.items() if end > mention.start)
        pairs |= {frozenset((name, mention.type)) for name in open_types}
        last_ends[mention.type] = max(mention.end, last_ends.get(mention.type, 0))
    return pairs
