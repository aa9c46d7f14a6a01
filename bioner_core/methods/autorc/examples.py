"""Labelled candidates for each of AutoRC's three uses. Label 0 is no relation, or no entity."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from bioner_core.documents import Document
from bioner_core.entity_types import common_name
from bioner_core.errors import InputError, Notify
from bioner_core.evaluation.relation_scores import distant_relations, mention_relations
from bioner_core.methods.autorc.candidates import SAME, Layout
from bioner_core.methods.autorc.inputs import Instance, Rewriter, Rewritten
from bioner_core.methods.autorc.settings import AutoRcTraining
from bioner_core.models.subwords import Subwords


@dataclass
class Examples:
    rewrite: Rewriter
    instances: list[Instance] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    out_of_reach: int = 0
    """How many gold items no candidate covers. Scoring counts them as missed."""
    _rewritten: dict[tuple[int, object], Rewritten] = field(default_factory=dict)

    def inputs(self, indexes: Sequence[int], identification: object) -> list[Rewritten]:
        """These instances as the encoder reads them, cached for each `identification`."""
        for index in indexes:
            if (key := (index, identification)) not in self._rewritten:
                self._rewritten[key] = self.rewrite(self.instances[index], str(identification))
        return [self._rewritten[index, identification] for index in indexes]

    def epoch(self, random: Random, *, batch: int, negatives: float) -> list[list[int]]:
        """An epoch's batches: all positives, and a fresh sample of that share of the negatives."""
        negative_indexes = [index for index, label in enumerate(self.labels) if not label]
        order = [index for index, label in enumerate(self.labels) if label]
        order += random.sample(negative_indexes, round(negatives * len(negative_indexes)))
        random.shuffle(order)
        return [order[first : first + batch] for first in range(0, len(order), batch)]


class Labeller:
    """Learns the labels, and the types that they join, from the training documents."""

    def __init__(
        self, documents: Sequence[Document], subwords: Subwords, settings: AutoRcTraining, use: str
    ) -> None:
        """`use` is spans, or one of the settings' kinds of pairs."""
        self._subwords, self._settings, self._use = subwords, settings, use
        self.signatures: list[tuple[str, str, str]] = []
        if use == "spans":
            self.labels = sorted(
                {mention.type for document in documents for mention in document.mentions or []}
            )
        elif use == "coreference":
            self.labels = [SAME]
        else:
            seen = set()
            for document in documents:
                for head, tail, name in mention_relations(document):
                    seen.add((common_name(head.type), common_name(tail.type), name))
                    if use == "symmetric":
                        seen.add((common_name(tail.type), common_name(head.type), name))
            self.signatures, self.labels = sorted(seen), sorted({name for *_, name in seen})
        if not self.labels:
            wanted = "mention" if use == "spans" else "relation between its mentions"
            raise InputError(
                f"No training document holds a {wanted}, so there is nothing to learn."
            )

    def examples(self, documents: Sequence[Document], notify: Notify, *, apart: bool) -> Examples:
        """With `apart`, overlapping pairs are left out, as placeholders cannot show them."""
        examples, lost = Examples(Rewriter(self._subwords, self._settings)), Counter[str]()
        numbers = {name: number for number, name in enumerate(self.labels, start=1)}
        for document in documents:
            layout = Layout(document, self._subwords)
            for instance, names in self._candidates(document, layout):
                if instance is None or (apart and instance.overlaps):
                    lost["that span sentences, overlap or are too long"] += len(names)
                    continue
                known = [numbers[name] for name in sorted(names) if name in numbers][:1]
                lost["that repeat a pair, or are of an unknown type"] += len(names) - len(known)
                examples.instances.append(instance)
                examples.labels.append(known[0] if known else 0)
        kind = "Mentions" if self._use == "spans" else "Relations"
        for reason, count in (+lost).items():
            notify(f"{kind} {reason}, which are not learnt: {count:,}.")
        examples.out_of_reach = lost.total()
        return examples

    def _candidates(
        self, document: Document, layout: Layout
    ) -> Iterator[tuple[Instance | None, set[str]]]:
        """Each candidate with its gold labels; then, with None, the gold that none covers."""
        gold: dict[object, set[str]] = {}
        if self._use == "spans":
            for mention, words in layout.mentions:
                gold.setdefault(words, set()).add(mention.type)
            for words, instance in layout.spans(self._settings.span_words):
                yield instance, gold.pop(words, set())
        elif self._use == "coreference":
            for instance, head, tail in layout.earlier_pairs():
                if head.concept_ids and tail.concept_ids:
                    yield (
                        instance,
                        {SAME} if set(head.concept_ids) == set(tail.concept_ids) else set(),
                    )
        else:
            symmetric = self._use == "symmetric"
            key = frozenset if symmetric else tuple
            for head, tail, name in mention_relations(document):
                gold.setdefault(key([head.id, tail.id]), set()).add(name)
            for relation in distant_relations(document):
                gold.setdefault(key([relation.head, relation.tail]), set()).add(relation.type)
            allowed = {(head, tail) for head, tail, _ in self.signatures}
            for mentions in layout.sentences({name for pair in allowed for name in pair}):
                for instance, head, tail in layout.pairs(mentions, allowed, symmetric=symmetric):
                    yield instance, gold.pop(key([head.id, tail.id]), set())
        yield from ((None, names) for names in gold.values())
