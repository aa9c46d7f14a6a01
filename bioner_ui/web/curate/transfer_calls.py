"""Bringing documents and whole projects in, and taking them out."""

from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Annotated

from cachetools import TTLCache
from pydantic import Field

from bioner_core.curation import exporting, tagging
from bioner_core.curation.described_types import tagging_models
from bioner_core.curation.gold import MentionsAre
from bioner_core.curation.import_report import ImportReport
from bioner_core.curation.importing import Importer
from bioner_core.curation.project import Project
from bioner_core.curation.project_terms import TERMS
from bioner_core.curation.workspace import BACKUP_SUFFIX, back_up
from bioner_core.documents import Document
from bioner_core.errors import BionerError, InputError, Notify
from bioner_core.formats import FORMATS, format_function
from bioner_core.models.registry import find_model
from bioner_core.text.sentences import paragraph_ranges
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room
from bioner_ui.web.curate.project_calls import TAGGING, check_tagging
from bioner_ui.web.files import new_download, uploads_together
from bioner_ui.web.pubmed_calls import expected_chars
from bioner_ui.web.tag.running import read_uploads

ImportName = Annotated[str, Field(max_length=100)]
"""The page makes one up for each import, so that it can stop that one."""
_STOPPED_IMPORTS: TTLCache[tuple[Path, str], bool] = TTLCache(maxsize=1000, ttl=3600)
_STOPPED_LOCK = Lock()


@needs_no_room
def back_up_project(caller: Caller, project_id: str) -> str:
    with caller.services.project(project_id) as project:
        path, address = new_download(caller, project.settings.name, BACKUP_SUFFIX)
        back_up(project, path)
    return address


@dataclass(frozen=True)
class RestoredProject:
    id: str
    notices: list[str]


def restore_project(caller: Caller, upload: str) -> RestoredProject:
    notices: list[str] = []
    with uploads_together(caller, [upload]) as (backup,):
        caller.quota.check_room(backup.stat().st_size)
        restored = caller.services.workspace.restore(backup, notify=notices.append)
    with restored as project:
        _drop_unusable_models(caller, project, notices.append)
    return RestoredProject(id=restored.id, notices=list(dict.fromkeys(notices)))


def _drop_unusable_models(caller: Caller, project: Project, notify: Notify) -> None:
    """A backup's queue may name a model that this caller may not load, or one to download."""
    query = """SELECT model, total(length(text)) FROM tagging_queue JOIN texts USING (document)
        WHERE model != ? GROUP BY model"""
    for model, chars in project.rows(query, TERMS):
        try:
            check_tagging(caller, project, model, int(chars))
            is_usable = bool(find_model(model))
        except BionerError:
            is_usable = False
        if not is_usable:
            notify(tagging.drop_waiting(project, model))


def add_documents(
    caller: Caller,
    project_id: str,
    text: str = "",
    by_paragraph: bool = False,
    uploads: tuple[str, ...] = (),
    format: str = "",
    mentions_are: MentionsAre = "auto",
    pubmed_ids: str = "",
    full_text: bool = False,
    keep_duplicates: bool = False,
    import_name: ImportName = "",
) -> ImportReport:
    if not (text.strip() or uploads or pubmed_ids.strip()):
        raise InputError("Paste some text, choose files, search PubMed or give its ids.")
    chars = len(text) + expected_chars(pubmed_ids, full_text=full_text)
    caller.quota.check_size(chars)
    if uploads and caller.quota.is_limited:
        read = read_uploads(caller, uploads, lambda notice: None, format=format or None)
        chars += sum(len(document.text) + 1 for document in read)
        caller.quota.check_size(chars)
    ranges = paragraph_ranges(text) if by_paragraph or not text.strip() else [(0, len(text))]
    with (
        caller.services.project(project_id) as project,
        uploads_together(caller, uploads) as files,
    ):
        for model in tagging_models(project):
            check_tagging(caller, project, model, chars)
        importer = Importer(
            project,
            mentions_are,
            lambda: _is_stopped(project, import_name),
            keep_duplicates=keep_duplicates,
        )
        importer.add((Document(text[start:end]) for start, end in ranges), source="The pasted text")
        importer.add_files(files, format or None, upload=True)
        importer.add_pubmed(pubmed_ids, full_text=full_text)
        TAGGING.start(project, caller.services.projects_model)
    return importer.report


@needs_no_room
def stop_adding(caller: Caller, project_id: str, import_name: ImportName) -> None:
    """The documents that were added so far stay."""
    with caller.services.project(project_id) as project, _STOPPED_LOCK:
        _STOPPED_IMPORTS[project.path, import_name] = True


def _is_stopped(project: Project, import_name: str) -> bool:
    with _STOPPED_LOCK:
        return bool(import_name) and (project.path, import_name) in _STOPPED_IMPORTS


@dataclass(frozen=True)
class Exported:
    download: str
    """The file's address."""
    documents: int
    notices: list[str]


@needs_no_room
def export(caller: Caller, project_id: str, format: str, unfinished: bool) -> Exported:
    format_function(format, "writer")
    notices: list[str] = []
    with caller.services.project(project_id) as project:
        path, address = new_download(caller, project.settings.name, FORMATS[format].suffixes[0])
        count = exporting.export(
            project,
            path,
            format,
            unfinished=unfinished,
            notify=notices.append,
            find_vocabulary=caller.services.vocabulary,
        )
    return Exported(download=address, documents=count, notices=notices)


CALLS: Calls = [back_up_project, restore_project, add_documents, stop_adding, export]
