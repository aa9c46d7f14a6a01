"""Making a document agree with itself: repeats of one string, and abbreviations."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from bioner_core.methods.spans import Candidates, WordSpan
from bioner_core.text.abbreviations import find_abbreviations
from bioner_core.text.segments import Segments

_MIN_VOTING_SCORE = 0.1

Phrase = tuple[str, ...]


def vote(
    candidates: Candidates, segments: Segments, *, weight: float, types: Collection[int]
) -> Candidates:
    """Move each span's score, by `weight`, towards the mean over that string's repeats.

    A repeat counts only to the extent that no longer candidate covers it, so `cancer` in
    `breast cancer` neither votes nor gains.
    """
    words = [_folded(word) for word in segments.word_texts()]
    phrase_types = defaultdict(set)
    covering: defaultdict[int, list[tuple[int, int, float]]] = defaultdict(list)
    for (start, end, type_index), score in candidates.items():
        if score >= _MIN_VOTING_SCORE and type_index in types:
            phrase_types[tuple(words[start:end])].add(type_index)
        for word in range(start, end):
            covering[word].append((start, end, score))
    repeats = defaultdict(list)
    for phrase, start, end in _occurrences(phrase_types, words, segments):
        longer = (
            score
            for outer_start, outer_end, score in covering.get(start, ())
            if outer_end >= end and outer_end - outer_start > end - start
        )
        repeats[phrase].append((start, end, max(0.0, 1 - sum(longer))))
    voted = dict(candidates)
    for phrase, places in repeats.items():
        if len(places) == 1:
            continue
        for type_index in phrase_types[phrase]:
            scores = [candidates.get((start, end, type_index), 0.0) for start, end, _ in places]
            mean = sum(scores) / max(sum(uncovered for *_, uncovered in places), sum(scores))
            for (start, end, uncovered), score in zip(places, scores, strict=True):
                voted[start, end, type_index] = (1 - weight) * score + weight * uncovered * mean
    return voted


def fill_repeats(found: Candidates, segments: Segments, *, share: float) -> Candidates:
    """Mark a string at all its repeats, if it was found at this share of them or more.

    A repeat may lie inside another mention, but may not cross one or have the same words. It
    scores the mean over all the repeats.
    """
    words = [_folded(word) for word in segments.word_texts()]
    phrase_types = defaultdict(set)
    ends_from, starts_to = defaultdict(set), defaultdict(set)
    for start, end, type_index in found:
        phrase_types[tuple(words[start:end])].add(type_index)
        ends_from[start].add(end)
        starts_to[end].add(start)
    repeats = defaultdict(list)
    for phrase, start, end in _occurrences(phrase_types, words, segments):
        repeats[phrase].append((start, end))

    def is_free(start: int, end: int) -> bool:
        return end not in ends_from[start] and not any(
            max(ends_from[word], default=end) > end or min(starts_to[word], default=start) < start
            for word in range(start + 1, end)
        )

    filled = dict(found)
    for phrase, places in repeats.items():
        for type_index in sorted(phrase_types[phrase]):
            spans = [(start, end, type_index) for start, end in places]
            scores = [found[span] for span in spans if span in found]
            if len(scores) / len(places) < share:
                continue
            mean = sum(scores) / len(places)
            for start, end in places:
                if is_free(start, end):
                    filled[start, end, type_index] = mean
                    ends_from[start].add(end)
                    starts_to[end].add(start)
    return filled


def follow_long_forms(chosen: Candidates, segments: Segments) -> Candidates:
    """Give an abbreviation, wherever it stands by itself, the type of its long form."""
    words = segments.word_texts()
    at_word: defaultdict[int, list[WordSpan]] = defaultdict(list)
    for span in chosen:
        for word in range(span[0], span[1]):
            at_word[word].append(span)
    long_forms: dict[Phrase, WordSpan] = {}
    for pair in find_abbreviations(segments.text):
        start, end = segments.chars_to_words(*pair.long)
        exact = [span for span in at_word[start] if span[1] == end]
        if exact and (short := tuple(words[slice(*segments.chars_to_words(*pair.short))])):
            long_forms.setdefault(short, max(exact, key=chosen.__getitem__))
    result = dict(chosen)
    for short, start, end in _occurrences(long_forms, words, segments):
        touching = {span for word in range(start, end) for span in at_word[word]}
        if all(start <= first and last <= end for first, last, _ in touching):
            span = (start, end, long_forms[short][2])
            for other in touching:
                result.pop(other, None)
            result[span] = max(chosen.get(span, 0.0), chosen[long_forms[short]])
            for word in range(start, end):
                at_word[word] = [span]
    return result


def _folded(word: str) -> str:
    """Lower the capital that may only begin a sentence. Keep others, as in the gene `WAS`."""
    return word.lower() if len(word) > 3 and word[1:].islower() else word


def _occurrences(
    phrases: Iterable[Phrase], words: list[str], segments: Segments
) -> Iterator[tuple[Phrase, int, int]]:
    """Each phrase wherever it occurs within a paragraph, with its first and end word."""
    wanted = set(phrases)
    lengths = defaultdict(set)
    for phrase in wanted:
        lengths[phrase[0]].add(len(phrase))
    breaks = {*segments.paragraph_starts, len(words)}
    for start, word in enumerate(words):
        for length in sorted(lengths.get(word, ())):
            phrase = tuple(words[start : start + length])
            if phrase in wanted and breaks.isdisjoint(range(start + 1, start + length)):
                yield phrase, start, start + length
