"""From labelled documents to the windows that a network trains on."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from random import Random
from typing import TYPE_CHECKING, NamedTuple, Self

from bioner_core.documents import Document, EntityType
from bioner_core.entity_types import COMMON_TYPES
from bioner_core.errors import InputError
from bioner_core.learning.datasets import Dataset
from bioner_core.models.subwords import CutWord
from bioner_core.text.segments import Segments, segment

if TYPE_CHECKING:
    # It brings PyTorch, which would double the time that the app takes to start.
    from bioner_core.learning.training_setup import TrainingSetup

# The share of windows that are made short, as a user may give one sentence alone.
_SHORT_WINDOWS = 0.25


class Span(NamedTuple):
    start: int
    end: int
    label: int
    probability: float


@dataclass
class Labels:
    """What a network has outputs for: each of the model's types, or each corpus's own of them."""

    types: list[EntityType]
    pairs: list[tuple[str, str]]
    """Each label's corpus, which is empty if all share it, and its type."""

    @classmethod
    def of(cls, setup: "TrainingSetup", *, for_each_corpus: bool = False) -> Self:
        corpus_types = [
            (dataset.family, name)
            for dataset in setup.datasets
            if dataset.data.use == "labels"
            for name in dataset.types
        ]
        labelled = [name for _, name in corpus_types]
        known = [*setup.base_types, *setup.teaching.types]
        known += [entity_type for entity_type in COMMON_TYPES if entity_type.name in labelled]
        types: dict[str, EntityType] = {}
        for entity_type in [*known, *map(EntityType, labelled)]:
            types.setdefault(entity_type.name, entity_type)
        for name in types.keys() & setup.descriptions.keys():
            types[name] = EntityType(name, setup.descriptions[name][0])
        if not types:
            raise InputError("No data set gives labels to learn from.")
        pairs = dict.fromkeys(corpus_types) if for_each_corpus else (("", name) for name in types)
        return cls(list(types.values()), list(pairs))

    def __len__(self) -> int:
        return len(self.pairs)

    def all_named(self, type_name: str) -> list[int]:
        return [index for index, (_, name) in enumerate(self.pairs) if name == type_name]

    def of_dataset(self, dataset: Dataset) -> dict[str, int]:
        pairs = enumerate(self.pairs)
        return {name: index for index, (corpus, name) in pairs if corpus in ("", dataset.family)}


@dataclass(slots=True)
class CutText:
    """A document as sub-words and labelled spans of words, from which windows are drawn."""

    dataset: Dataset
    words: list[CutWord]
    spans: list[Span]
    gold_labels: list[int]
    taught_labels: list[int]
    cuts: list[int]
    """The words at which a window may start or end: sentence edges, never inside a mention."""
    subwords_before: list[int]
    """For each of `cuts`, the number of sub-words before it."""

    def spans_starting_in(self, start: int, end: int) -> list[Span]:
        return self.spans[bisect_left(self.spans, (start,)) : bisect_left(self.spans, (end,))]


class Example(NamedTuple):
    """One window of a text. Its spans count words from the window's start."""

    text: CutText
    words: list[CutWord]
    spans: list[Span]
    types: tuple[int, ...] = ()


class Excerpt(NamedTuple):
    """An example before it is copied out: a text's index, a range of its words, and their size."""

    text_index: int
    start: int
    end: int
    subwords: int
    types: tuple[int, ...] = ()
    """The described types that it is paired with, for a method that reads descriptions."""

    def of(self, texts: Sequence[CutText]) -> Example:
        text, first = texts[self.text_index], self.start
        spans = [
            span._replace(start=span.start - first, end=span.end - first)
            for span in text.spans_starting_in(first, self.end)
            if span.end <= self.end
        ]
        return Example(text, text.words[first : self.end], spans, self.types)


def cut_documents(
    setup: "TrainingSetup",
    labels: Labels,
    max_subwords: int,
    *,
    nested: bool,
    groups: Sequence[int],
    to_words: Callable[[Document], Segments] = segment,
) -> list[CutText]:
    """Mentions that the method cannot represent are left out, counted and reported.

    `groups` has a number for each label. Mentions of labels with one number cannot overlap.
    """
    texts = []
    for dataset in (dataset for dataset in setup.datasets if dataset.data.use != "names"):
        known, problems = labels.of_dataset(dataset), Counter[str]()
        for document in dataset.documents:
            segments = to_words(document)
            gold = {name: known[name] for name in document.labelled_types or []}
            spans = gold_spans(document, segments, gold, problems, nested=nested)
            words = setup.base.subwords.cut(segments)
            subwords_before = [0, *accumulate(len(word.pieces) for word in words)]
            cuts = list(_cuts(subwords_before, segments.sentence_starts, spans, max_subwords))
            taught = {
                name: known[name] for name in setup.teaching.taught_types(dataset.data, document)
            }
            guesses = (
                Span(*segments.chars_to_words(first, last), taught[name], probability)
                for first, last, name, probability in setup.teaching.guesses.get(document.text, ())
                if name in taught
            )
            spans = sorted(spans + _clear_of(spans, guesses, groups))
            texts.append(
                CutText(
                    dataset,
                    words,
                    spans,
                    gold_labels=list(gold.values()),
                    taught_labels=list(taught.values()),
                    cuts=cuts,
                    subwords_before=[subwords_before[cut] for cut in cuts],
                )
            )
        for problem, count in problems.items():
            setup.notify(f"{dataset.name}: {problem}: {count:,}.")
    return texts


def _clear_of(gold: list[Span], guesses: Iterable[Span], groups: Sequence[int]) -> list[Span]:
    """The teacher's guesses that overlap no gold mention of their group."""

    def cells(span: Span) -> set[tuple[int, int]]:
        return {(word, groups[span.label]) for word in range(span.start, span.end)}

    marked = {cell for span in gold for cell in cells(span)}
    return [guess for guess in guesses if marked.isdisjoint(cells(guess))]


def gold_spans(
    document: Document,
    segments: Segments,
    labels: dict[str, int],
    problems: Counter[str],
    *,
    nested: bool,
) -> list[Span]:
    """The mentions as spans of words. Any that is changed or left out is counted in `problems`."""
    spans = set()
    for mention in document.mentions or []:
        if mention.type not in labels:
            continue
        start, end = segments.chars_to_words(mention.start, mention.end)
        if len(mention.ranges) > 1 or start == end:
            problems["discontinuous or blank mentions, which are left out"] += 1
            continue
        first, last = segments.words_to_chars(start, end)
        if first < mention.start or last > mention.end:
            problems["mentions of part of a word, which are learnt as the whole word"] += 1
        spans.add(Span(start, end, labels[mention.type], 1.0))
    kept = []
    open_ends: defaultdict[int, list[int]] = defaultdict(list)
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        ends = open_ends[span.label] = [end for end in open_ends[span.label] if end > span.start]
        if ends and (not nested or span.end > ends[-1]):
            verb = "cross" if nested else "overlap"
            problems[f"mentions that {verb} another of their type, which are left out"] += 1
        else:
            ends.append(span.end)
            kept.append(span)
    return kept


def _cuts(
    subwords_before: list[int], sentence_starts: list[int], spans: Iterable[Span], max_subwords: int
) -> Iterator[int]:
    """Sentence edges outside any mention, and more places where those are too far apart."""
    inside = {word for span in spans for word in range(span.start + 1, span.end)}
    previous = 0
    yield previous
    for edge in [*sentence_starts, len(subwords_before) - 1]:
        if edge == 0 or edge in inside:
            continue
        while subwords_before[edge] - subwords_before[previous] > max_subwords:
            furthest = (
                bisect_left(subwords_before, subwords_before[previous] + max_subwords + 1) - 1
            )
            free = (word for word in range(furthest, previous, -1) if word not in inside)
            previous = next(free, furthest)
            yield previous
        previous = edge
        yield edge


def cut_windows(texts: Sequence[CutText], random: Random, *, max_subwords: int) -> list[Excerpt]:
    """One epoch's windows, which differ from epoch to epoch. Each has at least one sentence."""
    excerpts = []
    for index, text in enumerate(texts):
        for _ in range(int(text.dataset.data.repeat + random.random())):
            cuts, before, first = text.cuts, text.subwords_before, 0
            while first < len(cuts) - 1:
                short = random.random() < _SHORT_WINDOWS
                reach = before[first] + max_subwords * (random.random() if short else 1)
                last = max(first + 1, bisect_right(before, reach) - 1)
                size = before[last] - before[first]
                if _is_used(text, cuts[first], cuts[last], random):
                    excerpts.append(Excerpt(index, cuts[first], cuts[last], size))
                first = last
    return excerpts


def _is_used(text: CutText, start: int, end: int, random: Random) -> bool:
    """A window with no gold mention is used only for the share `empty_windows` of the time."""
    if (share := text.dataset.data.empty_windows) == 1:
        return True
    spans = text.spans_starting_in(start, end)
    return any(span.label in text.gold_labels for span in spans) or random.random() < share


def to_batches(
    excerpts: list[Excerpt], random: Random, *, batch_subwords: int
) -> list[list[Excerpt]]:
    """Batches of windows of similar length, in random order."""
    random.shuffle(excerpts)
    batches: list[list[Excerpt]] = []
    for excerpt in sorted(excerpts, key=lambda excerpt: excerpt.subwords):
        if not batches or (len(batches[-1]) + 1) * excerpt.subwords > batch_subwords:
            batches.append([])
        batches[-1].append(excerpt)
    random.shuffle(batches)
    return batches
