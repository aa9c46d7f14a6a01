import io
from uuid import uuid4

import bioner_core
from bioner_core import Document, Mention
from bioner_core.curation import exporting
from bioner_core.curation.decisions import Decision, Key, read_decision, read_decisions
from bioner_core.curation.edits import Change, Edit, save_edit
from bioner_core.curation.importing import Importer
from bioner_core.curation.project_types import ProjectType, active_types, save_types, type_names
from bioner_core.curation.suggestions import (
    Suggestion,
    Tagging,
    current_taggings,
    shown_suggestions,
    store_tagging,
)


def marked(text, *entities, score=None, **fields):
    """A document with each (string, type) marked at its first place."""
    mentions = [
        Mention(text.index(string), text.index(string) + len(string), kind, score=score)
        for string, kind in entities
    ]
    return Document(text, mentions=mentions, **fields)


def add(project, *documents, mentions_are="auto", source="model"):
    importer = Importer(project, mentions_are)
    importer.add(
        [Document(document) if isinstance(document, str) else document for document in documents],
        source=source,
    )
    return importer.report


def type_id(project, name):
    return next(key for key, type_name in type_names(project).items() if type_name == name)


def edit_for(project, document, string, kind, status="accepted", *, after=0, **values):
    start = project.text(document).index(string, after)
    decision = Decision(
        start=start, end=start + len(string), type=type_id(project, kind), status=status, **values
    )
    change = Change(before=read_decision(project, document, decision.key), after=decision)
    return Edit(name=uuid4().hex, document=document, changes=[change])


def decide(project, *arguments, **values):
    save_edit(project, edit_for(project, *arguments, **values))


def suggest(project, document, model, *entities, score=0.9, concept_ids=()):
    text = project.text(document)
    keys = [
        Key(text.index(string), text.index(string) + len(string), type_id(project, kind))
        for string, kind in entities
    ]
    types = [entity_type.id for entity_type in active_types(project)]
    suggestions = [Suggestion(key, score, list(concept_ids)) for key in keys]
    store_tagging(project, document, Tagging(model, types, suggestions))


def add_type(project, name):
    save_types(project, [*active_types(project), ProjectType(name=name)])


def finish(project, document, seconds=0):
    save_edit(project, Edit(name=uuid4().hex, document=document, finished=True, seconds=seconds))


def shown(project, document):
    """What the editor would show, as (text, type, "accepted" or "open")."""
    decisions, text, names = (
        read_decisions(project, document),
        project.text(document),
        type_names(project),
    )
    statuses = dict.fromkeys(
        shown_suggestions(current_taggings(project, document), decisions), "open"
    )
    statuses |= {key: decision.status for key, decision in decisions.items()}
    return [
        (text[key.start : key.end], names[key.type], status)
        for key, status in sorted(statuses.items())
        if status != "rejected"
    ]


def exported(project, format="jsonl", *, unfinished=False, notices=None):
    notify = (notices if notices is not None else []).append
    exporting.export(project, output := io.BytesIO(), format, unfinished=unfinished, notify=notify)
    return bioner_core.read(io.BytesIO(output.getvalue()), notify=notify)
