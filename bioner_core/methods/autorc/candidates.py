"""What there is to classify in a document: pairs of its mentions, or spans of its words."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from itertools import pairwise, product
from typing import NamedTuple

from bioner_core.documents import Document, Mention
from bioner_core.entity_types import common_name
from bioner_core.methods.autorc.inputs import Instance, Range
from bioner_core.models.subwords import CutWord, Subwords
from bioner_core.text.segments import segment

SAME = "same"
"""The relation that coreference finds, from a mention to an earlier one."""
_EARLIER_MENTIONS = 15


class Pair(NamedTuple):
    instance: Instance
    head: Mention
    tail: Mention

    @property
    def types(self) -> tuple[str, str]:
        return common_name(self.head.type), common_name(self.tail.type)


class Layout:
    """A document's words and sentences, and where its mentions lie among them."""

    def __init__(self, document: Document, subwords: Subwords) -> None:
        self.segments = segment(document)
        self._words = subwords.cut(self.segments)
        self._edges = [*self.segments.sentence_starts, len(self._words)]
        mentions = sorted(document.mentions or [], key=lambda mention: (mention.start, mention.end))
        placed = (
            (mention, self.segments.chars_to_words(mention.start, mention.end))
            for mention in mentions
        )
        self.mentions = [(mention, words) for mention, words in placed if words[0] < words[1]]

    def _sentence_of(self, word: int) -> int:
        return bisect_right(self._edges, word) - 1

    def instance(self, first: Range, second: Range | None = None) -> Instance:
        """The entities within the sentences that hold them. Sentences in between are left out."""
        holding = {
            sentence
            for start, end in filter(None, (first, second))
            for sentence in range(self._sentence_of(start), self._sentence_of(end - 1) + 1)
        }
        words: list[CutWord] = []
        shifts = {}
        for sentence in sorted(holding):
            shifts[sentence] = self._edges[sentence] - len(words)
            words += self._words[self._edges[sentence] : self._edges[sentence + 1]]

        def shifted(entity: Range) -> Range:
            shift = shifts[self._sentence_of(entity[0])]
            return entity[0] - shift, entity[1] - shift

        return Instance(words, shifted(first), second and shifted(second))

    def sentences(self, types: Collection[str]) -> list[list[tuple[Mention, Range]]]:
        """The mentions of these types, for each sentence that has any."""
        groups = defaultdict(list)
        for mention, words in self.mentions:
            if common_name(mention.type) in types:
                groups[self._sentence_of(words[0])].append((mention, words))
        return list(groups.values())

    def pairs(
        self,
        mentions: list[tuple[Mention, Range]],
        allowed: Collection[tuple[str, str]],
        *,
        symmetric: bool,
    ) -> Iterator[Pair]:
        """The pairs among one sentence's mentions. A symmetric pair comes once, in text order."""
        by_type = defaultdict(list)
        for place, (mention, words) in enumerate(mentions):
            by_type[common_name(mention.type)].append((place, mention, words))
        for head_type, tail_type in sorted(allowed):
            for (head_place, head, first), (tail_place, tail, second) in product(
                by_type[head_type], by_type[tail_type]
            ):
                if first != second and (head_place < tail_place or not symmetric):
                    yield Pair(self.instance(first, second), head, tail)

    def earlier_pairs(self) -> Iterator[Pair]:
        """For coreference: each mention with the nearest earlier ones of its type."""
        earlier: defaultdict[str, list[tuple[Mention, Range]]] = defaultdict(list)
        for mention, words in self.mentions:
            for other, other_words in earlier[mention.type][-_EARLIER_MENTIONS:]:
                if other_words != words:
                    yield Pair(self.instance(words, other_words), mention, other)
            earlier[mention.type].append((mention, words))

    def spans(self, max_words: int) -> Iterator[tuple[Range, Instance]]:
        for first, last in pairwise(self._edges):
            words = self._words[first:last]
            for start in range(len(words)):
                for end in range(start + 1, min(len(words), start + max_words) + 1):
                    yield (first + start, first + end), Instance(words, (start, end), None)
