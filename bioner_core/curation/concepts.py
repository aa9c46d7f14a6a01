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

DEFAULT_IDS = "default_ids"
"""A setting: a common type has its bundled vocabulary, until the curator chooses otherwise."""
_VOCABULARIES = "vocabularies"
# A setting. Without it, what the project remembers may hold ids that were accepted in bulk.
_REMEMBERS_ONLY_CHOSEN = "remembers_only_chosen"
_DOCUMENTS_AT_ONCE = 100
# So few that a change of mind soon wins, and enough that an exception or two does not.
_RECENT_DOCUMENTS = 5
_OUTDATED = """SELECT d.id, coalesce(p.revision, 0) FROM documents d
    LEFT JOIN progress p ON p.document = d.id AND p.layer = ?1
    LEFT JOIN remembered_documents r ON r.document = d.id AND r.layer = ?1
    WHERE r.revision IS NOT coalesce(p.revision, 0) LIMIT ?2"""


def vocabulary_names(project: Project) -> dict[int, str]:
    """By the id of the type that each serves."""
    names = _chosen_vocabularies(project)
    if project.setting(DEFAULT_IDS):
        types = active_types(project)
        names = {t.id: default_vocabulary_name(t.name) for t in types if t.id} | names
    return {type_id: name for type_id, name in names.items() if name}


def _chosen_vocabularies(project: Project) -> dict[int, str]:
    stored = json.loads(project.setting(_VOCABULARIES) or "{}")
    return {int(type_id): name for type_id, name in stored.items()}


def set_vocabularies(project: Project, names: Mapping[int, str]) -> None:
    """For these types. An empty name is the choice of none."""
    project.change_setting(_VOCABULARIES, json.dumps({**_chosen_vocabularies(project), **names}))


def project_indexes(
    project: Project, named: Callable[[str], Vocabulary], notify: Notify
) -> dict[str, Index]:
    """By type. A vocabulary that is missing costs its type's concepts, and nothing else."""
    names, indexes = vocabulary_names(project), {}
    for entity_type in active_types(project):
        if name := names.get(entity_type.id or 0):
            try:
                indexes[entity_type.name] = named(name).open()
            except BionerError as error:
                notify(f"No concept is suggested for {entity_type.name}. {error} See Settings.")
    return indexes


def project_linker(project: Project, named: Callable[[str], Vocabulary], notify: Notify) -> Linker:
    indexes, types = project_indexes(project, named, notify), active_types(project)
    memories = _memories(project) if indexes else {}
    return Linker(indexes, {t.name: memories[t.id] for t in types if t.id in memories})


def with_concept_names(document: Document, indexes: Mapping[str, Index]) -> Document:
    """Each id's name, as a candidate. Only a suggestion's id has a score, if its file gave one."""
    for mention in document.mentions or []:
        index, imported = indexes.get(mention.type), mention.meta.get("candidates")
        given = {c["id"]: c for c in mention.meta["candidates"]} if are_candidates(imported) else {}
        for concept_id in mention.concept_ids:
            known = given.get(concept_id, {})
            if name := (index.named(concept_id)[1] if index else "") or known.get("name"):
                score = known.get("score") if gold.is_suggestion(mention) else None
                mention.candidates.append(ConceptCandidate(concept_id, name, score))
    return document


def _memories(project: Project) -> dict[int | None, Memory]:
    """For each name, the usual choice comes first."""
    if not project.setting(_REMEMBERS_ONLY_CHOSEN):
        with project.transaction():
            project.db.execute("DELETE FROM remembered_documents")
            project.change_setting(_REMEMBERS_ONLY_CHOSEN, "yes")
    while project.rows(_OUTDATED, project.layer, 1):
        with project.transaction():
            for document, revision in project.rows(_OUTDATED, project.layer, _DOCUMENTS_AT_ONCE):
                _remember(project, document, revision)
    memories: defaultdict[int | None, Memory] = defaultdict(Memory)
    query = """SELECT type, name, min(concept_ids), max(concept_ids) FROM remembered_concepts
        WHERE layer = ? GROUP BY type, name ORDER BY max(at) DESC, sum(places) DESC"""
    for type_id, name, first, last in project.rows(query, project.layer):
        for ids in [first] if first == last else _usual_first(project, type_id, name):
            memories[type_id].add(name, tuple(one for one in json.loads(ids) if one != NO_ID))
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
    own: dict[str, Any] = {"document": document, "layer": project.layer}
    project.db.execute(
        "DELETE FROM remembered_concepts WHERE document = :document AND layer = :layer", own
    )
    project.insert("remembered_documents", replace=True, revision=revision, **own)
    if not (rows := decisions_with_chosen_ids(project, document)):
        return
    text, places, latest = project.text(document), Counter[tuple[int, str, str]](), {}
    context = Context(text, [Mention(row["start"], row["end"], "any") for row in rows])
    for row in sorted(rows, key=lambda row: row["at"]):
        key = Key.of_row(row)
        written = " ".join(text[a:b] for a, b in key.fragments or [(key.start, key.end)])
        for name in {any_order(words_of(form)) for form in (written, context.in_full(written))}:
            places[choice := (key.type, name, row["concept_ids"])] += 1
            latest[choice] = "" if row["how"] == "imported" else row["at"]
    for choice, count in places.items():
        own |= zip(("type", "name", "concept_ids"), choice, strict=True)
        project.insert("remembered_concepts", places=count, at=latest[choice], **own)
