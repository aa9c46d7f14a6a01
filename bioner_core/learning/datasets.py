"""A recipe's documents: loaded, given the common type names, and cleared of held-out text."""

import hashlib
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from bioner_core.documents import Document, Mention, Passage
from bioner_core.entity_types import mapped_name
from bioner_core.errors import InputError, Notify
from bioner_core.evaluation.rare import sentences_with_mentions
from bioner_core.formats.conll import SENTENCE
from bioner_core.formats.reading import read
from bioner_core.learning.corpora import Corpus, corpus_split, load_corpus
from bioner_core.learning.overlaps import HeldOutText
from bioner_core.learning.recipe import Data, Recipe
from bioner_core.text.unlabelled import labelled_part

_SENTENCES_JOINED = 10


@dataclass(eq=False)
class Dataset:
    """One source's documents. It is compared by identity, since two files can have one name."""

    data: Data
    documents: list[Document]
    corpus: Corpus | None = None

    @property
    def name(self) -> str:
        """Without the folder, since a model's card may be shared."""
        return self.data.source if self.corpus else Path(self.data.source).name

    @property
    def family(self) -> str:
        """The same for every split of one corpus."""
        return self.corpus.name if self.corpus else self.name

    @property
    def types(self) -> list[str]:
        names = (name for document in self.documents for name in document.labelled_types or [])
        return list(dict.fromkeys(names))


def text_position(text: str) -> float:
    """Where a text falls between 0 and 1. It splits data the same way, however the data grows."""
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:6]) / 2**48


def load_documents(source: str, notify: Notify, format: str | None = None) -> list[Document]:
    """A known corpus's `NAME/SPLIT`, or a file."""
    known = corpus_split(source)
    return load_corpus(*known) if known else read(Path(source).expanduser(), format, notify=notify)


def load_dataset(data: Data, notify: Notify, *, limited: bool = True) -> Dataset:
    documents = load_documents(data.source, notify)
    if data.part != (0, 1):
        documents = _part(documents, *data.part)
    documents = [_retyped(document, data) for document in documents]
    if data.rare:
        documents = list(sentences_with_mentions(documents))
    if limited:
        documents = _limited(documents, data)
    known = corpus_split(data.source)
    dataset = Dataset(data, documents, known[0] if known else None)
    if unknown := sorted(set(data.unseen) - set(dataset.types)):
        raise InputError(f"It has no type {unknown[0]} to keep unseen.", source=data.source)
    return dataset


def load_datasets(recipe: Recipe, notify: Notify) -> tuple[list[Dataset], list[Dataset]]:
    """The training sets and the development sets."""
    # Limited only after the split, which uses the same hash and would find nothing to hold out.
    train = [
        _labelled_only(load_dataset(data, notify, limited=False), notify) for data in recipe.data
    ]
    dev = [_labelled_only(load_dataset(data, notify), notify) for data in recipe.dev]
    if not dev and recipe.held_out:
        for dataset in (dataset for dataset in train if dataset.data.use == "labels"):
            held = _part(dataset.documents, 1 - recipe.held_out, 1)
            if 0 < len(held) < len(dataset.documents):
                dataset.documents = _part(dataset.documents, 0, 1 - recipe.held_out)
                dev.append(replace(dataset, documents=held))
    train = [
        replace(dataset, documents=_limited(dataset.documents, dataset.data)) for dataset in train
    ]
    # Documents held out by their hash are kept apart already, and may well resemble the rest.
    kept_out = [load_documents(data.source, notify) for data in recipe.keep_out]
    if recipe.dev:
        kept_out += [dataset.documents for dataset in dev]
    held_out = HeldOutText(chain(*kept_out))
    for dataset in (dataset for dataset in train if dataset.data.use != "names"):
        kept = [document for document in dataset.documents if not held_out.overlaps(document)]
        if removed := len(dataset.documents) - len(kept):
            notify(f"{dataset.name}: documents removed as also in held-out data: {removed:,}.")
        if not kept:
            raise InputError("All of it is also in the held-out data.", source=dataset.name)
        dataset.documents = _with_context(kept) if dataset.corpus else kept
    # Last, so that a document's side of the split does not change as more of it is labelled.
    for dataset in (dataset for dataset in [*train, *dev] if dataset.data.use != "text"):
        dataset.documents = list(map(labelled_part, dataset.documents))
    return train, dev


def _part(documents: list[Document], start: float, end: float) -> list[Document]:
    return [document for document in documents if start <= text_position(document.text) < end]


def _limited(documents: list[Document], data: Data) -> list[Document]:
    if not data.most_documents:
        return documents
    return sorted(documents, key=lambda document: text_position(document.text))[
        : data.most_documents
    ]


def _retyped(document: Document, data: Data) -> Document:
    """Changes the document in place, as copying would check every offset again."""
    if data.use == "text":
        document.mentions = document.labelled_types = None
    if document.mentions is not None:
        names = {mapped_name(name, data.type_map) for name in document.labelled_types or []}
        document.labelled_types = sorted(names if data.types is None else names & {*data.types})
        for mention in document.mentions:
            mention.type = mapped_name(mention.type, data.type_map)
        document.mentions = [
            mention for mention in document.mentions if mention.type in document.labelled_types
        ]
        if data.outermost:
            document.mentions = _outermost(document.mentions)
    for relation in document.relations:
        relation.type = data.type_map.get(relation.type, relation.type)
    document.relations = [relation for relation in document.relations if relation.type]
    return document


def _outermost(mentions: list[Mention]) -> list[Mention]:
    kept: list[Mention] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, -mention.end)):
        if not kept or mention.end > kept[-1].end:
            kept.append(mention)
    return kept


def _labelled_only(dataset: Dataset, notify: Notify) -> Dataset:
    if dataset.data.use == "text":
        return dataset
    labelled = [document for document in dataset.documents if document.labelled_types]
    if not labelled:
        raise InputError("No document in it is labelled.", source=dataset.data.source)
    if unlabelled := len(dataset.documents) - len(labelled):
        notify(f"{dataset.name}: unlabelled documents, which are not used: {unlabelled:,}.")
    return replace(dataset, documents=labelled)


def _with_context(documents: list[Document]) -> list[Document]:
    """A corpus of single sentences keeps them in order, so neighbours make a document again."""
    if not all(
        [passage.type for passage in document.passages] == [SENTENCE] for document in documents
    ):
        return documents
    joined = []
    for first in range(0, len(documents), _SENTENCES_JOINED):
        group = documents[first : first + _SENTENCES_JOINED]
        mentions, passages, start = [], [], 0
        for sentence in group:
            mentions += [
                Mention(start + mention.start, start + mention.end, mention.type)
                for mention in sentence.mentions or []
            ]
            passages.append(Passage(start, start + len(sentence.text), SENTENCE))
            start += len(sentence.text) + 1
        joined.append(
            replace(
                group[0],
                text=" ".join(sentence.text for sentence in group),
                mentions=None if group[0].mentions is None else mentions,
                passages=passages,
            )
        )
    return joined
