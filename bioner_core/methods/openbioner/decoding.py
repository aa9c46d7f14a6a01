"""From the heads' outputs to spans of words. Class 0 is no entity, and the types follow."""

from collections.abc import Iterator
from itertools import groupby, pairwise

import numpy as np

from bioner_core.methods.openbioner.settings import OpenBioNerSettings
from bioner_core.methods.probabilities import softmax
from bioner_core.methods.spans import Candidates, WordSpan
from bioner_core.models.quantisation import Array
from bioner_core.text.segments import Segments

MATCH, REJECT, PLAIN, JOIN = range(4)
"""The heads, as rows of one matrix. `JOIN` says that a word continues the mention before it."""
HEADS = 4
_STRAY = {",", ";", ":"}
_CLOSING, _OPENING = {"(": ")", "[": "]"}, {")": "(", "]": "["}
"""Each bracket's partner."""


def class_scores(outputs: Array) -> Array:
    """[words, classes], from outputs of [words, passes, heads] with the negative pass first."""
    typed = outputs[:, 1:]
    none = np.maximum(outputs[:, 0, PLAIN], typed[..., REJECT].max(axis=1))
    return np.column_stack([none, typed[..., MATCH]])


def outputs_to_spans(outputs: Array, text: Segments, settings: OpenBioNerSettings) -> Candidates:
    """`outputs` are at each word's first sub-word. A span's score is its best word's."""
    if not settings.split_punctuation:
        outputs = outputs[_first_after_space(text)]
    scores = class_scores(outputs)
    scores[:, 0] -= settings.entity_bias
    probabilities = softmax(scores)
    candidates, words = {}, text.word_texts()
    for first, last in pairwise([*text.sentence_starts, len(scores)]):
        sentence_scores, joins = scores[first:last], outputs[first:last, 1:, JOIN]
        spans = (
            _best_path(sentence_scores, joins, settings.joining)
            if settings.joining
            else _runs(sentence_scores)
        )
        for start, end, type_index in spans:
            start, end = first + start, first + end
            if settings.split_punctuation:
                start, end = _trimmed(words, start, end)
            if any(word[0].isalnum() for word in words[start:end]):
                candidates[start, end, type_index] = float(
                    probabilities[start:end, 1 + type_index].max()
                )
    return candidates


def _trimmed(words: list[str], start: int, end: int) -> tuple[int, int]:
    """The span without a comma at its edge, or a bracket there that has no partner inside."""

    def is_loose(word: str, partners: dict[str, str]) -> bool:
        return word in _STRAY or (word in partners and partners[word] not in words[start:end])

    while start < end and (words[start] in _OPENING or is_loose(words[start], _CLOSING)):
        start += 1
    while start < end and (words[end - 1] in _CLOSING or is_loose(words[end - 1], _OPENING)):
        end -= 1
    return start, end


def _first_after_space(text: Segments) -> Array:
    """For each word, the index of the first word in its run of words with no space between."""
    starts, ends = np.array(text.words).T
    follows_space = np.append(True, starts[1:] > ends[:-1])
    return np.maximum.accumulate(np.where(follows_space, np.arange(len(starts)), 0))


def _runs(scores: Array) -> Iterator[WordSpan]:
    """Spans of consecutive words whose best class is the same type."""
    start = 0
    for label, run in groupby(scores.argmax(axis=1).tolist()):
        end = start + len(list(run))
        if label:
            yield start, end, label - 1
        start = end


def _best_path(scores: Array, joins: Array, weight: float) -> Iterator[WordSpan]:
    """Viterbi decoding. Each edge or join costs its negative log-probability, times `weight`."""
    edge = np.pad(weight * np.logaddexp(0, joins), ((0, 0), (1, 0)))
    join = np.pad(weight * np.logaddexp(0, -joins), ((0, 0), (1, 0)))
    best, backpointers = scores[0], []
    for word in range(1, len(scores)):
        ended = best - edge[word]
        opened, continued = ended.max() - edge[word], best - join[word]
        backpointers.append((int(ended.argmax()), continued >= opened))
        best = np.maximum(opened, continued) + scores[word]
    label, end = int(best.argmax()), len(scores)
    for word in reversed(range(len(scores))):
        previous, continues = backpointers[word - 1] if word else (0, None)
        if continues is None or not continues[label]:
            if label:
                yield word, end, label - 1
            label, end = previous, word
