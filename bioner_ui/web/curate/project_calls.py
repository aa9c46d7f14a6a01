"""What the page asks of whole projects."""

import re
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel

from bioner_core.curation import exporting, links, tagging
from bioner_core.curation.concepts import set_vocabularies, vocabulary_names
from bioner_core.curation.consistency import Inconsistency, find_inconsistencies
from bioner_core.curation.described_types import described_ids, tagging_models
from bioner_core.curation.importing import Importer, MentionsAre
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import TYPE_KEYS, ProjectType, active_types, save_types
from bioner_core.curation.summary import Summary, summarise
from bioner_core.curation.workspace import BACKUP_SUFFIX, back_up
from bioner_core.documents import Document
from bioner_core.errors import InputError
from bioner_core.formats import FORMATS, READABLE, WRITABLE, format_function
from bioner_core.limits import Limits
from bioner_core.text.sentences import paragraph_ranges
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import needs_no_room
from bioner_ui.web.files import new_download, uploads_together
from bioner_ui.web.page import examples
from bioner_ui.web.tag.running import read_uploads

TAGGING = tagging.BackgroundTagging()
# What a PubMed id counts for, against a limit in characters.
_ABSTRACT_CHARS = 1500


class Relations(BaseModel):
    model: str
    types: list[links.RelationType]


@needs_no_room
def list_projects(caller: Caller) -> dict[str, Any]:
    notices: list[str] = []
    return {
        "projects": caller.workspace.projects(notices.append),
        "notices": notices,
        "temporary": bool(caller.visitor),
        "models": ["default" if "default" in m.aliases else m.name for m in caller.models()],
        "selectors": [model.name for model in caller.models("selects")],
        "relation_models": [
            [m.name, [{"name": own.name, "words": own.description} for own in m.manifest.types]]
            for m in caller.models("relates")
        ],
        "readable": [[name, FORMATS[name].title] for name in READABLE],
        "writable": [[name, FORMATS[name].title] for name in WRITABLE],
        "type_keys": TYPE_KEYS,
        "upload_bytes": Limits.from_environment().upload_bytes,
    }


def create_project(caller: Caller, name: str, with_examples: bool = False) -> str:
    with caller.workspace.create(name) as project:
        if with_examples:
            Importer(project).add(examples().values(), source="examples")
        return project.id


@needs_no_room
def open_project(caller: Caller, project_id: str) -> dict[str, Any]:
    with caller.workspace.project(project_id) as project:
        if tagging.waiting_count(project):
            TAGGING.start(project, caller.tagger, retry=False)
        settings = {
            key: project.setting(key)
            for key in ("name", "guideline", "model", links.RELATION_MODEL, tagging.SELECTOR)
        }
        types: dict[str, Any] = {
            "types": active_types(project),
            "described": described_ids(project),
        }
        types |= {"vocabularies": {str(k): v for k, v in vocabulary_names(project).items()}}
        return (
            settings | types | {"id": project.id, "relation_types": links.relation_types(project)}
        )


@needs_no_room
def activity(caller: Caller, project_id: str) -> dict[str, Any]:
    with caller.workspace.project(project_id) as project:
        return {
            "documents": project.value("SELECT count(*) FROM documents"),
            "waiting": tagging.waiting_count(project),
            "failure": TAGGING.failure(project),
        }


def save_settings(
    caller: Caller,
    project_id: str,
    name: str,
    guideline: str,
    model: str,
    types: list[ProjectType],
    relations: Relations | None = None,
    selector: str | None = None,
    vocabularies: dict[int, str] | None = None,
) -> None:
    model = model.strip() and caller.allowed_model(model.strip(), "tags")
    with caller.workspace.project(project_id) as project, project.transaction():
        caller.workspace.rename(project, name)
        project.change_setting("guideline", guideline)
        project.change_setting("model", model)
        save_types(project, types)
        if vocabularies is not None:
            set_vocabularies(project, vocabularies)
        if selector is not None:
            project.change_setting(
                tagging.SELECTOR, selector and caller.allowed_model(selector, "selects")
            )
        if relations:
            project.change_setting(
                links.RELATION_MODEL,
                relations.model and caller.allowed_model(relations.model, "relates"),
            )
            links.save_relation_types(project, relations.types)


@needs_no_room
def delete_project(caller: Caller, project_id: str) -> None:
    caller.workspace.delete(project_id)


@needs_no_room
def back_up_project(caller: Caller, project_id: str) -> str:
    with caller.workspace.project(project_id) as project:
        path, address = new_download(caller, project.setting("name"), BACKUP_SUFFIX)
        back_up(project, path)
    return address


def restore_project(caller: Caller, upload: str) -> str:
    with uploads_together(caller, [upload]) as (backup,):
        if caller.visitor:
            caller.visitor.check_room(backup.stat().st_size)
        restored = caller.workspace.restore(backup)
    with restored as project:
        # A backup may name any model, which this caller need not be allowed to load.
        tagging.clear_queue(project)
    return restored.id


def add_documents(
    caller: Caller,
    project_id: str,
    text: str = "",
    by_paragraph: bool = False,
    uploads: tuple[str, ...] = (),
    format: str = "",
    mentions_are: MentionsAre = "auto",
    pubmed_ids: str = "",
) -> dict[str, Any]:
    if not (text.strip() or uploads or pubmed_ids.strip()):
        raise InputError("Paste some text, choose files or give PubMed ids.")
    caller.check_size(chars := len(text) + _ABSTRACT_CHARS * len(re.findall(r"\d+", pubmed_ids)))
    if uploads and caller.visitor:
        read = read_uploads(caller, uploads, lambda notice: None, format=format or None)
        caller.check_size(chars := chars + sum(len(document.text) + 1 for document in read))
    ranges = paragraph_ranges(text) if by_paragraph or not text.strip() else [(0, len(text))]
    with (
        caller.workspace.project(project_id) as project,
        uploads_together(caller, uploads) as files,
    ):
        for model in tagging_models(project):
            _check_tagging(caller, project, model, chars)
        importer = Importer(project, mentions_are)
        importer.add((Document(text[start:end]) for start, end in ranges), source="The pasted text")
        importer.add_files(files, format or None, upload=True)
        importer.add_pubmed(pubmed_ids)
        TAGGING.start(project, caller.tagger)
    return asdict(importer.report)


def _check_tagging(caller: Caller, project: Project, model: str, chars: int) -> None:
    caller.allowed_model(model, "tags")
    if selector := project.setting(tagging.SELECTOR):
        caller.allowed_model(selector)
    if caller.visitor:
        tagger = tagging.tagger_for(project, model, caller.tagger)
        caller.check_work(chars, tagger, *([caller.tagger(selector)] if selector else []))


def tag_again(caller: Caller, project_id: str, model: str) -> None:
    with caller.workspace.project(project_id) as project:
        _check_tagging(caller, project, model := model.strip(), project.chars)
        if TAGGING.failure(project):
            tagging.clear_queue(project)
        tagging.queue_all(project, model)
        TAGGING.start(project, caller.tagger)


@needs_no_room
def stop_tagging(caller: Caller, project_id: str) -> None:
    with caller.workspace.project(project_id) as project:
        tagging.clear_queue(project)
        TAGGING.start(project, caller.tagger)


@needs_no_room
def export(caller: Caller, project_id: str, format: str, unfinished: bool) -> dict[str, Any]:
    format_function(format, "writer")
    notices: list[str] = []
    with caller.workspace.project(project_id) as project:
        path, address = new_download(caller, project.setting("name"), FORMATS[format].suffixes[0])
        count = exporting.export(
            project, path, format, unfinished=unfinished, notify=notices.append
        )
    return {"download": address, "documents": count, "notices": notices}


@needs_no_room
def summary(caller: Caller, project_id: str) -> Summary:
    with caller.workspace.project(project_id) as project:
        return summarise(project)


@needs_no_room
def inconsistencies(caller: Caller, project_id: str) -> list[Inconsistency]:
    with caller.workspace.project(project_id) as project:
        return find_inconsistencies(project)


CALLS: list[Any] = [
    *(list_projects, create_project, open_project, activity, save_settings, delete_project),
    *(back_up_project, restore_project, add_documents, tag_again, stop_tagging, export),
    *(summary, inconsistencies),
]
