"""A document's relations taken as relations between concepts, and scoring them that way."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Mapping
from itertools import product

from bioner_core.documents import EVIDENCE, Document, Mention, Relation
from bioner_core.errors import InputError
from bioner_core.evaluation.scores import GOLD, Report, counts_to_report
from bioner_core.text.unlabelled import labelled_in_both
from bioner_core.text.words import one_line

ANY_TYPE = "related"


def name_key(name: str) -> str:
    return one_line(name).casefold()


def concept_end(name: str, mention_ids: Container[str]) -> str:
    """How a relation names a concept that has no id. The hormone T3 must not pass for a mention."""
    return name_key(name) if one_line(name) in mention_ids else one_line(name)


def concept_keys(mention: Mention) -> list[str]:
    """Its concept ids. A mention with none stands for its own name, in any letter case."""
    return mention.concept_ids or [name_key(mention.text)]


def stated_evidence(relation: Relation) -> list[tuple[int, int]]:
    """The ranges in `meta.evidence`, which another tool may use for something else."""
    listed, ranges = relation.meta.get(EVIDENCE), []
    for item in listed if isinstance(listed, list) else []:
        match item:
            case [int(start), int(end)] if start < end:
                ranges.append((start, end))
    return ranges


def concept_relations(document: Document) -> Iterator[tuple[str, str, str]]:
    """Head, tail and type, with ends as `concept_keys` gives them. One may come several times."""
    mentions = {mention.id: mention for mention in document.mentions or []}
    ids = {concept_id for mention in mentions.values() for concept_id in mention.concept_ids}
    for relation in document.relations:
        ends = (relation.head, relation.tail)
        if all(end in mentions for end in ends):
            keys = [concept_keys(mentions[end]) for end in ends]
        else:
            keys = [[end if end in ids else name_key(end)] for end in ends]
        yield from ((head, tail, relation.type) for head, tail in product(*keys))


def score_concept_relations(
    pairs: Iterable[tuple[Document, Document]],
    *,
    typed: bool = True,
    types: Collection[str] | None = None,
    type_map: Mapping[str, str] | None = None,
) -> Report:
    """Micro-averaged over (gold, predicted) documents, as BioRED does: direction does not count.

    Only `types` are scored, where the gold is not labelled for all that a model finds.
    """

    def keys(document: Document) -> set[tuple[frozenset[str], str]]:
        renamed = (
            (frozenset((head, tail)), (type_map or {}).get(name, name))
            for head, tail, name in concept_relations(document)
        )
        return {
            (ends, name if typed else ANY_TYPE)
            for ends, name in renamed
            if types is None or name in types
        }

    rows = []
    for both in pairs:
        gold, predicted = map(keys, labelled_in_both(*both))
        columns = enumerate((gold, predicted, gold & predicted))
        rows.append(Counter((name, column) for column, found in columns for _, name in found))
    if not any(column == GOLD for row in rows for _, column in row):
        raise InputError("The gold holds no relation, so there is nothing to score.")
    return counts_to_report(rows)
