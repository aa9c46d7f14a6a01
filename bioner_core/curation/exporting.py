"""Turning a project's rows back into `Document`s with one curator's mentions, and exporting."""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import replace
from itertools import count

from bioner_core.curation import gold
from bioner_core.curation.attributes import guessed_attributes, with_attributes
from bioner_core.curation.concept_links import (
    ConceptPlaces,
    of_types,
    with_decided_concept_relations,
)
from bioner_core.curation.concepts import project_indexes, with_concept_names
from bioner_core.curation.decisions import NO_ID, Decision, read_decisions
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import type_names
from bioner_core.curation.relations import (
    concept_types,
    read_relation_decisions,
    with_decided_relations,
)
from bioner_core.curation.sections import partly_finished_count, passed_over
from bioner_core.curation.stored_documents import stored_document
from bioner_core.curation.suggestions import current_taggings, shown_suggestions
from bioner_core.documents import (
    CURATION,
    FINISHED,
    PARTLY_FINISHED,
    SUGGESTED,
    UNFINISHED,
    Document,
    Mention,
    Relation,
)
from bioner_core.errors import InputError, Notify
from bioner_core.formats import FORMATS, format_function
from bioner_core.formats.decisions_only import DecisionsOnly
from bioner_core.formats.writing import Output, output_format, write
from bioner_core.linking.concepts import NO_CONCEPT
from bioner_core.linking.store import Vocabularies, Vocabulary
from bioner_core.text.unlabelled import labelled_part

_FORMATS_WITH_CONCEPT_NAMES = ("csv", "tsv", "xlsx")


def export(
    project: Project,
    target: Output,
    format: str | None,
    *,
    unfinished: bool,
    notify: Notify,
    find_vocabulary: Callable[[str], Vocabulary] | None = None,
) -> int:
    """Write the documents that are finished, wholly or in part, or all. Returns how many."""
    format = output_format(target, format)
    format_function(format, "writer")
    with project.transaction(writing=False):
        all_ids = [row["id"] for row in project.rows("SELECT id FROM documents ORDER BY id")]
        chosen = all_ids if unfinished else gold.gold_document_ids(project)
        if not chosen:
            raise InputError(
                "No document is finished yet. Finish some, or export the unfinished ones too."
                if all_ids
                else "The project has no documents."
            )
        documents = (
            curated_document(project, document_id, notify, only_finished=not unfinished)
            for document_id in chosen
        )
        if not unfinished and (partly := partly_finished_count(project)):
            notify(f"Unfinished documents, whose finished sections are in the export: {partly:,}.")
        if format in _FORMATS_WITH_CONCEPT_NAMES:
            find_vocabulary = find_vocabulary or Vocabularies().named
            indexes = project_indexes(project, find_vocabulary, lambda notice: None)
            documents = (with_concept_names(document, indexes) for document in documents)
        if FORMATS[format].holds_curation:
            write(documents, target, format, notify=notify)
            written = len(chosen)
        else:
            decisions = DecisionsOnly(format, from_project=True)
            write(decisions.documents(documents), target, format, notify=notify)
            for notice in decisions.notices():
                notify(notice)
            written = len(chosen) - decisions.documents_left_out
    if left := len(all_ids) - len(chosen):
        notify(f"Unfinished documents, which are not in the export: {left:,}.")
    return written


def finished_documents(project: Project, *, for_relations: bool = False) -> list[Document]:
    """As gold: decisions only, and each labelled for the types that it was finished with.

    A full text is included once one of its sections is finished. The others are unlabelled.

    `for_relations` leaves out those whose relations nobody has checked: any with relations that are
    still suggestions, and any with none that was finished before the project had relation types.
    """
    since = project.settings.relations_since if for_relations else ""
    documents = []
    with project.transaction(writing=False):
        for document_id in gold.gold_document_ids(project):
            document = curated_document(
                project, document_id, lambda notice: None, only_finished=True
            )
            if for_relations and _awaits_relations(document, concept_types(project)):
                continue
            document = gold.only_decisions(document)
            sign_off = gold.read_gold(project, document_id)
            if document.relations or (sign_off and sign_off.at >= since):
                documents.append(document)
    if not documents:
        raise InputError(f"No document in “{project.settings.name}” is finished yet.")
    return documents


def _awaits_relations(document: Document, types_of_concepts: set[str]) -> bool:
    """Whether the editor shows a relation that is still a suggestion."""
    mention_ids = {mention.id for mention in document.mentions or []}
    return any(
        relation.head in mention_ids or relation.type in types_of_concepts
        for relation in gold.suggested_relations(document)
    )


def curated_document(
    project: Project, document_id: int, notify: Notify, *, only_finished: bool = False
) -> Document:
    """What is unfinished keeps its suggestions, with scores, and does not count as labelled.

    With `only_finished`, the unfinished sections of a partly finished document have no mention.
    """
    names, sign_off = type_names(project), gold.read_gold(project, document_id)
    is_finished = gold.read_sign_off(project, document_id) is not None
    document = stored_document(project, document_id)
    origin_rows = project.rows("SELECT * FROM origins WHERE document = ?", document_id)
    mentions = _mentions(project, document_id, origin_rows, with_suggestions=not is_finished)
    mentions = [
        mention
        for mention in mentions
        if mention.meta[CURATION] != SUGGESTED
        or not gold.is_gold_at(sign_off, mention.start, mention.end)
    ]
    removed_ids = {row["mention_id"] for row in origin_rows} - {mention.id for mention in mentions}
    relations = [
        relation
        for relation in document.relations
        if removed_ids.isdisjoint((relation.head, relation.tail))
    ]
    if lost := len(document.relations) - len(relations):
        notify(f"Document {document.id}: relations left out with their rejected mentions: {lost}.")
    relations = _decided_relations(
        project, document_id, replace(document, mentions=mentions, relations=relations)
    )
    if not sign_off:
        taggings = current_taggings(project, document_id)
        return replace(
            document,
            mentions=mentions or None,
            relations=relations,
            labelled_types=[] if mentions else None,
            unlabelled_ranges=passed_over(project, document, taggings) if mentions else [],
            meta=document.meta | {CURATION: UNFINISHED},
        )
    document = replace(
        document,
        mentions=mentions,
        relations=relations,
        labelled_types=[names[type_id] for type_id in sign_off.types],
        unlabelled_ranges=list(sign_off.passed_over),
        meta=document.meta | {CURATION: FINISHED if is_finished else PARTLY_FINISHED},
    )
    if only_finished and not is_finished:
        return replace(labelled_part(document), text=document.text)
    return document


def _decided_relations(project: Project, document_id: int, document: Document) -> list[Relation]:
    """Its imported relations, with the curator's decisions laid over them."""
    if not (decided := read_relation_decisions(project, document_id)):
        return document.relations
    mentions = document.mentions or []
    on_concepts, on_mentions = of_types(decided, concept_types(project))
    relations = with_decided_relations(document.relations, mentions, on_mentions)
    if not on_concepts:
        return relations
    places = ConceptPlaces(document.text, mentions)
    return list(with_decided_concept_relations(relations, places, on_concepts))


def _mentions(
    project: Project, document_id: int, origin_rows: list[sqlite3.Row], *, with_suggestions: bool
) -> list[Mention]:
    """The confirmed mentions, and perhaps the open ones. An imported one keeps its id and meta."""
    decisions = read_decisions(project, document_id)
    exported = {
        key: decision for key, decision in decisions.items() if decision.status == "accepted"
    }
    suggestions = {}
    if with_suggestions:
        suggestions = shown_suggestions(current_taggings(project, document_id), decisions)
        for key, suggestion in suggestions.items():
            ids = tuple(suggestion.concept_ids)
            decisions.setdefault(
                key,
                Decision(**key._asdict(), status="open", concept_ids=ids, origin=suggestion.origin),
            )
        exported |= {
            key: decision for key, decision in decisions.items() if decision.status == "open"
        }
    guessed = (
        guessed_attributes(project, stored_document(project, document_id), suggestions)
        if suggestions
        else {}
    )
    # A new mention must not take the id of a rejected one, which a relation may still name.
    imported_ids = {row["mention_id"] for row in origin_rows}
    new_ids = (f"T{number}" for number in count(1) if f"T{number}" not in imported_ids)
    origins, names = {row["id"]: row for row in origin_rows}, type_names(project)
    mentions = []
    for key in sorted(exported, key=lambda key: (key.start, -key.end)):
        decision = exported[key]
        origin = origins.pop(decision.origin, None)
        is_open = decision.status == "open"
        remarks = {
            "note": decision.note,
            "doubt": decision.doubt,
            NO_CONCEPT: NO_ID in decision.concept_ids,
        }
        meta = json.loads(origin["meta"]) if origin else {}
        meta |= {name: value for name, value in remarks.items() if value}
        meta[CURATION] = SUGGESTED if is_open else decision.how
        mention = Mention(
            key.start,
            key.end,
            names[key.type],
            id=origin["mention_id"] if origin else next(new_ids),
            score=suggestions[key].score if is_open and key in suggestions else None,
            concept_ids=[concept_id for concept_id in decision.concept_ids if concept_id != NO_ID],
            fragments=list(key.fragments),
            meta=meta,
        )
        mentions.append(with_attributes(mention, guessed.get(key, {}), decision.attributes))
    return mentions
