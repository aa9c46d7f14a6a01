"""What the page asks of whole projects."""

from dataclasses import asdict, dataclass

from bioner_core.curation import settings_form, tagging
from bioner_core.curation.access import Desk, TeamRole
from bioner_core.curation.attributes import ATTRIBUTE_KEYS
from bioner_core.curation.consistency import Inconsistency, find_inconsistencies
from bioner_core.curation.described_types import described_ids, tagging_models
from bioner_core.curation.guideline import GuidelineVersion, guideline_versions
from bioner_core.curation.importing import Importer
from bioner_core.curation.project import Project
from bioner_core.curation.project_types import TYPE_KEYS
from bioner_core.curation.relations import relation_types_of
from bioner_core.curation.settings import RelationType, TermsSummary
from bioner_core.curation.settings_form import Keep, SettingsForm
from bioner_core.curation.summary import Summary, summarise
from bioner_core.curation.workspace import ProjectListing
from bioner_core.formats import FORMATS, READABLE, WRITABLE
from bioner_core.limits import Limits
from bioner_core.linking.terms import Terms, read_terms
from bioner_core.models.method_table import Role
from bioner_core.models.model import Model
from bioner_core.models.registry import check_model
from bioner_core.passages import SECTIONS
from bioner_ui.web.caller import Caller
from bioner_ui.web.calls import Calls, needs_no_room
from bioner_ui.web.files import uploads_together
from bioner_ui.web.identity import Right
from bioner_ui.web.markdown import markdown_to_html
from bioner_ui.web.page import examples
from bioner_ui.web.sample_team import add_sample_team
from bioner_ui.web.services import GOLD_SUFFIX

TAGGING = tagging.BackgroundTagging()
_MODEL_ROLES: dict[str, Role] = {
    "model": "tags",
    "selector": "selects",
    "relation_model": "relates",
}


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
    tag_again,
    stop_tagging,
    save_terms,
    summary,
    inconsistencies,
]
