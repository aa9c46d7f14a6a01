"""A project's documents as the editor shows them: decisions, and whatever is still suggested."""

import hashlib
import json
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from bioner_core.curation.concepts import project_linker, vocabulary_names, with_concept_names
from bioner_core.curation.exporting import curated_document
from bioner_core.curation.project import Project
from bioner_core.curation.relations import RelationKey, Status, read_relation_decisions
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
Decided = dict[RelationKey, Status]
_DOCUMENTS_IN_A_STEP = 50


class _Stored(NamedTuple):
    document: Document
    decided: Decided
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
        yield _with_relations(document, stored.decided, relater)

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
    model = project.settings.relation_model
    is_blind = project.seat.desk == "own" and may_echo(project, number, model)
    return _Stored(document, read_relation_decisions(project, number), not is_blind)


def _stamp(stored: _Stored, linker: Linker, settings: object) -> str:
    """An id that is chosen in one document is suggested in others, so those choices count too."""
    document, rest = stored.document, (stored.decided, stored.may_suggest)
    remembered = [
        memory.choices(cached_words(mention.text[:MAX_NAME_CHARS]))[:1]
        for mention in document.mentions or []
        if (memory := linker.memories.get(mention.type))
    ]
    state = [document_to_json(document), repr(rest), list(filter(None, remembered)), settings]
    return hashlib.sha256(json.dumps(state).encode()).hexdigest()


def _with_relations(document: Document, decided: Decided, model: RelationModel | None) -> Document:
    """Marks those that the curator accepted, and adds the suggestions that are still open."""
    spans = {mention.id: (mention.start, mention.end) for mention in document.mentions or []}
    statuses = {(key.head, key.tail, key.type): status for key, status in decided.items()}

    def status_of(relation: Relation) -> Status | None:
        head, tail = spans.get(relation.head, (0, 0)), spans.get(relation.tail, (0, 0))
        return statuses.get((head, tail, relation.type))

    relations = [
        replace(relation, meta=relation.meta | {CURATION: "direct"})
        if status_of(relation) == "accepted"
        else relation
        for relation in document.relations
    ]
    if model and spans:
        settled_pairs = {frozenset((relation.head, relation.tail)) for relation in relations}
        (related,) = model.relate(replace(document, relations=[]))
        relations += [
            relation
            for relation in related.relations
            if frozenset((relation.head, relation.tail)) not in settled_pairs
            and not status_of(relation)
            and not (relation.head in spans and _is_finished_at(document, *spans[relation.head]))
        ]
    return replace(document, relations=relations)


def _is_finished_at(document: Document, start: int, end: int) -> bool:
    status = document.meta.get(CURATION)
    is_in_finished_section = not overlaps(document.unlabelled_ranges, start, end)
    return status == FINISHED or (status == PARTLY_FINISHED and is_in_finished_section)
