"""A trained AutoRC model at work: relating mentions, or classifying spans."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TypeVar

from bioner_core.documents import Document, Relation
from bioner_core.entity_types import common_name
from bioner_core.limits import Limits
from bioner_core.methods.autorc.candidates import SAME, Layout, Pair
from bioner_core.methods.autorc.inputs import Instance, Rewriter, Rewritten
from bioner_core.methods.autorc.settings import AutoRcSettings
from bioner_core.methods.autorc.space import to_architecture
from bioner_core.methods.autorc.stored_child import StoredChild
from bioner_core.methods.probabilities import softmax
from bioner_core.methods.spans import likeliest, spans_to_mentions
from bioner_core.models.encoders import load_encoder, read_subwords
from bioner_core.models.manifest import Manifest
from bioner_core.models.model import Model
from bioner_core.models.quantisation import Array
from bioner_core.models.relation_model import RelationModel
from bioner_core.models.tagger import Found, Tagger
from bioner_core.models.weights import HEAD_FILE, encoder_folder, read_tensors

Key = TypeVar("Key")
_PAIRS_AT_ONCE, _SPANS_AT_ONCE = 16, 256


class _Classifier(Model):
    """The network that both roles share."""

    _child: Callable[[Sequence[Rewritten]], Array]

    def __init__(self, folder: Path, manifest: Manifest) -> None:
        self._settings = settings = AutoRcSettings.model_validate(manifest.settings)
        self._trained = settings.trained
        self._architecture = to_architecture(settings.architecture)
        if self._architecture["positions"] == "add_to_embedding":
            # They enter between the encoder's layers, which only PyTorch can open.
            from bioner_core.methods.autorc.network import load_child

            self._child, memory_bytes = load_child(folder, manifest)
            self._subwords = read_subwords(encoder_folder(folder, manifest))
        else:
            encoder, head = load_encoder(folder, manifest), read_tensors(folder / HEAD_FILE)
            self._child = StoredChild(
                encoder.runtime, head, self._architecture, capsules=settings.capsules
            )
            self._subwords, memory_bytes = encoder.subwords, encoder.memory_bytes
        super().__init__(manifest, memory_bytes=memory_bytes)
        self._rewrite = Rewriter(self._subwords, settings)

    def _scored(
        self, candidates: Iterable[tuple[Key, Instance]], size: int
    ) -> Iterator[tuple[Key, Array]]:
        """Each candidate's label probabilities, in batches of `size` so that memory is bounded."""
        identification, remaining = str(self._architecture["identification"]), iter(candidates)
        while batch := list(islice(remaining, size)):
            inputs = [self._rewrite(instance, identification) for _, instance in batch]
            scores = self._child(inputs)
            scores[:, 0] += self._settings.none_bias + self._trained.none_bias
            yield from zip((key for key, _ in batch), softmax(scores), strict=True)


class SpanClassifier(_Classifier, Tagger):
    @property
    def relative_work(self) -> float:
        rereads = self._architecture["identification"] != "standard"
        return 1000 if rereads or self._architecture["positions"] == "add_to_embedding" else 10

    def _find_mentions(self, documents: Sequence[Document]) -> Iterable[Found]:
        for document in documents:
            layout, candidates = Layout(document, self._subwords), {}
            for span, probabilities in self._scored(
                layout.spans(self._settings.span_words), _SPANS_AT_ONCE
            ):
                if label := int(probabilities.argmax()):
                    candidates[*span, label - 1] = float(probabilities[label])
            chosen = likeliest(candidates, threshold=0, types_overlap=False)
            yield Found(spans_to_mentions(chosen, layout.segments, self.manifest.types))


class RelationClassifier(_Classifier, RelationModel):
    @property
    def relative_work(self) -> float:
        return 10

    def _related(self, document: Document) -> Document:
        notices: list[str] = []
        if document.mentions is None:
            notices.append("It has no mentions to relate. Tag it first.")
        layout = Layout(document, self._subwords)
        is_coreference = self._settings.pairs == "coreference"
        pairs = layout.earlier_pairs() if is_coreference else self._pairs(layout, notices)
        scored = self._scored(self._representable(pairs, notices), _PAIRS_AT_ONCE)
        predicted = list(_antecedents(scored) if is_coreference else self._relations(scored))
        model_types = {entity_type.name for entity_type in self.manifest.types}
        kept = [relation for relation in document.relations if relation.type not in model_types]
        return replace(document, relations=kept + predicted, notices=document.notices + notices)

    def _pairs(self, layout: Layout, notices: list[str]) -> Iterator[Pair]:
        """Each sentence's pairs of mentions, of types that training saw related."""
        allowed = {(head, tail) for head, tail, _ in self._trained.signatures}
        max_pairs = Limits.from_environment().sentence_pairs
        symmetric = self._settings.pairs == "symmetric"
        for mentions in layout.sentences(set(chain(*allowed))):
            types = [common_name(mention.type) for mention, _ in mentions]
            count = sum(
                types.count(head) * (types.count(tail) - (head == tail)) for head, tail in allowed
            )
            if symmetric:
                count //= 2
            if count > max_pairs:
                notices.append(
                    f"The sentence at {mentions[0][0].start} was not searched for relations: its "
                    f"{len(mentions):,} mentions make {count:,} pairs, over the limit of "
                    f"{max_pairs:,}. Split it, or raise BIONER_MAX_SENTENCE_PAIRS."
                )
            else:
                yield from layout.pairs(mentions, allowed, symmetric=symmetric)

    def _representable(
        self, pairs: Iterable[Pair], notices: list[str]
    ) -> Iterator[tuple[Pair, Instance]]:
        """The pairs that this architecture can encode. Placeholders cannot overlap."""
        skipped = 0
        for pair in pairs:
            if pair.instance.overlaps and self._architecture["identification"] == "entity_tokens":
                skipped += 1
            else:
                yield pair, pair.instance
        if skipped:
            notices.append(
                f"Pairs of overlapping mentions, which this model cannot judge: {skipped}."
            )

    def _relations(self, scored: Iterable[tuple[Pair, Array]]) -> Iterator[Relation]:
        """Each pair's likeliest relation, unless having none is likelier."""
        signatures = set(self._trained.signatures)
        for pair, probabilities in scored:
            names = ["", *(entity_type.name for entity_type in self.manifest.types)]
            # Label 0, no relation, is always allowed. The others need types seen in training.
            allowed_labels = (
                label
                for label, name in enumerate(names)
                if not label or (*pair.types, name) in signatures
            )
            if label := max(allowed_labels, key=probabilities.tolist().__getitem__):
                score = round(float(probabilities[label]), 4)
                yield Relation(names[label], pair.head.id, pair.tail.id, score=score)


def _antecedents(scored: Iterable[tuple[Pair, Array]]) -> Iterator[Relation]:
    """Each mention is linked to its best earlier one, if that is likelier than not."""
    for _, mention_pairs in groupby(scored, key=lambda item: item[0].head.id):
        pair, probabilities = max(mention_pairs, key=lambda item: float(item[1][1]))
        if (score := float(probabilities[1])) > 0.5:
            yield Relation(SAME, pair.head.id, pair.tail.id, score=round(score, 4))
