"""What the network is told of a stretch's concepts, pairs and meetings, besides word vectors.

Stored models depend on every detail here. A change needs a new method name, or a setting.
"""

import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise
from math import log1p
from typing import Any, NamedTuple

import numpy as np

from bioner_core.methods.associations.pairs import Meeting, Pair
from bioner_core.methods.associations.stretches import Concept, Stretch

_STEM_CHARS = 6
_NEAR_WORDS = 4
_LONGEST_PHRASE = 4
_LONGEST_GAP = 24
_CLOSING_SENTENCES = 2
CONCEPT_NUMBERS, MEETING_NUMBERS, PAIR_NUMBERS = 18, 12, 14


class Bags(NamedTuple):
    """Lists of whole numbers, end to end, with the place where each starts."""

    items: Any
    starts: Any

    @classmethod
    def of(cls, lists: Iterable[Iterable[int]]) -> "Bags":
        items: list[int] = []
        starts = []
        for listed in lists:
            starts.append(len(items))
            items.extend(listed)
        return cls(np.array(items, np.int64), np.array(starts, np.int64))


@dataclass
class Features:
    """Each has a row or a bag for every concept, meeting or pair, as its name says."""

    words: dict[str, Bags]
    """Of rows of the stretch's word vectors."""
    terms: dict[str, Bags]
    """Of hashes of words and phrases, each with the role that it has there."""
    numbers: dict[str, Any]
    heads: Any
    tails: Any
    meetings: Bags
    """Of each pair's meetings."""


def describe(stretch: Stretch, pairs: Sequence[Pair]) -> Features:
    reader = _Reader(stretch, pairs)
    concepts = stretch.concepts
    meetings = [(pair, meeting) for pair in pairs for meeting in pair.meetings]
    firsts = np.cumsum([0, *(len(pair.meetings) for pair in pairs)]).tolist()
    words = {
        "concept_name": (
            chain(*(range(place.start, place.end) for place in concept.places))
            for concept in concepts
        ),
        "concept_context": map(reader.context, concepts),
        "meeting_head": (range(meeting.head.start, meeting.head.end) for _, meeting in meetings),
        "meeting_tail": (range(meeting.tail.start, meeting.tail.end) for _, meeting in meetings),
        "meeting_between": (reader.between(meeting) for _, meeting in meetings),
        "meeting_sentence": (reader.sentence(meeting) for _, meeting in meetings),
    }
    terms = {
        "concept_name": map(reader.name_terms, concepts),
        "concept_context": map(reader.context_terms, concepts),
        "meeting_between": (reader.between_terms(*both) for both in meetings),
        "meeting_sentence": (reader.sentence_terms(meeting) for _, meeting in meetings),
        "pair": map(reader.pair_terms, pairs),
    }
    numbers = {
        "concept": [reader.concept_numbers(concept) for concept in concepts],
        "meeting": [reader.meeting_numbers(*both) for both in meetings],
        "pair": [reader.pair_numbers(pair) for pair in pairs],
    }
    return Features(
        {name: Bags.of(lists) for name, lists in words.items()},
        {name: Bags.of(lists) for name, lists in terms.items()},
        {name: np.array(rows, np.float32) for name, rows in numbers.items()},
        np.array([pair.head for pair in pairs]),
        np.array([pair.tail for pair in pairs]),
        Bags.of(range(*edges) for edges in pairwise(firsts)),
    )


@lru_cache(100_000)
def _hash(*parts: object) -> int:
    return zlib.crc32(repr(parts).encode())


class _Reader:
    def __init__(self, stretch: Stretch, pairs: Sequence[Pair]) -> None:
        self._stretch, self._concepts = stretch, stretch.concepts
        segments = stretch.segments
        self._length = len(segments.words)
        self._sentences = list(pairwise([*segments.sentence_starts, self._length]))
        self._spelled = [word.lower() for word in segments.word_texts()]
        # A mention reads as its type, once, so that what is learnt is not about its name.
        self._stems = ["0" if word.isdigit() else word[:_STEM_CHARS] for word in self._spelled]
        self._starting: defaultdict[int, list[Concept]] = defaultdict(list)
        self._in_sentence: Counter[int] = Counter()
        for concept in self._concepts:
            self._in_sentence.update({place.sentence for place in concept.places})
            for place in concept.places:
                self._stems[place.start : place.end] = [""] * (place.end - place.start)
                self._starting[place.start].append(concept)
        for start, concepts in self._starting.items():
            self._stems[start] = f"<{concepts[0].type}>"
        self._sentence_sets = [
            {place.sentence for place in concept.places} for concept in self._concepts
        ]
        self._most_shared: Counter[tuple[int, str]] = Counter()
        self._partners: defaultdict[int, set[int]] = defaultdict(set)
        for pair in pairs:
            for one, other in ((pair.head, pair.tail), (pair.tail, pair.head)):
                key = (one, self._concepts[other].type)
                self._most_shared[key] = max(self._most_shared[key], pair.shared_sentences)
                if pair.shared_sentences:
                    self._partners[one].add(other)

    def _near(self, start: int, end: int, sentence: int) -> tuple[range, range]:
        first, last = self._sentences[sentence]
        return range(max(first, start - _NEAR_WORDS), start), range(
            end, min(last, end + _NEAR_WORDS)
        )

    def _stems_at(self, words: Iterable[int]) -> list[str]:
        return [stem for word in words if (stem := self._stems[word])]

    def context(self, concept: Concept) -> Iterable[int]:
        return (
            word for place in concept.places for side in self._near(*place[:3]) for word in side
        )

    def between(self, meeting: Meeting) -> Sequence[int]:
        """Of a long gap, the words at its two ends."""
        left, right = sorted(meeting, key=lambda place: place.start)
        words = range(left.end, right.start)
        half = _LONGEST_GAP // 2
        return words if len(words) <= _LONGEST_GAP else [*words[:half], *words[-half:]]

    def sentence(self, meeting: Meeting) -> range:
        return range(*self._sentences[max(meeting.head.sentence, meeting.tail.sentence)])

    def name_terms(self, concept: Concept) -> set[int]:
        words = {
            word for place in concept.places for word in self._spelled[place.start : place.end]
        }
        return {
            _hash("type", concept.type),
            *(_hash("name", word) for word in words),
            *(_hash("ending", concept.type, word[-4:]) for word in words),
        }

    def context_terms(self, concept: Concept) -> set[int]:
        terms: set[int] = set()
        for place in concept.places:
            before, after = map(self._stems_at, self._near(*place[:3]))
            for side, stems in (("before", before[::-1]), ("after", after)):
                terms.update(_hash(concept.type, side, *stems[:count]) for count in (1, 2))
                terms.update(_hash(concept.type, "near", side, stem) for stem in stems)
        return terms

    def between_terms(self, pair: Pair, meeting: Meeting) -> set[int]:
        types = self._concepts[pair.head].type, self._concepts[pair.tail].type
        order = meeting.head.start < meeting.tail.start
        terms = {_hash("order", *types, order, bool(pair.shared_sentences))}
        if not pair.shared_sentences:
            return terms
        stems = self._stems_at(self.between(meeting))
        left, right = sorted(meeting, key=lambda place: place.start)
        before = self._stems_at(self._near(*left[:3])[0])
        after = self._stems_at(self._near(*right[:3])[1])
        terms.update(_hash("between", stem) for stem in stems)
        terms.update(_hash("between", *types, order, stem) for stem in stems)
        terms.update(_hash("between", *both) for both in pairwise(stems))
        terms.update(_hash("before", *types, order, stem) for stem in before)
        terms.update(_hash("after", *types, order, stem) for stem in after)
        if len(stems) <= _LONGEST_PHRASE:
            terms.add(_hash("phrase", *types, order, *stems))
            terms.add(_hash("phrase", *stems))
        return terms

    def sentence_terms(self, meeting: Meeting) -> set[int]:
        return {_hash("sentence", stem) for stem in self._stems_at(self.sentence(meeting))}

    def pair_terms(self, pair: Pair) -> list[int]:
        return [_hash("types", self._concepts[pair.head].type, self._concepts[pair.tail].type)]

    def _is_title(self, sentence: int) -> bool:
        return self._stretch.has_title and sentence == 0

    def _is_closing(self, sentence: int) -> bool:
        return sentence >= len(self._sentences) - _CLOSING_SENTENCES

    def concept_numbers(self, concept: Concept) -> list[float]:
        places, count = concept.places, len(concept.places)
        rivals = [other for other in self._concepts if other.type == concept.type]
        sentences = {place.sentence for place in places}
        name = self._name_words(concept)
        other_names = [self._name_words(other) for other in rivals if other is not concept]
        return [
            log1p(count),
            count == 1,
            count / max(len(other.places) for other in rivals),
            count / sum(len(other.places) for other in rivals),
            1 / (1 + sum(len(other.places) > count for other in rivals)),
            log1p(len(rivals)),
            concept is rivals[0],
            self._is_title(places[0].sentence),
            any(self._is_title(other.places[0].sentence) for other in rivals),
            int(self._stretch.has_title) in sentences,  # The first sentence after any title.
            len(self._sentences) - 1 in sentences,
            self._is_closing(places[-1].sentence),
            places[0].start / self._length,
            places[-1].start / self._length,
            len(sentences) / len(self._sentences),
            # A general name, such as “toxicity”, gives way to a specific one that holds it.
            any(name < other for other in other_names),
            any(name > other for other in other_names),
            sum(place.mention.is_negated for place in places) / count,
        ]

    def _name_words(self, concept: Concept) -> set[str]:
        first = concept.places[0]
        return set(self._spelled[first.start : first.end])

    def meeting_numbers(self, pair: Pair, meeting: Meeting) -> list[float]:
        head, tail = self._concepts[pair.head], self._concepts[pair.tail]
        between = [
            concept.type
            for word in self.between(meeting)
            for concept in self._starting.get(word, ())
        ]
        sentence = meeting.tail.sentence
        return [
            log1p(max(0, meeting.gap)) / 2,
            meeting.gap <= 0,
            meeting.gap <= 3,
            meeting.head.start < meeting.tail.start,
            not pair.shared_sentences,
            log1p(between.count(head.type)),
            log1p(between.count(tail.type)),
            log1p(self._in_sentence[sentence]),
            self._is_title(sentence),
            self._is_closing(sentence),
            sentence / len(self._sentences),
            meeting.head.mention.is_uncertain or meeting.tail.mention.is_uncertain,
        ]

    def pair_numbers(self, pair: Pair) -> list[float]:
        heads, tails = self._sentence_sets[pair.head], self._sentence_sets[pair.tail]
        head_type, tail_type = self._concepts[pair.head].type, self._concepts[pair.tail].type
        shared = pair.shared_sentences
        return [
            shared > 0,
            log1p(shared),
            shared / len(heads),
            shared / len(tails),
            shared / len(heads | tails),
            shared / max(1, self._most_shared[pair.head, tail_type]),
            shared / max(1, self._most_shared[pair.tail, head_type]),
            any(map(self._is_title, heads & tails)),
            any(map(self._is_closing, heads & tails)),
            log1p(min(abs(one - other) for one in heads for other in tails)),
            log1p(sum(sentence + 1 in tails or sentence - 1 in tails for sentence in heads)),
            log1p(len(self._partners[pair.head] & self._partners[pair.tail])),
            log1p(len(self._concepts)) / 2,
            self._stretch.has_title,
        ]
