"""A mention as a selector sees it, and the nearly right ones that lie around it."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from bioner_core.documents import Document, Mention
from bioner_core.methods.llm.answers.reading import Span
from bioner_core.methods.llm.answers.symbolic import shown
from bioner_core.text.segments import Segments, segment
from bioner_core.text.words import one_line

# For the mention, and for the context on each side. Together they fit any BERT's 512 positions.
_MAX_BYTES = 150
_SHIFTS = (-2, -1, 1, 2)


class Candidate(NamedTuple):
    marked: str
    """The sentence, with the candidate in brackets."""
    text: str
    type: str


def in_context(segments: Segments, span: Span) -> Candidate | None:
    """The span in its sentence, or None if it is too long to judge."""
    text, words = segments.text, segments.words

    def fits(start: int, end: int) -> bool:
        part = text[start : min(end, start + _MAX_BYTES + 1)]
        return len(shown(part).encode(errors="replace")) <= _MAX_BYTES

    first, last = segments.chars_to_words(span.start, span.end)
    if first == last or not fits(span.start, span.end):
        return None
    opening, closing = _sentence_around(segments, first, last)
    while first > opening and fits(words[first - 1][0], span.start):
        first -= 1
    while last < closing and fits(span.end, words[last][1]):
        last += 1
    start, end = segments.words_to_chars(first, last)
    before, after = text[start : span.start][-_MAX_BYTES:], text[span.end : end][:_MAX_BYTES]
    mention_text = text[span.start : span.end]
    marked = f"{shown(before)}[{shown(mention_text)}]{shown(after)}"
    return Candidate(one_line(marked), one_line(mention_text), span.type)


def _sentence_around(segments: Segments, first: int, last: int) -> tuple[int, int]:
    starts = segments.sentence_starts
    following = bisect_right(starts, last - 1)
    closing = starts[following] if following < len(starts) else len(segments.words)
    return starts[bisect_right(starts, first) - 1], closing


def near_misses(segments: Segments, span: Span, types: Sequence[str]) -> Iterator[Span]:
    """The span with one change: its type, or an edge by one or two words within its sentence."""
    first, last = segments.chars_to_words(span.start, span.end)
    opening, closing = _sentence_around(segments, first, last)
    for shift in _SHIFTS:
        if opening <= first + shift < last:
            yield span._replace(start=segments.words[first + shift][0])
        if first < last + shift <= closing:
            yield span._replace(end=segments.words[last + shift - 1][1])
    yield from (span._replace(type=name) for name in types if name != span.type)


def to_span(mention: Mention) -> Span:
    return Span(mention.start, mention.end, mention.type)


class Gold(NamedTuple):
    segments: Segments
    span: Span
    negatives: list[Span]


def gold_mentions(document: Document) -> Iterator[Gold]:
    """A type that the document is not labelled for makes no negative, as it may be right."""
    segments, types = segment(document), document.labelled_types or []
    spans = dict.fromkeys(
        to_span(mention) for mention in document.mentions or [] if not mention.fragments
    )
    for span in (span for span in spans if in_context(segments, span)):
        yield Gold(
            segments,
            span,
            [miss for miss in near_misses(segments, span, types) if miss not in spans],
        )


def wrong_guesses(document: Document, guesses: Iterable[Span]) -> Iterator[Candidate]:
    """A tagger's guesses that the document's labels contradict."""
    segments, types = segment(document), document.labelled_types or []
    right = {to_span(mention) for mention in document.mentions or []}
    wrong = (guess for guess in guesses if guess.type in types and guess not in right)
    return filter(None, (in_context(segments, guess) for guess in wrong))


def drawn_examples(
    gold: Collection[Gold],
    count: int,
    random: Random,
    *,
    mistakes: Sequence[Candidate] = (),
    favour_rare: bool = False,
) -> list[tuple[Candidate, bool]]:
    """Gold mentions, each with a near miss or one of the `mistakes`, up to `count` in all."""
    usable, examples = [mention for mention in gold if mention.negatives], []
    pairs = min(len(usable), count // 2)
    drawn = _favouring_rare(usable, pairs, random) if favour_rare else random.sample(usable, pairs)
    unused = random.sample(mistakes, min(len(mistakes), pairs // 2))
    for segments, span, negatives in drawn:
        wrong = unused.pop() if unused else in_context(segments, random.choice(negatives))
        if wrong and (right := in_context(segments, span)):
            examples += [(right, True), (wrong, False)]
    return examples


def _favouring_rare(gold: Sequence[Gold], count: int, random: Random) -> list[Gold]:
    """Every type is as common among the near misses. So a rare one would nearly always be wrong."""
    totals = Counter(mention.span.type for mention in gold)
    weights = [totals[mention.span.type] ** -0.5 for mention in gold]
    return random.choices(gold, weights, k=count) if gold else []
