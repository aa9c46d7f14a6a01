"""How hard a user's labelled sentences are, which is often a sign that they are mislabelled.

The sentences fall into five folds. Each fold is a query, whose support is the other four: a decoder
is adapted to the support, on frozen word vectors, and a sentence's hardness is its query loss.
"""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby

import numpy as np

from bioner_core.documents import Document
from bioner_core.errors import InputError, ModelError, Notify
from bioner_core.learning.datasets import text_position
from bioner_core.limits import Limits
from bioner_core.methods.hgda.decoding import STATES, TAGS, decode, spans_to_tags
from bioner_core.methods.hgda.hardness import hardness_weights
from bioner_core.methods.hgda.sentences import Sentence, labelled_sentences
from bioner_core.methods.hgda.tagger import HgdaTagger
from bioner_core.methods.probabilities import softmax
from bioner_core.models.quantisation import Array
from bioner_core.models.tagger import Tagger

MIN_SENTENCES, EPISODE_SENTENCES = 10, 5
_FOLDS, _STEPS, _LEARNING_RATE, _WEIGHT_DECAY = 5, 100, 0.03, 1e-3
# With fewer words, weight decay grows. Otherwise a decoder marks many words that it has not seen.
_AMPLE_WORDS = 10_000
_SENTENCES_AT_ONCE = 100
# Bounds the time and memory that adapting takes. Every sentence is scored all the same.
_SUPPORT_WORDS, _SUPPORT_TAGS = 60_000, 240_000
_ADAM_BETAS = 0.9, 0.999

Span = tuple[int, int, str]


@dataclass(frozen=True, slots=True)
class HardSentence:
    sentence: Sentence
    hardness: float
    """Its share of all the loss, scaled so that the mean sentence has 1."""
    gold: list[Span]
    found: list[Span]
    """By characters of the sentence."""


@dataclass(frozen=True, slots=True)
class HardEpisode:
    sentences: list[HardSentence]
    hardness: float


def to_episodes(scored: Sequence[HardSentence]) -> list[HardEpisode]:
    """Runs of neighbouring sentences, hardest first."""
    firsts = range(0, len(scored), EPISODE_SENTENCES)
    runs = [list(scored[first : first + EPISODE_SENTENCES]) for first in firsts]
    episodes = (
        HardEpisode(run, sum(scored_sentence.hardness for scored_sentence in run) / len(run))
        for run in runs
    )
    return sorted(episodes, key=lambda episode: -episode.hardness)


def score_hardness(
    documents: Sequence[Document], model: Tagger, notify: Notify
) -> Generator[float, None, list[HardSentence]]:
    """Yields the share done, and returns the sentences in their own order."""
    if not isinstance(model, HgdaTagger):
        raise ModelError(
            f"Hardness needs an HGDA model, such as few-shot. {model.manifest.name} is not."
        )
    sentences, types = _checked(documents, notify)
    ordered = sorted(sentences, key=lambda sentence: text_position(sentence.segments.text))
    max_words = min(_SUPPORT_WORDS, _SUPPORT_TAGS // len(types))
    support = ordered[: 1 + sum(words < max_words for words in accumulate(map(len, ordered)))]
    vectors: dict[Sentence, Array] = {}
    work = len(sentences) + len(support) / 2
    for chunk in _chunks(support):
        vectors |= _vectors(model, chunk)
        yield len(vectors) / work
    decoders = _Decoders(support, vectors, types)
    for step in range(_STEPS):
        decoders.step(1 - step / _STEPS)
        if step % 10 == 0:
            yield len(support) * (1 + step / _STEPS / 2) / work
    results: dict[Sentence, tuple[float, list[Span]]] = {}
    for chunk in _chunks(ordered):
        fresh = _vectors(model, [sentence for sentence in chunk if sentence not in vectors])
        results |= decoders.judge(
            chunk,
            [fresh[sentence] if sentence in fresh else vectors[sentence] for sentence in chunk],
        )
        if fresh:
            yield (len(results) + len(support) / 2) / work
    weights = hardness_weights([results[sentence][0] for sentence in sentences])
    return [
        HardSentence(sentence, weight * len(sentences), _gold(sentence), results[sentence][1])
        for sentence, weight in zip(sentences, weights, strict=True)
    ]


def _checked(documents: Sequence[Document], notify: Notify) -> tuple[list[Sentence], list[str]]:
    """The labelled sentences and their types. Too few to compare is an error."""
    labelled = [document for document in documents if document.labelled_types]
    if labelled and (unlabelled := len(documents) - len(labelled)):
        notify(f"Unlabelled documents, which are not scored: {unlabelled:,}.")
    sentences = labelled_sentences(labelled, notify)
    types = sorted(
        {name for sentence in sentences for name, spans in sentence.spans.items() if spans}
    )
    if not types:
        raise InputError("Hardness needs labelled sentences, and none of these holds a mention.")
    if len(sentences) < MIN_SENTENCES:
        raise InputError(
            f"Hardness compares sentences, so it needs at least {MIN_SENTENCES} labelled ones. "
            f"There are {len(sentences)}."
        )
    Limits.from_environment().check("types", len(types), "This data")
    return sentences, types


def _chunks(sentences: list[Sentence]) -> Iterator[list[Sentence]]:
    for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
        yield sentences[first : first + _SENTENCES_AT_ONCE]


def _vectors(model: HgdaTagger, sentences: list[Sentence]) -> dict[Sentence, Array]:
    parts = model.word_vectors([sentence.segments for sentence in sentences])
    return {
        sentences[index]: np.concatenate([vectors for _, vectors in sentence_parts])
        for index, sentence_parts in groupby(parts, key=lambda part: part[0])
    }


def _gold(sentence: Sentence) -> list[Span]:
    by_type = sentence.spans.items()
    return sorted((*span, name) for name, spans in by_type for span in sentence.to_chars(spans))


def _fold(sentence: Sentence) -> int:
    """Chosen by its text, so that a sentence and its repeats are always in the same fold."""
    return int(text_position(sentence.segments.text) * 1e6) % _FOLDS


class _Decoders:
    """A linear decoder for each fold, all trained at once."""

    def __init__(
        self, support: list[Sentence], vectors: dict[Sentence, Array], types: list[str]
    ) -> None:
        self._types = types
        words = np.concatenate([vectors[sentence] for sentence in support])
        self._mean, self._spread = words.mean(0), words.std(0) + 1e-6
        self._words = self._inputs(words)
        folds = np.repeat([*map(_fold, support)], [*map(len, support)])
        is_support = folds[:, None] != np.arange(_FOLDS)
        tags = np.concatenate([self._tags(sentence) for sentence in support])
        # [words, folds, types, tags]. All are 0 where a word teaches a decoder nothing.
        self._targets = tags[:, None] * is_support[..., None, None]
        self._teaches = self._targets.sum(-1, keepdims=True)
        # The last column is the bias.
        self._weight = np.zeros((_FOLDS, len(types), TAGS, self._words.shape[1]), np.float32)
        self._weight[:, :, 1:, -1] = -3
        self._moments, self._steps = np.zeros((2, *self._weight.shape), np.float32), 0

    def _inputs(self, words: Array) -> Array:
        standardised = (words - self._mean) / self._spread
        return np.pad(standardised, ((0, 0), (0, 1)), constant_values=1)

    def _tags(self, sentence: Sentence) -> Array:
        """[words, types, tags]: 1 for the right tag, of each type that it is labelled for."""
        tags = np.zeros((len(sentence), len(self._types), TAGS), np.float32)
        for index, name in enumerate(self._types):
            if name in sentence.spans:
                tags[:, index] = np.eye(TAGS)[spans_to_tags(sentence.spans[name], len(sentence))]
        return tags

    def step(self, rate_share: float) -> None:
        """One step of Adam, on the mean cross-entropy with weight decay."""
        words, weight = self._words, self._weight
        scores = (words @ weight.reshape(-1, words.shape[1]).T).reshape(self._targets.shape)
        errors = softmax(scores) * self._teaches - self._targets
        gradient = (errors.reshape(len(words), -1).T @ words).reshape(weight.shape) / len(words)
        decay = _WEIGHT_DECAY * max(1, _AMPLE_WORDS / len(words))
        gradient[..., :-1] += 2 * decay * weight[..., :-1]
        self._steps += 1
        unbiased = []
        for moment, beta, power in zip(self._moments, _ADAM_BETAS, (1, 2), strict=True):
            moment += (1 - beta) * (gradient**power - moment)
            unbiased.append(moment / (1 - beta**self._steps))
        weight -= _LEARNING_RATE * rate_share * unbiased[0] / (np.sqrt(unbiased[1]) + 1e-8)

    def judge(
        self, sentences: list[Sentence], vectors: list[Array]
    ) -> dict[Sentence, tuple[float, list[Span]]]:
        """Each sentence's loss and predicted spans, from the decoder that was not trained on it."""
        losses, rows, chains = [], [], []
        for index, (sentence, words) in enumerate(zip(sentences, vectors, strict=True)):
            scores = np.einsum("wd,ctd->wct", self._inputs(words), self._weight[_fold(sentence)])
            surprises = np.logaddexp.reduce(scores, axis=-1, keepdims=True) - scores
            losses.append((surprises * self._tags(sentence)).max())
            labelled = [
                (label, name) for label, name in enumerate(self._types) if name in sentence.spans
            ]
            rows += [(index, name) for _, name in labelled]
            chains += [scores[:, label] for label, _ in labelled]
        predicted: list[list[Span]] = [[] for _ in sentences]
        decoded = decode(chains, [np.zeros((STATES, STATES))] * len(chains))
        for (index, name), spans in zip(rows, decoded, strict=True):
            predicted[index] += [(*span, name) for span in sentences[index].to_chars(spans)]
        return {
            sentence: (float(losses[index]), sorted(predicted[index]))
            for index, sentence in enumerate(sentences)
        }
