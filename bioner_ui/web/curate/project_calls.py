"""What the page asks of whole projects."""

from dataclasses import asdict, dataclass
from pathlib import Path
from threading import Lock
from typing import Annotated

from cachetools import TTLCache
from pydantic import Field

from bioner_core.curation import exporting, settings_form, tagging
from bioner_core.curation.access import Desk, TeamRole
from bioner_core.curation.attributes import ATTRIBUTE_KEYS
from bioner_core.curation.consistency import Inconsistency, find_inconsistencies
from bioner_core.curation.described_types import described_ids, tagging_models
from bioner_core.curation.gold import MentionsAre
from bioner_core.curation.guideline import GuidelineVersion, guideline_versions
from bioner_core.curation.import_report import ImportReport
from bioner_core.curation.importing import Importer
from bioner_core.curation.project import Project
from bioner_core.curation.project_terms import TERMS
from bioner_core.curation.project_types import TYPE_KEYS
from bioner_core.curation.relations import relation_types_of
from bioner_core.curation.settings import RelationType, TermsSummary
from bioner_core.curation.settings_form import Keep, SettingsForm
from bioner_core.curation.summary import Summary, summarise
from bioner_core.curation.workspace import BACKUP_SUFFIX, ProjectListing, back_up
from bioner_core.documents import Document
from bioner_core.errors import BionerError, InputError, Notify
from bioner_core.formats import FORMATS, READABLE, WRITABLE, format_function
from bioner_core.limits import Limits
from bioner_core.linking.terms import Terms, read_terms
from bioner_core.models.method_table import Role
from bioner_core.models.model import Model
from bioner_core.models.registry import check_model, find_model
from bioner_core.passages import SECTIONS
from bioner_core.text.sentences import paragraph_ranges
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room
from bioner_ui.web.files import new_download, uploads_together
from bioner_ui.web.identity import Right
from bioner_ui.web.markdown import markdown_to_html
from bioner_ui.web.page import examples
from bioner_ui.web.pubmed_calls import expected_chars
from bioner_ui.web.sample_team import add_sample_team
from bioner_ui.web.services import GOLD_SUFFIX
from bioner_ui.web.tag.running import read_uploads

TAGGING = tagging.BackgroundTagging()
_MODEL_ROLES: dict[str, Role] = {
    "model": "tags",
    "selector": "selects",
    "relation_model": "relates",
}

ImportName = Annotated[str, Field(max_length=100)]
"""The page makes one up for each import, so that it can stop that one."""
_STOPPED_IMPORTS: TTLCache[tuple[Path, str], bool] = TTLCache(maxsize=1000, ttl=3600)
_STOPPED_LOCK = Lock()


@dataclass(frozen=True)
class CurateOverview:
    projects: list[ProjectListing]
    person: str
    is_administrator: bool
    notices: list[str]
    temporary: bool
    """Whether the projects are a visitor's, and so will expire."""
    models: list[str]
    selectors: list[str]
    relation_models: list[tuple[str, list[RelationType]]]
    readable: list[tuple[str, str]]
    writable: list[tuple[str, str]]
    """Each format's name and title."""
    type_keys: str
    attribute_keys: str
    sections: tuple[str, ...]
    upload_bytes: int


@needs_no_room
def list_projects(caller: Caller) -> CurateOverview:
    notices: list[str] = []
    return CurateOverview(
        projects=caller.services.workspace.projects(notices.append),
        person=caller.identity.person.name,
        is_administrator=caller.identity.person.is_administrator,
        notices=notices,
        temporary=caller.identity.is_visitor,
        models=[
            "default" if "default" in model.aliases else model.name
            for model in caller.services.models()
        ],
        selectors=[model.name for model in caller.services.models("selects")],
        relation_models=[
            (model.name, relation_types_of(model.manifest))
            for model in caller.services.models("relates")
        ],
        readable=[(name, FORMATS[name].title) for name in READABLE],
        writable=[(name, FORMATS[name].title) for name in WRITABLE],
        type_keys=TYPE_KEYS,
        attribute_keys=ATTRIBUTE_KEYS,
        sections=SECTIONS,
        upload_bytes=Limits.from_environment().upload_bytes,
    )


def create_project(caller: Caller, name: str, with_examples: bool = False) -> str:
    with caller.services.workspace.create(name, with_ids=True) as project:
        if with_examples:
            Importer(project).add(examples().values(), source="examples")
        return project.id


def create_sample_team(caller: Caller) -> str:
    if caller.identity.is_member:
        caller.identity.require(Right.TRAIN)
    return add_sample_team(caller.services.workspace)


class OpenProject(SettingsForm):
    id: str
    """What every other call is given. In a team's gold, it is `bare_id` with a suffix."""
    bare_id: str
    role: TeamRole
    desk: Desk
    has_own_work: bool
    """Whether any document is assigned to the caller."""
    guideline_version: int
    revision: str
    described: list[int]
    """The ids of the types that the describing model finds."""
    terms: TermsSummary


@needs_no_room
def open_project(caller: Caller, project_id: str) -> OpenProject:
    with caller.services.desk(project_id) as project:
        if tagging.waiting_count(project):
            TAGGING.start(project, caller.services.projects_model, retry=False)
        stored = settings_form.read_settings(project)
        has_work = "SELECT 1 FROM assignments WHERE layer = ? LIMIT 1"
        return OpenProject(
            **dict(stored),
            id=project.id + (GOLD_SUFFIX if project.seat.desk == "gold" else ""),
            bare_id=project.id,
            role=project.seat.role,
            desk=project.seat.desk,
            has_own_work=bool(project.value(has_work, project.seat.own_layer)),
            guideline_version=project.settings.guideline_version,
            revision=stored.digest(),
            described=described_ids(project),
            terms=project.settings.terms_summary,
        )


@dataclass(frozen=True)
class ShownGuideline(GuidelineVersion):
    html: str


@needs_no_room
def guidelines(caller: Caller, project_id: str) -> list[ShownGuideline]:
    """Every version, newest first."""
    with caller.services.desk(project_id) as project:
        versions = guideline_versions(project)
    return [ShownGuideline(**asdict(each), html=markdown_to_html(each.text)) for each in versions]


@dataclass(frozen=True)
class Activity:
    documents: int
    waiting: int
    failure: str
    """Why tagging stopped, if it did."""


@needs_no_room
def activity(caller: Caller, project_id: str) -> Activity:
    with caller.services.desk(project_id) as project:
        return Activity(
            documents=project.value("SELECT count(*) FROM documents"),
            waiting=tagging.waiting_count(project),
            failure=TAGGING.failure(project),
        )


def save_settings(
    caller: Caller,
    project_id: str,
    seen: SettingsForm,
    wanted: SettingsForm,
    keep: Keep | None = None,
) -> None:
    for key, role in _MODEL_ROLES.items():
        model = getattr(wanted, key).strip()
        setattr(wanted, key, model)
        if model and model != getattr(seen, key):
            caller.services.allowed_model(model, role)
    with caller.services.project(project_id) as project:
        if wanted.sections != seen.sections:
            for model in tagging_models(project):
                check_tagging(caller, project, model, project.chars)
        settings_form.save_settings(caller.services.workspace, project, seen, wanted, keep)
        if wanted.sections != seen.sections:
            TAGGING.start(project, caller.services.projects_model)


def save_terms(
    caller: Caller, project_id: str, upload: str = "", seen: str | None = ""
) -> list[str]:
    """An empty `upload` removes the terms. A `seen` of None replaces even newer ones."""
    terms = Terms()
    notices: list[str] = []
    with caller.services.project(project_id) as project:
        if upload:
            with uploads_together(caller, [upload]) as (file,):
                terms = read_terms(file, notices.append, name=file.name)
        if project.settings.terms_summary.count:
            # Replacing terms tags the whole project again.
            for model in tagging_models(project):
                check_tagging(caller, project, model, project.chars)
        tagging.use_terms(project, terms, seen=seen)
        TAGGING.start(project, caller.services.projects_model)
    return notices


@needs_no_room
def delete_project(caller: Caller, project_id: str) -> None:
    caller.services.workspace.delete(project_id.removesuffix(GOLD_SUFFIX))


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


def check_tagging(caller: Caller, project: Project, model: str, chars: int) -> None:
    """Checks that the caller may use the models, and charges them for tagging so much text."""
    selector = project.settings.selector
    # A manager may use the project's own models, whoever chose them.
    if caller.identity.is_member and model in tagging_models(project):
        check_model(model, "tags")
    else:
        caller.services.allowed_model(model, "tags")
    if selector and not caller.identity.is_member:
        caller.services.allowed_model(selector)
    if caller.quota.is_limited:
        models: list[Model] = [tagging.tagger_for(project, model, caller.services.load_model)]
        if selector:
            models.append(caller.services.selector(selector))
        caller.quota.charge_work(chars, *models)


def tag_again(caller: Caller, project_id: str, model: str) -> None:
    with caller.services.project(project_id) as project:
        model = model.strip()
        check_tagging(caller, project, model, project.chars)
        if TAGGING.failure(project):
            tagging.clear_queue(project)
        tagging.queue_all(project, model)
        TAGGING.start(project, caller.services.projects_model)


@needs_no_room
def stop_tagging(caller: Caller, project_id: str) -> None:
    with caller.services.project(project_id) as project:
        tagging.clear_queue(project)
        TAGGING.start(project, caller.services.projects_model)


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


@needs_no_room
def summary(caller: Caller, project_id: str) -> Summary:
    with caller.services.desk(project_id) as project:
        return summarise(project)


@needs_no_room
def inconsistencies(caller: Caller, project_id: str) -> list[Inconsistency]:
    with caller.services.desk(project_id) as project:
        return find_inconsistencies(project)


CALLS: Calls = [
    list_projects,
    create_project,
    create_sample_team,
    open_project,
    guidelines,
    activity,
    save_settings,
    delete_project,
    back_up_project,
    restore_project,
    add_documents,
    tag_again,
    stop_tagging,
    export,
    save_terms,
    stop_adding,
    summary,
    inconsistencies,
]
