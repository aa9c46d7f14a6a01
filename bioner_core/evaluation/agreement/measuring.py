"""Agreement, for each pair of curators and for all pairs together.

A pair is compared on the documents that both have finished, and there only on the types and the
sections that both have labelled. Each figure is the same whichever of the two comes first.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from bioner_core.evaluation.agreement.annotations import AnnotatedText, Annotation
from bioner_core.evaluation.agreement.disagreements import Disagreement, find_disagreements
from bioner_core.evaluation.agreement.tallies import Tally
from bioner_core.text.ranges import union

_LISTED_STRINGS = 30


@dataclass(frozen=True, slots=True)
class TypeAgreement:
    type: str
    mentions: int
    f1: float
    overlap_f1: float


@dataclass(frozen=True, slots=True)
class PairAgreement:
    """Figures run from 0 to 1, and κ may be negative. None means there was nothing to count."""

    curators: tuple[str, ...]
    documents: int
    mentions: int
    """Those of both curators together."""
    f1: float | None
    """With the exact span and type."""
    overlap_f1: float | None
    """With the same type, and spans that overlap."""
    kappa: float | None
    linked_mentions: int
    """Shared mentions to which both gave concept ids."""
    same_ids: float | None
    relations: int
    relation_f1: float | None
    types: list[TypeAgreement]
    remark: str
    """Why there is no F1, if there is none."""


@dataclass(frozen=True, slots=True)
class Confusion:
    types: tuple[str, str]
    """The first is empty where one curator marked nothing."""
    count: int


@dataclass(frozen=True, slots=True)
class DisputedString:
    text: str
    count: int
    documents: int


@dataclass(frozen=True, slots=True)
class Agreement:
    pooled: PairAgreement
    """From the counts of all pairs together. A document counts once among its `documents`."""
    pairs: list[PairAgreement]
    confusions: list[Confusion]
    disputed: list[DisputedString]


def measure_agreement(
    texts: Iterable[AnnotatedText], curators: Sequence[str], *, apart: Collection[str] = ()
) -> tuple[Agreement, list[Disagreement]]:
    """Those who stand `apart`, as a model does, get their pairs and count in nothing else."""
    tallies = {pair: Tally() for pair in combinations(curators, 2)}
    disagreements: list[Disagreement] = []
    shared_documents = 0
    for text in texts:
        present = [curator for curator in curators if curator in text.by_curator]
        shared_documents += sum(curator not in apart for curator in present) > 1
        for pair in combinations(present, 2):
            first, second = comparable(*(text.by_curator[curator] for curator in pair))
            count_pair(tallies[pair], text.text, first, second)
            if any(curator in apart for curator in pair):
                first.relations = second.relations = set()
            disagreements += find_disagreements(text.document, text.text, pair, first, second)
    pooled = Tally()
    for pair, tally in tallies.items():
        if any(curator in apart for curator in pair):
            tally.relations = tally.shared_relations = 0
        else:
            pooled += tally
    pooled.documents = shared_documents
    counted = [curator for curator in curators if curator not in apart]
    among_counted = [
        disagreement
        for disagreement in disagreements
        if not any(curator in apart for curator in disagreement.curators)
    ]
    agreement = Agreement(
        pooled=figures_of(pooled.either_way_round() if len(counted) > 2 else pooled, counted),
        pairs=[figures_of(tally, pair) for pair, tally in tallies.items()],
        confusions=_confusions(among_counted),
        disputed=_disputed_strings(among_counted),
    )
    return agreement, disagreements


def comparable(first: Annotation, second: Annotation) -> tuple[Annotation, Annotation]:
    """Each without the types and the sections that either did not label."""
    stated = [annotation.types for annotation in (first, second) if annotation.types is not None]
    types = frozenset.intersection(*stated) if stated else None
    unlabelled = union([*first.unlabelled, *second.unlabelled])
    return first.within(types, unlabelled), second.within(types, unlabelled)


def count_pair(tally: Tally, text: str, first: Annotation, second: Annotation) -> None:
    """The annotations are from `comparable`."""
    tally.count(first, second, len(text) - sum(end - start for start, end in first.unlabelled))


def figures_of(tally: Tally, curators: Sequence[str]) -> PairAgreement:
    mentions, remark = tally.mentions.total(), ""
    if not tally.documents:
        remark = "No document has been finished by two of them."
    elif not mentions:
        remark = "Neither marked anything of a type that both looked for, so there is no figure."
    return PairAgreement(
        curators=tuple(curators),
        documents=tally.documents,
        mentions=mentions,
        f1=_share(tally.exact.total(), mentions),
        overlap_f1=_share(tally.overlapping.total(), mentions),
        kappa=tally.kappa(),
        linked_mentions=tally.linked,
        same_ids=_share(tally.linked_alike, tally.linked),
        relations=tally.relations,
        relation_f1=_share(tally.shared_relations, tally.relations),
        types=[
            TypeAgreement(name, count, tally.exact[name] / count, tally.overlapping[name] / count)
            for name, count in sorted(tally.mentions.items())
        ],
        remark=remark,
    )


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _confusions(disagreements: list[Disagreement]) -> list[Confusion]:
    counts = Counter(types for each in disagreements for types in each.confusions)
    ranked = sorted(counts, key=lambda types: (-counts[types], types))
    return [Confusion(types, counts[types]) for types in ranked]


def _disputed_strings(disagreements: list[Disagreement]) -> list[DisputedString]:
    documents = defaultdict(list)
    for disagreement in disagreements:
        if disagreement.kind not in ("ids", "relation"):
            documents[disagreement.text].append(disagreement.document)
    ranked = sorted(documents, key=lambda text: (-len(documents[text]), text))
    return [
        DisputedString(text, len(documents[text]), len(set(documents[text])))
        for text in ranked[:_LISTED_STRINGS]
    ]
