"""Episodes: a few support and query sentences from one source. A domain is an entity type."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from random import Random
from typing import NamedTuple

from bioner_core.errors import InputError, Notify
from bioner_core.learning.datasets import Dataset
from bioner_core.methods.hgda.sentences import Sentence, labelled_sentences


@dataclass(frozen=True, slots=True)
class Source:
    """One data set's sentences, as labelled for one domain."""

    dataset: Dataset
    domain: str
    sentences: list[Sentence]

    @property
    def name(self) -> str:
        return f"{self.dataset.name} ({self.domain})"


class Episode(NamedTuple):
    source: Source
    support: list[Sentence]
    query: list[Sentence]


def to_sources(datasets: Sequence[Dataset], notify: Notify, *, entities_only: bool) -> list[Source]:
    """A repeated sentence counts once, so that it cannot be both support and query."""
    sources = []
    for dataset in (dataset for dataset in datasets if dataset.data.use == "labels"):
        sentences = labelled_sentences(dataset.documents, notify)
        for domain in dataset.types:
            eligible = {
                sentence.segments.text: sentence
                for sentence in sentences
                if domain in sentence.spans and (sentence.spans[domain] or not entities_only)
            }
            sources.append(Source(dataset, domain, list(eligible.values())))
    return sources


def check_sources(sources: Sequence[Source], k: int, notify: Notify) -> None:
    texts: defaultdict[str, set[str]] = defaultdict(set)
    for source in sources:
        if len(source.sentences) < 2 * k:
            raise InputError(
                f"An episode needs {2 * k} sentences, {k} of support and {k} of query, but "
                f"{source.name} has {len(source.sentences)} to draw from. Add some, or lower k."
            )
        texts[source.domain].update(sentence.segments.text for sentence in source.sentences)
    sharing = {
        domain
        for first, second in combinations(texts, 2)
        if len(texts[first] & texts[second]) >= 2 * k
        for domain in (first, second)
    }
    if sharing:
        notify(
            "These domains share sentences, by which the classifier cannot tell them apart: "
            f"{', '.join(domain for domain in texts if domain in sharing)}."
        )


def choose_source(sources: Sequence[Source], random: Random) -> int:
    """A domain, uniformly, then one of its sources."""
    domain = random.choice(list(dict.fromkeys(source.domain for source in sources)))
    return random.choice([index for index, source in enumerate(sources) if source.domain == domain])


def draw_sentences(source: Source, k: int, random: Random) -> list[int]:
    return random.sample(range(len(source.sentences)), 2 * k)


def to_episode(source: Source, drawn: Sequence[int]) -> Episode:
    sentences = [source.sentences[index] for index in drawn]
    return Episode(source, sentences[: len(drawn) // 2], sentences[len(drawn) // 2 :])
