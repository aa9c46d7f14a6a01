"""Tagging a project's documents. The queue is in the project, so it outlasts a restart."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from threading import Lock, Thread

from bioner_core.curation.blindness import is_worked_on
from bioner_core.curation.described_types import tagging_models, types_for
from bioner_core.curation.project import Project
from bioner_core.curation.project_terms import (
    TERMS,
    apply_terms,
    store_terms,
    stored_terms,
)
from bioner_core.curation.project_types import ids_for_model
from bioner_core.curation.stored_documents import stored_document
from bioner_core.curation.suggestions import Suggestion, Tagging, store_tagging
from bioner_core.errors import BionerError
from bioner_core.linking.terms import Terms
from bioner_core.models.devices import lower_thread_priority
from bioner_core.models.model import Model
from bioner_core.models.registry import is_bundled
from bioner_core.models.tagger import Tagger, as_tagger, for_types
from bioner_core.text.plurals import counted
from bioner_core.text.section_choice import SectionNames, ranges_outside, to_sections

# Few, so that a document which a curator has just opened waits only a moment for its turn.
_DOCUMENTS_AT_ONCE = 4
# A model that is this many times slower than the default one gets one document at a time.
_SLOW_WORK = 50


def queue_all(project: Project, model: str) -> int:
    """Queues every document, finished ones too, so as to score the model. Returns how many."""
    query = "INSERT OR IGNORE INTO tagging_queue (document, model) SELECT id, ? FROM documents"
    return project.db.execute(query, [model]).rowcount


def use_terms(project: Project, terms: Terms, *, seen: str | None = None) -> None:
    """Replaces the project's terms, and queues every document to have them applied."""
    with project.transaction():
        had_terms = project.settings.terms_summary.count
        store_terms(project, terms, seen=seen)
        # Only the models can bring back what the earlier terms overruled.
        if had_terms:
            for model in tagging_models(project):
                queue_all(project, model)
        if terms:
            queue_all(project, TERMS)


def use_sections(project: Project, names: SectionNames) -> None:
    """Chooses the sections to curate, and queues the documents in which that changes anything."""
    sections = to_sections(names)
    with project.transaction():
        if sections == (earlier := project.settings.sections):
            return
        project.settings.sections = sections
        models = tagging_models(project) or ([TERMS] if stored_terms(project) else [])
        for (document_id,) in project.rows("SELECT id FROM documents"):
            document = stored_document(project, document_id)
            if ranges_outside(document, sections) != ranges_outside(document, earlier):
                for model in models:
                    project.insert("tagging_queue", replace=True, document=document_id, model=model)


def waiting_count(project: Project) -> int:
    return int(project.value("SELECT count(*) FROM tagging_queue"))


def clear_queue(project: Project) -> None:
    project.db.execute("DELETE FROM tagging_queue")


def drop_waiting(project: Project, model: str) -> str:
    """Take a model that cannot be used out of the queue. Gives a notice that says so."""
    count = project.db.execute("DELETE FROM tagging_queue WHERE model = ?", [model]).rowcount
    return (
        f"{counted(count, 'document')} waited for a model that is not used here, and will get no "
        "suggestions from it. To get some, tag the project again."
    )


def is_waiting(project: Project, document: int) -> bool:
    return bool(project.value("SELECT 1 FROM tagging_queue WHERE document = ?", document))


def hurry(project: Project, document: int) -> None:
    """Move a document to the front of the queue, if it is in it."""
    # Asked first, since even an update of no row waits for the lock.
    if is_waiting(project, document):
        query = "UPDATE tagging_queue SET urgency = ? WHERE document = ?"
        project.db.execute(query, (time.time(), document))


def tagger_for(project: Project, model: str, load: Callable[[str], Model]) -> Tagger:
    tagger = as_tagger(load(model))
    if not tagger.reads_descriptions:
        return tagger
    return for_types(tagger, types_for(project, model, tagger.manifest.types))


def tag_next(project: Project, load: Callable[[str], Model]) -> int:
    """Tag a few waiting documents. Returns how many, which is 0 once none waits."""
    query = "SELECT document, model FROM tagging_queue ORDER BY urgency DESC, document LIMIT ?"
    with project.transaction(writing=False):
        rows = project.rows(query, _DOCUMENTS_AT_ONCE)
        if not rows:
            return 0
        model = rows[0]["model"]
        ids = [row["document"] for row in rows if row["model"] == model]
        documents = [stored_document(project, document_id) for document_id in ids]
    if model == TERMS:
        with project.transaction():
            for document_id in ids:
                if _dequeue(project, document_id, model):
                    apply_terms(project, document_id, stored_terms(project))
        return len(ids)
    for document in documents:
        document.relations = []
    tagger = tagger_for(project, model, load)
    if tagger.relative_work > _SLOW_WORK:
        ids, documents = ids[:1], documents[:1]
    results, manifest = tagger.tag(documents, sections=project.settings.sections), tagger.manifest
    if selector := project.settings.selector:
        results = load(selector).select(results, threshold=0)
    with project.transaction():
        type_ids = ids_for_model(project, [entity_type.name for entity_type in manifest.types])
        for document_id, result in zip(ids, results, strict=True):
            if not _dequeue(project, document_id, model):
                continue
            suggestions = [
                Suggestion.of_mention(mention, type_ids[mention.type])
                for mention in result.mentions or []
            ]
            types = list(type_ids.values())
            notices = list(filter(None, [tagger.sending_notice, *result.notices]))
            echoes = may_echo(project, document_id, model, selector)
            tagging = Tagging(manifest.name, types, suggestions, manifest.sha256, notices, echoes)
            store_tagging(project, document_id, tagging)
            if terms := stored_terms(project):
                apply_terms(project, document_id, terms)
    return len(ids)


def may_echo(project: Project, document: int, *models: str) -> bool:
    """Whether one of these models could have been trained on decisions in this document."""
    is_trained_here = any(model and not is_bundled(model) for model in models)
    return is_trained_here and is_worked_on(project.db, document)


def _dequeue(project: Project, document: int, model: str) -> bool:
    """False if it is no longer waiting: it was cancelled, or another process has tagged it."""
    query = "DELETE FROM tagging_queue WHERE document = ? AND model = ?"
    return bool(project.db.execute(query, (document, model)).rowcount)


@dataclass
class _Job:
    running: bool = True
    again: bool = False
    """More was queued while it ran, so it must look at the queue once more."""
    failure: str = ""


class BackgroundTagging:
    """A thread for each project that has documents waiting."""

    def __init__(self) -> None:
        self._jobs: dict[Path, _Job] = {}
        self._lock = Lock()

    def start(self, project: Project, load: Callable[[str], Model], *, retry: bool = True) -> None:
        """Without `retry`, a project whose tagging has failed is not tried again."""
        with self._lock:
            job = self._jobs.get(project.path)
            if job and job.running:
                job.again = True
            elif retry or not job:
                job = self._jobs[project.path] = _Job()
                # A connection cannot be shared between threads.
                for_thread = Project(project.path)
                Thread(target=self._run, args=(for_thread, load, job), daemon=True).start()

    def failure(self, project: Project) -> str:
        job = self._jobs.get(project.path)
        return job.failure if job else ""

    def _run(self, project: Project, load: Callable[[str], Model], job: _Job) -> None:
        lower_thread_priority()
        try:
            while True:
                # Opened for each round, so that a project can be deleted in between.
                with project:
                    tagged = tag_next(project, load)
                with self._lock:
                    if not tagged and not job.again:
                        del self._jobs[project.path]
                        return
                    job.again = False
        except Exception as error:
            job.failure, job.running = str(error) or type(error).__name__, False
            if not isinstance(error, BionerError):
                raise
