"""Distilling: other models label a document for the types that nobody labelled it for."""

import gzip
import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bioner_core import paths
from bioner_core.documents import Document, EntityType, Mention
from bioner_core.learning.datasets import Dataset
from bioner_core.learning.recipe import Data
from bioner_core.models.registry import load
from bioner_core.models.tagger import Tagger, as_tagger, candidates_of

_LOWEST_PROBABILITY_LEARNT = 0.5
Guess = tuple[int, int, str, float]
"""A span of characters, its type and its probability."""


class Teaching(NamedTuple):
    types: list[EntityType]
    guesses: dict[str, list[Guess]]
    """By a document's text: the mean over the teachers that know each type."""

    def taught_types(self, data: Data, document: Document) -> list[str]:
        """The types that the teachers label one of this data's documents for."""
        names = [entity_type.name for entity_type in self.types if data.taught]
        if data.use == "text" and data.types is not None:
            names = [name for name in names if name in data.types]
        labelled = (document.labelled_types or []) if data.complete else []
        return [name for name in names if name not in labelled]


def teach(teachers: Sequence[str], documents: Sequence[Document]) -> Teaching:
    """Every teacher tags the documents, and their probabilities are averaged."""
    documents = list({document.text: document for document in documents}.values())
    sums: list[defaultdict[tuple[int, int, str], float]] = [defaultdict(float) for _ in documents]
    described_by_teachers: defaultdict[str, list[EntityType]] = defaultdict(list)
    for tagger in (as_tagger(load(name)) for name in teachers):
        for entity_type in tagger.manifest.types:
            described_by_teachers[entity_type.name].append(entity_type)
        for total, guesses in zip(sums, _guesses(tagger, documents), strict=True):
            for start, end, type_name, probability in guesses:
                total[start, end, type_name] += probability
    means = {
        document.text: [
            (*span, value / len(described_by_teachers[span[2]])) for span, value in total.items()
        ]
        for document, total in zip(documents, sums, strict=True)
    }
    return Teaching([described[0] for described in described_by_teachers.values()], means)


def with_teachers_labels(dataset: Dataset, teaching: Teaching) -> Dataset:
    """For a method that learns from mentions, and not from their probabilities."""
    if not (teaching.types and dataset.data.taught):
        return dataset
    documents = []
    for document in dataset.documents:
        taught = teaching.taught_types(dataset.data, document)
        mentions = list(document.mentions or [])
        marked = {char for mention in mentions for char in range(mention.start, mention.end)}
        guesses = sorted(teaching.guesses.get(document.text, []), key=lambda guess: -guess[-1])
        for start, end, name, probability in guesses:
            is_learnt = name in taught and probability >= _LOWEST_PROBABILITY_LEARNT
            if is_learnt and marked.isdisjoint(range(start, end)):
                mentions.append(Mention(start, end, name))
                marked.update(range(start, end))
        types = sorted({*(document.labelled_types or []), *taught})
        documents.append(replace(document, mentions=mentions, labelled_types=types))
    return replace(dataset, documents=documents)


def _guesses(tagger: Tagger, documents: Sequence[Document]) -> list[list[Guess]]:
    """Kept on disk, since they are slow to make, and a resumed run needs the same ones."""
    key = [
        tagger.manifest.sha256,
        tagger.manifest.settings,
        [document.text for document in documents],
    ]
    digest = hashlib.sha256(json.dumps(key).encode()).hexdigest()
    path = paths.home() / "cache" / "teachers" / f"{digest}.json.gz"
    if not path.is_file():
        found = [
            [
                (mention.start, mention.end, mention.type, mention.score or 0.0)
                for mention in mentions
            ]
            for mentions in candidates_of(tagger, documents)
        ]
        path.parent.mkdir(parents=True, exist_ok=True)
        with paths.replacing(path) as temporary:
            temporary.write_bytes(gzip.compress(json.dumps(found).encode(), compresslevel=3))
    guesses: list[list[Guess]] = json.loads(gzip.decompress(path.read_bytes()))
    return guesses
