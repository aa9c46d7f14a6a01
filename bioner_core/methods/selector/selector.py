"""A trained selector at work, whatever its network."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from bioner_core.documents import Document, Mention
from bioner_core.entity_types import common_name
from bioner_core.errors import InputError
from bioner_core.methods.llm.answers.reading import Span
from bioner_core.methods.probabilities import sigmoid
from bioner_core.methods.selector.candidates import Candidate, in_context, near_misses
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Array
from bioner_core.models.tagger import Found, Tagger
from bioner_core.text.segments import Segments, segment

_CANDIDATES_AT_ONCE = 256


class Removal(NamedTuple):
    mention: Mention
    reason: str


class Selector(Tagger):
    def __init__(self, manifest: Manifest, *, memory_bytes: int) -> None:
        super().__init__(manifest, memory_bytes=memory_bytes)
        self.threshold: float = manifest.settings["threshold"]
        self._names = [entity_type.name for entity_type in manifest.types]

    @abstractmethod
    def logits(self, candidates: Sequence[Candidate]) -> Array: ...

    def removals(self, before: Document, after: Document) -> list[Removal]:
        """What `select` took from a document, each with the near miss that it would have kept."""
        kept = {own.id for own in after.mentions or []}
        removed = [own for own in before.mentions or [] if own.id not in kept]
        segments = segment(before)
        return [self._removal(mention, segments) for mention in removed]

    def _removal(self, mention: Mention, segments: Segments) -> Removal:
        span = _judged_as(mention)
        spans = [span, *near_misses(segments, span, self._names)]
        scores = [own or 0 for own in self._probabilities(segments, spans)]
        score, best = max(zip(scores, spans, strict=True))
        if score < self.threshold or best == span:
            reason = "No other type or nearby span would be kept either."
        elif best.type != span.type:
            reason = f"It is likelier as {best.type} ({score:.2f})."
        else:
            reason = f"“{segments.text[best.start : best.end]}” is likelier ({score:.2f})."
        return Removal(replace(mention, score=scores[0]), reason)

    def _find_mentions(self, documents: Sequence[Document]) -> Iterable[Found]:
        raise InputError(
            f"{self.manifest.name} filters another model's mentions, and finds none itself. "
            f"Use --selector {self.manifest.name}."
        )

    def _selected(self, document: Document, threshold: float | None) -> Document:
        if not document.mentions:
            return document
        whole = [own for own in document.mentions if not own.fragments]
        scores = self._probabilities(segment(document), [_judged_as(own) for own in whole])
        judged = {m.id: score for m, score in zip(whole, scores, strict=True) if score is not None}
        lowest = self.threshold if threshold is None else threshold
        removed = {name for name, score in judged.items() if score < lowest}
        relations = [r for r in document.relations if removed.isdisjoint((r.head, r.tail))]
        notices = list(document.notices)
        if lost := len(document.relations) - len(relations):
            notices.append(f"Relations left out with the mentions that they joined: {lost}.")
        if unjudged := len(document.mentions) - len(judged):
            notices.append(
                f"Mentions that {self.manifest.name} cannot judge, and keeps: {unjudged:,}. It "
                f"reads short, unbroken ones of these types: {', '.join(self._names)}."
            )
        kept = (own for own in document.mentions if own.id not in removed)
        mentions = [replace(own, score=judged.get(own.id, own.score)) for own in kept]
        return replace(document, mentions=mentions, relations=relations, notices=notices)

    def _probabilities(self, segments: Segments, spans: Sequence[Span]) -> list[float | None]:
        scores: list[float | None] = []
        for first in range(0, len(spans), _CANDIDATES_AT_ONCE):
            group = spans[first : first + _CANDIDATES_AT_ONCE]
            shown = [in_context(segments, s) if s.type in self._names else None for s in group]
            readable = list(filter(None, shown))
            logits = self.logits(readable) if readable else np.zeros(0)
            found = iter(sigmoid(logits).round(4).tolist())
            scores += [next(found) if own else None for own in shown]
        return scores


def _judged_as(mention: Mention) -> Span:
    return Span(mention.start, mention.end, common_name(mention.type))
