"""Finding relations between a document's concepts with a trained model. Needs no torch."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bioner_core.documents import EVIDENCE, Document, Relation
from bioner_core.evaluation.concept_relations import concept_end
from bioner_core.limits import Limits
from bioner_core.methods.associations.features import Bags, Features, describe
from bioner_core.methods.associations.network import (
    TERM_HASHES,
    Head,
    NumpyOperations,
    with_term_rows,
)
from bioner_core.methods.associations.pairs import Pair, candidate_pairs, in_reading_order
from bioner_core.methods.associations.settings import AssociationSettings, Signature
from bioner_core.methods.associations.stretches import Concept, Stretch, stretches_of
from bioner_core.methods.probabilities import softmax
from bioner_core.models.encoders import Encoder, load_encoder
from bioner_core.models.manifest import Manifest
from bioner_core.models.quantisation import Array, Tensors
from bioner_core.models.relation_model import RelationModel
from bioner_core.models.weights import HEAD_FILE, read_tensors

_MAX_EVIDENCE_IN_STRETCH = 3


class Reading(NamedTuple):
    """A stretch, ready for the head."""

    stretch: Stretch
    pairs: list[Pair]
    features: Features
    vectors: Array


def read_document(
    document: Document,
    encoder: Encoder,
    settings: AssociationSettings,
    notices: list[str],
) -> Iterator[Reading]:
    """Each stretch that has a pair is encoded once. One with too many gets a notice."""
    type_pairs = {in_reading_order(head, tail) for head, tail, _ in settings.signatures}
    limit = Limits.from_environment().sentence_pairs
    paired = []
    for stretch in stretches_of(document):
        pairs = list(islice(candidate_pairs(stretch, type_pairs), limit + 1))
        if len(pairs) > limit:
            notices.append(
                f"No relation was looked for in the passage at {stretch.segments.words[0][0]}, "
                f"whose concepts make more than {limit:,} pairs (BIONER_MAX_SENTENCE_PAIRS)."
            )
        elif pairs:
            paired.append((stretch, pairs))
    texts = [stretch.segments for stretch, _ in paired]
    windows = encoder.read(texts, max_subwords=settings.max_subwords)
    for index, of_stretch in groupby(windows, key=lambda window: window.text_index):
        vectors = np.concatenate([window.own_vectors for window in of_stretch])
        stretch, pairs = paired[index]
        yield Reading(stretch, pairs, describe(stretch, pairs), vectors)


def possible_labels(reading: Reading, signatures: Sequence[Signature], names: list[str]) -> Array:
    """For each pair: no relation, and the types that were seen between such concepts."""
    seen = {(*in_reading_order(head, tail), name) for head, tail, name in signatures}
    types = [concept.type for concept in reading.stretch.concepts]
    return np.array(
        [
            [True, *((types[pair.head], types[pair.tail], name) in seen for name in names)]
            for pair in reading.pairs
        ]
    )


class AssociationModel(RelationModel):
    def __init__(self, manifest: Manifest, encoder: Encoder, head: Tensors) -> None:
        super().__init__(manifest, memory_bytes=encoder.memory_bytes)
        self._encoder, self._hashes = encoder, head[TERM_HASHES].astype(np.int64)
        weights = {name: tensor.astype(np.float32) for name, tensor in head.items()}
        self._head = Head(weights, NumpyOperations())
        self._settings = AssociationSettings.model_validate(manifest.settings)
        self._names = [relation_type.name for relation_type in manifest.types]

    def _related(self, document: Document) -> Document:
        notices = list(document.notices)
        readings = read_document(document, self._encoder, self._settings, notices)
        found = self.relations_in(document, readings)
        kept = [relation for relation in document.relations if relation.type not in self._names]
        return replace(document, relations=kept + found, notices=notices)

    def relations_in(self, document: Document, readings: Iterator[Reading]) -> list[Relation]:
        """A pair has one relation: its likeliest, with evidence from each stretch that agrees."""
        mention_ids = {mention.id for mention in document.mentions or []}
        names: dict[str, str] = {}
        by_pair: dict[frozenset[str], list[Relation]] = {}
        for reading in readings:
            for concept in reading.stretch.concepts:
                names.setdefault(concept.key, _name_of(concept, mention_ids))
            for relation in self._relations(reading):
                by_pair.setdefault(frozenset((relation.head, relation.tail)), []).append(relation)
        relations = []
        for found in by_pair.values():
            best = max(found, key=lambda relation: relation.score or 0)
            agreeing = (relation for relation in found if relation.type == best.type)
            evidence = [edges for relation in agreeing for edges in relation.meta[EVIDENCE]]
            ends = {"head": names[best.head], "tail": names[best.tail]}
            relations.append(
                Relation(best.type, **ends, score=best.score, meta={EVIDENCE: evidence})
            )
        return relations

    def _relations(self, reading: Reading) -> Iterator[Relation]:
        features = with_term_rows(reading.features, self._hashes)
        concepts, meetings = self._head.parts(reading.vectors.astype(np.float32), features)
        possible = possible_labels(reading, self._settings.signatures, self._names)
        probabilities = _softmax(self._head.logits(concepts, meetings, features), possible)
        related = np.flatnonzero(1 - probabilities[:, 0] >= self._settings.threshold).tolist()
        if not related:
            return
        alone, owners = _a_pair_for_each_meeting(features)
        support = _softmax(self._head.logits(concepts, meetings, alone), possible[owners])
        sentences = reading.stretch.segments.sentence_ranges()
        for index in related:
            pair, label = reading.pairs[index], 1 + int(probabilities[index, 1:].argmax())
            best = np.argsort(-support[owners == index, label])[:_MAX_EVIDENCE_IN_STRETCH]
            quoted = sorted({place.sentence for row in best for place in pair.meetings[row]})
            head, tail = (reading.stretch.concepts[end] for end in (pair.head, pair.tail))
            name = self._names[label - 1]
            if (head.type, tail.type, name) not in self._settings.signatures:
                head, tail = tail, head
            score = round(float(1 - probabilities[index, 0]), 4)
            evidence = [list(sentences[sentence]) for sentence in quoted]
            yield Relation(name, head.key, tail.key, score=score, meta={EVIDENCE: evidence})


def _name_of(concept: Concept, mention_ids: set[str]) -> str:
    mention = concept.places[0].mention
    return concept.key if mention.concept_ids else concept_end(mention.text, mention_ids)


def _a_pair_for_each_meeting(features: Features) -> tuple[Features, Array]:
    """Features in which each meeting is its pair's only one, and the pair that each belongs to."""
    count = len(features.meetings.items)
    sizes = np.diff(features.meetings.starts, append=count)
    owners = np.repeat(np.arange(len(sizes)), sizes)
    terms = np.split(features.terms["pair"].items, features.terms["pair"].starts[1:])
    alone = replace(
        features,
        terms={"pair": Bags.of(terms[owner] for owner in owners)},
        numbers=features.numbers | {"pair": features.numbers["pair"][owners]},
        heads=features.heads[owners],
        tails=features.tails[owners],
        meetings=Bags(np.arange(count), np.arange(count)),
    )
    return alone, owners


def _softmax(logits: Array, possible: Array) -> Array:
    return softmax(np.where(possible, logits, -np.inf))


def load_association_model(folder: Path, manifest: Manifest) -> AssociationModel:
    head = read_tensors(folder / HEAD_FILE)
    layers = AssociationSettings.model_validate(manifest.settings).read_layers
    return AssociationModel(manifest, load_encoder(folder, manifest, layers=layers), head)
