"""A project's vocabularies, and its memory of the concepts that were chosen for each name."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from typing import Any

from bioner_core.curation import gold
from bioner_core.curation.chosen_ids import are_candidates, decisions_with_chosen_ids
from bioner_core.curation.decisions import NO_ID, Key
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import active_types
from bioner_core.documents import ConceptCandidate, Document, Mention
from bioner_core.errors import BionerError, Notify
from bioner_core.linking.bundled import default_vocabulary_name
from bioner_core.linking.context import Context
from bioner_core.linking.index import Index
from bioner_core.linking.linker import Linker
from bioner_core.linking.memory import Memory
from bioner_core.linking.names import any_order, words_of
from bioner_core.linking.store import Vocabulary

_DOCUMENTS_AT_ONCE = 100
# A name's usual concept is judged from this many documents: few enough that a change of mind soon
# wins, and enough that an exception or two does not.
_RECENT_DOCUMENTS = 5
_OUTDATED = """SELECT d.id, coalesce(p.revision, 0) FROM documents d
    LEFT JOIN progress p ON p.document = d.id AND p.layer = ?1
    LEFT JOIN remembered_documents r ON r.document = d.id AND r.layer = ?1
    WHERE r.revision IS NOT coalesce(p.revision, 0) LIMIT ?2"""


def vocabulary_names(project: Project) -> dict[int, str]:
    """The name of each type id's vocabulary, for the types that have one."""
    names = {}
    if project.settings.uses_default_vocabularies:
        for entity_type in active_types(project):
            if entity_type.id:
                names[entity_type.id] = default_vocabulary_name(entity_type.name)
    names.update(project.settings.vocabularies)
    return {type_id: name for type_id, name in names.items() if name}


def set_vocabularies(project: Project, names: Mapping[int, str]) -> None:
    """Changes only these type ids' vocabularies. An empty name means no vocabulary."""
    project.settings.vocabularies = {**project.settings.vocabularies, **names}


def project_indexes(
    project: Project, find_vocabulary: Callable[[str], Vocabulary], notify: Notify
) -> dict[str, Index]:
    """Each type name's index. A type whose vocabulary is missing is left out, with a notice."""
    names, indexes = vocabulary_names(project), {}
    for entity_type in active_types(project):
        if name := names.get(entity_type.id or 0):
            try:
                indexes[entity_type.name] = find_vocabulary(name).open()
            except BionerError as error:
                notify(f"No concept is suggested for {entity_type.name}. {error} See Settings.")
    return indexes


def project_linker(
    project: Project, find_vocabulary: Callable[[str], Vocabulary], notify: Notify
) -> Linker:
    indexes, types = project_indexes(project, find_vocabulary, notify), active_types(project)
    memories = _memories(project) if indexes else {}
    memories_by_name = {
        entity_type.name: memories[entity_type.id]
        for entity_type in types
        if entity_type.id in memories
    }
    return Linker(indexes, memories_by_name)


def with_concept_names(document: Document, indexes: Mapping[str, Index]) -> Document:
    """Adds a named candidate for each concept id. Only a suggestion keeps its imported score."""
    for mention in document.mentions or []:
        index = indexes.get(mention.type)
        imported = {}
        if are_candidates(mention.meta.get("candidates")):
            imported = {candidate["id"]: candidate for candidate in mention.meta["candidates"]}
        for concept_id in mention.concept_ids:
            known = imported.get(concept_id, {})
            if name := (index.name_of(concept_id) if index else "") or known.get("name"):
                score = known.get("score") if gold.is_suggestion(mention) else None
                mention.candidates.append(ConceptCandidate(concept_id, name, score))
    return document


def _memories(project: Project) -> dict[int | None, Memory]:
    """Each type id's remembered choices, with a name's usual choice first."""
    if not project.settings.remembers_only_chosen:
        with project.transaction():
            project.db.execute("DELETE FROM main.remembered_documents")
            project.settings.remembers_only_chosen = True
    while project.rows(_OUTDATED, project.layer, 1):
        with project.transaction():
            for document, revision in project.rows(_OUTDATED, project.layer, _DOCUMENTS_AT_ONCE):
                _remember(project, document, revision)
    memories: defaultdict[int | None, Memory] = defaultdict(Memory)
    query = """SELECT type, name, min(concept_ids), max(concept_ids) FROM remembered_concepts
        WHERE layer = ? GROUP BY type, name ORDER BY max(at) DESC, sum(places) DESC"""
    for type_id, name, first, last in project.rows(query, project.layer):
        choices = [first] if first == last else _usual_first(project, type_id, name)
        for ids_json in choices:
            ids = tuple(concept_id for concept_id in json.loads(ids_json) if concept_id != NO_ID)
            memories[type_id].add(name, ids)
    return dict(memories)


def _usual_first(project: Project, type_id: int, name: str) -> list[str]:
    """A name's choices: by how many recent documents have each, then by places, then the latest.

    Imported ids have no time, so they count as the oldest, with the commonest of them first.
    """
    query = """SELECT concept_ids, places FROM remembered_concepts
        WHERE layer = ? AND type = ? AND name = ?
        ORDER BY at DESC, sum(places) OVER (PARTITION BY concept_ids) DESC, concept_ids"""
    rows = project.rows(query, project.layer, type_id, name)
    documents, places = Counter[str](), Counter[str]()
    for row in rows[:_RECENT_DOCUMENTS]:
        documents[row["concept_ids"]] += 1
        places[row["concept_ids"]] += row["places"]
    latest_first = dict.fromkeys(row["concept_ids"] for row in rows)
    return sorted(latest_first, key=lambda ids: (-documents[ids], -places[ids]))


def _remember(project: Project, document: int, revision: int) -> None:
    """Rebuilds one document's rows of remembered concepts from its decisions."""
    scope: dict[str, Any] = {"document": document, "layer": project.layer}
    project.db.execute(
        "DELETE FROM main.remembered_concepts WHERE document = :document AND layer = :layer", scope
    )
    project.insert("remembered_documents", replace=True, revision=revision, **scope)
    if not (rows := decisions_with_chosen_ids(project, document)):
        return
    text = project.text(document)
    context = Context(text, [Mention(row["start"], row["end"], "any") for row in rows])
    counts: Counter[tuple[int, str, str]] = Counter()
    last_chosen_at = {}
    for row in sorted(rows, key=lambda row: row["at"]):
        key = Key.of_row(row)
        written = " ".join(text[start:end] for start, end in key.fragments or [key[:2]])
        # An abbreviation is remembered under its long form too.
        for name in {any_order(words_of(form)) for form in (written, context.in_full(written))}:
            choice = (key.type, name, row["concept_ids"])
            counts[choice] += 1
            last_chosen_at[choice] = "" if row["how"] == "imported" else row["at"]
    for choice, count in counts.items():
        type_id, name, concept_ids = choice
        project.insert(
            "remembered_concepts",
            type=type_id,
            name=name,
            concept_ids=concept_ids,
            places=count,
            at=last_chosen_at[choice],
            **scope,
        )
