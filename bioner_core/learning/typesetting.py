"""Training windows as journals and registries typeset them: in capitals, or with citations."""

from itertools import accumulate
from random import Random

from bioner_core.learning.examples import Example
from bioner_core.models.subwords import CutWord, Subwords, word_shape

_PLAIN_SHAPES = {word_shape("plain"), word_shape("Plain")}
_LEAST_CAPITALISED_LETTERS = 4
_CITED_SHARE = 0.35
_LAST_REFERENCE = 80


def with_capitals(example: Example, subwords: Subwords, random: Random) -> Example:
    """In Title Case, or all in capitals, or with its mentions in capitals as on a drug's label."""
    style = random.choice(["title", "title", "all", "mentions"])
    in_mentions = {index for span in example.spans for index in range(span.start, span.end)}
    words = list(example.words)
    for index, word in enumerate(words):
        if style == "title" and _is_plain(word):
            words[index] = subwords.cut_word(word.key.title(), True)
        elif word.key and (style == "all" or (style == "mentions" and index in in_mentions)):
            words[index] = subwords.cut_word(word.key.upper(), True)
    return example._replace(words=words)


def with_citations(example: Example, subwords: Subwords, random: Random) -> Example:
    """Superscript numbers, as they come out of a PDF: after a name, a comma or a full stop."""
    stops = {subwords.cut_word(stop, False) for stop in ".,"}
    mention_ends = {span.end - 1 for span in example.spans}
    inside = {index for span in example.spans for index in range(span.start, span.end - 1)}
    groups = []
    for index, word in enumerate(example.words):
        may_cite = word in stops or (index in mention_ends and _is_plain(word))
        is_cited = may_cite and index not in inside and random.random() < _CITED_SHARE
        groups.append([word, *_citation(subwords, random)] if is_cited else [word])
    starts = [0, *accumulate(map(len, groups))]
    spans = [
        span._replace(start=starts[span.start], end=starts[span.end - 1] + 1)
        for span in example.spans
    ]
    return example._replace(words=[word for group in groups for word in group], spans=spans)


def _is_plain(word: CutWord) -> bool:
    return word.shape in _PLAIN_SHAPES and len(word.key) >= _LEAST_CAPITALISED_LETTERS


def _citation(subwords: Subwords, random: Random) -> list[CutWord]:
    first = random.randint(1, _LAST_REFERENCE)
    parts = [str(first)]
    if random.random() < 0.5:
        parts += [random.choice(",,-"), str(first + random.randint(1, 4))]
    return [subwords.cut_word(part, False) for part in parts]
