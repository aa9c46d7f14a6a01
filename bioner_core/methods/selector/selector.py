"""A trained selector at work, whatever its network."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bioner_core.documents import Document, Mention
from bioner_core.entity_types import common_name
from bioner_core.methods.llm.answers.reading import Span
from bioner_core.methods.probabilities import sigmoid
from bioner_core.methods.selector.candidates import Candidate, in_context, near_misses
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Array
from bioner_core.models.selector import Removal, Selector
from bioner_core.text.segments import Segments, segment

_CANDIDATES_AT_ONCE = 256


class ScoringSelector(Selector):
    """Its subclasses give the network, as `logits`."""

    def __init__(self, manifest: Manifest, *, memory_bytes: int) -> None:
        super().__init__(manifest, memory_bytes=memory_bytes)
        self.threshold: float = manifest.settings["threshold"]
        self._names = [entity_type.name for entity_type in manifest.types]

    @abstractmethod
    def logits(self, candidates: Sequence[Candidate]) -> Array: ...

    def removals(self, before: Document, after: Document) -> list[Removal]:
        """What `select` took from a document, each with the near miss that it would have kept."""
        kept = {mention.id for mention in after.mentions or []}
        removed = [mention for mention in before.mentions or [] if mention.id not in kept]
        segments = segment(before)
        return [self._removal(mention, segments) for mention in removed]

    def _removal(self, mention: Mention, segments: Segments) -> Removal:
        """The removed mention with the reason: a likelier type or span, if there is one."""
        span = _common_span(mention)
        spans = [span, *near_misses(segments, span, self._names)]
        scores = [probability or 0 for probability in self._probabilities(segments, spans)]
        score, best = max(zip(scores, spans, strict=True))
        if score < self.threshold or best == span:
            reason = "No other type or nearby span would be kept either."
        elif best.type != span.type:
            reason = f"It is likelier as {best.type} ({score:.2f})."
        else:
            reason = f"“{segments.text[best.start : best.end]}” is likelier ({score:.2f})."
        return Removal(replace(mention, score=scores[0]), reason)

    def _selected(self, document: Document, threshold: float | None) -> Document:
        """The document, rescored, without the mentions that score under the threshold."""
        if not document.mentions:
            return document
        continuous = [mention for mention in document.mentions if not mention.fragments]
        scores = self._probabilities(
            segment(document), [_common_span(mention) for mention in continuous]
        )
        judged = {
            mention.id: score
            for mention, score in zip(continuous, scores, strict=True)
            if score is not None
        }
        lowest = self.threshold if threshold is None else threshold
        removed = {name for name, score in judged.items() if score < lowest}
        relations = [
            relation
            for relation in document.relations
            if removed.isdisjoint((relation.head, relation.tail))
        ]
        notices = list(document.notices)
        if lost := len(document.relations) - len(relations):
            notices.append(f"Relations left out with the mentions that they joined: {lost}.")
        if unjudged := len(document.mentions) - len(judged):
            notices.append(
                f"Mentions that {self.manifest.name} cannot judge, and keeps: {unjudged:,}. It "
                f"reads short, unbroken ones of these types: {', '.join(self._names)}."
            )
        kept = (mention for mention in document.mentions if mention.id not in removed)
        mentions = [
            replace(mention, score=judged.get(mention.id, mention.score)) for mention in kept
        ]
        return replace(document, mentions=mentions, relations=relations, notices=notices)

    def _probabilities(self, segments: Segments, spans: Sequence[Span]) -> list[float | None]:
        """How likely each span is to be a mention. None for one that this model cannot judge."""
        scores: list[float | None] = []
        for first in range(0, len(spans), _CANDIDATES_AT_ONCE):
            group = spans[first : first + _CANDIDATES_AT_ONCE]
            shown = [
                in_context(segments, span) if span.type in self._names else None for span in group
            ]
            readable = list(filter(None, shown))
            logits = self.logits(readable) if readable else np.zeros(0)
            probabilities = iter(sigmoid(logits).round(4).tolist())
            scores += [next(probabilities) if candidate else None for candidate in shown]
        return scores


def _common_span(mention: Mention) -> Span:
    """The mention's span, with its type under the common name that selectors are trained on."""
    return Span(mention.start, mention.end, common_name(mention.type))
