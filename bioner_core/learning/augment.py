"""Varying training windows, so that a model learns contexts and names and not whole sentences."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations
from random import Random

from pydantic import BaseModel, Field

from bioner_core.errors import ModelError
from bioner_core.learning.examples import CutText, Example, Labels, Span
from bioner_core.learning.training_setup import TrainingSetup
from bioner_core.learning.typesetting import with_capitals, with_citations
from bioner_core.models.name_lists import NEVER_LISTED
from bioner_core.models.subwords import CutWord, Subwords, word_shape
from bioner_core.text.segments import segment

Name = tuple[CutWord, ...]

_SURE = 0.9
_MAX_GROWTH_SUBWORDS = 10
_SYMBOL_SHAPES = {word_shape(word) for word in ("TNF", "mTOR", "p53", "IL6", "Brca1", "mGlu5")}


class AugmentSettings(BaseModel):
    swap_rate: float = Field(0, ge=0, le=1, description="The share of names swapped for others.")
    mask_rate: float = Field(0, ge=0, lt=1, description="The share of words that are hidden.")
    unlisted_rate: float = Field(
        0, ge=0, le=1, description="The share of windows, and of names, that name lists miss."
    )
    capitals_rate: float = Field(0, ge=0, le=1, description="The share of windows in capitals.")
    citations_rate: float = Field(
        0, ge=0, le=1, description="The share of windows that get citation numbers."
    )


def _mask_piece(subwords: Subwords) -> int:
    for token in ("[MASK]", "<mask>"):
        if (piece := subwords.tokenizer.token_to_id(token)) is not None:
            return int(piece)
    raise ModelError("The base has no mask token. Set mask_rate to 0.")


class Augmenter:
    def __init__(
        self,
        setup: TrainingSetup,
        labels: Labels,
        texts: Sequence[CutText],
        settings: AugmentSettings,
    ) -> None:
        self._settings, self._subwords = settings, setup.base.subwords
        self._mask = _mask_piece(setup.base.subwords) if settings.mask_rate else 0
        seen, listed = defaultdict(set), defaultdict(set)
        for text in texts if settings.swap_rate else ():
            for span in _innermost_gold(text) if text.dataset.data.complete else ():
                name = tuple(text.words[span.start : span.end])
                seen[span.label, _is_symbol(name)].add(name)
        name_lists = [dataset for dataset in setup.datasets if dataset.data.use == "names"]
        for dataset in name_lists if settings.swap_rate else ():
            for document in dataset.documents:
                segments = segment(document)
                words = setup.base.subwords.cut(segments)
                for mention in document.mentions or []:
                    name = tuple(words[slice(*segments.chars_to_words(mention.start, mention.end))])
                    for label in labels.all_named(mention.type) if name else ():
                        listed[label, _is_symbol(name)].add(name)
        # Names from the corpora and from lists are drawn equally often, whatever their numbers.
        self._pools = {
            kind: [sorted(source[kind]) for source in (seen, listed) if source.get(kind)]
            for kind in list(seen)
        }

    def varied(self, example: Example, random: Random) -> Example:
        """The window, with each of the random changes that the settings ask for."""
        if self._settings.swap_rate:
            example = self._swapped(example, random)
        if (rate := self._settings.capitals_rate) and random.random() < rate:
            example = with_capitals(example, self._subwords, random)
        if (rate := self._settings.citations_rate) and random.random() < rate:
            example = with_citations(example, self._subwords, random)
        if rate := self._settings.unlisted_rate:
            example = _unlisted(example, rate, random)
        if rate := self._settings.mask_rate:
            words = [
                word._replace(pieces=(self._mask,) * len(word.pieces))
                if random.random() < rate
                else word
                for word in example.words
            ]
            example = example._replace(words=words)
        return example

    def _swapped(self, example: Example, random: Random) -> Example:
        """Every repeat of a name in the window becomes the same other name."""
        words, spans = example.words, example.spans
        choices: dict[Name, Name | None] = {}
        subwords_left, last_swap_start = _MAX_GROWTH_SUBWORDS, len(words)
        # From the right, so that a swap moves no span that is still to come.
        for start, end, label, probability in reversed(example.spans):
            name = tuple(words[start:end])
            pools = self._pools.get((label, _is_symbol(name)))
            if not pools or probability < _SURE or end > last_swap_start:
                continue
            if name not in choices:
                swapped = random.random() < self._settings.swap_rate
                choices[name] = random.choice(random.choice(pools)) if swapped else None
            replacement = choices[name]
            if replacement is None or (growth := _size(replacement) - _size(name)) > subwords_left:
                continue
            if (moved := _moved(spans, start, end, len(replacement))) is not None:
                words, spans = [*words[:start], *replacement, *words[end:]], moved
                subwords_left, last_swap_start = subwords_left - growth, start
        return Example(example.text, words, spans)


def _innermost_gold(text: CutText) -> list[Span]:
    """A name is swapped in with one label, so any mention inside it would be taught as none."""
    gold = [span for span in text.spans if span.label in text.gold_labels]
    sure = {(span.start, span.end) for span in gold if span.probability >= _SURE}
    return [
        span
        for span in gold
        if not any(
            part in sure and part != (span.start, span.end)
            for part in combinations(range(span.start, span.end + 1), 2)
        )
    ]


def _unlisted(example: Example, rate: float, random: Random) -> Example:
    """Hides some words from the name lists, so that the model learns to find unlisted names."""
    ranges = [(0, len(example.words)), *((span.start, span.end) for span in example.spans)]
    words = list(example.words)
    for start, end in ranges:
        if random.random() < rate:
            words[start:end] = [word._replace(key=NEVER_LISTED) for word in words[start:end]]
    return example._replace(words=words)


def _moved(spans: list[Span], start: int, end: int, length: int) -> list[Span] | None:
    """The spans once `length` words replace `start` to `end`; None if a likely one is cut."""
    shift = length - (end - start)
    moved = []
    for span in spans:
        if span.end <= start:
            moved.append(span)
        elif span.start >= end:
            moved.append(span._replace(start=span.start + shift, end=span.end + shift))
        elif span.start <= start and span.end >= end:
            moved.append(span._replace(end=span.end + shift))
        elif span.probability > 0.5:
            return None
    return moved


def _is_symbol(name: Name) -> bool:
    return len(name) <= 3 and any(word.shape in _SYMBOL_SHAPES for word in name)


def _size(name: Name) -> int:
    return sum(len(word.pieces) for word in name)
