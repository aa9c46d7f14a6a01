"""A project's documents as the editor shows them: decisions, and whatever is still suggested."""

import hashlib
import json
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from bioner_core.curation.concept_links import ConceptPlaces, concept_statuses, of_types
from bioner_core.curation.concepts import project_linker, vocabulary_names, with_concept_names
from bioner_core.curation.exporting import curated_document
from bioner_core.curation.project import Project
from bioner_core.curation.relations import (
    RelationKey,
    Status,
    concept_types,
    read_relation_decisions,
)
from bioner_core.curation.suggestions import current_taggings
from bioner_core.curation.tagging import may_echo
from bioner_core.documents import CURATION, FINISHED, PARTLY_FINISHED, Document, Relation
from bioner_core.errors import BionerError, Notify
from bioner_core.findings.building import Collection, Part
from bioner_core.findings.sources import vocabularies_stamp
from bioner_core.formats.jsonl import document_to_json
from bioner_core.linking.linker import Linker
from bioner_core.linking.names import MAX_NAME_CHARS, cached_words
from bioner_core.linking.store import Vocabulary
from bioner_core.models.relation_model import RelationModel
from bioner_core.qualifying import qualified
from bioner_core.text.ranges import overlaps

OpenProject = Callable[[], AbstractContextManager[Project]]
"""The work goes on across threads, and a project's connection cannot, so it is opened often."""
_DOCUMENTS_IN_A_STEP = 50


class _Stored(NamedTuple):
    document: Document
    decided: dict[RelationKey, Status]
    concept_types: list[str]
    may_suggest: bool
    """Not in blind work, where the relation model may have learnt another curator's answers."""


def project_collection(
    open_project: OpenProject,
    find_vocabulary: Callable[[str], Vocabulary],
    load_relation_model: Callable[[str], RelationModel],
    charge: Callable[[Document, RelationModel | None], object] = lambda document, model: None,
) -> Generator[str, None, Collection]:
    """Each document is a part, named by its number. `charge` is told before one is worked on."""
    notices: list[str] = []
    with open_project() as project:
        numbers = [row["id"] for row in project.rows("SELECT id FROM documents ORDER BY id")]
        linker = project_linker(project, find_vocabulary, notices.append)
        names, model_name = vocabulary_names(project).values(), project.settings.relation_model
        words = {listed.name: listed.words for listed in project.settings.relation_types}
    vocabularies, model = [], None
    for name in names:
        # `project_linker` has reported any that is missing.
        with suppress(BionerError):
            vocabularies.append(find_vocabulary(name))
    try:
        model = load_relation_model(model_name) if model_name else None
    except BionerError as error:
        notices.append(f"No relation is suggested. {error}")
    settings = [
        list(linker.indexes),
        vocabularies_stamp(vocabularies),
        model and model.manifest.sha256,
    ]

    def read(number: int, notify: Notify) -> Iterator[Document]:
        with open_project() as project, project.transaction(writing=False):
            if not (stored := _read(project, number)):
                return
        document, relater = stored.document, model if stored.may_suggest else None
        if document.mentions:
            charge(document, relater)
            document = qualified(linker.linked(with_concept_names(document, linker.indexes)))
        yield _with_relations(document, stored, relater)

    parts = []
    for first in range(0, len(numbers), _DOCUMENTS_IN_A_STEP):
        if first:
            yield f"Looking for changes: {first:,} of {len(numbers):,} documents"
        with open_project() as project, project.transaction(writing=False):
            for number in numbers[first : first + _DOCUMENTS_IN_A_STEP]:
                if stored := _read(project, number):
                    stamp = _stamp(stored, linker, settings)
                    parts.append(Part(str(number), stamp, partial(read, number)))
    return Collection(parts, linker.index_for, words, notices)


def _read(project: Project, number: int) -> _Stored | None:
    """None if the document has been removed meanwhile."""
    if not project.value("SELECT 1 FROM documents WHERE id = ?", number):
        return None
    document = curated_document(project, number, lambda notice: None)
    if document.mentions is None and current_taggings(project, number):
        document = replace(document, mentions=[])
    model = project.settings.relation_model
    is_blind = project.seat.desk == "own" and may_echo(project, number, model)
    decided = read_relation_decisions(project, number)
    return _Stored(document, decided, sorted(concept_types(project)), not is_blind)


def _stamp(stored: _Stored, linker: Linker, settings: object) -> str:
    """An id that is chosen in one document is suggested in others, so those choices count too."""
    document, rest = stored.document, (stored.decided, stored.concept_types, stored.may_suggest)
    remembered = [
        memory.choices(cached_words(mention.text[:MAX_NAME_CHARS]))[:1]
        for mention in document.mentions or []
        if (memory := linker.memories.get(mention.type))
    ]
    state = [document_to_json(document), repr(rest), list(filter(None, remembered)), settings]
    return hashlib.sha256(json.dumps(state).encode()).hexdigest()


def _with_relations(document: Document, stored: _Stored, model: RelationModel | None) -> Document:
    """Marks those that the curator accepted, and adds the suggestions that are still open."""
    places = ConceptPlaces(document.text, document.mentions or [])
    on_concepts, on_mentions = of_types(stored.decided, stored.concept_types)
    statuses = concept_statuses(places, on_concepts)

    def status_of(relation: Relation) -> Status | None:
        if relation.type in stored.concept_types:
            return next(filter(None, map(statuses.get, places.pairs_named(relation))), None)
        link = places.anchored(relation) if on_mentions else None
        return on_mentions.get(link) if link else None

    def ends_of(relation: Relation) -> set[frozenset[str]]:
        if relation.type in stored.concept_types:
            return {ends for ends, _ in places.pairs_named(relation)}
        return {frozenset((relation.head, relation.tail))}

    relations = [
        replace(relation, meta=relation.meta | {CURATION: "direct"})
        if status_of(relation) == "accepted"
        else relation
        for relation in document.relations
    ]
    if model and document.mentions and document.meta.get(CURATION) != FINISHED:
        settled = {ends for relation in relations for ends in ends_of(relation)}
        (related,) = model.relate(replace(document, relations=[]))
        relations += [
            relation
            for relation in related.relations
            if settled.isdisjoint(ends_of(relation))
            and not status_of(relation)
            and not _is_in_finished_section(document, places.anchored(relation))
        ]
    return replace(document, relations=relations)


def _is_in_finished_section(document: Document, link: RelationKey | None) -> bool:
    if link is None or document.meta.get(CURATION) != PARTLY_FINISHED:
        return False
    return not overlaps(document.unlabelled_ranges, *link.head)
